"""Finds the recipe for what lies in a grid, a stonecutter or a furnace."""

from collections.abc import Sequence
from functools import cache

from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Recipe, Registry

_LEFT_BEHIND = {"milk_bucket": "bucket", "water_bucket": "bucket", "lava_bucket": "bucket"}


@cache
def _by_ingredient(registry: Registry) -> dict[tuple[str, str], list[Recipe]]:
    index: dict[tuple[str, str], list[Recipe]] = {}
    for result in sorted(registry.recipes):
        for recipe in registry.recipes[result]:
            for name in frozenset().union(*filter(None, recipe.ingredients)):
                index.setdefault((recipe.station, name), []).append(recipe)
    return index


def recipes_using(registry: Registry, station: str, stack: ItemStack | None) -> list[Recipe]:
    """In order of their results' names, as a stonecutter lists them."""
    return _by_ingredient(registry).get((station, stack.name), []) if stack else []


def result_of(recipe: Recipe) -> ItemStack:
    return ItemStack(recipe.result, recipe.count)


def left_behind(stack: ItemStack) -> ItemStack | None:
    name = "glass_bottle" if stack.name == "honey_bottle" else _LEFT_BEHIND.get(stack.name)
    return ItemStack(name) if name else None


def crafted(registry: Registry, grid: Sequence[ItemStack | None], width: int) -> ItemStack | None:
    filled = {divmod(index, width): stack for index, stack in enumerate(grid) if stack is not None}
    if not filled:
        return None
    names = {cell: stack.name for cell, stack in filled.items()}
    for recipe in recipes_using(registry, "crafting", next(iter(filled.values()))):
        needed = [choice for choice in recipe.ingredients if choice]
        if len(needed) == len(names) and (
            _fits_shape(recipe, names) if recipe.width else _can_pair(list(names.values()), needed)
        ):
            return result_of(recipe)
    return None


def _fits_shape(recipe: Recipe, names: dict[tuple[int, int], str]) -> bool:
    cells = {divmod(index, recipe.width): choice for index, choice in enumerate(recipe.ingredients) if choice}
    for mirror in (1, -1):
        wanted = sorted(((row, column * mirror), choice) for (row, column), choice in cells.items())
        pairs = list(zip(sorted(names.items()), wanted, strict=True))
        shifts = {(have[0] - want[0], have[1] - want[1]) for (have, _), (want, _) in pairs}
        if len(shifts) == 1 and all(name in choice for (_, name), (_, choice) in pairs):
            return True
    return False


def _can_pair(names: list[str], choices: list[frozenset[str]]) -> bool:
    if not names:
        return True
    fitting = {choice for choice in choices if names[0] in choice}
    rests = (choices[: choices.index(choice)] + choices[choices.index(choice) + 1 :] for choice in fitting)
    return any(_can_pair(names[1:], rest) for rest in rests)
