"""Chunks and changes to their blocks. State ids are those of the connection's version."""

from collections.abc import Mapping, Sequence
from typing import Any

from hodman_protocol.geometry import BlockPos, ChunkPos
from hodman_protocol.messages.base import Message, record
from hodman_protocol.wire.palettes import PackedSection


@record
class BlockEntity:
    position: BlockPos
    kind: str
    data: Mapping[str, Any]


@record
class ChunkData(Message):
    """A whole column, with its sections from the bottom up."""

    position: ChunkPos
    sections: Sequence[PackedSection]
    block_entities: tuple[BlockEntity, ...] = ()


@record
class ChunkUnloaded(Message):
    """Also stands for a chunk packet that could not be read, whose column is then unknown."""

    position: ChunkPos


@record
class ViewCentre(Message):
    position: ChunkPos


@record
class BlockUpdates(Message):
    """One block, or several of one section."""

    changes: Sequence[tuple[BlockPos, int]]


@record
class BlockEntityUpdate(Message):
    entity: BlockEntity


@record
class BlockAck(Message):
    """Every action up to this number was handled or dropped. It says nothing of success."""

    sequence: int


@record
class SignEditorOpened(Message):
    position: BlockPos
    front: bool = True


@record
class WorldBorder(Message):
    """None is no change. With a `target`, the diameter moves evenly to it over `ticks`."""

    # x and z.
    centre: tuple[float, float] | None = None
    diameter: float | None = None
    target: float | None = None
    ticks: int = 0


@record
class SpawnPoint(Message):
    """Where a compass points. Up to 1.20.2 the game's loading screen waits for it."""

    position: BlockPos
