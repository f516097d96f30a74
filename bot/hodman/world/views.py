"""The least that pure code needs of a world."""

from collections.abc import Mapping
from typing import Protocol

from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import Registry

# The state id of a cell whose chunk is not loaded.
UNKNOWN = 0xFFFF


class BlockView(Protocol):
    @property
    def registry(self) -> Registry: ...

    def state_id(self, x: int, y: int, z: int) -> int: ...


class Overlay:
    """A view as it would be with some cells changed."""

    def __init__(self, base: BlockView, changes: Mapping[BlockPos, int]) -> None:
        self.registry = base.registry
        self._base = base
        self._changes: Mapping[tuple[int, int, int], int] = changes  # type: ignore[assignment]

    def state_id(self, x: int, y: int, z: int) -> int:
        changed = self._changes.get((x, y, z))
        return self._base.state_id(x, y, z) if changed is None else changed
