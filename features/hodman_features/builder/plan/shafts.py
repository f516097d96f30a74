"""A piston that faces down is placed by looking up, so a place to crouch in is left open beside it.

The shaft is the cell beside the block and the one under that. From there the look is steep enough for the
block above, and for the upper edges of those to the left and right.
"""

from __future__ import annotations

from collections.abc import Container, Iterator
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from hodman.placement import LEVEL, UPWARDS, Hindrance, Plan, Rulebook
from hodman.world import World, has_trait
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.model.site import positions_in
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import Status
from hodman_features.builder.model.turns import Turn, turn_of
from hodman_features.builder.plan.safe_way import First
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Box, Face
from hodman_protocol.registry import Trait

# How high the side of a block has to reach.
_HIGH_EDGE = 0.9
# What a shaft costs: for each block that is put off, more if that needs a look of its own or is poured,
_PUT_OFF, _AWKWARD = 2, 3
# for want of a floor or of a block to click, and for a floor that the bot could not stay on.
_NO_FLOOR, _NO_ANCHOR, _BAD_FLOOR = 2, 4, 12
_NO_ROOM = Why(
    Reason.UNREACHABLE, "it is placed by looking up. Dig a hole beside it, or build one block higher"
)


class Shaft(NamedTuple):
    head: BlockPos
    # To the left and right of the block.
    sides: tuple[BlockPos, ...]
    # The cells of the build that wait for the block.
    open: tuple[BlockPos, ...]


class Shafts:
    """In creative none is needed, as the item sets the facing."""

    def __init__(self, state: BuildState, world: World, *, are_needed: bool) -> None:
        self._state, self._world, self._are_needed = state, world, are_needed
        self._blueprint, self._registry = state.blueprint, state.blueprint.registry
        self._tilts = cache(partial(tilts_of, self._blueprint.book))

    def cells(self, block: BlockPos) -> tuple[BlockPos, ...]:
        """Those that are kept open for a block."""
        shaft = self._shafts.get(block)
        return (shaft.head, shaft.head.step(Face.DOWN), *shaft.open) if shaft else ()

    def anchors(self, block: BlockPos) -> tuple[BlockPos, ...]:
        """Those that can be clicked from its shaft, if it has one."""
        return (*shaft.sides, block.step(Face.UP)) if (shaft := self._shafts.get(block)) else ()

    def waiting_for(self, cell: BlockPos) -> list[BlockPos]:
        """The blocks that the cell is still kept open for."""
        return [block for block in self._served.get(cell, ()) if self._is_to_come(block)]

    def would_hide(self, cell: BlockPos) -> bool:
        """Whether a block there, ahead of its turn, could hide the cell of a piston or the like."""
        return bool(self.waiting_for(cell)) or any(
            self._needs_a_look(each) and self._is_to_come(each) for each in _under(cell)
        )

    def way_to_place(
        self, cell: BlockPos, plan: Plan | Hindrance, failed: Container[BlockPos]
    ) -> First | Hindrance | Why | None:
        """None if the plan holds."""
        if not self._looked_up_at or self._state.survey.status_at(cell) != Status.MISSING:
            return None
        if cell in self._looked_up_at and all(map(self._is_ground, _under(cell))):
            return _NO_ROOM
        firsts, shaft = self.waiting_for(cell), self._shafts.get(cell)
        is_in_sight = isinstance(plan, Plan) and any(
            each.clicked in self.anchors(cell) and each.patch[4] - cell.y > _HIGH_EDGE
            for each in plan.targets
        )
        if shaft:
            firsts += (cell.step(Face.DOWN), shaft.head.step(Face.DOWN, 2))
            for side in () if is_in_sight else filter(self._is_an_anchor, shaft.sides):
                if side not in failed and self._is_to_come(side) and not self.waiting_for(side):
                    firsts += (side.step(Face.DOWN), side)
        for first in firsts:
            if first not in failed and self._is_to_come(first) and not self.waits(first, cell):
                return First(first)
        # Once its shaft is closed, any face is worth a try.
        is_open = shaft and all(self._state.order.is_awaited(each) for each in shaft.open)
        may_prop = is_open and any(self._is_free(each) for each in self.anchors(cell))
        return Hindrance.NO_FACE if isinstance(plan, Plan) and may_prop and not is_in_sight else None

    def waits(self, cell: BlockPos, block: BlockPos) -> bool:
        """Whether the cell goes after the block, if only by way of others."""
        cells = [cell]
        for each in cells:
            cells += (first for first in self.waiting_for(each) if first not in cells)
        return block in cells

    def _is_to_come(self, cell: BlockPos) -> bool:
        order = self._state.order
        return cell not in order.parked and order.is_awaited(cell) and self._is_free(cell)

    def _is_ground(self, cell: BlockPos) -> bool:
        return cell not in self._state.site.box and has_trait(self._world, cell, Trait.FULL_CUBE)

    def _is_free(self, cell: BlockPos) -> bool:
        return bool(self._blueprint.book.free[self._world.state_id(*cell)])

    @cached_property
    def _served(self) -> dict[BlockPos, list[BlockPos]]:
        served: dict[BlockPos, list[BlockPos]] = {}
        for block, shaft in self._shafts.items():
            for cell in shaft.open:
                served.setdefault(cell, []).append(block)
        return served

    @cached_property
    def _looked_up_at(self) -> dict[BlockPos, None]:
        """From the bottom up."""
        site, ids = self._state.site, self._blueprint.ids if self._are_needed else []
        indices = [index for index, each in enumerate(ids) if each and self._tilts(each) == {UPWARDS}]
        cells = positions_in(np.isin(site.grid, indices), site.origin) if indices else []
        return dict.fromkeys(cell for cell in cells if self._blueprint.is_to_place(cell))

    @cached_property
    def _shafts(self) -> dict[BlockPos, Shaft]:
        """A shaft takes in only such of these blocks as have theirs already, so none waits in a circle."""
        left = dict(self._looked_up_at)
        shafts, kept_open, count = dict[BlockPos, Shaft](), set[BlockPos](), -1
        while count < len(shafts):
            count = len(shafts)
            for block in list(left):
                if choices := [each for each in self._beside(block) if left.keys().isdisjoint(each.open)]:
                    shafts[block] = shaft = min(choices, key=lambda each: self._cost(each, kept_open))
                    kept_open.update(shaft.open)
                    del left[block]
        return shafts

    def _beside(self, block: BlockPos) -> Iterator[Shaft]:
        is_to_place = self._blueprint.is_to_place
        for face in HORIZONTAL_FACES:
            head = block.step(face)
            sides = tuple(block.step(each) for each in HORIZONTAL_FACES if each.axis != face.axis)
            cells = [cell for cell in (head, head.step(Face.DOWN)) if self._is_solid(cell)]
            # The way out is a step up.
            exits = [cell for cell in map(head.step, HORIZONTAL_FACES) if cell != block]
            if all(map(self._is_solid, exits)):
                cells.append(min(exits, key=self._needs_a_look))
            if all(map(is_to_place, cells)):
                yield Shaft(head, sides, tuple(cells))

    def _cost(self, shaft: Shaft, kept_open: Container[BlockPos]) -> int:
        cost = 0 if any(map(self._is_an_anchor, shaft.sides)) else _NO_ANCHOR
        for cell in (each for each in shaft.open if each not in kept_open):
            is_late = turn_of(self._blueprint.book, self._finally_at(cell)) is not Turn.ORDINARY
            cost += _PUT_OFF + _AWKWARD * (is_late or self._needs_a_look(cell))
        floor = shaft.head.step(Face.DOWN, 2)
        top = max((box[4] for box in self._registry.collision(self._finally_at(floor))), default=0)
        is_wet = self._registry.traits.item(self._finally_at(floor)) & int(Trait.WATER | Trait.LAVA)
        has_ground = top or self._is_solid(floor.step(Face.DOWN))
        return cost + (_BAD_FLOOR if top > 1 or is_wet else 0 if has_ground else _NO_FLOOR)

    def _finally_at(self, cell: BlockPos) -> int:
        wanted = self._blueprint.wanted(cell)
        actual = self._world.state_id(*cell) if wanted is None else wanted
        return actual if actual < self._registry.state_count else 0

    def _is_solid(self, cell: BlockPos) -> bool:
        """Whether it will keep a body out. The head of a piston comes only with its power."""
        state_id = self._finally_at(cell)
        is_fluid = self._registry.traits.item(state_id) & int(Trait.WATER | Trait.LAVA)
        is_caused = self._blueprint.book.is_caused(state_id)
        return bool(is_fluid or self._registry.collision(state_id)) and not is_caused

    def _is_an_anchor(self, cell: BlockPos) -> bool:
        wanted = self._blueprint.wanted(cell)
        is_cube = wanted and self._registry.outline(wanted) is self._registry.outline(1)
        return bool(is_cube) and self._tilts(wanted or 0) != {UPWARDS}

    def _needs_a_look(self, cell: BlockPos) -> bool:
        """One that is level or upwards. Looking down is always easy."""
        wanted = self._blueprint.wanted(cell)
        return bool(wanted) and self._tilts(wanted or 0) in ({LEVEL}, {UPWARDS})


def tilts_of(book: Rulebook, state_id: int) -> set[int]:
    """Whether it can be placed looking down, level or up."""
    return {tilt for way in book.ways(state_id) for tilt in way.looks.tilts}


def _under(cell: BlockPos) -> Box:
    return Box(cell.offset(-1, -1, -1), cell.offset(1, -1, 1))
