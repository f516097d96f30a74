"""Like items that lie together become one drop, which may then be partly the bot's."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping

from hodman.body.sightings import JUST_AFTER, SAME_MOMENT, Sighting
from hodman.runtime import Runtime
from hodman.world import Entity


class Heaps:
    """The server says only that one drop has gone and another grown. `others_in` counts others' items."""

    def __init__(
        self, runtime: Runtime, sightings: Mapping[int, Sighting], others_in: Callable[[Entity, int], int]
    ) -> None:
        self._runtime, self._sightings, self._others_in = runtime, sightings, others_in
        self._vanished: deque[tuple[float, Sighting]] = deque(maxlen=64)

    def note_vanishing(self, sighting: Sighting) -> None:
        self._vanished.append((self._runtime.now, sighting))

    def others_after_growth(self, heap: Sighting, added: int, *, is_by_a_dig: bool) -> int:
        """How many of its items are somebody else's, now that it has grown by so many."""
        now, rest, others = self._runtime.now, added, 0
        for time, gone in reversed(list(self._vanished)):
            if now - time <= SAME_MOMENT and gone.count <= rest and gone.can_merge_with(heap):
                self._vanished.remove((time, gone))
                rest, others = rest - gone.count, others + self._others_in(gone.drop, gone.count)
        if rest:
            alike = (each for each in self._sightings.values() if each.can_merge_with(heap))
            source = next((each for each in alike if each.count == rest), heap)
            others += 0 if source is heap and is_by_a_dig else self._others_in(source.drop, rest)
        return self._merge(heap, added, others)

    def early_mergers(self) -> Iterator[tuple[Sighting, Sighting, int]]:
        """A drop may have swallowed another before the server first says how many it holds.

        Gives the one that is gone, the heap, and how many of its items are somebody else's.
        """
        now = self._runtime.now
        for time, gone in list(self._vanished):
            for heap in self._sightings.values() if now - time <= JUST_AFTER else ():
                is_new = now - heap.time <= JUST_AFTER and not heap.has_grown
                if is_new and heap.count > gone.count and gone.can_merge_with(heap):
                    self._vanished.remove((time, gone))
                    yield gone, heap, self._merge(heap, gone.count, self._others_in(gone.drop, gone.count))
                    break

    def _merge(self, heap: Sighting, added: int, others_added: int) -> int:
        heap.has_grown = True
        return self._others_in(heap.drop, heap.count - added) + others_added
