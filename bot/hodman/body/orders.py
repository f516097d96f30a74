"""What the hands are asked to do, and what comes of it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, Protocol

from hodman.placement import Plan
from hodman_protocol.errors import HodmanError
from hodman_protocol.geometry import BlockPos, Look
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import SignText
from hodman_protocol.registry import Registry
from hodman_protocol.wording import with_article


class CannotPlace(HodmanError):
    """No click would do it as things stand: the cell is taken, support is missing, or the item is."""


class OutOfReach(HodmanError):
    """The click cannot be made from where the bot is."""


class PlacementRefused(HodmanError):
    """The server did not carry the click out, or made something else of it."""


class Order(NamedTuple):
    position: BlockPos
    # A state id, or None to dig.
    wanted: int | None
    sign: SignText | None = None
    # In creative, any click will do, and the item's `block_state` sets the state.
    stamp: bool = False
    # A bare-handed right click on whatever is there, instead.
    use: bool = False
    # With `use`: this very click, with its item, as for putting up a frame.
    plan: Plan | None = None
    # What to place it from if the bot can hold that, such as a banner with its pattern.
    item: ItemStack | None = None

    def describe(self, registry: Registry) -> str:
        if self.wanted is not None:
            return f"place {registry.state(self.wanted).name} at {self.position}"
        return f"{'use' if self.use else 'dig'} the block at {self.position}"


class Upcoming(Protocol):
    """What to turn to when nothing on offer can be aimed at. None of it is clicked until it is offered."""

    # Where to look when there is none of that either, so that the server's head has turned in time.
    gaze: Look | None

    def possible(self) -> Iterable[Order]:
        """The best first."""

    def following(self) -> Iterable[Order]:
        """Asked after `possible`: what the clicks in flight may make possible."""

    def allows(self, order: Order, plan: Plan) -> bool:
        """Asked only once there is an aim."""


class Outcome(Enum):
    # Right, dug, or waiting for a neighbour to shape it.
    RIGHT = auto()
    # More clicks follow. It is the only outcome that leaves the order on offer.
    PROGRESSED = auto()
    WRONG = auto()
    REFUSED = auto()
    # The server's click limit swallowed it.
    DROPPED = auto()
    TIMED_OUT = auto()
    # These two are found before anything is sent.
    OBSTRUCTED = auto()
    NO_ITEM = auto()


@dataclass(frozen=True, slots=True)
class Result:
    order: Order
    outcome: Outcome
    # The state ids in the cell now, and before the click.
    state: int
    before: int
    # An item became a block.
    placed: bool = False
    # After WRONG: the hands have learnt something, so digging it and placing it again is worth it.
    retry: bool = False
    # The kind of entity in the way, or the item that is lacking.
    detail: str = ""


def require_right(result: Result, registry: Registry) -> None:
    deed = result.order.describe(registry)
    match result.outcome:
        case Outcome.NO_ITEM:
            raise CannotPlace(f"I can't {deed}: I have no {result.detail}.")
        case Outcome.OBSTRUCTED:
            raise CannotPlace(f"I can't {deed}: {with_article(result.detail)} is in the way.")
        case Outcome.WRONG:
            raise PlacementRefused(f"I tried to {deed}, and got {registry.state(result.state)}.")
        case Outcome.REFUSED:
            raise PlacementRefused(f"The server would not let me {deed}.")
        case Outcome.DROPPED | Outcome.TIMED_OUT:
            raise PlacementRefused(f"The server did not answer when I tried to {deed}.")
