"""The water, lava and trees that are in a build's box or touch it."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass, field

import numpy as np

from hodman.terrain import Nature, nature_at, nature_of, tree_at
from hodman.world import World, state_in
from hodman_features.builder.model.sifting import Mask, StateTest, pieces
from hodman_features.builder.model.site import Site, positions_in
from hodman_features.schematics import Grid
from hodman_protocol.geometry import FACES, BlockPos, Box
from hodman_protocol.registry import Trait
from hodman_protocol.wording import counted

_FLUIDS = {"water": Trait.WATER, "lava": Trait.LAVA}
_CELLS_A_SLICE = 64


@dataclass
class Fluid:
    first: BlockPos
    inside: int = 0
    beside: int = 0


@dataclass
class Neighbours:
    fluids: dict[str, Fluid] = field(default_factory=dict)
    # The lowest log of each.
    trees: set[BlockPos] = field(default_factory=set)

    def summary(self) -> str:
        parts = [
            f"There is {name}: {each.inside:,} in the box, {each.beside:,} beside it (first at {each.first})."
            for name, each in self.fluids.items()
        ]
        if self.trees:
            touch = counted(len(self.trees), "tree touches", "trees touch")
            parts.append(f"{touch} it (first at {min(self.trees)}).")
        return " ".join(parts)


def find_neighbours(site: Site, world: World) -> Generator[None, None, Neighbours]:
    registry, found, wood = world.registry, Neighbours(), list[BlockPos]()
    traits = np.pad(registry.traits, (0, 1))
    is_wood = StateTest(lambda state_id: nature_of(registry, state_id) in (Nature.LOG, Nature.LEAVES))
    for box in pieces(Site.filled(site.box.grown(1), "air")):
        grid = world.read(box)
        is_other = _is_unasked(site, box, grid, world)
        for name, trait in _FLUIDS.items():
            if (cells := is_other & (traits.take(grid, mode="clip") & trait.value != 0)).any():
                y, z, x = np.argwhere(cells)[0].tolist()
                fluid = found.fluids.setdefault(name, Fluid(box.low.offset(x, y, z)))
                inside = int(cells[box.slices_of(part)].sum()) if (part := box.overlap(site.box)) else 0
                fluid.inside += inside
                fluid.beside += int(cells.sum()) - inside
        wood += positions_in(is_wood(grid) & is_other, box.low)
        yield
    seen: set[BlockPos] = set()
    for count, cell in enumerate(wood, 1):
        if (log := _log_of(world, cell)) is not None and log not in seen:
            tree = tree_at(world, log)
            seen |= tree.logs if tree else {log}
            found.trees.update([min(tree.roots)] if tree else ())
            yield
        elif not count % _CELLS_A_SLICE:
            yield
    return found


def _is_unasked(site: Site, box: Box, grid: Grid, world: World) -> Mask:
    """All but the cells that hold the very block which the schematic has there, such as its own pond."""
    is_unasked = np.ones(grid.shape, np.bool_)
    if part := box.overlap(site.box):
        known = (world.registry.complete(state) for state in site.palette)
        ids = np.array([*(world.registry.state_id(state) if state else -1 for state in known), -1])
        wanted = ids.take(site.grid[site.slices_of(part)], mode="clip")
        is_unasked[box.slices_of(part)] = grid[box.slices_of(part)] != wanted
    return is_unasked


def _log_of(world: World, cell: BlockPos) -> BlockPos | None:
    """Leaves know how far their nearest log is."""
    while nature_at(world, cell) is Nature.LEAVES:
        own = _steps_to_a_log(world, cell)
        cell = min(map(cell.step, FACES), key=lambda near: _steps_to_a_log(world, near))
        if _steps_to_a_log(world, cell) >= own:
            return None
    return cell


def _steps_to_a_log(world: World, cell: BlockPos) -> int:
    nature = nature_at(world, cell)
    return (
        int(state_in(world, cell)["distance"])
        if nature is Nature.LEAVES
        else 0
        if nature is Nature.LOG
        else 8
    )
