"""Places, digs and uses blocks as a player does, with several clicks in flight.

A click takes two phases. In AIM the hands pick an order and turn to it from the body's new position, and the
legs send both. In the next tick's HANDS, with the server holding that position and look, they click.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from hodman.body.choosing import Choice, Chooser
from hodman.body.confirming import Confirmations, Fate, SentClick
from hodman.body.context import Context
from hodman.body.digs import REST_TICKS, Dig, digging_speed
from hodman.body.items import Items
from hodman.body.judging import judge
from hodman.body.orders import CannotPlace, Order, Outcome, OutOfReach, PlacementRefused, Result
from hodman.body.pace import MOST_TURN_TICKS, Pace
from hodman.body.signs import Signs
from hodman.placement import Aim, Gesture, Plan, Reason, Solver, Viewpoint, is_in_sight
from hodman.runtime import Phase
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.errors import UsageError
from hodman_protocol.geometry import BlockPos
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import Action, PlayerAction, SignText, Swing, UseItem, UseItemOn

__all__ = ["CannotPlace", "Hands", "Order", "OutOfReach", "Outcome", "PlacementRefused", "Result"]

# An order that was aimed at this long without a click, as when the legs will not stop sneaking, sits out.
_LONGEST_AIM_TICKS, _BENCH_TICKS = 30, 20
# Sneaking costs nothing in flight, and each change costs a tick.
_SNEAK_TICKS = {True: 40, False: 4}
_ERRAND_TICKS = 12
_TRIES = 3


@dataclass(slots=True, eq=False)
class _Errand:
    """An order of the hands' own, which comes before those on offer."""

    order: Order
    # When it is given up, unless it is being worked on.
    deadline: int
    result: Result | None = None


class Hands:
    def __init__(self, context: Context, items: Items) -> None:
        # No block that would stop the body goes into these cells.
        self.keep_clear: Collection[BlockPos] = ()
        # Called for each offered order just before its click is sent.
        self.before_click: Callable[[Order, Plan], object] | None = None
        self._context, self._items = context, items
        self._me, self._world, self._runtime = context.me, context.world, context.runtime
        self._pace = Pace()
        self._sent = Confirmations(context, self._pace)
        self._signs = Signs(context)
        self._chooser = Chooser(context, self._signs, self._sent.cells)
        self._offered: dict[BlockPos, Order] = {}
        self._errands: list[_Errand] = []
        self._results: list[Result] = []
        self._choice: Choice | None = None
        self._dig: Dig | None = None
        self._benched: dict[Order, int] = {}
        # Cells where the bot has placed a block that still needs clicks.
        self._unfinished: set[BlockPos] = set()
        # The yaw and the eye's height that were sent in each of the last ticks.
        self._poses: deque[tuple[float, bool]] = deque(maxlen=MOST_TURN_TICKS)
        self._aiming_since = self._busy_tick = self._sneak_until = self._rest_until = self._swung_tick = 0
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
    def idle_ticks(self) -> int:
        """How long it is since the hands last clicked, dug or turned to an order."""
        return self._runtime.tick - self._busy_tick

    def reset(self) -> None:
        self._stop_digging()
        self.keep_clear, self.before_click, self._choice = (), None, None
        self._me.wants_sneak = False
        for each in (self._offered, self._errands, self._results, self._benched, self._unfinished):
            each.clear()
        self._chooser.reset()
        if self._me.in_world:
            self._sent.disown()
        else:
            self._sent.clear()
            self._signs.reset()

    def offer(self, orders: Iterable[Order]) -> None:
        """Replace the orders, best first. Each tick the hands take the first that can be done from the eye."""
        self._offered = {order.position: order for order in orders}

    def take_results(self) -> list[Result]:
        """What came of each click since the last call. Any outcome but PROGRESSED takes its order off offer."""
        results, self._results = self._results, []
        return results

    def plan_for(self, order: Order) -> Plan | Reason:
        """The order's next click. A sign is not DONE while a side that can be got at lacks its text."""
        return self._chooser.plan_for(order)

    async def place(
        self, position: BlockPos, block: BlockState | str, *, sign: SignText | None = None
    ) -> None:
        """Make this state from where the bot is, with all the clicks that it takes."""
        state = BlockState.parse(block) if isinstance(block, str) else block
        if state.name not in self._world.registry.blocks:
            raise UsageError(f"This version has no block called {state.name}.")
        order = Order(position, self._world.registry.state_id(state), sign)
        result = await self.carry_out(order)
        if result.outcome is Outcome.WRONG and result.retry:
            await self.dig(position)
            result = await self.carry_out(order)
        self._raise_unless_right(result, f"place {state.name}")

    async def dig(self, position: BlockPos) -> None:
        self._raise_unless_right(await self.carry_out(Order(position, None)), "dig")

    async def use(self, position: BlockPos) -> None:
        """Right-click a block with a bare hand."""
        self._raise_unless_right(await self.carry_out(Order(position, None, use=True)), "use the block")

    async def carry_out(self, order: Order) -> Result:
        """Do one order ahead of those on offer. Raises CannotPlace or OutOfReach if no click can be made."""
        await self._runtime.until(lambda: order.position not in self._sent.cells, float("inf"))
        for _ in range(_TRIES):
            result = await self._run_errand(order)
            if result.outcome is not Outcome.DROPPED:
                break
        return result

    async def _run_errand(self, order: Order) -> Result:
        errand = _Errand(order, self._runtime.tick + _ERRAND_TICKS)
        if isinstance(self.plan_for(order), Plan):
            self._errands.append(errand)
            try:
                await self._runtime.until(lambda: errand.result or errand not in self._errands, float("inf"))
            finally:
                self._errands = [other for other in self._errands if other is not errand]
        if errand.result:
            return errand.result
        plan, actual = self.plan_for(order), self._world.state_id(*order.position)
        if plan is Reason.DONE:
            return Result(order, Outcome.RIGHT, actual, actual)
        if isinstance(plan, Reason):
            raise CannotPlace(f"I can't do that at {order.position}: {plan.value}.")
        raise OutOfReach(f"From where I am, I can't make the click for {order.position}.")

    def _raise_unless_right(self, result: Result, deed: str) -> None:
        where = f"{deed} at {result.order.position}"
        match result.outcome:
            case Outcome.NO_ITEM:
                raise CannotPlace(f"I can't {where}: I have no {result.detail}.")
            case Outcome.OBSTRUCTED:
                raise CannotPlace(f"I can't {where}: a {result.detail} is in the way.")
            case Outcome.WRONG:
                raise PlacementRefused(
                    f"I tried to {where}, and got {self._world.registry.state(result.state)}."
                )
            case Outcome.REFUSED:
                raise PlacementRefused(f"The server would not let me {where}.")
            case Outcome.DROPPED | Outcome.TIMED_OUT:
                raise PlacementRefused(f"The server did not answer when I tried to {where}.")

    def _aim(self) -> None:
        me, tick, previous = self._me, self._runtime.tick, self._choice
        self._choice = None
        if not me.in_world or me.driven:
            return
        if self._dig is not None:
            self._keep_aim(self._dig)
        elif self._offered or self._errands:
            self._choose(previous)
        if me.wants_sneak and tick > self._sneak_until > 0:
            me.wants_sneak, self._sneak_until = False, 0

    def _choose(self, previous: Choice | None) -> None:
        tick = self._runtime.tick
        if previous and tick - self._aiming_since > _LONGEST_AIM_TICKS:
            self._benched[previous.order] = tick + _BENCH_TICKS
        self._choice = choice = next(self._usable_choices(previous.order if previous else None), None)
        if choice is None:
            return
        if (
            previous is None
            or previous.order != choice.order
            or not self._pace.allows(len(self._sent.clicks))
        ):
            self._aiming_since = tick
        self._turn_to(choice.aim, choice.order)

    def _turn_to(self, aim: Aim, order: Order) -> None:
        me, tick = self._me, self._runtime.tick
        me.look, me.aimed_tick, self._busy_tick = aim.look, tick, tick
        if aim.sneak is not None:
            me.wants_sneak = aim.sneak
            self._sneak_until = tick + _SNEAK_TICKS[me.flying]
        self._extend_errand(order)

    def _keep_aim(self, dig: Dig) -> None:
        is_wanted = self._is_wanted(dig.order) and self._world.state_id(*dig.order.position) == dig.before
        if is_wanted and (aim := dig.plan.aim(self._world, self.viewpoint)):
            dig.aim = aim
            self._turn_to(aim, dig.order)
        else:
            self._stop_digging()

    def _usable_choices(self, first: Order | None = None, *, turning: bool = True) -> Iterator[Choice]:
        tick = self._runtime.tick
        if self._benched:
            self._benched = {order: until for order, until in self._benched.items() if until > tick}
        own = [errand.order for errand in self._errands]
        # The order that the head is turning to goes first, or two could take turns for ever.
        offered = [first] if first and self._offered.get(first.position) == first else []
        for orders, keep_clear in ((own, ()), ([*offered, *self._offered.values()], self.keep_clear)):
            for choice in self._chooser.choices(orders, keep_clear, turning=turning):
                if (
                    choice.order not in self._benched
                    and self._is_wanted(choice.order)
                    and self._is_feasible(choice)
                ):
                    yield choice

    def _is_feasible(self, choice: Choice) -> bool:
        """Whether the item is at hand and the cell is empty of mobs. If not, the order gets its result."""
        order, plan = choice.order, choice.plan
        actual = self._world.state_id(*order.position)
        stack = self._stack_for(plan)
        if stack is not None and self._is_used_up(stack):
            self._busy_tick = self._runtime.tick
            self._extend_errand(order)
            return False
        if plan.items and stack is None:
            self._report(Result(order, Outcome.NO_ITEM, actual, actual, detail=plan.items[0].name))
            return False
        if kind := self._chooser.entity_in(plan):
            self._report(Result(order, Outcome.OBSTRUCTED, actual, actual, detail=kind))
            return False
        return True

    def _stack_for(self, plan: Plan) -> ItemStack | None:
        for stack in plan.items:
            if self._items.can_hold(stack):
                return stack
            # A worn tool is no longer the plain item, and one on its last use is spared.
            durability = self._world.registry.items[stack.name].durability
            for worn in self._context.inventory.slots[9:45] if durability else ():
                if worn and worn.name == stack.name and worn.damage < durability - 1:
                    return worn
        return None

    def _is_used_up(self, stack: ItemStack) -> bool:
        """Whether the clicks in flight take all that is left of the stack that would be in the hand."""
        spent, inventory = self._sent.spent[stack.name], self._context.inventory
        if not spent:
            return False
        held = inventory.held
        return spent >= (held.count if held and held.stacks_with(stack) else inventory.count(stack.name))

    def _act(self) -> None:
        me, tick = self._me, self._runtime.tick
        if not me.in_world or me.driven:
            return
        self._poses.append((me.look.yaw, me.sneaking and not me.flying))
        self._pace.begin_tick(tick, self._context.settings.build.pace, me.server_tick_rate)
        for click, fate in self._sent.take_settled():
            self._settle(click, fate)
        if self._errands:
            self._errands = [
                each
                for each in self._errands
                if tick <= each.deadline or each.order.position in self._sent.clicks
            ]
        if self._dig is not None:
            self._go_on_digging(self._dig)
        elif (
            self._choice
            and self._may_click()
            and self._is_still_good(self._choice)
            and self._click(self._choice)
        ):
            self._choice = None
            self._click_without_turning()

    def _click_without_turning(self) -> None:
        choices = self._usable_choices(turning=False)
        while self._may_click() and (choice := next(choices, None)):
            if self._is_posed_for(choice):
                self._click(choice)

    def _may_click(self) -> bool:
        is_rested = self._dig is None and self._runtime.tick >= self._rest_until
        return is_rested and self._pace.allows(len(self._sent.clicks))

    def _is_still_good(self, choice: Choice) -> bool:
        """A tick has passed since the aim, in which the server or the offer may have changed things."""
        order, plan, aim, viewpoint = choice
        if viewpoint != self.viewpoint or self._me.look != aim.look or not self._is_wanted(order):
            return False
        current = self.plan_for(order)
        if not isinstance(current, Plan) or (current.cells, current.items) != (plan.cells, plan.items):
            return False
        if current is not plan and not any(target[:2] == aim[:2] for target in current.targets):
            return False
        keep_clear = self.keep_clear if self._offered.get(order.position) == order else ()
        return (
            self._chooser.is_safe(plan, keep_clear)
            and is_in_sight(self._world, aim.eye, aim.point)
            and self._is_posed_for(choice)
        )

    def _is_posed_for(self, choice: Choice) -> bool:
        """Whether the sneak is right, and the server's head and eye height have had time to follow."""
        _, plan, aim, _ = choice
        if aim.sneak is not None and aim.sneak != self._me.sneaking:
            return False
        poses = list(self._poses)[-self._pace.turn_ticks(self._me.server_tick_rate) :]
        if any(
            crouched != poses[-1][1] for _, crouched in poses[0 if plan.gesture is Gesture.CAST else -2 :]
        ):
            return False
        return all(plan.comes_out_right(aim, yaw) for yaw in {yaw for yaw, _ in poses})

    def _click(self, choice: Choice) -> bool:
        order, plan, aim, _ = choice
        before = self._world.state_id(*order.position)
        stack = self._stack_for(plan)
        if plan.gesture is Gesture.DIG:
            self._items.hold_tool_for(self._world.registry.state(before))
        elif not plan.items:
            self._items.hold_nothing_usable()
        elif stack is None or not self._items.hold(stack) or self._is_used_up(stack):
            return False
        if self.before_click and self._offered.get(order.position) == order:
            self.before_click(order, plan)
        self._pace.clicked()
        self._busy_tick = self._runtime.tick
        if plan.gesture is Gesture.DIG:
            self._start_digging(Dig(order, plan, aim, before))
        else:
            self._right_click(choice, before, stack)
        self._swing()
        return True

    def _right_click(self, choice: Choice, before: int, stack: ItemStack | None) -> None:
        order, plan, aim, _ = choice
        click = self._record(order, plan, before)
        if stack and not self._me.is_creative and (plan.spends or stack.name.endswith("bucket")):
            click.spends = stack.name
        beyond = aim.clicked.step(aim.face)
        if (
            plan.gesture is Gesture.PLACE
            and aim.clicked == order.position
            and self._world.block_at(beyond) == AIR
        ):
            click.beyond = beyond
        if not order.use and self._world.registry.state(plan.expected).name.endswith("_sign"):
            self._signs.expect(order.position, order.sign, is_new=plan.gesture is Gesture.PLACE)
        self._sent.add(click)
        if plan.gesture is Gesture.CAST:
            self._context.send(UseItem(click.sequence, self._me.look))
        else:
            self._context.send(UseItemOn(aim.clicked, aim.face, aim.cursor, click.sequence))

    def _start_digging(self, dig: Dig) -> None:
        if digging_speed(self._context, dig.before) >= 1:
            self._finish_digging(dig, Action.START_DIGGING)
        else:
            self._dig = dig
            self._send_digging(dig, Action.START_DIGGING, self._context.next_sequence())

    def _go_on_digging(self, dig: Dig) -> None:
        # The server counts its own ticks.
        dig.progress += digging_speed(self._context, dig.before) * min(self._me.server_tick_rate / 19, 1.0)
        dig.ticks += 1
        self._swing()
        if dig.progress >= 1:
            self._dig, self._rest_until = None, self._runtime.tick + REST_TICKS + 1
            self._finish_digging(dig, Action.FINISH_DIGGING)

    def _finish_digging(self, dig: Dig, action: Action) -> None:
        click = self._record(dig.order, dig.plan, dig.before)
        click.extra_ticks = dig.ticks and dig.ticks + 10
        self._sent.add(click)
        self._send_digging(dig, action, click.sequence)

    def _stop_digging(self) -> None:
        if self._dig is not None:
            self._send_digging(self._dig, Action.ABORT_DIGGING, 0)
            self._dig = None

    def _send_digging(self, dig: Dig, action: Action, sequence: int) -> None:
        self._context.send(PlayerAction(action, dig.order.position, dig.aim.face, sequence))

    def _swing(self) -> None:
        if self._swung_tick != self._runtime.tick:
            self._swung_tick = self._runtime.tick
            self._context.send(Swing())

    def _record(self, order: Order, plan: Plan, before: int) -> SentClick:
        solver, runtime = self.solver, self._runtime
        lesson = solver.lessons.about(solver.book.family(plan.expected))
        sequence = self._context.next_sequence()
        return SentClick(
            order=order,
            plan=plan,
            before=before,
            lesson=lesson,
            sequence=sequence,
            tick=runtime.tick,
            time=runtime.now,
            is_offered=self._offered.get(order.position) == order,
        )

    def _settle(self, click: SentClick, fate: Fate) -> None:
        position = click.order.position
        actual = self._world.state_id(*position)
        result = judge(self.solver, click, fate, actual, is_own=position in self._unfinished)
        if result.outcome is not Outcome.PROGRESSED:
            self._unfinished.discard(position)
        elif result.placed:
            self._unfinished.add(position)
        if fate is Fate.STRAYED and click.beyond is not None:
            self._errands.append(_Errand(Order(click.beyond, None), self._runtime.tick + 4 * _ERRAND_TICKS))
        self._report(result, was_offered=click.is_offered)

    def _report(self, result: Result, *, was_offered: bool = False) -> None:
        order, is_final = result.order, result.outcome is not Outcome.PROGRESSED
        self._extend_errand(order)
        for errand in self._errands:
            if is_final and errand.order == order:
                errand.result = result
        self._errands = [errand for errand in self._errands if errand.result is None]
        is_offered = self._offered.get(order.position) == order
        if was_offered or is_offered:
            self._results.append(result)
        if is_offered and is_final:
            del self._offered[order.position]

    def _is_wanted(self, order: Order) -> bool:
        return self._offered.get(order.position) == order or any(
            each.order == order for each in self._errands
        )

    def _extend_errand(self, order: Order) -> None:
        for errand in self._errands:
            if errand.order == order:
                errand.deadline = self._runtime.tick + _ERRAND_TICKS
