"""Lanterns, signs and the like are not worth a climb each. Those that stay in reach can be done later."""

from __future__ import annotations

from collections.abc import Generator

from hodman.foresight import peril_of
from hodman.placement import Gesture, Plan, Viewpoint
from hodman.world import Overlay
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import Trait

_MOST_LOOKS = 60


class Deferrable:
    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings = surroundings
        self._finished = surroundings.finished

    def can_wait(self, plan: Plan) -> Generator[None, None, bool]:
        """Whether nothing is built against the block, and it can still be placed when all else stands."""
        surroundings, registry = self._surroundings, self._surroundings.world.registry
        bears = registry.traits.item(plan.expected) & int(Trait.FULL_CUBE)
        is_shaped = registry.block_of(plan.expected).name.endswith(("_stairs", "_slab"))
        if (
            bears
            or is_shaped
            # In a machine the rest is built against its hoppers, and its rails take their shapes in turn.
            or peril_of(registry, plan.expected)
            or surroundings.state.has_moving_parts
            or plan.gesture is not Gesture.PLACE
            or surroundings.wanted(plan.position) is None
        ):
            return False
        yield from self._finished.explore()
        view = Overlay(self._finished, dict.fromkeys(plan.cells, 0))
        reach = surroundings.me.reach - 0.5
        places = filter(self._finished.is_open_to_outside, plan.stances(reach, flying=False))
        for feet, _ in zip(places, range(_MOST_LOOKS), strict=False):
            # It takes a floor, or room for one.
            can_stand = view.state_id(feet.x, feet.y - 1, feet.z) == 0 or self._is_cube(feet.offset(0, -1, 0))
            if can_stand and plan.aim(view, Viewpoint(feet.floor_centre, reach, flying=False)):
                return True
        return False

    def _is_cube(self, cell: BlockPos) -> bool:
        traits, state_id = self._surroundings.world.registry.traits, self._finished.state_id(*cell)
        return state_id < len(traits) and bool(traits.item(state_id) & int(Trait.FULL_CUBE))
