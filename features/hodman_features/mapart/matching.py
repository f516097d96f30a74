"""Choose a map colour and a shade for each pixel."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hodman_features.mapart.shading import BRIGHT, DARK, LEVEL, Pixels, rgba
from hodman_protocol.registry import Registry

Colours: TypeAlias = NDArray[np.float32]

# Björn Ottosson's Oklab. Its two axes of hue count double, or greys would be matched with tints.
_TO_CONES = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ]
)
_TO_LAB = np.array(
    [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ]
) * np.array([[1], [2], [2]])
_STEPS = np.arange(256) / 255
_LINEAR = np.where(_STEPS <= 0.04045, _STEPS / 12.92, ((_STEPS + 0.055) / 1.055) ** 2.4)

# Floyd and Steinberg's shares of a pixel's error, by rows down and columns across.
_SHARES = ((0, 1, 7 / 16), (1, -1, 3 / 16), (1, 0, 5 / 16), (1, 1, 1 / 16))
# No mixture gives a colour beyond the palette, so its error would grow and smear over what comes after.
_MOST_ERROR = 0.2
_BLENDED = 4
_FORBIDDEN = np.float32(1e3)


def perceived(rgb: NDArray[np.uint8]) -> Colours:
    """sRGB in a space where distance is how different two colours look."""
    lab: Colours = (np.cbrt(_LINEAR[rgb] @ _TO_CONES.T) @ _TO_LAB.T).astype(np.float32)
    return lab


@dataclass(frozen=True)
class Matcher:
    """`wanted` and `is_opaque` are indexed [z, x], and begin with the shading row."""

    registry: Registry
    wanted: Colours
    is_opaque: NDArray[np.bool_]
    dither: bool
    # How many times a column may step up, or down, before it steps the other way. With 0 it is flat.
    longest_flight: int

    def match(self, amounts: Mapping[int, float]) -> Pixels:
        """With no more pixels of each colour than its amount. The amounts must cover the picture."""
        free, pinned = sorted(amounts), np.zeros(self.is_opaque.shape, np.uint8)
        while True:
            pixels = self._diffuse(sorted(amounts), free, pinned)
            used = np.bincount(pixels.ravel() >> 2, minlength=64)
            scarce = [colour for colour in free if used[colour] > amounts[colour]]
            if not scarce:
                return pixels
            free = [colour for colour in free if colour not in scarce]
            for colour in scarce:
                pinned.flat[self._neediest(pixels, colour, free)[: int(amounts[colour])]] = colour

    def error(self, pixels: Pixels) -> float:
        """As seen from where the dots of a few pixels blend."""
        errors = (self._looks(pixels) - self.wanted) * self.is_opaque[..., None]
        for axis in (0, 1):
            errors = np.add.reduceat(errors, np.arange(0, errors.shape[axis], _BLENDED), axis)
        return float(np.linalg.norm(errors, axis=-1).sum())

    def _neediest(self, pixels: Pixels, colour: int, others: list[int]) -> NDArray[np.intp]:
        """The pixels of a colour that has run out, beginning with those that would lose most by another."""
        cells = np.flatnonzero(pixels.ravel() >> 2 == colour)
        wanted = self.wanted.reshape(-1, 3)[cells]
        own = np.linalg.norm(wanted - self._looks(pixels.ravel()[cells]), axis=1)
        next_best = np.full(len(cells), np.inf)
        for look in self._looks(self._choices(others)):
            next_best = np.minimum(next_best, np.linalg.norm(wanted - look, axis=1))
        # Scattered, so that the colour thins out and does not end at a line.
        scatter = np.random.default_rng(colour).random(len(cells)) * (0.3 if self.dither else 1e-6)
        return cells[np.argsort(own - next_best + scatter)]

    def _choices(self, colours: list[int]) -> Pixels:
        return np.array(
            [4 * colour + shade for colour in colours for shade in (LEVEL, BRIGHT, DARK)], np.uint8
        )

    def _looks(self, pixels: Pixels) -> Colours:
        return perceived(rgba(pixels, self.registry)[..., :3])

    def _diffuse(self, colours: list[int], free: list[int], pinned: NDArray[np.uint8]) -> Pixels:
        """A pixel waits for its neighbours to the west and north, so each slanting line is done at once."""
        choices = self._choices(colours)
        looks, shades = self._looks(choices), (choices & 3).astype(np.intp)
        lengths = (looks**2).sum(axis=1)
        # The part of the squared distance that is the same for every pixel, unless a choice is ruled out.
        by_pin = np.where(np.arange(64)[:, None] == choices >> 2, lengths, _FORBIDDEN)
        by_pin[0] = np.where(np.isin(choices >> 2, free), lengths, _FORBIDDEN)
        by_shade = np.where(np.arange(8)[:, None] >> shades & 1, np.float32(0), _FORBIDDEN)
        length, width = self.is_opaque.shape
        allowed, flights = self._shades_allowed(), _Flights(width, self.longest_flight)
        # With few colours, an error must be able to span the gap between two, or they would not mix.
        levels = np.sort(self._looks(self._choices(free)[::3]), axis=0)
        most_error = np.maximum(_MOST_ERROR, np.diff(levels, axis=0).max(axis=0, initial=0))
        errors = np.zeros((length + 1, width + 2, 3), np.float32)
        pixels = np.zeros((length, width), np.uint8)
        for line in range(width + 2 * length - 2):
            z = np.arange(max(0, (line - width) // 2 + 1), min(length, line // 2 + 1))
            x = line - 2 * z
            aim, is_opaque = self.wanted[z, x] + errors[z, x + 1], self.is_opaque[z, x]
            costs = by_pin[pinned[z, x]] + by_shade[allowed[z, x]] - 2 * aim @ looks.T
            best = costs.argmin(axis=1)
            if self.longest_flight:
                if (is_over := flights.is_over(x, shades[best])).any():
                    back = 1 << (BRIGHT + DARK - shades[best[is_over]])
                    best[is_over] = (costs[is_over] + by_shade[back]).argmin(axis=1)
                flights.step(x, shades[best], is_opaque & (z > 0) & self.is_opaque[z - 1, x])
            pixels[z, x] = choices[best] * is_opaque
            if self.dither:
                error = aim - looks[best]
                error *= (is_opaque / np.maximum(np.linalg.norm(error / most_error, axis=1), 1))[:, None]
                for down, across, share in _SHARES:
                    errors[z + down, x + 1 + across] += share * error
        return pixels

    def _shades_allowed(self) -> NDArray[np.uint8]:
        """A bit for each shade. South of a gap the ground is the northern neighbour, and that is lower."""
        usual = 1 << LEVEL | (1 << BRIGHT | 1 << DARK if self.longest_flight else 0)
        allowed = np.full(self.is_opaque.shape, usual, np.uint8)
        allowed[1:][~self.is_opaque[:-1]] = 1 << BRIGHT
        return allowed


class _Flights:
    """How far each column has climbed since it last went down, or, if negative, the reverse."""

    def __init__(self, width: int, longest: int) -> None:
        self._steps = np.zeros(width, np.intp)
        # Staggered, or a plain sky would have a dark line where every column turns.
        self._longest = longest - np.random.default_rng(0).integers(longest // 4 + 1, size=width)

    def is_over(self, x: NDArray[np.intp], shades: NDArray[np.intp]) -> NDArray[np.bool_]:
        return self._steps[x] * (shades - LEVEL) >= self._longest[x]

    def step(self, x: NDArray[np.intp], shades: NDArray[np.intp], is_joined: NDArray[np.bool_]) -> None:
        rise, steps = shades - LEVEL, self._steps[x]
        self._steps[x] = (np.where(steps * rise < 0, 0, steps) + rise) * is_joined
