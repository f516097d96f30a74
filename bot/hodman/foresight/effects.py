"""The things that can follow from a change to the world."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from hodman_protocol.geometry import BlockPos


class Fate(Enum):
    """Each value reads on from "it would", given the name and the place of what it happens to."""

    FLOODED = "let {} run to {}"
    DRIED = "dry up the {} at {}"
    MELTED = "leave {} at {}"
    FALLEN = "bring down the {} at {}"
    BURIED = "drop {} at {}"
    POPPED = "break the {} at {}"
    DECAYED = "let the {} at {} decay"
    SPOILT = "spoil the {} at {}"
    PUSHED = "move the {} at {}"
    FILLED = "push {} to {}"
    POWERED = "set off the {} at {}"
    PULSED = "trip the {} at {}"
    EXPLODED = "light the {} at {}"
    BURNT = "set fire to the {} at {}"
    KINDLED = "start a {} at {}"
    EMPTIED = "draw the items out of the {} at {}"
    BENT = "bend the {} at {}"
    KNOCKED_DOWN = "knock down the {} at {}"
    # The forecast ends here with more to come, so nobody may take it for harmless.
    UNFORESEEN = "do more than I can foresee, beyond the {} at {}"


class Effect(NamedTuple):
    fate: Fate
    at: BlockPos
    # The block, fluid or entity that it happens to, or that arrives.
    name: str
    # The cell that does it: the piston, or the one that a fluid runs in from.
    by: BlockPos
    # Game ticks after the change.
    tick: int

    def __str__(self) -> str:
        return self.fate.value.format(self.name, self.at)
