"""Takes the bot to the end of one of a sheet's ramps, over what stands of it."""

from __future__ import annotations

import math
from collections.abc import Sequence

from hodman.paths import AnyOf, Near
from hodman_features.builder.plan.sheets import Sheet
from hodman_features.builder.run.walk.on_foot import OnFoot
from hodman_protocol.geometry import BlockPos, Face

# A path is sought in a box round its ends, so a long ramp is climbed so many steps at a time.
_FLIGHT = 24
_FEW_NODES = 4000
# Going up a step takes as long as walking so many blocks.
_A_STEP = 2.5
_BESIDE, _ON_IT = 1.5, 3


class Ramps:
    def __init__(self, sheet: Sheet, on_foot: OnFoot) -> None:
        self._sheet, self._on_foot, self._place = sheet, on_foot, on_foot.surroundings.place
        self._me, self._legs = self._place.bot.me, self._place.body.legs
        self._out_of_reach: set[BlockPos] = set()
        # The one that the bot went to last.
        self.end: BlockPos | None = None

    async def go_to_an_end(self) -> bool:
        """False if there is none left to go to."""
        order, claims = self._place.state.order, self._place.claims
        ends = [
            cell
            for cell in self._sheet.ends_of_ramps()
            if cell not in self._out_of_reach and claims.is_open(cell, order.tile_of(cell))
        ]
        self.end = None
        if not ends:
            return False
        self.end = await self._cross_over(ends) or await self._go_round(ends)
        return True

    async def _cross_over(self, ends: Sequence[BlockPos]) -> BlockPos | None:
        """To one that is near, without coming down."""
        by_stance = {
            stance: end for end in ends if (step := self._sheet.step_before(end)) for stance in _on(step)
        }
        if not by_stance:
            return None
        path = await self._legs.find_path(AnyOf(by_stance), max_nodes=_FEW_NODES, reversible=True)
        if not (path and path.complete and len(path.points) <= _FLIGHT):
            return None
        stance = path.points[-1].block
        return by_stance.get(stance) if await self._on_foot.walk_to(Near(stance)) else None

    async def _go_round(self, ends: Sequence[BlockPos]) -> BlockPos | None:
        await self._come_down()
        ramps = {end: self._sheet.ramp_to(end) for end in ends}

        def walk_to(end: BlockPos) -> float:
            return math.dist(self._me.position, (*ramps[end], end)[0]) + _A_STEP * len(ramps[end])

        end = min(ends, key=walk_to)
        if await (self._walk_along(ramps[end]) if ramps[end] else self._on_foot.walk_to(Near(end, _BESIDE))):
            return end
        self._out_of_reach.add(end)
        return None

    async def _come_down(self) -> None:
        here = self._me.position.block
        steps = self._sheet.ramp_to(here) if here in self._place.state.site.box else []
        is_on_a_ramp = steps and abs(steps[-1].y - here.y) <= _ON_IT
        if is_on_a_ramp and not await self._walk_along(steps[-_FLIGHT::-1] or steps[:1]):
            await self._on_foot.step_out()

    async def _walk_along(self, steps: Sequence[BlockPos]) -> bool:
        for step in dict.fromkeys((*steps[::_FLIGHT], steps[-1])):
            if not await self._on_foot.walk_to(AnyOf(_on(step))):
                return False
        return True


def _on(step: BlockPos) -> tuple[BlockPos, BlockPos]:
    """On a carpet or a slab the feet are in its own cell."""
    return step, step.step(Face.UP)
