// Times mineflayer-pathfinder's search over terrain from standard input. It may not dig, build or leap gaps.
const { Vec3 } = require('vec3')
const { Movements, goals } = require('mineflayer-pathfinder')
const AStar = require('mineflayer-pathfinder/lib/astar')
const Move = require('mineflayer-pathfinder/lib/move')

const { version, heights, trips, rounds } = JSON.parse(require('fs').readFileSync(0, 'utf8'))
const registry = require('prismarine-registry')(version)
const Chunk = require('prismarine-chunk')(registry)
const world = new (require('prismarine-world')(version))(null).sync

for (let x = -1; x <= heights.length >> 4; x++) {
  for (let z = -1; z <= heights.length >> 4; z++) world.setColumn(x, z, new Chunk())
}
heights.forEach((row, z) => row.forEach((height, x) => {
  for (let y = 56; y < height; y++) world.setBlockStateId(new Vec3(x, y, z), registry.blocksByName.stone.defaultState)
}))

const bot = { registry, version, game: { minY: -64 }, entities: {}, blockAt: point => world.getBlock(point), inventory: { items: () => [] } }
const movements = new Movements(bot)
Object.assign(movements, { canDig: false, allowParkour: false, allow1by1towers: false, allowEntityDetection: false })

console.log(JSON.stringify(trips.map(([start, end]) => {
  let best = { seconds: Infinity }
  for (let round = 0; round < rounds; round++) {
    const before = process.cpuUsage()
    const found = new AStar(new Move(...start, 0, 0), movements, new goals.GoalBlock(...end), 60000, 60000).compute()
    const seconds = process.cpuUsage(before).user / 1e6
    if (seconds < best.seconds) best = { seconds, status: found.status, steps: found.path.length }
  }
  return best
})))
