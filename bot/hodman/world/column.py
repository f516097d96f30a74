"""The sections of one chunk, each unpacked only when it is read."""

from array import array
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages import BlockEntity
from hodman_protocol.wire.palettes import PackedSection

SECTION_SHAPE = (16, 16, 16)


class Column:
    __slots__ = ("block_entities", "palettes", "sections")

    def __init__(self, sections: Sequence[PackedSection], block_entities: Sequence[BlockEntity]) -> None:
        # An int fills its section. An `array` gives single cells several times as fast as numpy does.
        self.sections: list[int | PackedSection | array[int]] = [
            packed if packed.uniform is None else packed.uniform for packed in sections
        ]
        self.block_entities: dict[BlockPos, BlockEntity] = {each.position: each for each in block_entities}
        # Those that had to be counted, until their sections change.
        self.palettes: dict[int, Sequence[int]] = {}

    def cells(self, index: int) -> "array[int]":
        section = self.sections[index]
        if isinstance(section, int):
            section = self.sections[index] = array("H", [section]) * 4096
        elif isinstance(section, PackedSection):
            section = self.sections[index] = array("H", section.unpack().tobytes())
        return section

    def grid(self, index: int) -> NDArray[np.uint16]:
        """A read-only view, which later changes may or may not reach."""
        section = self.sections[index]
        if isinstance(section, int):
            return np.broadcast_to(np.uint16(section), SECTION_SHAPE)
        grid = np.frombuffer(self.cells(index), np.uint16).reshape(SECTION_SHAPE)
        grid.flags.writeable = False
        return grid

    def palette(self, index: int) -> Sequence[int]:
        section = self.sections[index]
        if isinstance(section, int):
            return (section,)
        if isinstance(section, PackedSection) and section.palette is not None:
            return section.palette
        if index not in self.palettes:
            self.palettes[index] = np.flatnonzero(np.bincount(self.grid(index).ravel())).tolist()
        return self.palettes[index]
