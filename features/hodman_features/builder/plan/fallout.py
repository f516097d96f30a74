"""What has to go with the blocks that a job digs, though it is no part of the job.

That is the rest of a tree, ground that would be left floating, sand that would fall and plants that would pop
off. Nothing that a player built is ever among it.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman.placement import rulebook_for
from hodman.terrain import Nature, leaves_orphaned_by, nature_at, nature_of, tree_at
from hodman.world import has_trait, state_in
from hodman_features.builder.model.blueprint import AIR_ID
from hodman_features.builder.model.sifting import Mask, StateTest, beside, pieces
from hodman_features.builder.model.site import Site, positions_in
from hodman_features.builder.plan.hindsight import Hindsight
from hodman_protocol.blocks import AIR
from hodman_protocol.geometry import FACES, BlockPos, Box, Face
from hodman_protocol.registry import Trait

# Ground that goes on so far below the site, or for so many blocks, is taken to be held up.
_BEDROCK_DEPTH, _LARGEST_PIECE = 32, 20_000
_MUSHROOMS, _MOULD = ("brown_mushroom", "red_mushroom"), ("podzol", "mycelium")
_IN_A_CROWN = (Nature.LEAVES, Nature.OPEN)
_HIGHEST_SHADE = 16
_CELLS_A_SLICE, _LEAVES_A_SLICE, _SMALL_LAYER = 48, 8, 2000


class Fallout(NamedTuple):
    cells: set[BlockPos]
    trees: int
    # The lowest block of each piece that would be left floating, as a player built on it.
    stranded: list[BlockPos]


def find_fallout(
    site: Site, view: Hindsight, dug: Mask, also: Iterable[BlockPos], is_taken: Callable[[BlockPos], bool]
) -> Generator[None, None, Fallout]:
    """`dug` marks cells of the site, and `also` has more outside it. `is_taken` cells are another job's."""
    cut = _Cut(site, view, dug, is_taken)
    fresh = yield from cut.edge()
    fresh += [cell for cell in also if cut.take(cell)]
    while fresh:
        known = set(cut.beyond)
        yield from cut.fell_trees(fresh)
        yield from cut.take_floating(fresh)
        yield from cut.take_leaves([*fresh, *(cut.beyond - known)])
        yield from cut.take_what_rests_on(fresh)
        fresh = sorted(cut.beyond - known)
    yield from cut.take_the_precarious()
    return Fallout(cut.beyond, cut.trees, cut.stranded)


@dataclass(eq=False)
class _Cut:
    """It contains the cells that go, and is a view of the world without them."""

    site: Site
    view: Hindsight
    dug: Mask
    is_taken: Callable[[BlockPos], bool]
    beyond: set[BlockPos] = field(default_factory=set)
    trees: int = 0
    stranded: list[BlockPos] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.registry = self.view.registry
        self._felled: set[BlockPos] = set()
        self._settled: set[BlockPos] = set()

    def __contains__(self, cell: object) -> bool:
        assert isinstance(cell, BlockPos)
        return cell in self.beyond or (cell in self.site.box and self.dug.item(self.site.cell_of(cell)))

    def state_id(self, x: int, y: int, z: int) -> int:
        return AIR_ID if BlockPos(x, y, z) in self else self.view.state_id(x, y, z)

    def take(self, cell: BlockPos) -> bool:
        is_new = cell not in self and self.site.block_at(cell) is None and not self.is_taken(cell)
        if is_new:
            self.beyond.add(cell)
        return is_new

    def edge(self) -> Generator[None, None, list[BlockPos]]:
        """The logs among the dug cells, and those that touch a block which is to stay and may not."""
        site, cells = self.site, []
        around_site, bedded = site.box.grown(1), (yield from self._bedded())
        is_block = StateTest(lambda state_id: nature_of(self.registry, state_id) is not Nature.OPEN)
        is_log = StateTest(lambda state_id: nature_of(self.registry, state_id) is Nature.LOG)
        for box in pieces(site):
            if (dug := self.dug[site.slices_of(box)]).any():
                grown = box.grown(1)
                around, inside = self.view.read(grown), site.box.overlap(grown) or box
                heights = np.arange(grown.low.y, grown.high.y + 1).reshape(-1, 1, 1)
                stays = is_block(around) & (heights >= bedded[around_site.slices_of(grown)[1:]])
                stays[grown.slices_of(inside)] &= ~self.dug[site.slices_of(inside)]
                cells += positions_in(dug & (beside(stays) | is_log(around[1:-1, 1:-1, 1:-1])), box.low)
                yield
        return cells

    def _bedded(self) -> Generator[None, None, NDArray[np.int64]]:
        """By column of the site and its rim: the height under which ground goes down without a gap."""
        site, box = self.site, self.site.box.grown(1)
        is_ground = StateTest(lambda state_id: nature_of(self.registry, state_id) is Nature.GROUND)
        lowest = max(site.box.low.y - _BEDROCK_DEPTH, self.view.min_y)
        is_whole = np.ones((box.size[2], box.size[0]), np.bool_)
        heights = np.full(is_whole.shape, lowest, np.int64)
        for y in range(lowest, site.box.high.y + 1):
            is_whole &= is_ground(self.view.read(Box(box.low._replace(y=y), box.high._replace(y=y))))[0]
            if y >= site.box.low.y:
                is_whole[1:-1, 1:-1] &= ~self.dug[y - site.box.low.y]
            if not is_whole.any():
                break
            heights += is_whole
            if is_whole.size > _SMALL_LAYER or not y % 8:
                yield
        return heights

    def fell_trees(self, cells: Iterable[BlockPos]) -> Generator[None, None, None]:
        for count, cell in enumerate(cells, 1):
            if nature_at(self.view, cell) is Nature.LOG and cell not in self._felled:
                tree = tree_at(self.view, cell)
                self.trees += tree is not None
                for log in tree.logs if tree else ():
                    self._felled.add(log)
                    self.take(log)
                    self._open_under(log)
                yield
            elif not count % (4 * _CELLS_A_SLICE):
                yield

    def take_leaves(self, cells: Iterable[BlockPos]) -> Generator[None, None, None]:
        wooden = (Nature.LOG, Nature.LEAVES)
        cut = [cell for cell in cells if nature_at(self.view, cell) in wooden and self._loses_log(cell)]
        by_place: dict[tuple[int, int], list[BlockPos]] = {}
        for cell in cut:
            by_place.setdefault((cell.x // _LEAVES_A_SLICE, cell.z // _LEAVES_A_SLICE), []).append(cell)
        for near in by_place.values():
            for leaves in leaves_orphaned_by(self.view, near, self):
                self.take(leaves)
            yield

    def take_floating(self, cells: Iterable[BlockPos]) -> Generator[None, None, None]:
        for count, cell in enumerate(cells, 1):
            for near in map(cell.step, FACES) if self._bears(self.view, cell) else ():
                if near not in self._settled and self._bears(self, near):
                    piece = yield from self._piece_at(near, after=True)
                    # What was floating before the job is none of its doing.
                    if piece and not (yield from self._piece_at(near, after=False)):
                        self._take_piece(piece)
                    else:
                        self._settled |= piece
            if not count % _CELLS_A_SLICE:
                yield

    def take_what_rests_on(self, cells: Iterable[BlockPos]) -> Generator[None, None, None]:
        book, view = rulebook_for(self.registry), self.view
        for count, cell in enumerate(cells, 1):
            for near in map(cell.step, FACES):
                if nature_at(view, near) is Nature.GROWTH and near not in self:
                    state_id = view.state_id(*near)
                    is_half = near.y != cell.y and state_in(view, cell).name == state_in(view, near).name
                    is_held = book.has_support(self, near, state_id) or not book.has_support(
                        view, near, state_id
                    )
                    if not is_held or (is_half and state_in(view, near).get("half")):
                        self.take(near)
            for loose in self._heap_on(cell):
                self.take(loose)
            if not count % _CELLS_A_SLICE:
                yield

    def take_the_precarious(self) -> Generator[None, None, None]:
        """The game generates some things where they cannot stay. They pop off at a change beside them."""
        kinds = [self.registry.blocks[name].state_ids[0] for name in (*_MUSHROOMS, "snow")]
        for box in (piece.grown(1) for piece in pieces(self.site)):
            for count, cell in enumerate(positions_in(np.isin(self.view.read(box), kinds), box.low), 1):
                around = map(cell.step, FACES)
                if self._is_precarious(cell) and any(n in self or self._is_to_be_built(n) for n in around):
                    self.take(cell)
                if not count % (4 * _CELLS_A_SLICE):
                    yield
            yield

    def _is_precarious(self, cell: BlockPos) -> bool:
        """Snow on ice, or a mushroom in daylight that does not grow on mould."""
        if state_in(self.view, cell).name == "snow":
            return not rulebook_for(self.registry).has_support(self.view, cell, self.view.state_id(*cell))
        is_shaded = any(self._bears(self, cell.step(Face.UP, up)) for up in range(1, _HIGHEST_SHADE))
        return not is_shaded and state_in(self, cell.step(Face.DOWN)).name not in _MOULD

    def _open_under(self, cell: BlockPos) -> None:
        """A limb in the next tree's crown can then be seen from the ground, and its drop falls clear."""
        while nature_at(self.view, cell := cell.step(Face.DOWN)) in _IN_A_CROWN and cell.y > self.view.min_y:
            if nature_at(self.view, cell) is Nature.LEAVES:
                self.take(cell)

    def _loses_log(self, cell: BlockPos) -> bool:
        wanted = self.site.block_at(cell)
        return wanted is None or wanted.name not in self.registry.block_tag("logs")

    def _is_to_be_built(self, cell: BlockPos) -> bool:
        """With something that could hold a rock up."""
        wanted = self.registry.complete(self.site.block_at(cell) or AIR)
        return wanted is not None and bool(self.registry.collision(self.registry.state_id(wanted)))

    def _heap_on(self, cell: BlockPos) -> list[BlockPos]:
        """Sand and gravel are taken from the top, so they stay if something lies on them."""
        heap, above = [], cell.step(Face.UP)
        while nature_at(self, above) is Nature.GROUND and has_trait(self, above, Trait.GRAVITY):
            heap.append(above)
            above = above.step(Face.UP)
        is_bare = nature_at(self, above) in (Nature.OPEN, Nature.GROWTH)
        return heap if heap and is_bare and not has_trait(self, above, Trait.WATER | Trait.LAVA) else []

    def _bears(self, view: _Cut | Hindsight, cell: BlockPos) -> bool:
        nature = nature_at(view, cell)
        is_solid = nature is Nature.MADE and not has_trait(view, cell, Trait.NO_COLLISION)
        return is_solid or nature in (Nature.GROUND, Nature.LOG)

    def _piece_at(self, start: BlockPos, *, after: bool) -> Generator[None, None, set[BlockPos]]:
        """All that hangs together with a block, if nothing holds it up. The search heads downwards."""
        view = self if after else self.view
        piece, waiting = {start}, [(start.y, start)]
        lowest = max(self.site.box.low.y - _BEDROCK_DEPTH, self.view.min_y)
        while waiting:
            y, cell = heapq.heappop(waiting)
            around = [cell.step(face) for face in FACES]
            is_held = any(near in self._settled or (after and self._is_to_be_built(near)) for near in around)
            if is_held or y <= lowest or len(piece) > _LARGEST_PIECE or not self.view.is_loaded(cell):
                if after:
                    self._settled |= piece
                return set()
            for near in around:
                if near not in piece and self._bears(view, near):
                    piece.add(near)
                    heapq.heappush(waiting, (near.y, near))
                    if not len(piece) % _CELLS_A_SLICE:
                        yield
        return piece

    def _take_piece(self, piece: set[BlockPos]) -> None:
        def is_wild(cell: BlockPos) -> bool:
            # Dug, it could leave water outside the site.
            if state_in(self.view, cell).name == "ice":
                return False
            nature = nature_at(self.view, cell)
            is_bare = all(nature_at(self, near) is not Nature.MADE for near in map(cell.step, FACES))
            return (nature is Nature.GROUND and is_bare) or tree_at(self.view, cell) is not None

        if all(map(is_wild, piece)):
            for cell in piece:
                self.take(cell)
            return
        self._settled |= piece
        if any(nature_at(self.view, cell) is Nature.GROUND for cell in piece):
            self.stranded.append(min(piece, key=lambda cell: (cell.y, cell)))
