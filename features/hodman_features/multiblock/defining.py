"""Defining a multiblock in Python."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self, TypeAlias

from hodman_features.multiblock.definition import (
    MOST_CELLS,
    Blob,
    Count,
    Definition,
    Frame,
    FreeBlocks,
    Pattern,
    orientations_for,
)
from hodman_features.multiblock.orientation import Orientation, turned_about
from hodman_features.multiblock.pieces import Blocks, DefinitionError, Piece, check_names, piece
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST

CONTROLLER = "0"
ANYTHING = " "
_LONGEST_SIDE = 64

Size: TypeAlias = tuple[int, int, int]
Provider: TypeAlias = Callable[[int, int, int], Blocks | Piece | None]


class DefinitionBuilder:
    """Choose one of `layer`, `pattern`, `shapeless` and `frame`, and end with `build`."""

    def __init__(self, name: str) -> None:
        self._name = " ".join(name.lower().split())
        if not re.fullmatch(r"\S.{0,99}", self._name):
            raise DefinitionError("A multiblock's name has 1 to 100 characters.")
        self._layers: list[tuple[Sequence[str], ...]] = []
        self._provided: dict[BlockPos, str | Piece] = {}
        self._keys: dict[str, Piece] = {}
        self._free: dict[str, FreeBlocks] = {}
        self._controller = CONTROLLER
        self._sizeless: Blob | Frame | None = None
        self._mode = "horizontal"
        self._granular: list[Orientation] = []
        self._mirror = False

    def layer(self, *rows: str | Sequence[str]) -> Self:
        """The next layer down. Rows run southwards and symbols eastwards; a space is anything.

        Each layer is centred under the one before, and the origin is the centre of the first.
        """
        self._layers.append(rows)
        return self

    def pattern(self, provider: Provider, *, size: Size) -> Self:
        """Take each cell from `provider(x, y, z)`, which gives a symbol, blocks, or None for anything.

        Cells count from the lowest north-west one. The origin is the top layer's centre.
        """
        box = Box.sized(BlockPos(0, 0, 0), size)
        if min(size) < 1 or box.volume > MOST_CELLS:
            raise DefinitionError(f"A pattern has 1 to {MOST_CELLS:,} cells.")
        for cell in box:
            given = provider(*cell) or ANYTHING
            is_symbol = isinstance(given, str) and len(given) == 1
            at = cell.offset(-(size[0] // 2), 1 - size[1], -(size[2] // 2))
            self._provided[at] = str(given) if is_symbol else _checked(given)
        return self

    def key(
        self,
        symbol: str,
        blocks: Blocks | Piece,
        *,
        properties: Mapping[str, str | int | bool] | None = None,
        nbt: Mapping[str, Any] | None = None,
    ) -> Self:
        """What a symbol stands for. See `piece`."""
        self._keys[symbol] = _checked(piece(blocks, properties=properties, nbt=nbt))
        return self

    def controller(self, symbol: str) -> Self:
        """The symbol of the one block that the structure is known by, in place of `0`."""
        self._controller = symbol
        return self

    def free_block(
        self,
        symbol: str,
        blocks: Blocks | Piece,
        *,
        at_least: int = 1,
        at_most: int | None = None,
        between: Blocks | Piece | None = None,
    ) -> Self:
        """So many of the cells with this symbol must hold the block. If none has it, the blank cells count.

        With `between`, a cell counts only if that is halfway to the controller, as for bookshelves.
        """
        count = Count(_checked(blocks), at_least, at_most)
        self._free[symbol] = FreeBlocks(count, (), None if between is None else _checked(between))
        return self

    def rotation(self, mode: str) -> Self:
        """The mode is "none", "horizontal" (the default), or "all" 24 orientations."""
        self._mode = mode
        return self

    def allow_rotation(self, axis: str, angles: int | Iterable[int], *more: int) -> Self:
        """In place of the mode, allow these turns about "x", "y" or "z", and the pattern as it is written.

        They are clockwise as seen from the east, from above and from the south.
        """
        for angle in (*([angles] if isinstance(angles, int) else angles), *more):
            if axis.upper() not in ("X", "Y", "Z") or angle % 90:
                raise DefinitionError(f"Turns are quarters about x, y or z, not {angle} about {axis!r:.20}.")
            self._granular.append(turned_about(axis.upper(), angle))
        return self

    def mirror(self, allowed: bool = True) -> Self:
        """Also allow the mirror image, with east and west swapped, in each orientation."""
        self._mirror = allowed
        return self

    def shapeless(
        self, *members: Blocks | Piece, min_size: Size = (1, 1, 1), max_size: Size = (16, 16, 16)
    ) -> Self:
        """Connected blocks: `members`, the shell, the counted blocks and the controller."""
        _check_sizes(min_size, max_size)
        self._sizeless = Blob(tuple(map(_checked, members)), min_size, max_size)
        return self

    def shell(self, blocks: Blocks | Piece) -> Self:
        """What the six faces of a shapeless structure's box are made of."""
        self._sizeless = replace(self._blob("shell"), shell=_checked(blocks))
        return self

    def interior(self, blocks: Blocks | Piece) -> Self:
        """What fills a shapeless structure's box, inside its faces."""
        self._sizeless = replace(self._blob("interior"), interior=_checked(blocks))
        return self

    def count(self, blocks: Blocks | Piece, *, at_least: int = 1, at_most: int | None = None) -> Self:
        """How many of these a shapeless structure holds."""
        blob = self._blob("count")
        self._sizeless = replace(blob, counts=(*blob.counts, Count(_checked(blocks), at_least, at_most)))
        return self

    def frame(
        self,
        edge: Blocks | Piece,
        opening: Blocks | Piece,
        *,
        min_size: tuple[int, int],
        max_size: tuple[int, int],
    ) -> Self:
        """An upright rectangle that needs no corners. Sizes are the opening's width and height."""
        _check_sizes(min_size, max_size)
        self._sizeless = Frame(_checked(edge), _checked(opening), min_size, max_size)
        return self

    def build(self) -> Definition:
        """Raises DefinitionError."""
        if sum(map(bool, (self._layers, self._provided, self._sizeless))) != 1:
            raise DefinitionError("A multiblock has one of layer, pattern, shapeless and frame.")
        shape = self._sizeless or self._pattern(self._provided or self._drawn())
        if isinstance(shape, Blob):
            shape = replace(shape, controller=self._keys.get(self._controller))
            if not (shape.members or shape.shell or shape.counts):
                raise DefinitionError("A shapeless multiblock needs members, a shell or a count.")
        return Definition(self._name, shape, orientations_for(self._mode, self._granular, self._mirror))

    def _blob(self, method: str) -> Blob:
        if not isinstance(self._sizeless, Blob):
            raise DefinitionError(f"Call shapeless() before {method}().")
        return self._sizeless

    def _drawn(self) -> Mapping[BlockPos, str | Piece]:
        cells = {}
        for depth, rows in enumerate(self._layers):
            width = max(map(len, rows), default=0)
            for z, row in enumerate(rows):
                for x, symbol in enumerate([*row, *ANYTHING * (width - len(row))]):
                    cells[BlockPos(x - width // 2, -depth, z - len(rows) // 2)] = symbol
        return cells

    def _pattern(self, cells: Mapping[BlockPos, str | Piece]) -> Pattern:
        places: dict[str | Piece, list[BlockPos]] = {}
        for cell, symbol in cells.items():
            places.setdefault(symbol, []).append(cell)
        fixed: dict[BlockPos, Piece] = {}
        for symbol, marked in places.items():
            if isinstance(symbol, Piece) or symbol in self._keys:
                fixed |= dict.fromkeys(marked, symbol if isinstance(symbol, Piece) else self._keys[symbol])
            elif symbol != ANYTHING and symbol not in self._free:
                raise DefinitionError(f"Nothing says what the symbol {symbol!r:.20} stands for.")
        controllers = places.get(self._controller, [])
        needs_one = controllers or self._controller != CONTROLLER
        if needs_one and (len(controllers) != 1 or controllers[0] not in fixed):
            raise DefinitionError(f"The controller {self._controller!r} must be one fixed block.")
        free = [
            replace(each, cells=tuple(places.get(symbol, places.get(ANYTHING, []))))
            for symbol, each in self._free.items()
        ]
        return Pattern.of(fixed, BlockPos(0, 0, 0), next(iter(controllers), None), free)


def _checked(blocks: Blocks | Piece) -> Piece:
    wanted = piece(blocks)
    check_names(wanted, registry_for(NEWEST))
    return wanted


def _check_sizes(smallest: Sequence[int], largest: Sequence[int]) -> None:
    if not all(1 <= low <= high <= _LONGEST_SIDE for low, high in zip(smallest, largest, strict=True)):
        raise DefinitionError(f"Sides are 1 to {_LONGEST_SIDE} long, and min_size is within max_size.")
