"""Digging out the ground that the bot stands on: a layer at a time, and walking over the drops meanwhile."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from itertools import chain, islice

from hodman.foresight import peril_of
from hodman.placement import Plan, Viewpoint
from hodman.terrain import Nature, nature_at
from hodman.world import has_trait
from hodman_features.builder.run.clicks import Click
from hodman_features.builder.run.walk.steering import WalkingSteering
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Box, Face
from hodman_protocol.registry import Trait

# The next step is chosen this near to the middle of the last, so that the body does not stop between them.
_NEARLY_THERE = 0.35
_LONGEST_STEP_TICKS, _THINKING_TICKS = 20, 5
_MOST_CELLS, _CELLS_TO_A_HOLE = 120, 12
_LANE, _AT_HAND = 3, 3.2
# A player picks up what lies within 1.425 sideways, and what is this far below or above the feet.
_PICKED_UP, _BELOW, _ABOVE = 1.1, 0.5, 2.2
# The body is not on the middle of its cell while it digs.
_REACH_MARGIN = 0.5


class QuarryingSteering(WalkingSteering):
    _step: BlockPos | None = None
    _next_thought = 0

    def cells_in_reach(self) -> list[BlockPos]:
        """A hole in the floor would take drops out of reach, and the nearest blocks drop theirs at hand."""
        is_quarrying = self._is_quarrying()
        self._clicks.layers = 1 if is_quarrying else self._layers
        if not is_quarrying:
            return super().cells_in_reach()
        feet, dug = self._me.position, self._place.body.hands.digging
        if dug is not None and self._build_order.has_task(dug):
            return [dug]
        cells = map(BlockPos._make, self._ready_nearby().tolist())
        return sorted(
            cells,
            key=lambda cell: (
                max(math.dist(cell.floor_centre, feet), _AT_HAND),
                self._in_turn(cell),
            ),
        )

    def _in_turn(self, cell: BlockPos) -> tuple[int, int]:
        """To and fro in lanes as wide as the bot picks up, and each layer from where the last ended."""
        lane, onwards = (cell.z - self._state.site.design.origin.z) // _LANE, 1 if cell.y % 2 else -1
        return onwards * lane, onwards * (cell.x if lane % 2 else -cell.x)

    def watch(self, clicks: list[Click], under_way: Collection[BlockPos]) -> None:
        super().watch(clicks, under_way)
        me, tick = self._me, self._runtime.tick
        is_there = self._step and math.dist(self._step.floor_centre, me.position) < _NEARLY_THERE
        if (is_there or tick >= self._next_thought) and clicks and self._may_stroll():
            dug = self._place.body.hands.digging
            self._step = self._choose_step(
                next((plan for _, plan in clicks if plan.position == dug), clicks[0][1])
            )
            is_under_way = self._step is not None and self._on_foot.stroll_to(self._step)
            self._next_thought = tick + (_LONGEST_STEP_TICKS if is_under_way else _THINKING_TICKS)

    def _is_quarrying(self) -> bool:
        if not self._build_order.clearing or self._me.is_creative:
            return False
        floor = self._me.position.offset(0, -0.5, 0).block
        if not self._me.on_ground:
            return self._clicks.layers == 1
        is_ground = (
            nature_at(self._world, floor) is Nature.GROUND and floor not in self._state.ledger.scaffold
        )
        return is_ground and any(map(self._is_dug_out, (floor, floor.step(Face.UP))))

    def _is_dug_out(self, cell: BlockPos) -> bool:
        return self._build_order.has_task(cell) or self._state.digs[cell] > 0

    def _may_stroll(self) -> bool:
        is_free = not (self.focus or self._prerequisites.active or self._access.travelling)
        return is_free and self._clicks.layers == 1 and self._me.on_ground and self._me.position.y % 1 == 0

    def _choose_step(self, dig: Plan) -> BlockPos | None:
        """Towards the nearest drop, or else after the work, so long as the dig in hand can go on."""
        here = self._me.position.block
        if dig.position.y < here.y and (step := self._step_down(here)):
            return step
        drops = [
            drop.position
            for drop in self._place.bot.context.drops.own()
            if -_BELOW <= drop.position.y - here.y <= _ABOVE and not _is_over(here, drop.position[::2])
        ]
        spots = [drop[::2] for drop in drops] or [dig.position.floor_centre[::2]]
        if not drops and math.dist(here, dig.position) < 2:
            return None
        for cell, first in self._level_ground(here):
            if any(_is_over(cell, spot) for spot in spots):
                viewpoint = Viewpoint(first.floor_centre, self._me.reach - _REACH_MARGIN, flying=False)
                return first if dig.aim(self._world, viewpoint) else None
        return None

    def _step_down(self, here: BlockPos) -> BlockPos | None:
        """Into the layer that is being dug. From on top of it, all its drops would be left lying."""
        shunned = self._shunned()
        for cell, first in islice(chain([(here, None)], self._level_ground(here)), _CELLS_TO_A_HOLE):
            for above in map(cell.step, HORIZONTAL_FACES):
                hole, is_open = above.step(Face.DOWN), has_trait(self._world, above.step(Face.UP), Trait.AIR)
                if is_open and hole not in shunned and self._is_plain(hole):
                    return first or hole
        return None

    def _shunned(self) -> set[BlockPos]:
        return {*self._place.bot.context.drops.cells_to_avoid(), *self._place.claims.others_room()}

    def _level_ground(self, here: BlockPos) -> Iterator[tuple[BlockPos, BlockPos]]:
        """The cells that can be walked to and back from, nearest first, each with the first step to it."""
        shunned, seen, waiting = self._shunned(), {here}, [(here, here)]
        for cell, first in waiting:
            for near in map(cell.step, HORIZONTAL_FACES):
                if near not in seen and near not in shunned and len(seen) < _MOST_CELLS:
                    seen.add(near)
                    if self._is_plain(near):
                        waiting.append((near, near if cell == here else first))
                        yield waiting[-1]

    def _is_plain(self, cell: BlockPos) -> bool:
        world, floor = self._world, cell.step(Face.DOWN)
        if not (has_trait(world, cell, Trait.AIR) and has_trait(world, cell.step(Face.UP), Trait.AIR)):
            return False
        is_firm = has_trait(world, floor, Trait.CONDUCTS_REDSTONE) and has_trait(
            world, floor, Trait.FULL_CUBE
        )
        if not is_firm or floor in self._state.clicked or floor in self._state.ledger.scaffold:
            return False
        around = Box(floor.offset(-1, 0, -1), cell.offset(1, 0, 1))
        return (
            self._state.site.encloses(cell)
            and world.registry.block_of(world.state_id(*floor)).name != "magma_block"
            and not any(peril_of(world.registry, world.state_id(*near)) for near in around)
        )


def _is_over(cell: BlockPos, spot: tuple[float, ...]) -> bool:
    return abs(cell.x + 0.5 - spot[0]) <= _PICKED_UP and abs(cell.z + 0.5 - spot[1]) <= _PICKED_UP
