"""Spell a schematic's blocks as one version of the game does, be it newer or older than the file."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

from hodman_features.schematics.furnishings import UNCOPIED
from hodman_features.schematics.legacy.flattening import FLATTENED, SIDES, flatten, wire_shape
from hodman_features.schematics.legacy.numbers import KNOWN, decode
from hodman_features.schematics.schematic import Schematic
from hodman_protocol.adapters.items import POTIONS
from hodman_protocol.adapters.synced import enchantments_of
from hodman_protocol.blocks import BlockState
from hodman_protocol.items import ItemStack

if TYPE_CHECKING:
    from hodman_protocol.registry import Registry

# Each is one block under the names that it has had. A version has only one of them.
_SPELLINGS = (
    ("sign", "oak_sign"),
    ("wall_sign", "oak_wall_sign"),
    ("grass_path", "dirt_path"),
    ("grass", "short_grass"),
    ("chain", "iron_chain"),
    ("scute", "turtle_scute"),
)
_OTHER_NAMES = {name: names for names in _SPELLINGS for name in names}

_NEW_STONE_SLAB = 1901
_NEW_WIRE_SHAPES = 2531
# What 1.13 had, beyond the blocks that a number and its data stood for.
_ALSO_IN_1_13 = re.compile(
    r".*(coral|kelp|seagrass|prismarine).*(?<!_wall)|.*_(bed|banner|head|skull|air|stem|box)|potted_.*|"
    r"(stripped_)?(oak|spruce|birch|jungle|acacia|dark_oak)_(log|wood|button|pressure_plate|trapdoor)|"
    r"sign|wall_sign|grass_path|pumpkin|turtle_egg|sea_pickle|blue_ice|conduit|bubble_column|.*:.*"
)


def adapt(schematic: Schematic, registry: Registry) -> Schematic:
    """Each palette entry becomes a complete state of the registry's version, or is kept as it is: unknown.

    The grid is shared, so two entries may become the same state.
    """
    palette = _by_age(schematic.palette, schematic.data_version)
    adapted = tuple(adapt_state(state, registry) for state in palette)
    furnishings = schematic.furnishings.with_stacks(cache(partial(_adapt_stack, registry)))
    return replace(
        schematic, palette=adapted, data_version=registry.version.data_version, furnishings=furnishings
    )


def adapt_state(state: BlockState, registry: Registry) -> BlockState:
    names = _OTHER_NAMES.get(state.name, ())
    name = next((name for name in names if name in registry.blocks), state.name)
    return registry.complete(_respelt(name, dict(state.properties))) or state


def _adapt_stack(registry: Registry, stack: ItemStack) -> ItemStack:
    """What this version could not hold as it stands is marked as something that hodman cannot make."""
    name = next((name for name in _OTHER_NAMES.get(stack.name, ()) if name in registry.items), stack.name)
    contents = tuple(inner and _adapt_stack(registry, inner) for inner in stack.contents)
    is_possible = (
        name in registry.items
        and (stack.potion is None or stack.potion in POTIONS)
        and all(each in enchantments_of(registry) for each, _ in stack.enchantments)
        and not any(
            inner.other_data or inner.count > registry.items[inner.name].stack_size
            for inner in filter(None, contents)
        )
    )
    return replace(
        stack, name=name, contents=contents, other_data=stack.other_data if is_possible else UNCOPIED
    )


def _by_age(palette: Sequence[BlockState], data_version: int) -> Sequence[BlockState]:
    """The two changes that leave no trace in the state itself."""
    names = {state.name for state in palette}
    if "stone_slab" in names and FLATTENED <= data_version < _NEW_STONE_SLAB and _fits_1_13(names):
        palette = [
            BlockState("smooth_stone_slab", s.properties) if s.name == "stone_slab" else s for s in palette
        ]
    if FLATTENED <= data_version < _NEW_WIRE_SHAPES:
        palette = [
            BlockState(s.name, wire_shape(dict(s.properties))) if s.name == "redstone_wire" else s
            for s in palette
        ]
    return palette


def _fits_1_13(names: set[str]) -> bool:
    """Early Litematica for 1.14 stamped its files as 1.13."""
    older = {flatten(decode(name, data)).name for name in KNOWN for data in range(16)}
    older -= {"smooth_stone_slab", "oak_sign", "oak_wall_sign", "dirt_path"}
    return all(_ALSO_IN_1_13.fullmatch(name) for name in names - older - {"stone_slab"})


def _respelt(name: str, properties: dict[str, str]) -> BlockState:
    """Give the properties in every version's spelling: completing the state drops the others."""
    if name.endswith("_wall"):
        heights = {"true": "low", "false": "none"}
        properties |= {side: heights[value] for side in SIDES if (value := properties.get(side)) in heights}
    elif name == "cauldron" and properties.get("level", "0") != "0":
        name = "water_cauldron"
    elif name == "jigsaw" and (facing := properties.get("facing")):
        properties["orientation"] = {"up": "up_north", "down": "down_south"}.get(facing, f"{facing}_up")
    elif name == "creaking_heart":
        age = properties.get("creaking_heart_state") or properties.get("creaking") or properties.get("active")
        awake = age in ("awake", "active", "true")
        stage = "awake" if awake else "dormant" if age == "dormant" else "uprooted"
        properties |= {
            "creaking_heart_state": stage,
            "creaking": {"awake": "active", "uprooted": "disabled"}.get(stage, stage),
            "active": str(awake).lower(),
        }
    return BlockState(name, properties)
