"""Pits, caves and snares round a site: ground from which there is no walking back to the chests."""

from __future__ import annotations

from collections.abc import Generator

from hodman.terrain import Nature, nature_at
from hodman_features.builder.run.walk.search import AS_IT_STANDS, NODES_A_SLICE, Estimate, ScaffoldSearch
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Box

# Ground that goes on for further than this is taken for open country: below the chests, and on their level.
_WIDEST_PIT, _WIDEST_SNARE = 32, 7
_DEEPEST, _RIM, _BESIDE = 12, 4, 2
_HIGHEST_ROOF, _SAMPLE = 32, 32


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
            floor = yield from self._floor(cell, box := _box_round(cell, _WIDEST_SNARE))
            homes = [Box(chest, chest) for chest in surroundings.place.options.protected] or [
                surroundings.site
            ]
            is_astray = len(floor) == 1 or not any(_is_beside(floor, home) for home in homes)
            if is_astray and self._is_closed(floor, box):
                self.cells |= floor
                return True
        if cell in self._open:
            return False
        if self._is_roofed(cell) and self._is_site_open_to_the_sky():
            return (yield from self._finds_cave(cell))
        return cell.y < level and (yield from self._finds_pit(cell, level))

    def _finds_pit(self, start: BlockPos, level: int) -> Generator[None, None, bool]:
        """A ravine has no end in view, but leads up neither to the chests nor to the site."""
        box = _box_round(start, _WIDEST_PIT)
        floor = yield from self._floor(start, box)
        top = max(cell.y for cell in floor)
        if self._is_closed(floor, box):
            is_pit = top < level
        else:
            is_pit = top < min(level, self._surroundings.site.low.y - 1, box.high.y - _RIM)
            floor = floor if is_pit else {cell for cell in floor if cell.y >= start.y}
        (self.cells if is_pit else self._open).update(floor)
        return is_pit

    def _finds_cave(self, start: BlockPos) -> Generator[None, None, bool]:
        """However far it goes on, a cave that the job has broken into is no way to the chests."""
        surroundings, box = self._surroundings, _box_round(start, _WIDEST_PIT)
        floor = yield from self._floor(start, box)
        outside = sorted(
            cell for cell in floor if cell._replace(y=surroundings.site.low.y) not in surroundings.site
        )
        sample = outside[:: len(outside) // _SAMPLE + 1]
        is_dark = 2 * sum(map(self._is_roofed, sample)) > len(sample)
        chests = (Box(chest, chest) for chest in surroundings.place.options.protected)
        is_cave = is_dark and not any(_is_beside(floor, chest) for chest in chests)
        (self.cells if is_cave else self._open).update(floor)
        return is_cave

    def _is_roofed(self, cell: BlockPos) -> bool:
        world = self._surroundings.world
        return any(nature_at(world, cell.offset(0, up, 0)) is Nature.GROUND for up in range(2, _HIGHEST_ROOF))

    def _is_site_open_to_the_sky(self) -> bool:
        (x0, _, z0), (x1, y, z1) = self._surroundings.site.low, self._surroundings.site.high
        return not all(self._is_roofed(BlockPos(x, y - 1, z)) for x in (x0, x1) for z in (z0, z1))

    def _floor(self, start: BlockPos, box: Box) -> Generator[None, None, set[BlockPos]]:
        """What can be walked to once the scaffolding is gone."""
        surroundings = self._surroundings
        terrain = yield from surroundings.terrain(box, surroundings.bare())
        search = ScaffoldSearch(
            terrain, {terrain.index(start): 0.0}, AS_IT_STANDS, Estimate.towards(box, box), terrain.tolls
        )
        for count, _ in enumerate(search.visit(), 1):
            if not count % NODES_A_SLICE:
                yield
        return set(map(terrain.cell, search.done))

    def _is_closed(self, floor: set[BlockPos], box: Box) -> bool:
        inner = box.grown(-_RIM)
        return all(cell in inner and self._is_in_view(cell) for cell in floor)

    def _is_in_view(self, cell: BlockPos) -> bool:
        return all(self._surroundings.world.is_loaded(cell.step(face)) for face in HORIZONTAL_FACES)


def _box_round(start: BlockPos, radius: int) -> Box:
    return Box(start.offset(-radius, -_DEEPEST, -radius), start.offset(radius, _DEEPEST, radius))


def _is_beside(floor: set[BlockPos], box: Box) -> bool:
    near = box.grown(_BESIDE)
    return any(cell in near for cell in floor)
