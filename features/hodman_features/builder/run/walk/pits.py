"""Scaffolding in a pit. It is dug from the floor, as from the rim its drops are out of reach."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager

from hodman.paths import SIDES, can_stay
from hodman_features.builder.run.walk.navigator import Navigator
from hodman_features.builder.run.walk.route import BUILDING_MOVES, Move, Route, Step
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_features.builder.run.walk.terrain import FIRST_BRIDGE_BIT
from hodman_protocol.geometry import BlockPos, Box, Face

# So many blocks of a pillar can be dug from a place beside its top.
_IN_REACH = 3
_MOST_STAGES = 256

Pit = frozenset[BlockPos]


class Pits:
    def __init__(self, surroundings: Surroundings, navigator: Navigator) -> None:
        self._surroundings, self._navigator, self._me = surroundings, navigator, surroundings.me

    def with_scaffolding(self) -> Generator[None, None, Pit]:
        """The floor of a pit in which some stands. Empty if there is none."""
        surroundings, scaffold = self._surroundings, self._surroundings.scaffold
        lowest_y, tried = surroundings.world.min_y, set[BlockPos]()
        for cell in sorted(scaffold, key=lambda cell: (cell.y, cell)):
            foot = cell
            while not surroundings.world.state_id(*(below := foot.step(Face.DOWN))) and below.y >= lowest_y:
                foot = below
            is_low = foot.y < surroundings.ground_y and below not in scaffold and foot not in tried
            tried.add(foot)
            has_floor = foot == cell or can_stay(surroundings.world, foot.floor_centre)
            if is_low and has_floor and (pit := (yield from self.at(foot))):
                return pit
        return frozenset()

    def at(self, cell: BlockPos) -> Generator[None, None, Pit]:
        """All that can be walked to from the cell, if that does not lead out."""
        finder = self._navigator.finder
        finder.trap = set()
        route = yield from finder.find(cell.floor_centre, self._surroundings.bare(), None, may_build=False)
        return frozenset(() if route else finder.trap)

    def is_the_sites(self, pit: Pit) -> bool:
        """Whether the job has its work there, and leaves some of it open to the sky."""
        surroundings, near = self._surroundings, self._surroundings.workings
        return any(cell in near for cell in pit) and not all(map(surroundings.will_be_shut_in, pit))

    @contextmanager
    def as_the_way_out(self, pit: Pit) -> Iterator[None]:
        self._surroundings.refuge, self._navigator.way_out = pit, None
        try:
            yield
        finally:
            self._surroundings.refuge, self._navigator.way_out = frozenset(), None

    async def climb_out(self) -> bool:
        """Go up in stages, each of which is dug from the next. Their drops fall to the floor."""
        navigator, work = self._navigator, self._surroundings.place.bot.runtime.work
        for _ in range(_MOST_STAGES):
            navigator.way_out = None
            await navigator.make_way_out()
            stage = navigator.way_out and await work(self._first_stage(navigator.way_out))
            if not (stage and await navigator.follow(stage)):
                break
            await navigator.sweeper.sweep(())
        if not await navigator.step_out():
            return False
        await navigator.sweeper.sweep(())
        for cell in self._surroundings.scaffold:
            if cell.y == self._me.position.y - _IN_REACH - 1 and not navigator.follower.would_lose_drop(cell):
                await navigator.follower.dig_leaning(cell)
        return True

    def _first_stage(self, way_out: Route) -> Generator[None, None, Route | None]:
        """As far as the first step aside, made for the purpose if need be. None if none is built."""
        steps = way_out.steps
        first = next((number for number, step in enumerate(steps) if step.move in BUILDING_MOVES), None)
        if first is None or way_out.end.y <= steps[0].point.y:
            return None
        aside = next(number for number in range(first, len(steps) + 1) if not _is_pillar(steps, number))
        height = aside - first + (steps[first - 1].floor in self._surroundings.scaffold)
        if height > _IN_REACH:
            route = Route(steps[: aside - (height - _IN_REACH)])
            top = route.steps[-1].cell
            terrain = yield from self._surroundings.terrain(
                Box(top, top).grown(6), self._surroundings.situation(route)
            )
            for side, (dx, dz) in enumerate(SIDES):
                index = terrain.index(top.offset(dx, -1, dz))
                if terrain.works[terrain.index(top)] & FIRST_BRIDGE_BIT << side and terrain.allows(
                    index, in_a_pillar=False
                ):
                    return Route((*route.steps, Step(Move.BRIDGE, route.end.offset(dx, 0, dz))))
        return Route(steps[: aside + 1])


def _is_pillar(steps: Sequence[Step], number: int) -> bool:
    return number < len(steps) and steps[number].move is Move.PILLAR
