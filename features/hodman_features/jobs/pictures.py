"""Pictures that are loaded in chat. Each becomes a schematic file at once, so a job never converts again."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hodman_features.mapart import MapArt, MapOptions, image_of, parse_maps, read_picture
from hodman_features.schematics import OUTSIDE, Limits, Schematic, write_litematic, write_png
from hodman_protocol.registry import Registry

if TYPE_CHECKING:
    from PIL.Image import Image

_WORDS: dict[str, dict[str, Any]] = {
    **{style: {"style": style} for style in ("flat", "staircase")},
    **{palette: {"palette": palette} for palette in ("carpet", "blocks")},
    **{fit: {"fit": fit} for fit in ("crop", "fit", "stretch")},
    "dither": {"dither": True},
    "no-dither": {"dither": False},
    "no-supports": {"support": None},
    "precious": {"precious": True},
}
_NUMBERED = re.compile(r"\d+x\d+|\d{1,4}-high")
OPTIONS = ", ".join(("2x1", *_WORDS, "40-high"))
_SOURCE = "source.png"


def split_options(text: str) -> tuple[str, list[str]]:
    """Such as `fox 2x1 staircase`, as the name and the words after it."""
    words = text.split()
    end = len(words)
    while end > 1 and ((last := words[end - 1].lower()) in _WORDS or _NUMBERED.fullmatch(last)):
        end -= 1
    return " ".join(words[:end]), [word.lower() for word in words[end:]]


def options_of(words: list[str]) -> MapOptions:
    chosen: dict[str, Any] = {}
    for word in words:
        if word.endswith("-high"):
            chosen["max_height"] = int(word.removesuffix("-high"))
        else:
            chosen |= _WORDS.get(word) or {"maps": parse_maps(word)}
    return MapOptions(**chosen)


def keep(art: MapArt, picture: Image, registry: Registry, root: Path, name: str) -> Path:
    """Gives the schematic's path. The same blocks give the same file, so a job knows its picture again."""
    schematic = _without_gaps(art.schematic)
    folder = root / schematic.sha256[:16]
    path = folder / f"{name}.litematic"
    write_png(picture, folder / _SOURCE)
    write_png(image_of(art.preview, registry), folder / "preview.png")
    if not path.exists():
        write_litematic(schematic, path)
    return path


def source_of(path: Path, options: MapOptions, limits: Limits) -> Image:
    """The picture that a kept schematic was made from."""
    return read_picture(path.with_name(_SOURCE), options.pixels, options.fit, limits)


def _without_gaps(schematic: Schematic) -> Schematic:
    """What stands under a transparent pixel is to be seen, and is no obstacle."""
    is_block = np.array([not state.is_air for state in schematic.palette])
    grid = schematic.grid.copy()
    grid[:, ~is_block[grid].any(axis=0)] = OUTSIDE
    return replace(schematic, grid=grid)
