"""The least that pure code needs of a world."""

from collections.abc import Mapping
from typing import Protocol

from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import Registry, Trait

# The lowest x, y and z, then the highest.
Bounds = tuple[float, float, float, float, float, float]
# The state id of a cell whose chunk is not loaded.
UNKNOWN = 0xFFFF
_WALL = BlockState("barrier")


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

    def barriers(self, area: Bounds) -> list[Bounds]:
        return barriers_in(self._base, area)


def barriers_in(view: object, area: Bounds) -> list[Bounds]:
    """What is solid there besides blocks. A view of blocks alone has nothing."""
    find = getattr(view, "barriers", None)
    return find(area) if find else []


def state_in(view: BlockView, cell: BlockPos) -> BlockState:
    """What is out of view counts as a wall."""
    state_id = view.state_id(*cell)
    return view.registry.state(state_id) if state_id < view.registry.state_count else _WALL


def has_trait(view: BlockView, cell: BlockPos, trait: Trait) -> bool:
    state_id = view.state_id(*cell)
    return state_id != UNKNOWN and bool(view.registry.traits.item(state_id) & trait.value)
