"""What the owner decides about a job, apart from what is built and where."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos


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
