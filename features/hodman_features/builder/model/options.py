"""What the owner decides about a job, apart from what is built and where."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from hodman.config import BuildSettings
from hodman.foresight import is_lively
from hodman_features.schematics import Filling, left_out_reason
from hodman_protocol.blocks import BlockState
from hodman_protocol.errors import UsageError
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import BlockType, Registry, Trait

# Cubes that look plain in the game's data, yet hurt, stick, soak up water, age or open when clicked.
_LIVELY = re.compile(
    r"magma_block|slime_block|(wet_)?sponge|.*_table|(?!waxed|raw).*copper.*|soul_soil|sculk"
)
# A support stays, so it does not matter that these come back cobbled.
_ROCKS = ("stone", "deepslate")


class Obstacles(StrEnum):
    """What to do about blocks that stand where the schematic wants something else."""

    STOP = "stop"
    AROUND = "around"
    # Clears over the footprint and before the doors only. It is CLEAR once the site has been narrowed.
    TIGHT = "tight"
    CLEAR = "clear"

    @property
    def clears(self) -> bool:
        return self in (Obstacles.TIGHT, Obstacles.CLEAR)


@dataclass(frozen=True, slots=True, kw_only=True)
class BuildOptions:
    obstacles: Obstacles = Obstacles.AROUND
    # Goes under carpets, sand and the like that would be over air, and stays there.
    support: BlockState | None = None
    # Carries the walls down to solid ground.
    foundation: BlockState | None = None
    contents: Filling = Filling.WORKING
    # What temporary blocks are made of. The supply chooses if this is None.
    scaffold: BlockState | None = None
    # Cells where an owner permits what is otherwise avoided, such as breaking a container or a sign.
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
        foundation: str | None = None,
    ) -> BuildOptions:
        """The blocks that are named win over the settings. Raises UsageError for an unfit block."""
        return cls(
            obstacles=Obstacles(settings.obstacles),
            scaffold=_plain_cube(scaffold or settings.scaffold, registry, is_permanent=False),
            support=_plain_cube(support or settings.support, registry, is_permanent=True),
            foundation=foundation_named(foundation or settings.foundation, registry),
            contents=Filling(settings.contents),
            wait=wait,
        )


def foundation_named(text: str, registry: Registry) -> BlockState | None:
    """It is never dug again, so any whole block that stays as it is will do."""
    if text.lower() in ("", "none"):
        return None
    block = registry.blocks[registry.block_named(text).name]
    traits = Trait(registry.traits.item(state_id := registry.state_id(block.default)))
    is_active = is_lively(registry, state_id) or traits & Trait.BLOCK_ENTITY or block.name == "tnt"
    if Trait.FULL_CUBE not in traits or is_active or left_out_reason(block.default, registry):
        raise UsageError(
            f"{block.name} will not do as a foundation. Choose a whole block that stays put, such as stone."
        )
    return block.default


def _plain_cube(text: str, registry: Registry, *, is_permanent: bool) -> BlockState | None:
    if not text:
        return None
    block = registry.blocks[registry.block_named(text).name]
    if why := why_unfit(block, registry, is_permanent=is_permanent):
        use = "a support" if is_permanent else "scaffolding"
        raise UsageError(
            f"{block.name} will not do as {use}: {why}. Choose a plain block, such as dirt or cobblestone."
        )
    return block.default


def why_unfit(block: BlockType, registry: Registry, *, is_permanent: bool = False) -> str | None:
    """Scaffolding and supports do nothing to what is round them, and come back when dug."""
    traits = Trait(registry.traits.item(registry.state_id(block.default)))
    if Trait.FULL_CUBE not in traits:
        return "it is not a whole block"
    if Trait.GRAVITY in traits:
        return "it falls"
    comes_back = block.drops == (block.item,) or (is_permanent and block.name in _ROCKS)
    if block.hardness < 0 or not comes_back:
        return "I would not get it back by digging it"
    is_inert = Trait.CONDUCTS_REDSTONE in traits and not traits & (Trait.SIGNAL_SOURCE | Trait.BLOCK_ENTITY)
    if not is_inert or block.properties.keys() - {"axis"} or _LIVELY.fullmatch(block.name):
        return "it can act on what is round it, or change"
    return None
