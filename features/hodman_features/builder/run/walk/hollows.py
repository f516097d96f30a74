"""Pits, caves and snares round a site: ground from which there is no walking back to the chests."""

from __future__ import annotations

from collections.abc import Generator

from hodman_features.builder.run.walk.search import AS_IT_STANDS, NODES_A_SLICE, Estimate, ScaffoldSearch
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Box

# Ground that goes on for further than this is taken for open country: below the chests, and on their level.
_WIDEST_PIT, _WIDEST_SNARE = 32, 7
_DEEPEST, _RIM, _BESIDE = 12, 4, 2


class Hollows:
    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings = surroundings
        # Those found so far.
        self.cells: set[BlockPos] = set()
        self._open: set[BlockPos] = set()

    def forget(self) -> None:
        self.cells.clear()

    def finds_new(self, cell: BlockPos) -> Generator[None, None, bool]:
        """Whether the cell turns out to be in a hollow that was not known."""
        surroundings, level = self._surroundings, self._surroundings.ground_y - 1
        if cell in self.cells:
            return False
        if cell == surroundings.me.position.block:
            floor = yield from self._closed_floor(cell, _WIDEST_SNARE)
            homes = [Box(chest, chest) for chest in surroundings.place.options.protected] or [
                surroundings.site
            ]
            if floor and (len(floor) == 1 or not any(_is_beside(floor, home) for home in homes)):
                self.cells |= floor
                return True
        if cell.y >= level or cell in self._open:
            return False
        floor = yield from self._closed_floor(cell, _WIDEST_PIT)
        is_hollow = bool(floor) and all(each.y < level for each in floor)
        (self.cells if is_hollow else self._open).update(floor)
        return is_hollow

    def _closed_floor(self, start: BlockPos, radius: int) -> Generator[None, None, set[BlockPos]]:
        """What can be walked to once the scaffolding is gone. Empty if there is no end to it in view."""
        surroundings = self._surroundings
        box = Box(start.offset(-radius, -_DEEPEST, -radius), start.offset(radius, _DEEPEST, radius))
        terrain = yield from surroundings.terrain(box, surroundings.bare())
        search = ScaffoldSearch(
            terrain, {terrain.index(start): 0.0}, AS_IT_STANDS, Estimate.towards(box, box), terrain.tolls
        )
        for count, _ in enumerate(search.visit(), 1):
            if not count % NODES_A_SLICE:
                yield
        floor, inner = set(map(terrain.cell, search.done)), box.grown(-_RIM)
        if all(cell in inner and self._is_in_view(cell) for cell in floor):
            return floor
        if radius == _WIDEST_PIT:
            self._open.update(cell for cell in floor if cell.y >= start.y)
        return set()

    def _is_in_view(self, cell: BlockPos) -> bool:
        return all(self._surroundings.world.is_loaded(cell.step(face)) for face in HORIZONTAL_FACES)


def _is_beside(floor: set[BlockPos], box: Box) -> bool:
    near = box.grown(_BESIDE)
    return any(cell in near for cell in floor)
