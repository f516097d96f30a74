"""What a probe found."""

from __future__ import annotations

import platform
import re
from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from importlib.metadata import version
from typing import Any

from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages import GameMode
from hodman_protocol.wording import counted

FORMAT = "hodman-probe"

# A network may put its own name or address in its brand, so only these words of it are kept.
_SOFTWARE = re.compile(
    r"(?<![\w.-])(?:vanilla|paper|spigot|craftbukkit|purpur|pufferfish|folia|leaf|leaves|fabric|quilt|(?:neo)?forge"
    r"|sponge|arclight|mohist|minestom|flying-squid|velocity|bungeecord|waterfall|hodman)(?![\w.-])"
)
_POSITION = re.compile(r"-?\d+ -?\d+ -?\d+")


class Verdict(StrEnum):
    AGREES = "agrees"
    DISAGREES = "disagrees"
    NOT_TRIED = "not tried"


@dataclass(frozen=True, slots=True)
class Check:
    """An errand, or a family of which something was not tried."""

    name: str
    verdict: Verdict
    detail: str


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
    # Blocks and drops of the probe's that it could not take away.
    left_behind: list[BlockPos] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    server: dict[str, str | bool] = field(default_factory=dict)
    # What it was trying, if it did not get to the end.
    cut_short_at: str | None = "the start"

    def describe_server(self, brand: str, game_mode: GameMode, *, is_operator: bool) -> None:
        software = " ".join(dict.fromkeys(_SOFTWARE.findall(brand.lower())))
        self.server = {
            "brand": software or ("other" if brand else "not given"),
            "game_mode": game_mode.name.lower(),
            "operator": is_operator,
        }

    @property
    def is_clean(self) -> bool:
        disagrees = any(check.verdict is Verdict.DISAGREES for check in self.checks)
        return not (disagrees or self.disagreements or self.left_behind)

    @property
    def agreeing(self) -> list[str]:
        """The families in which every trial came out as predicted."""
        disagreeing = {each.family for each in self.disagreements}
        return [family for family in self.trials if family not in disagreeing]

    def as_json(self) -> dict[str, Any]:
        return {
            "version": self.version,
            **self.server,
            "checks": [
                {"name": each.name, "verdict": str(each.verdict), "detail": each.detail}
                for each in self.checks
            ],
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

    def for_strangers(self) -> dict[str, Any]:
        """As `as_json`, without coordinates. Neither holds any text of the server's or a player's."""
        findings = self.as_json()
        for entries, key in ((findings["checks"], "detail"), (findings["disagreements"], "reason")):
            for entry in entries:
                entry[key] = _POSITION.sub("(...)", entry[key])
        return {
            "format": FORMAT,
            "hodman": version("hodman"),
            "system": platform.system(),
            "cut_short_at": self.cut_short_at,
            **findings,
            "left_behind": len(self.left_behind),
        }

    def lines(self) -> list[str]:
        lines = [
            f"{each.family}: wanted {each.wanted}, got {each.got or 'nothing'} ({each.reason})"
            for each in self.disagreements
        ]
        lines += [f"{each.name}: {each.verdict} ({each.detail})" for each in self.checks]
        if self.trials:
            families = counted(len(self.trials), "family", "families")
            lines.append(
                f"The server agrees on {len(self.agreeing)} of {families} "
                f"({counted(self.trials.total(), 'trial')}, Minecraft {self.version})."
            )
        if self.left_behind:
            lines.append(f"I could not take away what is mine at {', '.join(map(str, self.left_behind))}.")
        return lines
