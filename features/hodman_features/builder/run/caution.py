"""Asks the model about each click of a job, as the world is at the time."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from functools import partial

from hodman.body import Order
from hodman.foresight import Effect, Fate, Forecast, Foresight, Memory, fluid_of
from hodman.placement import Plan
from hodman.tasks import Purpose
from hodman.world import Overlay
from hodman_features.builder.model.blueprint import AIR_ID
from hodman_features.builder.model.holders import may_hold_items
from hodman_features.builder.model.problems import Why
from hodman_features.builder.plan.breakers import Breakers, Need, find_breakers, may_need_breakers
from hodman_features.builder.plan.burial import under_the_lid
from hodman_features.builder.plan.dormancy import (
    comes_first,
    primed_by,
    ticks_of_signals,
    why_too_soon,
    would_push,
)
from hodman_features.builder.plan.findings import Finished
from hodman_features.builder.plan.floaters import Floaters
from hodman_features.builder.plan.harm import Harm, why_unsafe
from hodman_features.builder.plan.readings import Readings
from hodman_features.builder.plan.safe_way import First, SafeWay, Way
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.registry import Trait

# Somebody may put things into a container that was seen empty longer ago than this.
_EMPTY_SECONDS = 60.0
# In block updates.
_A_LONG_FORECAST, _UPDATES_A_TICK = 30, 400
# To recall a forecast and judge it takes this share of the time that working it out did.
_SHARE_TO_JUDGE = 0.2
# Beside a running machine the world never stands still for long enough. The rest is then done at one go.
_MOST_PUT_OFF = 20_000


class Doubt(Enum):
    MAY_HOLD_ITEMS = auto()


class Caution:
    def __init__(self, place: Workplace) -> None:
        # When each container was last seen to be empty.
        self.seen_empty: dict[BlockPos, float] = {}
        self._place, self._state = place, place.state
        self._world, self._me = place.bot.world, place.bot.me
        self._readings = Readings(self._state, self._world)
        self._floaters = Floaters(self._state, self._world)
        # The cells whose answer can depend on more than the blocks that touch them.
        self._touchy: set[BlockPos] = set()
        # What each click that needs breakers would leave, and the cells for which there are none.
        self._acts: dict[BlockPos, Mapping[BlockPos, int]] = {}
        self.unbreakable: set[BlockPos] = set()
        self._memory = Memory()
        # A tick, and the updates that it has had. By cell, those spent on forecasts that had to be put off.
        self._effort = -1, 0
        self._put_off: Counter[BlockPos] = Counter()
        self._floods: dict[BlockPos, int] = {}
        self._failed: dict[BlockPos, Mapping[BlockPos, Why]] = {}

    def way_to_dig(self, cell: BlockPos, failed: Mapping[BlockPos, Why]) -> Way | Doubt | Need:
        harm = self._harm()
        if not self._has_time_to_dig(cell, harm):
            return Need.TIME
        way, forecast = self._safe_way(harm, failed).to_dig(cell)
        if way is None and self._needs_breakers(cell, harm, forecast):
            return Need.BREAKERS
        if way is None:
            self._note_flood(cell, forecast)
        if failed:
            self._failed[cell] = failed
        self._note(cell, forecast.is_stirring or not self._me.is_creative)
        is_seen = self._place.bot.runtime.now - self.seen_empty.get(cell, -_EMPTY_SECONDS) < _EMPTY_SECONDS
        if not isinstance(way, Why) and may_hold_items(self._world, cell) and not is_seen:
            return Doubt.MAY_HOLD_ITEMS
        return way

    def way_to_place(self, plan: Plan, failed: Mapping[BlockPos, Why]) -> Why | First | Need | None:
        state, harm = self._state, self._harm()
        is_a_hopper = (
            not self._me.is_creative and self._world.registry.block_of(plan.expected).name == "hopper"
        )
        for cell in (
            *comes_first(state, plan.cells),
            *(() if self._me.is_creative else under_the_lid(state, plan.position)),
            *(() if self._me.is_creative else would_push(state, plan.position)),
            *(self._floaters.before(plan.position) if is_a_hopper else ()),
        ):
            if cell not in failed:
                return First(cell)
        forecast = harm.foresee_placing(plan.cells)
        if not self._has_time_for(plan.position, harm, forecast):
            return Need.TIME
        if self._needs_breakers(plan.position, harm, forecast):
            return Need.BREAKERS
        return self._why_not(plan.position, harm, forecast)

    async def find_breakers(self, cell: BlockPos, failed: Mapping[BlockPos, Why]) -> Breakers:
        """Without any, a click is judged as it is. A block counts for more than an item to be put back."""
        cells = self._acts.pop(cell)
        act = partial(Foresight.place, cells=cells, primed=primed_by(self._state, cells))
        search = find_breakers(self._state, Foresight(self._world, readings=self._readings), act, failed)
        if not (found := await self._place.bot.runtime.work(search)).out:
            self.unbreakable.add(cell)
        return found

    def _needs_breakers(self, cell: BlockPos, harm: Harm, forecast: Forecast) -> bool:
        if cell in self.unbreakable or not may_need_breakers(self._state, harm.sight, forecast):
            return False
        self._acts[cell] = forecast.act
        return True

    def why_not_poured(self, position: BlockPos, fluid: int) -> Why | Need | None:
        harm = self._harm()
        forecast = harm.foresee_placing({position: fluid})
        return (
            self._why_not(position, harm, forecast)
            if self._has_time_for(position, harm, forecast)
            else Need.TIME
        )

    def _why_not(self, position: BlockPos, harm: Harm, forecast: Forecast) -> Why | None:
        cells, registry = forecast.act, self._world.registry
        # Power reaches what is built later two cells off.
        gives_power = registry.traits.item(cells[position]) & Trait.SIGNAL_SOURCE
        self._note(position, forecast.is_stirring or bool(gives_power))
        effect = harm.of(forecast, digging=False)
        fluid = fluid_of(registry, cells[position])
        if effect is None and fluid is None:
            self._note_flood(position, forecast)
            return why_too_soon(self._state, self._world, forecast)
        if effect is None and fluid is not None and fluid.name == "lava":
            # What it would set alight may not be built yet.
            later = Foresight(self._world, Finished(self._state, self._world)).place(cells)
            is_allowed = position in self._state.options.allowed
            effect = next((each for each in later if each.fate is Fate.BURNT and not is_allowed), None)
        return None if effect is None else why_unsafe(position, effect, digging=False)

    def ticks_to_settle(self, clicked: Iterable[BlockPos]) -> int:
        """How long a fluid or a pulse will run after these clicks. A forecast starts from a world at rest."""
        return max((self._floods.pop(cell, 0) for cell in clicked), default=0) if self._floods else 0

    @property
    def is_tired(self) -> bool:
        """Whether this tick has had its share of long forecasts. What can wait is asked in the next."""
        return self._spent > _UPDATES_A_TICK

    @property
    def _spent(self) -> int:
        tick, effort = self._effort
        return effort if tick == self._place.bot.runtime.tick else 0

    def is_pondering(self, cell: BlockPos) -> bool:
        """Whether its last forecast had to be put off."""
        return cell in self._put_off

    def is_touchy(self, cell: BlockPos) -> bool:
        return cell in self._touchy

    def is_safe_now(self, order: Order, plan: Plan, feet: Vec3) -> bool:
        """Whether it is still safe once the clicks under way have landed, and for the bot where it stands."""
        harm = self._harm(self._place.body.hands.in_flight)
        if order.wanted is None:
            if not self._has_time_to_dig(order.position, harm):
                return False
            way, forecast = self._safe_way(harm, self._failed.get(order.position, {})).to_dig(order.position)
            is_harmless = way is None
        else:
            forecast = harm.foresee_placing(plan.cells)
            if not self._has_time_for(order.position, harm, forecast):
                return False
            is_harmless = not (
                harm.of(forecast, digging=False)
                or why_too_soon(self._state, harm.view, forecast)
                or self._needs_breakers(order.position, harm, forecast)
            )
        if is_harmless and (order.wanted is None or not fluid_of(self._world.registry, plan.expected)):
            self._note_flood(order.position, forecast)
        is_allowed = order.position in self._state.options.allowed
        return is_harmless and (
            self._me.is_creative or not forecast.danger_to(feet, takes_the_risk=is_allowed)
        )

    def side_effects(self, order: Order, plan: Plan) -> dict[BlockPos, int]:
        """The other cells that the click empties or makes a source of, for an undo to know of."""
        if order.position not in self._touchy:
            return {}
        sight, registry = self._harm().sight, self._world.registry
        if order.wanted is None:
            forecast = sight.dig(order.position, by_hand=not self._me.is_creative)
            return {effect.at: 0 for effect in _at_once(forecast) if effect.fate is Fate.POPPED}
        if fluid_of(registry, plan.expected) is None:
            return {}
        return {
            cell: state
            for cell, state in sight.place(plan.cells).changes.items()
            if cell not in plan.cells and (fluid := fluid_of(registry, state)) and fluid.is_source
        }

    def _harm(self, coming: Mapping[BlockPos, int] | None = None) -> Harm:
        view = Overlay(self._world, dict(coming)) if coming else None
        sight = Foresight(self._world, view, self._readings, self._memory)
        build_order = self._state.order
        return Harm(self._state, sight, is_clearing=build_order.clearing, staying=build_order.parked)

    def _safe_way(self, harm: Harm, failed: Mapping[BlockPos, Why]) -> SafeWay:
        place, by_hand = self._place, not self._me.is_creative
        scoops = by_hand and self._state.purpose is Purpose.UNDO
        return SafeWay(
            harm,
            by_hand=by_hand,
            has_bucket=lambda: scoops and not place.shortfall({"bucket": 1}),
            failed=failed,
        )

    def _note_flood(self, cell: BlockPos, forecast: Forecast) -> None:
        if ticks := max(forecast.ticks_of_flow, ticks_of_signals(self._state, forecast)):
            self._floods[cell] = ticks
        else:
            self._floods.pop(cell, None)

    def _has_time_to_dig(self, cell: BlockPos, harm: Harm) -> bool:
        if harm.is_clearing or not self._state.has_moving_parts:
            return True
        return self._has_time_for(cell, harm, harm.sight.dig(cell, by_hand=not self._me.is_creative))

    def _has_time_for(self, cell: BlockPos, harm: Harm, forecast: Forecast) -> bool:
        """Works on it for what is left of this tick's share."""
        known, spent, is_done = forecast.effort, self._spent, True
        share = max(_UPDATES_A_TICK - spent, _A_LONG_FORECAST)
        for _ in harm.ponder(forecast, digging=AIR_ID in forecast.act.values()):
            if forecast.effort - known >= share and self._put_off[cell] < _MOST_PUT_OFF:
                self._put_off[cell] += forecast.effort - known
                is_done = False
                break
        else:
            self._put_off.pop(cell, None)
        if forecast.effort > _A_LONG_FORECAST:
            effort = forecast.effort - known + int(_SHARE_TO_JUDGE * known * is_done)
            self._effort = self._place.bot.runtime.tick, spent + effort
        return is_done

    def _note(self, cell: BlockPos, is_touchy: bool) -> None:
        (self._touchy.add if is_touchy else self._touchy.discard)(cell)


def _at_once(forecast: Forecast) -> Iterator[Effect]:
    return itertools.takewhile(lambda effect: effect.tick == 0, forecast)
