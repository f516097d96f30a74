"""Steers along a path in flight, slowing only as much as each corner needs."""

from __future__ import annotations

import math

from hodman.body.journey import Journey, braking_speed, keys_for
from hodman.body.stride import Wish
from hodman.paths import Path
from hodman.paths.checks import is_clear_flight
from hodman.physics import Keys, Motion, Stats, grip
from hodman.world import Me, World
from hodman_protocol.geometry import Vec3

_TOP_SPEED, _TOP_CLIMB = 1.2, 0.375
_BRAKING = 0.095
# The sideways speed at a corner that carries the body no more than a fifth of a block off its line.
_SWERVE = 0.2
_ARRIVED = 0.08
_MOST_BUMPS = 6


class Flight(Journey):
    patience = 30

    def __init__(self, world: World, me: Me, path: Path, speed: float | None) -> None:
        super().__init__(world, me, path, speed)
        points = self._points
        # A path starts in the middle of a cell that the body may already have passed.
        if len(points) > 2 and math.dist(*points[:2]) < 2 and is_clear_flight(world, points[0], points[2]):
            del points[1]
        self._run_on = [0.0] * len(points)
        for index in range(len(points) - 2, 0, -1):
            following = math.dist(points[index], points[index + 1]) + self._run_on[index + 1]
            self._run_on[index] = min(
                following, _corner_speed(*points[index - 1 : index + 2]) ** 2 / (2 * _BRAKING)
            )
        self._bumps = 0

    def advance(self, motion: Motion) -> None:
        feet = motion.position
        if self._next == len(self._points) - 1:
            if math.dist(feet, self.target) < _ARRIVED and math.hypot(*motion.velocity) < 2 * _BRAKING:
                self._pass_point()
        else:
            _, left, off = self._bearing(feet)
            if left <= max(0.06, math.hypot(*motion.velocity) / 2) and math.hypot(*off) < 0.5:
                self._pass_point()
        self._bumps = self._bumps + 1 if motion.against_wall else 0
        if self._bumps >= _MOST_BUMPS and self._idle > 1:
            self.end(f"something is in the way near {feet.block}")
        self._watch_progress(feet)
        if self._idle and (motion.on_ground or motion.velocity.y == 0) and abs(self.target.y - feet.y) > 0.3:
            # Caught on a floor or a ceiling: the old line would pull it back, and a new one slides it off.
            self._points[self._next - 1] = feet

    def steer(self, motion: Motion, stats: Stats, *, sneak: bool, sprint: bool) -> Wish:
        heading, left, off = self._bearing(motion.position)
        braking = _braking(stats)
        speed = math.copysign(
            braking_speed(abs(left + self._run_on[self._next]), braking), left + self._run_on[self._next]
        )
        speed = min(speed, self.speed or _TOP_SPEED, _TOP_CLIMB / max(abs(heading.y), 1e-3))
        # Asking for more than a tick's gain would leave nothing to hold the line with.
        speed = min(speed, sum(a * b for a, b in zip(heading, motion.velocity, strict=True)) + 1.5 * braking)
        error = math.hypot(*off)
        back = braking_speed(error, braking / 2) / error if error else 0.0
        wanted = Vec3(*(along * speed + aside * back for along, aside in zip(heading, off, strict=True)))
        return Wish(_keys(self._world, motion, wanted, stats, sneak), self.facing)

    def _bearing(self, feet: Vec3) -> tuple[Vec3, float, Vec3]:
        """The direction of this leg, how much of it is left, and the way back on to its line."""
        origin, target = self.origin, self.target
        length = math.dist(origin, target) or 1.0
        x, y, z = (
            (target.x - origin.x) / length,
            (target.y - origin.y) / length,
            (target.z - origin.z) / length,
        )
        dx, dy, dz = target.x - feet.x, target.y - feet.y, target.z - feet.z
        left = dx * x + dy * y + dz * z
        return Vec3(x, y, z), left, Vec3(dx - left * x, dy - left * y, dz - left * z)


def hover(world: World, motion: Motion, station: Vec3 | None, stats: Stats, *, sneak: bool) -> Keys:
    """Come to rest, at the station if there is one."""
    feet, wanted = motion.position, Vec3(0.0, 0.0, 0.0)
    if station is not None and (distance := math.dist(feet, station)) > 1e-3:
        share = braking_speed(distance, _braking(stats)) / distance
        wanted = Vec3(*((there - here) * share for here, there in zip(feet, station, strict=True)))
    return _keys(world, motion, wanted, stats, sneak)


def _braking(stats: Stats) -> float:
    return _BRAKING * max(stats.flying_speed, 0.001) / 0.05


def _keys(world: World, motion: Motion, wanted: Vec3, stats: Stats, sneak: bool) -> Keys:
    change = math.hypot(wanted.x - motion.velocity.x, wanted.z - motion.velocity.z)
    keys = Keys(sneak=sneak, sprint=change > 1e-3)
    x, z = keys_for(motion, wanted.x, wanted.z, grip(world, motion, keys, stats))
    lift = (wanted.y - motion.velocity.y) / (3 * max(stats.flying_speed, 0.001))
    return keys._replace(x=x, z=z, lift=lift)


def _corner_speed(before: Vec3, corner: Vec3, after: Vec3) -> float:
    lengths = math.dist(before, corner) * math.dist(corner, after)
    cosine = sum((b - a) * (c - b) for a, b, c in zip(before, corner, after, strict=True)) / (lengths or 1.0)
    if cosine <= 0:
        return _SWERVE * (1 + cosine)
    return min(_TOP_SPEED, _SWERVE / math.sqrt(max(1 - cosine**2, 1e-6)))
