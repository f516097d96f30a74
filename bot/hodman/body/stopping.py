"""Stops on a given spot, though a key cannot be pressed in part.

One tick of a key shifts the place where the body would come to rest by a fixed length, in any direction that
the yaw gives it. Two ticks therefore reach any spot within twice that length. Places and speeds on the level
are complex numbers here, and the spot is 0.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from typing import NamedTuple

from hodman.body.stride import Wish
from hodman.physics import NEGLIGIBLE, Keys, Motion, Stats, drag, grip, is_supported, step
from hodman.world import BlockView
from hodman_protocol.geometry import Vec3

# A body in the middle of a cell clears a ladder by only 0.0125.
_NEAR_ENOUGH = 0.01
# From this near, the body is as good as there while it glides on.
_AS_GOOD = 0.03
# A body this near to the middle of a cell is in the way of no block beside it.
_WITHIN_THE_CELL = 0.2
# In ticks of a key. From more speed than a sprint's, as on ice, braking is quicker than gliding.
_FASTEST_GLIDE = 1.7
_LONGEST_RUN_UP = 2


class _Glider(NamedTuple):
    place: complex
    speed: complex
    strength: float
    drag: float

    @property
    def shift(self) -> float:
        return self.strength / (1 - self.drag)

    def pushed(self, *headings: complex) -> _Glider:
        place, speed = self.place, self.speed
        for heading in headings:
            speed += heading * self.strength
            place, speed = place + speed, speed * self.drag
        return _Glider(place, speed, self.strength, self.drag)

    def ticks_to_slow(self, speed: float) -> int:
        return math.ceil(math.log(speed / abs(self.speed), self.drag)) if abs(self.speed) > speed else 0

    def rest(self) -> complex:
        return self.place + self.speed * (1 - self.drag ** self.ticks_to_slow(NEGLIGIBLE)) / (1 - self.drag)


class _Way(NamedTuple):
    ticks: int
    error: float
    heading: complex
    is_run_up: bool


def stop_at(view: BlockView, motion: Motion, spot: Vec3, keys: Keys, stats: Stats) -> Wish | None:
    """For a body on the ground. None while it is too far off, or too fast."""
    (x, _, z), (dx, _, dz) = motion.position, motion.velocity
    body = _Glider(
        complex(x - spot.x, z - spot.z), complex(dx, dz), grip(view, motion, keys, stats), drag(view, motion)
    )
    if abs(body.speed) > _FASTEST_GLIDE * body.strength or abs(body.rest()) >= 2 * body.shift:
        return None
    if abs(body.rest()) <= _NEAR_ENOUGH:
        return Wish(keys, keeps_footing=True)

    def pressing(way: _Way) -> Keys:
        return keys._replace(x=way.heading.real, z=way.heading.imag)

    def is_clear(way: _Way) -> bool:
        after = step(view, motion, pressing(way), stats)
        return not after.against_wall and is_supported(view, after.position, 0.01)

    ways = sorted(
        _ways(body), key=lambda way: (way.error > _NEAR_ENOUGH, way.ticks, way.is_run_up, way.error)
    )
    best = next(filter(is_clear, ways), ways[0])
    is_central = spot.x % 1 == spot.z % 1 == 0.5
    gives_way = abs(body.rest()) < (_WITHIN_THE_CELL if is_central else _AS_GOOD)
    return Wish(pressing(best), is_exact=not best.is_run_up, keeps_footing=True, gives_way=gives_way)


def _ways(body: _Glider) -> Iterator[_Way]:
    """To walk on and then brake is often quicker than to glide."""
    onwards = cmath.rect(1, cmath.phase(-body.place))
    for run_up in range(_LONGEST_RUN_UP + 1):
        before = [onwards] * run_up
        start = body.pushed(*before)
        if (start.place / onwards).real > 0:
            return
        for side in (0, 1, -1):
            # The game ends a glide early, which the second reckoning makes up for.
            first = start.pushed(*_pushes(start, 0, side)).rest()
            pushes = _pushes(start, -first if side else 0, side)
            end, turning = start.pushed(*pushes), start.pushed(pushes[0])
            if not run_up or (turning.place / onwards).real < _AS_GOOD:
                ticks = run_up + len(pushes) + end.ticks_to_slow(_AS_GOOD * (1 - body.drag))
                if side or abs(end.rest()) <= _NEAR_ENOUGH:
                    yield _Way(ticks, abs(end.rest()), [*before, *pushes][0], run_up > 0)


def _pushes(body: _Glider, aim: complex, side: int) -> list[complex]:
    """One straight at the aim, or else two, of which the first goes to that side."""
    distance, bearing = cmath.polar(aim - body.place - body.speed / (1 - body.drag))
    aside = side * math.acos(min(1.0, distance / (2 * body.shift)))
    return [cmath.rect(1, bearing + turn) for turn in ((aside, -aside) if side else (0,))]
