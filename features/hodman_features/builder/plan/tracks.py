"""Where a job's pistons can have moved its blocks to, so that an undo still knows them for its own."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from hodman.world import BlockView, state_in
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import FACES, BlockPos, Face

_PISTONS, _STICKY = ("piston", "sticky_piston"), ("slime_block", "honey_block")
# A piston's twelve blocks, as they were laid and as they are now.
_MOST_LOADED = 24


def piston_tracks(view: BlockView, laid: Mapping[BlockPos, BlockState]) -> set[BlockPos]:
    """The cells that the pistons among these blocks reach, from where they were laid or have got to."""
    names = {block.name for block in laid.values() if not block.is_air}

    def loads_at(cell: BlockPos) -> list[BlockState]:
        return [each for each in (laid.get(cell, AIR), state_in(view, cell)) if each.name in names]

    pistons = [(cell, block["facing"]) for cell, block in laid.items() if block.name in _PISTONS]
    known, tracks = set(pistons), set[BlockPos]()
    for piston, facing in pistons:
        for cell in _track(piston, Face.named(facing), loads_at) - tracks:
            tracks.add(cell)
            if (found := state_in(view, cell)).name in _PISTONS and (cell, found["facing"]) not in known:
                pistons.append((cell, found["facing"]))
    return tracks


def _track(piston: BlockPos, way: Face, loads_at: Callable[[BlockPos], list[BlockState]]) -> set[BlockPos]:
    # Another piston may have brought a block before it, and taken that on since.
    cells, pulled_to, loaded = [piston.step(way), piston.step(way, 2)], set[BlockPos](), 0
    for cell in cells:
        if (loads := loads_at(cell)) and (loaded := loaded + 1) <= _MOST_LOADED:
            stuck = map(cell.step, FACES if any(each.name in _STICKY for each in loads) else ())
            moved = (cell.step(way), *filter(loads_at, stuck))
            cells += (each for each in moved if each != piston and each not in cells)
            pulled_to.add(cell.step(way.opposite))
    return {*cells, *pulled_to} - {piston}
