"""What an effect is, and what it is given to draw with."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hodman_protocol.geometry import Look, Vec3

# One row of x, y and z for each point.
Points: TypeAlias = NDArray[np.floating[Any]]


@dataclass(frozen=True, slots=True)
class Particle:
    """`colour` (0xRRGGBB) and `scale` apply to dust. Any particle that takes no options will do too."""

    name: str = "dust"
    colour: int = field(default=0xFFFFFF, kw_only=True)
    scale: float = field(default=1.0, kw_only=True)


class Viewer(NamedTuple):
    """A player as they were at the last snapshot."""

    name: str
    dimension: str
    position: Vec3
    look: Look = Look(0.0, 0.0)


class Place(NamedTuple):
    dimension: str
    position: Vec3


class Stroke(NamedTuple):
    """What one effect asks to have drawn for one viewer in one frame."""

    effect: Renderable
    viewer: Viewer
    particle: Particle
    points: Points


@dataclass(frozen=True, slots=True)
class RenderContext:
    # Frames since the loop was made, and the same in seconds.
    tick: int
    seconds: float
    # None for an effect at a place whose owner is out of sight.
    owner: Viewer | None
    anchor: Vec3
    # Never empty.
    viewers: Sequence[Viewer]
    _effect: Renderable
    _strokes: list[Stroke]

    def draw(
        self, particle: Particle, points: Points | Iterable[Vec3], *, to: Iterable[Viewer] | None = None
    ) -> None:
        """Show a particle at each point, to every viewer or to some. Over budget, the nearest are kept."""
        rows = np.asarray(points if isinstance(points, np.ndarray) else list(points), float).reshape(-1, 3)
        if not np.isfinite(rows).all():
            raise ValueError("A point must have three finite coordinates.")
        if len(rows):
            chosen = self.viewers if to is None else to
            self._strokes.extend(Stroke(self._effect, viewer, particle, rows) for viewer in chosen)


class Renderable:
    """Subclass it and write `render`. An owner has one effect for each `key`.

    It is anchored to its owner, a player's name, unless it is given a `place`. It is removed when that player
    leaves. An effect that is nobody's has the owner "".
    """

    key: str = "default"
    # How near a viewer must be to the anchor. None takes the loop's distance.
    view_distance: float | None = None
    # The lower-case names of the only players who may see it. None is everyone.
    audience: Collection[str] | None = None
    # It must not change while the effect is in a loop. Add the effect again to move it.
    place: Place | None = None

    def __init__(self, owner: str, *, place: Place | None = None) -> None:
        self.owner = owner
        self.place = place

    def active(self) -> bool:
        """Whether to draw this frame. It is asked first, so keep it cheap."""
        return True

    def render(self, context: RenderContext) -> None:
        raise NotImplementedError

    def clean_up(self) -> None:
        """Called once, on the bot's own thread, when the effect is replaced or removed."""
