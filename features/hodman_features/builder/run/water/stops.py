"""Chooses where to work from next: the most cells in reach for the least swimming, and a way to air."""

from __future__ import annotations

import math
from collections.abc import Collection, Generator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman.foresight import fluid_in
from hodman.inventory import best_tool
from hodman.paths import SPARE_AIR, Path, Roam, air_for, body_cells, is_submerged, swept_cells
from hodman.placement import Digger, Gesture, Plan, Viewpoint, progress_per_tick
from hodman.world import FULL_AIR, STANDING_EYE_HEIGHT, World
from hodman_features.builder.run.water.tasks import Tasks
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos, Box

# Round the nearest cell that is ready: the work that is weighed, and the ground that is searched.
_WORK, _GROUND = 9, 12
# How many places are found and how many are looked from: at first, and if none of those will do.
_EFFORTS = ((1200, 40), (30_000, 600))
_AIMS_A_LOOK = 8
# A swimmer keeps to within this of a spot.
_DRIFT = 0.3
# In ticks: what any stop costs, and the least time to stay.
_STOP, _CLICKS = 25.0, 12
# The share of its worth that a place keeps: where the body is in the way, and for digging afloat.
_IN_THE_WAY, _AFLOAT = 0.4, 0.2
_DEEPEST = 64
# Water may close over a place that had air.
_TAKEN_BY_SURPRISE = 4 * SPARE_AIR

Floats = NDArray[np.float64]


class Stop(NamedTuple):
    there: Path
    to_air: Path
    # What no block may go into while the bot is there.
    room: frozenset[BlockPos]
    # The air to set out with, and the air with which to leave.
    air_needed: float
    air_to_leave: float
    # A cell that can be clicked from there.
    cell: BlockPos


class StopFinder:
    def __init__(self, place: Workplace, tasks: Tasks) -> None:
        self._place, self._tasks = place, tasks
        self._world, self._me = place.bot.world, place.bot.me

    def best(
        self, ready: Mapping[BlockPos, Plan], *, is_thorough: bool
    ) -> Generator[None, None, Stop | list[BlockPos]]:
        """Or else the cells that it looked for in vain."""
        feet = self._me.position
        focus = min(ready, key=lambda cell: math.dist(cell, feet))
        area = Box(focus, focus).grown(_WORK)
        near = {cell: plan for cell, plan in ready.items() if cell in area}
        box = Box.between(feet.block, focus).grown(_GROUND)
        top = max(surface_over(self._world, each).y for each in (focus, feet.block)) + 6
        box = Box(box.low._replace(y=box.low.y + _GROUND - 7), box.high._replace(y=top))
        roam = Roam(self._world, box, feet, flying=self._me.may_fly)
        yield from roam.connect()
        # A long search is not made on a held breath.
        for nodes, looks in _EFFORTS[: 2 if is_thorough else 1]:
            costs = yield from roam.explore(Box(focus, focus).grown(3), nodes)
            for place in self._by_promise(roam, costs, near, area)[:looks]:
                if stop := (yield from self._stop_at(roam, place, near)):
                    return stop
                yield
        return [cell for cell in near if math.dist(cell, focus) < 2]

    def _by_promise(
        self, roam: Roam, costs: Mapping[int, float], ready: Mapping[BlockPos, Plan], area: Box
    ) -> list[int]:
        """By distance alone, the best first."""
        graph, tasks = roam.graph, self._tasks
        places = np.array([place for place in costs if roam.stays[place]], np.intp)
        if not len(places):
            return []
        y, z, x = np.unravel_index(places, graph.shape)
        feet = np.stack((x, y, z), axis=1) + graph.box.low
        eyes, reach = feet + np.array((0.5, STANDING_EYE_HEIGHT, 0.5)), self._me.reach

        def count(cells: Collection[BlockPos], within: float, where: Floats) -> Floats:
            away = (np.array(list(cells), np.float32) + 0.5)[None] - where[:, None].astype(np.float32)
            # A block goes on the one under it, whose top only a higher eye sees.
            shares = np.where(away[..., 1] < 0.4, 1.0, 0.1) if tasks.direction > 0 else 1.0
            return np.asarray((((away * away).sum(axis=2) < within**2) * shares).sum(axis=1))

        now = count(ready, reach + 0.3, eyes)
        of_use = now > 0
        places, feet, eyes, now = places[of_use], feet[of_use], eyes[of_use], now[of_use]
        first = min(tasks.direction * cell.y for cell in ready)
        soon = [cell for cell in tasks.goals if cell in area and tasks.direction * cell.y < first + 4]
        worth = 0.2 * now + count(ready, reach - 0.6, eyes) + 0.5 * count(soon or ready, reach - 0.6, eyes)
        if any(self._is_slow(plan) for plan in ready.values()):
            worth *= np.where(roam.firm[places], 1.0, _AFLOAT)
        if tasks.direction > 0:
            worth *= [_IN_THE_WAY if tuple(cell) in tasks.goals else 1.0 for cell in feet.tolist()]
        scores = worth / (np.array([costs[place] for place in places.tolist()]) + _STOP)
        best: list[int] = places[np.argsort(-scores, kind="stable")].tolist()
        return best

    def _stop_at(
        self, roam: Roam, place: int, ready: Mapping[BlockPos, Plan]
    ) -> Generator[None, None, Stop | None]:
        world, feet, here = self._world, roam.graph.point(place), roam.graph.cell(place)
        is_firm = bool(roam.firm[place])
        if not is_firm and roam.has_air[place]:
            # A swimmer's head is well out of the water.
            feet = feet.offset(0, 0.5, 0)
        viewpoint = Viewpoint(feet, self._me.reach - (0.1 if is_firm else _DRIFT), self._me.may_fly)
        nearest = sorted(ready, key=lambda cell: math.dist(cell.centre, viewpoint.eye()))
        untried = [cell for cell in nearest if here not in self._tasks.tried.get(cell, ())][:_AIMS_A_LOOK]
        seen = [cell for cell in untried if ready[cell].aim(world, viewpoint)]
        if not seen or (to_air := (yield from roam.way_to_air(place))) is None:
            return None
        room = frozenset(body_cells(feet)).union(
            *(swept_cells(*leg, flying=True) for leg in pairwise(to_air.points))
        )
        cell = next(
            (each for each in seen if not ready[each].room or room.isdisjoint(ready[each].cells)), None
        )
        if cell is None or (there := (yield from roam.way_to(place))) is None:
            return None
        if self._me.may_fly:
            return Stop(there, to_air, room, 0, -1, cell)
        is_under = is_submerged(world, feet)
        leave = air_for(world, to_air.points) + SPARE_AIR if is_under else _TAKEN_BY_SURPRISE
        stay = self._ticks_for(ready[cell], is_firm) + leave if is_under else SPARE_AIR
        dives = any(is_submerged(world, point) for point in there.points)
        needed = air_for(world, there.points) + stay if dives else 0
        return Stop(there, to_air, room, needed, leave, cell) if needed <= FULL_AIR else None

    def _is_slow(self, plan: Plan) -> bool:
        block = self._world.registry.block_of(self._world.state_id(*plan.position))
        return plan.gesture is Gesture.DIG and block.hardness > 0 and not self._me.is_creative

    def _ticks_for(self, plan: Plan, is_firm: bool) -> float:
        if not self._is_slow(plan):
            return _CLICKS
        registry = self._world.registry
        block = registry.block_of(self._world.state_id(*plan.position))
        tool = best_tool(registry, block, self._place.bot.inventory.own)
        digger = Digger(tool=tool, on_ground=is_firm, eyes_in_water=True, effects=self._me.effects)
        return _CLICKS + 1 / progress_per_tick(registry, block, digger)


def surface_over(world: World, cell: BlockPos) -> BlockPos:
    """The highest water in the column, or else the cell itself."""
    column = (cell.offset(0, up, 0) for up in range(_DEEPEST, 0, -1))
    return next((each for each in column if fluid_in(world, each)), cell)
