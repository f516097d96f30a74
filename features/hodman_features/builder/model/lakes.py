"""Which of the water in a box belongs to a body too large to be plugged and dug away."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable

import numpy as np

from hodman.foresight import fluid_in, is_ice
from hodman_features.builder.model.sifting import Mask, beside
from hodman_features.builder.model.site import positions_in
from hodman_features.builder.model.survey import LastSeen
from hodman_protocol.geometry import FACES, BlockPos, Box, Face

# Open fluid that reaches into a site is dammed at the site's side if there is no more of it than this.
LARGEST_POND = 48
_CELLS_A_SLICE = 512


def find_lakes(view: LastSeen, box: Box, wet: Mask, site: Box) -> Generator[None, None, tuple[Mask, Mask]]:
    """The large bodies that are open or inside the site, and then only those that reach out of it."""
    lakes, reach_out = np.zeros_like(wet), np.zeros_like(wet)
    beyond = np.ones_like(wet)
    beyond[1 : site.size[1] + 1, 1:-1, 1:-1] = False
    for body in (yield from Regions(wet).others_with(wet)):
        outside = positions_in(body & beyond, box.low)
        if is_large(view, site.__contains__, outside, int((body & ~beyond).sum())) and _has_a_surface(
            view, body, box
        ):
            lakes |= body
            reach_out |= body & bool(outside)
        yield
    return lakes, reach_out


def is_large(
    view: LastSeen, is_inside: Callable[[BlockPos], bool], start: Iterable[BlockPos], inside: int
) -> bool:
    """For a body of fluid with so many cells inside, which goes on outside from `start`."""
    waiting = list(outside := set(start))
    while waiting and inside + len(outside) <= LARGEST_POND:
        for cell in map(waiting.pop().step, FACES):
            if (
                cell not in outside
                and not is_inside(cell)
                and (fluid_in(view, cell) or _is_frozen(view, cell))
            ):
                outside.add(cell)
                waiting.append(cell)
    return inside + len(outside) > LARGEST_POND


def _is_frozen(view: LastSeen, cell: BlockPos) -> bool:
    """Ice joins the pools at a frozen river's edge to the river."""
    return (state_id := view.state_id(*cell)) < view.registry.state_count and is_ice(view.registry, state_id)


def _has_a_surface(view: LastSeen, body: Mask, box: Box) -> bool:
    """Water in a cave that it fills has none, and a block of ice is no lake."""
    for cell in positions_in(body & ~over(body), box.low):
        is_frozen = _is_frozen(view, cell)
        has_water = fluid_in(view, cell.step(Face.DOWN) if is_frozen else cell) is not None
        above = cell.step(Face.UP)
        if has_water and (is_frozen or view.block_at(above).is_air or fluid_in(view, above)):
            return True
    return False


class Regions:
    """The parts of a mask whose cells join by their faces. Each part is given once."""

    def __init__(self, mask: Mask) -> None:
        padded = np.pad(mask, 1)
        self._shape, self._left = padded.shape, bytearray(padded.tobytes())
        row, layer = padded.shape[2], padded.shape[1] * padded.shape[2]
        self._steps = (1, -1, row, -row, layer, -layer)

    def reached_from(self, seeds: Mask) -> Generator[None, None, Mask]:
        """All the parts that hold a seed, together."""
        return (yield from self._take(np.flatnonzero(np.pad(seeds, 1)).tolist()))

    def others_with(self, seeds: Mask) -> Generator[None, None, list[Mask]]:
        """One by one, the parts that hold a seed."""
        parts = []
        for seed in np.flatnonzero(np.pad(seeds, 1)).tolist():
            if self._left[seed]:
                parts.append((yield from self._take([seed])))
        return parts

    def _take(self, seeds: list[int]) -> Generator[None, None, Mask]:
        left, steps = self._left, self._steps
        cells = [seed for seed in seeds if left[seed]]
        for cell in cells:
            left[cell] = 0
        for count, cell in enumerate(cells, 1):
            for step in steps:
                if left[cell + step]:
                    left[cell + step] = 0
                    cells.append(cell + step)
            if count % _CELLS_A_SLICE == 0:
                yield
        part = np.zeros(self._shape, np.bool_)
        part.reshape(-1)[cells] = True
        return part[1:-1, 1:-1, 1:-1]


def near(mask: Mask) -> Mask:
    """The cells that touch a marked one by a face."""
    return beside(np.pad(mask, 1))


def in_reach_of(water: Mask) -> Mask:
    """The cells that water would run into from the marked ones: beside them and under them."""
    padded = np.pad(water, ((0, 0), (1, 1), (1, 1)))
    return (
        over(water) | padded[:, :-2, 1:-1] | padded[:, 2:, 1:-1] | padded[:, 1:-1, :-2] | padded[:, 1:-1, 2:]
    )


def over(mask: Mask) -> Mask:
    """Whether the cell over each is marked."""
    return np.concatenate((mask[1:], np.zeros_like(mask[:1])))


def under(mask: Mask) -> Mask:
    """Whether the cell under each is marked."""
    return np.concatenate((np.zeros_like(mask[:1]), mask[:-1]))
