"""A piston or a stumble can shut the bot into its own work. It then digs through that, and mends it later."""

from __future__ import annotations

from collections.abc import Generator

from hodman_features.builder.on_foot.climber import Climber
from hodman_features.builder.on_foot.grounds import Grounds
from hodman_features.builder.on_foot.way_out import WayOutFinder
from hodman_features.builder.provisions import can_afford_redo
from hodman_protocol.geometry import BlockPos, Box

_MOST_ESCAPES = 8
_WITHIN = 3


class Escape:
    def __init__(self, grounds: Grounds, climber: Climber) -> None:
        self._grounds, self._climber = grounds, climber
        self._finder = WayOutFinder(grounds)
        self._tried_from: set[BlockPos] = set()

    async def dig_out(self) -> bool:
        """False if no gap in the job's own blocks would help. Nobody else's are touched."""
        here = self._grounds.me.position.block
        if here in self._tried_from or len(self._tried_from) >= _MOST_ESCAPES:
            return False
        self._tried_from.add(here)
        gap = await self._grounds.place.bot.runtime.work(self._find_gap(here))
        for cell in gap:
            await self._climber.dig_own_block(cell)
        return bool(gap)

    def _find_gap(self, here: BlockPos) -> Generator[None, None, list[BlockPos]]:
        """One block, or else one and the one under it."""
        grounds, feet = self._grounds, self._grounds.me.position
        near = Box(here.offset(-_WITHIN, 0, -_WITHIN), here.offset(_WITHIN, 2, _WITHIN))
        around = sorted(near, key=lambda cell: feet.distance_to(cell.centre))
        own = [cell for cell in around if self._may_go(cell)]
        singles = [[cell] for cell in own if self._climber.can_dig(cell)]
        pairs = [[cell, below] for [cell] in singles if (below := cell.offset(0, -1, 0)) in own]
        for gap in (*singles, *pairs):
            situation = grounds.situation(changes=dict.fromkeys(gap, 0))
            if (yield from self._finder.find(feet, situation, None, may_build=False)):
                return gap
        return []

    def _may_go(self, cell: BlockPos) -> bool:
        grounds, guard = self._grounds, self._grounds.board.guard
        return (
            cell not in grounds.underfoot
            and guard.is_own(grounds.world, cell)
            and guard.may_redo(grounds.world, cell)
            and can_afford_redo(grounds.place, cell)
            and self._climber.keeps_drop(cell)
        )
