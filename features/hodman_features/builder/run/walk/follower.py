"""Carries out routes with the legs and the hands. Each block is in the ledger before its click is sent."""

from __future__ import annotations

import math
from collections.abc import Sequence

from hodman.body import Order
from hodman.foresight import Fate, can_catch
from hodman.inventory import gets_drop
from hodman.paths import Path
from hodman.placement import Plan, Viewpoint
from hodman.tasks import lay_footing, try_a_click
from hodman_features.builder.run.walk.reach import LEAN
from hodman_features.builder.run.walk.route import Move, Step
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Vec3

_THERE = 0.03
_MOST_JUMPS = 3
# A drop cannot be picked up any sooner.
_CATCHING_TICKS = 10
_SETTLING_SECONDS = 1.5


class RouteFollower:
    """Each coroutine answers whether it got there."""

    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings = surroundings
        self._place = place = surroundings.place
        self._world, self._me, self._runtime = place.bot.world, place.bot.me, place.bot.runtime
        self._legs, self._hands = place.body.legs, place.body.hands

    async def walk(self, steps: Sequence[Step], then: Vec3 | None = None) -> bool:
        """`then` is a spot off the middle of the last cell."""
        points = [step.point for step in steps]
        if then is not None and then != points[-1]:
            points.append(then)
        journey = self._legs.follow(Path(tuple(points), flying=False))
        await self._legs.finish(journey)
        if journey.failure:
            self._surroundings.note_stumble(journey.target.block)
            await self._legs.land()
        return journey.failure is None

    async def shuffle(self, feet: Vec3, *, sneak: bool = False) -> bool:
        me = self._me
        self._legs.shuffle_to(feet, sneak=sneak)

        def is_there() -> bool:
            return me.on_ground and math.hypot(feet.x - me.position.x, feet.z - me.position.z) < _THERE

        return await self._runtime.until(is_there, _SETTLING_SECONDS)

    async def make(self, before: Step, step: Step, block: BlockState | None) -> bool:
        """One step that needs the hands."""
        if step.move is Move.DIG_DOWN:
            return await self._dig_down(before.point, step.cell)
        if block is None:
            return False
        if step.move is Move.THROUGH:
            return await self._go_through(before.point, step.point, block)
        if not self._surroundings.perils.allows(step.floor, in_a_pillar=step.move is Move.PILLAR):
            self._surroundings.note_refusal(step.floor)
            return False
        if step.move is Move.PILLAR:
            return await self._pillar(before.point, block)
        return await self._bridge(before, step, block)

    async def dig(self, cell: BlockPos) -> bool:
        state = self._place.state
        if state.guard.is_scaffold(self._world, cell) and self._is_harmless_to_dig(cell):
            is_at_risk = bool(self._surroundings.losses(cell))
            await try_a_click(self._hands, Order(cell, None))
            if is_at_risk:
                await self._runtime.ticks(_CATCHING_TICKS)
        return self.strike_off(cell)

    async def put(self, cell: BlockPos, state_id: int | None) -> None:
        """Place what is no scaffolding, or with None dig it."""
        await try_a_click(self._hands, Order(cell, state_id))

    def keeps_drop(self, cell: BlockPos) -> bool:
        """Whether the bot has what it takes to get the block back."""
        registry = self._world.registry
        block = registry.block_of(self._world.state_id(*cell))
        return gets_drop(registry, block, self._place.bot.inventory.carried)

    def can_dig(self, cell: BlockPos) -> bool:
        return self._can_make(Order(cell, None), self._me.position)

    def would_lose_drop(self, cell: BlockPos) -> bool:
        """If the block were dug from here."""
        losses = self._surroundings.losses(cell)
        return bool(losses) and not can_catch(self._me.position, cell, losses)

    async def dig_leaning(self, cell: BlockPos) -> None:
        """Crouched over an edge, the eye is near enough to one more block down the wall."""
        middle = self._me.position.block.floor_centre._replace(y=self._me.position.y)
        dx, dz = cell.centre.x - middle.x, cell.centre.z - middle.z
        if abs(dx) + abs(dz) == 1 and await self.shuffle(middle.offset(dx * LEAN, 0, dz * LEAN), sneak=True):
            await self.dig(cell)
        await self.shuffle(middle)

    def _is_harmless_to_dig(self, cell: BlockPos) -> bool:
        """A fluid may since have come to lean on the scaffolding."""
        forecast, site = self._surroundings.perils.sight.dig(cell), self._surroundings.site
        floods = any(
            each.fate is Fate.FLOODED and each.at != cell and each.at not in site for each in forecast
        )
        return not (floods or forecast.danger_to(self._me.position))

    async def _dig_down(self, feet: Vec3, cell: BlockPos) -> bool:
        if not (await self.shuffle(feet) and await self.dig(cell)):
            return False
        me = self._me
        return await self._runtime.until(
            lambda: me.on_ground and me.position.y < feet.y - 0.4, _SETTLING_SECONDS
        )

    async def _pillar(self, feet: Vec3, block: BlockState) -> bool:
        me, cell, legs = self._me, feet.block, self._legs
        if not await self.shuffle(feet):
            return False
        for _ in range(_MOST_JUMPS):
            legs.jump()
            if await self._lay(cell, block):
                return (
                    await self._runtime.until(lambda: me.on_ground, _SETTLING_SECONDS)
                    and me.position.y > feet.y
                )
            await legs.land()
        self._surroundings.note_refusal(cell)
        return False

    async def _go_through(self, start: Vec3, top: Vec3, block: BlockState) -> bool:
        """Each block is dug overhead, so its drop is caught, and the pillar ends as it began."""
        feet = top._replace(y=start.y)
        # Each level has to give back the block that it takes.
        is_in = self._place.ledger.scaffold.get(feet.block) == block and await self.shuffle(start)
        for cell in (feet.block.offset(0, 1, 0), feet.block):
            is_in = is_in and not self.would_lose_drop(cell) and await self.dig(cell)
        while is_in and feet.y < top.y:
            overhead = feet.block.offset(0, 2, 0)
            is_in = await self.shuffle(feet) and (overhead.y >= top.y or await self.dig(overhead))
            is_in = is_in and await self._pillar(feet, block)
            feet = feet.offset(0, 1, 0)
        if not is_in:
            self._surroundings.note_refusal(top.block.offset(0, -1, 0))
        return is_in

    async def _bridge(self, before: Step, step: Step, block: BlockState) -> bool:
        cell, start, end = step.floor, before.point, step.point
        order = Order(cell, self._world.registry.state_id(block))
        edge = start.offset((end.x - start.x) * LEAN, 0, (end.z - start.z) * LEAN)
        is_placed = False
        if self._can_make(order, self._me.position) or await self.shuffle(edge):
            is_placed = await self._lay(cell, block)
        if not is_placed:
            self._surroundings.note_refusal(cell)
        if step.move is Move.LEDGE:
            return is_placed and await self.walk([Step(Move.WALK, self._me.position), step])
        return is_placed and await self.shuffle(end)

    async def _lay(self, cell: BlockPos, block: BlockState) -> bool:
        state_id = self._world.registry.state_id(block)
        if not self._hands.solver.book.free[self._world.state_id(*cell)]:
            return False
        self._surroundings.note_laying(cell)
        self._place.ledger.add_scaffold(cell, block)
        self._place.claims.rig(cell)
        is_answered = await lay_footing(self._place.body, cell, state_id)
        # A mate who tried the same cell in vain may have struck it off meanwhile.
        if self._world.state_id(*cell) == state_id and cell not in self._place.ledger.scaffold:
            self._place.ledger.add_scaffold(cell, block)
        return not (is_answered and self.strike_off(cell)) and self._place.state.guard.is_scaffold(
            self._world, cell
        )

    def strike_off(self, cell: BlockPos) -> bool:
        """Take a cell out of the ledger if it holds no scaffolding."""
        state = self._place.state
        is_gone = self._world.is_loaded(cell) and not state.guard.is_scaffold(self._world, cell)
        if is_gone:
            state.ledger.remove_scaffold(cell)
        return is_gone

    def _can_make(self, order: Order, feet: Vec3) -> bool:
        plan = self._hands.plan_for(order)
        viewpoint = Viewpoint(feet, self._me.reach, flying=False)
        return isinstance(plan, Plan) and plan.aim(self._world, viewpoint) is not None
