"""Opens chests and workstations, and clicks in them.

All the clicks of a draft go out in one tick, so neither a lost lease nor a death finds an item on the cursor.
"""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable, Collection, Generator
from itertools import islice

from hodman.body.context import Context
from hodman.body.hands import Hands
from hodman.body.legs import Legs
from hodman.body.orders import CannotPlace, Order, OutOfReach, PlacementRefused
from hodman.inventory import CARRIED, GRID, Draft, Window
from hodman.paths import AnyOf, NoPath
from hodman.placement import Hindrance, Plan, Viewpoint
from hodman.runtime import Phase
from hodman.world.views import UNKNOWN
from hodman_protocol.errors import HodmanError
from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages import ClickButton, ClickWindow, CloseWindow
from hodman_protocol.registry import Trait

_TRIES = 3
_OPEN_SECONDS = 10.0
# Well under Paper's limit of 25 packets a tick, on average.
_CLICKS_A_TICK = 8
_STANCES_TRIED = 4
_MOST_STANCES = 120
# The body comes to rest near the middle of a cell, not on it.
_REACH_MARGIN = 0.4
_IN_VIEW = 12
# The slots whose items would be dropped if the window closed on a full inventory.
_LOOSE = {None: GRID, "crafting": range(1, 10), "stonecutter": range(1), "anvil": range(2), "loom": range(3)}


class CannotOpen(HodmanError):
    """The block shows no window: it is locked, claimed or covered."""


class Windows:
    def __init__(self, context: Context, hands: Hands, legs: Legs) -> None:
        self._context, self._hands, self._legs = context, hands, legs
        self._inventory, self._runtime = context.inventory, context.runtime
        # The block whose window is open, or about to be.
        self._position: BlockPos | None = None
        self._is_opening = False
        self._runtime.every_tick(Phase.EVENTS, self._close_unwanted)

    def reset(self) -> None:
        if self._context.me.in_world:
            self.close()
        self._position = None

    async def open(self, position: BlockPos) -> Window:
        """Go within sight of the block and open it. Raises NoPath or CannotOpen."""
        inventory = self._inventory
        for _ in range(_TRIES):
            if self._position != position or inventory.window is None:
                self.close()
                await self.approach(Order(position, None, use=True))
                await self._click_open(position)
            await self.settle()
            if inventory.window is not None and inventory.window.is_filled:
                return inventory.window
            self.close()
        raise CannotOpen(f"The block at {position} would not open.")

    async def open_with(self, position: BlockPos, click: Callable[[], Awaitable[None]]) -> Window:
        """For what is no block, such as a minecart. Raises CannotOpen."""
        inventory = self._inventory
        self.close()
        # The click may walk there first, and close what is open.
        self._is_opening = True
        try:
            await click()
        finally:
            self._position, self._is_opening = position, False
        await self._runtime.until(lambda: inventory.window and inventory.window.is_filled, _OPEN_SECONDS)
        await self.settle()
        if inventory.window is None or not inventory.window.is_filled:
            self.close()
            raise CannotOpen(f"What is at {position} would not open.")
        return inventory.window

    def can_open_from_here(self, position: BlockPos) -> bool:
        plan = self._hands.plan_for(Order(position, None, use=True))
        return isinstance(plan, Plan) and plan.aim(self._context.world, self._hands.viewpoint) is not None

    def close(self) -> None:
        window = self._inventory.window
        tidying = self._tidying()
        self._send(tidying)
        if window is not None or self._position is not None or tidying.clicks:
            # The server closes whichever window it has open, so this also ends one that is on its way.
            self._context.send(CloseWindow(window.id if window else 0))
        self._inventory.note_closed()
        self._position = None

    def draft(self) -> Draft:
        """For the open window, or else the player's own."""
        inventory, registry = self._inventory, self._context.world.registry
        if inventory.window is None:
            return Draft(registry, inventory.slots, CARRIED, inventory.cursor)
        own = inventory.window.slots
        carried = range(len(own), len(own) + len(CARRIED))
        return Draft(registry, [*own, *inventory.carried], carried, inventory.cursor)

    async def carry_out(self, draft: Draft, *, tidy: bool = True) -> None:
        """Send a draft made in this tick and wait for the answer. `tidy` then clears cursor and grid."""
        await self._send_and_wait(draft)
        if tidy:
            await self._send_and_wait(self._tidying())

    def press(self, button: int) -> None:
        if self._inventory.window is not None:
            self._context.send(ClickButton(self._inventory.window.id, button))

    async def settle(self) -> None:
        await self._runtime.until(lambda: self._inventory.is_settled, math.inf)

    async def approach(self, order: Order) -> None:
        """Go to where the hands can do this. Raises NoPath."""
        world, position = self._context.world, order.position
        if not world.is_loaded(position):
            await self._legs.walk_to(position, within=_IN_VIEW)
        tried: set[BlockPos] = set()
        while not isinstance(plan := self._hands.plan_for(order), Hindrance):
            await self._legs.land()
            if plan.aim(world, self._hands.viewpoint):
                return
            tried.add(self._context.me.position.block)
            stances = await self._runtime.work(self._stances(plan, tried))
            if not stances or len(tried) > _STANCES_TRIED:
                break
            await self._legs.go(AnyOf(stances), f"{position}")
            tried.add(min(stances, key=lambda cell: math.dist(cell.floor_centre, self._context.me.position)))
            await self._runtime.ticks(2)
        raise NoPath(f"I can't get at {position}.")

    async def _click_open(self, position: BlockPos) -> None:
        inventory, self._position = self._inventory, position
        try:
            await self._hands.use(position)
        except (CannotPlace, OutOfReach, PlacementRefused):
            # The hands give up sooner than a lagging server may answer.
            await self._runtime.until(lambda: inventory.window, 1.0)
        await self._runtime.until(lambda: not inventory.window or inventory.window.is_filled, _OPEN_SECONDS)

    def _stances(self, plan: Plan, tried: Collection[BlockPos]) -> Generator[None, None, list[BlockPos]]:
        world, me = self._context.world, self._context.me
        reach, found = me.reach - _REACH_MARGIN, []
        cells = (
            cell for cell in plan.stances(reach, flying=False) if cell not in tried and self._has_room(cell)
        )
        for cell in islice(cells, _MOST_STANCES):
            if plan.aim(world, Viewpoint(cell.floor_centre, reach, False)):
                found.append(cell)
            if len(found) % 16 == 15:
                yield
        return found

    def _has_room(self, feet: BlockPos) -> bool:
        world = self._context.world
        ids = [world.state_id(feet.x, feet.y + up, feet.z) for up in (-1, 0, 1)]
        if UNKNOWN in ids:
            return False
        # Standing in a doorway would keep the door open.
        if world.registry.state(ids[1]).name.endswith(("_door", "_gate")):
            return False
        below, legs, head = (int(world.registry.traits[each]) for each in ids)
        has_floor = self._context.me.may_fly or not below & legs & Trait.NO_COLLISION
        return has_floor and not (legs | head) & Trait.FULL_CUBE

    async def _send_and_wait(self, draft: Draft) -> None:
        if draft.clicks:
            self._send(draft)
            await self._runtime.ticks(1 + len(draft.clicks) // _CLICKS_A_TICK)
            await self.settle()
            # The cursor and what was made may come just after the last slot that was foreseen.
            await self._runtime.ticks()

    def _send(self, draft: Draft) -> None:
        inventory, window = self._inventory, self._inventory.window
        window_id, state_id = (window.id, window.state_id) if window else (0, inventory.state_id)
        for click in draft.clicks:
            for slot, stack in click.changes:
                inventory.expect(slot, stack, self._context.sequence + 1)
            inventory.cursor = click.cursor
            # With no slots foretold, the server says what became of each.
            self._context.send(
                ClickWindow(window_id, state_id, click.slot, click.button, click.mode, (), click.cursor)
            )

    def _tidying(self) -> Draft:
        draft, window = self.draft(), self._inventory.window
        loose = _LOOSE.get(window.menu if window else None, range(0))
        draft.put_down(draft.carried)
        if window is not None and not loose:
            draft.put_down(range(draft.carried.start))
        if draft.cursor is None:
            for slot in loose:
                draft.transfer(slot, draft.carried)
        return draft

    def _close_unwanted(self) -> None:
        is_wanted = self._position is not None or self._is_opening or self._context.me.driven
        if self._inventory.window is not None and not is_wanted:
            self.close()
