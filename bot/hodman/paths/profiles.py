"""What each block state means to a body that keeps to the middle of its cell. Heights are in sixteenths."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman_protocol.blocks import BlockState
from hodman_protocol.registry import Registry, Trait

Shape = Sequence[tuple[float, float, float, float, float, float]]

# The order of the bits in `edges`. Opposite sides differ in the lowest bit of their index.
SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))
NO_BOTTOM = 96

WATER = 1
CLIMB = 2
# A wooden door or a gate. It counts as open, and whoever passes it opens it.
DOOR = 4
BAD_FLOOR = 8
FARMLAND = 16
# Harmless, but better gone round: it is slow, slippery or narrow, or it sets something off.
AWKWARD = 32
_FILLED = 128

HARMFUL = frozenset({
    "lava", "fire", "soul_fire", "cactus", "cobweb", "sweet_berry_bush", "wither_rose", "powder_snow",
    "nether_portal", "end_portal", "end_gateway", "bubble_column", "lava_cauldron", "powder_snow_cauldron",
    "campfire", "soul_campfire", "magma_block",
})  # fmt: skip
# Their shapes move, tip, break or depend on where they stand or who asks.
_UNRELIABLE = frozenset({
    "bamboo", "pointed_dripstone", "big_dripleaf", "scaffolding", "moving_piston", "turtle_egg",
    "honey_block", "sulfur_spike",
})  # fmt: skip
_AWKWARD = frozenset({
    "tripwire", "soul_sand", "slime_block", "sculk_sensor", "calibrated_sculk_sensor", "sculk_shrieker",
})  # fmt: skip
_ARMS = ((0.8, 0.2, 1.0, 0.8), (0.0, 0.2, 0.2, 0.8), (0.2, 0.8, 0.8, 1.0), (0.2, 0.0, 0.8, 0.2))


class Profile(NamedTuple):
    # What stands in the middle: 0 and NO_BOTTOM for nothing.
    top: int
    bottom: int
    # The sides that something thin closes, as an open trapdoor or a ladder does.
    edges: int
    flags: int


_KEEP_OFF = Profile(16, 0, 0, BAD_FLOOR)


class Profiles:
    """A table by state id, filled as states are met."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._rows = np.zeros((0x10000, 4), np.uint8)
        self._rows[registry.state_count :] = (16, 0, 0, BAD_FLOOR | _FILLED)
        self._packed = self._rows.view(np.uint32).reshape(-1)
        self._known: dict[int, Profile] = {}

    def of(self, state_id: int) -> Profile:
        if (profile := self._known.get(state_id)) is None:
            if not self._packed[state_id]:
                top, bottom, edges, flags = _profile(self._registry, state_id)
                self._rows[state_id] = (top, bottom, edges, flags | _FILLED)
            profile = self._known[state_id] = Profile(*self._rows[state_id].tolist())
        return profile

    def look_up(self, state_ids: NDArray[np.uint16]) -> NDArray[np.uint8]:
        """The four fields of each cell's Profile, as four flat rows."""
        state_ids = state_ids.reshape(-1)
        packed = self._packed.take(state_ids)
        if not packed.all():
            for state_id in np.flatnonzero(np.bincount(state_ids[packed == 0])).tolist():
                self.of(state_id)
            packed = self._packed.take(state_ids)
        return np.ascontiguousarray(packed.view(np.uint8).reshape(-1, 4).T)


@cache
def profiles_for(registry: Registry) -> Profiles:
    return Profiles(registry)


def opens_by_hand(state: BlockState) -> bool:
    return state.name.endswith(("_door", "_fence_gate")) and state.name != "iron_door"


def outline_of(shape: Shape) -> Profile:
    top, bottom = _extent(shape, 0.2, 0.2, 0.8, 0.8)
    arms = [_extent(shape, *arm) for arm in _ARMS]
    edges = sum(1 << side for side, (high, low) in enumerate(arms) if high > top or low < bottom)
    is_narrow = top > 0 and not all(high for high, _ in arms)
    return Profile(top, bottom, edges, AWKWARD if is_narrow else 0)


def _profile(registry: Registry, state_id: int) -> Profile:
    state = registry.state(state_id)
    name, traits = state.name, int(registry.traits[state_id])
    if name in HARMFUL or name in _UNRELIABLE:
        return _KEEP_OFF
    if opens_by_hand(state):
        return Profile(0, NO_BOTTOM, 0, DOOR)
    top, bottom, edges, flags = outline_of(registry.collision(state_id))
    if name == "hopper":
        # Its rim is only a step up from its bowl.
        return Profile(top, 0, 0, AWKWARD)
    if edges == 0b1111:
        # A cauldron or a composter is a pit.
        return _KEEP_OFF
    if traits & int(Trait.WATER):
        flags |= WATER
    if traits & int(Trait.CLIMBABLE):
        flags |= CLIMB
    if name == "farmland":
        flags |= FARMLAND
    if name in _AWKWARD or name.endswith("_pressure_plate") or registry.blocks[name].friction > 0.7:
        flags |= AWKWARD
    return Profile(top, bottom, edges, flags)


def _extent(shape: Shape, x0: float, z0: float, x1: float, z1: float) -> tuple[int, int]:
    boxes = [box for box in shape if box[0] < x1 and box[3] > x0 and box[2] < z1 and box[5] > z0]
    if not boxes:
        return 0, NO_BOTTOM
    top, bottom = max(box[4] for box in boxes), min(box[1] for box in boxes)
    return math.ceil(top * 16 - 1e-6), max(0, math.floor(bottom * 16 + 1e-6))
