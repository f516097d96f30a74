"""What is remembered of dropped items, and where the game makes them appear."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from hodman.world import Entity
from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.items import ItemStack

HAND_BELOW_EYE = 0.3
# Each allows for a tick of flight.
_FROM_THE_CENTRE, _FROM_THE_HAND, MERGING = 0.8, 0.7, 1.5
# How long before and after the news of a broken block its drop may show, in seconds.
SAME_MOMENT, JUST_AFTER = 1.0, 0.3
# Drops last five minutes, but only while someone is near them.
MEMORY_SECONDS = 3600.0


class Own(NamedTuple):
    """One of the bot's drops, as last seen. It is stored as a list."""

    dimension: str
    position: tuple[float, float, float]
    fell_at: float
    # How many of somebody else's items have merged into it.
    others: int = 0
    # How many it held in all when that was worked out. Each bot of a crew hears of the same merger.
    out_of: int = 0


class LastDig(NamedTuple):
    """It is stored as a list."""

    dimension: str
    cell: tuple[int, int, int]
    time: float
    # What it might drop.
    names: list[str | None]


@dataclass(eq=False)
class Tally:
    """The own drops of one bot, or of a crew."""

    lying: dict[UUID, Own] = field(default_factory=dict)
    # One bot may see a drop vanish before its mate hears that it has picked it up.
    gone: dict[UUID, tuple[float, Own]] = field(default_factory=dict)
    # Those that were seen to burn, despawn or go into a hopper, until somebody has been told.
    lost: dict[UUID, ItemStack] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class Sighting:
    """A drop that is in view, with where and when it came into view."""

    drop: Entity
    start: Vec3
    time: float
    thrower: str = ""
    count: int = 0
    is_collected: bool = False
    has_grown: bool = False

    def can_merge_with(self, other: Sighting) -> bool:
        a, b = self.drop, other.drop
        is_alike = a.item is not None and b.item is not None and a.item.stacks_with(b.item)
        return a is not b and is_alike and a.position.distance_to(b.position) <= MERGING

    def fell_out_of(self, cell: BlockPos) -> bool:
        return all(abs(a - b) <= _FROM_THE_CENTRE for a, b in zip(cell.centre, self.start, strict=True))

    def was_thrown_from(self, eye: Vec3) -> bool:
        return eye.offset(0, -HAND_BELOW_EYE, 0).distance_to(self.start) <= _FROM_THE_HAND
