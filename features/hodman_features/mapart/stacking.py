"""From pixels to blocks: how high each stands, and what holds it up."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from hodman_features.mapart.blocks import CARPETS, colour_of
from hodman_features.mapart.shading import LEVEL, Pixels
from hodman_features.schematics import Schematic
from hodman_protocol.blocks import AIR
from hodman_protocol.registry import Registry


def lowest_heights(pixels: Pixels) -> NDArray[np.intp]:
    """The least height of each block that gives every pixel after the first row its shade.

    A block must top the steps that lead up to it from the north, and those that lead down from it southwards.
    """
    is_joined = (pixels[1:] > 0) & (pixels[:-1] > 0)
    rises = (pixels[1:] & 3).astype(np.intp) - LEVEL
    heights: NDArray[np.intp] = np.maximum(
        _climbed(rises, is_joined), _climbed(-rises[::-1], is_joined[::-1])[::-1]
    )
    return heights


def _climbed(rises: NDArray[np.intp], is_joined: NDArray[np.bool_]) -> NDArray[np.intp]:
    heights = np.zeros((len(rises) + 1, rises.shape[1]), np.intp)
    for z, rise in enumerate(rises):
        heights[z + 1] = (heights[z] + rise) * (is_joined[z] & (rise >= 0))
    return heights


def stack(
    pixels: Pixels, amounts: Mapping[str, float], support: str | None, registry: Registry, name: str
) -> Schematic:
    """`pixels` begin with the shading row. Of the blocks of one colour, the earlier are used up first."""
    names = [*amounts, support or AIR.name]
    blocks = np.zeros(pixels.shape, np.uint16)
    for index, (block, amount) in enumerate(amounts.items(), 1):
        cells = np.flatnonzero((pixels >> 2 == colour_of(block, registry)) & (blocks == 0))
        blocks.flat[cells[: int(min(amount, len(cells)))]] = index
    heights = lowest_heights(pixels)
    is_carpet = np.array([False, *(block in CARPETS for block in names)])[blocks]
    # A step touches the one below it only at an edge, so it gets a block to be placed against.
    is_step = np.zeros(pixels.shape, np.bool_)
    is_step[1:] |= np.diff(heights, axis=0) == 1
    is_step[:-1] |= np.diff(heights, axis=0) == -1
    is_supported = (is_carpet | is_step) & (support is not None)
    if support and is_carpet.any():
        heights += 1
        is_supported |= (heights == 1) & (blocks > 0)
    grid = np.zeros((heights.max() + 1, *pixels.shape), np.uint16)
    z, x = np.meshgrid(*map(np.arange, pixels.shape), indexing="ij")
    grid[heights, z, x] = blocks
    grid[heights[is_supported] - 1, z[is_supported], x[is_supported]] = len(names)
    palette = [AIR, *(registry.blocks[block].default for block in names)]
    return Schematic.from_grid(palette, grid, name=name, data_version=registry.version.data_version)
