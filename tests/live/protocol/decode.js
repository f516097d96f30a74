// Decodes clientbound packets with minecraft-protocol, and lists those that it cannot read to the last byte.
const { createDeserializer } = require('minecraft-protocol')

const faults = []
for (const { version, state, name, hex } of JSON.parse(require('fs').readFileSync(0))) {
  const packet = Buffer.from(hex, 'hex')
  try {
    const { data, metadata } = createDeserializer({ version, state, isServer: false }).parsePacketBuffer(packet)
    if (data.name !== name || metadata.size !== packet.length) throw new Error(`${metadata.size} of ${packet.length} bytes`)
  } catch (error) {
    faults.push(`${version} ${name}: ${error.message}`)
  }
}
console.log(JSON.stringify(faults))
