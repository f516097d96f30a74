"""Which cells an undo may touch: those that hold what the job left, wherever its pistons have put that."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Generator
from typing import NamedTuple

from hodman import Ledger
from hodman.placement import Match, rulebook_for
from hodman.tasks import Purpose
from hodman.world import World
from hodman_features.builder.model.burial import buried
from hodman_features.builder.plan.tracks import piston_tracks
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos, Box, Face
from hodman_protocol.registry import Registry

_CELLS_A_SLICE = 1000


class Reversal(NamedTuple):
    # For each cell: what was there first, and what of the job's is there now.
    cells: dict[BlockPos, tuple[BlockState, BlockState]]
    # Cells that somebody has changed since, which stay as they are.
    changed: list[BlockPos]
    # All that the job changed, undone or not.
    touched: list[BlockPos]


def plan_reversal(world: World, ledger: Ledger) -> Generator[None, None, Reversal]:
    """Cells out of view are taken to be unchanged for now. Each is looked at again before it is broken."""
    registry, changes = world.registry, ledger.changes(but=Purpose.UNDO)
    tracks = piston_tracks(world, {cell: left for cell, (_, left) in changes.items()})
    cells, changed = dict[BlockPos, tuple[BlockState, BlockState]](), list[BlockPos]()
    # By name: the job's blocks that are gone from the tracks, and the cells there that have such a one.
    gone, strays = Counter[str](), defaultdict[str, list[tuple[BlockPos, BlockState, BlockState]]](list)
    everywhere = changes | dict.fromkeys(sorted(tracks - changes.keys()), (AIR, AIR))
    # An undo logs each dig as it begins, so only the world can say how far an interrupted one got.
    for count, (cell, (first, left)) in enumerate(everywhere.items(), 1):
        if not count % _CELLS_A_SLICE:
            yield
        # What only flowed there comes back by itself, or came from the job's own pour.
        first = AIR if first.name in ("water", "lava") and first.get("level", "0") != "0" else first
        found = world.block_at(cell)
        if (
            found is None
            or _is_still(left, found, registry)
            or (_may_be_disguised(world, cell, found) and ledger.last_placed(cell) == left)
        ):
            cells |= {cell: (first, left)} if cell in changes else {}
            continue
        gone[left.name] += cell in tracks and not left.is_air
        if _is_still(first, found, registry):
            continue
        if found.is_air and (cell in tracks or ledger.last_placed(cell) != left):
            cells[cell] = first, AIR
        elif cell in tracks and _is_head_of_ours(cell, found, tracks, changes.keys()):
            # It goes with its piston.
            cells |= {} if first.is_air else {cell: (first, AIR)}
        elif _is_filled_in(ledger.last_placed(cell), left, found):
            # An interrupted undo has plugged a fluid there, or put spoil in place of what it lacked.
            cells |= {cell: (first, found)} if first.is_air and cell in changes else {}
        elif cell in tracks:
            strays[found.name].append((cell, first, found))
        else:
            changed.append(cell)
    gone -= _dug_by_an_undo(world, ledger, tracks)
    for name, such in strays.items():
        # With more of them than it is short of, some are not the job's, and nobody can tell which.
        if len(such) <= gone[name]:
            cells |= {cell: (first, found) for cell, first, found in such}
        else:
            changed += (cell for cell, _, _ in such if gone[name] or cell in changes)
    return Reversal(cells, changed, [*changes, *cells])


def _dug_by_an_undo(world: World, ledger: Ledger, tracks: set[BlockPos]) -> Counter[str]:
    digs = {
        (each.at, each.before.name)
        for each in (ledger.actions() if tracks else ())
        if each.purpose is Purpose.UNDO and each.after.is_air and each.at in tracks
    }
    return Counter(name for cell, name in digs if (world.block_at(cell) or AIR).name != name)


def _is_head_of_ours(cell: BlockPos, found: BlockState, *ours: Container[BlockPos]) -> bool:
    return found.name == "piston_head" and any(
        cell.step(Face.named(found["facing"]).opposite) in each for each in ours
    )


def _is_filled_in(last: BlockState | None, left: BlockState, found: BlockState) -> bool:
    """By an earlier undo, with what it had."""
    return last is not None and last != left and last.name == found.name


def _may_be_disguised(world: World, cell: BlockPos, found: BlockState) -> bool:
    return not found.is_air and bool(buried(world.registry, world.read(Box(cell, cell).grown(1))).all())


def _is_still(block: BlockState, found: BlockState, registry: Registry) -> bool:
    """A door that was opened, a chest that joined another and a rail that turned are the same blocks."""
    if block.name not in registry.blocks:
        return False
    match = rulebook_for(registry).compare(registry.state_id(block), registry.state_id(found))
    is_adjusted = match is not Match.WRONG or block.name.endswith(("chest", "rail"))
    return match is Match.RIGHT or (found.name == block.name and is_adjusted)
