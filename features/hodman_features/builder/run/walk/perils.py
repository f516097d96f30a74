"""Where scaffolding may do harm or be lost. Arrays pick the few cells out, and foresight judges those."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hodman.foresight import DRIFT, Foresight, Loss, Peril, can_catch, fluid_in, fluid_of, is_lively, peril_of
from hodman.paths import AnyOf, Grid, Mask, shifted
from hodman.placement import Plan
from hodman.world import World
from hodman_features.builder.model.sifting import StateTest
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import Trait

# What a falling drop does in a cell.
_PASSES, _RESTS, _IS_TAKEN = 0, 1, 2
_LAYERS_A_READ = 32


class Perils:
    def __init__(self, world: World, block: int) -> None:
        self._world, self._block = world, block
        self._revision, self._sight = -1, Foresight(world)
        registry, traits = world.registry, world.registry.traits
        self._reacts = StateTest(partial(is_lively, registry))
        self._takes = StateTest(partial(peril_of, registry))
        self._stops = StateTest(
            lambda each: each >= len(traits) or not traits.item(each) & int(Trait.NO_COLLISION)
        )
        self._carries = StateTest(lambda each: peril_of(registry, each) is Peril.STREAM)
        self._known: dict[tuple[BlockPos, bool], bool] = {}
        self._floods: dict[tuple[BlockPos, int], dict[BlockPos, int]] = {}

    @property
    def sight(self) -> Foresight:
        if self._revision != self._world.revision:
            self._revision, self._sight, self._known = self._world.revision, Foresight(self._world), {}
            self._floods = {}
        return self._sight

    def flood(self, plan: Plan) -> Mapping[BlockPos, int]:
        """The dry cells that a pour runs into, with what it leaves there."""
        world, key = self._world, (plan.position, plan.expected)
        if fluid_of(world.registry, plan.expected) is None:
            return {}
        sight = self.sight
        if key not in self._floods:
            self._floods[key] = {
                cell: state_id
                for cell, state_id in sight.place(plan.cells).changes.items()
                if cell not in plan.cells and fluid_of(world.registry, state_id) and not fluid_in(world, cell)
            }
        return self._floods[key]

    def too_near(self, plan: Plan) -> set[BlockPos]:
        """Where scaffolding could never be dug again, once that hopper is in."""
        if peril_of(self._world.registry, plan.expected) is not Peril.HOPPER:
            return set()
        at = plan.position
        return {
            cell
            for cell in Box(at, at).grown(DRIFT)
            if Loss(Peril.HOPPER, at, (at.x - cell.x, at.z - cell.z)).is_at_once(cell)
        }

    def currents(self, state_ids: NDArray[np.uint16]) -> Mask:
        """The cells in which a body does not stay where it stops."""
        return self._carries(state_ids)

    def allows(self, cell: BlockPos, *, in_a_pillar: bool) -> bool:
        """Whoever digs a pillar down from its top catches each drop, unless a peril is right beside it."""
        sight = self.sight
        if (answer := self._known.get((cell, in_a_pillar))) is None:
            if in_a_pillar:
                is_idle = next(iter(sight.place({cell: self._block})), None) is None
                answer = is_idle and can_catch(cell.floor_centre, cell, sight.losses(cell))
            else:
                answer = sight.why_no_scaffold(cell, self._block) is None
            self._known[cell, in_a_pillar] = answer
        return answer

    def stirring(self, grid: Grid, state_ids: NDArray[np.uint16]) -> Mask:
        """The cells in which a block could have an effect, or lose its drop at once."""
        reacts = self._reacts(state_ids)
        near = reacts | AnyOf(self.sight.hangings).mask(grid.box).reshape(-1)
        for offset in (1, grid.row, grid.layer):
            near |= shifted(reacts, offset) | shifted(reacts, -offset)
        takes = self._takes(state_ids) | self._carts(grid)
        close = takes | shifted(takes, -grid.layer)
        for offset in (1, grid.row):
            close = close | shifted(close, offset) | shifted(close, -offset)
        return np.asarray(near | close)

    def exposed(self, grid: Grid, state_ids: NDArray[np.uint16]) -> Mask:
        """The cells from which a drop could fall or drift into a peril."""
        landings = np.where(self._carts(grid), _IS_TAKEN, self._landings(state_ids)).reshape(grid.shape)
        over = self._under(grid.box, landings[0] == _PASSES)
        exposed = np.zeros(grid.shape, np.bool_)
        if over.any() or landings.max() == _IS_TAKEN:
            for y, layer in enumerate(landings):
                # A hopper reaches through what lies on it.
                exposed[y] = over | (layer == _IS_TAKEN)
                over = (layer == _IS_TAKEN) | (over & (layer == _PASSES))
            flat = exposed.reshape(-1)
            flat |= shifted(flat, -grid.layer)
            for offset in (1, grid.row) * DRIFT:
                flat |= shifted(flat, offset) | shifted(flat, -offset)
        return exposed.reshape(-1)

    def _carts(self, grid: Grid) -> Mask:
        return AnyOf(self.sight.swept).mask(grid.box).reshape(-1)

    def _under(self, box: Box, falling: Mask) -> Mask:
        """By column: whether what falls out of the bottom of the box is lost."""
        world, is_lost, top = self._world, np.zeros_like(falling), box.low.y - 1
        while falling.any() and top >= world.min_y:
            bottom = max(top - _LAYERS_A_READ, world.min_y)
            under = world.read(Box(box.low._replace(y=bottom), box.high._replace(y=top)))
            landings = self._landings(under)[::-1]
            first = np.take_along_axis(landings, (landings != _PASSES).argmax(axis=0)[None], 0)[0]
            is_lost |= falling & (first == _IS_TAKEN)
            falling, top = falling & (first == _PASSES), bottom - 1
        return is_lost | falling

    def _landings(self, state_ids: NDArray[np.uint16]) -> NDArray[np.uint8]:
        rests = self._stops(state_ids).view(np.uint8)
        return np.where(self._takes(state_ids), np.uint8(_IS_TAKEN), rests)
