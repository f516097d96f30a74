"""The recipes that no package lists, worked out by rule."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from hodman_protocol.registry.types import Recipe, Station

_CUT_SHAPES = ("_slab", "_stairs", "_wall", "_bricks", "_tiles", "_pillar", "_grate")
_CUT_FINISHES = {"polished", "cut", "chiseled"}
# A crafting table makes a slab of these, but a stonecutter cuts only the plain block.
_NEVER_CUT = {
    *("chiseled_quartz_block", "quartz_pillar", "purpur_pillar", "chiseled_sandstone"),
    *("chiseled_red_sandstone", "packed_mud"),
}
_NO_STAIRS = {"cut_sandstone", "cut_red_sandstone"}
# The first protocol of each cut that has no crafting recipe.
_ONLY_CUT = {("stone", "cobblestone"): 775, ("deepslate", "cobbled_deepslate"): 775}
_SMELTED = {
    "ancient_debris": "netherite_scrap",
    "basalt": "smooth_basalt",
    "cactus": "green_dye",
    "chorus_fruit": "popped_chorus_fruit",
    "clay": "terracotta",
    "clay_ball": "brick",
    "cobbled_deepslate": "deepslate",
    "cobblestone": "stone",
    "kelp": "dried_kelp",
    "nether_gold_ore": "gold_ingot",
    "nether_quartz_ore": "quartz",
    "netherrack": "nether_brick",
    "potato": "baked_potato",
    "quartz_block": "smooth_quartz",
    "red_sandstone": "smooth_red_sandstone",
    "resin_clump": "resin_brick",
    "sandstone": "smooth_sandstone",
    "sea_pickle": "lime_dye",
    "stone": "smooth_stone",
    "wet_sponge": "sponge",
}
_SMELTED_TAGS = {"smelts_to_glass": "glass", "logs_that_burn": "charcoal", "leaves": "leaf_litter"}
_ORES = {
    "coal": "coal",
    "copper": "copper_ingot",
    "diamond": "diamond",
    "emerald": "emerald",
    "gold": "gold_ingot",
    "iron": "iron_ingot",
    "lapis": "lapis_lazuli",
    "redstone": "redstone",
}


def missing_crafting(protocol: int, items: Collection[str]) -> Iterator[Recipe]:
    """Dyed shulker boxes, and the stones that are newer than minecraft-data."""
    for item in items:
        if item.endswith("_shulker_box"):
            dye = item.replace("_shulker_box", "_dye")
            yield Recipe("crafting", item, 1, (frozenset(["shulker_box"]), frozenset([dye])), 0)
    for stone in ("cinnabar", "sulfur") if protocol >= 776 else ():
        polished, bricks = f"polished_{stone}", f"{stone}_bricks"
        yield _shaped(polished, 4, stone, "##", "##")
        yield _shaped(bricks, 4, polished, "##", "##")
        yield _shaped(f"chiseled_{stone}", 1, f"{stone}_slab", "#", "#")
        for block in (stone, polished, bricks):
            stem = block.replace("bricks", "brick")
            yield _shaped(f"{stem}_slab", 6, block, "###")
            yield _shaped(f"{stem}_stairs", 4, block, "#  ", "## ", "###")
            yield _shaped(f"{stem}_wall", 6, block, "###", "###")


def _shaped(result: str, count: int, item: str, *rows: str) -> Recipe:
    ingredients = tuple(frozenset([item]) if mark == "#" else None for mark in "".join(rows))
    return Recipe("crafting", result, count, ingredients, len(rows[0]))


def stonecutting(protocol: int, crafting: Sequence[Recipe], stone: Collection[str]) -> Iterator[Recipe]:
    """A stonecutter makes at once whatever a chain of crafting makes from one kind of stone."""
    cuts: dict[str, dict[str, int]] = defaultdict(dict)
    for (block, result), first in _ONLY_CUT.items():
        if protocol >= first:
            cuts[block][result] = 1
    for recipe in crafting:
        block, *others = sorted({name for choice in recipe.ingredients for name in choice or ()})
        if not others and block in stone and _is_cut(block, recipe.result):
            cuts[block][recipe.result] = _pieces(block, recipe.result)
    for block in sorted(cuts):
        if not block.endswith("_slab"):
            for result, count in _reachable(cuts, block, 1):
                yield _single("stonecutting", frozenset([block]), result, count)


def _is_cut(block: str, result: str) -> bool:
    if block in _NEVER_CUT or (block in _NO_STAIRS and result.endswith("_stairs")):
        return False
    if result.endswith(("_button", "_pressure_plate")):
        return False
    return result.endswith(_CUT_SHAPES) or not _CUT_FINISHES.isdisjoint(result.split("_"))


def _pieces(block: str, result: str) -> int:
    if "copper" in block and "cut_" not in block:
        return 4
    return 2 if result.endswith("_slab") else 1


def _reachable(cuts: Mapping[str, Mapping[str, int]], block: str, count: int) -> Iterator[tuple[str, int]]:
    for result, pieces in cuts.get(block, {}).items():
        yield result, count * pieces
        # A chiselled block takes two slabs, which are one block again.
        yield from _reachable(cuts, result, count if result.endswith("_slab") else count * pieces)


def smelting(items: Collection[str], tags: Mapping[str, frozenset[str]]) -> Iterator[Recipe]:
    """All but the melting of tools and armour into nuggets, which no builder should do."""
    smelted = dict(_SMELTED)
    for ore, result in _ORES.items():
        smelted |= dict.fromkeys((f"{ore}_ore", f"deepslate_{ore}_ore", f"raw_{ore}"), result)
    for item in items:
        if item.startswith(("cooked_", "cracked_")):
            smelted[item.partition("_")[2]] = item
        elif item.endswith("_glazed_terracotta"):
            smelted[item.replace("_glazed", "")] = item
    inputs = [(frozenset([item]), result) for item, result in smelted.items() if item in items]
    for choice, result in [*inputs, *((tags[tag], result) for tag, result in _SMELTED_TAGS.items())]:
        if result in items:
            yield _single("smelting", choice, result, 1)


def _single(station: Station, choice: frozenset[str], result: str, count: int) -> Recipe:
    return Recipe(station, result, count, (choice,), 0)
