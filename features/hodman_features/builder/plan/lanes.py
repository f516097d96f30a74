"""Strips of a sheet, such as a map, that a walker builds one after another, and what it loads up for."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from hodman.inventory import slots_for
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.plan.materials import whole_bill_in
from hodman_protocol.geometry import BlockPos, Box

# The widest lane of ramps is in reach from its middle. One that is narrower takes more steps than clicks.
_NARROWEST, _WIDEST = 3, 7
# The rest are for tools, food and drops, and on ramps for scaffolding.
_SLOTS_ON_RAMPS, _SLOTS_ON_THE_LEVEL = 29, 32
# A map, with a floor under it.
_FLAT = 2


class Lane(NamedTuple):
    box: Box
    # The part whose materials are fetched first.
    load: Box | None


def ramp_lanes(state: BuildState, across: int) -> Iterator[Lane]:
    """Each as wide as can be built with one load. `across` is 0 or 2, for x or z."""
    for strip in _loads(state, across, range(_NARROWEST, _WIDEST + 1), _SLOTS_ON_RAMPS):
        yield Lane(strip, strip)


def level_lanes(state: BuildState, here: BlockPos) -> Iterator[Lane]:
    """A load is laid going out in one lane and coming back in the next, so it ends by the side of the chests.

    There are none if the site is not flat, or takes no trip.
    """
    site, chest = state.site.box, min(state.options.protected, default=here)
    if site.size[1] > _FLAT or _slots(state, site) <= _SLOTS_ON_THE_LEVEL:
        return
    across = min((0, 2), key=lambda axis: max(site.low[axis] - chest[axis], chest[axis] - site.high[axis]))
    widths = range(2 * _NARROWEST, max(site.size[across], 2 * _NARROWEST) + 1)
    for strip in _loads(state, across, widths, _SLOTS_ON_THE_LEVEL):
        width = strip.size[across]
        half = width if width < 2 * _NARROWEST else width // 2
        yield Lane(_strip(strip, across, 0, half), strip)
        if half < width:
            yield Lane(_strip(strip, across, half, width - half), None)


def _loads(state: BuildState, across: int, widths: range, slots: int) -> Iterator[Box]:
    site, first = state.site.box, 0

    def is_too_wide(width: int) -> bool:
        return _slots(state, _strip(site, across, first, width)) > slots

    while first < site.size[across]:
        width = widths[max(bisect_left(widths, True, key=is_too_wide) - 1, 0)]
        yield _strip(site, across, first, width)
        first += width


def _strip(box: Box, across: int, first: int, width: int) -> Box:
    (east, height, south), width = box.size, min(width, box.size[across] - first)
    if across:
        return Box.sized(box.low.offset(0, 0, first), (east, height, width))
    return Box.sized(box.low.offset(first, 0, 0), (width, height, south))


def _slots(state: BuildState, part: Box) -> int:
    """For all of it, or each meal would start the job again with other lanes than the load was for."""
    return slots_for(state.blueprint.registry, whole_bill_in(state, part))
