"""Finds the orders that can be carried out from where the bot is."""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from hodman.body.context import Context
from hodman.body.orders import Order
from hodman.body.signs import Signs
from hodman.foresight import HANGING, cells_to_spare
from hodman.placement import Aim, Gesture, Hindrance, Plan, Solver, Viewpoint, rulebook_for
from hodman.world import BlockView, Overlay
from hodman_protocol.geometry import BlockPos

_AROUND = tuple(itertools.product((-1, 0, 1), repeat=3))
_MOST_PLANS = 4096
# From a cell's centre to the furthest point of a neighbour that can be clicked for it.
_CELL_REACH = 1.7
# The body may coast this long before it knows of the new block.
_COASTING_TICKS = 2
# A flyer that is faster than this may meanwhile swerve this far, so no block goes right beside it.
_HOVERING, _SWERVE = 0.02, 0.14
# The server lets a block be placed where these are.
_PASSABLE = HANGING | {
    *("item", "experience_orb", "arrow", "spectral_arrow", "trident", "snowball", "egg", "fishing_bobber"),
    *("firework_rocket", "eye_of_ender", "area_effect_cloud", "lightning_bolt"),
    *("marker", "interaction", "block_display", "item_display", "text_display"),
}


class Choice(NamedTuple):
    order: Order
    plan: Plan
    aim: Aim
    viewpoint: Viewpoint


class Chooser:
    def __init__(self, context: Context, signs: Signs, changing: Mapping[BlockPos, int]) -> None:
        self._context = context
        self._world = context.world
        self._signs = signs
        self._changing = changing
        self._solver = Solver(rulebook_for(context.world.registry))
        self._plans: dict[tuple[int, int, int], tuple[Order, Plan]] = {}
        self._lessons_seen = 0
        # The world's revision, if only single blocks have changed. No watcher is told of a whole chunk.
        self._revision = context.world.revision
        # The orders that were tried in vain, and all that this depended on.
        self._fruitless: set[Order] = set()
        self._circumstances: tuple[object, ...] = ()
        context.world.watch(self._block_changed)

    @property
    def solver(self) -> Solver:
        world, creative = self._world, self._context.me.is_creative
        if self._solver.book.registry is not world.registry:
            self._solver = Solver(rulebook_for(world.registry))
            self._plans.clear()
        if (self._solver.creative, self._lessons_seen) != (creative, self._solver.lessons.revision):
            self._solver.creative, self._lessons_seen = creative, self._solver.lessons.revision
            self._plans.clear()
        self._solver.water_evaporates = world.dimension.evaporates_water
        return self._solver

    @property
    def viewpoint(self) -> Viewpoint:
        me = self._context.me
        return Viewpoint(me.position, me.reach, me.flying, me.sneaking)

    def reset(self) -> None:
        self._plans.clear()

    def plan_for(self, order: Order) -> Plan | Hindrance:
        solver, world, position = self.solver, self._world, order.position
        if self._revision != world.revision:
            self._revision = world.revision
            self._plans.clear()
        known = self._plans.get(position)
        if known and known[0] == order:
            return known[1]
        if not world.min_y <= position.y <= world.max_y:
            return Hindrance.OUT_OF_WORLD
        if order.use:
            return order.plan or solver.plan_use(world, position)
        plan = _solve(solver, world, order)
        if plan is Hindrance.DONE and order.sign:
            return self._plan_writing(order)
        # Only the nearest cells are watched.
        if isinstance(plan, Plan) and plan.reads_neighbours <= 1:
            if len(self._plans) >= _MOST_PLANS:
                self._plans.clear()
            self._plans[position] = order, plan
        return plan

    def choices(
        self, orders: Iterable[Order], keep_clear: Collection[BlockPos], *, turning: bool = True
    ) -> Iterator[Choice]:
        """Lazily, so that each one allows for the clicks that were sent since the last."""
        viewpoint = self.viewpoint
        circumstances = (viewpoint, self._world.revision, len(self._changing), self.solver.lessons.revision)
        if circumstances != self._circumstances:
            self._circumstances = circumstances
            self._fruitless.clear()
        corner, furthest = viewpoint.eye().offset(-0.5, -0.5, -0.5), viewpoint.reach + _CELL_REACH
        for order in orders:
            if (
                math.dist(order.position, corner) > furthest
                or order.position in self._changing
                or order in self._fruitless
            ):
                continue
            plan = self.plan_for(order)
            if isinstance(plan, Hindrance):
                self._fruitless.add(order)
            elif (turning or not plan.needs_turn) and self.is_safe(plan, keep_clear):
                if aim := plan.aim(self._world, viewpoint, self._changing):
                    yield Choice(order, plan, aim, viewpoint)
                else:
                    self._fruitless.add(order)

    def foreseen(self, orders: Iterable[Order], keep_clear: Collection[BlockPos]) -> Iterator[Choice]:
        """As `choices`, if the clicks in flight had landed."""
        viewpoint, view = self.viewpoint, Overlay(self._world, dict(self._changing))
        for order in orders:
            plan = _solve(self.solver, view, order)
            has_room = isinstance(plan, Plan) and self._is_out_of_the_way(plan, keep_clear)
            if isinstance(plan, Plan) and has_room and (aim := plan.aim(view, viewpoint)):
                yield Choice(order, plan, aim, viewpoint)

    def is_safe(self, plan: Plan, keep_clear: Collection[BlockPos]) -> bool:
        """Whether the click is independent of those in flight, and out of the body's way."""
        changing, (x, y, z) = self._changing, plan.position
        if any(cell in changing for cell in plan.cells):
            return False
        if plan.reads_neighbours and any(
            max(abs(x - a), abs(y - b), abs(z - c)) <= plan.reads_neighbours for a, b, c in changing
        ):
            return False
        return self._is_out_of_the_way(plan, keep_clear)

    def _is_out_of_the_way(self, plan: Plan, keep_clear: Collection[BlockPos]) -> bool:
        if not plan.room:
            return True
        if any(cell in keep_clear for cell in plan.cells):
            return False
        me = self._context.me
        dx, dy, dz = (speed * _COASTING_TICKS for speed in me.velocity)
        ahead = me.position.offset(dx, dy if me.flying else 0.0, dz)
        if not me.flying or math.hypot(*me.velocity) < _HOVERING:
            return not plan.is_obstructed_by(Viewpoint(ahead, 0.0).body)
        return not any(
            plan.is_obstructed_by((x0 - _SWERVE, y0, z0 - _SWERVE, x1 + _SWERVE, y1, z1 + _SWERVE))
            for x0, y0, z0, x1, y1, z1 in (Viewpoint(feet, 0.0).body for feet in (me.position, ahead))
        )

    def entity_in(self, plan: Plan) -> str | None:
        """The kind of a mob, player or vehicle that is in the way, or of what the click would knock down."""
        fills = bool(plan.room) and plan.gesture is not Gesture.USE
        if not fills and plan.gesture is not Gesture.DIG:
            return None
        for entity in self._world.entities.values():
            if entity.width and entity.kind not in _PASSABLE and plan.is_obstructed_by(entity.box):
                return entity.kind
        spared = cells_to_spare(self._world, near=plan.position)
        return next((spared[cell] for cell in plan.cells if cell in spared), None)

    def _plan_writing(self, order: Order) -> Plan | Hindrance:
        sign = self._world.block_at(order.position)
        if sign is None or order.sign is None or not sign.name.endswith("_sign"):
            return Hindrance.DONE
        looks = self._signs.looks_at_blank_side(order.position, sign, order.sign)
        return Hindrance.DONE if looks is None else self.solver.plan_use(self._world, order.position, looks)

    def _block_changed(self, position: BlockPos, before: int, after: int) -> None:
        self._revision += 1
        if self._plans:
            x, y, z = position
            for dx, dy, dz in _AROUND:
                self._plans.pop((x + dx, y + dy, z + dz), None)


def _solve(solver: Solver, view: BlockView, order: Order) -> Plan | Hindrance:
    if order.wanted is None:
        return solver.plan_dig(view, order.position)
    plan = solver.plan(view, order.position, order.wanted, stamp=order.stamp)
    if order.item and isinstance(plan, Plan) and plan.gesture is Gesture.PLACE:
        plan.items = (replace(order.item, block_state=plan.items[0].block_state), *plan.items)
    return plan
