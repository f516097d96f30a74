"""A builder's yard for rehearsals: chests with the bill, tools, food and scaffolding."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from hodman.inventory import stack_size
from hodman_features.supplies.containers import SLOTS
from hodman_features.supplies.outlook import WATER
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Registry

_TOOLS = (
    "diamond_pickaxe",
    "diamond_axe",
    "diamond_shovel",
    "diamond_hoe",
    "shears",
    "flint_and_steel",
    "glass_bottle",
)
_BUCKETS = 16
_FROM_SITE = 7
_CHESTS_A_ROW = 16
_EMPTY_CHESTS = 1


@dataclass(frozen=True, slots=True)
class Yard:
    blocks: Mapping[BlockPos, BlockState]
    contents: Mapping[BlockPos, list[ItemStack]]


def lay_out_yard(
    registry: Registry, bill: Mapping[str, int], site: Box, ground_y: int, bots: int = 1
) -> Yard:
    """Rows of chests north of the site, with a crafting table, and a pool if the build takes water."""
    goods = Counter(dict.fromkeys(_TOOLS, bots)) + Counter(bill)
    goods += Counter(
        {
            "cooked_beef": 64 * bots + goods.total() // 200,
            "dirt": 256 * bots + 4 * site.size[1] + goods.total() // 20,
        }
    )
    corner = BlockPos(site.low.x, ground_y, site.low.z - _FROM_SITE)
    blocks = {corner.offset(-1, 0, 0): BlockState("crafting_table")}
    if goods[WATER] > _BUCKETS:
        goods[WATER] = _BUCKETS
        blocks |= dict.fromkeys(Box(corner.offset(-5, -1, -1), corner.offset(-4, -1, 0)), BlockState("water"))
    stacks = [
        ItemStack(item, min(size, count - start))
        for item, count in goods.items()
        for size in [stack_size(registry, item)]
        for start in range(0, count, size)
    ]
    contents = {}
    for index in range(-(-len(stacks) // SLOTS) + _EMPTY_CHESTS):
        row, column = divmod(index, _CHESTS_A_ROW)
        cell = corner.offset(column, 0, -3 * row)
        blocks[cell] = BlockState.parse("chest[facing=south]")
        contents[cell] = stacks[index * SLOTS : (index + 1) * SLOTS]
    return Yard(blocks, contents)
