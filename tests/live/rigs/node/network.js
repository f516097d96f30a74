// A network as a player meets it, on minecraft-protocol and prismarine-chunk: an SRV record, a proxy that hides
// its release, a lobby with a login plugin, and a creative server. It speaks as Velocity, AuthMe and EssentialsX do.
const { serve } = require('./channel')
const dgram = require('dgram')
const protocol = require('minecraft-protocol')
const { nameToMcOfflineUUID } = require('minecraft-protocol/src/datatypes/uuid')
const nbt = require('prismarine-nbt')
const { FlatWorld } = require('./flat_world')

const options = JSON.parse(process.argv[2])
const registry = require('prismarine-registry')(options.version)
const since = version => registry.version['>='](version)
const text = words => since('1.20.3') ? nbt.comp({ text: nbt.string(words) }) : JSON.stringify({ text: words })

const GATE = 'gate.network.test'
const worlds = { lobby: new FlatWorld(registry, 1), survival: new FlatWorld(registry, 2) }
const seen = { refused: [], commands: [], whispers: [], faults: [] }
let isUp = true
let crash
let guest
let lines = 0

const tell = words => guest.write('system_chat', { content: text(words), isActionBar: false })

function answerLookUp (query, port) {
  const end = query.indexOf(0, 12) + 5
  const type = query.readUInt16BE(end - 4)
  const labels = GATE.split('.').flatMap(label => [label.length, ...Buffer.from(label)])
  const record = { 33: [0, 0, 0, 5, port >> 8, port & 255, ...labels, 0], 28: null }[type]
  const data = record === undefined ? [127, 0, 0, 1] : record
  const answer = data ? [192, 12, 0, type === 33 ? 33 : 1, 0, 1, 0, 0, 0, 60, 0, data.length, ...data] : []
  return Buffer.from([query[0], query[1], 133, 128, 0, 1, 0, data ? 1 : 0, 0, 0, 0, 0, ...query.subarray(12, end), ...answer])
}

function guardTheGate (client) {
  const [admit] = client.listeners('set_protocol')
  client.removeAllListeners('set_protocol')
  client.on('error', error => client.ended || error.syscall || seen.faults.push(String(error)))
  client.once('set_protocol', handshake => {
    const reason = handshake.serverHost !== GATE
      ? 'There are no available servers to connect you to.'
      : handshake.protocolVersion !== registry.version.version && `Unable to connect to lobby: Outdated server! I'm still on ${options.version}`
    if (handshake.nextState === 1 || !reason) return admit(handshake)
    seen.refused.push(reason)
    client.removeAllListeners('login_start')
    client.state = 'login'
    client.end(reason)
  })
}

function enter (client, name) {
  const { loginPacket } = registry
  const seed = { hashedSeed: BigInt(worlds[name].seed) }
  const worldState = loginPacket.worldState && { ...loginPacket.worldState, ...seed, gamemode: 'creative' }
  client.place = name
  client.write('login', { ...loginPacket, ...seed, entityId: 1, gameMode: 1, worldState, enforcesSecureChat: false })
  lines = 0
  const node = (type, children, extraNodeData) => ({ flags: { command_node_type: type, has_command: type ? 1 : 0 }, children, extraNodeData })
  client.write('declare_commands', { nodes: [node(0, [1, 2, 3]), ...['login', 'server', 'msg'].map(name => node(1, [], { name }))], rootIndex: 0 })
  const data = [client.username, ...options.players].map(name => ({ uuid: nameToMcOfflineUUID(name), player: { name, properties: [] }, listed: 1 }))
  client.write('player_info', { action: { add_player: true, update_listed: true }, data })
  worlds[name].welcome(client, options.spawn)
}

// From 1.20.2 a switch of servers passes through the configuration state.
async function move (client, name) {
  client.place = null
  if (since('1.20.2')) {
    const answer = packet => new Promise(resolve => client.once(packet, resolve))
    client.write('start_configuration', {})
    await answer('configuration_acknowledged')
    client.state = 'configuration'
    for (const entry of Object.values(registry.loginPacket.dimensionCodec)) client.write('registry_data', entry)
    client.write('finish_configuration', {})
    await answer('finish_configuration')
    client.state = 'play'
  }
  enter(client, name)
}

function obey (client, command) {
  const [name, ...words] = command.split(' ')
  if (name === 'msg') return seen.whispers.push(words.slice(1).join(' '))
  seen.commands.push(command)
  if (name === 'login') {
    if (client.isKnown) return tell("You're already logged in!")
    client.isKnown = words[0] === options.password
    // Not AuthMe's habit, but a careless plugin's.
    return client.isKnown ? tell(`Successful login with ${words[0]}!`) : client.end('Wrong password!')
  }
  if (!client.isKnown) return tell('In order to use this command you must be authenticated!')
  if (words[0] === client.place) return tell('You are already connected to this server!')
  if (!isUp) return tell('Unable to connect you to survival. Please try again later.')
  move(client, words[0])
}

async function afterPlacing (client) {
  const { survival } = worlds
  if (client.place !== 'survival' || !crash) return
  if (survival.placed === crash.saved) survival.save()
  if (survival.placed < crash.placed) return
  crash = isUp = false
  survival.restore()
  await move(client, 'lobby')
  tell('Your connection to survival encountered a problem.')
}

function play (client) {
  // The library's own chat checks are for a server that signs.
  for (const name of ['chat_message', 'chat_command', 'chat_session_update', 'message_acknowledgement']) client.removeAllListeners(name)
  guest = client
  client.on('chat_command', ({ command }) => obey(client, command))
  FlatWorld.letBuild(client, () => worlds[client.place], () => afterPlacing(client))
  enter(client, 'lobby')
  tell('Please, login with the command: /login <password>')
}

serve({
  async start () {
    const server = protocol.createServer({
      host: '127.0.0.1',
      port: 0,
      'online-mode': false,
      version: options.version,
      hideErrors: true,
      beforePing: (response, client) => ({ ...response, version: { name: 'Velocity 1.7.2-26.2', protocol: client.protocolVersion } })
    })
    server.on('connection', guardTheGate)
    server.on('playerJoin', play)
    await new Promise(resolve => server.on('listening', resolve))
    const { port } = server.socketServer.address()
    const dns = dgram.createSocket('udp4', (query, from) => dns.send(answerLookUp(query, port), from.port, from.address))
    await new Promise(resolve => dns.bind(0, '127.0.0.1', resolve))
    return { port, dns_port: dns.address().port }
  },
  seen: () => ({ ...seen, clicks_in_lobby: worlds.lobby.placed }),
  say: request => tell(request.text),
  chat: ({ name, shown, text: plainMessage }) => guest.write('player_chat', {
    globalIndex: lines++,
    senderUuid: nameToMcOfflineUUID(name),
    index: 0,
    plainMessage,
    timestamp: BigInt(Date.now()),
    salt: 0n,
    previousMessages: [],
    filterType: 0,
    type: since('1.21') ? { chatType: 0 } : 0,
    networkName: text(shown)
  }),
  plan_crash: request => { crash = request },
  restart: () => { isUp = true },
  blocks: box => worlds.survival.blocks(box)
})
