"""The box that each player has chosen."""

from __future__ import annotations

from collections.abc import MutableMapping
from typing import Any

import msgspec

from hodman import BlockPos, Box
from hodman.storage import stored


class Area(msgspec.Struct, frozen=True):
    """It is stored as JSON, so fields may be added, with defaults, but never renamed."""

    dimension: str = ""
    first: BlockPos | None = None
    second: BlockPos | None = None
    # Cells that an owner allowed, in this box.
    allowed: frozenset[BlockPos] = frozenset()

    @property
    def box(self) -> Box | None:
        return None if self.first is None or self.second is None else Box.between(self.first, self.second)


class Areas:
    def __init__(self, store: MutableMapping[str, Any]) -> None:
        self._store = store
        self._areas: dict[str, Area] = stored(store, "areas", dict[str, Area], {})

    def of(self, player: str) -> Area:
        return self._areas.get(player.lower(), Area())

    def choose(self, player: str, area: Area) -> None:
        areas = self._areas | {player.lower(): area}
        self._store["areas"] = msgspec.to_builtins(areas)
        self._areas = areas
