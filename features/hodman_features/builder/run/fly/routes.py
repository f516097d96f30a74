"""Flights round corners, from one spread of steps through the room near the bot."""

from __future__ import annotations

from collections.abc import Container, Sequence

import numpy as np
from numpy.typing import NDArray

from hodman.paths import Path, hover_point, is_clear_flight
from hodman.world import World
from hodman_protocol.geometry import BlockPos, Vec3

NO_WAY = 63
# As y, z, x.
_MOVES = ((1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1))


def steps_from(starts: NDArray[np.bool_], room: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """For each cell of a box: the steps through `room` from the nearest start, or `NO_WAY`."""
    # One big integer holds a bit a cell, so that a step in any direction is one shift.
    shape = room.shape[0], room.shape[1] + 1, room.shape[2] + 1
    padded = np.zeros((2, *shape), np.bool_)
    padded[:, :, :-1, :-1] = starts, room
    first, space = (
        int.from_bytes(np.packbits(each, bitorder="little").tobytes(), "little") for each in padded
    )
    row, layer, size = shape[2], shape[1] * shape[2], padded[0].size
    front, unseen = first, (1 << size) - 1 ^ first
    space &= unseen
    planes = [0] * NO_WAY.bit_length()
    for steps in range(1, NO_WAY):
        front = (
            front << 1 | front >> 1 | front << row | front >> row | front << layer | front >> layer
        ) & space
        if not front:
            break
        space ^= front
        unseen ^= front
        planes = [plane | front if steps >> bit & 1 else plane for bit, plane in enumerate(planes)]
    packed = b"".join((plane | unseen).to_bytes((size + 7) // 8, "little") for plane in planes)
    bits = np.unpackbits(np.frombuffer(packed, np.uint8).reshape(len(planes), -1), 1, size, "little")
    total: NDArray[np.uint8] = (bits << np.arange(len(planes), dtype=np.uint8)[:, None]).sum(0, np.uint8)
    return total.reshape(shape)[:, :-1, :-1]


def route_to(steps: NDArray[np.uint8], low: BlockPos, end: BlockPos) -> list[BlockPos]:
    """The cells from a start to `end`, as near to a straight line as they can be. `low` is a corner."""
    y, z, x = end.y - low.y, end.z - low.z, end.x - low.x
    height, length, width = steps.shape
    start_y, start_z, start_x = map(int, np.unravel_index(steps.argmin(), steps.shape))
    cells = [end]
    for count in reversed(range(steps.item(y, z, x))):
        around = ((y + dy, z + dz, x + dx) for dy, dz, dx in _MOVES)
        _, y, z, x = min(
            ((y - start_y) ** 2 + (z - start_z) ** 2 + (x - start_x) ** 2, y, z, x)
            for y, z, x in around
            if 0 <= y < height and 0 <= z < length and 0 <= x < width and steps.item(y, z, x) == count
        )
        cells.append(low.offset(x, y, z))
    return cells[::-1]


def pulled_tight(
    world: World, start: Vec3, route: Sequence[BlockPos], avoid: Container[BlockPos]
) -> Path | None:
    """The fewest straight flights that lead along a route."""
    points, left = [start], [hover_point(cell) for cell in route]
    while left:
        clear, blocked, trial = -1, len(left), len(left) - 1
        while trial > clear:
            if is_clear_flight(world, points[-1], left[trial], avoid):
                clear = trial
            else:
                blocked = trial
            trial = (clear + blocked) // 2
        if clear < 0:
            return None
        points.append(left[clear])
        del left[: clear + 1]
    return Path(tuple(points[1:]), flying=True)


def flight_ticks(sideways: NDArray[np.floating], upwards: NDArray[np.number]) -> NDArray[np.floating]:
    """About how long a straight flight takes from rest, if it need not stop at its end."""
    ticks: NDArray[np.floating] = np.maximum(4.4 * np.sqrt(sideways) + 0.3 * sideways, 2.9 * abs(upwards))
    return ticks
