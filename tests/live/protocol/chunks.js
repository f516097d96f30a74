// Loads chunk sections with prismarine-chunk. Given a number of seconds, it also times the loading.
const { createHash } = require('crypto')

const seconds = Number(process.argv[2] ?? 0)
const columns = JSON.parse(require('fs').readFileSync(0)).map(({ version, hex }) => ({
  Chunk: require('prismarine-chunk')(version), data: Buffer.from(hex, 'hex')
}))

function load ({ Chunk, data }) {
  const chunk = new Chunk({ minY: -64, worldHeight: 384 })
  chunk.load(data)
  return chunk
}

function states (column) {
  const chunk = load(column)
  const cells = new Uint16Array(384 * 256)
  const at = { x: 0, y: 0, z: 0 }
  for (let cell = 0; cell < cells.length; cell++) {
    at.x = cell & 15
    at.z = cell >> 4 & 15
    at.y = (cell >> 8) - 64
    cells[cell] = chunk.getBlockStateId(at)
  }
  return cells
}

// Columns a second of CPU time, at best in five rounds.
function rate (action) {
  return Math.max(...Array.from({ length: 5 }, () => {
    const start = process.cpuUsage()
    const used = () => { const { user, system } = process.cpuUsage(start); return (user + system) / 1e6 }
    let count = 0
    for (; used() < seconds / 5; count += columns.length) columns.forEach(action)
    return count / used()
  }))
}

const digests = columns.map(column => createHash('sha256').update(states(column)).digest('hex'))
console.log(JSON.stringify({ digests, ...(seconds && { load: rate(load), unpack: rate(states) }) }))
