"""How large a file may be. Each figure is checked before the memory for it is taken."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hodman_features.schematics.errors import SchematicError
from hodman_features.schematics.schematic import OUTSIDE

if TYPE_CHECKING:
    from hodman.config import SchematicSettings

MEGABYTE = 1 << 20


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The most that a file may ask for. The defaults load in under 700 MB."""

    max_file_bytes: int = 32 * MEGABYTE
    max_unpacked_bytes: int = 256 * MEGABYTE
    max_side: int = 4096
    max_cells: int = 64_000_000
    max_regions: int = 256
    max_states: int = 65_535
    max_depth: int = 512

    @classmethod
    def from_settings(cls, settings: SchematicSettings) -> Limits:
        """The `[schematics]` table of the configuration."""
        return cls(
            max_file_bytes=settings.max_file_mb * MEGABYTE,
            max_unpacked_bytes=settings.max_unpacked_mb * MEGABYTE,
            max_side=settings.max_side,
            max_cells=settings.max_cells,
            max_regions=settings.max_regions,
            max_states=settings.max_states,
            max_depth=settings.max_depth,
        )


def past_limit(what: str, limit: str, setting: str) -> SchematicError:
    return SchematicError(f"{what}, and the limit is {limit} (the setting schematics.{setting}).")


def in_megabytes(size: int) -> str:
    return f"{size / MEGABYTE:.4g} MB" if size >= MEGABYTE else f"{size:,} bytes"


def check_size(size: tuple[int, int, int], limits: Limits) -> None:
    shown = "x".join(map(str, size))
    if max(size) > limits.max_side:
        raise past_limit(f"The build is too large: it is {shown}", f"{limits.max_side:,} a side", "max_side")
    if math.prod(size) > limits.max_cells:
        what = f"The build is too large: {shown} is {math.prod(size):,} cells"
        raise past_limit(what, f"{limits.max_cells:,}", "max_cells")


def check_states(count: int, limits: Limits) -> None:
    most = min(limits.max_states, OUTSIDE)
    if count > most:
        raise past_limit(f"The build has too many block states: {count:,}", f"{most:,}", "max_states")
