"""The effects that stand at a place: the hologram, a passing outline, and the streaks of a build."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hodman_features.render import (
    DUST_TICKS,
    CommandSink,
    Effects,
    Particle,
    Place,
    Points,
    Renderable,
    RenderContext,
    ScreenSink,
    line,
    outline,
)
from hodman_protocol.geometry import Box, Vec3

CYAN, RED, GREEN, WHITE = 0x00FFFF, 0xFF0000, 0x00FF00, 0xFFFFFF

# From how far beyond a box it is drawn.
_SEEN_FROM = 128.0
# The rest of a sink's budget is left for other effects.
_HOLOGRAMS_SHARE = 0.9
_CORNERS = 8


@dataclass(frozen=True)
class Quality:
    """What a sink can keep in the air."""

    dust_scale: float
    budget: int
    refresh_ticks: int

    @classmethod
    def of(cls, sink: ScreenSink | CommandSink) -> Quality:
        rate, lifetime = sink.rate * _HOLOGRAMS_SHARE, round(DUST_TICKS * sink.dust_scale)
        budget = max(_CORNERS, int(rate * lifetime))
        return cls(sink.dust_scale, budget, max(lifetime, math.ceil(budget / rate)))


# Points by colour.
Cloud = dict[int, Points]


class PointCloud(Renderable):
    """Keeps points in the air round a box, by drawing each again as its particle fades."""

    def __init__(
        self, key: str, dimension: str, box: Box, effects: Effects, cloud_for: Callable[[Quality], Cloud]
    ) -> None:
        middle = Vec3(*((low + high + 1) / 2 for low, high in zip(box.low, box.high, strict=True)))
        super().__init__("", place=Place(dimension, middle))
        self.key = key
        self.view_distance = math.hypot(*box.size) / 2 + _SEEN_FROM
        self._effects = effects
        self._cloud_for = cloud_for

    def render(self, context: RenderContext) -> None:
        for viewer in context.viewers:
            if (sink := self._effects.sink_for(viewer.name)) is None:
                continue
            quality = Quality.of(sink)
            start, ticks = context.tick, quality.refresh_ticks
            for colour, points in self._cloud_for(quality).items():
                # Each colour takes up the round where the last left off, so that every tick has as many.
                due = points[start % ticks :: ticks]
                context.draw(Particle(colour=colour, scale=quality.dust_scale), due, to=[viewer])
                start -= len(points)


def box_outline(dimension: str, box: Box, colour: int, effects: Effects) -> PointCloud:
    clouds: dict[Quality, Cloud] = {}

    def cloud_for(quality: Quality) -> Cloud:
        if quality not in clouds:
            clouds[quality] = {colour: outline(box, min(quality.budget, 600), outset=0.05)}
        return clouds[quality]

    return PointCloud(f"outline {box}", dimension, box, effects, cloud_for)


class Streaks(Renderable):
    """A line from the bot's hand to each block that it places."""

    key = "streaks"

    def __init__(self, bot_name: str) -> None:
        super().__init__(bot_name)
        self.targets: deque[Vec3] = deque(maxlen=4)

    def active(self) -> bool:
        return bool(self.targets)

    def render(self, context: RenderContext) -> None:
        hand = context.anchor.offset(0, 1.2, 0)
        context.draw(
            Particle(colour=WHITE, scale=0.6),
            np.concatenate([line(hand, to, 0.6)[1:] for to in self.targets]),
        )
        self.targets.clear()
