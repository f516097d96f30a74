"""Places, digs and uses blocks as a player does, with several clicks in flight.

A click takes two phases. In AIM the hands pick an order and turn to it from the body's new position, and the
legs send both. In the next tick's HANDS, with the server holding that position and look, they click.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from itertools import chain

from hodman.body.choosing import Choice, Chooser
from hodman.body.clicking import Clicker
from hodman.body.confirming import Confirmations, Fate, SentClick
from hodman.body.context import Context
from hodman.body.digs import Dig
from hodman.body.items import Items
from hodman.body.judging import judge, was_vetoed
from hodman.body.order_book import OrderBook
from hodman.body.orders import (
    CannotPlace,
    Order,
    Outcome,
    OutOfReach,
    Result,
    Upcoming,
    require_right,
)
from hodman.body.pace import MOST_TURN_TICKS, Pace
from hodman.body.signs import Signs
from hodman.inventory import tool_lacking
from hodman.placement import Aim, Gesture, Hindrance, Plan, Solver, Viewpoint, is_in_sight
from hodman.runtime import Phase
from hodman_protocol.blocks import BlockState
from hodman_protocol.errors import HodmanError
from hodman_protocol.geometry import BlockPos
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import SignText

# An order that was aimed at this long without a click, as when the legs will not stop sneaking, is set aside.
_LONGEST_AIM_TICKS, _SET_ASIDE_TICKS = 30, 20
# How long a sneak outlasts its click. It costs nothing in flight, whereas each change costs a tick.
_SNEAK_TICKS_FLYING, _SNEAK_TICKS_ON_FOOT = 40, 4
_TRIES = 3


class Hands:
    def __init__(self, context: Context, items: Items) -> None:
        # No offered block that would stop the body goes into these cells.
        self.keep_clear: Collection[BlockPos] = ()
        # Cells that someone else is filling. No click looks past them, as the server may have the block.
        self.screens: Container[tuple[int, int, int]] = ()
        # Called for each offered order just before its click is sent. If it raises, the click is not
        # sent, and `take_results` raises the error.
        self.before_click: Callable[[Order, Plan], object] | None = None
        # Cells that it would not dig, as it had no tool that gets their drops.
        self.unharvested: set[BlockPos] = set()
        self._context = context
        self._me, self._world, self._runtime = context.me, context.world, context.runtime
        self._orders = OrderBook(context.runtime)
        self._pace = Pace()
        self._sent = Confirmations(context, self._pace)
        self._signs = Signs(context)
        self._vetoes = items.vetoes
        self._chooser = Chooser(context, self._signs, self._sent.cells)
        self._clicker = Clicker(context, items, self._sent, self._signs, self._chooser)
        self._choice: Choice | None = None
        self._upcoming: Upcoming | None = None
        # Whether the choice is one of those, and so has yet to be checked.
        self._is_early = False
        self._objection: HodmanError | None = None
        self._set_aside: dict[Order, int] = {}
        self._broken_off: deque[Order] = deque(maxlen=_TRIES)
        # Cells where the bot has placed a block that still needs clicks.
        self._unfinished: set[BlockPos] = set()
        # The yaw that was sent in each of the last ticks, and whether the eye was lowered.
        self._poses: deque[tuple[float, bool]] = deque(maxlen=MOST_TURN_TICKS)
        self._aiming_since = self._busy_tick = self._sneak_until = 0
        # Before the tasks run, so that a click which waited for another is offered a tick sooner.
        self._runtime.every_tick(Phase.EVENTS, self._take_answers)
        self._runtime.every_tick(Phase.HANDS, self._act)
        self._runtime.every_tick(Phase.AIM, self._aim)

    @property
    def solver(self) -> Solver:
        return self._chooser.solver

    @property
    def viewpoint(self) -> Viewpoint:
        return self._chooser.viewpoint

    @property
    def in_flight(self) -> Mapping[BlockPos, int]:
        """Each cell that is about to change, with the state id that it should get."""
        return self._sent.cells

    @property
    def is_spending(self) -> bool:
        """Whether the inventory may still show an item that a click has used up."""
        return self._sent.spent.total() > 0

    @property
    def digging(self) -> BlockPos | None:
        """The block that a dig which takes time is at."""
        return self._clicker.dig.order.position if self._clicker.dig else None

    @property
    def aimed(self) -> Order | None:
        """What the head is turned to, for a click in the coming HANDS phase."""
        return self._choice.order if self._choice else None

    @property
    def is_turning(self) -> bool:
        """Whether that click will have to wait for the server's head to follow."""
        return self._choice is not None and not self._is_posed_for(self._choice, ticks_ahead=1)

    @property
    def clicks_a_tick(self) -> float:
        """The most that the setting and the server allow."""
        return self._pace.clicks_a_tick

    @property
    def idle_ticks(self) -> int:
        """How long it is since the hands last clicked, dug or turned to an order."""
        return self._runtime.tick - self._busy_tick

    def reset(self) -> None:
        self.keep_clear, self.before_click, self._choice, self._objection = (), None, None, None
        self.screens, self._me.wants_sneak, self._upcoming = (), False, None
        self._clicker.stop_digging()
        self._chooser.reset()
        for each in (self._orders, self._set_aside, self._unfinished, self.unharvested):
            each.clear()
        if self._me.in_world:
            self._sent.disown()
        else:
            self._sent.clear()
            self._signs.reset()

    def offer(self, orders: Iterable[Order], upcoming: Upcoming | None = None) -> None:
        """Replace the orders, best first. Each tick the hands take the first that the eye allows."""
        self._orders.offer(orders)
        self._upcoming = upcoming

    def take_results(self) -> list[Result]:
        """What came of each click since the last call. Any outcome but PROGRESSED ends its order's offer."""
        if self._objection is not None:
            raise self._objection
        return self._orders.take_results()

    def plan_for(self, order: Order) -> Plan | Hindrance:
        """The order's next click. A sign is not DONE while a side that can be got at lacks its text."""
        return self._chooser.plan_for(order)

    async def place(
        self, position: BlockPos, block: BlockState | str, *, sign: SignText | None = None
    ) -> None:
        """Make this state from where the bot is, with all the clicks that it takes."""
        state = self._world.registry.block_named(block)
        order = Order(position, self._world.registry.state_id(state), sign)
        result = await self.carry_out(order)
        if result.outcome is Outcome.WRONG and result.retry:
            await self.dig(position)
            result = await self.carry_out(order)
        require_right(result, self._world.registry)

    async def dig(self, position: BlockPos) -> None:
        require_right(await self.carry_out(Order(position, None)), self._world.registry)

    async def use(self, position: BlockPos) -> None:
        """Right-click a block with a bare hand."""
        require_right(await self.carry_out(Order(position, None, use=True)), self._world.registry)

    async def carry_out(self, order: Order) -> Result:
        """Do one order ahead of those on offer. Raises CannotPlace or OutOfReach if no click can be made."""
        await self._runtime.until(lambda: order.position not in self._sent.cells, math.inf)
        for _ in range(_TRIES):
            result = await self._run_errand(order)
            if result.outcome is not Outcome.DROPPED:
                break
        return result

    async def _run_errand(self, order: Order) -> Result:
        if isinstance(self.plan_for(order), Plan):
            errand = self._orders.add_errand(order)
            try:
                await self._runtime.until(lambda: errand not in self._orders.errands, math.inf)
            finally:
                self._orders.drop_errand(errand)
            if errand.result:
                return errand.result
        plan, actual = self.plan_for(order), self._world.state_id(*order.position)
        if plan is Hindrance.DONE:
            return Result(order, Outcome.RIGHT, actual, actual)
        deed = order.describe(self._world.registry)
        if isinstance(plan, Hindrance):
            raise CannotPlace(f"I can't {deed}: {plan.value}.")
        raise OutOfReach(f"I can't {deed} from where I am.")

    def _aim(self) -> None:
        me, previous = self._me, self._choice
        self._choice = None
        if not me.in_world or me.driven:
            return
        if self._clicker.dig is not None:
            self._keep_aim(self._clicker.dig)
        elif self._orders.offered or self._orders.errands or self._upcoming:
            self._choose(previous.order if previous else None)
        if self._runtime.tick > self._sneak_until > 0:
            me.wants_sneak, self._sneak_until = False, 0

    def _choose(self, previous: Order | None) -> None:
        tick = self._runtime.tick
        if self._set_aside:
            self._set_aside = {order: until for order, until in self._set_aside.items() if until > tick}
        if previous and tick - self._aiming_since > _LONGEST_AIM_TICKS:
            self._set_aside[previous] = tick + _SET_ASIDE_TICKS
        choice = next(self._usable_choices(previous), None)
        self._is_early = choice is None
        if (choice := choice or next(self._early_choices(), None)) is None:
            if self._upcoming and self._upcoming.gaze:
                self._context.stride.gaze_in_flight(self._upcoming.gaze)
            return
        order, plan, aim, _ = choice
        if order != previous or not self._may_click():
            self._aiming_since = tick
        if faced := self._context.stride.face(
            aim, lambda: plan.aim(self._world, self.viewpoint, self._sent.cells)
        ):
            self._choice = Choice(order, plan, faced, self.viewpoint)
        self._attend_to(order, faced or aim)

    def _attend_to(self, order: Order, aim: Aim) -> None:
        me, tick = self._me, self._runtime.tick
        self._busy_tick = tick
        if aim.sneak is not None:
            me.wants_sneak = aim.sneak
            self._context.stride.sneak_in_flight(aim.sneak)
            self._sneak_until = tick + (_SNEAK_TICKS_FLYING if me.flying else _SNEAK_TICKS_ON_FOOT)
        self._orders.keep_alive(order)

    def _keep_aim(self, dig: Dig) -> None:
        if dig.is_futile:
            self._orders.report(Result(dig.order, Outcome.REFUSED, dig.before, dig.before))
        is_wanted = (
            self._orders.is_wanted(dig.order) and self._world.state_id(*dig.order.position) == dig.before
        )
        has_tool = not self._tool_lacking(dig.before, [self._context.inventory.held])

        def aim_afresh() -> Aim | None:
            return dig.plan.aim(self._world, self.viewpoint)

        aim = aim_afresh() if is_wanted and has_tool else None
        if aim and (aim := self._context.stride.face(aim, aim_afresh, insist=True)):
            dig.aim = aim
            self._attend_to(dig.order, aim)
        else:
            self._break_off(dig.order)

    def _break_off(self, order: Order) -> None:
        """A swimmer who bobs in and out of sight of a block would else begin on it for ever."""
        self._clicker.stop_digging()
        self._broken_off.append(order)
        if self._broken_off.count(order) == _TRIES:
            self._set_aside[order] = self._runtime.tick + _SET_ASIDE_TICKS
            self._broken_off.clear()

    def _usable_choices(self, first: Order | None = None, *, turning: bool = True) -> Iterator[Choice]:
        errands = [errand.order for errand in self._orders.errands]
        offered = list(self._orders.offered.values())
        # The order that the head is turning to goes first, or two could take turns for ever.
        if first and self._orders.is_offered(first):
            offered.insert(0, first)
        for orders, keep_clear in ((errands, ()), (offered, self.keep_clear)):
            for choice in self._chooser.choices(orders, keep_clear, turning=turning):
                if (
                    choice.order not in self._set_aside
                    and self._orders.is_wanted(choice.order)
                    and self._is_feasible(choice)
                ):
                    yield choice

    def _early_choices(self) -> Iterator[Choice]:
        upcoming, chooser = self._upcoming, self._chooser
        if upcoming is None or self._orders.errands:
            return
        possible = chooser.choices(upcoming.possible(), self.keep_clear)
        foreseen = chooser.foreseen(upcoming.following(), self.keep_clear) if self._sent.cells else ()
        for choice in chain(possible, foreseen):
            if choice.order not in self._set_aside and upcoming.allows(choice.order, choice.plan):
                yield choice

    def _is_feasible(self, choice: Choice) -> bool:
        """Whether the item is at hand and the cell is empty of mobs. If not, the order gets its result."""
        order, plan, inventory = choice.order, choice.plan, self._context.inventory
        actual, stack = self._world.state_id(*order.position), self._clicker.stack_for(plan)
        if stack is not None and self._clicker.is_used_up(stack):
            self._busy_tick = self._runtime.tick
            self._orders.keep_alive(order)
        elif plan.items and stack is None:
            self._orders.report(Result(order, Outcome.NO_ITEM, actual, actual, detail=plan.items[0].name))
        elif plan.gesture is Gesture.DIG and (tool := self._tool_lacking(actual, inventory.own)):
            self.unharvested.add(order.position)
            self._orders.report(Result(order, Outcome.NO_ITEM, actual, actual, detail=f"{tool} or better"))
        elif self._clicker.is_banned(plan):
            self._orders.report(Result(order, Outcome.REFUSED, actual, actual))
        elif kind := self._chooser.entity_in(plan):
            self._orders.report(Result(order, Outcome.OBSTRUCTED, actual, actual, detail=kind))
        else:
            return True
        return False

    def _tool_lacking(self, state_id: int, stacks: Iterable[ItemStack | None]) -> str | None:
        registry = self._world.registry
        return None if self._me.is_creative else tool_lacking(registry, registry.block_of(state_id), stacks)

    def _take_answers(self) -> None:
        if self._me.in_world and not self._me.driven:
            for click, fate in self._sent.take_settled():
                self._settle(click, fate)

    def _act(self) -> None:
        me, choice = self._me, self._choice
        if not me.in_world or me.driven:
            return
        self._poses.append((me.look.yaw, me.sneaking and not me.flying))
        self._pace.begin_tick(self._runtime.tick, self._context.settings.build.pace, me.server_tick_rate)
        self._clicker.begin_tick(self._pace.turn_ticks(me.server_tick_rate))
        if self._orders.errands:
            self._orders.drop_lapsed(self._sent.clicks)
        if self._clicker.dig is not None:
            self._clicker.go_on_digging(self._clicker.dig)
        elif choice and self._may_click() and (good := self._if_still_good(choice)) and self._click(good):
            self._choice = None
            if self._pace.allows_unaimed():
                self._click_without_turning()

    def _click_without_turning(self) -> None:
        choices = self._usable_choices(turning=False)
        while self._may_click() and (choice := next(choices, None)):
            if self._is_posed_for(choice):
                self._click(choice)

    def _may_click(self) -> bool:
        return self._clicker.is_ready and self._pace.allows(len(self._sent.clicks))

    def _if_still_good(self, choice: Choice) -> Choice | None:
        """A tick has passed since the aim, in which the server or the offer may have changed things."""
        order, plan, aim, viewpoint = choice
        if viewpoint != self.viewpoint or not self._me.looks(aim.look) or not self._orders.is_wanted(order):
            return None
        current = self.plan_for(order)
        if not isinstance(current, Plan) or not (current is plan or current.allows(aim, plan)):
            return None
        choice, changing = Choice(order, current, aim, viewpoint), self._sent.cells
        is_hidden = aim.clicked in changing or (
            changing and self._is_early and not is_in_sight(self._world, aim.eye, aim.point, changing)
        )
        is_good = (
            not is_hidden
            and self._chooser.is_safe(current, self.keep_clear if self._orders.is_offered(order) else ())
            and is_in_sight(self._world, aim.eye, aim.point, self.screens)
            and self._is_posed_for(choice)
            and (not self._is_early or self._is_feasible(choice))
        )
        return choice if is_good else None

    def _is_posed_for(self, choice: Choice, ticks_ahead: int = 0) -> bool:
        """Whether the sneak is right, and the server's head and eye height have had time to follow."""
        _, plan, aim, _ = choice
        if aim.sneak is not None and aim.sneak != self._me.sneaking:
            return False
        poses = list(self._poses)[ticks_ahead - self._pace.turn_ticks(self._me.server_tick_rate) :]
        if len({crouched for _, crouched in (poses if plan.gesture is Gesture.CAST else poses[-2:])}) > 1:
            return False
        # Whole turns are taken off, or their rounding would tip an aim that lies exactly along an axis.
        aimed = aim.look.yaw
        offsets = {round(math.remainder(yaw - aimed, 360), 6) for yaw, _ in poses}
        return all(plan.comes_out_right(aim, aimed + offset) for offset in offsets)

    def _click(self, choice: Choice) -> bool:
        if not self._clicker.take_in_hand(choice.plan):
            return False
        is_offered = self._orders.is_offered(choice.order)
        if is_offered and self.before_click:
            try:
                self.before_click(choice.order, choice.plan)
            except HodmanError as error:
                self._objection = error
                self.offer([])
                return False
        self._clicker.click(choice, is_offered=is_offered)
        self._pace.clicked()
        self._busy_tick = self._runtime.tick
        return True

    def _settle(self, click: SentClick, fate: Fate) -> None:
        position = click.order.position
        result = judge(
            self.solver, click, fate, self._world.state_id(*position), is_own=position in self._unfinished
        )
        if result.outcome is Outcome.WRONG and was_vetoed(self.solver, click, result.state):
            self._vetoes.is_wary = True
        if result.outcome is not Outcome.PROGRESSED:
            self._unfinished.discard(position)
        elif result.placed:
            self._unfinished.add(position)
        if fate is Fate.STRAYED and click.beyond is not None:
            self._orders.add_errand(Order(click.beyond, None))
        self._orders.report(result, was_offered=click.is_offered)
