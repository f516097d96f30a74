"""What stands in the way of a job, and how much of it clearing would break."""

from __future__ import annotations

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from hodman_features.builder.blockmap import BlockMap
from hodman_features.builder.board import Board
from hodman_features.builder.options import Obstacles
from hodman_features.builder.problems import Kind, Problem, Problems, Reason
from hodman_features.builder.sifting import Mask, StateTest, beside, gather, mask_of, pieces, singles
from hodman_features.builder.survey import LastSeen, Status
from hodman_features.schematics.schematic import OUTSIDE
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box


class Clearing(NamedTuple):
    # Blocks in cells where the schematic wants another.
    in_the_way: Problems
    # What clearing would break and what it would leave. Both are empty in the other modes.
    to_break: BlockMap
    spared: Problems


def plan_clearing(board: Board, view: LastSeen) -> Generator[None, None, Clearing]:
    site, survey = board.site, board.survey
    is_clearing = board.options.obstacles is Obstacles.CLEAR
    scaffold = yield from mask_of(
        site, (at for at in board.ledger.scaffold if board.guard.is_scaffold(view, at))
    )
    protected = yield from mask_of(site, board.options.protected)
    in_the_way, spared, doubts = Problems(), Problems(), _Doubts(board, view)
    broken, palette = np.full(site.grid.shape, OUTSIDE, np.uint16), dict[BlockState, int]()

    def kind_of(found: int) -> Kind:
        return Kind(view.block_of(found), Reason.IN_THE_WAY)

    for box in pieces(site):
        where = site.slices_of(box)
        status, found = survey.status[where], survey.found[where].copy()
        wrong = (status == int(Status.WRONG)) & ~scaffold[where]
        goes = wrong | (status == int(Status.EXTRA)) & ~scaffold[where]
        yield from gather(in_the_way, wrong, box.low, found, kind_of)
        if not (is_clearing and goes.any()):
            continue
        staying = []
        for cell in singles(goes & (doubts.within(box) | protected[where]), box.low):
            if cell is None:
                yield
            elif why := board.why_not_cleared(view, cell):
                staying.append(Problem(cell, view.block_at(cell), *why))
                goes[cell.y - box.low.y, cell.z - box.low.z, cell.x - box.low.x] = False
        spared.extend(staying)
        ids, which = np.unique(found[goes], return_inverse=True)
        numbers = [palette.setdefault(view.block_of(each), len(palette)) for each in ids.tolist()]
        broken[where][goes] = np.array(numbers, np.uint16)[which]
        yield
    return Clearing(in_the_way, BlockMap(site.origin, broken, list(palette)), spared)


class _Doubts:
    """Finds the cells that the guard must be asked about one by one. All others can simply be dug."""

    def __init__(self, board: Board, view: LastSeen) -> None:
        self._board, self._view = board, view
        book, ids, count = board.blueprint.book, board.blueprint.ids, view.registry.state_count

        def rests_on_something(state_id: int | None) -> bool:
            return (
                state_id is not None and state_id < count and bool(book.supports(BlockPos(0, 0, 0), state_id))
            )

        self._is_plain = StateTest(board.guard.is_plain)
        self._is_held_up = StateTest(rests_on_something)
        self._will_be_held_up = StateTest(lambda index: index < len(ids) and rests_on_something(ids[index]))

    def within(self, box: Box) -> Mask:
        site, around = self._board.site, self._view.read(box.grown(1))
        doubtful = ~self._is_plain(around[1:-1, 1:-1, 1:-1]) | beside(self._is_held_up(around))
        layers, *columns = site.slices_of(box)
        above = site.grid[layers.start + 1 : layers.stop + 1, *columns]
        doubtful[: len(above)] |= self._will_be_held_up(above)
        return doubtful | (self._board.options.only is not None)
