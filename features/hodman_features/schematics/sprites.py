"""The small picture of one block: its outline's boxes, with three faces lit differently."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from hodman_protocol.blocks import BlockState
from hodman_protocol.registry import Registry

Cuboid = tuple[float, ...]
# A box, its colour as 0xRRGGBB, and its opacity out of 255.
Part = tuple[Cuboid, int, int]

_CUBE: Cuboid = (0, 0, 0, 1, 1, 1)
_STALK: Cuboid = (0.45, 0, 0.45, 0.55, 0.5, 0.55)
_BLOOM: Cuboid = (0.34, 0.45, 0.34, 0.66, 0.68, 0.66)
_UNKNOWN, _GLASS, _FLAME, _UNMAPPED = 0xFF00FF, 0x8CC4E8, 0xFFC84A, 0x8C8C8C
# Of the faces that look east, up and south.
_LIGHT = np.array([0.66, 1.0, 0.84])
_JOINT = 0.9


@dataclass(frozen=True)
class Sprite:
    image: Image.Image
    is_opaque: bool

    @cached_property
    def solid(self) -> Image.Image:
        return self.image.convert("RGB").convert("RGBA")


class SpriteSheet:
    """Sprites that are `4 * unit` pixels square. States that look alike share one."""

    def __init__(self, registry: Registry, unit: int) -> None:
        self._registry = registry
        self._unit = unit
        self._drawn: dict[tuple[Part, ...], Sprite] = {}

    def sprite(self, state: BlockState, strength: float = 1.0) -> Sprite:
        parts = tuple((box, colour, round(opacity * strength)) for box, colour, opacity in self._parts(state))
        if parts not in self._drawn:
            is_opaque = any(box == _CUBE and opacity == 255 for box, _, opacity in parts)
            self._drawn[parts] = Sprite(_trace(parts, self._unit), is_opaque)
        return self._drawn[parts]

    def _parts(self, state: BlockState) -> tuple[Part, ...]:
        name, registry = state.name, self._registry
        if name not in registry.blocks:
            return ((_CUBE, _UNKNOWN, 255),)
        colour = registry.blocks[name].map_colour
        if name in ("water", "bubble_column", "lava"):
            return ((_CUBE, colour, 255 if name == "lava" else 130),)
        if name in self._blooms:
            return (_STALK, colour, 255), (_BLOOM, self._blooms[name], 255)
        opacity = 150 if "glass" in name else 40 if name in ("barrier", "light") else 255
        # Maps show no glass or torches, and lanterns as iron.
        if name.endswith(("torch", "lantern")) and name != "sea_lantern":
            colour = _FLAME
        colour = colour or (_GLASS if opacity < 255 else 0xB02E26 if "redstone" in name else _UNMAPPED)
        return tuple((tuple(box), colour, opacity) for box in registry.outline(registry.state_id(state)))

    @cached_property
    def _blooms(self) -> dict[str, int]:
        """Maps show every flower as green, so each takes the colour of the dye that it makes."""
        registry = self._registry
        flowers = registry.block_tag("small_flowers")
        return {
            flower: registry.blocks[dye.replace("_dye", "_wool")].map_colour
            for dye, recipes in registry.recipes.items()
            if dye.endswith("_dye")
            for recipe in recipes
            for flower in flowers & (recipe.ingredients[0] or frozenset())
        }


def _trace(parts: tuple[Part, ...], unit: int) -> Image.Image:
    """Cast a ray along the cell's diagonal through each pixel, and keep the nearest face that it meets."""
    side = 4 * unit
    down, across = (np.indices((side, side)) + 0.5) / unit
    # Where each ray crosses the plane of the cell's top.
    start = np.stack([(down + (across - 2) / 2) / 2, np.ones_like(down), (down - (across - 2) / 2) / 2])
    nearest = np.full((side, side), -np.inf)
    pixels = np.zeros((side, side, 4), np.uint8)
    for box, colour, opacity in parts:
        low, high = (np.reshape(corner, (3, 1, 1)) - start for corner in (box[:3], box[3:]))
        depth, face = high.min(axis=0), high.argmin(axis=0)
        hit = (depth >= low.max(axis=0)) & (depth > nearest)
        light = _LIGHT[face]
        if unit >= 4:
            at_cell_edge = np.abs(start + depth - 0.5) > 0.5 - max(0.03, 0.3 / unit)
            light = np.where(at_cell_edge.sum(axis=0) >= 2, light * _JOINT, light)
        pixels[hit, :3] = light[hit, None] * list(colour.to_bytes(3))
        pixels[hit, 3] = opacity
        nearest[hit] = depth[hit]
    return Image.fromarray(pixels)
