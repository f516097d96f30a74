"""Ways under water, and the air that they take."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hodman.paths.checks import is_submerged
from hodman.paths.goals import Mask
from hodman.paths.grid import Blocks
from hodman.paths.profiles import WATER, profiles_for
from hodman.paths.terrain import Terrain
from hodman.world import BlockView
from hodman_protocol.geometry import Box, Vec3

# Ticks for a block under water, measured with the turns. A dive also takes time to start and to end.
_SIDEWAYS, _UP, _DOWN, _GETTING_GOING = 12.0, 5.8, 4.6, 10.0
# A swimmer is slower than a walker by the first of these, and one who dives uses air too.
_AFLOAT_TOLL, _DIVING_TOLL = 6, 4
# The air that a dive is planned to end with.
SPARE_AIR = 30


class DivingTerrain(Terrain):
    """A body can stay anywhere under water. Whether its air lasts is for the caller to work out."""

    def _find_footing(self) -> None:
        super()._find_footing()
        self.stays = self.stays | self.submerged
        wet_tolls = np.uint8(_AFLOAT_TOLL) + self.submerged * np.uint8(_DIVING_TOLL)
        self.tolls = np.where(self.flagged(WATER), wet_tolls, self.tolls)

    def _where_to_dive(self) -> Mask:
        return self.submerged


@dataclass(frozen=True, slots=True)
class Dry:
    """With no water so many cells over the feet's: 1 for the head, 0 for the feet themselves."""

    world: Blocks
    height: int

    @property
    def bounds(self) -> None:
        return None

    def mask(self, box: Box) -> Mask:
        state_ids = self.world.read(
            Box(box.low.offset(0, self.height, 0), box.high.offset(0, self.height, 0))
        )
        flags = profiles_for(self.world.registry).look_up(state_ids)[3]
        return np.asarray(flags & np.uint8(WATER) == 0).reshape(state_ids.shape)


def air_for(view: BlockView, points: Sequence[Vec3]) -> float:
    """The ticks of the longest stretch of a path that is swum on one breath."""
    longest = stretch = 0.0
    for start, end in pairwise(points):
        if is_submerged(view, start) or is_submerged(view, end):
            rise, across = end.y - start.y, abs(end.x - start.x) + abs(end.z - start.z)
            stretch += _SIDEWAYS * across + max(_UP * rise, -_DOWN * rise) + _GETTING_GOING * (not stretch)
            longest = max(longest, stretch)
        else:
            stretch = 0.0
    return longest
