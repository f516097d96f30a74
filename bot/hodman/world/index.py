"""Things kept by where they are: dimension, chunk, section, holder."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from hodman_protocol.geometry import BlockPos, Box, ChunkPos, Vec3

_Value = TypeVar("_Value")


@dataclass(frozen=True, slots=True)
class Holder(Generic[_Value]):
    """A value and the cell that it is kept at."""

    position: BlockPos
    value: _Value


class SectionIndex(Generic[_Value]):
    """One value a cell. Putting, getting and removing take constant time, and queries visit only the
    sections that they reach. Queries return lists, so the index may be changed while one is gone through.

    When a chunk is unloaded, `on_unload` gets each of its holders once, and a value that has an
    `on_unload()` method of its own has that called.
    """

    def __init__(self, *, on_unload: Callable[[Holder[_Value]], object] | None = None) -> None:
        self._on_unload = on_unload
        self._dimensions: dict[str, dict[tuple[int, int], dict[int, dict[int, Holder[_Value]]]]] = {}
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def put(self, dimension: str, position: BlockPos, value: _Value) -> _Value | None:
        """The value that it replaces."""
        x, y, z = position
        column = self._dimensions.setdefault(dimension, {}).setdefault((x >> 4, z >> 4), {})
        section, cell = column.setdefault(y >> 4, {}), _cell(x, y, z)
        before = section.get(cell)
        section[cell] = Holder(position, value)
        if before is not None:
            return before.value
        self._count += 1
        return None

    def get(self, dimension: str, position: BlockPos) -> _Value | None:
        holder = self._holder(dimension, position)
        return None if holder is None else holder.value

    def contains(self, dimension: str, position: BlockPos) -> bool:
        return self._holder(dimension, position) is not None

    def remove(self, dimension: str, position: BlockPos) -> _Value | None:
        """The value that was there. `on_unload` is not called."""
        holder = self._holder(dimension, position)
        if holder is None:
            return None
        x, y, z = position
        column = self._dimensions[dimension][x >> 4, z >> 4]
        del column[y >> 4][_cell(x, y, z)]
        self._count -= 1
        if not column[y >> 4]:
            del column[y >> 4]
        if not column:
            self._drop_column(dimension, (x >> 4, z >> 4))
        return holder.value

    def dimensions(self) -> list[str]:
        """Those that hold something."""
        return list(self._dimensions)

    def chunks(self, dimension: str) -> list[ChunkPos]:
        """Those that hold something."""
        return [ChunkPos(*chunk) for chunk in self._dimensions.get(dimension, ())]

    def in_dimension(self, dimension: str) -> list[Holder[_Value]]:
        return [holder for chunk in self.chunks(dimension) for holder in self.in_chunk(dimension, chunk)]

    def in_chunk(self, dimension: str, chunk: ChunkPos) -> list[Holder[_Value]]:
        column = self._dimensions.get(dimension, {}).get(chunk, {})
        return [holder for section in column.values() for holder in section.values()]

    def in_section(self, dimension: str, x: int, y: int, z: int) -> list[Holder[_Value]]:
        """`x`, `y` and `z` count sections: a block's coordinates divided by 16 and rounded down."""
        return list(self._dimensions.get(dimension, {}).get((x, z), {}).get(y, {}).values())

    def in_box(self, dimension: str, box: Box) -> list[Holder[_Value]]:
        return [
            holder
            for _, section in self._sections(dimension, box)
            for holder in section.values()
            if holder.position in box
        ]

    def in_radius(self, dimension: str, centre: BlockPos | Vec3, radius: float) -> list[Holder[_Value]]:
        """Those within `radius` of a point or a cell, nearest first. A cell counts by its centre."""
        point = centre.centre if isinstance(centre, BlockPos) else centre
        reach = Box(point.block, point.block).grown(math.ceil(min(radius, 1 << 32)))
        near = [
            (distance, holder)
            for corner, section in self._sections(dimension, reach)
            if _distance_to_section(point, corner) <= radius
            for holder in section.values()
            if (distance := math.dist(point, holder.position.centre)) <= radius
        ]
        return [holder for _, holder in sorted(near, key=lambda pair: pair[0])]

    def unload_chunk(self, dimension: str, chunk: ChunkPos) -> list[Holder[_Value]]:
        """Drop all that the chunk holds, and return it."""
        holders = self.in_chunk(dimension, chunk)
        if holders:
            self._drop_column(dimension, chunk)
            self._count -= len(holders)
        for holder in holders:
            if self._on_unload is not None:
                self._on_unload(holder)
            if callable(own := getattr(holder.value, "on_unload", None)):
                own()
        return holders

    def unload_dimension(self, dimension: str) -> list[Holder[_Value]]:
        return [holder for chunk in self.chunks(dimension) for holder in self.unload_chunk(dimension, chunk)]

    def _holder(self, dimension: str, position: BlockPos) -> Holder[_Value] | None:
        x, y, z = position
        if (
            (columns := self._dimensions.get(dimension))
            and (column := columns.get((x >> 4, z >> 4)))
            and (section := column.get(y >> 4))
        ):
            return section.get(_cell(x, y, z))
        return None

    def _drop_column(self, dimension: str, chunk: tuple[int, int]) -> None:
        del self._dimensions[dimension][chunk]
        if not self._dimensions[dimension]:
            del self._dimensions[dimension]

    def _sections(self, dimension: str, box: Box) -> Iterator[tuple[BlockPos, dict[int, Holder[_Value]]]]:
        columns = self._dimensions.get(dimension, {})
        xs, ys, zs = (range(low >> 4, (high >> 4) + 1) for low, high in zip(box.low, box.high, strict=True))
        # A box far larger than what is kept is cheaper to answer from the chunks that exist.
        chunks = (
            [(x, z) for x, z in columns if x in xs and z in zs]
            if len(xs) * len(zs) > len(columns)
            else [(x, z) for x in xs for z in zs if (x, z) in columns]
        )
        for x, z in chunks:
            for y, section in columns[x, z].items():
                if y in ys:
                    yield BlockPos(x << 4, y << 4, z << 4), section


def _cell(x: int, y: int, z: int) -> int:
    return (y & 15) << 8 | (z & 15) << 4 | x & 15


def _distance_to_section(point: Vec3, corner: BlockPos) -> float:
    return math.hypot(*(max(low - at, at - low - 16, 0) for at, low in zip(point, corner, strict=True)))
