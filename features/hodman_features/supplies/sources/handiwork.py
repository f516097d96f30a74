"""Items that are made by setting a block down, using a tool on it or wetting it, and digging it up."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from hodman_protocol.registry import Registry

BOTTLE = "glass_bottle"
_AGES = ("", "exposed_", "weathered_", "oxidized_")
# A click opens or turns these, whatever is in the hand.
_CLICKABLE = ("door", "chest", "statue")


class Method(Enum):
    TOOL = auto()
    # It is set down in water.
    SOAKING = auto()
    WATER_BOTTLE = auto()


class Handiwork(NamedTuple):
    # Any of them will do. The first takes the least work.
    blocks: tuple[str, ...]
    # The first is used on the block, if one is. The others dig it.
    tools: tuple[str, ...]
    method: Method = Method.TOOL
    # It is done only to blocks in stock, as these are themselves made from the item, by wax or by waiting.
    is_undoing: bool = False


def handiwork_for(registry: Registry, item: str) -> Handiwork | None:
    if item.startswith("stripped_") and (block := item.removeprefix("stripped_")) in registry.items:
        return Handiwork((block,), ("wooden_axe",))
    if item.endswith("_concrete"):
        return Handiwork((f"{item}_powder",), ("wooden_pickaxe",), Method.SOAKING)
    if item == "mud":
        return Handiwork(("dirt",), (BOTTLE,), Method.WATER_BOTTLE)
    if f"waxed_{item}" in registry.items and not item.endswith(_CLICKABLE):
        return Handiwork(_scraped_from(registry, item), ("wooden_axe", "stone_pickaxe"), is_undoing=True)
    return Handiwork(("pumpkin",), ("shears",)) if item == "carved_pumpkin" else None


def _scraped_from(registry: Registry, item: str) -> tuple[str, ...]:
    age = max(number for number, prefix in enumerate(_AGES) if item.startswith(prefix))
    shape = item.removeprefix(_AGES[age]).removesuffix("_block")
    older = [f"{prefix}{shape}" for prefix in _AGES[age + 1 :]]
    names = (*older, *(f"waxed_{name}" for name in (item, *older)))
    return tuple(name for name in names if name in registry.items)
