"""What a user may choose about a piece of map art."""

from __future__ import annotations

import re
from typing import Literal, TypeAlias

from msgspec import Struct

from hodman_protocol.errors import UsageError
from hodman_protocol.wording import quoted

MAP_SIDE = 128
MOST_MAPS = 16

Style: TypeAlias = Literal["flat", "staircase"]
Palette: TypeAlias = Literal["carpet", "blocks"]
Fit: TypeAlias = Literal["crop", "fit", "stretch"]


class MapOptions(Struct, frozen=True):
    """It is stored as JSON, so fields may be added, with defaults, but never renamed."""

    # Across, and down.
    maps: tuple[int, int] = (1, 1)
    style: Style = "flat"
    # By default a flat picture is carpet, and a staircase is blocks.
    palette: Palette | None = None
    fit: Fit = "crop"
    dither: bool = True
    precious: bool = False
    support: str | None = "cobblestone"
    # In layers. This leaves any single map as it is, and fits above sea level.
    max_height: int = 192

    @property
    def pixels(self) -> tuple[int, int]:
        return self.maps[0] * MAP_SIDE, self.maps[1] * MAP_SIDE

    @property
    def is_carpet(self) -> bool:
        return self.palette == "carpet" if self.palette else self.style == "flat"


def parse_maps(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,3})[x\N{MULTIPLICATION SIGN}](\d{1,3})", text.strip().lower())
    if match is None or not all(1 <= int(side) <= MOST_MAPS for side in match.groups()):
        raise UsageError(
            f"{quoted(text)} is not a grid of maps. Write across x down, from 1 to {MOST_MAPS}, such as 2x1."
        )
    return int(match[1]), int(match[2])
