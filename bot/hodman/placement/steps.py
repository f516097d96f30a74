"""The next thing to do at a cell, before any thought of where to click."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from hodman.placement import rails
from hodman.placement.clicks import Scene
from hodman.placement.comparing import COUNTED
from hodman.placement.families import BELLS, CHESTS, GATES, RAILS, SIDES, SLABS, VINES, Family
from hodman.placement.rules import single_chest_facing
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, Face
from hodman_protocol.registry import Registry

_MATERIALS = ("iron", "stone", "wooden", "copper", "diamond", "golden", "netherite")
SHOVELS = tuple(f"{material}_shovel" for material in _MATERIALS)
HOES = tuple(f"{material}_hoe" for material in _MATERIALS)
_NOT_DOWN = FACES[1:]


class Gesture(Enum):
    # The item becomes a block, or joins the one that is there.
    PLACE = auto()
    # A right click on the block, bare-handed or with something to apply to it.
    USE = auto()
    # The item is used with no block named, and the server casts the ray: buckets and lily pads.
    CAST = auto()
    DIG = auto()


class Adjustment(NamedTuple):
    """A click on the block that is already in the cell."""

    gesture: Gesture
    # Any one of these. None at all means a bare hand.
    items: tuple[str, ...]
    result: BlockState
    faces: tuple[Face, ...] = FACES
    headings: tuple[Face, ...] | None = None
    # The click uses the item up.
    spends: bool = False


def goals_for(family: Family, wanted: BlockState, scene: Scene) -> tuple[BlockState, ...]:
    """What the placing click may give: each goal names only the properties that the click must get right."""
    name = wanted.name
    if family is RAILS:
        return tuple(
            BlockState(name, {"shape": shape}) for shape in rails.shapes_on_the_way(wanted["shape"], scene)
        )
    if family is VINES:
        here = scene.here
        missing = [
            side
            for side in SIDES
            if wanted.get(side) == "true" and (here.name != name or here[side] != "true")
        ]
        return tuple(BlockState(name, {side: "true"}) for side in missing)
    if family is SLABS:
        return (BlockState(name, {} if wanted["type"] == "double" else {"type": wanted["type"]}),)
    goal = BlockState(name, {key: wanted[key] for key in family.fixed if key in wanted.properties})
    if family is CHESTS and not _has_partner(wanted, scene):
        return (goal.with_properties(type="single"),)
    if family is BELLS and wanted["attachment"].endswith("_wall"):
        return tuple(goal.with_properties(attachment=way) for way in ("single_wall", "double_wall"))
    return (goal,)


def adjustment_for(family: Family, key: str, wanted: BlockState, actual: BlockState, item: str) -> Adjustment:
    """The click that moves one property a step towards its wanted value. `item` places the block."""
    if key in COUNTED:
        more = actual.with_properties(**{key: str(int(actual[key]) + 1)})
        return Adjustment(Gesture.PLACE, (item,), more, (Face.UP,) if key == "layers" else FACES, spends=True)
    if key == "dot":
        return Adjustment(Gesture.USE, (), wanted)
    result = actual.with_properties(**{key: wanted[key]})
    match key:
        case "type":
            open_face = Face.UP if actual["type"] == "bottom" else Face.DOWN
            return Adjustment(Gesture.PLACE, (item,), result, (open_face,), spends=True)
        case "waterlogged":
            return Adjustment(Gesture.CAST, ("water_bucket",), result)
        case "lit" if wanted[key] == "true":
            return Adjustment(Gesture.USE, ("flint_and_steel",), result)
        case "lit" if wanted.name.endswith("campfire"):
            return Adjustment(Gesture.USE, SHOVELS, result, _NOT_DOWN)
        case "lit":
            # Lower down, a bare hand would take a bite of a candle's cake.
            return Adjustment(Gesture.USE, (), result, (Face.UP,) if wanted.name.endswith("cake") else FACES)
        case "level" if int(actual[key]) < int(wanted[key]):
            return Adjustment(Gesture.USE, ("water_bucket",), actual.with_properties(level="3"))
        case "level":
            return Adjustment(
                Gesture.USE, ("glass_bottle",), actual.with_properties(level=str(int(actual[key]) - 1))
            )
        case "open" if family is GATES and wanted[key] == "true":
            # A gate swings away from whoever opens it from the front, which turns it round.
            front = Face.named(actual["facing"]).opposite
            return Adjustment(
                Gesture.USE, (), result, headings=tuple(h for h in HORIZONTAL_FACES if h is not front)
            )
    return Adjustment(Gesture.USE, (), result)


def cycled(registry: Registry, state: BlockState, key: str) -> BlockState:
    """The state after one use of a block that steps through a property's values."""
    values = registry.blocks[state.name].properties[key]
    return state.with_properties(**{key: values[(values.index(state[key]) + 1) % len(values)]})


def conversion_to(wanted: BlockState) -> Adjustment:
    """The click that turns a precursor, such as an empty pot, into this block."""
    name = wanted.name
    result = BlockState(name)
    if name == "farmland":
        return Adjustment(Gesture.USE, HOES, result, _NOT_DOWN)
    if name == "dirt_path":
        return Adjustment(Gesture.USE, SHOVELS, result, _NOT_DOWN)
    if name.endswith("_cauldron"):
        bucket = f"{name.removesuffix('_cauldron')}_bucket"
        return Adjustment(Gesture.USE, (bucket,), result.with_properties(level="3"))
    if name == "tall_seagrass":
        return Adjustment(Gesture.USE, ("bone_meal",), result, spends=True)
    if name.endswith("candle_cake"):
        return Adjustment(Gesture.USE, (name.removesuffix("_cake"),), result, spends=True)
    plant = name.removeprefix("potted_").replace("azalea_bush", "azalea")
    return Adjustment(Gesture.USE, (plant,), result, spends=True)


def is_awaited_half(wanted: BlockState, scene: Scene) -> bool:
    """Whether the chest beside it is already the other half, as on servers that pair only the second."""
    other_type = {"left": "right", "right": "left"}.get(wanted["type"])
    other = scene.at(_partner_side(wanted))
    return (other.name, other.get("facing"), other.get("type")) == (wanted.name, wanted["facing"], other_type)


def _has_partner(wanted: BlockState, scene: Scene) -> bool:
    return single_chest_facing(wanted.name, scene, _partner_side(wanted)) is Face.named(wanted["facing"])


def _partner_side(chest: BlockState) -> Face:
    facing = Face.named(chest["facing"])
    return facing.clockwise if chest["type"] == "left" else facing.counterclockwise
