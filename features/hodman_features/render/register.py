"""The effects that a loop holds, by owner and by place. It is not locked: the loop does that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from hodman import SectionIndex
from hodman_features.render.renderable import Place, Renderable, Viewer


@dataclass(eq=False, slots=True)
class Entry:
    """What the effect said of itself when it was added, so that changing it later cannot lose it."""

    effect: Renderable
    owner: str
    key: str
    place: Place | None
    distance: float
    failures: int = 0
    is_reported: bool = False
    is_gone: bool = False


class Register:
    def __init__(self) -> None:
        self.size = 0
        self._by_owner: dict[str, dict[str, Entry]] = {}
        self._by_place: SectionIndex[set[Entry]] = SectionIndex()
        self._distances: Counter[float] = Counter()

    def owners(self) -> list[str]:
        return list(self._by_owner)

    def of(self, owner: str, key: str | None = None) -> list[Entry]:
        entries = self._by_owner.get(owner.lower(), {})
        if key is None:
            return list(entries.values())
        return [entries[key]] if key in entries else []

    def add(self, entry: Entry) -> None:
        self._by_owner.setdefault(entry.owner, {})[entry.key] = entry
        self.size += 1
        if entry.place is not None:
            dimension, cell = entry.place.dimension, entry.place.position.block
            here = self._by_place.get(dimension, cell) or set()
            self._by_place.put(dimension, cell, here | {entry})
            self._distances[entry.distance] += 1

    def remove(self, entry: Entry) -> None:
        entry.is_gone = True
        self.size -= 1
        del self._by_owner[entry.owner][entry.key]
        if not self._by_owner[entry.owner]:
            del self._by_owner[entry.owner]
        if entry.place is not None:
            dimension, cell = entry.place.dimension, entry.place.position.block
            if others := (self._by_place.remove(dimension, cell) or set()) - {entry}:
                self._by_place.put(dimension, cell, others)
            self._distances -= Counter([entry.distance])

    def in_range_of(self, viewers: Iterable[Viewer]) -> list[Entry]:
        """Those that these players wear or may be near. The rest cost nothing."""
        found: dict[Entry, None] = {}
        # The index measures from a cell's middle.
        radius = max(self._distances, default=0.0) + 1
        for viewer in viewers:
            found |= {entry: None for entry in self.of(viewer.name) if entry.place is None}
            for holder in self._by_place.in_radius(viewer.dimension, viewer.position, radius):
                found |= dict.fromkeys(sorted(holder.value, key=lambda entry: (entry.owner, entry.key)))
        return list(found)
