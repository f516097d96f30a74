"""What a task is doing and why it waits, as data."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

_Entry = TypeVar("_Entry")
_ITEMS_NAMED = 3


class Wait:
    """Why a task waits. A subclass's `str` follows the word "waiting"."""


@dataclass(frozen=True)
class NeedItems(Wait):
    items: Mapping[str, int]

    def __str__(self) -> str:
        named = [f"{count:,} {item}" for item, count in self.items.items()]
        rest = f" and {len(named) - _ITEMS_NAMED} more" if len(named) > _ITEMS_NAMED else ""
        return f"for {', '.join(named[:_ITEMS_NAMED])}{rest}"


@dataclass(frozen=True)
class StorageFull(Wait):
    def __str__(self) -> str:
        return "for room, as storage is full"


@dataclass(frozen=True)
class WrongWorld(Wait):
    why: str

    def __str__(self) -> str:
        return f"because {self.why}"


@dataclass(frozen=True)
class BodyTaken(Wait):
    why: str

    def __str__(self) -> str:
        return f"because {self.why}"


@dataclass(eq=False)
class Step:
    """`text` follows "I am". The task counts `done` up to `total`."""

    text: str
    total: int | None = None
    done: int = 0

    def __str__(self) -> str:
        return self.text if self.total is None else f"{self.text} ({self.done:,}/{self.total:,})"

    def rename(self, text: str) -> None:
        self.text = text


@dataclass(eq=False)
class Status:
    """The branch of a task's tree of steps that is under way, outermost first."""

    steps: list[Step] = field(default_factory=list)
    waits: list[Wait] = field(default_factory=list)

    def __str__(self) -> str:
        return ", ".join([*map(str, self.steps), *(f"waiting {why}" for why in self.waits[-1:])])

    @property
    def wait(self) -> Wait | None:
        return self.waits[-1] if self.waits else None


@contextmanager
def listed(entries: list[_Entry], entry: _Entry) -> Iterator[_Entry]:
    entries.append(entry)
    try:
        yield entry
    finally:
        entries.remove(entry)
