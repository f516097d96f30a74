"""What the rest of a job needs, in the order that it will be needed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Mapping

import numpy as np
from numpy.typing import NDArray

from hodman_features.builder.agenda import TILE
from hodman_features.builder.board import Board
from hodman_features.builder.options import Obstacles
from hodman_features.builder.report import Reason
from hodman_features.builder.survey import Status
from hodman_features.builder.workplace import Workplace
from hodman_features.schematics import cost
from hodman_protocol.geometry import BlockPos

# The order is worked out tile by tile for somewhat more than a full inventory, and by layers after that.
_FORESEEN_CELLS = 3000


def remaining_bill(board: Board) -> Counter[str]:
    """Without what the owner has skipped."""
    bill = _rest_of_begun(board)
    for y, layer in enumerate(board.site.grid):
        indices = layer[_unbuilt(board, slice(y, y + 1))[0]]
        bill += _bill(board, indices[~np.isin(indices, list(board.blueprint.optional))])
    return bill


def can_afford_redo(place: Workplace, position: BlockPos) -> bool:
    """Glass, a campfire and the like do not drop themselves, so a second try takes a spare."""
    block = place.bot.world.block_at(position)
    kind = place.bot.world.registry.blocks[block.name] if block else None
    if kind is None or kind.item is None or kind.item in kind.drops or place.bot.me.is_creative:
        return True
    return not place.supply.shortfall(place, {kind.item: remaining_bill(place.board)[kind.item] + 1})


def needs(board: Board, band: int, start: BlockPos) -> Generator[None, None, list[tuple[str, int]]]:
    grid = board.site.grid
    _, z, x = board.site.cell_of(start)
    here, foreseen = (z // TILE, x // TILE), 0
    listed = list(_rest_of_begun(board).items())
    for y in range(0, len(grid), band):
        layers = slice(y, y + band)
        unbuilt = _unbuilt(board, layers)
        tiles = (
            {(z, x) for z, x in (np.argwhere(unbuilt.any(axis=0)) // TILE).tolist()}
            if foreseen < _FORESEEN_CELLS
            else set()
        )
        while tiles and foreseen < _FORESEEN_CELLS:
            here = min(tiles, key=lambda tile: (np.hypot(tile[0] - here[0], tile[1] - here[1]), tile))
            tiles.remove(here)
            where = slice(None), *(slice(index * TILE, (index + 1) * TILE) for index in here)
            indices = grid[layers][where][unbuilt[where]]
            listed += _bill(board, indices).items()
            foreseen += len(indices)
            unbuilt[where] = False
            yield
        listed += _bill(board, grid[layers][unbuilt]).items()
        yield
    return listed


async def restock(place: Workplace, band: int, first: str | None, start: BlockPos | None) -> None:
    """Make a trip, and take the cells whose materials cannot be had off the agenda."""
    board, bot = place.board, place.bot
    listed = await bot.runtime.work(needs(board, band, start or bot.me.position.block))
    lacking = await place.supply.restock(place, [(first, 1), *listed] if first else listed)
    place.doing = ""
    indices = {index for index, items in enumerate(board.blueprint.costs) if _is_held_up(items, lacking)}
    if indices != board.agenda.lacking:
        board.agenda.lacking = indices
        await bot.runtime.work(board.agenda.relist(bot.world))


def _is_held_up(items: Mapping[str, int], lacking: frozenset[str]) -> bool:
    # A waterlogged block can be built dry for now.
    return not lacking.isdisjoint(items.keys() - {"water_bucket"} or items)


def _unbuilt(board: Board, layers: slice) -> NDArray[np.bool_]:
    status = board.survey.status[layers]
    unbuilt: NDArray[np.bool_] = (status == int(Status.MISSING)) | (status == int(Status.UNSEEN))
    if board.options.obstacles is Obstacles.CLEAR:
        unbuilt |= status == int(Status.WRONG)
    for position, why in board.agenda.parked.items():
        y, z, x = board.site.cell_of(position)
        if layers.start <= y < layers.stop and why.reason in (
            Reason.REFUSED,
            Reason.PROTECTED,
            Reason.UNSTABLE,
        ):
            unbuilt[y - layers.start, z, x] = False
    return unbuilt


def _rest_of_begun(board: Board) -> Counter[str]:
    """Second slabs, further candles, and the water for blocks that were placed dry."""
    blueprint, bill = board.blueprint, Counter[str]()
    for position, actual in board.survey.begun.items():
        index = board.site.index_at(position)
        if board.survey.status_at(position) == Status.ADJUSTABLE and index not in blueprint.optional:
            spent = cost(blueprint.registry.state(actual), blueprint.registry)
            bill += Counter(blueprint.costs[index]) - Counter(spent)
    return bill


def _bill(board: Board, indices: NDArray[np.uint16]) -> Counter[str]:
    bill: Counter[str] = Counter()
    # In the order that they first come up.
    kinds, firsts, counts = np.unique(indices, return_index=True, return_counts=True)
    for _, index, count in sorted(zip(firsts.tolist(), kinds.tolist(), counts.tolist(), strict=True)):
        for item, each in board.blueprint.costs[index].items():
            bill[item] += each * count
    return bill
