"""Which furnishings the finished build will leave no way to click, and which of those a gap would serve."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from hodman.paths import hover_point
from hodman.placement import Plan, Viewpoint
from hodman.world import UNKNOWN, BlockView, World, has_trait, state_in
from hodman_features.builder.model.blueprint import TABLE_SIZE
from hodman_features.builder.model.furnishing.pieces import FIRING, Banner, Fixture, Piece, Portal, Store
from hodman_features.builder.model.options import why_unfit
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import Status
from hodman_features.builder.plan.outlook import click_for, click_to_put_up
from hodman_features.schematics import other_half
from hodman_protocol.geometry import FACES, BlockPos, Box, Face
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Trait

_AROUND, _MOST_STANCES = 7, 40
_DEEPEST_GAP, _MOST_GAPS = 3, 4
# The body comes to rest a little off the middle of its cell.
_REACH_MARGIN = 0.3
_MOVERS = ("observer", "piston", "piston_head", "slime_block", "honey_block")
GAP = Why(Reason.NOT_BUILT, "it is left open until what is behind it is seen to")


def find_buried(
    state: BuildState, world: World, reach: float, entity_reach: float
) -> Generator[None, None, None]:
    """Leave a gap for each such piece that has to wait, if plain blocks alone hide it. Mark the others."""
    furnishing, reach = state.furnishing, reach - _REACH_MARGIN
    wanted = np.zeros(TABLE_SIZE, np.uint16)
    wanted[: len(state.blueprint.ids)] = [each or 0 for each in state.blueprint.ids]
    for piece in furnishing.pieces:
        if piece.is_right or isinstance(piece, Banner):
            continue
        view = _Finished(state, world, wanted, Box(piece.cell, piece.cell).grown(_AROUND))
        plan = click_for(view, piece, None, entity_reach - _REACH_MARGIN)
        if isinstance(piece, Fixture) and not piece.needs()[1:]:
            plan = click_to_put_up(view, piece.figure, ItemStack(piece.name))
        has_to_wait = isinstance(piece, Portal) or piece.name in (*FIRING, "hopper")
        gaps = [[], *(sorted(_gaps(state, view, piece), key=len)[:_MOST_GAPS] if has_to_wait else ())]
        for gap in () if is_lidded(view, piece) else gaps:
            yield
            if view.allows(plan, reach, [*furnishing.gaps, *gap]):
                furnishing.gaps.update(gap)
                for cell in gap:
                    state.order.park(world, cell, GAP)
                break
        else:
            piece.is_buried = True
    early, flow = [piece for piece in furnishing.pieces if piece.is_buried], furnishing.flow(world)
    for piece in early:
        if not piece.is_early:
            outlets = flow.outlets(piece) if isinstance(piece, Store) else []
            near = [each for cell in _cells_of(piece) for each in Box(cell, cell).grown(1)]
            furnishing.hasten(piece, list(dict.fromkeys((*near, *outlets))))
            early += (store for cell in outlets for store in furnishing.stores_at(cell))
            early += [piece.vehicle] if isinstance(piece, Store) and piece.vehicle else []
    furnishing.knows_what_is_buried = True


def _gaps(state: BuildState, view: _Finished, piece: Piece) -> Iterator[list[BlockPos]]:
    """Straight ways in."""
    for start in (cell for cell in _cells_of(piece) if cell.y == piece.cell.y):
        for way in FACES:
            gap = []
            for cell in (start.step(way, steps) for steps in range(1, _DEEPEST_GAP + 1)):
                if not view.has(cell, Trait.AIR):
                    if not _can_wait(state, view, cell):
                        break
                    gap.append(cell)
                    yield list(gap)


def _can_wait(state: BuildState, view: _Finished, cell: BlockPos) -> bool:
    """Whether it is a block still to come, that nothing rests on, watches, runs through or sends power by."""
    if not state.blueprint.is_to_place(cell) or state.survey.status_at(cell) != Status.MISSING:
        return False
    registry, name = view.registry, state_in(view, cell).name
    conducts = not name.endswith("glass")
    if conducts and why_unfit(registry.blocks[name], registry, is_permanent=True):
        return False
    felt = Trait.WATER | Trait.LAVA | Trait.GRAVITY | (Trait.SIGNAL_SOURCE if conducts else 0)
    return not any(
        view.has(near, felt)
        or state_in(view, near).name.endswith(_MOVERS)
        or cell in state.blueprint.book.supports(near, view.state_id(*near))
        for near in map(cell.step, FACES)
    )


def _cells_of(piece: Piece) -> Iterable[BlockPos]:
    if isinstance(piece, Portal):
        return piece.cells
    return piece.figure.cells if isinstance(piece, Fixture) else [piece.cell]


def has_a_lid(piece: Piece) -> bool:
    return isinstance(piece, Store) and not piece.vehicle and piece.name.endswith(("chest", "shulker_box"))


def under_the_lid(state: BuildState, cell: BlockPos) -> list[BlockPos]:
    """A container still to come that a block in this cell would keep shut, and so from being filled."""
    store = state.furnishing.store_at(below := cell.step(Face.DOWN))
    return [below] if store and store.is_buried and has_a_lid(store) and state.order.is_awaited(below) else []


def is_lidded(view: BlockView, piece: Piece) -> bool:
    if not has_a_lid(piece):
        return False
    block = state_in(view, piece.cell)
    if block.name.endswith("shulker_box"):
        return not has_trait(view, piece.cell.step(Face.named(block["facing"])), Trait.NO_COLLISION)
    halves = filter(None, (piece.cell, other_half(piece.cell, block)))
    return any(has_trait(view, half.step(Face.UP), Trait.CONDUCTS_REDSTONE) for half in halves)


class _Finished:
    """A part of the world as it will be."""

    def __init__(self, state: BuildState, world: World, wanted: NDArray[np.uint16], box: Box) -> None:
        self.registry, self._box, site = world.registry, box, state.site
        ids = world.read(box).copy()
        ids[ids == UNKNOWN] = 0
        self._is_outside = np.ones(ids.shape, np.bool_)
        if part := box.overlap(site.box):
            indices, where = site.grid[site.slices_of(part)], box.slices_of(part)
            ids[where] = np.where(indices < len(site.palette), wanted.take(indices), ids[where])
            over = site.grid[site.slices_of(Box(part.low, part.high._replace(y=site.box.high.y)))]
            is_roofed = np.logical_or.accumulate(wanted.take(over)[::-1] > 0)[::-1]
            self._is_outside[where] = is_roofed[: len(indices)] == 0
        self._ids = ids

    def state_id(self, x: int, y: int, z: int) -> int:
        low = self._box.low
        return self._ids.item(y - low.y, z - low.z, x - low.x) if BlockPos(x, y, z) in self._box else UNKNOWN

    def has(self, cell: BlockPos, trait: Trait) -> bool:
        return has_trait(self, cell, trait)

    def allows(self, plan: Plan, reach: float, gaps: Iterable[BlockPos]) -> bool:
        whole, low = self._ids, self._box.low
        self._ids = whole.copy()
        for cell in filter(self._box.__contains__, gaps):
            self._ids[cell.y - low.y, cell.z - low.z, cell.x - low.x] = 0
        is_allowed = self._allows(plan, reach)
        self._ids = whole
        return is_allowed

    def _allows(self, plan: Plan, reach: float) -> bool:
        traits = self.registry.traits[self._ids]
        free = traits & int(Trait.NO_COLLISION | Trait.WATER | Trait.LAVA) == int(Trait.NO_COLLISION)
        free[:-1] &= free[1:].copy()
        reached, count = free & self._is_outside, 0
        while count != (count := int(np.count_nonzero(reached))):
            for axis in range(3):
                ahead, room = reached.swapaxes(0, axis), free.swapaxes(0, axis)
                ahead[1:] |= ahead[:-1] & room[1:]
                ahead[:-1] |= ahead[1:] & room[:-1]
        cells = np.argwhere(reached)[:, (2, 0, 1)] + self._box.low
        gaps = ((cells + np.array((0, 1, 0)) - plan.position) ** 2).sum(axis=1)
        order = np.argsort(gaps, kind="stable")[: np.count_nonzero(gaps <= (reach + 0.5) ** 2)]
        stances = (BlockPos(*row) for row in cells[order[:: 1 + len(order) // _MOST_STANCES]].tolist())
        return any(plan.aim(self, Viewpoint(hover_point(each), reach)) for each in stances)
