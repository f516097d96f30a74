"""What a comparator reads, and how strong a signal it makes of that."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from hodman.placement.signals import FULL, WIRE, Metered, power_at
from hodman.world.views import BlockView, has_trait, state_in
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Face
from hodman_protocol.registry import Trait

# What a comparator would read in the container at a cell of that view. None if that is not known.
Readings: TypeAlias = Callable[[BlockView, BlockPos], int | None]

_LONGEST_CHAIN = 32
_FROM_THE_SIDE = (WIRE, "repeater", "comparator", "observer", "redstone_block")


def nothing_known(view: BlockView, cell: BlockPos) -> None:
    return None


class AtRest(Metered):
    """A world in which each comparator has long had its input."""

    def __init__(self, view: BlockView, readings: Readings) -> None:
        self.registry, self.state_id, self.readings = view.registry, view.state_id, readings
        self._strengths: dict[BlockPos, int] = {}
        self._depth = 0

    def strength_of(self, comparator: BlockPos) -> int:
        if comparator not in self._strengths:
            # In a loop of comparators it is asked about itself.
            self._strengths[comparator] = most = self._at_most(comparator)
            if most and self._depth < _LONGEST_CHAIN:
                self._depth += 1
                self._strengths[comparator] = min(
                    output_of(self, self.readings, comparator, most) or most, most
                )
                self._depth -= 1
        return self._strengths[comparator]

    def _at_most(self, comparator: BlockPos) -> int:
        state = state_in(self, comparator)
        if state.get("powered") != "true":
            return 0
        ahead = state_in(self, comparator.step(Face.named(state["facing"]).opposite))
        return max(1, int(ahead["power"])) if ahead.name == WIRE else FULL


def output_of(view: BlockView, readings: Readings, cell: BlockPos, unknown: int) -> int:
    """`unknown` stands for what is in a container that nobody has looked into."""
    state = state_in(view, cell)
    back = Face.named(state["facing"])

    def read(at: BlockPos) -> int | None:
        if (level := readings(view, at)) is None:
            level = _shown_by(state_in(view, at))
        is_a_store = has_trait(view, at, Trait.BLOCK_ENTITY) and not has_trait(view, at, Trait.SIGNAL_SOURCE)
        return unknown if level is None and is_a_store else level

    if (rear := read(behind := cell.step(back))) is None:
        rear = input_from(view, cell, back)
        if rear < FULL and has_trait(view, behind, Trait.CONDUCTS_REDSTONE):
            rear = rear if (beyond := read(behind.step(back))) is None else beyond
    sides = (back.clockwise, back.counterclockwise)
    side = max(
        input_from(view, cell, each) if state_in(view, cell.step(each)).name in _FROM_THE_SIDE else 0
        for each in sides
    )
    return 0 if side > rear else rear - side * (state["mode"] == "subtract")


def input_from(view: BlockView, diode: BlockPos, side: Face) -> int:
    there = state_in(view, diode.step(side))
    return int(there["power"]) if there.name == WIRE else power_at(view, diode, [side])


def _shown_by(state: BlockState) -> int | None:
    if state.name.endswith("copper_bulb"):
        return FULL * (state["lit"] == "true")
    if state.name.endswith(("cauldron", "composter")):
        return int(state.get("level") or 3 * (state.name == "lava_cauldron"))
    return 14 - 2 * int(state["bites"]) if state.name == "cake" else None
