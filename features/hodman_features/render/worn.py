"""Effects that a player wears."""

from __future__ import annotations

import math

import numpy as np

from hodman_features.render.renderable import Particle, Points, Renderable, RenderContext
from hodman_features.render.shapes import line, ring
from hodman_protocol.geometry import Vec3

# Dust lasts at least this many ticks, so a shape is drawn a part at a time.
_PARTS = 6
_GOLD = Particle(colour=0xFFD75A, scale=0.8)
_WHITE = Particle(colour=0xF0F6FF, scale=0.9)

_CROWN = np.concatenate([ring(0.32, 1.95, 15), ring(0.34, 2.08, 5), ring(0.37, 2.21, 5)])
# One wing, as feathers from the shoulder: how far out and how high each ends.
_FEATHER_TIPS = ((1.15, 2.15), (1.35, 1.7), (1.15, 1.25), (0.75, 0.85))
_WING = np.concatenate([line((0.15, 1.35, 0.0), (out, up, 0.0), 0.25) for out, up in _FEATHER_TIPS])


class Trail(Renderable):
    key = "trail"
    _last: Vec3 | None = None

    def render(self, context: RenderContext) -> None:
        last, self._last = self._last, context.anchor
        # A teleport leaves no trail, and one who stands still only glimmers.
        if last is not None and 0.01 < last.distance_to(context.anchor) < 8:
            context.draw(Particle("flame"), line(last, context.anchor, 0.3)[1:] + np.array([0, 0.1, 0]))
        elif context.tick % 10 == 0:
            context.draw(Particle("flame"), [context.anchor.offset(0, 0.1, 0)])


class Halo(Renderable):
    key = "halo"

    def render(self, context: RenderContext) -> None:
        context.draw(_GOLD, ring(0.4, 2.35, 2, turned=context.seconds * 3 * math.pi) + context.anchor)


class Crown(Renderable):
    key = "crown"

    def render(self, context: RenderContext) -> None:
        context.draw(_GOLD, _part(_CROWN, context) + context.anchor)


class Wings(Renderable):
    key = "wings"

    def render(self, context: RenderContext) -> None:
        yaw = math.radians(context.owner.look.yaw if context.owner else 0)
        behind, aside = (
            np.array([math.sin(yaw), 0, -math.cos(yaw)]),
            np.array([math.cos(yaw), 0, math.sin(yaw)]),
        )
        sweep = 0.45 + 0.25 * math.sin(context.seconds * math.pi)
        out, up = (_part(_WING, context)[:, [axis]] for axis in (0, 1))
        spine = context.anchor + up * (0, 1, 0) + (0.25 + out * math.sin(sweep)) * behind
        context.draw(
            _WHITE, np.concatenate([spine + side * out * math.cos(sweep) * aside for side in (-1, 1)])
        )


WEARABLE: dict[str, type[Renderable]] = {kind.key: kind for kind in (Trail, Halo, Wings, Crown)}


def _part(shape: Points, context: RenderContext) -> Points:
    return shape[context.tick % _PARTS :: _PARTS]
