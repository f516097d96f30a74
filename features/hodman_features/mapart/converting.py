"""A picture as a schematic, and the map that it will give."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from hodman_features.mapart.blocks import carpets, colour_of, solids
from hodman_features.mapart.matching import Matcher, perceived
from hodman_features.mapart.options import MapOptions
from hodman_features.mapart.pictures import PictureError
from hodman_features.mapart.shading import Pixels
from hodman_features.mapart.stacking import stack
from hodman_features.schematics import Limits, Schematic, check_size
from hodman_protocol.errors import UsageError
from hodman_protocol.registry import Registry
from hodman_protocol.wording import quoted, suggestion

if TYPE_CHECKING:
    from PIL.Image import Image

_HALF_OPAQUE = 128
# A staircase of carpets takes a layer for supports, one to start from, and one for a step.
LOWEST_STAIRCASE = 3


@dataclass(frozen=True, eq=False)
class MapArt:
    # Its northmost row is off the map, and shades the first.
    schematic: Schematic
    preview: Pixels
    # How unlike the picture it is, for comparing two of the same picture.
    error: float


def convert(picture: Image, options: MapOptions, registry: Registry, limits: Limits, name: str) -> MapArt:
    """`picture` is RGBA, with a pixel for each block. This blocks."""
    _check_support(options, registry)
    blocks = carpets(registry) if options.is_carpet else solids(registry, precious=options.precious)
    matcher = matcher_for(picture, options, registry, limits)
    return make(matcher, dict.fromkeys(blocks, math.inf), options.support, name)


def matcher_for(picture: Image, options: MapOptions, registry: Registry, limits: Limits) -> Matcher:
    pixels = np.asarray(picture)
    pixels = np.concatenate([pixels[:1], pixels])
    is_opaque = pixels[..., 3] >= _HALF_OPAQUE
    if not is_opaque.any():
        raise PictureError("The picture is transparent all over, so there is nothing to build.")
    is_flat = options.style == "flat"
    check_size((picture.width, 2 if is_flat else LOWEST_STAIRCASE, picture.height + 1), limits)
    layers = max(
        LOWEST_STAIRCASE, min(options.max_height, limits.max_side, limits.max_cells // is_opaque.size)
    )
    flight = 0 if is_flat else layers - LOWEST_STAIRCASE + 1
    return Matcher(registry, perceived(pixels[..., :3]), is_opaque, options.dither, flight)


def make(matcher: Matcher, amounts: Mapping[str, float], support: str | None, name: str) -> MapArt:
    by_colour: dict[int, float] = defaultdict(float)
    for block, amount in amounts.items():
        by_colour[colour_of(block, matcher.registry)] += amount
    pixels = matcher.match(by_colour)
    return MapArt(stack(pixels, amounts, support, matcher.registry, name), pixels[1:], matcher.error(pixels))


def _check_support(options: MapOptions, registry: Registry) -> None:
    if options.support is None:
        if options.is_carpet and options.style == "staircase":
            raise UsageError("A staircase of carpets cannot stand without supports.")
    elif options.support not in (lasting := [*solids(registry, precious=True, flammable=True), "glass"]):
        near = suggestion(options.support, lasting) or " Try cobblestone, netherrack or glass."
        raise UsageError(f"{quoted(options.support)} is not a block that I know to last as a support.{near}")
