"""Lanterns, signs and the like are not worth a climb each. Those that stay in reach can be done later."""

from __future__ import annotations

from collections.abc import Generator

import numpy as np
from numpy.typing import NDArray

from hodman.paths import Airspace
from hodman.paths.goals import Mask, slices
from hodman.paths.profiles import opens_by_hand
from hodman.placement import Gesture, Plan, Viewpoint
from hodman.world import Overlay
from hodman_features.builder.blueprint import TABLE_SIZE
from hodman_features.builder.on_foot.grounds import Grounds
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import Trait

_MARGIN = 3
_KEPT = 0xFFFF
_MOST_LOOKS = 60


class Trimmings:
    def __init__(self, grounds: Grounds) -> None:
        self._grounds = grounds
        self._finished = _Finished(grounds)
        self._box = grounds.site.grown(_MARGIN)
        self._reachable: Mask | None = None

    def can_wait(self, plan: Plan) -> Generator[None, None, bool]:
        """Whether nothing is built against the block, and it can still be placed when all else stands."""
        grounds, registry = self._grounds, self._grounds.world.registry
        bears = registry.traits.item(plan.expected) & int(Trait.FULL_CUBE)
        is_shaped = registry.block_of(plan.expected).name.endswith(("_stairs", "_slab"))
        if bears or is_shaped or plan.gesture is not Gesture.PLACE or grounds.wanted(plan.position) is None:
            return False
        if self._reachable is None:
            self._reachable = yield from Airspace(self._finished, self._box).flood()
        view = Overlay(self._finished, dict.fromkeys(plan.cells, 0))
        low, reach = self._box.low, grounds.me.reach - 0.5
        places = (
            feet
            for feet in plan.stances(reach, flying=False)
            if feet in self._box and self._reachable[feet.y - low.y, feet.z - low.z, feet.x - low.x]
        )
        for feet, _ in zip(places, range(_MOST_LOOKS), strict=False):
            # It takes a floor, or room for one.
            can_stand = view.state_id(feet.x, feet.y - 1, feet.z) == 0 or self._is_cube(feet.offset(0, -1, 0))
            if can_stand and plan.aim(view, Viewpoint(feet.floor_centre, reach, flying=False)):
                return True
        return False

    def _is_cube(self, cell: BlockPos) -> bool:
        traits, state_id = self._grounds.world.registry.traits, self._finished.state_id(*cell)
        return state_id < len(traits) and bool(traits.item(state_id) & int(Trait.FULL_CUBE))


class _Finished:
    """The world with the build complete, its doors open and no scaffolding."""

    def __init__(self, grounds: Grounds) -> None:
        self.registry = registry = grounds.world.registry
        self._world, self._site, self._ledger = grounds.world, grounds.place.site, grounds.place.ledger
        ids = grounds.board.blueprint.ids
        self._wanted = np.full(TABLE_SIZE, _KEPT, np.uint16)
        self._wanted[: len(ids)] = [each or _KEPT for each in ids]
        self._passable = self._wanted.copy()
        self._passable[
            [index for index, each in enumerate(ids) if each and opens_by_hand(registry.state(each))]
        ] = 0

    def state_id(self, x: int, y: int, z: int) -> int:
        cell = BlockPos(x, y, z)
        wanted: int = self._wanted.item(self._site.index_at(cell))
        if wanted != _KEPT:
            return wanted
        return 0 if cell in self._ledger.scaffold else self._world.state_id(x, y, z)

    def read(self, box: Box) -> NDArray[np.uint16]:
        state_ids = self._world.read(box)
        for cell in self._ledger.scaffold:
            if cell in box:
                state_ids[slices(box, Box(cell, cell))] = 0
        if part := box.overlap(self._site.box):
            wanted = self._passable.take(self._site.grid[self._site.slices_of(part)])
            np.copyto(state_ids[slices(box, part)], wanted, where=wanted != _KEPT)
        return state_ids
