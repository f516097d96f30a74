"""One tick's step, made with whole keys that are turned by the yaw which the same tick reports.

The legs step first, looking where it suits them. If the hands then want to look elsewhere, the step is taken
again with the keys that come nearest under that yaw.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from hodman.physics import Keys, Motion, Stats, is_supported, step
from hodman.placement import Aim
from hodman.world import BlockView, Me
from hodman_protocol.geometry import Look

# Eighths of a turn to the right of the look. The odd ones are two keys at once.
_EIGHTHS = range(-3, 5)
_FORWARD = (-1, 0, 1)
# A weaker wish than this is better served by no key.
_WORTH_A_KEY = 0.55
# In degrees. A step and a look that differ by this much are 0.00005 blocks apart.
_SAME_YAW = 0.02
_MOST_RETAKES = 6
# Stopping on a spot takes two ticks of the legs' own yaw. One that is out of reach must not starve the hands.
_MOST_REFUSALS = 4


class Wish(NamedTuple):
    """What the legs would do if keys could be pressed in part, and in any direction."""

    keys: Keys
    # The yaw to keep near. None is the present one.
    facing: float | None = None
    # Only this very direction is of use.
    is_exact: bool = False
    # The step is not meant to go over an edge.
    keeps_footing: bool = False
    # An exact step can wait for a click, as the body glides to rest near enough without it.
    gives_way: bool = False


class _Start(NamedTuple):
    view: BlockView
    motion: Motion
    stats: Stats
    wish: Wish


class Stride:
    def __init__(self, me: Me) -> None:
        self.keys = Keys()
        self.motion = Motion(me.position)
        # The hands have kept the legs from the step that they needed.
        self.is_held_up = False
        self._me = me
        # None while the look makes no difference to this tick's step.
        self._start: _Start | None = None
        self._is_look_fixed = False
        self._refusals = 0

    def fix_look(self) -> None:
        """The server has been told of this tick's look already."""
        self._is_look_fixed = True

    def finish(self) -> None:
        self._start, self._is_look_fixed = None, False

    def take(self, view: BlockView, motion: Motion, stats: Stats, wish: Wish) -> None:
        start, look = _Start(view, motion, stats, wish), self._me.look
        self.is_held_up = False
        self._refusals *= wish.is_exact
        facing = look.yaw if wish.facing is None else wish.facing
        if motion.flying:
            self._apply(start, wish.keys)
            if wish.facing is not None and not self._is_look_fixed:
                self._me.turn(Look(facing, 0.0))
        elif math.hypot(wish.keys.x, wish.keys.z) < _WORTH_A_KEY:
            self._press(start, None, look.yaw)
        elif self._is_look_fixed:
            self._press(start, _nearest_keys(start, look.yaw), look.yaw)
        else:
            self._start = start
            heading = yaw_of(wish.keys.x, wish.keys.z)
            eighth = 2 * round(math.remainder(heading - facing, 360) / 90)
            if eighth in _FORWARD and _must_end_sprint(start):
                self._press(start, None, look.yaw)
            else:
                self._me.turn(Look(heading - 45 * eighth, look.pitch if wish.facing is None else 0.0))
                self._press(start, eighth, self._me.look.yaw)

    def face(self, aim: Aim, aim_afresh: Callable[[], Aim | None], *, insist: bool = False) -> Aim | None:
        """Look as the hands wish. The answer is their aim from where the step then ends.

        With None, the look and the step stay as they were.
        """
        start, keys = self._start, self.keys
        if self._is_look_fixed:
            return None
        if start is not None and start.wish.is_exact:
            self.is_held_up = insist or start.wish.gives_way
            if not self.is_held_up and self._refusals < _MOST_REFUSALS:
                self._refusals += 1
                return None
        found = aim if start is None else self._retake(start, aim, aim_afresh)
        if found is not None:
            self._me.turn(found.look)
        elif start is not None:
            self._apply(start, keys)
        return found

    def sneak_in_flight(self, sneak: bool) -> None:
        """It makes no difference to a flyer's step, so it need not wait for the next."""
        if self.motion.flying and self._me.flying and self.keys.sneak != sneak:
            self.keys = self.keys._replace(sneak=sneak)
            self._me.sneaking = self._me.holds_sneak = sneak

    def gaze_in_flight(self, look: Look) -> None:
        if self.motion.flying and not self._is_look_fixed:
            self._me.turn(look)

    def _retake(self, start: _Start, aim: Aim, aim_afresh: Callable[[], Aim | None]) -> Aim | None:
        """The yaw bends the step and the step shifts the aim, but less with each round."""
        yaw = aim.look.yaw
        eighth = _nearest_keys(start, yaw)
        for _ in range(0 if eighth is None else _MOST_RETAKES):
            self._press(start, eighth, yaw)
            if (found := aim_afresh()) is None:
                break
            turn, yaw = abs(math.remainder(found.look.yaw - yaw, 360)), found.look.yaw
            if turn < _SAME_YAW:
                return found
            if turn > 45 / 2:
                eighth = _nearest_keys(start, yaw)
        # With no key down any yaw will do, as it must for a point right under the feet.
        self._press(start, None, yaw)
        return aim_afresh()

    def _press(self, start: _Start, eighth: int | None, yaw: float) -> None:
        motion, wish = start.motion, start.wish
        x = z = 0.0
        if eighth is not None:
            angle, length = math.radians(yaw + 45 * eighth), math.sqrt(2) if eighth % 2 else 1.0
            x, z = -math.sin(angle) * length, math.cos(angle) * length
        keys = Keys(x, z, wish.keys.jump, wish.keys.sneak, eighth in _FORWARD and _may_sprint(start))
        self._apply(start, keys)
        if wish.keeps_footing and motion.on_ground and not (keys.sneak or keys.jump) and self._slips(start):
            sneaking = start._replace(wish=wish._replace(keys=wish.keys._replace(sneak=True)))
            self._press(sneaking, None if motion.sprinting else eighth, yaw)

    def _slips(self, start: _Start) -> bool:
        """Whether the step goes over an edge that the wish itself keeps to. It may mean to cross a crack."""
        view, motion, stats, wish = start
        if self.motion.position == motion.position or is_supported(view, self.motion.position):
            return False
        return is_supported(view, step(view, motion, wish.keys, stats).position)

    def _apply(self, start: _Start, keys: Keys) -> None:
        me = self._me
        self.keys, self.motion = keys, step(start.view, start.motion, keys, start.stats)
        me.position, me.velocity, me.on_ground = self.motion[:3]
        me.sneaking, me.holds_sneak = keys.sneak or self.motion.crouched, keys.sneak


def yaw_of(x: float, z: float) -> float:
    return math.degrees(math.atan2(-x, z))


def _may_sprint(start: _Start) -> bool:
    keys, motion = start.wish.keys, start.motion
    return keys.sprint and not (keys.sneak or motion.crouched or motion.against_wall)


def _must_end_sprint(start: _Start) -> bool:
    """A client's sprint lasts until the forward key is let go."""
    return start.motion.sprinting and not _may_sprint(start)


def _nearest_keys(start: _Start, yaw: float) -> int | None:
    keys = start.wish.keys
    if start.wish.is_exact:
        return None
    off = math.remainder(yaw_of(keys.x, keys.z) - yaw, 360)
    barred = _FORWARD if _must_end_sprint(start) else ()
    gain, eighth = max(
        (math.cos(math.radians(off - 45 * each)), each) for each in _EIGHTHS if each not in barred
    )
    return eighth if gain * math.hypot(keys.x, keys.z) >= _WORTH_A_KEY else None
