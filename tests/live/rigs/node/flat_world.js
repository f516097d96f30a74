// The nine chunks round 0, 0 of a flat creative world, in which a click places a block's default state.
const nbt = require('prismarine-nbt')
const { Vec3 } = require('vec3')
const { cells, stateText } = require('./states')

const GROUND = -60
const FACES = [[0, -1, 0], [0, 1, 0], [0, 0, -1], [0, 0, 1], [-1, 0, 0], [1, 0, 0]]
const NO_LIGHT = { skyLightMask: [], blockLightMask: [], emptySkyLightMask: [], emptyBlockLightMask: [], skyLight: [], blockLight: [] }

exports.FlatWorld = class {
  constructor (registry, seed = 0) {
    const Chunk = require('prismarine-chunk')(registry)
    Object.assign(this, { registry, seed, placed: 0, chunks: new Map(), unsaved: [] })
    for (let x = -1; x <= 1; x++) {
      for (let z = -1; z <= 1; z++) {
        const chunk = new Chunk({ minY: -64, worldHeight: 384 })
        for (let cell = 0; cell < 1024; cell++) {
          const y = -64 + (cell >> 8)
          const block = registry.blocksByName[y === GROUND - 1 ? 'grass_block' : 'dirt']
          chunk.setBlockStateId(new Vec3(cell & 15, y, cell >> 4 & 15), block.defaultState)
        }
        this.chunks.set(`${x},${z}`, { x, z, chunk })
      }
    }
  }

  chunkAt ({ x, z }) { return this.chunks.get(`${x >> 4},${z >> 4}`)?.chunk }

  stateAt (at) { return this.chunkAt(at).getBlockStateId(new Vec3(at.x & 15, at.y, at.z & 15)) }

  set (at, state, viewer) {
    this.unsaved.push([at, this.stateAt(at)])
    this.chunkAt(at).setBlockStateId(new Vec3(at.x & 15, at.y, at.z & 15), state)
    viewer?.write('block_change', { location: at, type: state })
  }

  save () { this.unsaved = [] }

  restore () {
    for (const [at, state] of this.unsaved.splice(0).reverse()) this.set(at, state)
    this.save()
  }

  blocks (box) {
    const Block = require('prismarine-block')(this.registry)
    return [...cells(box)].filter(at => this.stateAt(at)).map(at => [...at.toArray(), stateText(Block.fromStateId(this.stateAt(at), 0))])
  }

  // What follows the login packet.
  welcome (client, [x, y, z]) {
    const since = version => this.registry.version['>='](version)
    client.hands = { slots: {}, held: 36 }
    client.write('abilities', { flags: 13, flyingSpeed: 0.05, walkingSpeed: 0.1 })
    client.write('update_health', { health: 20, food: 20, foodSaturation: 5 })
    client.write('position', { x, y, z, dx: 0, dy: 0, dz: 0, yaw: 0, pitch: 0, flags: since('1.20.5') ? {} : 0, teleportId: 1 })
    const heightmaps = since('1.21.5') ? [] : nbt.comp({}, '')
    for (const { x, z, chunk } of this.chunks.values()) {
      client.write('map_chunk', { x, z, heightmaps, chunkData: chunk.dump(), blockEntities: [], ...NO_LIGHT })
    }
  }

  // `current` gives the world that the client is in, if any.
  static letBuild (client, current, onPlaced = () => {}) {
    client.on('set_creative_slot', ({ slot, item }) => { client.hands.slots[slot] = item.itemId })
    client.on('held_item_slot', ({ slotId }) => { client.hands.held = 36 + slotId })
    client.on('block_place', ({ location, direction, sequence }) => {
      const world = current()
      if (!world) return
      const { slots, held } = client.hands
      const block = world.registry.blocksByName[world.registry.items[slots[held]]?.name]
      const at = new Vec3(location.x, location.y, location.z).offset(...FACES[direction])
      if (block && world.chunkAt(at)) {
        world.set(at, block.defaultState, client)
        world.placed++
      }
      client.write('acknowledge_player_digging', { sequenceId: sequence })
      onPlaced()
    })
  }
}
