"""An isometric picture of a build, from the south-east, in the colours of the game's maps."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from hodman_features.schematics.adapting import adapt
from hodman_features.schematics.schematic import OUTSIDE, Grid, Schematic, count_indices
from hodman_features.schematics.writing import write_whole

if TYPE_CHECKING:
    from PIL.Image import Image

    from hodman_protocol.registry import Registry

_BACKGROUND = (238, 242, 246)
# In pixels. The picture is drawn at twice its size, which smooths its edges.
FULL_SIZE = 1600
_LARGEST_UNIT = 32
_MARGIN = 48
# How many see-through blocks in a row are drawn before the rest are taken to be hidden.
_DEEPEST = 8
_FAINT = 0.16


def draw(schematic: Schematic, registry: Registry, path: str | os.PathLike[str]) -> None:
    """Write a PNG of at most about 1,650 pixels a side. Unknown blocks are magenta."""
    write_png(render(schematic, registry), path)


def write_png(picture: Image, path: str | os.PathLike[str]) -> None:
    encoded = io.BytesIO()
    picture.save(encoded, "PNG")
    write_whole(Path(path), encoded.getvalue())


def render(
    schematic: Schematic,
    registry: Registry,
    *,
    size: int = FULL_SIZE,
    transparent: bool = False,
    faint: NDArray[np.bool_] | None = None,
) -> Image:
    """About `size` pixels a side at most. The cells that `faint` marks are all but see-through."""
    # Pillow is slow to import, and a bot that draws nothing should not pay for it.
    from PIL import Image

    from hodman_features.schematics.sprites import SpriteSheet

    schematic = adapt(schematic, registry)
    count = len(schematic.palette)
    grid = schematic.grid if faint is None else np.where(faint, schematic.grid + count, schematic.grid)
    grid = _thinned(grid, 2 * size)
    height, length, width = grid.shape
    unit = min(_LARGEST_UNIT, max(1, 2 * size // _span(grid)))
    sheet = SpriteSheet(registry, unit)
    used = np.flatnonzero(count_indices(grid)[:OUTSIDE]).tolist()
    sprites = {
        i: sheet.sprite(state, _FAINT if i >= count else 1.0)
        for i in used
        if not (state := schematic.palette[i % count]).is_air
    }
    cover = np.zeros(OUTSIDE + 1, np.uint8)
    cover[list(sprites)] = [_DEEPEST if sprite.is_opaque else int(i < count) for i, sprite in sprites.items()]

    margin = _MARGIN * size // FULL_SIZE
    across, down = 2 * unit * (width + length), unit * (width + length + 2 * height)
    canvas = Image.new("RGBA", (across, down))
    for y, cells in reversed(list(_visible(grid, cover))):
        for z, x, index in cells.tolist():
            left, top = 2 * unit * (x - z + length - 1), unit * (x + z + 2 * (height - 1 - y))
            canvas.paste(sprites[index].solid, (left, top), sprites[index].image)
    left, top, right, bottom = canvas.getbbox() or (0, 0, 1, 1)
    cropped = canvas.crop((left - margin, top - margin, right + margin, bottom + margin))
    # Pasting onto nothing has left each colour multiplied by its opacity.
    picture = Image.frombytes("RGBa", cropped.size, cropped.tobytes()).reduce(2).convert("RGBA")
    if transparent:
        return picture
    return Image.alpha_composite(Image.new("RGBA", picture.size, _BACKGROUND), picture).convert("RGB")


def _span(grid: Grid) -> int:
    """The longer side of the picture, in quarters of a block's width."""
    height, length, width = grid.shape
    return int(max(2 * (width + length), width + length + 2 * height))


def _thinned(grid: Grid, canvas: int) -> Grid:
    """Every second or third cell of a build so large that a block would be smaller than a pixel."""
    step = -(-_span(grid) // canvas)
    return np.ascontiguousarray(grid[::step, ::step, ::step])


def _visible(grid: Grid, cover: NDArray[np.uint8]) -> Iterator[tuple[int, NDArray[np.int64]]]:
    """Each layer's (z, x, index), from the top down. Cells on one diagonal share a place in the picture."""
    height, length, width = grid.shape
    covered = np.zeros((length + height, width + height), np.uint8)
    for y in reversed(range(height)):
        shift = height - y
        ahead = covered[shift : shift + length, shift : shift + width]
        weight = cover[grid[y]] * (ahead < _DEEPEST)
        ahead += weight
        z, x = np.nonzero(weight)
        yield y, np.column_stack((z, x, grid[y, z, x]))
