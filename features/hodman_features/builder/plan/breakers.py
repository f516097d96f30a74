"""Which parts come out for a moment, so that the pulse of a click runs into nothing.

An observer cannot be placed after the rail that lies on it, and by then the pistons below it stand.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Generator, Iterator
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from hodman.foresight import Fate, Forecast, Foresight, fluid_in
from hodman.world import UNKNOWN, BlockView, has_trait, state_in
from hodman_features.builder.model.blueprint import AIR_ID
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.plan.borrowing import goes_back, has_lifts_left
from hodman_features.builder.plan.dormancy import leakers, spoilers
from hodman_features.builder.plan.harm import Harm
from hodman_protocol.geometry import FACES, BlockPos, Face
from hodman_protocol.registry import Trait

_MOST_BREAKERS, _MOST_TRIED = 6, 10
_SIGHT = 3

Act = Callable[[Foresight], Forecast]


class Breakers(NamedTuple):
    # The same cells, in the order of digging and in that of putting back.
    out: list[BlockPos]
    back: list[BlockPos]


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
) -> Generator[None, None, Breakers]:
    """None come out if no few will do, as when the power that moves a piston would stay."""
    forecast, now, chosen = act(sight), sight, list[list[BlockPos]]()
    upset = yield from _weigh(state, sight, forecast)
    while upset:
        best = None
        for cells in _candidates(state, now, forecast, failed):
            yield
            after = now.after(dict.fromkeys(cells, AIR_ID))
            trial = act(after)
            left = yield from _weigh(state, after, trial)
            if left < upset and (yield from _comes_out_quietly(state, now, cells)):
                best, upset = (cells, after, trial), left
            if not upset:
                break
        if best is None or len(chosen) == _MOST_BREAKERS:
            return Breakers([], [])
        cells, now, forecast = best
        chosen.append(cells)
    now, back = now.after(forecast.changes), [cell for cells in chosen for cell in reversed(cells)]
    for cell in back:
        yield
        placed = {cell: state.blueprint.wanted(cell) or AIR_ID}
        if (yield from _weigh(state, now, now.place(placed))):
            return Breakers([], [])
        now = now.after(placed)
    return Breakers([cell for cells in chosen for cell in cells], back)


def _candidates(
    state: BuildState, sight: Foresight, forecast: Forecast, failed: Container[BlockPos]
) -> Iterator[list[BlockPos]]:
    """Each in the order of digging. The block behind an observer comes out after what rests on it."""
    done = sight.after(forecast.act)

    def may_come_out(cells: list[BlockPos]) -> bool:
        return all(
            cell not in failed
            and cell not in forecast.act
            and _is_free(state, done.after(dict.fromkeys(cells[:count], AIR_ID)), cell)
            for count, cell in enumerate(cells)
        )

    links = [cell for cell in _links(forecast) if may_come_out([cell])]
    yield from ([cell] for cell in sorted(links, key=partial(_openness, sight), reverse=True)[:_MOST_TRIED])
    for cell in _conductors(sight, forecast)[:_MOST_TRIED]:
        cells = [*_resting_on(state, done.view, cell), cell]
        if may_come_out(cells) and all(_is_plain(state, done.view, each) for each in cells):
            yield cells


def _comes_out_quietly(
    state: BuildState, sight: Foresight, cells: list[BlockPos]
) -> Generator[None, None, bool]:
    for cell in cells:
        if (yield from _weigh(state, sight, sight.dig(cell))):
            return False
        sight = sight.after({cell: AIR_ID})
    return True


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


def _conductors(sight: Foresight, forecast: Forecast) -> list[BlockPos]:
    pulsed = dict.fromkeys(each.at for each in forecast if each.fate is Fate.PULSED)
    observers = ((cell, block) for cell in pulsed if (block := state_in(sight.view, cell)).name == "observer")
    behind = (cell.step(Face.named(block["facing"]).opposite) for cell, block in observers)
    return [cell for cell in behind if has_trait(sight.view, cell, Trait.FULL_CUBE)]


def _is_free(state: BuildState, sight: Foresight, cell: BlockPos) -> bool:
    """Whether it is the job's own, can be seen, and holds nothing up and no water in."""
    view = sight.view
    if not (state.guard.is_own(view, cell) and has_lifts_left(state, cell) and _openness(sight, cell)):
        return False
    return not (_resting_on(state, view, cell) or any(fluid_in(view, cell.step(face)) for face in FACES))


def _is_plain(state: BuildState, view: BlockView, cell: BlockPos) -> bool:
    state_id = view.state_id(*cell)
    return goes_back(state, cell, state_id) and state.furnishing.store_at(cell) is None


def _resting_on(state: BuildState, view: BlockView, cell: BlockPos) -> list[BlockPos]:
    return [
        near
        for near in map(cell.step, FACES)
        if view.state_id(*near) != UNKNOWN
        and cell in state.blueprint.book.supports(near, view.state_id(*near))
    ]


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
