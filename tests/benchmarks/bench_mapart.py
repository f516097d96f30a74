"""A 4x4 grid of maps, beside Pillow's own dithering to the same colours. It can also draw the docs' picture.

python -m tests.benchmarks.bench_mapart [docs/map-art.png]
"""

import sys
import time
import timeit

import numpy as np
from PIL import Image, ImageFilter

from hodman_features.mapart import MapOptions, convert, image_of, rgba
from hodman_features.mapart.blocks import carpets, colour_of, solids
from hodman_features.schematics import Limits
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST
from tests.support.landscape import landscape

REGISTRY = registry_for(NEWEST)


def hodman(picture, style):
    art = convert(picture.convert("RGBA"), MapOptions(style=style), REGISTRY, Limits(), "art")
    return image_of(art.preview, REGISTRY)


def pillow(picture, style):
    blocks, shades = (carpets(REGISTRY), [1]) if style == "flat" else (solids(REGISTRY), [0, 1, 2])
    pixels = np.unique([4 * colour_of(block, REGISTRY) + shade for block in blocks for shade in shades])
    palette = Image.new("P", (1, 1))
    palette.putpalette(rgba(pixels, REGISTRY)[:, :3].tobytes())
    return picture.quantize(palette=palette)


def cielab(picture):
    """Blurred, as from a distance. Neither of the two matches colours in this space."""
    lab = picture.convert("RGB").filter(ImageFilter.GaussianBlur(1.5)).convert("LAB")
    return np.dstack([np.asarray(band, float) for band in lab.split()]) * (100 / 255, 1, 1)


def compare():
    picture = landscape(512, 512)
    for style in ("flat", "staircase"):
        for dither in (hodman, pillow):
            runs = timeit.repeat(lambda: dither(picture, style), timer=time.process_time, number=1, repeat=3)  # noqa: B023
            error = np.linalg.norm(cielab(dither(picture, style)) - cielab(picture), axis=-1).mean()
            print(f"{style:10} {dither.__name__:7} {min(runs):6.3f} s, mean colour difference {error:.1f}")


def draw(path):
    picture, sheet = landscape(), Image.new("RGB", (3 * 512 + 16, 256), "white")
    small = picture.resize((256, 128), Image.Resampling.LANCZOS)
    maps = (
        hodman(small, style).resize((512, 256), Image.Resampling.NEAREST) for style in ("flat", "staircase")
    )
    for index, panel in enumerate((picture.resize((512, 256)), *maps)):
        sheet.paste(panel, (520 * index, 0))
    sheet.save(path, optimize=True)


if __name__ == "__main__":
    draw(sys.argv[1]) if sys.argv[1:] else compare()
