"""What lava and fire set alight."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator

from hodman.foresight.effects import Fate
from hodman.foresight.ripple import Ripple
from hodman.placement.families import names_like
from hodman_protocol.geometry import FACES, BlockPos
from hodman_protocol.registry import Registry

# How far a spark gets, sideways and upwards, and one more to what it lights.
RANGE = 3
FLAMES = ("lava", "fire")

_WOODS = "oak spruce birch jungle acacia cherry dark_oak pale_oak mangrove bamboo bamboo_mosaic"
_WOODWORK = ("planks", "slab", "stairs", "fence*", "shelf")
_BURNS = names_like(
    " ".join(f"{wood}_{part}" for wood in _WOODS.split() for part in _WOODWORK)
    + " *_log *_wood *_leaves *_wool *[!s]_carpet *bamboo_block bamboo_mosaic *bookshelf tnt hay_block"
    " coal_block dried_kelp_block lectern composter beehive bee_nest target scaffolding vine mangrove_roots"
    " short_grass tall_grass grass *fern *bush *azalea *_tulip *flower dandelion poppy blue_orchid allium"
    " azure_bluet oxeye_daisy lily_of_the_valley wither_rose lilac peony pink_petals glow_lichen bamboo"
    " pale_moss_* pale_hanging_moss cave_vines* spore_blossom *_dripleaf* hanging_roots pitcher_plant"
    " wildflowers leaf_litter *_dry_grass open_eyeblossom closed_eyeblossom"
)
# Fire does not eat these, but lava starts fires beside them.
_KINDLING = names_like(
    " ".join(f"{wood}_{part}" for wood in _WOODS.split() for part in ("*door", "*sign", "pressure_plate"))
    + " *_bed *_banner chest trapped_chest barrel note_block jukebox loom daylight_detector *campfire"
    " crafting_table cartography_table fletching_table smithing_table"
)
_AROUND = tuple(itertools.product((-1, 0, 1), repeat=2))


@functools.cache
def is_flammable(registry: Registry, state_id: int) -> bool:
    if state_id >= registry.state_count:
        return False
    state = registry.state(state_id)
    return bool(_BURNS.match(state.name)) and state.get("waterlogged") != "true"


@functools.cache
def is_kindling(registry: Registry, state_id: int) -> bool:
    return state_id < registry.state_count and bool(_KINDLING.match(registry.block_of(state_id).name))


def is_flame(registry: Registry, state_id: int) -> bool:
    return registry.block_of(state_id).name in FLAMES


def kindle(ripple: Ripple, flame: BlockPos, only: BlockPos | None = None) -> None:
    """Tell what the lava or fire in a cell would come to burn."""
    sparks = list(_sparks(ripple, flame)) if ripple.at(flame).name == "lava" else [flame]
    for cell in dict.fromkeys(spark.step(face) for spark in sparks for face in FACES):
        if only in (None, cell) and is_flammable(ripple.registry, ripple.state_id(*cell)):
            name = ripple.at(cell).name
            ripple.tell(Fate.EXPLODED if name == "tnt" else Fate.BURNT, cell, name, flame)
    for spark in sparks:
        beside = (cell for cell in map(spark.step, FACES) if only in (None, cell))
        if spark != flame and any(is_kindling(ripple.registry, ripple.state_id(*cell)) for cell in beside):
            ripple.tell(Fate.KINDLED, spark, "fire", flame)


def _sparks(ripple: Ripple, lava: BlockPos) -> Iterator[BlockPos]:
    """The cells of air in which lava starts fires. Each step of a spark goes up, and up to one aside."""
    layer = {lava}
    for _ in range(RANGE - 1):
        above = {cell.offset(dx, 1, dz) for cell in layer for dx, dz in _AROUND}
        layer = {cell for cell in above if ripple.at(cell).is_air}
        yield from sorted(layer)
