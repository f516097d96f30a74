"""The game's rule for what a map that is not zoomed out shows of the blocks under it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hodman_features.schematics import OUTSIDE, Schematic
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import Face
from hodman_protocol.registry import Registry, Trait

if TYPE_CHECKING:
    from PIL.Image import Image

# As in a map's own data: four times the colour's number, plus its shade. Indexed [z, x].
Pixels: TypeAlias = NDArray[np.uint8]

# A block that is lower than the one north of it, level with it, or higher.
DARK, LEVEL, BRIGHT = 0, 1, 2
_BRIGHTNESS = (180, 220, 255, 135)
_NO_HEIGHT = -(1 << 20)


class Surface(NamedTuple):
    """The highest block of each column that has a colour, indexed [z, x]. Where none has, the colour is 0."""

    colour: NDArray[np.uint8]
    height: NDArray[np.int32]
    # In cells, where the colour is that of water.
    water_depth: NDArray[np.int32]

    @classmethod
    def empty(cls, length: int, width: int) -> Surface:
        shape = length, width
        return cls(np.zeros(shape, np.uint8), np.full(shape, _NO_HEIGHT, np.int32), np.zeros(shape, np.int32))

    def paste(self, part: Surface, where: tuple[slice, ...]) -> None:
        self.colour[where], self.height[where], self.water_depth[where] = part


def surface_of(state_ids: NDArray[np.uint16], registry: Registry, low_y: int = 0) -> Surface:
    """Of a [y, z, x] grid whose lowest layer is at `low_y`. Cells that are not loaded are looked through."""
    ids = np.where(state_ids < registry.state_count, state_ids, 0)
    shows = registry.map_colours[ids] > 0
    top = len(ids) - 1 - shows[::-1].argmax(axis=0)
    top_ids = np.take_along_axis(ids, top[None], axis=0)[0]
    colour = registry.map_colours[top_ids]
    water = registry.map_colours[registry.state_id(BlockState("water"))]
    for state_id in np.unique(top_ids[colour > 0]).tolist():
        if registry.traits[state_id] & Trait.WATER and not registry.is_sturdy(state_id, Face.UP):
            colour[top_ids == state_id] = water
    depth = np.zeros(top.shape, np.int32)
    if (is_water := colour == water).any():
        layers = np.arange(len(ids))[:, None]
        is_dry = registry.traits[ids[:, is_water]] & int(Trait.WATER | Trait.LAVA) == 0
        bed = np.where(is_dry & (layers < top[is_water]), layers, -1).max(axis=0)
        depth[is_water] = top[is_water] - bed
    return Surface(colour, np.where(colour > 0, top + low_y, _NO_HEIGHT).astype(np.int32), depth)


def shaded(surface: Surface, parity: int = 0) -> Pixels:
    """All rows but the northmost, which shades the next. `parity` is x + z of the first pixel."""
    colour, depth = surface.colour[1:], surface.water_depth[1:]
    shade = LEVEL + np.sign(np.diff(surface.height, axis=0))
    # Water is darker where it is deeper, and chequered between its shades. The rounding is the game's.
    murk = depth * 0.1 + 0.2 * ((np.indices(depth.shape).sum(axis=0) + parity) % 2)
    shade = np.where(depth > 0, np.select([murk < 0.5, murk > 0.9], [BRIGHT, DARK], LEVEL), shade)
    return np.where(colour > 0, 4 * colour + shade, 0).astype(np.uint8)


def map_of(schematic: Schematic, registry: Registry, *, has_shading_row: bool) -> Pixels:
    """What an adapted schematic shows by itself, on ground that is lower than all of it."""
    ids = np.zeros(OUTSIDE + 1, np.uint16)
    ids[: len(schematic.palette)] = [
        registry.state_id(state) if state.name in registry.blocks else 0 for state in schematic.palette
    ]
    width, _, length = schematic.size
    surface = Surface.empty(length + 1, width)
    for z in range(length):
        surface.paste(surface_of(ids[schematic.grid[:, z : z + 1]], registry), np.s_[z + 1 : z + 2, :])
    return shaded(surface, parity=has_shading_row)[int(has_shading_row) :]


def rgba(pixels: Pixels, registry: Registry) -> NDArray[np.uint8]:
    """With a last axis of red, green, blue and alpha. A pixel without a colour is transparent."""
    channels = np.array(registry.map_palette)[:, None, None] >> np.array([16, 8, 0]) & 255
    table = np.full((4 * len(channels), 4), 255, np.uint8)
    table[:, :3] = (channels * np.array(_BRIGHTNESS)[:, None] // 255).reshape(-1, 3)
    table[:4] = 0
    return table[pixels]


def image_of(pixels: Pixels, registry: Registry) -> Image:
    # Pillow is slow to import, and a bot that draws nothing should not pay for it.
    from PIL.Image import fromarray

    return fromarray(rgba(pixels, registry))
