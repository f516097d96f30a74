"""Positions and directions, in the game's axes: +x is east, +y is up and +z is south."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple


class Face(IntEnum):
    """A side of a block, or the direction that it looks in. The values are those on the wire."""

    DOWN = 0
    UP = 1
    NORTH = 2
    SOUTH = 3
    WEST = 4
    EAST = 5

    @classmethod
    def named(cls, label: str) -> Face:
        return cls[label.upper()]

    @property
    def label(self) -> str:
        """The name that block states use."""
        return _LABELS[self]

    @property
    def axis(self) -> str:
        return "yyzzxx"[self]

    @property
    def vector(self) -> BlockPos:
        return _VECTORS[self]

    @property
    def opposite(self) -> Face:
        return FACES[self ^ 1]

    @property
    def is_horizontal(self) -> bool:
        return self > Face.UP

    @property
    def clockwise(self) -> Face:
        """A quarter turn on, seen from above. Up and down stay as they are."""
        return _CLOCKWISE.get(self, self)

    @property
    def counterclockwise(self) -> Face:
        return _COUNTERCLOCKWISE.get(self, self)


class BlockPos(NamedTuple):
    """One cell of the world. It prints as a player would type it."""

    x: int
    y: int
    z: int

    def __str__(self) -> str:
        return f"{self.x} {self.y} {self.z}"

    def offset(self, dx: int, dy: int, dz: int) -> BlockPos:
        return BlockPos(self.x + dx, self.y + dy, self.z + dz)

    def step(self, face: Face, distance: int = 1) -> BlockPos:
        dx, dy, dz = _VECTORS[face]
        return BlockPos(self.x + dx * distance, self.y + dy * distance, self.z + dz * distance)

    @property
    def centre(self) -> Vec3:
        return Vec3(self.x + 0.5, self.y + 0.5, self.z + 0.5)

    @property
    def floor_centre(self) -> Vec3:
        """Where the feet are of a player who stands in the middle of this cell."""
        return Vec3(self.x + 0.5, float(self.y), self.z + 0.5)

    @property
    def chunk(self) -> ChunkPos:
        return ChunkPos(self.x >> 4, self.z >> 4)


class ChunkPos(NamedTuple):
    """A 16 by 16 column, counted in chunks."""

    x: int
    z: int


class Vec3(NamedTuple):
    """A point or a velocity."""

    x: float
    y: float
    z: float

    def offset(self, dx: float, dy: float, dz: float) -> Vec3:
        return Vec3(self.x + dx, self.y + dy, self.z + dz)

    def distance_to(self, other: Vec3) -> float:
        return math.dist(self, other)

    @property
    def block(self) -> BlockPos:
        return BlockPos(math.floor(self.x), math.floor(self.y), math.floor(self.z))

    @property
    def standing_block(self) -> BlockPos:
        """The cell of feet that are here. What stands on a block may be reported a hair below its top."""
        return self.offset(0, 0.01, 0).block


class Look(NamedTuple):
    """Where a player looks, in degrees. Yaw 0 is south and 90 is west; positive pitch is down."""

    yaw: float
    pitch: float

    @classmethod
    def towards(cls, eye: Vec3, target: Vec3) -> Look:
        dx, dy, dz = target.x - eye.x, target.y - eye.y, target.z - eye.z
        return cls(math.degrees(math.atan2(-dx, dz)), math.degrees(math.atan2(-dy, math.hypot(dx, dz))))

    @property
    def direction(self) -> Vec3:
        """The unit vector along the line of sight."""
        yaw, pitch = math.radians(self.yaw), math.radians(self.pitch)
        return Vec3(-math.sin(yaw) * math.cos(pitch), -math.sin(pitch), math.cos(yaw) * math.cos(pitch))

    @property
    def horizontal(self) -> Face:
        """The nearest of the four compass directions."""
        return HORIZONTAL_FACES[math.floor(self.yaw / 90 + 0.5) & 3]


@dataclass(frozen=True, slots=True)
class Box:
    """A cuboid of cells that includes both of its corners."""

    low: BlockPos
    high: BlockPos

    @classmethod
    def between(cls, first: BlockPos, second: BlockPos) -> Box:
        return cls(BlockPos(*map(min, first, second)), BlockPos(*map(max, first, second)))

    @classmethod
    def sized(cls, low: BlockPos, size: tuple[int, int, int]) -> Box:
        return cls(low, low.offset(size[0] - 1, size[1] - 1, size[2] - 1))

    @property
    def size(self) -> tuple[int, int, int]:
        low, high = self.low, self.high
        return high.x - low.x + 1, high.y - low.y + 1, high.z - low.z + 1

    @property
    def middle(self) -> BlockPos:
        return BlockPos(*((low + high) // 2 for low, high in zip(self.low, self.high, strict=True)))

    @property
    def volume(self) -> int:
        return math.prod(self.size)

    def __str__(self) -> str:
        return f"{self.low} to {self.high}"

    def __contains__(self, position: BlockPos) -> bool:
        low, high = self.low, self.high
        x, y, z = position
        return low.x <= x <= high.x and low.y <= y <= high.y and low.z <= z <= high.z

    def __iter__(self) -> Iterator[BlockPos]:
        """Every cell, from the bottom layer up."""
        for y in range(self.low.y, self.high.y + 1):
            for z in range(self.low.z, self.high.z + 1):
                for x in range(self.low.x, self.high.x + 1):
                    yield BlockPos(x, y, z)

    def grown(self, margin: int) -> Box:
        return Box(self.low.offset(-margin, -margin, -margin), self.high.offset(margin, margin, margin))

    def overlap(self, other: Box) -> Box | None:
        shared = Box(BlockPos(*map(max, self.low, other.low)), BlockPos(*map(min, self.high, other.high)))
        return shared if min(shared.size) > 0 else None

    def slices_of(self, part: Box) -> tuple[slice, slice, slice]:
        """Where a part of this box lies in the box's [y, z, x] array."""
        x, y, z = self.low
        low, high = part.low, part.high
        return (
            slice(low.y - y, high.y - y + 1),
            slice(low.z - z, high.z - z + 1),
            slice(low.x - x, high.x - x + 1),
        )

    def chunks(self) -> Iterator[ChunkPos]:
        for x in range(self.low.x >> 4, (self.high.x >> 4) + 1):
            for z in range(self.low.z >> 4, (self.high.z >> 4) + 1):
                yield ChunkPos(x, z)


FACES = tuple(Face)
# In order of yaw, so that an index is a count of quarter turns from south.
HORIZONTAL_FACES = (Face.SOUTH, Face.WEST, Face.NORTH, Face.EAST)

_CLOCKWISE = {Face.NORTH: Face.EAST, Face.EAST: Face.SOUTH, Face.SOUTH: Face.WEST, Face.WEST: Face.NORTH}
_COUNTERCLOCKWISE = {after: before for before, after in _CLOCKWISE.items()}
_LABELS = tuple(face.name.lower() for face in FACES)
_VECTORS = (
    BlockPos(0, -1, 0),
    BlockPos(0, 1, 0),
    BlockPos(0, 0, -1),
    BlockPos(0, 0, 1),
    BlockPos(-1, 0, 0),
    BlockPos(1, 0, 0),
)
