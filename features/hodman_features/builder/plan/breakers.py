"""Which observers or pistons come out for a moment, so that the pulse of a click runs into nothing.

An observer cannot be placed after the rail that lies on it, and by then the pistons below it stand.
"""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from hodman.foresight import Fate, Forecast, Foresight
from hodman_features.builder.model.blueprint import AIR_ID
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.plan.dormancy import leakers, primed_by, spoilers
from hodman_features.builder.plan.harm import Harm
from hodman_protocol.geometry import FACES, BlockPos, Face
from hodman_protocol.registry import Trait

_MOST_BREAKERS, _MOST_TRIED, _MOST_LIFTS = 6, 10, 5
_SIGHT = 3


class Breakers(NamedTuple):
    """These blocks are dug first, and put back after the click."""

    cells: tuple[BlockPos, ...]


def find_breakers(
    state: BuildState, sight: Foresight, forecast: Forecast, failed: Container[BlockPos]
) -> Breakers | None:
    """None if none is needed or no few will do, as when the power that moves a piston would stay."""
    if state.order.clearing or not (forecast.is_stirring and state.has_moving_parts and _links(forecast)):
        return None
    chosen, cells = dict[BlockPos, int](), forecast.act
    while upset := _upset(state, sight.after(chosen), forecast):
        now = sight.after(chosen)
        links = (cell for cell in _links(forecast) if cell not in failed and _can_come_out(state, now, cell))
        ranked = sorted(links, key=lambda cell: -_openness(now, cell))[:_MOST_TRIED]
        trials = [
            (cell, after.place(cells, primed=primed_by(state, cells)), after)
            for cell in ranked
            for after in [now.after({cell: AIR_ID})]
        ]
        best = min(trials, key=lambda trial: _upset(state, trial[2], trial[1]), default=None)
        if best is None or _upset(state, best[2], best[1]) >= upset or len(chosen) == _MOST_BREAKERS:
            return None
        chosen[best[0]], forecast = AIR_ID, best[1]
    later = sight.after({**chosen, **forecast.changes})
    for cell in chosen:
        back = {cell: state.blueprint.wanted(cell) or AIR_ID}
        if _upset(state, later, later.place(back)):
            return None
        later = later.after(back)
    return Breakers(tuple(chosen)) if chosen else None


def _upset(state: BuildState, sight: Foresight, forecast: Forecast) -> int:
    is_harmful = Harm(state, sight, is_clearing=False).of(forecast, digging=AIR_ID in forecast.act.values())
    return len(spoilers(state, sight.view, forecast) + leakers(state, sight.view, forecast)) + bool(
        is_harmful
    )


def _links(forecast: Forecast) -> list[BlockPos]:
    observers = [each.at for each in forecast if each.fate is Fate.PULSED]
    pistons = [each.by for each in forecast if each.fate is Fate.FILLED and each.name == "piston_head"]
    return [cell for cell in dict.fromkeys(observers + pistons) if cell not in forecast.act]


def _can_come_out(state: BuildState, sight: Foresight, cell: BlockPos) -> bool:
    is_own = state.guard.is_own(sight.view, cell) and state.lifts[cell] < _MOST_LIFTS
    if not (is_own and _openness(sight, cell)):
        return False
    forecast = sight.dig(cell)
    if any(each.fate in (Fate.POPPED, Fate.FALLEN, Fate.FLOODED) for each in forecast):
        return False
    return not _upset(state, sight, forecast)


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
