"""The matcher for upright rectangles of any size, such as nether portals."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from hodman.world import cells_where
from hodman_features.multiblock.definition import Frame, Pattern
from hodman_features.multiblock.matches import Match, Matcher, View, mask_of
from hodman_features.multiblock.orientation import Orientation
from hodman_features.multiblock.pieces import ids_of
from hodman_features.multiblock.template import Template
from hodman_protocol.geometry import BlockPos, Box, Face
from hodman_protocol.registry import Registry

_ACROSS = (Face.EAST, Face.SOUTH)
_MOST_MISSING = 3
_MARGIN = 2


class FrameMatcher(Matcher):
    """A frame is known by the lowest north-west cell of its opening."""

    def __init__(self, name: str, frame: Frame, registry: Registry) -> None:
        self.name = name
        self._frame = frame
        self._registry = registry
        self._edge = self.anchors = self.near_anchors = ids_of(frame.edge, registry) or frozenset()
        self._opening = ids_of(frame.opening, registry) or frozenset()
        self.reach = max(frame.max_size) + 1
        self.reads_data = bool(frame.edge.nbt or frame.opening.nbt)
        self._template = cache(self._make_template)

    def cost(self, state_id: int) -> int:
        return 8 * self.reach if state_id in self._edge else self.reach if state_id in self._opening else 0

    def completed_by(self, view: View, position: BlockPos) -> Iterator[Match]:
        is_inside = view.state_id(*position) in self._opening
        starts = [position] if is_inside else [position.step(side) for side in Face]
        floors = [floor for start in starts if (floor := self._slide(view, start, Face.DOWN))]
        for across in _ACROSS:
            for corner in {self._slide(view, floor, across.opposite) for floor in floors}:
                if corner and (match := self._fit(view, corner, across, Face.UP, 0)) and match.complete:
                    yield match

    def scan(self, view: View, section: Box, *, near: bool) -> Iterator[Match | None]:
        states = view.read(section.grown(_MARGIN))
        edges, openings = mask_of(self._edge).take(states), mask_of(self._opening).take(states)
        sideways = (*_ACROSS, Face.WEST, Face.NORTH) if near else _ACROSS
        for upwards, across in product((Face.UP, Face.DOWN) if near else (Face.UP,), sideways):
            inner, side = upwards.vector, upwards.vector.step(across, -1)
            corners = _at(edges, (0, 0, 0)) & _at(openings, inner) & _at(edges, side)
            if min(self._frame.min_size) > 1:
                corners &= _at(edges, across.vector) | _at(edges, side.step(upwards))
            for corner in cells_where(corners, section.low.step(upwards)):
                match = self._fit(view, corner, across, upwards, _MOST_MISSING if near else 0)
                yield match if match and (near or match.complete) else None
        yield None

    def judge(self, view: View, known: Match) -> Match | None:
        width, height = max(known.box.size[0], known.box.size[2]) - 2, known.box.size[1] - 2
        if min(width, height) < 1:
            return None
        match = self._template(width, height, known.box.size[0] == 1).lay(view, known.box.low)
        # When a portal goes out its whole opening is wrong, and its frame still stands.
        standing = np.count_nonzero(mask_of(self._edge)[view.read(known.box)])
        return match if match.unseen or standing >= width + height else None

    def _slide(self, view: View, start: BlockPos, towards: Face) -> BlockPos | None:
        """The last cell of the opening that way, if the edge comes after it."""
        (x, y, z), (dx, dy, dz) = start, towards.vector
        for steps in range(self.reach):
            state = view.state_id(x + dx * steps, y + dy * steps, z + dz * steps)
            if state not in self._opening:
                return start.step(towards, steps - 1) if steps and state in self._edge else None
        return None

    def _fit(self, view: View, corner: BlockPos, across: Face, upwards: Face, allowed: int) -> Match | None:
        """The size that fits best, of all whose opening has this corner."""
        (min_width, min_height), (max_width, max_height) = self._frame.min_size, self._frame.max_size
        outer = corner.step(across, -1).step(upwards, -1)
        plane = view.read(Box.between(outer, corner.step(across, max_width).step(upwards, max_height)))
        plane = plane.reshape(max_height + 2, -1)[:: upwards.vector.y, :: sum(across.vector)]
        gaps, blocked = ~mask_of(self._edge)[plane], ~mask_of(self._opening)[plane]
        along, up = gaps[:, 1:-1].cumsum(axis=1), gaps[1:-1].cumsum(axis=0)
        # Indexed by height and width, each less one.
        wrong = blocked[1:-1, 1:-1].cumsum(0).cumsum(1) + along[0] + along[2:] + up[:, :1] + up[:, 2:]
        wrong = wrong[min_height - 1 :, min_width - 1 :]
        if wrong.min() > allowed:
            return None
        taller, wider = divmod(int(wrong.argmin()), wrong.shape[1])
        width, height = min_width + wider, min_height + taller
        low = Box.between(outer, corner.step(across, width).step(upwards, height)).low
        return self._template(width, height, across.axis == "z").lay(view, low)

    def _make_template(self, width: int, height: int, is_turned: bool) -> Template:
        grid = np.zeros((height + 2, 1, width + 2), np.uint16)
        grid[1:-1] = grid[:, :, 1:-1] = 1
        grid[1:-1, :, 1:-1] = 2
        pattern = Pattern(grid, (self._frame.edge, self._frame.opening), BlockPos(1, 1, 0))
        return Template(self.name, pattern, Orientation("Y", 90 if is_turned else 0), self._registry)


def _at(mask: NDArray[np.bool_], offset: tuple[int, int, int]) -> NDArray[np.bool_]:
    """For each cell of a section, what its mask with a margin holds at this offset."""
    x, y, z = (slice(_MARGIN + along, _MARGIN + along + 16) for along in offset)
    return mask[y, z, x]
