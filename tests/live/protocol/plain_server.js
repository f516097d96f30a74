// The least of a creative server, on minecraft-protocol and prismarine-chunk, for every version that they
// speak. It keeps each packet that it decodes, and notes any that it could not read to the last byte.
const { serve } = require('../rigs/node/channel')
const protocol = require('minecraft-protocol')
const nbt = require('prismarine-nbt')
const { FlatWorld } = require('../rigs/node/flat_world')
const { stateId, vec } = require('../rigs/node/states')

const options = JSON.parse(process.argv[2])
const registry = require('prismarine-registry')(options.version)
const world = new FlatWorld(registry)
const heard = []
const faults = []
let player

const text = words => registry.version['>=']('1.20.3') ? nbt.comp({ text: nbt.string(words) }) : JSON.stringify({ text: words })
const say = words => player.write('system_chat', { content: text(words), isActionBar: false })

function play (client) {
  const login = registry.loginPacket
  const worldState = login.worldState && { ...login.worldState, gamemode: 'creative' }
  client.on('chat_message', ({ message }) => say(`<${client.username}> ${message}`))
  FlatWorld.letBuild(client, () => world)
  client.write('login', { ...login, entityId: 1, gameMode: 1, worldState, enforcesSecureChat: false })
  world.welcome(client, options.spawn)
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
    })
    server.on('listening', () => resolve({ port: server.socketServer.address().port }))
  }),
  heard: () => ({ heard, faults }),
  say: request => say(request.text),
  set_blocks: ({ blocks }) => blocks.forEach(row => world.set(vec(row), stateId(registry, row[3]), player)),
  blocks: box => world.blocks(box)
})
