"""The tools and scaffolding that a site calls for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from hodman import ItemStack
from hodman.inventory import Slots, best_tool, gets_drop, is_usable, usable, uses_left
from hodman.world import UNKNOWN
from hodman_features.builder.model.options import Obstacles
from hodman_features.builder.model.survey import Status
from hodman_features.builder.run.supply import unharvested_blocks
from hodman_features.builder.run.workplace import Workplace
from hodman_features.supplies import SCAFFOLDS
from hodman_protocol.registry import BlockType

# What a climb may take besides its height.
_BRIDGE = 8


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
