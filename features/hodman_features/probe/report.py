"""What a probe found."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos


@dataclass(frozen=True, slots=True)
class Disagreement:
    family: str
    wanted: BlockState
    # What the server left in the cell, or None if its chunk was gone.
    got: BlockState | None
    # Such as "another state" or "refused".
    reason: str


@dataclass(slots=True)
class ProbeReport:
    version: str
    # How many trials each family had.
    trials: Counter[str] = field(default_factory=Counter)
    disagreements: list[Disagreement] = field(default_factory=list)
    # Blocks of the probe's that the server would not let it take away.
    left_behind: list[BlockPos] = field(default_factory=list)

    @property
    def agreeing(self) -> list[str]:
        """The families in which every trial came out as predicted."""
        disagreeing = {each.family for each in self.disagreements}
        return [family for family in self.trials if family not in disagreeing]

    def as_json(self) -> dict[str, Any]:
        return {
            "version": self.version,
            "trials": self.trials.total(),
            "agreeing": self.agreeing,
            "disagreements": [
                {
                    "family": each.family,
                    "wanted": f"minecraft:{each.wanted}",
                    "got": f"minecraft:{each.got}" if each.got else None,
                    "reason": each.reason,
                }
                for each in self.disagreements
            ],
            "left_behind": [list(position) for position in self.left_behind],
        }

    def lines(self) -> list[str]:
        lines = [
            f"{each.family}: wanted {each.wanted}, got {each.got or 'nothing'} ({each.reason})"
            for each in self.disagreements
        ]
        lines.append(
            f"The server agrees on {len(self.agreeing)} of {len(self.trials)} families "
            f"({self.trials.total()} trials, Minecraft {self.version})."
        )
        if self.left_behind:
            lines.append(f"I could not take away the blocks at {', '.join(map(str, self.left_behind))}.")
        return lines
