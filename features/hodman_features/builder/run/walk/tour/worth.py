"""How much a tour gains by placing a block: roughly the walking that it would take if it were left."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hodman_features.builder.run.walk.reach import AROUND
from hodman_features.builder.run.walk.tour.aspects import Aspect
from hodman_features.builder.run.walk.tour.chart import Block, Chart
from hodman_protocol.geometry import Box

# What any block is worth, and what is shared out among the cells from which it can be placed.
_ANY, _SCARCITY, _FEWEST_SPOTS = 0.7, 40.0, 6.0
# Each layer is worth this much of the one below it.
_LAYER = 0.8
# Worth grows by this share for each block further from the middle of the work, to keep the rest together.
_OUTWARDS = 0.15
# A block at the border of a plot holds up the mate beyond it.
_AT_A_BORDER = 3.0

# Each is an axis and a coordinate.
Borders = Sequence[tuple[int, int]]


def borders_of(plot: Box | None, site: Box) -> Borders:
    """The outermost rows of a plot, where another lies beyond."""
    corners = ((plot.low, site.low), (plot.high, site.high)) if plot else ()
    return [(axis, own[axis]) for own, outer in corners for axis in (0, 2) if own[axis] != outer[axis]]


class Worth:
    def __init__(
        self, chart: Chart, free: NDArray[np.bool_], centre: tuple[float, float], borders: Borders
    ) -> None:
        """`free` says by state id whether a block can go into a cell."""
        self._chart, self._centre, self._borders = chart, centre, borders
        is_free = free.take(chart.standing).reshape(chart.shape)
        bears = ~is_free
        bears.reshape(-1)[list(chart.bits)] = True
        # Roughly where the feet can be at some time.
        self._floors = np.zeros(chart.shape, np.float32)
        self._floors[1:-1] = bears[:-2] & is_free[1:-1] & is_free[2:]

    def of(self, block: Block, aspects: Sequence[Aspect]) -> float:
        """The fewer the places from which it can be placed, the more. The block above is no help."""
        chart, position = self._chart, block.position
        around = Box(position.offset(*AROUND.low), position.offset(*AROUND.high))
        part = chart.box.overlap(around) or around
        kernels = [each.kernel for each in aspects if each.anchor != chart.layer] or [aspects[0].kernel]
        kernel = np.maximum.reduce(kernels)[around.slices_of(part)]
        spots = float((kernel * self._floors[chart.box.slices_of(part)]).sum())
        layers = position.y - chart.blocks[0].position.y
        return (_ANY + _SCARCITY / (spots + _FEWEST_SPOTS)) * math.pow(_LAYER, layers)

    def urgency(self, block: Block) -> float:
        centre = self._centre
        further = math.dist(block.position[::2], centre) - math.dist(self._chart.middle[::2], centre)
        is_at_a_border = any(block.position[axis] == at for axis, at in self._borders)
        return math.exp(_OUTWARDS * further) * (_AT_A_BORDER if is_at_a_border else 1)
