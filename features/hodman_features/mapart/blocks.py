"""The blocks that a picture may be made of.

None falls, melts, decays, weathers or spreads, turns to grass, has a use that a click could set off, or
is slippery, sticky or harmful to walk on. Their colours come from the release's own tables.
"""

from __future__ import annotations

from hodman_protocol.items import COLOURS
from hodman_protocol.registry import Registry

_WOODS = (
    "oak",
    "spruce",
    "birch",
    "jungle",
    "acacia",
    "dark_oak",
    "mangrove",
    "cherry",
    "bamboo",
    "pale_oak",
)


def _each(kinds: tuple[str, ...], ending: str) -> tuple[str, ...]:
    return tuple(f"{kind}_{ending}" for kind in kinds)


# Within each list, and from one list to the next, the cheaper come first.
CARPETS = (*_each(COLOURS, "carpet"), "moss_carpet")
RUBBLE = (
    *("cobblestone", "cobbled_deepslate", "netherrack", "stone", "andesite", "diorite", "granite", "tuff"),
    *("deepslate", "sandstone", "blackstone", "basalt", "end_stone", "stone_bricks"),
)
_FIREPROOF = (
    *RUBBLE,
    *("terracotta", *_each(COLOURS, "concrete"), *_each(COLOURS, "terracotta")),
    *("clay", "calcite", "dripstone_block", "mud_bricks", "packed_mud", "muddy_mangrove_roots", "podzol"),
    *("crimson_planks", "warped_planks", "crimson_hyphae", "warped_hyphae", "warped_wart_block"),
    *("snow_block", "red_sandstone", "bricks", "nether_bricks", "nether_wart_block", "purpur_block"),
    *("polished_andesite", "polished_diorite", "polished_granite", "smooth_stone", "quartz_block"),
)
_FLAMMABLE = (*_each(COLOURS, "wool"), *_each(_WOODS, "planks"))
_PRECIOUS = (
    *("redstone_block", "lapis_block", "prismarine_bricks", "iron_block", "raw_iron_block", "gold_block"),
    *("emerald_block", "waxed_oxidized_copper", "verdant_froglight"),
)


def carpets(registry: Registry) -> list[str]:
    return [name for name in CARPETS if name in registry.blocks]


def solids(registry: Registry, *, precious: bool = False, flammable: bool = False) -> list[str]:
    names = (*_FIREPROOF, *(_FLAMMABLE if flammable else ()), *(_PRECIOUS if precious else ()))
    return [name for name in names if name in registry.blocks]


def colour_of(name: str, registry: Registry) -> int:
    return int(registry.map_colours[registry.state_id(registry.blocks[name].default)])
