// Block states and items as the tests write them.
const { Vec3 } = require('vec3')

exports.vec = ([x, y, z]) => new Vec3(x, y, z)

exports.stateText = block => {
  const properties = Object.entries(block.getProperties()).map(pair => pair.join('='))
  return properties.length ? `${block.name}[${properties}]` : block.name
}

exports.stateId = (registry, text) => {
  const [name, ...pairs] = text.replace('minecraft:', '').split(/[[\],]/).filter(Boolean)
  const kind = registry.blocksByName[name]
  if (!kind) throw new Error(`No such block: ${name}`)
  const Block = require('prismarine-block')(registry)
  const properties = id => Block.fromStateId(id, 0).getProperties()
  const wanted = Object.entries({ ...properties(kind.defaultState), ...Object.fromEntries(pairs.map(pair => pair.split('='))) })
  for (let id = kind.minStateId; id <= kind.maxStateId; id++) {
    const found = properties(id)
    if (wanted.every(([key, value]) => String(found[key]) === String(value))) return id
  }
  throw new Error(`No such state: ${text}`)
}

exports.cells = function * ({ low, high }) {
  for (let y = low[1]; y <= high[1]; y++) {
    for (let z = low[2]; z <= high[2]; z++) {
      for (let x = low[0]; x <= high[0]; x++) yield new Vec3(x, y, z)
    }
  }
}

exports.count = items => {
  const counts = {}
  for (const item of items) if (item?.count > 0) counts[item.name] = (counts[item.name] ?? 0) + item.count
  return counts
}
