"""The states of a job, and the event that announces a change."""

from dataclasses import dataclass
from enum import StrEnum

from hodman import Event


class JobState(StrEnum):
    IDLE = "idle"
    READY = "ready"
    PREVIEWING = "previewing"
    QUEUED = "queued"
    SURVEYING = "surveying"
    CLEARING = "clearing"
    BUILDING = "building"
    WAITING = "waiting"
    PAUSED = "paused"
    DONE = "done"


@dataclass(frozen=True, slots=True)
class JobChanged(Event):
    """A schematic was loaded, moved or narrowed, or a job started, paused or ended."""

    state: JobState
