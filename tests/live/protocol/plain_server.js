// The least of a creative server, on minecraft-protocol and prismarine-chunk, for every version that they
// speak. It keeps each packet that it decodes, and notes any that it could not read to the last byte.
const { serve } = require('../rigs/node/channel')
const protocol = require('minecraft-protocol')
const nbt = require('prismarine-nbt')
const { Vec3 } = require('vec3')

const options = JSON.parse(process.argv[2])
const registry = require('prismarine-registry')(options.version)
const Chunk = require('prismarine-chunk')(registry)
const Block = require('prismarine-block')(registry)

const GROUND = -60
const FACES = [[0, -1, 0], [0, 1, 0], [0, 0, -1], [0, 0, 1], [-1, 0, 0], [1, 0, 0]]
const NO_LIGHT = { skyLightMask: [], blockLightMask: [], emptySkyLightMask: [], emptyBlockLightMask: [], skyLight: [], blockLight: [] }
const since = version => registry.version['>='](version)
const chunks = new Map()
const heard = []
const faults = []
let player

for (let x = -1; x <= 1; x++) {
  for (let z = -1; z <= 1; z++) {
    const chunk = new Chunk({ minY: -64, worldHeight: 384 })
    for (let cell = 0; cell < 1024; cell++) {
      const y = -64 + (cell >> 8)
      const block = registry.blocksByName[y === GROUND - 1 ? 'grass_block' : 'dirt']
      chunk.setBlockStateId(new Vec3(cell & 15, y, cell >> 4 & 15), block.defaultState)
    }
    chunks.set(`${x},${z}`, { x, z, chunk })
  }
}

const chunkAt = (x, z) => chunks.get(`${x >> 4},${z >> 4}`).chunk
const stateAt = (x, y, z) => chunkAt(x, z).getBlockStateId(new Vec3(x & 15, y, z & 15))
const text = words => since('1.20.3') ? nbt.comp({ text: nbt.string(words) }) : JSON.stringify({ text: words })
const say = words => player.write('system_chat', { content: text(words), isActionBar: false })

function setBlock (x, y, z, state) {
  chunkAt(x, z).setBlockStateId(new Vec3(x & 15, y, z & 15), state)
  player?.write('block_change', { location: { x, y, z }, type: state })
}

function parseState (description) {
  const [, name, list] = /^(?:minecraft:)?(\w+)(?:\[(.*)\])?$/.exec(description)
  const defaults = Block.fromStateId(registry.blocksByName[name].defaultState, 0).getProperties()
  const given = Object.fromEntries(list ? list.split(',').map(pair => pair.split('=')) : [])
  return Block.fromProperties(name, { ...defaults, ...given }, 0).stateId
}

function describeState (state) {
  const block = Block.fromStateId(state, 0)
  const properties = Object.entries(block.getProperties()).map(pair => pair.join('=')).join(',')
  return properties ? `${block.name}[${properties}]` : block.name
}

function welcome (client) {
  const login = registry.loginPacket
  const worldState = login.worldState && { ...login.worldState, gamemode: 'creative' }
  client.write('login', { ...login, entityId: 1, gameMode: 1, worldState, enforcesSecureChat: false })
  client.write('abilities', { flags: 13, flyingSpeed: 0.05, walkingSpeed: 0.1 })
  client.write('update_health', { health: 20, food: 20, foodSaturation: 5 })
  const [x, y, z] = options.spawn
  client.write('position', { x, y, z, dx: 0, dy: 0, dz: 0, yaw: 0, pitch: 0, flags: since('1.20.5') ? {} : 0, teleportId: 1 })
  const heightmaps = since('1.21.5') ? [] : nbt.comp({}, '')
  for (const { x, z, chunk } of chunks.values()) {
    client.write('map_chunk', { x, z, heightmaps, chunkData: chunk.dump(), blockEntities: [], ...NO_LIGHT })
  }
}

function play (client) {
  const slots = {}
  let held = 36
  client.on('set_creative_slot', ({ slot, item }) => { slots[slot] = item.itemId })
  client.on('held_item_slot', ({ slotId }) => { held = 36 + slotId })
  client.on('chat_message', ({ message }) => say(`<${client.username}> ${message}`))
  client.on('block_place', ({ location, direction, sequence }) => {
    const block = registry.blocksByName[registry.items[slots[held]]?.name]
    const [dx, dy, dz] = FACES[direction]
    if (block && chunks.has(`${location.x + dx >> 4},${location.z + dz >> 4}`)) setBlock(location.x + dx, location.y + dy, location.z + dz, block.defaultState)
    client.write('acknowledge_player_digging', { sequenceId: sequence })
  })
}

function watch (client) {
  // A client that has hung up is no fault of the codec's.
  client.on('error', error => client.ended || error.syscall || faults.push(String(error)))
  client.on('packet', (data, meta, used, whole) => {
    heard.push({ state: meta.state, name: meta.name, data })
    if (used.length !== whole.length) faults.push(`${meta.name} has ${whole.length - used.length} bytes left over`)
  })
}

serve({
  start: () => new Promise(resolve => {
    const server = protocol.createServer({ host: '127.0.0.1', port: 0, 'online-mode': false, version: options.version, hideErrors: true })
    server.on('connection', watch)
    server.on('playerJoin', client => {
      // The library's own chat checks would kick for the tests' made-up signatures.
      for (const name of ['chat_message', 'chat_command', 'chat_session_update', 'message_acknowledgement']) client.removeAllListeners(name)
      player = client
      play(client)
      welcome(client)
    })
    server.on('listening', () => resolve({ port: server.socketServer.address().port }))
  }),
  heard: () => ({ heard, faults }),
  say: request => say(request.text),
  set_blocks: ({ blocks }) => blocks.forEach(([x, y, z, state]) => setBlock(x, y, z, parseState(state))),
  blocks: ({ low, high }) => {
    const rows = []
    for (let x = low[0]; x <= high[0]; x++) {
      for (let y = low[1]; y <= high[1]; y++) {
        for (let z = low[2]; z <= high[2]; z++) if (stateAt(x, y, z)) rows.push([x, y, z, describeState(stateAt(x, y, z))])
      }
    }
    return rows
  }
})
