"""Which cells do not stand right, and why."""

from __future__ import annotations

from collections.abc import Generator

import numpy as np

from hodman.world import UNKNOWN
from hodman_features.builder.model.options import Obstacles
from hodman_features.builder.model.problems import Kind, Problem, Problems, Reason, Why
from hodman_features.builder.model.sifting import StateTest, gather, mask_of, pieces
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import LastSeen, Status
from hodman_protocol.blocks import AIR
from hodman_protocol.geometry import FACES, BlockPos

ABSENT = (Status.MISSING, Status.UNSEEN, Status.BEYOND_HEIGHT)
AMISS = (Status.WRONG, Status.ADJUSTABLE, Status.UNSETTLED)

# The key of a cell that has a story of its own.
_SINGULAR = -1


def exceptions(state: BuildState, view: LastSeen) -> Generator[None, None, Problems]:
    """Every cell of the schematic that does not stand right."""
    problems = yield from unfinished(state, view, *ABSENT, *AMISS)
    problems.extend(state.signs.problems())
    problems.extend((yield from left_out(state)))
    if state.options.obstacles is Obstacles.CLEAR:
        problems.extend((yield from extra_blocks(state, view, only_owed=True)))
        problems.extend((yield from _unseen_air(state)))
    # It is on record before it is placed, and a mate may have been called away in between.
    problems.extend(
        Problem(at, block, Reason.SCAFFOLD)
        for at, block in state.ledger.scaffold.items()
        if view.state_id(*at) == UNKNOWN or state.guard.is_scaffold(view, at)
    )
    return problems


def unfinished(state: BuildState, view: LastSeen, *statuses: Status) -> Generator[None, None, Problems]:
    site, survey, problems = state.site, state.survey, Problems()
    parked = yield from mask_of(site, state.order.parked)
    is_asked_for = StateTest(lambda status: status in statuses)
    wants_block = StateTest(state.blueprint.is_block)

    def kind_of(key: int) -> Kind | None:
        status, index, found = key >> 32, key >> 16 & 0xFFFF, key & 0xFFFF
        why = None if key == _SINGULAR else _why_alike(state, view, status, index, found)
        return why and Kind(site.palette[index], *why)

    def kind_at(position: BlockPos) -> Kind:
        return Kind(site.block_at(position) or AIR, *_why(state, view, position))

    for box in pieces(site):
        where = site.slices_of(box)
        status, indices = survey.status[where].astype(np.uint16), site.grid[where]
        if (mask := is_asked_for(status) & wants_block(indices)).any():
            keys = status.astype(np.int64) << 32 | indices.astype(np.int64) << 16 | survey.found[where]
            is_replaced = (status == int(Status.WRONG)) & state.was_placed(box)
            keys[parked[where] | is_replaced] = _SINGULAR
            yield from gather(problems, mask, box.low, keys, kind_of, kind_at)
    return problems


def extra_blocks(
    state: BuildState, view: LastSeen, *, only_owed: bool = False
) -> Generator[None, None, Problems]:
    """`only_owed` leaves out scaffolding, which has a reason of its own."""
    site, survey, problems = state.site, state.survey, Problems()
    parked = yield from mask_of(site, state.order.parked)
    scaffold = yield from mask_of(site, state.ledger.scaffold if only_owed else ())

    def kind_of(found: int) -> Kind | None:
        return None if found == _SINGULAR else Kind(view.block_of(found), Reason.NOT_CLEARED)

    def kind_at(position: BlockPos) -> Kind:
        return Kind(view.block_at(position), *state.order.parked.get(position, Why(Reason.NOT_CLEARED)))

    for box in pieces(site):
        where = site.slices_of(box)
        if (mask := (survey.status[where] == int(Status.EXTRA)) & ~scaffold[where]).any():
            keys = np.where(parked[where], _SINGULAR, survey.found[where].astype(np.int32))
            yield from gather(problems, mask, box.low, keys, kind_of, kind_at)
    return problems


def left_out(state: BuildState) -> Generator[None, None, Problems]:
    site, reasons, problems = state.site, state.blueprint.left_out, Problems()
    is_left_out = StateTest(lambda index: index < len(reasons) and reasons[index])

    def kind_of(index: int) -> Kind:
        return Kind(site.palette[index], reasons[index] or Reason.SKIPPED)

    for box in pieces(site) if state.blueprint.left_out_count else ():
        indices = site.grid[site.slices_of(box)]
        yield from gather(problems, is_left_out(indices), box.low, indices, kind_of)
    return problems


def _unseen_air(state: BuildState) -> Generator[None, None, Problems]:
    """A cell is not known to be empty unless it was seen so."""
    site, ids, problems = state.site, state.blueprint.ids, Problems()
    wants_air = StateTest(lambda index: index < len(ids) and ids[index] == 0)
    boxes = [box for chunk in sorted(state.survey.unseen) for box in state.survey.slabs(chunk)]
    for box in boxes:
        indices = site.grid[site.slices_of(box)]
        yield from gather(
            problems, wants_air(indices), box.low, indices, lambda _: Kind(AIR, Reason.NOT_LOADED)
        )
    return problems


def _why_alike(state: BuildState, view: LastSeen, status: int, index: int, found: int) -> Why | None:
    """What holds for all such cells that the job has neither filled nor given up. None if that depends."""
    blueprint, block = state.blueprint, view.block_of(found)
    if status in (Status.UNSEEN, Status.BEYOND_HEIGHT):
        return Why(Reason.NOT_LOADED if status == Status.UNSEEN else Reason.OUT_OF_WORLD)
    if index in blueprint.optional:
        return Why(Reason.SKIPPED)
    if status == Status.UNSETTLED:
        return Why(Reason.MISPLACED, f"it is {block}")
    if status == Status.WRONG:
        return None if blueprint.has_same_item(index, found) else Why(Reason.IN_THE_WAY, block.name)
    if not blueprint.to_place[index]:
        return None
    return Why(Reason.NO_MATERIAL if index in state.order.lacking else Reason.NOT_BUILT)


def _why(state: BuildState, view: LastSeen, position: BlockPos) -> Why:
    status, index = state.survey.status_at(position), state.site.index_at(position)
    found, block = view.state_id(*position), view.block_at(position)
    if status not in (Status.UNSEEN, Status.BEYOND_HEIGHT) and index not in state.blueprint.optional:
        if (parked := state.order.parked.get(position)) is not None:
            return parked
        if status == Status.WRONG and state.guard.is_own(view, position):
            return Why(Reason.MISPLACED, f"it is {block}")
        if status == Status.WRONG and state.placements(position):
            return Why(Reason.UNSTABLE, f"{block.name} is there now")
        if status == Status.WRONG:
            return Why(Reason.IN_THE_WAY, block.name)
    return _why_alike(state, view, status, index, found) or _why_not_caused(state, view, position)


def _why_not_caused(state: BuildState, view: LastSeen, position: BlockPos) -> Why:
    """An upper half shares the fate of the lower one."""
    for cell in map(position.step, FACES):
        cause = state.blueprint.wanted(cell)
        is_cause = cause and position in state.blueprint.book.cells(cell, cause)
        if is_cause and state.survey.status_at(cell) != Status.RIGHT:
            return _why(state, view, cell)
    return Why(Reason.NOT_CAUSED, "another block should have made it")
