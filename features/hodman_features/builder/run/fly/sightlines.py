"""From where each of many clicks could be made, by reach, look and sight. `Plan.aim` has the last word."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman.paths import HOVER
from hodman.placement import DOWNWARDS, LEVEL, UPWARDS, Looks, Plan, Way
from hodman.world import STANDING_EYE_HEIGHT, World
from hodman_protocol.geometry import BlockPos, Box, Face
from hodman_protocol.registry import Registry, Shape

# How far from the middle of a chart the feet may be, and the cells to be clicked: sideways, down and up.
FEET_RANGE, CELL_RANGE = (11, 5, 5), (13, 8, 8)
_MOST_REACH = 5
# A chart is an array [y, z, x] with room for a click's reach round every cell in range.
_HALF_WIDTH, _HALF_HEIGHT = CELL_RANGE[0] + _MOST_REACH + 1, CELL_RANGE[1] + _MOST_REACH + 2
_SHAPE = 2 * _HALF_HEIGHT + 1, 2 * _HALF_WIDTH + 1, 2 * _HALF_WIDTH + 1
_STRIDES = np.array((1, _SHAPE[1] * _SHAPE[2], _SHAPE[2]))
_MIDDLE = int(_STRIDES @ (_HALF_WIDTH, _HALF_HEIGHT, _HALF_WIDTH))
_RAY_SAMPLES, _RAY_CELLS = 24, 8
# A block that fills this much of its cell is taken to hide what is behind it.
_SCREENS = 0.3
_FEW = 20
_AXIS = (1, 1, 2, 2, 0, 0)


class Aspect(NamedTuple):
    """A face to click, relative to the cell of the click, with all that bears on where the eye may be."""

    face: Face
    # Where the middle of the patch is: along the face's axis, and upwards. Both are in quarters.
    depth: int
    height: int
    looks: Looks


class Zone(NamedTuple):
    """Offsets in a chart from the cell of a click: to the feet, and to the cells that each ray crosses."""

    feet: NDArray[np.int32]
    rays: NDArray[np.int32]


class Sightings(NamedTuple):
    # Pairs of a cell of the room, as a flat index, and a click that can be made from there.
    feet: NDArray[np.intp]
    clicks: NDArray[np.intp]
    # For each click: about how many stances it has, with those out of range.
    stances: NDArray[np.float64]


@functools.lru_cache(maxsize=256)
def zones_of(plan: Plan, reach: float) -> list[Zone]:
    origin, aspects = plan.position, []
    for _, face, patch, looks, _ in plan.targets:
        depth, height = patch[_AXIS[face]] - origin[_AXIS[face]], (patch[1] + patch[4]) / 2 - origin.y
        aspects.append(Aspect(face, round(4 * depth), round(4 * height), looks))
    return [_zone(aspect, reach) for aspect in dict.fromkeys(aspects)]


@functools.cache
def zone_against(way: Way, reach: float) -> Zone:
    """For a click on a plain cube that is still to be placed."""
    face = way.side.opposite
    depth = 0 if face & 1 else 4
    return _zone(Aspect(face, depth, 2 if face.is_horizontal else depth, way.looks), reach)


@functools.cache
def zone_on(face: Face, reach: float) -> Zone:
    """For a click on a cube in the cell itself."""
    depth = 4 if face & 1 else 0
    return _zone(Aspect(face, depth, 2 if face.is_horizontal else depth, Looks()), reach)


@functools.lru_cache(maxsize=1024)
def _zone(aspect: Aspect, reach: float) -> Zone:
    face, axis = aspect.face, _AXIS[aspect.face]
    middle = np.array((0.5, aspect.height / 4, 0.5))
    middle[axis] = aspect.depth / 4
    extent = np.array((0.4, 0.4 if aspect.height == 2 else 0.15, 0.4))
    extent[axis] = 0
    feet = _feet_around()
    eyes = feet + np.array((0.5, HOVER + STANDING_EYE_HEIGHT, 0.5))
    points, found = np.zeros_like(eyes), np.zeros(len(eyes), np.bool_)
    corners = [middle + extent * signs for signs in itertools.product((-1, 1), repeat=3)]
    for point in (*corners, np.clip(eyes, middle - extent, middle + extent), middle):
        away = point - eyes
        suits = ((away * away).sum(axis=1) < (min(reach, _MOST_REACH) - 0.05) ** 2) & _allows(
            aspect.looks, away
        )
        points, found = np.where(suits[:, None], point, points), found | suits
    found &= (eyes[:, axis] - middle[axis]) * face.vector[axis] > 0.1
    # The body would be in the cell, or the cell in its way out to the sky.
    found &= (feet[:, 0] != 0) | (feet[:, 2] != 0) | (feet[:, 1] > 0)
    return Zone((feet[found] @ _STRIDES).astype(np.int32), _rays(eyes[found], points[found], feet[found]))


class Chart:
    """The blocks round the bot."""

    def __init__(self, world: World, middle: BlockPos, room: NDArray[np.bool_]) -> None:
        """`room` says where the feet can be, as [y, z, x] of `feet_box`."""
        self._middle = middle
        box = _box(middle, CELL_RANGE)
        screens, feet = np.zeros(_SHAPE, np.bool_), np.zeros(_SHAPE, np.int16)
        screens[_slices(CELL_RANGE)] = _screens(world.registry).take(world.read(box))
        # Cells of `room` are counted from 1, those without room are -1, and those out of range 0.
        feet[_slices(FEET_RANGE)] = np.where(
            room, np.arange(1, room.size + 1, dtype=np.int16).reshape(room.shape), -1
        )
        self._screens, self._feet, self._size = screens.reshape(-1), feet.reshape(-1), room.size

    def sightings(self, cells: NDArray[np.intp], zones: Sequence[Sequence[Zone]]) -> Sightings:
        flat, count = [zone for each in zones for zone in each], len(zones)
        whole = np.array([sum(len(zone.feet) for zone in each) for each in zones])
        clicks = np.repeat(np.arange(count), whole)
        starts = np.repeat(((cells - self._middle) @ _STRIDES + _MIDDLE).astype(np.int32), whole)
        feet = self._feet.take(starts + np.concatenate([zone.feet for zone in flat]))
        kept = np.flatnonzero(feet > 0)
        rays = np.concatenate([zone.rays for zone in flat]).take(kept, axis=0) + starts.take(kept)[:, None]
        # Eight cells to a ray, so that one number says whether any of them is a screen.
        kept = kept[self._screens.take(rays).view(np.uint64)[:, 0] == 0]
        in_range, count_seen = (
            np.bincount(each, minlength=count) for each in (clicks[feet != 0], clicks.take(kept))
        )
        # One stance may see several faces.
        feet, clicks = feet.take(kept).astype(np.intp) - 1, clicks.take(kept)
        pairs, numbers = clicks * self._size + feet, np.arange(len(kept), dtype=np.int32)
        last = np.empty(count * self._size, np.int32)
        last[pairs] = numbers
        kept = np.flatnonzero(last.take(pairs) == numbers)
        feet, clicks = feet.take(kept), clicks.take(kept)
        distinct = np.where(count_seen, np.bincount(clicks, minlength=count) / np.maximum(count_seen, 1), 1)
        # With few stances in range, half are taken to be good.
        return Sightings(feet, clicks, whole * (count_seen + _FEW / 2) / (in_range + _FEW) * distinct)


def feet_box(middle: BlockPos) -> Box:
    return _box(middle, FEET_RANGE)


def cell_box(middle: BlockPos) -> Box:
    return _box(middle, CELL_RANGE)


def _box(middle: BlockPos, extent: tuple[int, int, int]) -> Box:
    sideways, down, up = extent
    return Box(middle.offset(-sideways, -down, -sideways), middle.offset(sideways, up, sideways))


def _slices(extent: tuple[int, int, int]) -> tuple[slice, slice, slice]:
    sideways, down, up = extent
    across = slice(_HALF_WIDTH - sideways, _HALF_WIDTH + sideways + 1)
    return slice(_HALF_HEIGHT - down, _HALF_HEIGHT + up + 1), across, across


@functools.cache
def _feet_around() -> NDArray[np.intp]:
    span = range(-_MOST_REACH, _MOST_REACH + 1)
    feet = np.array([(x, y - 1, z) for x, y, z in itertools.product(span, repeat=3)])
    near: NDArray[np.intp] = feet[((feet + np.array((0, 1.2, 0))) ** 2).sum(axis=1) < (_MOST_REACH + 1) ** 2]
    return near


def _allows(looks: Looks, away: NDArray[np.float64]) -> NDArray[np.bool_]:
    """`Looks.allow` for rows of x, y, z, with a wider margin."""
    x, y, z = away.T
    flat, steep = np.maximum(abs(x), abs(z)), abs(y)
    allowed = np.ones(len(away), np.bool_)
    if len(looks.tilts) < 3:
        is_steep = (steep > 1.1 * flat) & np.where(y > 0, UPWARDS in looks.tilts, DOWNWARDS in looks.tilts)
        allowed = is_steep | ((1.1 * steep < flat) & (LEVEL in looks.tilts))
    if looks.sectors > 1:
        is_good = np.array([yaw in looks.yaws for yaw in range(looks.sectors)])
        sector = np.arctan2(-x, z) / math.tau * looks.sectors + 0.5
        for margin in (-looks.sectors / 180, looks.sectors / 180):
            allowed &= is_good[np.floor(sector + margin).astype(np.intp) % looks.sectors] & (flat > 0.05)
    return allowed


def _rays(
    eyes: NDArray[np.float64], points: NDArray[np.float64], feet: NDArray[np.intp]
) -> NDArray[np.int32]:
    """The last cells that each ray crosses before the click's own. The cell of the head fills the row up."""
    shares = np.linspace(0.98, 0, _RAY_SAMPLES)[:, None]
    cells = np.floor(eyes[:, None] + (points - eyes)[:, None] * shares).astype(np.intp) @ _STRIDES
    clicked = np.floor(points + (points - eyes) * 1e-3).astype(np.intp) @ _STRIDES
    is_new = (cells != 0) & (cells != clicked[:, None])
    is_new[:, 1:] &= cells[:, 1:] != cells[:, :-1]
    order = np.argsort(~is_new, axis=1, kind="stable")[:, :_RAY_CELLS]
    head = (feet @ _STRIDES + _STRIDES[1])[:, None]
    rays = np.where(np.take_along_axis(is_new, order, 1), np.take_along_axis(cells, order, 1), head)
    return rays.astype(np.int32)


@functools.cache
def _screens(registry: Registry) -> NDArray[np.bool_]:
    @functools.cache
    def fills(shape: Shape) -> float:
        return sum((x1 - x0) * (y1 - y0) * (z1 - z0) for x0, y0, z0, x1, y1, z1 in shape)

    table = np.ones(0x10000, np.bool_)
    table[: registry.state_count] = [
        fills(registry.outline(n)) > _SCREENS for n in range(registry.state_count)
    ]
    return table
