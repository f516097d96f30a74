"""A path that the legs are following."""

from __future__ import annotations

import math
from itertools import pairwise

from hodman.body.stride import Wish, yaw_of
from hodman.paths import Path
from hodman.paths.path import swept_cells
from hodman.physics import Motion, Stats
from hodman.world import Me, World
from hodman_protocol.geometry import BlockPos, Vec3


class Journey:
    """`done` turns true when it ends, and `failure` then says why if the body did not arrive."""

    # Ticks without coming nearer before the body counts as stuck.
    patience: int

    def __init__(self, world: World, me: Me, path: Path, speed: float | None) -> None:
        self.path = path
        self.done = False
        self.failure: str | None = None
        # The most blocks a tick. It may be changed on the way.
        self.speed = speed
        self._world, self._me = world, me
        self._points = [me.position, *path.points]
        self._next = 1
        self._nearest, self._idle = math.inf, 0
        self._swept: tuple[int, frozenset[BlockPos]] = (0, frozenset())

    @property
    def cells_ahead(self) -> frozenset[BlockPos]:
        """Every cell that the body will still pass through, with those that its momentum carries it into."""
        if self.done:
            return frozenset()
        flying, here = self.path.flying, self._me.position
        if self._swept[0] != self._next:
            rest = pairwise(self._points[self._next :])
            self._swept = self._next, frozenset().union(*(swept_cells(*leg, flying=flying) for leg in rest))
        x, y, z = self._me.velocity
        coasting = here.offset(3 * x, 2 * y, 3 * z) if flying else here.offset(2 * x, 0, 2 * z)
        near = swept_cells(here, self.target, flying=flying) | swept_cells(here, coasting, flying=flying)
        if not flying:
            # A walker may pass a point in mid-air, and still come down on it.
            near |= swept_cells(self.origin, self.target, flying=False)
        return self._swept[1] | near

    @property
    def origin(self) -> Vec3:
        return self._points[self._next - 1]

    @property
    def target(self) -> Vec3:
        return self._points[self._next]

    @property
    def facing(self) -> float | None:
        """The yaw along this leg, unless it is mostly up or down."""
        dx, dz = self.target.x - self.origin.x, self.target.z - self.origin.z
        return yaw_of(dx, dz) if abs(dx) + abs(dz) > 0.5 else None

    def bear_with_delay(self) -> None:
        self._idle = 0

    def end(self, failure: str | None = None) -> None:
        if not self.done:
            self.done, self.failure = True, failure

    def advance(self, motion: Motion) -> None:
        """Take note of where the body is now. This may end the journey."""
        raise NotImplementedError

    def steer(self, motion: Motion, stats: Stats, *, sneak: bool, sprint: bool) -> Wish:
        raise NotImplementedError

    def _pass_point(self) -> None:
        self._nearest, self._idle = math.inf, 0
        if self._next + 1 < len(self._points):
            self._next += 1
        else:
            self.end()

    def _watch_progress(self, feet: Vec3) -> None:
        distance = math.dist(feet, self.target)
        self._idle += 1
        if distance < self._nearest - 0.01:
            self._nearest, self._idle = distance, 0
        elif self._idle > self.patience:
            self.end(f"I got stuck at {feet.block}")


def braking_speed(distance: float, braking: float) -> float:
    """The most that a body may move in this tick and still stop within the distance."""
    return min(distance, math.sqrt(braking**2 / 4 + 2 * braking * distance) - braking / 2)


def keys_for(motion: Motion, x: float, z: float, strength: float) -> tuple[float, float]:
    """The heading that brings the velocity nearest to (x, z)."""
    x, z = x - motion.velocity.x, z - motion.velocity.z
    scale = max(strength, math.hypot(x, z), 1e-9)
    return x / scale, z / scale


def head_for(motion: Motion, point: Vec3, speed: float, strength: float) -> tuple[float, float]:
    dx, dz = point.x - motion.position.x, point.z - motion.position.z
    scale = speed / max(math.hypot(dx, dz), 1e-9)
    return keys_for(motion, dx * scale, dz * scale, strength)
