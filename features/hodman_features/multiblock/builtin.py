"""The game's own multiblocks."""

from functools import cache

from hodman_features.multiblock.defining import DefinitionBuilder
from hodman_features.multiblock.definition import Definition

_WATER = ("water", "*[waterlogged=true]", "bubble_column", "kelp", "kelp_plant", "seagrass", "tall_seagrass")
_PRISMARINE = ("prismarine", "prismarine_bricks", "dark_prismarine", "sea_lantern")

_OTHER_NAMES = {"beacon_base": "beacon", "beacon_pyramid": "beacon"}


def other_name(name: str) -> str:
    """The built-in multiblock that players also call so, or "". A user's own of that name comes first."""
    return _OTHER_NAMES.get(name.replace(" ", "_"), "")


@cache
def built_in() -> tuple[Definition, ...]:
    return (
        *map(_beacon, range(1, 5)),
        _portal("nether_portal", "air", "#fire", "nether_portal"),
        _portal("lit_portal", "nether_portal"),
        _conduit("conduit", 16),
        _conduit("full_conduit", 42),
        _enchanting_room(),
    )


def _beacon(tier: int) -> Definition:
    builder = DefinitionBuilder(f"beacon_{tier}").rotation("none").layer("0")
    for side in range(3, 2 * tier + 2, 2):
        builder.layer(*["B" * side] * side)
    return builder.key("0", "beacon").key("B", "#beacon_base_blocks").build()


def _portal(name: str, *opening: str) -> Definition:
    return DefinitionBuilder(name).frame("obsidian", opening, min_size=(2, 3), max_size=(21, 21)).build()


def _conduit(name: str, frame_blocks: int) -> Definition:
    def cell(*at: int) -> str | None:
        away = [abs(along - 2) for along in at]
        if max(away) < 2:
            return "W" if any(away) else "0"
        return "P" if 0 in away else None

    return (
        DefinitionBuilder(name)
        .rotation("none")
        .pattern(cell, size=(5, 5, 5))
        .key("0", "conduit")
        .key("W", _WATER)
        .free_block("P", _PRISMARINE, at_least=frame_blocks)
        .build()
    )


def _enchanting_room() -> Definition:
    return (
        DefinitionBuilder("enchanting_room")
        .rotation("none")
        .layer("BBBBB", "B   B", "B   B", "B   B", "BBBBB")
        .layer("BBBBB", "B   B", "B 0 B", "B   B", "BBBBB")
        .key("0", "enchanting_table")
        .free_block("B", "#enchantment_power_provider", at_least=15, between="#enchantment_power_transmitter")
        .build()
    )
