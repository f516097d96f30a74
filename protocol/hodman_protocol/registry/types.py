"""What the tables say about a kind of block, item or entity."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntFlag
from typing import Literal, TypeAlias

from hodman_protocol.blocks import BlockState

# Each box is (x0, y0, z0, x1, y1, z1) in the block's own cell. Fences and walls reach above it.
Shape: TypeAlias = tuple[tuple[float, float, float, float, float, float], ...]
Support: TypeAlias = Literal["full", "centre", "rigid"]
Station: TypeAlias = Literal["crafting", "stonecutting", "smelting"]

# A state's sturdy faces are one integer: six bits for each kind of support, in the order of `Face`.
SUPPORT_SHIFT: Mapping[Support, int] = {"full": 0, "centre": 6, "rigid": 12}


class Trait(IntFlag):
    AIR = 1 << 0
    # Another block can be placed into its cell. Of snow, only a single layer is.
    REPLACEABLE = 1 << 1
    FULL_CUBE = 1 << 2
    NO_COLLISION = 1 << 3
    NO_OUTLINE = 1 << 4
    # The game's legacy "solid", which signs and banners ask of their support.
    SOLID = 1 << 5
    WATER = 1 << 6
    LAVA = 1 << 7
    CLIMBABLE = 1 << 8
    GRAVITY = 1 << 9
    BLOCK_ENTITY = 1 << 10
    # Its shapes are shifted by `Registry.shape_offset`.
    OFFSET = 1 << 11
    CONDUCTS_REDSTONE = 1 << 12
    SIGNAL_SOURCE = 1 << 13


@dataclass(frozen=True, slots=True)
class BlockType:
    name: str
    default: BlockState
    state_ids: range
    # In the game's order: the last property changes fastest as the state id rises.
    properties: Mapping[str, tuple[str, ...]]
    # Negative means unbreakable.
    hardness: float
    item: str | None
    friction: float
    speed_factor: float
    jump_factor: float
    map_colour: int
    needs_tool: bool
    # What it can drop for certain with a plain tool: nothing that needs luck, shears or silk touch.
    drops: tuple[str, ...]
    block_entity: str | None
    max_offset: float


@dataclass(frozen=True, slots=True)
class ItemType:
    name: str
    id: int
    stack_size: int
    # Zero for an item that does not wear.
    durability: int
    block: str | None
    # Hunger points and saturation points.
    food: tuple[int, float] | None


@dataclass(frozen=True, slots=True)
class EntityType:
    name: str
    id: int
    # Of an adult, and of the smallest slime.
    width: float
    height: float
    # Where its metadata holds what changes its box: baby, size, client_flags, attach_face and peek.
    shaping_keys: Mapping[str, int]


@dataclass(frozen=True, slots=True)
class Recipe:
    """Each ingredient is the set of items that will do. Shaped ones run row by row, with None for a gap."""

    station: Station
    result: str
    count: int
    ingredients: tuple[frozenset[str] | None, ...]
    # Zero for a shapeless recipe or a single input.
    width: int
