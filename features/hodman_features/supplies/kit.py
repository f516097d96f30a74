"""What a job takes besides its materials: tools, food and scaffolding."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from hodman import ItemStack
from hodman.inventory import Slots, best_tool, gets_drop, is_ordinary, is_usable, usable, uses_left
from hodman.world import UNKNOWN
from hodman_features.builder import Obstacles, Status, Workplace, unharvested_blocks
from hodman_features.survival import best_food
from hodman_protocol.registry import BlockType, Registry

# Quick to dig by hand comes first, as every one of them is dug again.
SCAFFOLDS = (
    *("dirt", "netherrack", "cobblestone", "cobbled_deepslate"),
    *("coarse_dirt", "andesite", "diorite", "granite", "tuff"),
)
RATION = 16
# What a climb may take besides its height.
_BRIDGE = 8


def choose_scaffold(carried: Mapping[str, int], spare: Mapping[str, int], enough: int) -> str | None:
    """A cheap block that the build can do without."""
    return max(
        (name for name in SCAFFOLDS if spare.get(name, 0) > 0),
        key=lambda name: (min(spare[name], enough), carried.get(name, 0) > 0),
        default=None,
    )


def lost_if_dug(place: Workplace, tools: Sequence[ItemStack | None]) -> set[str]:
    """The kinds of scaffolding that would drop nothing, for want of a pickaxe that lasts for all of it."""
    registry = place.bot.world.registry
    # Any pickaxe does for all of them.
    if _lasts(place, registry.blocks["cobblestone"], tools):
        return set()
    return {name for name in SCAFFOLDS if registry.blocks[name].needs_tool}


def spare_tool(place: Workplace, scaffold: str | None, stored: Slots) -> Counter[str]:
    """How many to carry of a tool, if the last would wear out while the bot stands on what needs it."""
    registry, own = place.bot.world.registry, place.bot.inventory.own
    names = {state.name for state in place.ledger.scaffold.values()} | {scaffold or ""}
    spare = [stack for stack in stored if stack and is_usable(registry, stack)]
    for block in (registry.blocks[name] for name in sorted(names & registry.blocks.keys())):
        tool = None if _lasts(place, block, own) else best_tool(registry, block, spare)
        if tool and gets_drop(registry, block, [tool]) and gets_drop(registry, block, own):
            return Counter({tool.name: usable(registry, own)[tool.name] + 1})
    return Counter()


def _lasts(place: Workplace, block: BlockType, tools: Slots) -> bool:
    """For the scaffolding that stands, and one more climb."""
    needed = len(place.ledger.scaffold) + place.site.box.size[1] + _BRIDGE
    return not block.needs_tool or uses_left(place.bot.world.registry, block, tools) >= needed


def scaffold_wanted(place: Workplace) -> int:
    return 64 * (1 + place.site.box.size[1] // 32)


def ration(registry: Registry, carried: Counter[str], spare: Counter[str]) -> Counter[str]:
    """The food to carry: more of what it has, or else the best there is."""
    food = best_food(registry, carried & spare) or best_food(registry, spare)
    return Counter({food: min(RATION, spare[food])} if food else {})


def tools_for(
    registry: Registry, blocks: Iterable[str], carried: Slots, stock: Iterable[str]
) -> Counter[str]:
    """The ordinary tools to carry. A special one that the bot was given makes others of its kind needless."""
    stored = [ItemStack(name) for name in sorted(stock) if registry.items[name].durability]
    choices = [*carried, *stored]
    tools = (best_tool(registry, registry.blocks[name], choices) for name in sorted(blocks))
    return Counter({tool.name: 1 for tool in tools if tool and is_ordinary(tool)})


def like_tool(registry: Registry, tool: str, have: Iterable[str]) -> str | None:
    """One of the same kind, as any hoe tills."""
    kind = tool.rpartition("_")[2]
    alike = [name for name in have if name.rpartition("_")[2] == kind and registry.items[name].durability]
    return min(alike, key=lambda name: registry.items[name].durability, default=None)


def blocks_to_dig(place: Workplace) -> set[str]:
    """What stands in the way, if that is to be cleared, and the scaffolding."""
    names = {state.name for state in place.ledger.scaffold.values()} | unharvested_blocks(place)
    if place.options.obstacles is not Obstacles.CLEAR:
        return names
    world, survey = place.bot.world, place.state.survey
    for chunk in place.site.box.chunks():
        for box in survey.slabs(chunk):
            status = survey.status[place.site.slices_of(box)]
            in_the_way = (status == int(Status.WRONG)) | (status == int(Status.EXTRA))
            if in_the_way.any():
                ids = np.unique(world.read(box)[in_the_way]).tolist()
                names |= {world.registry.state(each).name for each in ids if each != UNKNOWN}
    return names
