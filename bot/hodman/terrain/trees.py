"""Natural trees: a trunk on the ground, its limbs, and a crown of leaves that no player placed."""

from __future__ import annotations

import itertools
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from hodman.terrain.nature import Nature, nature_at
from hodman.world import BlockView, has_trait, state_in
from hodman_protocol.geometry import FACES, BlockPos, Face
from hodman_protocol.registry import Trait

# Leaves live within this many steps of a log.
_LEAF_REACH = 6
# A post that ends under another tree's crown touches one leaf, and the smallest tree five.
_SMALLEST_CROWN = 4
_LARGEST_LIMB = 160
_LOWEST_LIMB = 2
_THICK = ("dark_oak_log", "pale_oak_log", "spruce_log", "jungle_log")
_AROUND = tuple(offset for offset in itertools.product((-1, 0, 1), repeat=3) if any(offset))


class Tree(NamedTuple):
    # The lowest log of the trunk. A thick trunk has four.
    roots: frozenset[BlockPos]
    logs: frozenset[BlockPos]

    def leaves(self, view: BlockView) -> set[BlockPos]:
        """Those that would decay without it."""
        return leaves_orphaned_by(view, self.logs, self.logs)


def tree_at(view: BlockView, cell: BlockPos) -> Tree | None:
    """The tree that the log there is part of. None for anything else, such as a log of a cabin."""
    if nature_at(view, cell) is not Nature.LOG:
        return None
    name = state_in(view, cell).name
    if root := _root_under(view, cell, name):
        return _tree_on(view, root, name)
    _, roots = _limb(view, cell, name)
    trees = (_tree_on(view, root, name) for root in sorted(roots))
    return next((tree for tree in trees if tree and cell in tree.logs), None)


def leaves_orphaned_by(view: BlockView, cut: Iterable[BlockPos], gone: Container[BlockPos]) -> set[BlockPos]:
    """The natural leaves round `cut` that no log would keep alive once all of `gone` is empty."""
    logs, leaves = view.registry.block_tag("logs"), view.registry.block_tag("leaves")

    def spread(starts: Iterable[BlockPos], steps: int) -> set[BlockPos]:
        reached, edge = set[BlockPos](), set(starts)
        for _ in range(steps):
            beside = {near for cell in edge for near in map(cell.step, FACES)} - reached
            edge = {near for near in beside if near not in gone and state_in(view, near).name in leaves}
            reached |= edge
        return reached

    at_risk = spread(cut, _LEAF_REACH)
    crowns = at_risk | spread(at_risk, _LEAF_REACH - 1)
    beside = {near for cell in crowns for near in map(cell.step, FACES)} - crowns
    # What is out of view may be a log.
    standing = (
        near
        for near in beside
        if near not in gone
        and (view.state_id(*near) >= view.registry.state_count or state_in(view, near).name in logs)
    )
    return {
        cell for cell in at_risk - spread(standing, _LEAF_REACH) if nature_at(view, cell) is Nature.LEAVES
    }


def _tree_on(view: BlockView, root: BlockPos, name: str) -> Tree | None:
    roots = _square_with(view, root, name) if name in _THICK else {root}
    trunk = {cell for each in roots for cell in _column(view, each, name)}
    logs, seen = set(trunk), set(trunk)
    for start in sorted(near for cell in trunk for near in _around(cell)):
        if start not in seen and state_in(view, start).name == name and not _root_under(view, start, name):
            limb, _ = _limb(view, start, name)
            seen |= limb
            if _has_grown(view, limb, root):
                logs |= limb
    return Tree(frozenset(roots), frozenset(logs)) if _leaves_on(view, logs) >= _SMALLEST_CROWN else None


def _has_grown(view: BlockView, limb: set[BlockPos], root: BlockPos) -> bool:
    """A beam or a wall that leans on a tree starts low, or is joined to something built."""
    beside = (near for cell in limb for near in map(cell.step, FACES))
    return (
        len(limb) < _LARGEST_LIMB
        and min(cell.y for cell in limb) >= root.y + _LOWEST_LIMB
        and _leaves_on(view, limb) > 0
        and not any(_is_built(view, near) for near in beside)
    )


def _is_built(view: BlockView, cell: BlockPos) -> bool:
    is_solid = nature_at(view, cell) is Nature.MADE and has_trait(view, cell, Trait.SOLID)
    return is_solid and state_in(view, cell).name not in ("bee_nest", "creaking_heart")


def _limb(view: BlockView, start: BlockPos, name: str) -> tuple[set[BlockPos], set[BlockPos]]:
    """The logs that hang together with this one and stand on no ground, and the roots that they lead to."""
    limb, roots, waiting = {start}, set[BlockPos](), [start]
    while waiting and len(limb) < _LARGEST_LIMB:
        for near in _around(waiting.pop()):
            if near not in limb and state_in(view, near).name == name:
                if root := _root_under(view, near, name):
                    roots.add(root)
                else:
                    limb.add(near)
                    waiting.append(near)
    return limb, roots


def _root_under(view: BlockView, cell: BlockPos, name: str) -> BlockPos | None:
    while state_in(view, below := cell.step(Face.DOWN)).name == name:
        cell = below
    is_upright = state_in(view, cell).name == name and state_in(view, cell)["axis"] == "y"
    return cell if is_upright and nature_at(view, below) is Nature.GROUND else None


def _square_with(view: BlockView, root: BlockPos, name: str) -> set[BlockPos]:
    for dx, dz in itertools.product((-1, 1), repeat=2):
        square = {root.offset(x, 0, z) for x in (0, dx) for z in (0, dz)}
        if all(_root_under(view, cell, name) == cell for cell in square):
            return square
    return {root}


def _column(view: BlockView, cell: BlockPos, name: str) -> Iterator[BlockPos]:
    while state_in(view, cell).name == name:
        yield cell
        cell = cell.step(Face.UP)


def _leaves_on(view: BlockView, logs: Iterable[BlockPos]) -> int:
    return sum(nature_at(view, cell.step(face)) is Nature.LEAVES for cell in logs for face in FACES)


def _around(cell: BlockPos) -> Iterator[BlockPos]:
    return (cell.offset(*offset) for offset in _AROUND)
