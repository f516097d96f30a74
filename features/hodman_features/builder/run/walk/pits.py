"""Scaffolding in a pit. It is dug from the floor, as from the rim its drops are out of reach."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager

from hodman.paths import SIDES, can_stay
from hodman_features.builder.on_foot.grounds import Grounds
from hodman_features.builder.on_foot.rigger import Rigger
from hodman_features.builder.on_foot.route import BUILDING_MOVES, Move, Route, Step
from hodman_features.builder.on_foot.yard import FIRST_BRIDGE_BIT
from hodman_protocol.geometry import BlockPos, Box, Face

# So many blocks of a pillar can be dug from a place beside its top.
_IN_REACH = 3
_MOST_STAGES = 256

Pit = frozenset[BlockPos]


class Pits:
    def __init__(self, grounds: Grounds, rigger: Rigger) -> None:
        self._grounds, self._rigger, self._me = grounds, rigger, grounds.me

    def with_scaffolding(self) -> Generator[None, None, Pit]:
        """The floor of a pit in which some stands. Empty if there is none."""
        grounds, scaffold = self._grounds, self._grounds.scaffold
        lowest_y, tried = grounds.world.min_y, set[BlockPos]()
        for cell in sorted(scaffold, key=lambda cell: (cell.y, cell)):
            foot = cell
            while not grounds.world.state_id(*(below := foot.step(Face.DOWN))) and below.y >= lowest_y:
                foot = below
            is_low = foot.y < grounds.ground_y - 1 and below not in scaffold and foot not in tried
            tried.add(foot)
            has_floor = foot == cell or can_stay(grounds.world, foot.floor_centre)
            if is_low and has_floor and (pit := (yield from self.at(foot))):
                return pit
        return frozenset()

    def at(self, cell: BlockPos) -> Generator[None, None, Pit]:
        """All that can be walked to from the cell, if that does not lead out."""
        finder = self._rigger.finder
        finder.trap = set()
        route = yield from finder.find(cell.floor_centre, self._grounds.bare(), None, may_build=False)
        return frozenset(() if route else finder.trap)

    def is_the_sites(self, pit: Pit) -> bool:
        """Whether the job has its work there, and leaves it open to the sky."""
        grounds = self._grounds
        near = grounds.site.grown(1)
        return any(cell in near for cell in pit) and not any(map(grounds.will_be_shut_in, pit))

    @contextmanager
    def as_the_way_out(self, pit: Pit) -> Iterator[None]:
        self._grounds.refuge, self._rigger.way_out = pit, None
        try:
            yield
        finally:
            self._grounds.refuge, self._rigger.way_out = frozenset(), None

    async def climb_out(self) -> bool:
        """Go up in stages, each of which is dug from the next. Their drops fall to the floor."""
        rigger, work = self._rigger, self._grounds.place.bot.runtime.work
        for _ in range(_MOST_STAGES):
            rigger.way_out = None
            await rigger.make_way_out()
            stage = rigger.way_out and await work(self._first_stage(rigger.way_out))
            if not (stage and await rigger.follow(stage)):
                break
            await rigger.sweep(())
        if not await rigger.step_out():
            return False
        await rigger.sweep(())
        for cell in self._grounds.scaffold:
            if cell.y == self._me.position.y - _IN_REACH - 1 and not rigger.climber.would_lose_drop(cell):
                await rigger.climber.dig_leaning(cell)
        return True

    def _first_stage(self, way_out: Route) -> Generator[None, None, Route | None]:
        """As far as the first step aside, made for the purpose if need be. None if none is built."""
        steps = way_out.steps
        first = next((number for number, step in enumerate(steps) if step.move in BUILDING_MOVES), None)
        if first is None or way_out.end.y <= steps[0].point.y:
            return None
        aside = next(number for number in range(first, len(steps) + 1) if not _is_pillar(steps, number))
        height = aside - first + (steps[first - 1].floor in self._grounds.scaffold)
        if height > _IN_REACH:
            route = Route(steps[: aside - (height - _IN_REACH)])
            top = route.steps[-1].cell
            yard = yield from self._grounds.yard(Box(top, top).grown(6), self._grounds.situation(route))
            for side, (dx, dz) in enumerate(SIDES):
                index = yard.index(top.offset(dx, -1, dz))
                if yard.works[yard.index(top)] & FIRST_BRIDGE_BIT << side and yard.allows(
                    index, in_a_pillar=False
                ):
                    return Route((*route.steps, Step(Move.BRIDGE, route.end.offset(dx, 0, dz))))
        return Route(steps[: aside + 1])


def _is_pillar(steps: Sequence[Step], number: int) -> bool:
    return number < len(steps) and steps[number].move is Move.PILLAR
