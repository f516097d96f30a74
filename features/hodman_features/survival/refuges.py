"""Places to go to: away from monsters, away from what a blast must not reach, and back from an edge."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hodman import BlockPos, Box, Vec3
from hodman.paths import Dry, Mask
from hodman.terrain import Nature, nature_of
from hodman.world import UNKNOWN, World, cells_where
from hodman_protocol.registry import MONSTERS, Trait

# How far a blow throws a player, and the longest fall that does no harm.
_THROWN, _SAFE_FALL = 2, 3
_SEEN_SIDEWAYS, _SEEN_VERTICALLY = 40, 12
_WORTHLESS = ("arrow", "trident", "experience_orb", "bat", "squid", "cod", "salmon")


@dataclass(frozen=True)
class Away:
    """On dry land, and at least so far from each of these points, sideways."""

    world: World
    points: Sequence[tuple[Vec3, float]]
    bounds = None

    def mask(self, box: Box) -> Mask:
        z, x = np.ogrid[box.low.z : box.high.z + 1, box.low.x : box.high.x + 1]
        is_far = np.ones((z.size, x.size), np.bool_)
        for point, distance in self.points:
            is_far &= np.hypot(x + 0.5 - point.x, z + 0.5 - point.z) >= distance
        return Dry(self.world, 0).mask(box) & is_far


@dataclass(frozen=True)
class BareGround:
    """Those of the places where a wall on each side would stand on the ground, and replace nothing."""

    places: Away
    bounds = None

    def mask(self, box: Box) -> Mask:
        world = self.places.world
        traits = world.registry.traits.take(world.read(box.grown(1)), mode="clip")
        is_air, is_solid = traits & Trait.AIR.value != 0, traits & Trait.FULL_CUBE.value != 0
        takes_a_wall = (is_solid[1:-1] | (is_air[1:-1] & is_solid[:-2])) & (is_solid | is_air)[2:]
        north_and_south = takes_a_wall[:, :-2, 1:-1] & takes_a_wall[:, 2:, 1:-1]
        west_and_east = takes_a_wall[:, 1:-1, :-2] & takes_a_wall[:, 1:-1, 2:]
        is_bare: Mask = north_and_south & west_and_east
        return self.places.mask(box) & is_bare


@dataclass(frozen=True)
class FirmGround:
    """Where no knock could throw a body down far enough to hurt, or into lava."""

    world: World
    bounds = None

    def mask(self, box: Box) -> Mask:
        low, high = box.low.offset(-_THROWN, -_SAFE_FALL - 1, -_THROWN), box.high.offset(_THROWN, 0, _THROWN)
        traits = self.world.registry.traits.take(self.world.read(Box(low, high)), mode="clip")
        is_open = (traits & Trait.NO_COLLISION.value != 0) & (traits & Trait.WATER.value == 0)
        width, height, length = box.size
        is_pit = np.logical_and.reduce([is_open[up : up + height] for up in range(_SAFE_FALL + 2)])
        is_pit |= traits[_SAFE_FALL:-1] & Trait.LAVA.value != 0
        spans = range(2 * _THROWN + 1)
        near: Mask = np.logical_or.reduce(
            [is_pit[:, z : z + length, x : x + width] for z in spans for x in spans]
        )
        return ~near


def is_perched(world: World, feet: Vec3) -> bool:
    cell = feet.offset(0, 0.5, 0).block
    return not FirmGround(world).mask(Box(cell, cell)).item()


def height_above_ground(world: World, feet: Vec3) -> int:
    """The longest fall that a knock could start."""
    cell = feet.block
    ids = world.read(Box(cell.offset(-_THROWN, -32, -_THROWN), cell.offset(_THROWN, 0, _THROWN)))
    is_open = world.registry.traits.take(ids[::-1], mode="clip") & Trait.NO_COLLISION.value != 0
    return int(np.logical_and.accumulate(is_open).sum(axis=0).max()) - 1


def valuables(world: World, near: Vec3, site: Box | None) -> list[Vec3]:
    """Points on all that players have made, dropped or tamed near there, and on the site."""
    reach = _SEEN_SIDEWAYS, _SEEN_VERTICALLY, _SEEN_SIDEWAYS
    area = Box(near.block.offset(*(-side for side in reach)), near.block.offset(*reach))
    ids = world.read(area)
    is_made = np.zeros(UNKNOWN + 1, np.bool_)
    for state_id in np.flatnonzero(np.bincount(ids.ravel())).tolist():
        is_made[state_id] = state_id != UNKNOWN and nature_of(world.registry, state_id) is Nature.MADE
    marked: NDArray[np.bool_] = is_made.take(ids)
    if site and (part := area.overlap(site)):
        marked[area.slices_of(part)] = True
    columns = cells_where(np.any(marked, axis=0)[None], area.low._replace(y=near.block.y))
    # One point for each four columns.
    points = [BlockPos(x | 1, y, z | 1) for x, y, z in columns]
    others = (
        entity.position
        for entity in world.entities.values()
        if entity.kind not in MONSTERS and entity.kind not in _WORTHLESS and entity.position.block in area
    )
    return [*(Vec3(*point) for point in dict.fromkeys(points)), *others]


def gap_between(point: Vec3, others: Sequence[Vec3]) -> float:
    return min((math.hypot(point.x - other.x, point.z - other.z) for other in others), default=math.inf)
