"""Blocks that depend on their neighbours: what falls, pops off, decays or is spoilt without them."""

from __future__ import annotations

from hodman.foresight.effects import Fate
from hodman.foresight.ripple import AIR_ID, Ripple, Rule
from hodman.placement import rulebook_for
from hodman.placement.support import needs_of
from hodman.world import BlockView
from hodman.world.views import has_trait, state_in
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.registry import Registry, Trait

_FREE = Trait.AIR | Trait.REPLACEABLE
_DECAYING = 7


def rules_for(registry: Registry, state_id: int) -> list[Rule]:
    state, rules = registry.state(state_id), []
    if state.name.endswith("concrete_powder"):
        rules.append(Rule(_harden))
    if registry.traits.item(state_id) & Trait.GRAVITY and not state.name.endswith(
        ("scaffolding", "dripstone")
    ):
        rules.append(Rule(_fall, 2))
    elif needs_of(registry, state):
        rules.append(Rule(_pop))
    if other_half(state) is not None:
        rules.append(Rule(_part, watches=other_half(state)))
    if state.get("persistent") == "false":
        rules.append(Rule(_wither, 1))
    if state.name in ("farmland", "dirt_path"):
        rules.append(Rule(_smother, 1, Face.UP))
    if rulebook_for(registry).dies_dry(state_id):
        rules.append(Rule(_dry_out, 60))
    return rules


def other_half(state: BlockState) -> Face | None:
    """The side on which the rest of a door, a bed, a tall plant or an extended piston is."""
    if state.get("half") in ("lower", "upper"):
        return Face.UP if state["half"] == "lower" else Face.DOWN
    if state.get("part") == "foot" or state.get("extended") == "true":
        return Face.named(state["facing"])
    if state.get("part") == "head" or state.name == "piston_head":
        return Face.named(state["facing"]).opposite
    return None


def wake_the_bank(ripple: Ripple, water: BlockPos) -> None:
    """Sugar cane lives on water that it does not touch."""
    for face in HORIZONTAL_FACES:
        if ripple.at(cell := water.step(face).step(Face.UP)).name == "sugar_cane":
            ripple.wake(cell)


def _pop(ripple: Ripple, cell: BlockPos) -> None:
    book, state_id = rulebook_for(ripple.registry), ripple.state_id(*cell)
    # What stands without any support that we know of has one that we do not. Only snow is generated so.
    if not book.has_support(ripple, cell, state_id) and (
        book.has_support(ripple.before, cell, state_id) or ripple.at(cell).name == "snow"
    ):
        _break(ripple, cell)


def _part(ripple: Ripple, cell: BlockPos) -> None:
    side = other_half(ripple.at(cell))
    if side is not None and other_half(ripple.at(cell.step(side))) is not side.opposite:
        _break(ripple, cell)


def _break(ripple: Ripple, cell: BlockPos) -> None:
    state = ripple.at(cell)
    ripple.tell(Fate.POPPED, cell, state.name)
    ripple.remove(cell)
    # A stalactite comes down whole before it breaks, and its tip can kill.
    if state.get("vertical_direction") == "down" and state["thickness"].startswith("tip"):
        ripple.tell(Fate.BURIED, _end_of_fall(ripple, cell), state.name, cell)


def _end_of_fall(ripple: Ripple, cell: BlockPos) -> BlockPos:
    while cell.y >= ripple.min_y and ripple.has(cell.step(Face.DOWN), Trait.NO_COLLISION | _FREE):
        cell = cell.step(Face.DOWN)
    return cell


def _fall(ripple: Ripple, cell: BlockPos) -> None:
    if not ripple.has(cell.step(Face.DOWN), _FREE):
        return
    state_id, name, end = ripple.state_id(*cell), ripple.at(cell).name, _end_of_fall(ripple, cell)
    ripple.tell(Fate.FALLEN, cell, name)
    ripple.put(cell, AIR_ID)
    ripple.tell(Fate.BURIED, end, name, cell)
    # On a torch or the like it breaks.
    if end.y >= ripple.min_y and ripple.has(end, _FREE):
        ripple.put(end, state_id)


def _harden(ripple: Ripple, cell: BlockPos) -> None:
    if any(ripple.has(cell.step(face), Trait.WATER) for face in (Face.UP, *HORIZONTAL_FACES)):
        _spoil(ripple, cell, ripple.at(cell).name.removesuffix("_powder"))


def _smother(ripple: Ripple, cell: BlockPos) -> None:
    above = cell.step(Face.UP)
    if ripple.has(above, Trait.SOLID) and not ripple.at(above).name.endswith("_fence_gate"):
        _spoil(ripple, cell, "dirt")


def _dry_out(ripple: Ripple, cell: BlockPos) -> None:
    def is_wet(view: BlockView) -> bool:
        return any(has_trait(view, cell.step(face), Trait.WATER) for face in FACES)

    if is_wet(ripple.before) and not is_wet(ripple):
        ripple.tell(Fate.SPOILT, cell, ripple.at(cell).name)


def _spoil(ripple: Ripple, cell: BlockPos, into: str) -> None:
    ripple.tell(Fate.SPOILT, cell, ripple.at(cell).name)
    ripple.put(cell, ripple.id_of(into))


def _wither(ripple: Ripple, cell: BlockPos) -> None:
    leaves, logs = ripple.at(cell), ripple.registry.block_tag("logs")
    around = (state_in(ripple, cell.step(face)) for face in FACES)
    nearest = min(
        0 if near.name in logs else int(near["distance"]) if "persistent" in near.properties else _DECAYING
        for near in around
    )
    if int(leaves["distance"]) < (distance := min(nearest + 1, _DECAYING)):
        if distance == _DECAYING:
            ripple.tell(Fate.DECAYED, cell, leaves.name)
        ripple.change(cell, distance=str(distance))
