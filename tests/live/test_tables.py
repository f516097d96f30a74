"""Our ids and shapes come from Minestom, so the PrismarineJS libraries are a second opinion on them."""

from random import Random

from hodman_protocol.registry import registry_for
from hodman_protocol.versions import SUPPORTED
from tests.live.rigs.tools import run_node

ASK = """
console.log(JSON.stringify(JSON.parse(require('fs').readFileSync(0, 'utf8')).map(([version, ids]) => {
  const data = require('prismarine-registry')(version), Block = require('prismarine-block')(data)
  const names = things => [...things].sort((a, b) => a.id - b.id).map(thing => thing.name)
  return {
    blocks: data.blocksArray.map(each => [each.name, each.minStateId, each.maxStateId, each.defaultState]),
    items: data.itemsArray.map(item => [item.name, item.id, item.stackSize]),
    entities: names(data.entitiesArray),
    particles: names(data.particlesArray),
    states: ids.map(id => Block.fromStateId(id, 0)).map(block => [block.getProperties(), block.shapes])
  }
})))
"""


def volume(boxes):
    return round(sum((x1 - x0) * (y1 - y0) * (z1 - z0) for x0, y0, z0, x1, y1, z1 in boxes), 4)


def test_the_tables_agree_with_prismarine():
    registries = [registry_for(version) for version in SUPPORTED if version.protocol <= 775]
    samples = [Random(1).sample(range(registry.state_count), 1000) for registry in registries]
    releases = ["26.1" if each.version.protocol == 775 else each.version.name for each in registries]
    answers = run_node(ASK, stdin=list(zip(releases, samples, strict=True)))
    for registry, ids, theirs in zip(registries, samples, answers, strict=True):
        blocks, items = registry.blocks.values(), registry.items.values()
        assert [
            [each.name, each.state_ids[0], each.state_ids[-1], registry.state_id(each.default)]
            for each in blocks
        ] == theirs["blocks"], registry
        assert [[each.name, each.id, each.stack_size] for each in items] == theirs["items"], registry
        assert list(registry.entities) == theirs["entities"], registry
        assert list(registry.names("particle")) == theirs["particles"], registry
        for state_id, (properties, boxes) in zip(ids, theirs["states"], strict=True):
            state = registry.state(state_id)
            assert state.properties == {key: str(value).lower() for key, value in properties.items()}, (
                registry
            )
            assert volume(registry.collision(state_id)) == volume(boxes), (registry, state)
