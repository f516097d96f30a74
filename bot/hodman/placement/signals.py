"""How much redstone power a cell gets, as a world stands."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

from hodman.world import BlockView
from hodman.world.views import UNKNOWN, state_in
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.registry import Registry, Trait

WIRE = "redstone_wire"
FULL = 15
_SOURCE, _CONDUCTOR, _DUST = 1, 2, 4
# By side: the way back, and the step to it.
_SIDES = tuple((face.opposite, *face.vector) for face in FACES)
_LEVEL = tuple((face, *face.vector[::2]) for face in HORIZONTAL_FACES)
_ONE_WAY = ("repeater", "comparator", "observer")


class Metered(ABC):
    """A view that knows how strong its comparators are, which clients are not told."""

    @abstractmethod
    def strength_of(self, comparator: BlockPos) -> int: ...


def power_at(view: BlockView, cell: BlockPos, sides: Iterable[Face] = FACES, *, by_wire: bool = True) -> int:
    """The strongest signal that comes in from these sides, straight or through a block."""
    strongest, roles, state_id = 0, _roles(view.registry), view.state_id
    for side in sides:
        back, dx, dy, dz = _SIDES[side]
        x, y, z = cell[0] + dx, cell[1] + dy, cell[2] + dz
        role = roles[state_id(x, y, z)]
        if role & _SOURCE and (by_wire or not role & _DUST):
            strongest = max(strongest, _sent(view, x, y, z, back, into_block=False))
        for back, dx, dy, dz in _SIDES if role & _CONDUCTOR else ():
            beyond = roles[state_id(x + dx, y + dy, z + dz)]
            if beyond & _SOURCE and (by_wire or not beyond & _DUST):
                strongest = max(strongest, _sent(view, x + dx, y + dy, z + dz, back, into_block=True))
    return strongest


class _Roles(dict[int, int]):
    """By state id. A long pulse asks a hundred thousand times. A source that is off does not count."""

    def __init__(self, registry: Registry) -> None:
        super().__init__({UNKNOWN: 0})
        self._registry = registry

    def __missing__(self, state_id: int) -> int:
        traits, state = self._registry.traits.item(state_id), self._registry.state(state_id)
        is_on = bool(traits & Trait.SIGNAL_SOURCE) and any(_output(state, face, False) for face in FACES)
        conducts = bool(traits & Trait.CONDUCTS_REDSTONE)
        self[state_id] = role = is_on * _SOURCE | conducts * _CONDUCTOR | (state.name == WIRE) * _DUST
        return role


_roles = functools.cache(_Roles)


def wire_power(view: BlockView, cell: BlockPos) -> int:
    joined = (int(state_in(view, wire)["power"]) - 1 for _, wire in joined_wires(view, cell))
    return max([power_at(view, cell, by_wire=False), *joined])


def joined_wires(view: BlockView, cell: BlockPos) -> Iterator[tuple[Face, BlockPos]]:
    roles, state_id, (x, y, z) = _roles(view.registry), view.state_id, cell
    is_covered = roles[state_id(x, y + 1, z)] & _CONDUCTOR
    for side, dx, dz in _LEVEL:
        near = roles[state_id(x + dx, y, z + dz)]
        if near & _DUST:
            yield side, BlockPos(x + dx, y, z + dz)
        dy = 1 if near & _CONDUCTOR else -1
        if not (dy > 0 and is_covered) and roles[state_id(x + dx, y + dy, z + dz)] & _DUST:
            yield side, BlockPos(x + dx, y + dy, z + dz)


def mount_of(state: BlockState) -> Face:
    """The side on which a torch, a switch or a plate is fixed."""
    if state.get("face") in ("floor", "ceiling"):
        return Face.DOWN if state["face"] == "floor" else Face.UP
    return Face.named(state["facing"]).opposite if "facing" in state.properties else Face.DOWN


def _sent(view: BlockView, x: int, y: int, z: int, towards: Face, *, into_block: bool) -> int:
    state = view.registry.state(view.state_id(x, y, z))
    if state.name != WIRE:
        level = _output(state, towards, into_block)
        if level and state.name == "comparator" and isinstance(view, Metered):
            return view.strength_of(BlockPos(x, y, z))
        return level
    reaches = towards is Face.DOWN or (towards is not Face.UP and towards in arms_of(view, BlockPos(x, y, z)))
    return int(state["power"]) if reaches else 0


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
    registry, (x, y, z) = view.registry, cell
    arms.update(
        side for side, dx, dz in _LEVEL if _attracts(registry, view.state_id(x + dx, y, z + dz), side)
    )
    if len(arms) == 1:
        return arms | {side.opposite for side in arms}
    return arms or set(HORIZONTAL_FACES)


@functools.cache
def _attracts(registry: Registry, state_id: int, side: Face) -> bool:
    if state_id == UNKNOWN or not registry.traits.item(state_id) & Trait.SIGNAL_SOURCE:
        return False
    state = registry.state(state_id)
    if state.name == "repeater":
        return Face.named(state["facing"]).axis == side.axis
    return state.name != "observer" or Face.named(state["facing"]) is side
