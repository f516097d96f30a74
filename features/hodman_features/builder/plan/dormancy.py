"""Keeps a machine still while it is built: a click waits if pistons would leave things out of place."""

from __future__ import annotations

from collections.abc import Container, Mapping

from hodman.foresight import Fate, Forecast
from hodman.placement import Match
from hodman.world import BlockView, state_in
from hodman_features.builder.model.furnishing.pieces import FIRING
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.model.state import BuildState
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Face

LIFTED = Why(Reason.NOT_BUILT, "it is out until its circuit is whole")
_STROKES = (Fate.FILLED, Fate.PUSHED)
_SELF_FEEDING = ("slime_block", "honey_block", "observer", "redstone_block")
_FITTING = (Match.RIGHT, Match.UNSETTLED, Match.ADJUSTABLE)
_SIGNALS, _PULSE_TICKS, _LONGEST_SIGNAL_TICKS = (Fate.PULSED, Fate.POWERED), 2, 40
_PISTONS = ("piston", "sticky_piston")


def why_too_soon(state: BuildState, view: BlockView, forecast: Forecast) -> Why | None:
    if not (pistons := spoilers(state, view, forecast)):
        return None
    # With the circuit whole, a door may be shut where the file has it open. Only what feeds itself runs off.
    if state.is_starting and not any(
        each.name in _SELF_FEEDING for each in forecast if each.fate in _STROKES
    ):
        return None
    state.would_move[next(iter(forecast.act))] = pistons
    return Why(Reason.TOO_SOON, f"the piston at {pistons[0]}")


def spoilers(state: BuildState, view: BlockView, forecast: Forecast) -> list[BlockPos]:
    """The pistons that would move, unless they end as the file has it, or put right as much as they spoil."""
    strokes = (each for each in forecast if each.name == "piston_head" and each.fate in _STROKES)
    if not forecast.is_stirring or not (pistons := list(dict.fromkeys(each.by for each in strokes))):
        return []
    blueprint, book, spoilt = state.blueprint, state.blueprint.book, 0
    for cell, after in forecast.changes.items():
        if (wanted := blueprint.wanted(cell)) is None:
            continue
        # A head that goes in and out of an empty cell leaves it as it was.
        if after == (before := forecast.act.get(cell, view.state_id(*cell))):
            continue
        # An empty cell is only waiting for its block.
        was = book.compare(wanted, before) in _FITTING or blueprint.is_empty(before)
        is_head = blueprint.is_empty(after) and not blueprint.is_to_place(cell)
        spoilt += was - (book.compare(wanted, after) in _FITTING or is_head)
    pushed = [each for each in forecast if each.fate is Fate.PUSHED]
    drags_scaffolding = any(
        each.at in state.ledger.scaffold and each.at not in state.props for each in pushed
    )
    # Whether power that is carried to and fro comes to rest hangs on the order of updates within a tick.
    is_an_engine = not spoilt and any(each.name == "redstone_block" for each in pushed)
    return pistons if spoilt > 0 or drags_scaffolding or is_an_engine else []


def leakers(state: BuildState, view: BlockView, forecast: Forecast) -> list[BlockPos]:
    """The loaded droppers that would fire, and the loaded hoppers that would be let go."""
    if not (forecast.is_stirring and state.furnishing.stores):
        return []
    powered = dict.fromkeys(each.at for each in forecast if each.fate is Fate.POWERED)
    flow = state.furnishing.flow(view)
    return [
        cell
        for cell in powered
        if (store := state.furnishing.store_at(cell)) and any(store.known.slots) and cell not in forecast.act
        if (
            not flow.is_stopped(store)
            if store.name in FIRING
            else state_in(view, cell).get("enabled") == "false"
        )
    ]


def ticks_of_signals(state: BuildState, forecast: Forecast) -> int:
    """How long to wait afterwards. A part that went in sooner would catch the pulse."""
    effects = forecast if forecast.is_stirring and state.has_moving_parts else ()
    ends = [each.tick + _PULSE_TICKS for each in effects if each.fate in _SIGNALS and each.tick]
    return min(max(ends, default=0), _LONGEST_SIGNAL_TICKS)


def primed_by(state: BuildState, cells: Mapping[BlockPos, int]) -> list[BlockPos]:
    """The pistons that a block of redstone powers from above and aside, and that the file has at rest.

    They move at their next update, which is how a flying machine is parked.
    """
    return [
        piston
        for cell, placed in cells.items()
        if state.blueprint.registry.block_of(placed).name == "redstone_block"
        for piston in (cell.step(Face.DOWN).step(side) for side in (*HORIZONTAL_FACES, Face.DOWN))
        if (block := state.blueprint.block_at(piston)).name in _PISTONS and block["extended"] == "false"
    ]


def comes_first(state: BuildState, cells: Mapping[BlockPos, int]) -> list[BlockPos]:
    """What to fill before these, as a piston does not notice a block of redstone that it does not touch."""
    first = [cell for piston in primed_by(state, cells) for cell in (piston, *map(piston.step, FACES))]
    for cell, placed in cells.items():
        is_piston = state.blueprint.registry.block_of(placed).name in _PISTONS
        if is_piston and state.blueprint.block_at(cell).get("extended") == "true":
            above = (cell.step(Face.UP).step(side) for side in (*HORIZONTAL_FACES, Face.UP))
            first += (each for each in above if state.blueprint.block_at(each).name == "redstone_block")
    return [cell for cell in first if state.order.is_awaited(cell)]


def would_push(state: BuildState, load: BlockPos) -> list[BlockPos]:
    """The cells to come that rest on an observer, whose pulse goes straight to a piston behind this block.

    With those filled first, the piston need not come out. A walker often could not put it back.
    """
    blueprint, order = state.blueprint, state.order

    def is_at(cell: BlockPos, names: Container[str], facing: Face) -> bool:
        block = blueprint.block_at(cell)
        return block.name in names and block["facing"] == facing.label

    sides = FACES if state.has_moving_parts else ()
    pistons = (load.step(side) for side in sides if is_at(load.step(side), _PISTONS, side.opposite))
    return [
        watched
        for piston in pistons
        for side in FACES
        if is_at(observer := piston.step(side), ("observer",), side)
        if order.is_awaited(watched := observer.step(side)) and watched not in order.parked
        if observer in blueprint.book.supports(watched, blueprint.wanted(watched) or 0)
    ]


def pistons_to_lift(state: BuildState, view: BlockView) -> set[BlockPos]:
    """The job's own, that keep a cell from being filled."""
    waiting = (cell for cell, why in state.order.parked.items() if why.reason is Reason.TOO_SOON)
    pistons = {piston for cell in waiting for piston in state.would_move.get(cell, ())}
    return {each for each in pistons if state.has_tries_left(each) and state.guard.is_own(view, each)}
