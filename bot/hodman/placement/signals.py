"""How much redstone power a cell gets, as a world stands."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

from hodman.world import BlockView
from hodman.world.views import UNKNOWN, has_trait, state_in
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.registry import Registry, Trait

WIRE = "redstone_wire"
FULL = 15
_SOURCE, _CONDUCTOR = 1, 2
_SIDES = tuple((face, *face.vector) for face in FACES)
_ONE_WAY = ("repeater", "comparator", "observer")


class Metered(ABC):
    """A view that knows how strong its comparators are, which clients are not told."""

    @abstractmethod
    def strength_of(self, comparator: BlockPos) -> int: ...


def power_at(view: BlockView, cell: BlockPos, sides: Iterable[Face] = FACES, *, by_wire: bool = True) -> int:
    """The strongest signal that comes in from these sides, straight or through a block."""
    strongest, roles, state_id = 0, _roles(view.registry), view.state_id
    for side in sides:
        x, y, z = near = cell.step(side)
        role = roles[state_id(x, y, z)]
        if role & _SOURCE:
            strongest = max(strongest, _sent(view, near, side.opposite, by_wire=by_wire, into_block=False))
        for face, dx, dy, dz in _SIDES if role & _CONDUCTOR else ():
            if roles[state_id(x + dx, y + dy, z + dz)] & _SOURCE:
                sent = _sent(view, near.step(face), face.opposite, by_wire=by_wire, into_block=True)
                strongest = max(strongest, sent)
    return strongest


@functools.cache
def _roles(registry: Registry) -> bytes:
    """By state id. A long pulse asks a hundred thousand times."""
    is_source, conducts = (
        registry.traits & int(each) > 0 for each in (Trait.SIGNAL_SOURCE, Trait.CONDUCTS_REDSTONE)
    )
    return bytes((is_source * _SOURCE | conducts * _CONDUCTOR).tolist()).ljust(UNKNOWN + 1, b"\0")


def wire_power(view: BlockView, cell: BlockPos) -> int:
    joined = (int(state_in(view, wire)["power"]) - 1 for _, wire in joined_wires(view, cell))
    return max([power_at(view, cell, by_wire=False), *joined])


def joined_wires(view: BlockView, cell: BlockPos) -> Iterator[tuple[Face, BlockPos]]:
    is_covered = has_trait(view, cell.step(Face.UP), Trait.CONDUCTS_REDSTONE)
    for side in HORIZONTAL_FACES:
        near = cell.step(side)
        is_step = has_trait(view, near, Trait.CONDUCTS_REDSTONE)
        others = () if is_step and is_covered else (near, near.step(Face.UP if is_step else Face.DOWN))
        yield from ((side, other) for other in others if state_in(view, other).name == WIRE)


def mount_of(state: BlockState) -> Face:
    """The side on which a torch, a switch or a plate is fixed."""
    if state.get("face") in ("floor", "ceiling"):
        return Face.DOWN if state["face"] == "floor" else Face.UP
    return Face.named(state["facing"]).opposite if "facing" in state.properties else Face.DOWN


def _sent(view: BlockView, cell: BlockPos, towards: Face, *, by_wire: bool, into_block: bool) -> int:
    state = state_in(view, cell)
    if state.name != WIRE:
        level = _output(state, towards, into_block)
        if level and state.name == "comparator" and isinstance(view, Metered):
            return view.strength_of(cell)
        return level
    power = int(state["power"]) if by_wire else 0
    return power if power and (towards is Face.DOWN or towards in arms_of(view, cell)) else 0


@functools.cache
def _output(state: BlockState, towards: Face, into_block: bool) -> int:
    name = state.name
    if name == "redstone_block":
        return 0 if into_block else FULL
    if name.endswith("torch"):
        reaches = towards is Face.UP if into_block else towards is not mount_of(state)
        return FULL * (reaches and state["lit"] == "true")
    # The sun will come.
    level = (
        FULL
        if name == "daylight_detector" or state.get("powered") == "true"
        else int(state.get("power") or 0)
    )
    if name in _ONE_WAY:
        return level * (towards is Face.named(state["facing"]).opposite)
    is_mounted = "powered" in state.properties or name.endswith("plate")
    return level * (not into_block or (is_mounted and towards is mount_of(state)))


def arms_of(view: BlockView, cell: BlockPos) -> set[Face]:
    """The sides that dust points to. They are worked out, as a change beside it turns them."""
    arms = {side for side, _ in joined_wires(view, cell)}
    arms.update(side for side in HORIZONTAL_FACES if _attracts(view, cell.step(side), side))
    if len(arms) == 1:
        return arms | {side.opposite for side in arms}
    return arms or set(HORIZONTAL_FACES)


def _attracts(view: BlockView, cell: BlockPos, side: Face) -> bool:
    state = state_in(view, cell)
    if state.name == "repeater":
        return Face.named(state["facing"]).axis == side.axis
    if state.name == "observer":
        return Face.named(state["facing"]) is side
    return has_trait(view, cell, Trait.SIGNAL_SOURCE)
