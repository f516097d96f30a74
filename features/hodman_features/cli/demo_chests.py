"""Chests for a build on the practice server, with its bill, tools, food and scaffolding."""

from __future__ import annotations

from collections import Counter

from hodman import BlockPos, BlockState, Bot, Box, ItemStack
from hodman.inventory import stack_size
from hodman_features.builder import Site
from hodman_features.practice import PracticeServer
from hodman_features.schematics import bill
from hodman_features.supplies import Supplies
from hodman_protocol.errors import UsageError
from hodman_protocol.registry import registry_for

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
_SLOTS = 27
_EMPTY_CHESTS = 1


def stock_chests(server: PracticeServer, site: Site, bots: int = 1) -> list[BlockPos]:
    """In rows north of the site, with a crafting table, and a pool if the build takes water."""
    registry, world, box = registry_for(server.version), server.world, site.box
    goods = Counter(dict.fromkeys(_TOOLS, bots)) + Counter(bill(site.schematic, registry))
    goods += Counter(
        {
            "cooked_beef": 64 * bots + goods.total() // 200,
            "dirt": 256 * bots + 4 * box.size[1] + goods.total() // 20,
        }
    )
    corner = BlockPos(box.low.x, server.ground_y, box.low.z - _FROM_SITE)
    world.set_block(corner.offset(-1, 0, 0), BlockState("crafting_table"))
    if goods["water_bucket"] > _BUCKETS:
        goods["water_bucket"] = _BUCKETS
        for cell in Box(corner.offset(-5, -1, -1), corner.offset(-4, -1, 0)):
            world.set_block(cell, BlockState("water"))
    stacks = [
        ItemStack(item, min(size, count - start))
        for item, count in goods.items()
        for size in [stack_size(registry, item)]
        for start in range(0, count, size)
    ]
    chests = []
    for index in range(-(-len(stacks) // _SLOTS) + _EMPTY_CHESTS):
        row, column = divmod(index, _CHESTS_A_ROW)
        cell = corner.offset(column, 0, -3 * row)
        world.set_block(cell, BlockState.parse("chest[facing=south]"))
        world.stock(cell, stacks[index * _SLOTS : (index + 1) * _SLOTS])
        chests.append(cell)
    return chests


def link_chests(bot: Bot, chests: list[BlockPos]) -> None:
    supplies = bot.feature(Supplies)
    if supplies is None:
        raise UsageError("--survival needs the supplies feature, which hodman.toml disables.")
    for chest in chests:
        supplies.link(chest)
