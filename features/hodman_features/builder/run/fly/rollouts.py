"""Hundreds of short flights, played through tick by tick at once. A click is one bit of a 64-bit number."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hodman.paths import HOVER
from hodman_protocol.geometry import Vec3

MOST_CLICKS = 64
TICKS = 18
# How far they go: sideways, down and up.
RANGE = (7, 3, 3)
# Near enough what the legs do, in blocks and ticks.
_PUSH, _DRAG, _BRAKING, _CLIMB = 0.09, 0.91, 0.095, 0.3
_SPEED_STEP = 0.15
# Further off than this, every other cell is tried.
_NEAR = 3.5
_LINE = np.linspace(0, 1, 20, dtype=np.float32)[1:, None]


def flights(room: NDArray[np.bool_], start: Vec3, velocity: Vec3) -> NDArray[np.intp]:
    """[tick, flight]: the feet's cell along each straight flight that is clear, and then the one at its end.

    Cells are flat indices of `room`, and `start` is relative to the cell in its middle.
    """
    sideways, down, up = RANGE
    width = room.shape[2]
    places, shares = _level_flights(round(velocity.x / _SPEED_STEP), round(velocity.z / _SPEED_STEP))
    off_centre, middle = complex(start.x - 0.5, start.z - 0.5), complex(sideways, sideways)
    level = places + off_centre * (1 - shares) + middle
    height = np.float32(start.y - HOVER + down)
    climbs = np.arange(down + up + 1, dtype=np.float32)[:, None] - height
    most = _CLIMB * np.arange(1, TICKS + 2, dtype=np.float32)[:, None, None]
    heights = np.clip(climbs * shares[:, None], -most, most) + height
    x, z = (np.clip(part, 0, width - 1) for part in (level.real, level.imag))
    # Momentum bends the flight, and the legs insist on the line itself too.
    line = middle + off_centre + (level[-1] - middle - off_centre) * _LINE
    halves = _in_halves(room)
    is_clear = _fits(halves, x[1:], heights[1:], z[1:], 0.25)
    is_clear &= _fits(halves, line.real, climbs * _LINE[:, None] + height, line.imag, 0.4)
    columns = (z + 0.5).astype(np.intp) * width + (x + 0.5).astype(np.intp)
    cells: NDArray[np.intp] = ((heights + 0.5).astype(np.intp) * width**2 + columns[:, None])[:, is_clear]
    return cells


def play(offers: NDArray[np.uint64], after: Sequence[int | None]) -> NDArray[np.int32]:
    """[tick, flight]: the click that is made, counted from 1, or else 0. `offers` is left with its bit.

    Each tick makes the first on offer. One that comes `after` another can be made in the next.
    """
    frees = [0] * (len(after) + 1)
    for click, earlier in enumerate(after):
        frees[0 if earlier is None else earlier + 1] |= 1 << click
    left = np.full(offers.shape[1], frees[0], np.uint64)
    freed_by = np.array([0, *frees[1:]], np.uint64)
    made = np.zeros(offers.shape, np.int32)
    for tick, row in enumerate(offers):
        row &= left
        row &= -row
        made[tick] = np.frexp(row)[1]
        left ^= row | freed_by.take(made[tick])
    return made


def _in_halves(room: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Odd indices are the places between two cells, where a body needs both."""
    for axis in range(3):
        room = room.repeat(2, axis).swapaxes(0, axis)
        room[1:-1:2] &= room[2::2]
        room = room.swapaxes(0, axis)
    return np.ascontiguousarray(room)


def _fits(
    halves: NDArray[np.bool_],
    x: NDArray[np.floating],
    y: NDArray[np.floating],
    z: NDArray[np.floating],
    half_width: float,
) -> NDArray[np.bool_]:
    """[height, flight]: whether there is room at every point. Only `y` varies with the height."""

    def in_halves(values: NDArray[np.floating], margin: float) -> NDArray[np.intp]:
        return (values + 0.5 - margin).astype(np.intp) + (values + 0.5 + margin).astype(np.intp)

    width = halves.shape[2]
    columns = in_halves(z, half_width) * width + in_halves(x, half_width)
    fits: NDArray[np.bool_] = halves.take(in_halves(y, half_width + 0.07) * width**2 + columns[:, None]).all(
        0
    )
    return fits


@functools.lru_cache(maxsize=256)
def _level_flights(east: int, south: int) -> tuple[NDArray[np.complex64], NDArray[np.float32]]:
    """[tick, flight]: where a body that sets out at this velocity is, as x + iz, and its share of the way."""
    furthest = RANGE[0]
    span = range(-furthest, furthest + 1)
    ends = np.array(
        [complex(x, z) for x in span for z in span if math.hypot(x, z) < (furthest + 0.5, _NEAR)[(x + z) % 2]]
    )
    places = np.zeros((TICKS + 1, len(ends)), np.complex64)
    place, velocity = np.zeros_like(ends), np.full_like(ends, complex(east, south) * _SPEED_STEP)
    for tick in range(TICKS):
        left = np.maximum(abs(ends - place), 1e-6)
        speed = np.minimum(left, np.sqrt(_BRAKING**2 / 4 + 2 * _BRAKING * left) - _BRAKING / 2)
        change = (ends - place) / left * speed - velocity
        velocity += change * _PUSH / np.maximum(abs(change), _PUSH)
        place += velocity
        velocity *= _DRAG
        places[tick] = place
    places[-1] = ends
    shares = np.clip(1 - np.abs(ends - places) / np.maximum(np.abs(ends), 1e-6), 0, 1)
    shares[:, ends == 0] = 1
    return places, np.maximum.accumulate(shares).astype(np.float32)
