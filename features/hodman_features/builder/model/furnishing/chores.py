"""How the furnishing of a build stands, for its report."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

from hodman_protocol.blocks import qualified_name
from hodman_protocol.geometry import BlockPos
from hodman_protocol.wording import counted

_KINDS_NAMED, _PLACES_NAMED = 3, 4


class Tally(NamedTuple):
    wanted: int = 0
    correct: int = 0


class Chore(NamedTuple):
    """Something that is left to the owner. `what` is a block or an entity."""

    at: BlockPos
    what: str
    why: str

    def __str__(self) -> str:
        return f"{self.what} at {self.at}: {self.why}"


class Furnished(NamedTuple):
    # Slots that hold something, and entities that a player can place.
    contents: Tally = Tally()
    entities: Tally = Tally()
    # What the job could have put in, and has not.
    undone: tuple[Chore, ...] = ()
    # What no job can: mobs, and vehicles that have to be pushed into place.
    to_bring: tuple[Chore, ...] = ()

    @property
    def chores(self) -> tuple[Chore, ...]:
        return self.undone + self.to_bring

    def as_json(self) -> dict[str, Any]:
        to_do = [
            {"at": list(at), "what": qualified_name(what), "reason": why} for at, what, why in self.chores
        ]
        tallies = {"contents": self.contents._asdict(), "entities": self.entities._asdict()}
        return {**tallies, "to_do": to_do} if to_do else tallies

    def counts(self) -> str:
        """Such as ", 3/4 slots, 1/1 entities", to follow the count of blocks."""
        tallies = {"slots": self.contents, "entities": self.entities}
        return "".join(
            f", {each.correct:,}/{each.wanted:,} {name}" for name, each in tallies.items() if each.wanted
        )

    def foreseen(self) -> str:
        """Before a job: sentences with a space before each, or nothing."""
        slots, entities = (each.wanted - each.correct for each in (self.contents, self.entities))
        parts = (
            slots and f"{counted(slots, 'slot')} to fill",
            entities and f"{counted(entities, 'entity', 'entities')} to place",
        )
        work = " and ".join(part for part in parts if part)
        return (work and f" Also {work}.") + Furnished(to_bring=self.to_bring).to_do("Left to you")

    def to_do(self, title: str = "To do") -> str:
        """A sentence with a space before it, or nothing. Chores that are alike are named together."""
        places: dict[tuple[str, str], list[BlockPos]] = {}
        for at, what, why in self.chores:
            places.setdefault((what, why), []).append(at)
        named = [
            f"{what} at {_places(cells)}: {why}" for (what, why), cells in list(places.items())[:_KINDS_NAMED]
        ]
        others = sum(map(len, list(places.values())[_KINDS_NAMED:]))
        return f" {title}: {'; '.join(named)}{';' * bool(others)}{_more(others)}." if named else ""


def _places(cells: list[BlockPos]) -> str:
    named = list(Counter(cells).items())[:_PLACES_NAMED]
    listed = ", ".join(f"{cell} ({count} of them)" if count > 1 else str(cell) for cell, count in named)
    return listed + _more(len(cells) - sum(count for _, count in named))


def _more(count: int) -> str:
    return f" and {count:,} more" if count > 0 else ""
