"""The table of recipes. Crafting comes from minecraft-data, which lists a recipe once for each choice."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from gametables.recipe_rules import missing_crafting, smelting, stonecutting
from gametables.sources import Sources
from gametables.tags import resolved_tags
from hodman_protocol.registry.types import Recipe
from hodman_protocol.versions import version_numbered

# The tags that recipes ask for.
_INGREDIENT_TAGS = (
    *("planks", "wooden_slabs", "logs", "coals", "stone_crafting_materials", "soul_fire_base_blocks"),
    *("wool", "eggs", "metal_nuggets"),
)


def recipe_table(sources: Sources, items: Collection[str]) -> dict[str, Any]:
    tags = {
        name: frozenset(members) & frozenset(items)
        for name, members in resolved_tags(sources, "item").items()
    }
    crafting = [*_widened(_crafted(sources), tags), *missing_crafting(sources.protocol, items)]
    stone = resolved_tags(sources, "block")["mineable/pickaxe"]
    choices: dict[frozenset[str] | None, int] = {None: 0}
    rows: dict[str, list[Any]] = defaultdict(list)
    for recipe in dict.fromkeys(
        [*crafting, *stonecutting(sources.protocol, crafting, stone), *smelting(items, tags)]
    ):
        slots = [choices.setdefault(choice, len(choices)) for choice in recipe.ingredients]
        rows[recipe.result].append([recipe.station, recipe.count, recipe.width, slots])
    return {
        "choices": [sorted(choice) for choice in choices if choice],
        "recipes": dict(sorted(rows.items())),
    }


def _crafted(sources: Sources) -> list[Recipe]:
    recipes = list(_listed(sources))
    if sources.protocol == 766:
        # Its list has only the first choice of each ingredient. The next version only added recipes.
        results = {recipe.result for recipe in recipes}
        following = _listed(Sources(version_numbered(767), sources.downloads))
        return [recipe for recipe in following if recipe.result in results]
    return recipes


def _listed(sources: Sources) -> Iterator[Recipe]:
    names = {item["id"]: item["name"] for item in sources.prismarine("items")}
    for rows in sources.prismarine("recipes").values():
        for row in rows:
            shape = _trimmed(row.get("inShape", []))
            slots = [slot for line in shape for slot in line] if shape else row["ingredients"]
            ingredients = tuple(None if slot is None else frozenset([names[slot]]) for slot in slots)
            result = row["result"]
            # The pale garden was still an experiment, which servers leave off.
            used = (names[slot] for slot in [*slots, result["id"]] if slot is not None)
            if sources.protocol == 768 and any("pale_" in name for name in used):
                continue
            yield Recipe(
                "crafting", names[result["id"]], result["count"], ingredients, len(shape[0]) if shape else 0
            )


def _trimmed(shape: list[list[int | None]]) -> list[list[int | None]]:
    """Without empty columns at the sides, as the game keeps it."""
    used = [column for line in shape for column, slot in enumerate(line) if slot is not None]
    return [line[min(used) : max(used) + 1] for line in shape]


def _widened(recipes: list[Recipe], tags: Mapping[str, frozenset[str]]) -> Iterator[Recipe]:
    """Where a recipe's copies differ in a slot by members of one tag, that slot takes the whole tag."""
    copies: dict[object, list[Recipe]] = defaultdict(list)
    for recipe in recipes:
        gaps = tuple(choice is None for choice in recipe.ingredients)
        copies[recipe.result, recipe.count, recipe.width, gaps].append(recipe)
    for group in copies.values():
        columns = zip(*(recipe.ingredients for recipe in group), strict=True)
        wider = [
            _tag_for(group[0].result, {name for choice in column for name in choice or ()}, tags)
            for column in columns
        ]
        for recipe in group:
            yield replace(
                recipe,
                ingredients=tuple(tag or own for tag, own in zip(wider, recipe.ingredients, strict=True)),
            )


def _tag_for(result: str, seen: set[str], tags: Mapping[str, frozenset[str]]) -> frozenset[str] | None:
    if not seen:
        return None
    if result.endswith("_planks"):
        wood = result.removesuffix("_planks")
        return tags.get(f"{wood}_logs") or tags.get(f"{wood}_stems") or tags[f"{wood}_blocks"]
    if result.endswith("_wool") and seen <= tags["wool"]:
        return tags["wool"] - {result}
    if len(seen) == 1 and (result, *seen) != ("campfire", "coal"):
        return None
    return next((tags[name] for name in _INGREDIENT_TAGS if seen <= tags.get(name, frozenset())), None)
