"""Whether the block in a cell is the wanted one, allowing for all that the world does to blocks by itself."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from hodman.placement.families import BELLS, CHESTS, GATES, RAILS, SIDES, SLABS, VINES, Family
from hodman.placement.terms import Match
from hodman.world.views import UNKNOWN
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import Face
from hodman_protocol.registry import BlockType

# Each further item adds one to these, and nothing takes one away.
COUNTED = frozenset({"candles", "pickles", "eggs", "flower_amount", "segment_amount", "layers"})
WATER = BlockState("water", {"level": "0"})

# One plant, or one body of water, under the names that it takes as it grows or is stirred.
_SAME_AS = {
    "cave_air": "air",
    "void_air": "air",
    "bubble_column": "water",
    "kelp_plant": "kelp",
    "weeping_vines_plant": "weeping_vines",
    "twisting_vines_plant": "twisting_vines",
    "cave_vines_plant": "cave_vines",
    "bamboo_sapling": "bamboo",
    "big_dripleaf_stem": "big_dripleaf",
    "attached_melon_stem": "melon_stem",
    "attached_pumpkin_stem": "pumpkin_stem",
}
_BECOMES = {
    "dirt": ("grass_block", "mycelium"),
    "grass_block": ("dirt",),
    "mycelium": ("dirt",),
    "crimson_nylium": ("netherrack",),
    "warped_nylium": ("netherrack",),
    "torchflower_crop": ("torchflower",),
    "open_eyeblossom": ("closed_eyeblossom",),
    "closed_eyeblossom": ("open_eyeblossom",),
    "water": ("kelp",),
}
_WEATHERING = ("exposed_", "weathered_", "oxidized_")
_WIRE_ARMS = ("north", "south", "west", "east")


def placed_form(state: BlockState) -> BlockState:
    """The state under the name that it is placed by. Flowing fluid is air, as it comes and goes."""
    if state.name in ("water", "lava") and state["level"] != "0":
        return AIR
    name = _SAME_AS.get(state.name)
    return state if name is None else BlockState(name, state.properties)


def precursors_of(name: str) -> tuple[str, ...]:
    """The blocks that an item or a tool turns into this one. The first is the one to place."""
    if name.startswith("potted_"):
        return ("flower_pot",)
    if name.endswith("_cauldron"):
        return ("cauldron",)
    if name.endswith("candle_cake"):
        return ("cake",)
    if name in ("farmland", "dirt_path"):
        return ("dirt", "grass_block")
    return ("seagrass",) if name == "tall_seagrass" else ()


def is_wet_upper_half(state: BlockState) -> bool:
    """Bone meal on the seagrass below causes it, but its water has to be poured first."""
    return state.name == "tall_seagrass" and state["half"] == "upper"


def compare(family: Family, wanted: BlockState, actual: BlockState, *, free: bool) -> Match:
    """Both states are complete and in their placed form. `free` is whether a block can replace `actual`."""
    if actual.name in _BECOMES.get(wanted.name, ()):
        return Match.RIGHT
    if is_wet_upper_half(wanted) and actual == WATER:
        return Match.UNSETTLED
    if actual.name in precursors_of(wanted.name):
        return Match.ADJUSTABLE
    if actual.name != wanted.name and not _has_weathered(wanted.name, actual.name):
        return Match.MISSING if free and not wanted.is_air else Match.WRONG
    if misfits := [key for key in family.fixed if _differs(family, key, wanted, actual)]:
        waits = family is RAILS or (family is CHESTS and misfits == ["type"] and actual["type"] == "single")
        return Match.UNSETTLED if waits else Match.WRONG
    pending = pending_adjustments(family, wanted, actual)
    if any(_is_past(family, key, wanted, actual) for key in pending):
        return Match.WRONG
    return Match.ADJUSTABLE if pending else Match.RIGHT


def pending_adjustments(family: Family, wanted: BlockState, actual: BlockState) -> list[str]:
    """The properties still to be set, in the order to set them. `dot` stands for a lone wire's shape."""
    pending = [key for key in family.adjustable if _differs(family, key, wanted, actual)]
    # Water that found its own way into a block is the world's doing.
    if wanted.get("waterlogged") == "true" and actual.get("waterlogged") == "false":
        pending.append("waterlogged")
    if wanted.name == "redstone_wire" and {_wire_shape(wanted), _wire_shape(actual)} == {"dot", "cross"}:
        pending.append("dot")
    return pending


def keys_of(block: BlockType, family: Family) -> NDArray[np.int64]:
    """For each of a block's states, the id of the first one that differs in volatile properties only."""
    offsets = np.arange(len(block.state_ids))
    keys = np.full(len(offsets), block.state_ids.start)
    counted = {*family.fixed, *family.adjustable, "waterlogged"}
    if block.name == "redstone_wire":
        counted.update(_WIRE_ARMS)
    stride = 1
    for key, values in reversed(list(block.properties.items())):
        if key in counted:
            keys += offsets // stride % len(values) * stride
        stride *= len(values)
    return keys


def key_table(blocks: dict[str, tuple[BlockType, Family]]) -> NDArray[np.uint16]:
    keys = np.full(UNKNOWN + 1, UNKNOWN, dtype=np.uint16)
    for block, family in blocks.values():
        ids = block.state_ids
        keys[ids.start : ids.stop] = keys_of(block, family) if len(ids) > 1 else ids.start
    for alias, name in _SAME_AS.items():
        ids, target = blocks[alias][0].state_ids, blocks[name][0].state_ids
        if not blocks[name][1].fixed:
            keys[ids.start : ids.stop] = keys[target.start]
    for fluid in ("water", "lava"):
        flowing = blocks[fluid][0].state_ids[1:]
        keys[flowing.start : flowing.stop] = keys[blocks["air"][0].state_ids.start]
    keys.flags.writeable = False
    return keys


def _differs(family: Family, key: str, wanted: BlockState, actual: BlockState) -> bool:
    if wanted.get(key) == actual.get(key):
        return False
    if key == "open":
        by_power = wanted.name.startswith("iron_") and wanted["powered"] == "true"
        return actual["powered"] == "false" and not by_power
    if key == "lit":
        return actual.get("waterlogged") != "true"
    if key == "level":
        # Only water can be taken out a level at a time.
        return wanted.name == "water_cauldron"
    if family is GATES and key == "facing" and wanted["open"] == "false":
        # Whoever walks through a gate may turn it round, and shut it looks the same.
        return Face.named(wanted[key]).axis != Face.named(actual[key]).axis
    if family is BELLS and key == "attachment":
        return not (wanted[key].endswith("_wall") and actual[key].endswith("_wall"))
    return True


def _is_past(family: Family, key: str, wanted: BlockState, actual: BlockState) -> bool:
    """Whether no click leads from the actual value to the wanted one."""
    if key in COUNTED:
        return int(actual[key]) > int(wanted[key])
    if family is SLABS and key == "type":
        return wanted[key] != "double"
    if family is VINES and key in SIDES:
        return actual[key] == "true"
    return key == "open" and wanted.name.startswith("iron_")


def _wire_shape(state: BlockState) -> str:
    arms = {state[side] for side in _WIRE_ARMS}
    return "dot" if arms == {"none"} else "cross" if arms == {"side"} else "joined"


def _has_weathered(wanted: str, actual: str) -> bool:
    (was, before), (now, after) = _weathering(wanted), _weathering(actual)
    return was == now and after > before


def _weathering(name: str) -> tuple[str, int]:
    for age, prefix in enumerate(_WEATHERING, 1):
        if name.startswith(prefix):
            return name.removeprefix(prefix), age
    return ("copper" if name == "copper_block" else name), 0
