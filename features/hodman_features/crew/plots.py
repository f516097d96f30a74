"""Each walker of a crew keeps to a plot of the site, and fetches the materials for that alone."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from hodman_protocol.geometry import Box, Vec3

_Walker = TypeVar("_Walker")


def divide(site: Box, work: NDArray[np.intp], count: int) -> list[Box]:
    """Upright parts that cover the site, with about equal shares of `work`, which is by [z, x].

    There are fewer if the work is in too few columns.
    """
    spans = [np.flatnonzero(work.sum(axis=1 - axis)) for axis in (0, 1)]
    if count < 2 or max(map(len, spans)) < 2:
        return [site]
    axis = int(np.ptp(spans[1]) > np.ptp(spans[0]))
    sums, half = np.cumsum(work.sum(axis=1 - axis)), count // 2
    cuts = spans[axis][:-1]
    cut = int(cuts[abs(sums[cuts] - sums[-1] * half / count).argmin()]) + 1
    before, after = np.split(work, [cut], axis)
    name = "zx"[axis]
    edge = getattr(site.low, name) + cut
    return [
        *divide(Box(site.low, site.high._replace(**{name: edge - 1})), before, half),
        *divide(Box(site.low._replace(**{name: edge}), site.high), after, count - half),
    ]


def hand_out(plots: list[Box], places: Mapping[_Walker, Vec3]) -> dict[_Walker, Box]:
    """To each the nearest that is left. Where there are too few, the last walkers go without."""
    walkers = list(places)[: len(plots)]

    def walk(walker: _Walker, plot: Box) -> float:
        return math.dist(
            places[walker][::2], ((plot.low.x + plot.high.x) / 2, (plot.low.z + plot.high.z) / 2)
        )

    given, left = {}, list(plots)
    for walker in walkers:
        given[walker] = min(left, key=lambda plot: walk(walker, plot))
        left.remove(given[walker])
    return given
