"""Steers along a path on foot."""

from __future__ import annotations

import math

from hodman.body.journey import Journey, braking_speed, head_for
from hodman.body.stopping import stop_at
from hodman.body.stride import Wish
from hodman.body.swimming import keys_for_depth, must_duck
from hodman.paths import Path
from hodman.paths.checks import (
    can_cut_across,
    can_stand_at,
    can_stay,
    is_over_farmland,
    is_submerged,
    needs_jump,
)
from hodman.physics import Keys, Motion, Stats, bounds_at, drag, grip, immersion, is_on_ladder, is_supported
from hodman.world import Me, World
from hodman_protocol.geometry import Vec3

_STEP = 0.6
_AIR_BRAKING = 0.024
# How near to a point counts as there: on a straight, at a corner, and at the end or over a shaft.
_PASSING, _TURNING, _STOPPING = 0.55, 0.2, 0.06
# A bend is taken at full speed, by turning this far before it. On a floor that drags less, that would skid.
_ROUNDING, _ORDINARY_DRAG = 0.42, 0.55
_JUMP_FROM = 1.15
# The room that a sprint needs to start, and to go on: it ends in a glide.
_SPRINT_FROM, _SPRINT_UNTIL = 1.2, 0.65
# In the air or afloat a body drifts for several ticks, and is let be if that ends this near its station.
_DRIFT_TICKS, _ADRIFT = 4, 0.08
_LOOK_AHEAD, _PLUNGE = 3, 4
# How near to a point counts as there under water, sideways and in height. A body this near fits a shaft.
_DIVING_NEAR, _DIVING_LEVEL = 0.18, 0.35
_DUCKED = 0.2


class Walk(Journey):
    patience = 50

    def __init__(self, world: World, me: Me, path: Path, speed: float | None) -> None:
        super().__init__(world, me, path, speed)
        points = self._points
        if len(points) > 2 and _is_on_the_way(*points[:3]):
            points[:2] = [points[1]]
        elif len(points) > 2 and can_cut_across(world, points[0], points[2]):
            del points[1]
        if len(points) > 2 and not _is_central(points[-1]) and can_cut_across(world, points[-3], points[-1]):
            del points[-2]
        # How far the path goes on from each point without a turn, a jump or a drop of more than a stair.
        self._run_on = [0.0] * len(points)
        for index in range(len(points) - 2, 0, -1):
            before, here, after = points[index - 1 : index + 2]
            is_level = abs(after.y - here.y) <= _STEP
            # Whoever comes down at speed lands a cell further on.
            tramples = before.y - here.y > _STEP and is_over_farmland(world, after)
            if (
                _is_straight(before, here, after)
                and not tramples
                and (is_level or self._is_a_stair_down(index))
            ):
                self._run_on[index] = _apart(here, after) + self._run_on[index + 1]
        self._checked = (-1, -1)
        self._bends: dict[int, bool] = {}

    def _rounds_a_bend(self, motion: Motion) -> bool:
        """Whether the path turns by no more than a right angle at the target, on plain and level ground."""
        index, world = self._next, self._world
        if index not in self._bends:
            three = self._points[index - 1 : index + 2]
            self._bends[index] = (
                len(three) == 3
                and not self._run_on[index]
                and _is_a_bend(*three)
                and all(can_stand_at(world, point) for point in three[1:])
            )
        return self._bends[index] and motion.on_ground and drag(world, motion) < _ORDINARY_DRAG

    def _is_a_stair_down(self, index: int) -> bool:
        """A walk cannot outrun such a slope far enough to hurt, but it may land a cell or two further on."""
        before, here, *onwards = self._points[index - 1 : index + 1 + _LOOK_AHEAD]
        is_gentle = before.y - here.y <= 1 and 0 < here.y - onwards[0].y <= 1
        return is_gentle and not any(is_over_farmland(self._world, point) for point in onwards)

    def advance(self, motion: Motion) -> None:
        feet = motion.position
        if self._has_reached(motion):
            self._pass_point()
        origin, target = self.origin, self.target
        # Whoever jumps into water goes under, and comes up again.
        fell = feet.y < min(origin.y, target.y) - (_PLUNGE if self._me.is_under_water else 1.5)
        if fell or _apart(feet, target) > _apart(origin, target) + 1.2:
            self.end(f"I was moved off my path at {feet.block}")
        if self._checked != (self._world.revision, self._next):
            self._checked = (self._world.revision, self._next)
            # The first point is only where the body happens to be.
            first = self._next + (self.target is self.path.points[0])
            for point in self._points[first : self._next + _LOOK_AHEAD]:
                if _is_central(point) and not can_stay(self._world, point):
                    self.end(f"the way has changed at {point.block}")
        self._watch_progress(feet)

    def steer(self, motion: Motion, stats: Stats, *, sneak: bool, sprint: bool) -> Wish:
        world, feet, target = self._world, motion.position, self.target
        distance, rise = _apart(feet, target), target.y - feet.y
        room = distance + (_SPRINT_UNTIL if self._rounds_a_bend(motion) else self._run_on[self._next])
        swimming, climbing = immersion(world, bounds_at(feet)).water > 0, is_on_ladder(world, feet)
        if swimming and self._is_a_dive:
            return self._dive(motion, stats, room)
        if swimming or (climbing and not (motion.on_ground and rise <= 0)):
            jump = rise > -0.1 or (swimming and rise > -1.0)
        else:
            jump = motion.on_ground and distance <= _JUMP_FROM and needs_jump(world, feet, target)
            jump = jump or (motion.on_ground and motion.against_wall and rise > 0 and self._idle > 2)
            jump = jump and not is_over_farmland(world, feet)
        is_level = abs(rise) <= _STEP
        sneak = sneak and is_level and not swimming and not climbing
        has_room = room > (_SPRINT_UNTIL if motion.sprinting else _SPRINT_FROM)
        sprint = sprint and is_level and has_room and not (sneak or swimming or jump or self.speed)
        keys = Keys(jump=jump, sneak=sneak, sprint=sprint)
        is_walking = motion.on_ground and is_level and not (jump or swimming)
        if (
            is_walking
            and self._must_stop
            and not sprint
            and (wish := stop_at(world, motion, target, keys, stats))
        ):
            return wish._replace(facing=self.facing)
        is_on_a_rim = motion.on_ground and rise < -_STEP and distance < _TURNING and not (jump or swimming)
        if is_on_a_rim and (wish := stop_at(world, motion, target, keys, stats)):
            return wish._replace(keeps_footing=False)
        strength = grip(world, motion, keys, stats, swimming=swimming)
        braking = strength if is_level and motion.on_ground else min(strength * 1.2, _AIR_BRAKING)
        if motion.on_ground and rise > _STEP:
            braking = strength
        speed = min(braking_speed(room, braking), self.speed or 1.0)
        if climbing and rise < -0.15 and self.origin.y <= target.y:
            # Pushing against a wall would carry the body further up the ladder.
            target, speed, keys = self.origin, min(_apart(feet, self.origin), strength), Keys()
        x, z = head_for(motion, target, speed, strength)
        if is_walking and not climbing and self._slips(motion):
            keys = Keys(sneak=True)
        keeps_footing = is_walking and not climbing and is_supported(world, target, 0.1)
        return Wish(keys._replace(x=x, z=z), self.facing, keeps_footing=keeps_footing)

    @property
    def _is_a_dive(self) -> bool:
        """To a point under water, from one into a doorway, or under something low."""
        is_leaving = abs(self.target.y - self.origin.y) <= _STEP and is_submerged(self._world, self.origin)
        return is_submerged(self._world, self.target) or is_leaving or self._ducks

    @property
    def _ducks(self) -> bool:
        is_level = self.origin.y == self.target.y
        return must_duck(self._world, self.target) or (is_level and must_duck(self._world, self.origin))

    def _dive(self, motion: Motion, stats: Stats, room: float) -> Wish:
        keys = keys_for_depth(self._world, motion, self.target)
        strength = grip(self._world, motion, keys, stats, swimming=True)
        # Against a wall, a body that rides high is thrown higher still.
        is_too_high = self._ducks and motion.position.y > self.target.y + _DUCKED
        x, z = head_for(motion, self.target, 0 if is_too_high else braking_speed(room, strength), strength)
        return Wish(keys._replace(x=x, z=z), self.facing)

    @property
    def _must_stop(self) -> bool:
        """At the end, and over a shaft."""
        following = self._points[self._next + 1 : self._next + 2]
        return not following or _apart(self.target, following[0]) < 0.1

    def _slips(self, motion: Motion) -> bool:
        """Whether momentum is about to carry the body over an edge that the path keeps to."""
        coasting = motion.position.offset(2 * motion.velocity.x, 0, 2 * motion.velocity.z)
        if _apart(coasting, self.target) < _apart(motion.position, self.target):
            return False
        return not is_supported(self._world, coasting)

    def _has_reached(self, motion: Motion) -> bool:
        feet, target = motion.position, self.target
        distance, above = _apart(feet, target), feet.y - target.y
        if distance > _PASSING:
            return False
        if self._run_on[self._next] and above > -0.1:
            return True
        if distance <= _ROUNDING and self._rounds_a_bend(motion):
            return True
        if is_submerged(self._world, target):
            return self._has_dived_to(distance, above)
        if motion.on_ground:
            is_level = abs(above) <= _STEP
        elif immersion(self._world, bounds_at(feet.offset(0, -0.5, 0))).water:
            is_level = -0.7 < above < 1.1
        else:
            is_level = -0.05 < above < 0.5 and any(
                is_on_ladder(self._world, feet.offset(0, dy, 0)) for dy in (0, -1)
            )
        if self._must_stop:
            return is_level and distance <= _STOPPING
        after = self._points[self._next + 1]
        return is_level and (distance <= _TURNING or _is_straight(self.origin, target, after))

    def _has_dived_to(self, distance: float, above: float) -> bool:
        after = self._points[min(self._next + 1, len(self._points) - 1)]
        onwards = after.y - self.target.y
        is_level = abs(above) < (1 if abs(onwards) > _STEP else _DIVING_LEVEL) or above * onwards > 0
        return is_level and distance <= _DIVING_NEAR


def stand(
    world: World, motion: Motion, station: Vec3 | None, stats: Stats, *, sneak: bool, jump: bool
) -> Wish:
    """Come to rest, at the station if there is one; else stay afloat, and hold on to a ladder."""
    feet = motion.position
    depth = immersion(world, bounds_at(feet))
    swimming = depth.water > 0 or depth.lava > 0
    if depth.water and station and is_submerged(world, station):
        keys = keys_for_depth(world, motion, station, sneak=sneak)
    elif swimming and (max(depth.water, depth.lava) > 1.0 or not motion.on_ground):
        keys = Keys(jump=True, sneak=sneak and not depth.lava)
    else:
        keys = Keys(jump=jump, sneak=sneak or (not motion.on_ground and is_on_ladder(world, feet)))
    is_standing = motion.on_ground and not (swimming or keys.jump)
    if is_standing and station and (wish := stop_at(world, motion, station, keys, stats)):
        return wish
    drifted = feet.offset(*(_DRIFT_TICKS * part for part in motion.velocity))
    if not is_standing and (station is None or _apart(drifted, station) < _ADRIFT):
        return Wish(keys)
    strength = grip(world, motion, keys, stats, swimming=swimming)
    keeps_footing = is_standing and station is not None and is_supported(world, station)
    station = station or feet
    x, z = head_for(motion, station, braking_speed(_apart(feet, station), strength), strength)
    return Wish(keys._replace(x=x, z=z), keeps_footing=keeps_footing)


def _apart(first: Vec3, second: Vec3) -> float:
    return math.hypot(first.x - second.x, first.z - second.z)


def _is_central(point: Vec3) -> bool:
    return point.x % 1 == point.z % 1 == 0.5


def _is_straight(before: Vec3, here: Vec3, after: Vec3) -> bool:
    along = (here.x - before.x) * (after.x - here.x) + (here.z - before.z) * (after.z - here.z)
    return along > 0.99 * _apart(before, here) * _apart(here, after) > 0


def _is_a_bend(before: Vec3, here: Vec3, after: Vec3) -> bool:
    along = (here.x - before.x) * (after.x - here.x) + (here.z - before.z) * (after.z - here.z)
    is_level = abs(before.y - here.y) < 0.1 and abs(after.y - here.y) < 0.1
    return is_level and _is_central(here) and _apart(here, after) > 0.9 and along > -0.1


def _is_on_the_way(feet: Vec3, first: Vec3, second: Vec3) -> bool:
    return abs(feet.y - first.y) < 0.1 and _apart(feet, first) <= _TURNING and _apart(first, second) > 0.1
