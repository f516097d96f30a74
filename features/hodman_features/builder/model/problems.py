"""Cells that are not as they should be, and why. There may be millions, so they are kept as arrays."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos


class Reason(StrEnum):
    RESTRICTED = "restricted"
    UNKNOWN = "unknown"
    NO_ITEM = "no item"
    SKIPPED = "skipped"
    IN_THE_WAY = "in the way"
    PROTECTED = "protected"
    BURIED = "buried"
    UNSAFE = "unsafe"
    TOO_SOON = "would set off"
    UNSUPPORTED = "unsupported"
    UNREACHABLE = "unreachable"
    REFUSED = "refused"
    BLOCKED = "blocked"
    MISPLACED = "misplaced"
    UNSTABLE = "did not stay"
    NO_RULE = "no click makes it"
    NOT_CAUSED = "not caused"
    NO_MATERIAL = "short of materials"
    OUT_OF_WORLD = "outside the world"
    NOT_LOADED = "not loaded"
    NOT_BUILT = "not built"
    NOT_CLEARED = "not cleared"
    SCAFFOLD = "scaffolding left"
    NO_TEXT = "text not written"

    @property
    def is_left_out(self) -> bool:
        """Whether no player could build such a cell, or the owner chose not to have it."""
        return self in (Reason.RESTRICTED, Reason.UNKNOWN, Reason.NO_ITEM, Reason.SKIPPED)


class Why(NamedTuple):
    """`detail` reads on from the reason: blocked, "by a cow"."""

    reason: Reason
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.reason} {self.detail}".rstrip()


class Problem(NamedTuple):
    at: BlockPos
    block: BlockState
    reason: Reason
    detail: str = ""

    def as_json(self) -> dict[str, Any]:
        entry = {"at": list(self.at), "block": self.block.qualified_name, "reason": self.reason.value}
        return entry | {"detail": self.detail} if self.detail else entry


class Kind(NamedTuple):
    """A problem without its position."""

    block: BlockState
    reason: Reason
    detail: str = ""


class _Batch(NamedTuple):
    # Rows of x, y, z, and for each an index into `kinds`.
    cells: NDArray[np.int32]
    which: NDArray[np.int32]
    kinds: Sequence[Kind]


class Problems(Sequence[Problem]):
    """`counts` and `firsts` say most of what is wanted, without going through the cells."""

    def __init__(self, *groups: Iterable[Problem]) -> None:
        self.counts: Counter[Kind] = Counter()
        self.firsts: dict[Kind, BlockPos] = {}
        self._batches: list[_Batch] = []
        self._starts = [0]
        for group in groups:
            self.extend(group)

    def extend(self, problems: Iterable[Problem]) -> None:
        if isinstance(problems, Problems):
            self.counts.update(problems.counts)
            self.firsts = problems.firsts | self.firsts
            for batch in problems._batches:
                self._keep(batch)
            return
        listed, numbers = list(problems), dict[Kind, int]()
        which = [numbers.setdefault(Kind(*each[1:]), len(numbers)) for each in listed]
        self.add(np.array([each.at for each in listed]), np.array(which), list(numbers))

    def add(self, cells: NDArray[Any], which: NDArray[Any], kinds: Sequence[Kind]) -> None:
        """Rows of x, y, z, and for each an index into `kinds`."""
        if not len(cells):
            return
        counts, firsts = np.bincount(which), np.full(len(kinds), len(which))
        np.minimum.at(firsts, which, np.arange(len(which)))
        for number in sorted(np.flatnonzero(counts).tolist(), key=firsts.item):
            self.counts[kinds[number]] += counts.item(number)
            self.firsts.setdefault(kinds[number], BlockPos(*cells[firsts[number]].tolist()))
        self._keep(_Batch(cells.astype(np.int32), which.astype(np.int32), kinds))

    def positions(self) -> NDArray[np.int32]:
        """Rows of x, y, z, in their order."""
        return np.concatenate([np.empty((0, 3), np.int32), *(batch.cells for batch in self._batches)])

    def count_for(self, *reasons: Reason) -> int:
        return sum(count for kind, count in self.counts.items() if kind.reason in reasons)

    @property
    def left_out(self) -> int:
        return sum(count for kind, count in self.counts.items() if kind.reason.is_left_out)

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Problem]:
        for cells, which, kinds in self._batches:
            for cell, number in zip(cells.tolist(), which.tolist(), strict=True):
                yield Problem(BlockPos(*cell), *kinds[number])

    @overload
    def __getitem__(self, index: int) -> Problem: ...

    @overload
    def __getitem__(self, index: slice) -> list[Problem]: ...

    def __getitem__(self, index: int | slice) -> Problem | list[Problem]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = range(len(self))[index]
        number = bisect_right(self._starts, index) - 1
        (cells, which, kinds), row = self._batches[number], index - self._starts[number]
        return Problem(BlockPos(*cells[row].tolist()), *kinds[which[row]])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and list(self) == list(other)

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return f"<{len(self)} problems, from {self[:8]}>"

    def _keep(self, batch: _Batch) -> None:
        self._batches.append(batch)
        self._starts.append(len(self) + len(batch.cells))
