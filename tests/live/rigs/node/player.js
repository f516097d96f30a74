// A mineflayer player that does as the tests say. Its one argument is the options, as JSON.
const { serve } = require('./channel')
const mineflayer = require('mineflayer')
const { Vec3 } = require('vec3')
const { cells, count, stateText, vec } = require('./states')

const options = JSON.parse(process.argv[2])
const messages = []
const particles = []
const bars = new Map()
let bot, spawned, farewell

const plain = component => require('prismarine-chat')(bot.registry).fromNotch(component).toString()

function connect (port) {
  bot = mineflayer.createBot({
    host: '127.0.0.1',
    port,
    username: options.name,
    version: bot?.version ?? options.version ?? false,
    auth: 'offline',
    viewDistance: options.view_distance
  })
  farewell = null
  particles.length = 0
  bars.clear()
  spawned = new Promise((resolve, reject) => {
    const leave = reason => reject(new Error(farewell ??= reason))
    bot.once('spawn', resolve)
    bot.on('kicked', reason => {
      try { leave(plain(reason)) } catch { leave(JSON.stringify(reason)) }
    })
    bot.on('end', reason => leave(String(reason)))
    bot.on('error', error => { console.error(error); reject(error) })
  })
  spawned.catch(() => {})

  bot.on('message', (message, kind, sender) => messages.push({ text: message.toString(), kind, sender: sender ?? null }))
  bot._client.on('world_particles', packet => particles.push({
    name: packet.particle?.type ?? bot.registry.particles[packet.particleId].name,
    at: [packet.x, packet.y, packet.z],
    data: packet.particle?.data ?? packet.data ?? null
  }))
  bot._client.on('boss_bar', ({ entityUUID, action, title, health }) => {
    if (action === 1) return bars.delete(entityUUID)
    const bar = bars.get(entityUUID) ?? {}
    if (title) bar.title = plain(title)
    if (health !== undefined) bar.progress = health
    bars.set(entityUUID, bar)
  })
}

async function arrive () {
  await spawned
  const sees = (x, z) => bot.blockAt(bot.entity.position.offset(x, 0, z))
  const sides = [-16, 0, 16]
  while (!sides.every(x => sides.every(z => sees(x, z)))) await new Promise(resolve => setTimeout(resolve, 50))
  await bot.waitForTicks(2)
  return { version: bot.version }
}

async function hold (name) {
  const kind = bot.registry.itemsByName[name]
  if (!kind) throw new Error(`No such item: ${name}`)
  if (bot.heldItem?.type === kind.id) return
  if (bot.game.gameMode !== 'creative') return bot.equip(kind.id, 'hand')
  const Item = require('prismarine-item')(bot.registry)
  const [slot, item] = [36 + bot.quickBarSlot, new Item(kind.id, 1)]
  // mineflayer's own call waits for an echo that not every server sends.
  bot._client.write('set_creative_slot', { slot, item: Item.toNotch(item) })
  bot.inventory.updateSlot(slot, item)
}

async function turn (looking) {
  await looking
  const { yaw, pitch } = bot.entity
  // The turn goes out with the next tick's movement.
  await bot.waitForTicks(2)
  // flying-squid answers a player's first turn with a teleport, which turns it back.
  if (bot.entity.yaw !== yaw || bot.entity.pitch !== pitch) await turn(bot.look(yaw, pitch, true))
}

async function place ({ at, item, against }) {
  const cell = vec(at)
  const sides = against ? [vec(against)] : [[0, -1, 0], [0, 0, -1], [0, 0, 1], [-1, 0, 0], [1, 0, 0], [0, 1, 0]].map(vec)
  const side = sides.find(side => bot.blockAt(cell.plus(side))?.boundingBox === 'block')
  if (!side) throw new Error(`Nothing beside ${cell} to place against`)
  await hold(item)
  await turn(bot.lookAt(cell.offset(0.5, 0.5, 0.5).plus(side.scaled(0.5)), true))
  await bot._placeBlockWithOptions(bot.blockAt(cell.plus(side)), new Vec3(0, 0, 0).minus(side), { forceLook: 'ignore' })
}

const AsyncFunction = (async () => {}).constructor

connect(options.port)
serve({
  start: arrive,
  leave: () => new Promise(resolve => {
    bot.once('end', () => resolve())
    bot.quit()
  }),
  rejoin ({ port }) {
    connect(port)
    return arrive()
  },
  chat: ({ text }) => bot.chat(text),
  messages: ({ start }) => messages.slice(start),
  farewell: () => farewell,
  position: () => bot.entity.position.toArray(),
  look: ({ yaw, pitch }) => turn(bot.look(Math.PI - yaw * Math.PI / 180, -pitch * Math.PI / 180, true)),
  look_at: ({ at }) => turn(bot.lookAt(vec(at), true)),
  async move ({ to }) {
    if (bot.game.gameMode === 'creative') bot.creative.startFlying()
    const target = vec(to)
    for (let gap; (gap = target.minus(bot.entity.position)).norm() > 0.2;) {
      bot.entity.position = bot.entity.position.plus(gap.scaled(Math.min(1, 0.5 / gap.norm())))
      bot.entity.velocity = new Vec3(0, 0, 0)
      await bot.waitForTicks(1)
    }
    bot.entity.position = target
    await bot.waitForTicks(2)
  },
  sneak: ({ on }) => turn(bot.setControlState('sneak', on)),
  hold: ({ item }) => hold(item),
  place,
  dig: ({ at }) => bot.dig(bot.blockAt(vec(at)), true),
  use_block: ({ at }) => bot.activateBlock(bot.blockAt(vec(at))),
  use_item: () => bot.activateItem(),
  swing: () => bot.swingArm(),
  blocks: box => [...cells(box)].flatMap(cell => {
    const block = bot.blockAt(cell)
    if (!block) throw new Error(`${cell} is not loaded`)
    return block.stateId ? [[...cell.toArray(), stateText(block)]] : []
  }),
  inventory: () => count(bot.inventory.slots),
  particles: () => particles.splice(0),
  boss_bars: () => [...bars.values()],
  evaluate: ({ code, values }) => new AsyncFunction('bot', 'require', 'vec', ...Object.keys(values), code)(bot, require, vec, ...Object.values(values))
})
