"""What happened on the server, for tests and reports to judge by."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos


@dataclass(frozen=True, slots=True)
class Entry:
    """`block` is what was placed, what was broken, or what a use left. `tick` counts the server's ticks."""

    kind: str
    tick: int
    player: str | None = None
    position: BlockPos | None = None
    block: BlockState | None = None
    reason: str = ""

    def __str__(self) -> str:
        parts = (f"tick {self.tick}:", self.player, self.kind, self.block, self.position, self.reason)
        return " ".join(str(part) for part in parts if part)


class Refused(Exception):
    """An action that the server turns down. Its text is the reason in the log."""


class Log:
    """Every entry, in order. The kinds are listed in docs/practice-server.md."""

    def __init__(self, tick: Callable[[], int]) -> None:
        self._tick = tick
        self._entries: list[Entry] = []
        self._by_kind: dict[str, list[Entry]] = {}

    def add(
        self,
        kind: str,
        player: str | None = None,
        position: BlockPos | None = None,
        block: BlockState | None = None,
        reason: str = "",
    ) -> None:
        entry = Entry(kind, self._tick(), player, position, block, reason)
        self._entries.append(entry)
        self._by_kind.setdefault(kind, []).append(entry)

    def of(self, kind: str) -> list[Entry]:
        return list(self._by_kind.get(kind, ()))

    def count(self, kind: str) -> int:
        return len(self._by_kind.get(kind, ()))

    def clear(self) -> None:
        self._entries.clear()
        self._by_kind.clear()

    @property
    def placements(self) -> list[Entry]:
        return self.of("place")

    @property
    def breaks(self) -> list[Entry]:
        return self.of("break")

    @property
    def uses(self) -> list[Entry]:
        return self.of("use")

    @property
    def refusals(self) -> list[Entry]:
        return self.of("refusal")

    @property
    def setbacks(self) -> list[Entry]:
        return self.of("setback")

    @property
    def kicks(self) -> list[Entry]:
        return self.of("kick")

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
