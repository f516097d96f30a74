"""What the owner decides about a job, apart from what is built and where."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from hodman.config.settings import BuildSettings
from hodman_protocol.blocks import BlockState
from hodman_protocol.errors import UsageError
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import Registry, Trait


class Obstacles(StrEnum):
    """What to do about blocks that stand where the schematic wants something else."""

    STOP = "stop"
    AROUND = "around"
    CLEAR = "clear"


@dataclass(frozen=True, slots=True, kw_only=True)
class BuildOptions:
    obstacles: Obstacles = Obstacles.AROUND
    # Goes under carpets, sand and the like that would be over air, and stays there.
    support: BlockState | None = None
    # What temporary blocks are made of. The supply chooses if this is None.
    scaffold: BlockState | None = None
    # Containers and signs that clearing may break.
    allowed: frozenset[BlockPos] = frozenset()
    # Cells that are never broken, such as linked chests.
    protected: frozenset[BlockPos] = frozenset()
    # If given, clearing breaks nothing but these blocks at these cells.
    only: Mapping[BlockPos, BlockState] | None = None
    # Seconds to wait for missing materials once all else is built. None waits for as long as it takes.
    wait: float | None = 60.0

    @classmethod
    def from_settings(
        cls,
        settings: BuildSettings,
        registry: Registry,
        *,
        wait: float | None,
        scaffold: str | None = None,
        support: str | None = None,
    ) -> BuildOptions:
        """`scaffold` and `support` win over the settings. Raises UsageError for an unfit block."""
        return cls(
            obstacles=Obstacles(settings.obstacles),
            scaffold=_plain_cube(scaffold or settings.scaffold, registry, "scaffolding"),
            support=_plain_cube(support or settings.support, registry, "a support"),
            wait=wait,
        )


def block_named(text: str, registry: Registry) -> BlockState:
    state = BlockState.parse(text)
    if state.name not in registry.blocks:
        near = difflib.get_close_matches(state.name, registry.blocks, n=1)
        raise UsageError(
            f"There is no block called {state.name[:60]}." + (f" Did you mean {near[0]}?" if near else "")
        )
    return state


def _plain_cube(text: str, registry: Registry, use: str) -> BlockState | None:
    if not text:
        return None
    block = registry.blocks[block_named(text, registry).name]
    traits = registry.traits.item(registry.state_id(block.default))
    is_cube = traits & int(Trait.FULL_CUBE) and not traits & int(Trait.GRAVITY | Trait.BLOCK_ENTITY)
    if not is_cube or block.hardness < 0 or block.item is None or "facing" in block.properties:
        raise UsageError(
            f"{block.name} will not do as {use}. Choose a plain block that does not fall, such as dirt."
        )
    return block.default
