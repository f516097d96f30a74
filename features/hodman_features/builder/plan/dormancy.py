"""Keeps a machine still while it is built: a click waits if pistons would leave things out of place."""

from __future__ import annotations

from hodman.foresight import Fate, Forecast
from hodman.placement import Match
from hodman.world import BlockView
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.model.state import MOST_TRIES, BuildState
from hodman_protocol.geometry import BlockPos

LIFTED = Why(Reason.NOT_BUILT, "it is out until its circuit is whole")
_STROKES = (Fate.FILLED, Fate.PUSHED)
_SELF_FEEDING = ("slime_block", "honey_block", "observer", "redstone_block")
_FITTING = (Match.RIGHT, Match.UNSETTLED, Match.ADJUSTABLE)


def why_too_soon(state: BuildState, view: BlockView, forecast: Forecast) -> Why | None:
    """A stroke that ends as the file has it, or that puts right as much as it spoils, may be made."""
    strokes = (each for each in forecast if each.name == "piston_head" and each.fate in _STROKES)
    if not forecast.is_stirring or not (pistons := list(dict.fromkeys(each.by for each in strokes))):
        return None
    # With the circuit whole, a door may be shut where the file has it open. Only what feeds itself runs off.
    if state.is_starting and not any(
        each.name in _SELF_FEEDING for each in forecast if each.fate in _STROKES
    ):
        return None
    blueprint, book, spoilt = state.blueprint, state.blueprint.book, 0
    for cell, after in forecast.changes.items():
        if (wanted := blueprint.wanted(cell)) is not None and cell not in forecast.act:
            # An empty cell is only waiting for its block.
            was, now = (
                book.compare(wanted, each) in _FITTING or (is_before and blueprint.is_empty(each))
                for each, is_before in ((view.state_id(*cell), True), (after, False))
            )
            is_head = blueprint.is_empty(after) and not blueprint.is_to_place(cell)
            spoilt += was - (now or is_head)
    if spoilt <= 0:
        return None
    state.would_move[next(iter(forecast.act))] = pistons
    return Why(Reason.TOO_SOON, f"the piston at {pistons[0]}")


def pistons_to_lift(state: BuildState, view: BlockView) -> set[BlockPos]:
    """The job's own, that keep a cell from being filled."""
    waiting = (cell for cell, why in state.order.parked.items() if why.reason is Reason.TOO_SOON)
    pistons = {piston for cell in waiting for piston in state.would_move.get(cell, ())}
    return {
        each for each in pistons if state.placements(each) < MOST_TRIES and state.guard.is_own(view, each)
    }
