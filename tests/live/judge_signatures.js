// One minecraft-protocol client verifies what we send, as another player's would. A second, given our key
// and the same history, says what it would have sent itself: RSA signatures repeat exactly.
const { EventEmitter } = require('events'), crypto = require('crypto')
const protocol = require('minecraft-protocol'), chat = require('minecraft-protocol/src/client/chat')
const { computeChatChecksum } = require('minecraft-protocol/src/datatypes/checksums')
const hex = text => Buffer.from(text, 'hex'), name = { type: 'string', value: '' }
function judge ({ version, uuid, key, steps }) {
  const player = () => {
    const client = Object.assign(new EventEmitter(), { version, uuid, write: (_, packet) => { client.wrote = packet } })
    chat(client, {})
    return client
  }
  const twin = player(), reader = player(), heard = [], verdicts = []
  const deserializer = protocol.createDeserializer({ state: 'play', isServer: true, version })
  const deliver = (client, fields) => client.emit('player_chat', { previousMessages: [], timestamp: 0n, networkName: name, ...fields })
  let index = 0, verified
  reader.on('playerChat', event => { verified = event.verified })
  twin.emit('declare_commands', { rootIndex: 0, nodes: [
    { children: [1] }, { children: [2], extraNodeData: { name: 'msg' } }, { children: [3], extraNodeData: { name: 'targets' } },
    { children: [], extraNodeData: { name: 'message', parser: 'minecraft:message' } }] })
  for (const step of steps) {
    if (step.heard) { heard.push({ signature: hex(step.heard) }); deliver(twin, heard.at(-1)); continue }
    const { name: kind, params: ours } = deserializer.parsePacketBuffer(hex(step.sent)).data
    if (kind === 'chat_session_update') {
      const sessionUuid = ours.sessionUUID
      Object.assign(twin, { _session: { uuid: sessionUuid, index: 0 }, profileKeys: { private: crypto.createPrivateKey(key) } })
      reader.emit('player_info', { data: [{ uuid, chatSession: { uuid: sessionUuid, publicKey: { keyBytes: ours.publicKey } } }] })
    } else if (kind === 'message_acknowledgement') {
      verdicts.push({ kind, same: twin.wrote.count === ours.count })
    } else {
      const timestamp = BigInt(ours.timestamp.toString()), salt = BigInt(ours.salt.toString())
      const signatureOf = packet => packet.signature ?? packet.argumentSignatures[0].signature
      const summary = packet => [signatureOf(packet).toString('hex'), packet.offset ?? packet.messageCount, packet.acknowledged.toString('hex')].join()
      twin._signedChat(ours.message ?? '/' + ours.command, { timestamp, salt })
      reader._players[uuid].sessionIndex = index - 1
      const previousMessages = heard.slice(-20)
      deliver(reader, { senderUuid: uuid, plainMessage: step.text, signature: signatureOf(ours), index: index++, previousMessages, salt, timestamp })
      const checksum = ours.checksum === undefined || (ours.checksum & 255) === (computeChatChecksum(previousMessages) & 255)
      verdicts.push({ kind, same: summary(ours) === summary(twin.wrote) && checksum, verified })
    }
  }
  return verdicts
}
console.log(JSON.stringify(JSON.parse(require('fs').readFileSync(0, 'utf8')).map(judge)))
