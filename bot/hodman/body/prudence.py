"""What a single dig, placement or use may cause, where there is no site to say what belongs to whom."""

from __future__ import annotations

from collections.abc import Mapping

from hodman.body.context import Context
from hodman.body.orders import CannotPlace, Order
from hodman.foresight import Effect, Fate, Foresight, can_catch
from hodman.placement import Gesture, Match, Plan, Rulebook, rulebook_for
from hodman_protocol.geometry import BlockPos, Vec3


class Prudence:
    """Raises CannotPlace if the click would do harm wherever it is made from.

    Power, and what falls or pops off with a dug block, are taken to be what the caller wants.
    """

    def __init__(self, context: Context, order: Order, plan: Plan) -> None:
        world, cell = context.world, order.position
        self._deed, self._cell = order.describe(world.registry), cell
        self._is_mortal = by_hand = not context.me.is_creative
        self._digs, sight = order.wanted is None and not order.use, Foresight(world)
        if self._digs:
            self._forecast = sight.dig(cell, by_hand=by_hand)
        elif order.use:
            self._forecast = sight.use(cell)
        else:
            self._forecast = sight.place(_left_by(rulebook_for(world.registry), order, plan))
        drops = plan.gesture is Gesture.DIG and world.registry.block_of(world.state_id(*cell)).drops
        self._losses = sight.losses(cell) if by_hand and drops else []
        flooded = set()
        for effect in self._forecast:
            if self._is_harm(effect) or (effect.fate is Fate.POPPED and effect.at in flooded):
                raise self.refusal(str(effect))
            if effect.fate is Fate.FLOODED:
                flooded.add(effect.at)

    def why_not_from(self, feet: Vec3) -> str | None:
        if self._losses and not can_catch(feet, self._cell, self._losses):
            return str(self._losses[0])
        return self._forecast.danger_to(feet) if self._is_mortal else None

    def refusal(self, harm: str) -> CannotPlace:
        return CannotPlace(f"I won't {self._deed}: it would {harm}.")

    def _is_harm(self, effect: Effect) -> bool:
        if effect.fate is Fate.FLOODED:
            return effect.name == "lava" or (self._digs and effect.at != self._cell)
        # The hands refuse a click on the very block that something hangs on.
        is_knocked_down = effect.fate is Fate.KNOCKED_DOWN and effect.at not in self._forecast.act
        return is_knocked_down or effect.fate in (Fate.EXPLODED, Fate.BURNT, Fate.KINDLED, Fate.UNFORESEEN)


def _left_by(book: Rulebook, order: Order, plan: Plan) -> Mapping[BlockPos, int]:
    """After all of its clicks, as the last may be the one that pours the water or pulls the lever."""
    if order.wanted is not None and book.compare(order.wanted, plan.expected) is Match.ADJUSTABLE:
        return book.cells(order.position, order.wanted)
    return plan.cells
