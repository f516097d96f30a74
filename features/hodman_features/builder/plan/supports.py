"""The cheapest row of blocks that gives a floating cell a face to be placed against."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Collection, Generator, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from hodman.foresight import Foresight, Loss, Peril, can_catch, fluid_in, fluid_of
from hodman.paths import can_stay
from hodman.world import World
from hodman_features.builder.model.blueprint import Blueprint
from hodman_features.builder.model.order import rows_in
from hodman_protocol.geometry import FACES, BlockPos, Box, Face
from hodman_protocol.registry import Trait

_MOST_CELLS = 400
_CLEAR_SIGHT = 2
# In place of a taller pillar, a beam may lead to a block this far off. Its search heads straight there.
_LONGEST_BEAM, _EAGERNESS = 24, 8
# A block of the build costs next to nothing, as it has to be placed anyway.
_OWN, _IN_AIR, _IN_BUILD, _IN_WATER = 1, 4, 5, 12
# Its drop may burn, so it is for a cell in a lava pool that has no other face.
_IN_LAVA = 60
_A_CATCH, _A_HOLE = 20, 9


class Prop(NamedTuple):
    position: BlockPos
    # False for a block of the build that is placed ahead of its turn.
    temporary: bool


def can_be_caught(cell: BlockPos, losses: Iterable[Loss]) -> bool:
    """Whether the drop could at worst land on a hopper, and not before the bot has had time to pick it up."""
    return all(loss.peril is Peril.HOPPER and not loss.is_at_once(cell) for loss in losses)


class SupportFinder:
    def __init__(
        self,
        world: World,
        blueprint: Blueprint,
        may_go_early: Callable[[BlockPos], bool],
        barred: Collection[BlockPos],
        *,
        drops: bool = False,
        is_a_hole: Callable[[BlockPos], bool] = lambda _: False,
        serves: Mapping[BlockPos, int] | None = None,
    ) -> None:
        """`serves` is what the click leaves, which is there by the time that the row is dug."""
        self._sight, self._drops, self._is_a_hole = Foresight(world), drops, is_a_hole
        self._serves = serves or {}
        self._once_poured: Foresight | None = None
        self._world = world
        self._blueprint = blueprint
        self._book = blueprint.book
        self._may_go_early = may_go_early
        self._barred = barred

    def row(self, anchors: Iterable[BlockPos]) -> Generator[None, None, list[Prop] | None]:
        """In the order of placing: the first touches something solid, and the last is one of `anchors`."""
        yield from self._foresee_the_pour()
        starts = [(cost, n, cell) for n, cell in enumerate(anchors) if (cost := self._cost(cell))]
        if row := (yield from self._search(starts, None)):
            return row
        lowest_first = sorted((cell for _, _, cell in starts), key=lambda cell: cell.y)
        pillar = next(filter(None, map(self._pillar_under, lowest_first)), None)
        if pillar and len(pillar) > _LONGEST_BEAM and (firm := self._nearest_firm(lowest_first[0])):
            return (yield from self._search(starts, firm)) or pillar
        return pillar

    def _search(
        self, starts: list[tuple[int, int, BlockPos]], towards: BlockPos | None
    ) -> Generator[None, None, list[Prop] | None]:
        def guess(cell: BlockPos) -> int:
            return _EAGERNESS * sum(abs(a - b) for a, b in zip(cell, towards or cell, strict=True))

        queue, order = sorted((cost + guess(cell), n, cell) for cost, n, cell in starts), len(FACES)
        came_from: dict[BlockPos, BlockPos | None] = {cell: None for _, _, cell in starts}
        while queue and order < _MOST_CELLS:
            cost, _, cell = heapq.heappop(queue)
            around = [cell.step(face) for face in FACES]
            if any(map(self._is_firm, around)):
                return self._back_from(cell, came_from)
            for near in around:
                if near not in came_from and (step := self._cost(near)):
                    order += 1
                    came_from[near] = cell
                    heapq.heappush(queue, (cost - guess(cell) + step + guess(near), order, near))
            if order % 32 < 4:
                yield
        return None

    def _nearest_firm(self, cell: BlockPos) -> BlockPos | None:
        box = Box(cell, cell).grown(_LONGEST_BEAM)
        traits = self._blueprint.registry.traits.take(self._world.read(box), mode="clip")
        cubes = rows_in(traits & int(Trait.FULL_CUBE) != 0, box)
        nearest_first = cubes[np.argsort(np.square(cubes - cell).sum(axis=1), kind="stable")]
        return next(filter(self._is_firm, (BlockPos(*row.tolist()) for row in nearest_first)), None)

    def _pillar_under(self, top: BlockPos) -> list[Prop] | None:
        cells = [top]
        while not any(self._is_firm(cells[-1].step(face)) for face in FACES):
            cells.append(cells[-1].step(Face.DOWN))
            if not self._cost(cells[-1]):
                return None
        return [Prop(cell, not self._is_plain(cell)) for cell in reversed(cells)]

    def _back_from(self, first: BlockPos, came_from: dict[BlockPos, BlockPos | None]) -> list[Prop]:
        cells = [first]
        while (following := came_from[cells[-1]]) is not None:
            cells.append(following)
        return [Prop(cell, not self._is_plain(cell)) for cell in cells]

    def _cost(self, cell: BlockPos) -> int | None:
        world, actual = self._world, self._world.state_id(*cell)
        if cell in self._barred or not world.min_y <= cell.y <= world.max_y or not self._book.free[actual]:
            return None
        if self._is_plain(cell):
            return _OWN
        # What is open only underneath may be the last gap in a roof.
        if not any(self._is_open_towards(cell, face) for face in FACES if face is not Face.DOWN):
            return None
        # A temporary block must leave no trace, so it takes the place of no grass.
        fluid = fluid_in(world, cell)
        if fluid is not None and fluid.name == "lava":
            return _IN_LAVA if self._sight.is_open_fluid(cell) else None
        is_wet = fluid is not None
        if not (is_wet or self._blueprint.is_empty(actual)):
            return None
        losses = self._sight.losses(cell) if self._drops else []
        if self._once_poured:
            losses += (each for each in self._once_poured.losses(cell) if each.peril is Peril.CHUTE)
        dirt = self._blueprint.registry.blocks["dirt"].state_ids[0]
        if not can_be_caught(cell, losses) or self._sight.why_no_scaffold(cell, dirt, drops=False):
            return None
        if losses and not self._has_a_place_to_catch_from(cell, losses):
            return None
        cost = _IN_WATER if is_wet else _IN_BUILD if self._blueprint.wants_block(cell) else _IN_AIR
        return cost + _A_CATCH * bool(losses) + _A_HOLE * self._is_a_hole(cell)

    def _foresee_the_pour(self) -> Generator[None, None, None]:
        is_a_pour = any(fluid_of(self._world.registry, state_id) for state_id in self._serves.values())
        if is_a_pour and self._drops and self._once_poured is None:
            pour = self._sight.place(self._serves)
            yield from pour.work_out()
            self._once_poured = self._sight.after(pour.changes)

    def _has_a_place_to_catch_from(self, cell: BlockPos, losses: list[Loss]) -> bool:
        places = (each.floor_centre for each in Box(cell.offset(-1, -2, -1), cell.offset(1, 0, 1)))
        return any(can_catch(feet, cell, losses) and can_stay(self._world, feet) for feet in places)

    def _is_open_towards(self, cell: BlockPos, face: Face) -> bool:
        """A temporary block has to be seen, in order to be dug, once the cell that it serves is filled."""
        sight = (cell.step(face, distance) for distance in range(1, _CLEAR_SIGHT + 1))
        return all(
            self._book.free[self._world.state_id(*near)] and near not in self._barred for near in sight
        )

    def _is_plain(self, cell: BlockPos) -> bool:
        wanted = self._blueprint.wanted(cell)
        if wanted is None or not self._may_go_early(cell):
            return False
        registry = self._blueprint.registry
        traits = registry.traits.item(wanted)
        is_cube = traits & int(Trait.FULL_CUBE) and not traits & int(Trait.GRAVITY | Trait.SIGNAL_SOURCE)
        return bool(is_cube) and not {"facing", "axis", "type"} & registry.block_of(wanted).properties.keys()

    def _is_firm(self, cell: BlockPos) -> bool:
        actual, registry = self._world.state_id(*cell), self._blueprint.registry
        if actual >= registry.state_count or self._book.free[actual] or cell in self._barred:
            return False
        return not registry.traits.item(actual) & int(Trait.NO_OUTLINE)
