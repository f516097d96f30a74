"""How a walker gets at a cell that it cannot click from anywhere.

It puts up a face that can be seen, or takes a few of the job's own blocks out and puts them back afterwards.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Generator, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from hodman.foresight import Fate, Foresight, fluid_in, fluid_of
from hodman.paths import BODY_HEIGHT, Airspace
from hodman.placement import Plan, Solver, Target, Viewpoint, cells_crossed, hides, outline_at
from hodman.world import Overlay, World
from hodman_features.builder.model.site import positions_in
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.plan.borrowing import goes_back, has_lifts_left, may_come_out
from hodman_features.builder.plan.shafts import tilts_of
from hodman_features.builder.plan.supports import Prop, SupportFinder
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Box, Face, Vec3

# A block that takes a particular look is harder to put back.
_A_PROP, _A_LIFT, _A_FUSSY_LIFT, _SCAFFOLDING = 3, 4, 7, 2
_DEAREST = 32
# The body stops a little off the middle of its cell.
_REACH_MARGIN = 0.1
_HARMLESS = (Fate.POPPED, Fate.PULSED)
_AROUND, _LONGEST_FALL = 6, 3
_STANCES = sorted(
    Box(BlockPos(-3, -4, -3), BlockPos(3, 2, 3)), key=lambda feet: math.hypot(feet.x, feet.y + 1, feet.z)
)
# A body stands on what is this low in its cell, and over what is higher.
_LOW = 0.6


class Opening(NamedTuple):
    # From the outside in.
    lifts: list[BlockPos]
    props: list[Prop]


class _Face(NamedTuple):
    target: Target
    props: list[Prop]


class OpeningFinder:
    """Valid while the world stays as it is. `staying` are cells that are not to be dug."""

    def __init__(
        self, state: BuildState, world: World, solver: Solver, reach: float, staying: Container[BlockPos]
    ) -> None:
        self._state, self._world, self._solver, self._staying = state, world, solver, staying
        self._registry, self._book, self._reach = world.registry, solver.book, reach - _REACH_MARGIN
        self._sight, self._dirt = Foresight(world), world.registry.blocks["dirt"].state_ids[0]
        # Where the feet can get to.
        self._outside: set[BlockPos] = set()
        self._with_load, self._top = cache(self._with_its_load), cache(self._top_of)

    def find(
        self, cell: BlockPos, wanted: int, props: SupportFinder | None, *, unless_in_sight: bool
    ) -> Generator[None, None, Opening | None]:
        """A stance that needs nothing is passed over, as the bot has failed to get there."""
        faces = yield from self._faces(cell, wanted, props)
        box = Box(cell, cell).grown(_AROUND)
        self._outside = set(positions_in((yield from Airspace(self._world, box).flood()), box.low))
        # What is poured would run out where a block beside or under it was lifted.
        holders = {
            cell.step(face) for face in (Face.DOWN, *HORIZONTAL_FACES) if fluid_of(self._registry, wanted)
        }
        best, least = None, float(_DEAREST)
        for count, stance in enumerate((cell.offset(*step) for step in _STANCES), 1):
            if not count % 16:
                yield
            ways_in = (stance.step(side).step(Face.UP, up) for side in HORIZONTAL_FACES for up in (0, 1))
            if self._outside.isdisjoint((stance, stance.step(Face.UP), stance.step(Face.UP, 2), *ways_in)):
                continue
            feet, body = self._stand_in(stance)
            if cell in body or (lifts := self._lifts_for(filter(self._keeps_out(feet), body))) is None:
                continue
            for opening in self._openings(cell, faces, feet, body, lifts):
                is_free = not (opening.lifts or opening.props)
                cost = self._price(opening) + math.dist(stance, cell) / _AROUND
                if cost < least and (unless_in_sight or not is_free) and holders.isdisjoint(opening.lifts):
                    cost += self._price_of_floor(stance, opening)
                    if is_free and cost < math.inf:
                        return None
                    if cost < least:
                        best, least = opening, cost
        return best

    def _faces(
        self, cell: BlockPos, wanted: int, props: SupportFinder | None
    ) -> Generator[None, None, list[_Face]]:
        plan = self._solver.plan(self._world, cell, wanted)
        faces = [_Face(each, []) for each in plan.targets] if isinstance(plan, Plan) else []
        for anchor in self._book.anchors(cell, wanted):
            if props and (row := (yield from props.row([anchor]))):
                plan = self._solver.plan(Overlay(self._world, {anchor: self._dirt}), cell, wanted)
                targets = plan.targets if isinstance(plan, Plan) else []
                faces += (_Face(each, row) for each in targets if each.clicked == anchor)
        return faces

    def _openings(
        self, cell: BlockPos, faces: list[_Face], feet: Vec3, body: list[BlockPos], lifts: list[BlockPos]
    ) -> Iterator[Opening]:
        viewpoint = Viewpoint(feet, self._reach, flying=False)
        for target, props in faces:
            eye, propped = viewpoint.eye(target.sneak), {each.position for each in props}
            for point in target.points(eye, self._reach) if propped.isdisjoint(body) else ():
                crossed = [each for each in cells_crossed(eye, point) if each != cell]
                screens = self._lifts_for(each for each in crossed if self._hides(each, eye, point))
                if screens is not None and propped.isdisjoint(crossed):
                    out = list(dict.fromkeys((*lifts, *screens)))
                    if target.clicked not in out:
                        yield Opening(out, props)

    def _stand_in(self, stance: BlockPos) -> tuple[Vec3, list[BlockPos]]:
        """Where the feet are, and the cells of the body from the top down."""
        top = self._top(stance)
        feet = stance.floor_centre.offset(0, top if top <= _LOW else 0, 0)
        head = math.floor(feet.y + BODY_HEIGHT / 16)
        return feet, [stance._replace(y=y) for y in range(head, stance.y - 1, -1)]

    def _keeps_out(self, feet: Vec3) -> Callable[[BlockPos], bool]:
        return lambda cell: self._top(cell) > max(feet.y - cell.y, 0) or bool(fluid_in(self._world, cell))

    def _price_of_floor(self, stance: BlockPos, opening: Opening) -> float:
        floor = stance.step(Face.DOWN)
        if floor in opening.lifts or any(each.position == floor for each in opening.props):
            return math.inf
        if 0 < self._top(stance) <= _LOW or _LOW < self._top(floor) <= 1:
            return 0
        is_spare = not (self._world.state_id(*floor) or self._state.order.is_awaited(floor))
        return _SCAFFOLDING if is_spare and not self._sight.why_no_scaffold(floor, self._dirt) else math.inf

    def _price(self, opening: Opening) -> int:
        tilts = (tilts_of(self._book, self._world.state_id(*cell)) for cell in opening.lifts)
        return _A_PROP * len(opening.props) + sum(
            _A_FUSSY_LIFT if len(each) == 1 else _A_LIFT for each in tilts
        )

    def _lifts_for(self, cells: Iterable[BlockPos]) -> list[BlockPos] | None:
        lifts: list[BlockPos] = []
        for cell in cells:
            if (more := self._with_load(cell)) is None:
                return None
            lifts += more
        return lifts

    def _with_its_load(self, cell: BlockPos) -> list[BlockPos] | None:
        """What rests on the block, and then the block. None if any of that has to stay."""
        if not self._can_lift(cell):
            return None
        load = self._resting_on(cell)
        can_go = all(self._can_lift(each) and not self._resting_on(each) for each in load)
        return [*load, cell] if can_go else None

    def _resting_on(self, cell: BlockPos) -> list[BlockPos]:
        around = {near: self._world.state_id(*near) for near in map(cell.step, FACES)}
        known = (near for near, each in around.items() if 0 < each < self._registry.state_count)
        return [near for near in known if cell in self._book.supports(near, around[near])]

    def _can_lift(self, cell: BlockPos) -> bool:
        state, world = self._state, self._world
        return (
            cell not in self._staying
            and has_lifts_left(state, cell)
            and self._drop_can_be_had(cell)
            and not any(fluid_in(world, near) for near in (cell, *map(cell.step, FACES)))
            and may_come_out(state, world, self._sight, cell, _HARMLESS)
            and goes_back(state, cell, world.state_id(*cell))
        )

    def _drop_can_be_had(self, cell: BlockPos) -> bool:
        """It does not fall far, and the bot can stand next to where it lands."""
        fall = (cell.step(Face.DOWN, depth) for depth in range(_LONGEST_FALL + 1))
        if (rest := next((each for each in fall if self._top(each.step(Face.DOWN))), None)) is None:
            return False
        beside = Box(rest.offset(-1, -1, -1), rest.offset(1, 0, 1))
        return not self._outside.isdisjoint(beside)

    def _top_of(self, cell: BlockPos) -> float:
        state_id = self._world.state_id(*cell)
        if state_id >= self._registry.state_count:
            return 1.0
        return max((box[4] for box in self._registry.collision(state_id)), default=0.0)

    def _hides(self, cell: BlockPos, eye: Vec3, point: Vec3) -> bool:
        state_id = self._world.state_id(*cell)
        if not state_id or state_id >= self._registry.state_count:
            return bool(state_id)
        return hides(outline_at(self._registry, state_id, cell.x, cell.z), cell, eye, point)
