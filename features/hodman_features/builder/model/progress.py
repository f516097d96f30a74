"""What a job is doing at this moment."""

from collections import deque
from dataclasses import dataclass
from enum import StrEnum

from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos

RATE_WINDOW_SECONDS = 60.0
# One long way says little about the next. Each errand counts for this share of the one after it.
_ASSUMED_DROPS, _FADING = 5.0, 0.95


class BuildPhase(StrEnum):
    SURVEYING = "surveying"
    CLEARING = "clearing"
    BUILDING = "building"
    TIDYING = "tidying"
    VERIFYING = "verifying"
    WAITING = "waiting"
    ENDED = "ended"


@dataclass(frozen=True, slots=True, kw_only=True)
class Progress:
    phase: BuildPhase
    # Cells that can be built, and how many of them stand right.
    total: int
    correct: int
    placed: int
    broken: int
    # The lowest unfinished layer, counted from 1.
    layer: int
    layers: int
    next_block: tuple[BlockPos, BlockState] | None
    # Such as "fetching oak_planks". While the phase is WAITING this is the reason, and never empty.
    doing: str
    # Cells a second, lately.
    rate: float
    # The blocks that clearing has yet to dig. Zero while it is not clearing.
    to_dig: int = 0

    @property
    def count(self) -> tuple[int, int]:
        """How many are done, and of how many. Clearing counts digs, as it puts no cell right."""
        return (self.broken, self.broken + self.to_dig) if self.to_dig else (self.correct, self.total)

    @property
    def fraction(self) -> float:
        done, total = self.count
        return done / total if total else float(self.broken > 0)

    @property
    def seconds_left(self) -> float | None:
        return (self.total - self.correct) / self.rate if self.rate > 0 else None


class RateMeter:
    """Counts events over the last minute."""

    def __init__(self) -> None:
        self._start: float | None = None
        self._times: deque[float] = deque()

    def count(self, now: float) -> None:
        self._start = now if self._start is None else self._start
        self._times.append(now)
        self._forget(now)

    def rate(self, now: float) -> float:
        if self._start is None:
            return 0.0
        self._forget(now)
        return len(self._times) / max(1.0, min(RATE_WINDOW_SECONDS, now - self._start))

    def _forget(self, now: float) -> None:
        while self._times and self._times[0] < now - RATE_WINDOW_SECONDS:
            self._times.popleft()


class FetchMeter:
    """What a drop has lately taken to fetch. In a lattice that is a climb, which drops more on its way."""

    def __init__(self) -> None:
        self._seconds, self._drops = 0.0, _ASSUMED_DROPS

    @property
    def seconds_a_drop(self) -> float:
        return self._seconds / max(self._drops, 1.0)

    def note(self, seconds: float, drops: int) -> None:
        self._seconds = _FADING * self._seconds + seconds
        self._drops = _FADING * self._drops + drops
