"""Which of the water and lava in a site clearing takes out. What a stream feeds is left."""

from __future__ import annotations

from collections.abc import Generator

import numpy as np

from hodman.foresight import fluid_in, fluid_of, is_ice, is_lively, sources_of
from hodman_features.builder.model.blueprint import Blueprint
from hodman_features.builder.model.lakes import is_large
from hodman_features.builder.model.options import BuildOptions
from hodman_features.builder.model.sifting import Mask, StateTest, beside, mask_of, pieces, singles
from hodman_features.builder.model.survey import LastSeen, Survey
from hodman_features.builder.model.waters import Waters
from hodman_protocol.geometry import FACES, BlockPos, Face
from hodman_protocol.registry import Trait

_CELLS_A_SLICE = 32


def is_watertight(blueprint: Blueprint, cell: BlockPos) -> bool:
    """Whether the schematic's block for the cell is a plain cube, which can stop a fluid by itself."""
    return _is_watertight(blueprint, blueprint.wanted(cell))


def find_what_to_drain(
    survey: Survey, view: LastSeen, options: BuildOptions, waters: Waters
) -> Generator[None, None, Mask]:
    """The cells whose fluid is to go, with the ice and the waterlogged blocks that would leave some."""
    site, blueprint, registry = survey.site, survey.blueprint, view.registry
    ids, count = blueprint.ids, registry.state_count
    is_wet = StateTest(lambda state: (fluid := fluid_of(registry, state)) and fluid.is_source)
    is_fluid = StateTest(lambda state: fluid_of(registry, state))
    melts = StateTest(lambda state: state < count and is_ice(registry, state))
    is_sealed = StateTest(lambda index: index < len(ids) and _is_watertight(blueprint, ids[index]))
    wants_dry = StateTest(
        lambda index: (
            index < len(ids)
            and (wanted := ids[index]) is not None
            and not fluid_of(registry, wanted)
            and not is_ice(registry, wanted)
        )
    )
    drained = np.zeros(site.grid.shape, np.bool_)
    for box in pieces(site):
        where = site.slices_of(box)
        found, indices = survey.found[where], site.grid[where]
        drained[where] = (is_wet(found) | melts(found)) & wants_dry(indices) & ~is_sealed(indices)
        if options.only is not None:
            for cell in singles(drained[where], box.low):
                if cell is None:
                    yield
                elif cell not in options.only:
                    drained[site.cell_of(cell)] = False
        yield
    if waters.lakes is not None:
        drained &= ~waters.lakes
    bodies = _Bodies(survey, view, drained)
    for box in pieces(site) if drained.any() else ():
        if (inside := drained[site.slices_of(box)]).any():
            for cell in singles(inside & beside(is_fluid(view.read(box.grown(1)))), box.low):
                if cell is None:
                    yield
                else:
                    yield from bodies.leave_if_lake(cell)
    return drained | (yield from mask_of(site, (*waters.fill, *waters.flooded)))


def _is_watertight(blueprint: Blueprint, wanted: int | None) -> bool:
    registry = blueprint.registry
    if wanted is None or is_lively(registry, wanted):
        return False
    traits = registry.traits.item(wanted)
    is_plain = traits & Trait.FULL_CUBE and not traits & Trait.BLOCK_ENTITY
    return bool(is_plain) and not registry.block_of(wanted).properties.keys() - {"snowy"}


class _Bodies:
    def __init__(self, survey: Survey, view: LastSeen, drained: Mask) -> None:
        self._site, self._blueprint = survey.site, survey.blueprint
        self._view, self._drained = view, drained
        self._seen: set[BlockPos] = set()

    def leave_if_lake(self, start: BlockPos) -> Generator[None, None, None]:
        """Unmark the body of fluid that a cell belongs to, if it is open and large, or fed by a stream."""
        if start in self._seen or not self._is_marked(start):
            return
        body, outside, is_open, is_fed = [start], set[BlockPos](), False, False
        self._seen.add(start)
        for count, cell in enumerate(body, 1):
            is_open = is_open or self._view.block_at(cell.step(Face.UP)).is_air
            for near in map(cell.step, FACES):
                if self._is_marked(near):
                    if near not in self._seen:
                        self._seen.add(near)
                        body.append(near)
                elif (fluid := fluid_in(self._view, near)) and not is_watertight(self._blueprint, near):
                    if fluid.is_source:
                        outside.add(near)
                    elif near.y >= cell.y and not is_fed:
                        is_fed = not all(map(self._is_marked, sources_of(self._view, near)))
            if count % _CELLS_A_SLICE == 0:
                yield
        if is_fed or (is_open and outside and is_large(self._view, self._is_marked, outside, len(body))):
            self._drained[tuple(np.array([self._site.cell_of(cell) for cell in body]).T)] = False

    def _is_marked(self, cell: BlockPos) -> bool:
        return cell in self._site.box and bool(self._drained[self._site.cell_of(cell)])
