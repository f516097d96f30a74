// A flat flying-squid world on loopback. Its one argument is the options, as JSON.
const { serve } = require('./channel')
const squid = require('flying-squid')
const { cells, count, stateId, stateText, vec } = require('./states')

const MODES = ['survival', 'creative', 'adventure', 'spectator']
const options = JSON.parse(process.argv[2])
const server = squid.createMCServer({
  ...require('flying-squid/config/default-settings.json'),
  host: '127.0.0.1',
  port: 0,
  'online-mode': false,
  logging: false,
  worldFolder: undefined,
  generation: { name: 'superflat', options: { seed: 1 } },
  version: options.version,
  gameMode: MODES.indexOf(options.mode),
  'view-distance': options.view_distance
})
const { registry } = server
const Item = require('prismarine-item')(registry)
// From 1.20.5 the login packet is a recorded one, whose game mode flying-squid does not replace.
if (registry.loginPacket?.worldState) registry.loginPacket.worldState.gamemode = options.mode
const clicks = []
// What players left with, or will join with.
const stored = new Map()
const positions = new Map()

const online = () => server.players.filter(player => player.rigSpawned)
const named = name => online().find(player => player.username === name)
function player (name) {
  if (!named(name)) throw new Error(`${name} is not online`)
  return named(name)
}

server.on('newPlayer', player => {
  const name = player._client.username
  oneAtATime(player)
  player.findSpawnPoint = async () => { player.spawnPoint = positions.get(name) ?? vec(options.spawn) }
  player.on('spawned', () => {
    player.rigSpawned = true
    player.op = options.operators.includes(name)
    stored.get(name)?.forEach((item, slot) => item && player.inventory.updateSlot(slot, item))
    stored.delete(name)
  })
  player._client.on('end', () => {
    if (!player.rigSpawned) return
    player.rigSpawned = false
    stored.set(name, player.inventory.slots)
    positions.set(name, player.position)
  })
})

// The handlers are asynchronous, so in a burst a click would see the next click's item.
function oneAtATime (player) {
  const client = player._client
  const emit = client.emit.bind(client)
  const queue = []
  function next () {
    const [name, packet, meta] = queue[0]
    setImmediate(() => { queue.shift(); if (queue.length) next() })
    if (packet?.yaw !== undefined) player.rigLook = [packet.yaw, packet.pitch]
    if (name === 'block_place') record('use', player, packet, packet.direction)
    if (name === 'block_dig' && packet.status === 0) record('dig', player, packet, packet.face)
    emit(name, packet, meta)
  }
  client.emit = (name, ...rest) => {
    if (rest[1]?.state !== 'play' || rest[1].name !== name) return emit(name, ...rest)
    if (queue.push([name, ...rest]) === 1) next()
    return true
  }
}

function record (kind, player, packet, face) {
  const at = [packet.location.x, packet.location.y, packet.location.z]
  const block = server.overworld.sync.getBlock(vec(at))
  const crouched = player.crouching && player.gameMode !== 1
  clicks.push({
    kind,
    player: player.username,
    at,
    face,
    cursor: kind === 'use' ? [packet.cursorX, packet.cursorY, packet.cursorZ] : null,
    eye: player.position.offset(0, crouched ? 1.27 : 1.62, 0).toArray(),
    look: player.rigLook ?? [0, 0],
    sneaking: player.crouching,
    block: block ? stateText(block) : 'air',
    item: player.inventory.slots[36 + player.heldItemSlot]?.name ?? 'air',
    seconds: performance.now() / 1000
  })
}

function slotsFor (items) {
  const stacks = []
  for (const [name, total] of Object.entries(items)) {
    const kind = registry.itemsByName[name]
    if (!kind) throw new Error(`No such item: ${name}`)
    for (let left = total; left > 0; left -= kind.stackSize) stacks.push(new Item(kind.id, Math.min(left, kind.stackSize)))
  }
  if (stacks.length > 36) throw new Error('The items need over 36 slots')
  const slots = Array(46).fill(null)
  stacks.forEach((stack, index) => { slots[index < 9 ? 36 + index : index] = stack })
  return slots
}

const carried = name => stored.get(name) ?? named(name)?.inventory.slots ?? []

serve({
  async start () {
    await server.waitForReady(60000)
    // With no folder to save to, a chunk would be lost when its last viewer left.
    server.overworld.unloadColumn = () => {}
    return { port: server.listeningPort }
  },
  async blocks (box) {
    const rows = []
    for (const cell of cells(box)) {
      if (await server.overworld.getBlockStateId(cell)) rows.push([...cell.toArray(), stateText(await server.overworld.getBlock(cell))])
    }
    return rows
  },
  async set_blocks ({ blocks }) {
    const ids = new Map([...new Set(blocks.map(row => row[3]))].map(text => [text, stateId(registry, text)]))
    for (const row of blocks) await server.setBlock(server.overworld, vec(row), ids.get(row[3]))
  },
  async fill (request) {
    const id = stateId(registry, request.state)
    for (const cell of cells(request)) await server.setBlock(server.overworld, cell, id)
  },
  inventory: ({ name }) => count(carried(name)),
  set_inventory ({ name, items }) {
    if (!named(name)) stored.set(name, slotsFor(items))
    else slotsFor(items).forEach((item, slot) => player(name).inventory.updateSlot(slot, item))
  },
  census () {
    const names = new Set([...stored.keys(), ...online().map(each => each.username)])
    const ground = Object.values(server.entities).filter(entity => entity.itemId !== undefined)
      .map(entity => ({ name: registry.items[entity.itemId].name, count: entity.itemCount }))
    return { players: count([...names].flatMap(carried)), chests: {}, ground: count(ground) }
  },
  players: () => online().map(each => ({ name: each.username, uuid: each.uuid, position: each.position.toArray(), mode: MODES[each.gameMode] })),
  clicks: () => clicks,
  teleport: ({ name, to }) => player(name).teleport(vec(to)),
  game_mode: ({ name, mode }) => player(name).setGameMode(MODES.indexOf(mode)),
  kick: ({ name, reason }) => player(name).kick(reason),
  kill: ({ name }) => player(name).updateHealth(0),
  say: ({ text }) => server.broadcast(text)
})
