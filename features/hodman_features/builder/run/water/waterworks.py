"""A job's work in the water, in its order: dig the bed, build and fill, and dig out what has a roof."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping

from hodman import NeedItems
from hodman.body import pick_up_drops
from hodman.foresight import fluid_in, lets_fluid_in
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.model.survey import Status
from hodman_features.builder.model.turns import Turn
from hodman_features.builder.model.waters import Vault, Waters
from hodman_features.builder.plan.materials import remaining_bill
from hodman_features.builder.plan.supports import SupportFinder
from hodman_features.builder.run.click_log import ClickLog
from hodman_features.builder.run.supply import restock
from hodman_features.builder.run.water.diver import Diver
from hodman_features.builder.run.water.stops import surface_over
from hodman_features.builder.run.water.tasks import Goal, Tasks
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.items import ItemStack
from hodman_protocol.wording import list_items

_UP, _DOWN, _ANY_ORDER = 1, -1, 0
# It leaves room for the schematic's blocks and the tools.
_MOST_FILL_CARRIED = 20 * 64
_LOOK_AGAIN_SECONDS = 10.0
# Drops vanish after five minutes.
_COLLECT_SECONDS = 100.0
_DRYING_SECONDS = 3.0
_MOST_FOOTINGS, _WADING = 8, 3
_SHUT_IN = Why(Reason.UNREACHABLE, "the room is under water, and I have no way into it and out again")


class Waterworks:
    def __init__(self, place: Workplace, click_log: ClickLog) -> None:
        self._place, self._state, self._diver = place, place.state, Diver(place, click_log)
        self._world, self._me, self._runtime = place.bot.world, place.bot.me, place.bot.runtime
        self._collected_at = self._runtime.now
        self._is_shut_in = False

    async def run(self) -> None:
        """It leaves the bot where it can breathe, and the rest to the ordinary order of work."""
        state = self._state
        await self._runtime.work(state.mark_what_to_drain(self._world))
        waters = state.waters
        # A flyer needs no help to put blocks into water.
        is_draining = waters.fill or waters.seals or waters.vaults
        if waters.digs or is_draining or (waters.blocks and not self._me.may_fly):
            await self._work(waters)
            await self._come_up()
            await self._runtime.work(state.mark_what_to_drain(self._world))
        await self.tidy()

    async def tidy(self) -> None:
        """Take down the temporary blocks that lie too deep for a walker."""
        state, hatches = self._state, {vault.hatch for vault in self._state.waters.vaults}
        props = [cell for cell in state.ledger.scaffold if cell not in hatches and self._is_under_water(cell)]
        if any(map(self._is_deep, props)):
            with self._place.body.step("taking a temporary leg down"):
                await self._place.access.step_out()
                await self._dig(cell for cell in props if state.guard.is_scaffold(self._world, cell))
            for cell in filter(self._is_free, props):
                state.ledger.remove_scaffold(cell)
            await self._come_up()

    async def _come_up(self) -> None:
        await self._diver.catch_breath()
        self._place.body.legs.stop()
        self._place.access.look_again()

    async def _work(self, waters: Waters) -> None:
        step, here = self._place.body.step, self._me.position.standing_block
        if inside := next((vault for vault in waters.vaults if here in vault.cells), None):
            await self._dig_out(inside)
        elif not self._me.may_fly:
            await self._place.access.step_out()
        hatches = {vault.hatch for vault in waters.vaults}
        with step("digging under water"):
            # The hatch that it has just left by is shut for good.
            await self._dig(cell for cell in waters.digs if not (inside and cell == inside.hatch))
        blocks = [cell for cell in waters.blocks if cell not in hatches]
        leaky = [cell for cell in waters.leaky if cell not in hatches]
        plain = dict.fromkeys((*waters.fill, *waters.seals, *leaky), Goal.FILLED)
        self._state.fillings.update(plain)
        with step("walling the water out" if waters.fill else "building under water"):
            goals = dict.fromkeys(blocks, Goal.BUILT) | plain
            for vault in filter(self._has_a_roof, waters.vaults):
                within = {cell: goals.pop(cell) for cell in sorted(vault.cells) if cell in goals}
                self._park((await self._do(within, _UP, vault.hatch)).failed)
            await self._build(goals)
            await self._do(dict.fromkeys(filter(self._has_plain_block, leaky), Goal.BUILT), _ANY_ORDER)
        for vault in waters.vaults:
            if vault is not inside and not self._state.stopped:
                await self._dig_out(vault)

    async def _do(
        self, goals: Mapping[BlockPos, Goal], direction: int, hatch: BlockPos | None = None
    ) -> Tasks:
        tasks = Tasks(self._place, goals, direction, hatch)
        if goals:
            stage = None if direction == _DOWN else Turn.ORDINARY
            await self._runtime.work(self._state.order.open(self._world, stage))
            await self._diver.carry_out(tasks, self._provide)
        return tasks

    async def _dig(self, cells: Iterable[BlockPos]) -> None:
        goals = dict.fromkeys(cells, Goal.EMPTY)
        self._park((await self._do(goals, _DOWN)).failed)
        if goals:
            await self._collect()

    async def _build(self, goals: dict[BlockPos, Goal]) -> None:
        """What hangs goes from the top down, and what floats in deep water is begun on a temporary leg."""
        goals = {cell: goal for cell, goal in goals.items() if self._is_free(cell)}
        failed = (await self._do(goals, _UP)).failed
        for _ in range(_MOST_FOOTINGS):
            afloat = {cell: goals[cell] for cell, why in failed.items() if why.reason is Reason.UNSUPPORTED}
            if not afloat:
                break
            has_leg = len(afloat) == len(failed) and not any(map(self._touches_a_block, afloat))
            has_leg = has_leg and await self._prop(min(afloat, key=lambda cell: cell.y), goals)
            again = (await self._do(afloat, _UP if has_leg else _ANY_ORDER)).failed
            failed = {cell: why for cell, why in failed.items() if cell not in afloat} | again
            if len(again) == len(afloat):
                break
        self._park(failed)

    async def _prop(self, cell: BlockPos, barred: Iterable[BlockPos]) -> bool:
        """Beside the cell if it can be, so that it can be dug down from its top."""
        state, wanted = self._state, self._state.blueprint.wanted(cell)
        if wanted and state.blueprint.book.supports(cell, wanted):
            return False
        finder = SupportFinder(self._world, state.blueprint, lambda _: False, set(barred), drops=True)
        beside = [cell.step(face) for face in Face if face.axis != "y"]
        row = await self._runtime.work(finder.row(beside)) or await self._runtime.work(
            finder.row([cell.step(Face.DOWN)])
        )
        goals = {prop.position: Goal.PROPPED for prop in row or ()}
        return bool(goals) and not (await self._do(goals, _UP)).failed

    async def _dig_out(self, vault: Vault) -> None:
        state, hatch = self._state, vault.hatch
        is_inside = self._me.position.standing_block in vault.cells
        if not is_inside and (hatch is None or any(map(self._holds_water, vault.cells))):
            # Through a door the ordinary work gets in by itself.
            self._park({} if vault.has_door else dict.fromkeys(self._to_dig(vault), _SHUT_IN))
            return
        with self._place.body.step("digging out a room under water"):
            if hatch is not None and not is_inside:
                await self._stock_up(vault)
            self._is_shut_in = True
            try:
                if hatch is not None and self._is_free(hatch) and not await self._go_in(hatch, vault):
                    return
                await self._dig(self._to_dig(vault))
                if hatch is not None and hatch in state.ledger.scaffold:
                    await self._furnish(vault, hatch)
                    await self._go_out(hatch)
            finally:
                self._is_shut_in = False

    async def _stock_up(self, vault: Vault) -> None:
        """Without a door there is no going for anything."""
        await self._diver.catch_breath()
        await self._runtime.work(self._state.order.open(self._world, Turn.ORDINARY))
        item = (
            self._state.blueprint.book.item(self._state.blueprint.wanted(vault.hatch) or 0)
            if vault.hatch
            else None
        )
        await restock(self._place, self._place.access.band, item, vault.hatch)
        if not vault.has_door and not self._me.is_creative:
            await self._fetch_fill(1)

    async def _go_in(self, hatch: BlockPos, vault: Vault) -> bool:
        """Down through the fill, until the hatch can be shut overhead."""
        shaft = [hatch.step(Face.DOWN, depth) for depth in (1, 2)]
        await self._do(dict.fromkeys(shaft, Goal.EMPTY), _DOWN)
        if not all(map(self._is_free, shaft)) or not await self._diver.swim_to(shaft[-1]):
            return False
        is_shut = await self._diver.put(hatch, Goal.BUILT if vault.has_door else Goal.PROPPED)
        await self._runtime.until(
            lambda: not any(fluid_in(self._world, cell) for cell in shaft), _DRYING_SECONDS
        )
        return is_shut

    async def _furnish(self, vault: Vault, hatch: BlockPos) -> None:
        """But for the way out, and what the water that it lets in would wash away."""
        state = self._state
        cells = (
            cell for cell in vault.cells if cell[::2] != hatch[::2] and state.blueprint.is_to_place(cell)
        )
        missing = (cell for cell in cells if state.survey.status_at(cell) == Status.MISSING)
        await self._do({cell: Goal.BUILT for cell in missing if self._stands_in_water(cell)}, _UP)

    async def _go_out(self, hatch: BlockPos) -> None:
        """Up the water that falls in, which dries when the roof is whole."""
        await self._do({hatch: Goal.EMPTY}, _DOWN)
        if not self._is_free(hatch):
            return
        self._state.ledger.remove_scaffold(hatch)
        foot = hatch._replace(y=self._me.position.block.y)
        await self._runtime.until(lambda: fluid_in(self._world, foot), _DRYING_SECONDS)
        await self._collect()
        if await self._diver.swim_to(hatch.step(Face.UP)):
            await self._diver.put(hatch, Goal.BUILT)

    def _to_dig(self, vault: Vault) -> list[BlockPos]:
        status_at = self._state.survey.status_at
        return [cell for cell in sorted(vault.cells) if status_at(cell) in (Status.WRONG, Status.EXTRA)]

    async def _provide(self, tasks: Tasks, cell: BlockPos | None) -> bool:
        place = self._place
        if self._runtime.now - self._collected_at > _COLLECT_SECONDS and tasks.direction == _DOWN:
            await self._collect()
        if self._is_shut_in:
            return False
        if cell is None:
            if place.supply.needs_trip(place):
                await self._diver.catch_breath()
                await restock(place, place.access.band, None, None)
            return True
        if tasks.goals[cell] is not Goal.BUILT:
            return await self._fetch_fill(sum(goal is not Goal.BUILT for goal in tasks.goals.values()))
        return await self._fetch_block(cell)

    async def _fetch_fill(self, count: int) -> bool:
        place, began = self._place, self._runtime.now
        while True:
            if place.bot.inventory.plain_counts()[item := self._fill_item()] < count:
                bill = remaining_bill(self._state)
                await place.fetch([(item, min(count, _MOST_FILL_CARRIED) + bill[item]), *bill.items()])
            if place.supply.scaffold(place) and self._can_build_with(self._fill_item()):
                return True
            # A look in the chests may have turned up another kind.
            if self._fill_item() == item and not await self._wait_for({item: count}, began):
                return False

    def _fill_item(self) -> str:
        block = self._place.supply.scaffold(self._place)
        return (block and self._world.registry.blocks[block.name].item) or "dirt"

    async def _fetch_block(self, cell: BlockPos) -> bool:
        """A room is not roofed over with a gap in its walls, so those are waited for."""
        place, state, began = self._place, self._state, self._runtime.now
        item = state.blueprint.book.item(state.blueprint.wanted(cell) or 0) or ""
        while True:
            await restock(place, place.access.band, item, cell)
            if self._can_build_with(item):
                return True
            if not state.waters.fill or not await self._wait_for({item: remaining_bill(state)[item]}, began):
                return False

    def _can_build_with(self, item: str) -> bool:
        """As the hands judge it, which leave a named block alone."""
        return self._place.body.items.can_hold(ItemStack(item))

    async def _wait_for(self, items: Mapping[str, int], began: float) -> bool:
        """False if the job's patience ran out, which stops it."""
        wait = self._state.options.wait
        if self._runtime.now - began >= (math.inf if wait is None else wait):
            self._state.stopped = f"I need {list_items(Counter(items))} to keep the water out."
            return False
        with self._place.body.waiting(NeedItems(dict(items))):
            await self._runtime.sleep(_LOOK_AGAIN_SECONDS)
        return True

    async def _collect(self) -> None:
        place, context = self._place, self._place.bot.context
        self._collected_at = self._runtime.now
        if self._me.is_creative:
            return
        await self._diver.catch_breath()
        await self._runtime.ticks(12)
        await pick_up_drops(context, place.body.legs, context.drops.is_own, reversible=True)

    def _park(self, failed: Mapping[BlockPos, Why]) -> None:
        """Near the surface, a walker may yet manage with scaffolding."""
        for cell, why in failed.items():
            is_deep = self._is_deep(cell)
            self._state.order.park(
                self._world, cell, why, sleep=not is_deep or why.reason is Reason.NO_MATERIAL
            )

    def _is_deep(self, cell: BlockPos) -> bool:
        around = (cell, *map(cell.step, HORIZONTAL_FACES))
        return not self._me.may_fly and any(
            surface_over(self._world, each).y - cell.y >= _WADING for each in around
        )

    def _has_a_roof(self, vault: Vault) -> bool:
        """Over its water, as when it was first built without clearing."""
        lids = (cell.step(Face.UP) for cell in vault.cells if self._holds_water(cell))
        return any(cell not in vault.cells and not self._is_free(cell) for cell in lids)

    def _touches_a_block(self, cell: BlockPos) -> bool:
        return not all(self._is_free(cell.step(face)) for face in Face)

    def _is_free(self, cell: BlockPos) -> bool:
        return bool(self._state.blueprint.book.free[self._world.state_id(*cell)])

    def _has_plain_block(self, cell: BlockPos) -> bool:
        return self._state.survey.status_at(cell) == Status.WRONG

    def _holds_water(self, cell: BlockPos) -> bool:
        return self._state.survey.is_to_drain(cell) and fluid_in(self._world, cell) is not None

    def _is_under_water(self, cell: BlockPos) -> bool:
        return any(fluid_in(self._world, cell.step(face)) for face in Face if face is not Face.DOWN)

    def _stands_in_water(self, cell: BlockPos) -> bool:
        return not lets_fluid_in(self._world.registry, self._state.blueprint.wanted(cell) or 0)
