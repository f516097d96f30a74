"""Which blocks could be the land's own. Only leaves record whether a player placed them."""

from __future__ import annotations

import functools
from enum import Enum, auto

from hodman.world import BlockView
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import Registry, Trait


class Nature(Enum):
    # Air, water and lava.
    OPEN = auto()
    GROUND = auto()
    # Wild plants, snow and whatever else clings to the ground or a tree.
    GROWTH = auto()
    LOG = auto()
    # Those that decay without a log.
    LEAVES = auto()
    # All the rest, and what is out of view.
    MADE = auto()


_GROUND_TAGS = ("sculk_replaceable", "overworld_carver_replaceables", "nether_carver_replaceables", "ice")
_GROUND = (
    *("snow_block", "powder_snow", "magma_block", "mangrove_roots", "infested_stone", "infested_deepslate"),
    *("grass_block", "podzol", "mycelium", "mud", "moss_block"),
)
_GROWTH_TAGS = ("replaceable_by_trees", "small_flowers", "cave_vines")
_GROWTH = (
    *("snow", "brown_mushroom", "red_mushroom", "sweet_berry_bush", "sugar_cane", "cactus", "cactus_flower"),
    *("bamboo", "bamboo_sapling", "cocoa", "moss_carpet", "azalea", "flowering_azalea", "lily_pad", "kelp"),
    *("kelp_plant", "pink_petals", "wildflowers", "pointed_dripstone", "pale_hanging_moss", "spore_blossom"),
    "mangrove_propagule",
)


def nature_at(view: BlockView, cell: BlockPos) -> Nature:
    return nature_of(view.registry, view.state_id(*cell))


@functools.cache
def nature_of(registry: Registry, state_id: int) -> Nature:
    if state_id >= registry.state_count:
        return Nature.MADE
    state = registry.state(state_id)
    name = state.name

    def is_tagged(*tags: str) -> bool:
        return any(name in registry.block_tag(tag) for tag in tags)

    if registry.traits.item(state_id) & Trait.AIR or name in ("water", "lava", "bubble_column"):
        return Nature.OPEN
    if is_tagged("leaves"):
        return Nature.LEAVES if state.get("persistent") == "false" else Nature.MADE
    if is_tagged("overworld_natural_logs"):
        return Nature.LOG
    if name in _GROWTH or is_tagged(*_GROWTH_TAGS):
        return Nature.GROWTH
    is_ground = name in _GROUND or name.endswith("_ore") or is_tagged(*_GROUND_TAGS)
    return Nature.GROUND if is_ground and not name.startswith(("raw_", "suspicious_")) else Nature.MADE
