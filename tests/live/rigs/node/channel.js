// Answers the tests' requests, a line of JSON each. Require it first: it takes the standard
// streams for itself, since flying-squid would otherwise read and write them as its console.
const { PassThrough } = require('stream')
const readline = require('readline')

const requests = process.stdin
const write = process.stdout.write.bind(process.stdout)
Object.defineProperty(process, 'stdin', { value: new PassThrough() })
process.stdout.write = process.stderr.write.bind(process.stderr)

const plain = (key, value) => typeof value === 'bigint' ? String(value) : value

exports.serve = calls => {
  const lines = readline.createInterface({ input: requests })
  lines.on('close', () => process.exit())
  lines.on('line', async line => {
    const request = JSON.parse(line)
    try {
      if (!calls[request.call]) throw new Error(`No such call: ${request.call}`)
      write(JSON.stringify({ id: request.id, result: await calls[request.call](request) ?? null }, plain) + '\n')
    } catch (error) {
      write(JSON.stringify({ id: request.id, error: String(error?.stack ?? error) }) + '\n')
    }
  })
}
