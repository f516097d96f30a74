// Prints a version's crafting recipes, with item names in place of ids.
const data = require('minecraft-data')(process.argv[2])

const name = id => id === null ? 'air' : data.items[id].name
console.log(JSON.stringify(Object.values(data.recipes).flat().map(recipe => ({
  result: name(recipe.result.id),
  count: recipe.result.count,
  shape: recipe.inShape?.map(row => row.map(name)),
  ingredients: recipe.ingredients?.map(name)
}))))
