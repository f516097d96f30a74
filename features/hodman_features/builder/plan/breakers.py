"""Which observers or pistons come out for a moment, so that the pulse of a click runs into nothing.

An observer cannot be placed after the rail that lies on it, and by then the pistons below it stand.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Generator
from enum import Enum, auto
from functools import partial

from hodman.foresight import Fate, Forecast, Foresight, fluid_in
from hodman.world import UNKNOWN
from hodman_features.builder.model.blueprint import AIR_ID
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.plan.dormancy import leakers, spoilers
from hodman_features.builder.plan.harm import Harm
from hodman_protocol.geometry import FACES, BlockPos, Face
from hodman_protocol.registry import Trait

_MOST_BREAKERS, _MOST_TRIED, _MOST_LIFTS = 6, 10, 5
_SIGHT = 3

Act = Callable[[Foresight], Forecast]


class Need(Enum):
    # Blocks are dug first, and put back after the click. The search for them waits until it is next.
    BREAKERS = auto()
    # Its forecast is too long for this tick. Asked again in a later one, it goes on from where it got to.
    TIME = auto()


def may_need_breakers(state: BuildState, sight: Foresight, forecast: Forecast) -> bool:
    has_links = forecast.is_stirring and state.has_moving_parts and _links(forecast)
    return bool(has_links and not state.order.clearing and _upset(state, sight, forecast))


def find_breakers(
    state: BuildState, sight: Foresight, act: Act, failed: Container[BlockPos] = ()
) -> Generator[None, None, list[BlockPos]]:
    """Empty if no few will do, as when the power that moves a piston would stay."""
    forecast, now, chosen = act(sight), sight, list[BlockPos]()
    upset = yield from _weigh(state, sight, forecast)
    while upset:
        done = now.after(forecast.act)
        links = [cell for cell in _links(forecast) if cell not in failed and _is_free(state, done, cell)]
        best = None
        for cell in sorted(links, key=partial(_openness, now), reverse=True)[:_MOST_TRIED]:
            yield
            after = now.after({cell: AIR_ID})
            trial = act(after)
            left = yield from _weigh(state, after, trial)
            if left < upset and not (yield from _weigh(state, now, now.dig(cell))):
                best, upset = (cell, after, trial), left
            if not upset:
                break
        if best is None or len(chosen) == _MOST_BREAKERS:
            return []
        cell, now, forecast = best
        chosen.append(cell)
    now = now.after(forecast.changes)
    for cell in chosen:
        yield
        back = {cell: state.blueprint.wanted(cell) or AIR_ID}
        if (yield from _weigh(state, now, now.place(back))):
            return []
        now = now.after(back)
    return chosen


def _weigh(state: BuildState, sight: Foresight, forecast: Forecast) -> Generator[None, None, int]:
    yield from forecast.work_out()
    return _upset(state, sight, forecast)


def _upset(state: BuildState, sight: Foresight, forecast: Forecast) -> int:
    harm = Harm(state, sight, is_clearing=False).of(forecast, digging=AIR_ID in forecast.act.values())
    return len(spoilers(state, sight.view, forecast) + leakers(state, sight.view, forecast)) + bool(harm)


def _links(forecast: Forecast) -> list[BlockPos]:
    observers = [each.at for each in forecast if each.fate is Fate.PULSED]
    pistons = [each.by for each in forecast if each.fate is Fate.FILLED and each.name == "piston_head"]
    return [cell for cell in dict.fromkeys(observers + pistons) if cell not in forecast.act]


def _is_free(state: BuildState, sight: Foresight, cell: BlockPos) -> bool:
    """Whether it is the job's own, can be seen, and holds nothing up and no water in."""
    view, book = sight.view, state.blueprint.book
    if not (state.guard.is_own(view, cell) and state.lifts[cell] < _MOST_LIFTS and _openness(sight, cell)):
        return False
    return not any(
        fluid_in(view, near)
        or (view.state_id(*near) != UNKNOWN and cell in book.supports(near, view.state_id(*near)))
        for near in map(cell.step, FACES)
    )


def _openness(sight: Foresight, cell: BlockPos) -> int:
    """How far one can see from it past whole blocks. From above counts double."""
    total, traits = 0, sight.view.registry.traits
    for side in FACES:
        for steps in range(1, _SIGHT + 1):
            there = sight.view.state_id(*cell.step(side, steps))
            if there >= len(traits) or traits.item(there) & Trait.FULL_CUBE:
                break
            total += 1 + (side is Face.UP)
    return total
