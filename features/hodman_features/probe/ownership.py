"""Tells the probe's blocks from those that somebody else puts in its area meanwhile."""

from __future__ import annotations

from collections.abc import Mapping

from hodman.placement import Match, rulebook_for
from hodman.world import World
from hodman_protocol.geometry import FACES, BlockPos, Box


class Ownership:
    """A cell is the probe's if it filled in answer to a click, and until it is empty again."""

    def __init__(self, world: World, area: Box, in_flight: Mapping[BlockPos, int]) -> None:
        self._world, self._area, self._in_flight = world, area, in_flight
        self._book = rulebook_for(world.registry)
        self._own: set[BlockPos] = set()

    def block_changed(self, cell: BlockPos, before: int, after: int) -> None:
        if cell not in self._area or after >= self._world.registry.state_count:
            return
        if self._is_empty(after):
            self._own.discard(cell)
        elif self._is_empty(before) and (self._answers_a_click(cell, after) or self._came_by_itself(after)):
            self._own.add(cell)

    def expect_late(self, cell: BlockPos) -> None:
        """A click that was not answered in time may yet be carried out."""
        self._own.add(cell)

    def own(self) -> list[BlockPos]:
        return [cell for cell in self._taken() if cell in self._own]

    def foreign(self) -> list[BlockPos]:
        return [cell for cell in self._taken() if cell not in self._own]

    def _answers_a_click(self, cell: BlockPos, state_id: int) -> bool:
        """A server with its own rule may put the block, its other half or its water in the next cell."""
        clicked, block_of = self._in_flight, self._world.registry.block_of
        beside = {block_of(clicked[near]).name for near in map(cell.step, FACES) if near in clicked}
        return cell in clicked or (bool(beside) and block_of(state_id).name in {*beside, "water"})

    def _came_by_itself(self, state_id: int) -> bool:
        state = self._world.registry.state(state_id)
        return state.name == "snow" or (state.name == "water" and state["level"] != "0")

    def _taken(self) -> list[BlockPos]:
        return [cell for cell in self._area if not self._is_empty(self._world.state_id(*cell))]

    def _is_empty(self, state_id: int) -> bool:
        return self._book.compare(0, state_id) is Match.RIGHT
