"""A broad floor is flown lane by lane. Going for the nearest cell each time would leave islands behind."""

from __future__ import annotations

import numpy as np

from hodman_features.builder.model.order import TILE, Rows
from hodman_features.builder.run.clicks import Clicks
from hodman_protocol.geometry import BlockPos, Box, Vec3

_BEHIND, _AHEAD = 8, 14
# The fewest ready cells, in one layer of a lane's stretch, that make it worth keeping to.
_BROAD = 56
# And the least share of their bounding box that they fill.
_DENSE = 0.8
# How far ahead of the hindmost cell the bot flies.
_LEAD = 2
# At so many clicks a tick it dashes, and gives up this share of its speed for each block that the hands lag.
_QUICK, _EASING = 4, 0.2
# Further than this from the middle of the lane, it is not on it yet.
_ASTRAY = 0.8


class Lanes:
    """A lane is a row of tiles from west to east, in one layer."""

    def __init__(self, site: Box, clicks: Clicks) -> None:
        self._site, self._clicks = site, clicks
        # The lane's north edge, its layer, and 1 for eastwards or -1 for westwards.
        self._lane: tuple[int, int, int] | None = None

    @property
    def is_kept(self) -> bool:
        return self._lane is not None

    def enter(self, ready: Rows, feet: BlockPos, clicks_a_tick: float) -> None:
        """Take up the lane of the nearest cell in the lowest layer of these, if it is broad there."""
        # At full pace it pays to look from afar, as a corner that is begun at random holds the lane up.
        fewest = 1 if clicks_a_tick >= _QUICK else _BROAD
        cells = ready[ready[:, 1] == ready[:, 1].min()] if len(ready) >= fewest else ready
        if len(cells) < fewest:
            return
        x, y, z = cells[abs(cells - feet).sum(axis=1).argmin()].tolist()
        north = z - (z - self._site.low.z) % TILE
        cells = self._ready(north, y, x - _AHEAD, x + _AHEAD)
        way = 1 if (cells[:, 0] > x).sum() >= (cells[:, 0] < x).sum() else -1
        is_broad = len(cells) >= _BROAD and len(cells) >= _DENSE * (np.ptp(cells, axis=0) + 1).prod()
        self._lane = (north, y, way) if is_broad else None

    def stance_for(self, cell: BlockPos) -> BlockPos:
        """Over the middle of the lane, as far on as leaves the cell in reach."""
        north, y, way = self._lane or (cell.z, cell.y, 0)
        return BlockPos(cell.x + way * _LEAD, y + 1, north + TILE // 2)

    def dash(self, cells: Rows, feet: Vec3, clicks_a_tick: float) -> tuple[BlockPos, float] | None:
        """Where to head for and how fast, if the hands keep up with a flight that never brakes for a cell."""
        north, y, way = self._lane or (0, 0, 0)
        hindmost, foremost = way * (way * cells[:, 0]).min(), way * (way * cells[:, 0]).max()
        lag = way * (feet.x - 0.5 - hindmost)
        if clicks_a_tick < _QUICK or lag > _LEAD or not self._is_on_it(feet):
            return None
        speed = clicks_a_tick / TILE * (1 - _EASING * max(lag - 0.3, 0.2))
        return BlockPos(int(foremost) - way, y + 1, north + TILE // 2), speed

    def abreast(self, feet: Vec3, clicks_a_tick: float) -> Rows:
        """Blocks placed further ahead, or many from the side, would hide the floor at the lane's edges."""
        cells, way = self.stretch(x := feet.block.x), self._lane[2] if self._lane else 0
        if clicks_a_tick >= _QUICK and not self._is_on_it(feet):
            return cells[:0]
        near: Rows = cells[abs(way * (cells[:, 0] - x) + _LEAD / 2) <= _LEAD]
        return near

    def leave(self) -> None:
        self._lane = None

    def stretch(self, x: int) -> Rows:
        """The ready cells of the lane around `x`: the hindmost first, and of those the outermost."""
        if self._lane is None:
            return np.zeros((0, 3), np.intp)
        north, y, way = self._lane
        cells = self._ready(north, y, *sorted((x - way * _BEHIND, x + way * _AHEAD)))
        off_centre = abs(cells[:, 2] - (north + TILE / 2 - 0.5))
        ordered: Rows = cells[np.argsort(way * cells[:, 0] - off_centre / 2, kind="stable")]
        return ordered

    def _is_on_it(self, feet: Vec3) -> bool:
        north, y, _ = self._lane or (0, 0, 0)
        return abs(feet.z - (north + TILE // 2 + 0.5)) < _ASTRAY and feet.y >= y + 1

    def _ready(self, north: int, y: int, west: int, east: int) -> Rows:
        ready = self._clicks.band(Box(BlockPos(west, y, north), BlockPos(east, y, north + TILE - 1))).ready
        in_layer: Rows = ready[ready[:, 1] == y]
        return in_layer
