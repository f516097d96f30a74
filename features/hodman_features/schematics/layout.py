"""What the formats have in common, and typed access to NBT that may hold anything."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from hodman_features.schematics.errors import damaged, printable
from hodman_features.schematics.limits import Limits, check_states
from hodman_features.schematics.schematic import Grid
from hodman_features.schematics.selection import ANY, EVERYTHING, VALUE, Shape, repeating
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box, Vec3

T = TypeVar("T")
Compound = Mapping[str, Any]

# Marks the cells that a file leaves as they are.
VOID = BlockState("structure_void")


def values(names: str) -> dict[bytes | None, Shape]:
    return dict.fromkeys(names.encode().split(), VALUE)


STATE_SHAPE = values("Name id") | {b"": VALUE, b"Properties": {ANY: VALUE}, b"properties": {ANY: VALUE}}

_TEXT_SHAPE = values("text") | {b"": VALUE}
_TEXT_SHAPE[b"extra"] = _TEXT_SHAPE
BLOCK_ENTITY_SHAPE: dict[bytes | None, Shape] = {
    **values("x y z Pos Text1 Text2 Text3 Text4 color Base SkullType Rot Item note"),
    **values("Color GlowingText disabled_slots Page"),
    b"front_text": values("color has_glowing_text") | {b"messages": _TEXT_SHAPE},
    b"back_text": values("color has_glowing_text") | {b"messages": _TEXT_SHAPE},
    **dict.fromkeys((b"Book", b"RecordItem", b"item"), EVERYTHING),
    **dict.fromkeys((b"Items", b"Patterns", b"patterns"), repeating),
}
# A compound in Sponge 3, and a number in an old flower pot.
BLOCK_ENTITY_SHAPE[b"Data"] = dict(BLOCK_ENTITY_SHAPE)

ENTITY_SHAPE = values("id Id Pos pos Rotation Facing facing ItemRotation variant Motive Type")
ENTITY_SHAPE |= values("Invisible Fixed Small ShowArms")
ENTITY_SHAPE |= dict.fromkeys((b"Item", b"Pose", b"equipment"), EVERYTHING)
ENTITY_SHAPE |= dict.fromkeys((b"Items", b"ArmorItems", b"HandItems"), repeating)
ENTITY_SHAPE[b"Passengers"] = ENTITY_SHAPE
# Sponge and structure files keep all but its position under one of these.
_WRAPPERS = ("Data", "Extra", "nbt")
ENTITY_SHAPE |= {key.encode(): dict(ENTITY_SHAPE) for key in _WRAPPERS}
_WORLD_EDGE = 1e8

Entities = Sequence[tuple[Vec3, Compound]]


@dataclass(frozen=True)
class Region:
    """`unpack` is called once the sizes have passed the limits. It returns a palette and flat indices."""

    low: BlockPos
    size: tuple[int, int, int]
    unpack: Callable[[], tuple[Sequence[BlockState], Grid]]
    block_entities: Mapping[BlockPos, Compound]
    # Each with its position from `low`.
    entities: Entities = ()


@dataclass(frozen=True)
class Layout:
    """`claims_legacy` is what the file says of its blocks' names, which only breaks a tie."""

    format: str
    regions: Sequence[Region]
    data_version: int
    claims_legacy: bool
    entities: int
    name: str = ""


def required(compound: Compound, key: str, kind: type[T]) -> T:
    value = compound.get(key)
    if not isinstance(value, kind):
        raise damaged(f"its {key} is missing" if value is None else f"its {key} is of the wrong type")
    return value


def optional(compound: Compound, key: str, default: T) -> T:
    value = compound.get(key)
    return value if isinstance(value, type(default)) else default


def array(compound: Compound, key: str, item_size: int) -> NDArray[Any]:
    value = required(compound, key, np.ndarray)
    if value.itemsize != item_size:
        raise damaged(f"its {key} is of the wrong type")
    return value


def position(value: Any) -> BlockPos | None:
    """Any of the three ways in which files write three whole numbers."""
    if isinstance(value, dict):
        value = [value.get(axis) for axis in "xyz"]
    elif isinstance(value, np.ndarray):
        value = value[:4].tolist()
    if isinstance(value, list) and len(value) == 3 and all(isinstance(part, int) for part in value):
        return BlockPos(*value)
    return None


def required_position(compound: Compound, key: str) -> BlockPos:
    found = position(compound.get(key))
    if found is None:
        raise damaged(f"its {key} is not three numbers")
    return found


def short_size(compound: Compound) -> tuple[int, int, int]:
    """Sizes that are written as signed shorts, and meant as unsigned."""
    sides = [required(compound, key, int) for key in ("Width", "Height", "Length")]
    width, height, depth = (side + 0x10000 if -0x8000 <= side < 0 else side for side in sides)
    return width, height, depth


def by_position(block_entities: Iterable[Any]) -> dict[BlockPos, Compound]:
    found: dict[BlockPos, Compound] = {}
    for entry in block_entities:
        if isinstance(entry, dict) and (at := position(entry) or position(entry.get("Pos"))):
            found[at] = optional(entry, "Data", entry)
    return found


def positioned(listed: Iterable[Any], corner: BlockPos = BlockPos(0, 0, 0)) -> Entities:
    """Each entity with its position from `corner`."""
    found = []
    for entry in (entry for entry in listed if isinstance(entry, dict)):
        parts: list[Any] = optional(entry, "Pos", []) or optional(entry, "pos", [])
        if len(parts) == 3 and all(isinstance(part, float) and abs(part) < _WORLD_EDGE for part in parts):
            inner: dict[str, Any] = next(
                (entry[key] for key in _WRAPPERS if isinstance(entry.get(key), dict)), {}
            )
            found.append((Vec3(*parts).offset(-corner.x, -corner.y, -corner.z), inner | entry))
    return found


def positioned_in(size: tuple[int, int, int], listed: Sequence[Any], origin: BlockPos | None) -> Entities:
    """WorldEdit gives entities their place in the world, where the build began at `origin`. Others do not."""
    box = Box.sized(BlockPos(0, 0, 0), size)
    choices = [positioned(listed, corner) for corner in (origin, box.low) if corner is not None]
    return max(choices, key=lambda entities: sum(at.block in box for at, _ in entities))


def read_palette(entries: Sequence[Any], limits: Limits) -> list[BlockState]:
    check_states(len(entries), limits)
    return [_read_state(entry) for entry in entries]


def parse_state(text: str) -> BlockState:
    """More lenient than `BlockState.parse`: a mod's odd name is reported as unknown, not refused."""
    name, _, listed = text.partition("[")
    pairs = (pair.partition("=") for pair in listed.partition("]")[0].split(",", 64))
    return _state(name, {key.strip(): value.strip() for key, equals, value in pairs if equals})


def _read_state(entry: Any) -> BlockState:
    if isinstance(entry, dict) and "" in entry:
        entry = entry[""]
    if isinstance(entry, str):
        return parse_state(entry)
    if not isinstance(entry, dict):
        raise damaged("its palette holds something that is no block")
    name = optional(entry, "Name", "") or optional(entry, "id", "")
    properties: Compound = optional(entry, "Properties", {}) or optional(entry, "properties", {})
    return _state(name, {key: str(v) for key, v in properties.items() if isinstance(v, str | int)})


def _state(name: str, properties: Mapping[str, str]) -> BlockState:
    name = printable(name, 200).lower()
    if not name.removeprefix("minecraft:"):
        raise damaged("its palette holds a block without a name")
    return BlockState(name, {key.lower(): value.lower() for key, value in properties.items()})
