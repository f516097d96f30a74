"""Sends one click or dig, with the right thing in the hand."""

from __future__ import annotations

from collections import deque

from hodman.body.choosing import Choice, Chooser
from hodman.body.confirming import Confirmations, SentClick
from hodman.body.context import Context
from hodman.body.digs import REST_TICKS, Dig, digging_speed, efficiency_in_hand
from hodman.body.items import Items
from hodman.body.orders import Order
from hodman.body.signs import Signs
from hodman.placement import Gesture, Plan
from hodman_protocol.blocks import AIR
from hodman_protocol.geometry import Face
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import Action, PlayerAction, Swing, UseItem, UseItemOn

# A dig that is finished too early breaks by itself, this much after it should have.
_LATE_BREAK_TICKS = 10
# The server judges a whole dig by the speed at its end, and takes 0.7 of a block for all of it.
_BELIEVED = 0.8


class Clicker:
    def __init__(
        self, context: Context, items: Items, sent: Confirmations, signs: Signs, chooser: Chooser
    ) -> None:
        # The dig that is under way, during which there is no other click.
        self.dig: Dig | None = None
        self._context = context
        self._items = items
        self._sent = sent
        self._signs = signs
        self._chooser = chooser
        self._me, self._world, self._runtime = context.me, context.world, context.runtime
        self._rest_until = self._swung_tick = 0
        # Of the item that was in the hand in each of the last ticks.
        self._efficiencies: deque[int] = deque()

    def begin_tick(self, turn_ticks: int) -> None:
        self._efficiencies.append(efficiency_in_hand(self._context))
        while len(self._efficiencies) > turn_ticks:
            self._efficiencies.popleft()

    @property
    def is_ready(self) -> bool:
        return self.dig is None and not (self._items.vetoes.must_wait or self._must_keep_tool())

    def stack_for(self, plan: Plan) -> ItemStack | None:
        """Which of the plan's items the bot has."""
        return next(filter(self._items.can_hold, plan.items), None)

    def is_banned(self, plan: Plan) -> bool:
        """Whether the server keeps undoing the change to the item that this click needs."""
        if not self._items.vetoes.is_wary:
            return False
        block = self._world.block_at(plan.position) if plan.gesture is Gesture.DIG else None
        stack = self._items.tool_for(block) if block else self.stack_for(plan)
        return stack is not None and self._items.vetoes.is_banned(stack)

    def is_used_up(self, stack: ItemStack) -> bool:
        """Whether the clicks in flight take all that is left of the stack that would be in the hand."""
        spent, inventory = self._sent.spent[stack.name], self._context.inventory
        if not spent:
            return False
        held = inventory.held
        return spent >= (held.count if held and held.stacks_with(stack) else inventory.count(stack.name))

    def take_in_hand(self, plan: Plan) -> bool:
        """False if the click must wait."""
        return self._hold_for(plan) and not self._items.vetoes.must_wait

    def _hold_for(self, plan: Plan) -> bool:
        if plan.gesture is Gesture.DIG:
            if self._runtime.tick < self._rest_until:
                return False
            state_id = self._world.state_id(*plan.position)
            self._items.hold_tool_for(self._world.registry.state(state_id))
            return not self._efficiency_lags(state_id)
        if not plan.items:
            self._items.hold_nothing_usable()
        else:
            stack = self.stack_for(plan)
            return stack is not None and self._items.hold(stack) and not self.is_used_up(stack)
        return True

    def click(self, choice: Choice, *, is_offered: bool) -> None:
        order, plan, aim, _ = choice
        before = self._world.state_id(*order.position)
        if plan.gesture is Gesture.DIG:
            self._start_digging(Dig(order, plan, aim, before, is_offered))
        else:
            self._right_click(choice, self._record(order, plan, before, is_offered))
        if sent := self._sent.clicks.get(order.position):
            sent.is_aimed = self._me.looks(aim.look)
        self._swing()

    def go_on_digging(self, dig: Dig) -> None:
        # The server counts its own ticks.
        speed = digging_speed(self._context, dig.before) * min(self._me.server_tick_rate / 19, 1.0)
        dig.progress += speed
        dig.ticks, dig.last_speed = dig.ticks + 1, speed
        self._swing()
        if dig.progress >= 1 and speed * dig.ticks >= _BELIEVED:
            self.dig, self._rest_until = None, self._runtime.tick + REST_TICKS + 1
            self._finish_digging(dig, Action.FINISH_DIGGING)

    def stop_digging(self) -> None:
        if self.dig is not None:
            self._context.send(PlayerAction(Action.ABORT_DIGGING, self.dig.order.position, Face.DOWN, 0))
            self.dig = None

    def _efficiency_lags(self, state_id: int) -> bool:
        """The server may still count the last item's. It matters only if the block may break at once."""
        level = efficiency_in_hand(self._context)
        if self._me.is_creative or not self._context.quirks.efficiency_is_attribute:
            return False
        if not self._world.registry.block_of(state_id).hardness:
            return False
        if digging_speed(self._context, state_id) >= 1:
            return min(self._efficiencies, default=level) < level
        return max(self._efficiencies, default=level) > level

    def _must_keep_tool(self) -> bool:
        """After a lag spike a block breaks late, and drops only if its tool is still in the hand."""
        block_of = self._world.registry.block_of
        return any(
            each.extra_ticks and block_of(each.before).needs_tool for each in self._sent.clicks.values()
        )

    def _right_click(self, choice: Choice, click: SentClick) -> None:
        order, plan, aim, _ = choice
        if plan.items and not self._me.is_creative and (plan.spends or plan.items[0].name.endswith("bucket")):
            click.spends = plan.items[0].name
        if plan.gesture is Gesture.PLACE and aim.clicked == order.position:
            beyond = aim.clicked.step(aim.face)
            click.beyond = (
                beyond if self._world.block_at(beyond) == AIR and beyond not in self._sent.cells else None
            )
        if not order.use and self._world.registry.state(plan.expected).name.endswith("_sign"):
            self._signs.expect(order.position, order.sign, is_new=plan.gesture is Gesture.PLACE)
        click.displaced = self._items.vetoes.displaced
        self._sent.add(click)
        if plan.gesture is Gesture.CAST:
            self._context.send(UseItem(click.sequence, self._me.look))
        else:
            self._context.send(UseItemOn(aim.clicked, aim.face, aim.cursor, click.sequence))

    def _start_digging(self, dig: Dig) -> None:
        if digging_speed(self._context, dig.before) >= 1:
            self._finish_digging(dig, Action.START_DIGGING)
        else:
            self.dig = dig
            self._send_digging(dig, Action.START_DIGGING, self._context.next_sequence())

    def _finish_digging(self, dig: Dig, action: Action) -> None:
        click = self._record(dig.order, dig.plan, dig.before, dig.is_offered)
        click.extra_ticks = dig.ticks + _LATE_BREAK_TICKS if dig.ticks else 0
        self._sent.add(click)
        self._send_digging(dig, action, click.sequence)

    def _send_digging(self, dig: Dig, action: Action, sequence: int) -> None:
        self._context.send(PlayerAction(action, dig.order.position, dig.aim.face, sequence))

    def _swing(self) -> None:
        if self._swung_tick != self._runtime.tick:
            self._swung_tick = self._runtime.tick
            self._context.send(Swing())

    def _record(self, order: Order, plan: Plan, before: int, is_offered: bool) -> SentClick:
        solver = self._chooser.solver
        return SentClick(
            order=order,
            plan=plan,
            before=before,
            lesson=solver.lessons.about(solver.book.family(plan.expected)),
            sequence=self._context.next_sequence(),
            tick=self._runtime.tick,
            time=self._runtime.now,
            is_offered=is_offered,
        )
