"""Which bot has which cells: to stand in, to stand on and to click."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import Generic, TypeVar

from hodman_protocol.geometry import BlockPos

_Holder = TypeVar("_Holder")

# The others hear of a change a little later than the bot that made it.
_CLICK_SECONDS = 0.4
_REMEMBERED_SECONDS = 60.0


class Holdings(Generic[_Holder]):
    """Cells that several bots may need at once."""

    def __init__(self) -> None:
        self._holders: dict[BlockPos, list[_Holder]] = {}
        self._held: dict[_Holder, frozenset[BlockPos]] = {}

    def hold(self, holder: _Holder, cells: frozenset[BlockPos]) -> None:
        """In place of those that it held."""
        before, self._held[holder] = self._held.get(holder, frozenset()), cells
        for cell in before - cells:
            self._holders[cell].remove(holder)
            if not self._holders[cell]:
                del self._holders[cell]
        for cell in cells - before:
            self._holders.setdefault(cell, []).append(holder)

    def others_at(self, cell: BlockPos, asker: _Holder) -> list[_Holder]:
        return [holder for holder in self._holders.get(cell, ()) if holder is not asker]

    def of_others(self, asker: _Holder) -> set[BlockPos]:
        return set().union(*(cells for holder, cells in self._held.items() if holder is not asker))

    def __contains__(self, cell: object) -> bool:
        return cell in self._holders

    def __iter__(self) -> Iterator[BlockPos]:
        return iter(self._holders)

    def __len__(self) -> int:
        return len(self._holders)


class ClickClaims(Generic[_Holder]):
    """Cells that one bot is about to click or has just clicked. A second click would double a slab."""

    def __init__(self) -> None:
        self._claims: dict[tuple[int, int, int], tuple[_Holder, float]] = {}

    def claim(self, holder: _Holder, cells: Iterable[BlockPos], now: float) -> None:
        self._claims.update(dict.fromkeys(cells, (holder, now + _CLICK_SECONDS)))

    def is_any_taken(self, cells: Iterable[tuple[int, int, int]], asker: _Holder, now: float) -> bool:
        for cell in cells:
            if (claim := self._claims.get(cell)) and claim[0] is not asker and claim[1] > now:
                return True
        return False

    def cells(self) -> Iterator[BlockPos]:
        return map(BlockPos._make, self._claims)

    def lately_of_others(self, cells: Collection[BlockPos], asker: _Holder) -> list[BlockPos]:
        return [cell for cell in cells if (claim := self._claims.get(cell)) and claim[0] is not asker]

    def forget_old(self, now: float) -> None:
        oldest = now - _REMEMBERED_SECONDS
        self._claims = {cell: claim for cell, claim in self._claims.items() if claim[1] > oldest}
