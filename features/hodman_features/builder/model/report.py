"""How a job ended: counts of cells, and a reason for each cell that is not as the schematic has it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from hodman_features.builder.model.furnishing.chores import Furnished
from hodman_features.builder.model.problems import Problem, Problems, Reason, Why
from hodman_protocol.blocks import qualified_name
from hodman_protocol.wording import counted, list_items


class Outcome(StrEnum):
    DONE = "done"
    INCOMPLETE = "incomplete"
    PAUSED = "paused"


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    state: Outcome
    blocks: int
    correct: int
    left_out: int
    placed: int = 0
    broken: int = 0
    misplaced: int = 0
    scaffold_left: int = 0
    # Scaffolding that was taken down, and whose drop could not be picked up.
    scaffold_lost: int = 0
    seconds: float = 0.0
    exceptions: Problems = field(default_factory=Problems)
    # Why the job ended before it had tried every cell.
    stopped: str | None = None
    # The items that it still lacks.
    short: Mapping[str, int] = field(default_factory=dict)
    # Permanent blocks put under the build at the owner's wish.
    supports: int = 0
    # Where the server behaved otherwise than expected.
    notes: tuple[str, ...] = ()
    furnished: Furnished = field(default_factory=Furnished)

    def as_json(self) -> dict[str, Any]:
        extras = {
            "stopped": self.stopped,
            "short": {qualified_name(item): count for item, count in self.short.items()},
            "scaffold_lost": self.scaffold_lost,
            "supports": self.supports,
            "notes": list(self.notes),
        }
        return {
            "state": self.state.value,
            "blocks": self.blocks,
            "correct": self.correct,
            "left_out": self.left_out,
            "placed": self.placed,
            "broken": self.broken,
            "misplaced": self.misplaced,
            "scaffold_left": self.scaffold_left,
            "seconds": round(self.seconds, 2),
            "exceptions": [problem.as_json() for problem in self.exceptions],
            **self.furnished.as_json(),
        } | {key: value for key, value in extras.items() if value}

    @property
    def remedy(self) -> str:
        """It may end in a command to copy, so nothing should follow it."""
        return "" if self.short else explain_unsafe(self.exceptions).strip()

    def summary(self) -> str:
        """One message, which begins Done, Finished, Waiting or Stopped."""
        return f"{self.headline()} {self.remedy}".rstrip()

    def headline(self) -> str:
        blocks = counted(self.scaffold_lost, "block")
        lost = f" I could not pick up {blocks} of my scaffolding." if self.scaffold_lost else ""
        return self._verdict() + lost

    def _verdict(self) -> str:
        verified = f"{self.correct:,}/{max(self.blocks - self.left_out, self.correct):,} verified"
        verified += self.furnished.counts()
        if self.stopped:
            return f"Stopped: {self.stopped} {verified}."
        if self.short:
            return f"Waiting: need {list_items(self.short)}. {verified}."
        if self.state is Outcome.DONE and not self.furnished.chores:
            left_out = f" Left out: {name_problems(self.exceptions)}." if self.exceptions else ""
            return f"Done. {verified}.{left_out}"
        exceptions = counted(len(self.exceptions) + len(self.furnished.chores), "exception")
        left = f" Left: {name_problems(self.exceptions)}." if self.exceptions else ""
        return f"Finished with {exceptions}: {verified}.{left}{self.furnished.to_do()}"


def count_reasons(problems: Problems) -> str:
    """Such as "5 refused, 1 blocked by a cow"."""
    counts: Counter[str] = Counter()
    for (_, reason, detail), count in problems.counts.items():
        counts[str(Why(reason, detail if reason is Reason.BLOCKED else ""))] += count
    return ", ".join(f"{count:,} {why}" for why, count in counts.most_common())


def name_problems(problems: Problems) -> str:
    """The counts by reason, and then the first cell of each of the first few kinds."""
    firsts = {
        (kind.reason, kind.block.name): Problem(problems.firsts[kind], *kind)
        for kind in reversed(problems.counts)
    }
    named = sorted(firsts.values(), key=lambda problem: (problem.reason.is_left_out, problem.at))[:3]
    cells = ", ".join(f"{problem.block.name} at {problem.at}" for problem in named)
    return f"{count_reasons(problems)} ({cells}{', ...' if len(problems) > len(named) else ''})"


def explain_unsafe(problems: Problems) -> str:
    """The cause and the remedy for the first cell that is left for what it would do."""
    for kind, at in problems.firsts.items():
        if kind.reason in (Reason.UNSAFE, Reason.BURIED):
            return f" I leave the {kind.block.name} at {at}, as {kind.detail}"
    return ""
