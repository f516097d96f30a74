"""What matchers read, what they answer, and what they have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from types import MappingProxyType
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from hodman.world import UNKNOWN, World
from hodman_features.multiblock.orientation import Orientation
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box

MOST_LACKS_LISTED = 16


@dataclass(frozen=True, slots=True)
class Lack:
    """A cell that holds `found`, and should hold `wanted`. Without a position, it is about the whole."""

    wanted: str
    position: BlockPos | None = None
    found: BlockState | None = None


@dataclass(frozen=True, slots=True)
class Match:
    """A structure, or most of one. `position` is its controller, or else its origin.

    `missing` counts the wrong cells, and `lacking` has the first few. `unseen` is whether a part that might
    matter is in a chunk that is not loaded.
    """

    name: str
    position: BlockPos
    origin: BlockPos
    box: Box
    orientation: Orientation = Orientation()  # noqa: RUF009
    missing: int = 0
    lacking: tuple[Lack, ...] = ()
    unseen: bool = False

    @property
    def complete(self) -> bool:
        return not self.missing and not self.unseen


class View(Protocol):
    def state_id(self, x: int, y: int, z: int) -> int: ...
    def read(self, box: Box) -> NDArray[np.uint16]: ...
    def block_entity(self, position: BlockPos) -> Mapping[str, Any] | None: ...


class Snapshot:
    """An immutable copy of a box, for another thread. All outside the box is unknown."""

    __slots__ = ("_box", "_data", "_grid")

    def __init__(self, world: World, box: Box, *, with_data: bool) -> None:
        self._box = box
        self._grid = world.read(box)
        self._grid.flags.writeable = False
        entities = (
            (each for chunk in box.chunks() for each in world.block_entities(chunk)) if with_data else ()
        )
        # The mirror replaces a block's data, and never changes it.
        self._data = MappingProxyType({each.position: each.data for each in entities if each.position in box})

    def state_id(self, x: int, y: int, z: int) -> int:
        low = self._box.low
        return int(self._grid[y - low.y, z - low.z, x - low.x]) if BlockPos(x, y, z) in self._box else UNKNOWN

    def read(self, box: Box) -> NDArray[np.uint16]:
        if box == self._box:
            return self._grid
        width, height, length = box.size
        grid = np.full((height, length, width), UNKNOWN, np.uint16)
        if shared := box.overlap(self._box):
            grid[box.slices_of(shared)] = self._grid[self._box.slices_of(shared)]
        return grid

    def block_entity(self, position: BlockPos) -> Mapping[str, Any] | None:
        return self._data.get(position)


class Matcher(ABC):
    """A definition, in one version's state ids. Once it is made, `judge` may be called from any thread."""

    name: str
    # A section whose palette has none of these starts no match. The second set also starts near misses.
    anchors: frozenset[int]
    near_anchors: frozenset[int]
    # The states of the controller's block. Empty if there is no controller.
    controllers: frozenset[int] = frozenset()
    # How far from an anchor a part can be.
    reach: int
    reads_data = False

    @abstractmethod
    def cost(self, state_id: int) -> int:
        """Roughly how many cells `completed_by` reads. Zero if such a block can complete nothing."""

    @abstractmethod
    def completed_by(self, view: View, position: BlockPos) -> Iterator[Match]:
        """The complete structures of which this cell is a part."""

    @abstractmethod
    def scan(self, view: View, section: Box, *, near: bool) -> Iterator[Match | None]:
        """Those anchored in the section, and near misses if asked. None is a pause; there is at least one."""

    @abstractmethod
    def judge(self, view: View, known: Match) -> Match | None:
        """How a known structure stands now. None if its controller, or most of one without, is gone."""

    def region(self, known: Match) -> Box:
        """The cells that `judge` needs."""
        return known.box

    def matters(self, known: Match, position: BlockPos, before: int, after: int) -> bool:
        """Whether a change in the region can alter what `judge` says."""
        return True


@lru_cache(256)
def mask_of(ids: frozenset[int]) -> NDArray[np.bool_]:
    """Whether each state id is one of these."""
    mask = np.zeros(UNKNOWN + 1, np.bool_)
    mask[list(ids)] = True
    return mask


def shifted(box: Box, offset: tuple[int, int, int]) -> Box:
    return Box(box.low.offset(*offset), box.high.offset(*offset))
