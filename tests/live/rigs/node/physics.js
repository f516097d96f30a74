// Runs prismarine-physics through scenes from standard input, and prints the position after each tick.
const { Physics, PlayerState } = require('prismarine-physics')
const { Vec3 } = require('vec3')

const { version, scenes } = JSON.parse(require('fs').readFileSync(0, 'utf8'))
const data = require('minecraft-data')(version)
const Block = require('prismarine-block')(version)

function trace ({ blocks, start, yaw, script }) {
  const states = new Map(blocks.map(([x, y, z, id]) => [`${x},${y},${z}`, id]))
  const world = {
    getBlock (point) {
      const cell = point.floored()
      const ground = cell.y < 64 ? data.blocksByName.stone.defaultState : 0
      const block = Block.fromStateId(states.get(`${cell.x},${cell.y},${cell.z}`) ?? ground, 0)
      block.position = cell
      return block
    }
  }
  const physics = Physics(data, world)
  const entity = { position: new Vec3(...start), velocity: new Vec3(0, 0, 0), onGround: false, yaw, pitch: 0, effects: {} }
  const player = { entity, jumpTicks: 0, jumpQueued: false, fireworkRocketDuration: 0, version, inventory: { slots: [] } }
  const released = { forward: false, back: false, left: false, right: false, jump: false, sprint: false, sneak: false }
  return script.flatMap(([ticks, keys]) => Array.from({ length: ticks }, () => {
    const controls = { ...released, ...Object.fromEntries(keys.map(key => [key, true])) }
    physics.simulatePlayer(new PlayerState(player, controls), world).apply(player)
    return entity.position.toArray()
  }))
}

console.log(JSON.stringify(scenes.map(trace)))
