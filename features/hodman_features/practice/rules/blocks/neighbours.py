"""What a block becomes when the one beside it changes."""

from collections.abc import Callable

from hodman_features.practice.rules.blocks.joins import dripstone, joined
from hodman_features.practice.rules.blocks.support import (
    holds_growth,
    holds_vine,
    leans_on,
    stalk_direction,
    survives,
)
from hodman_features.practice.state.kinds import Kind, chest_partner, facing, is_set, kind_of, other_half
from hodman_features.practice.state.world import World
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import FACES, BlockPos, Face

# These look at their support and their shape in a later tick, so a chain of them falls one by one.
DELAYED = frozenset({Kind.SCAFFOLDING, Kind.LEAVES, Kind.CANE, Kind.CACTUS, Kind.CHORUS, Kind.TILLED})


def after_change(world: World, position: BlockPos, state: BlockState, towards: Face) -> BlockState | None:
    """The block's new state, or None if it pops off."""
    kind = kind_of(state.name)
    if towards is other_half(state):
        return _with_half(state, world.block_at(position.step(towards)), towards)
    if kind in _REACTIONS:
        reacted = _REACTIONS[kind](world, position, state, towards)
        if reacted is None:
            return None
        state = reacted
    if leans_on(state) in (None, towards) and not survives(world, position, state):
        return None
    if kind in (Kind.STAIRS, Kind.FENCE, Kind.PANE, Kind.GATE) and not towards.is_horizontal:
        return state
    if kind is Kind.DRIPSTONE:
        return dripstone(world, position, state, merge=state["thickness"] == "tip_merge")
    return joined(world, position, state)


def _with_half(state: BlockState, other: BlockState, towards: Face) -> BlockState | None:
    if other.name != state.name or other_half(other) is not towards.opposite:
        return None
    return other.with_properties(half=state["half"]) if kind_of(state.name) is Kind.DOOR else state


def _chest(world: World, position: BlockPos, state: BlockState, towards: Face) -> BlockState:
    other = world.block_at(position.step(towards))
    if kind_of(other.name) is not Kind.CHEST:
        return state.with_properties(type="single") if chest_partner(state) is towards else state
    if (
        state["type"] == "single"
        and chest_partner(other) is towards.opposite
        and facing(other) is facing(state)
    ):
        return state.with_properties(type="left" if other["type"] == "right" else "right")
    return state


def _growth(world: World, position: BlockPos, state: BlockState, towards: Face) -> BlockState | None:
    holds = holds_vine if state.name == "vine" else holds_growth
    used = [face for face in FACES if is_set(state, face.label)]
    lost = {face.label: "false" for face in used if not holds(world, position, face)}
    return state.with_properties(**lost) if len(lost) < len(used) else None


def _bell(world: World, position: BlockPos, state: BlockState, towards: Face) -> BlockState:
    if towards.axis != facing(state).axis:
        return state
    held = world.offers(position, towards)
    if state["attachment"] == "double_wall" and not held:
        return state.with_properties(attachment="single_wall", facing=towards.opposite.label)
    if state["attachment"] == "single_wall" and held and towards is not facing(state):
        return state.with_properties(attachment="double_wall")
    return state


def _stalk(world: World, position: BlockPos, state: BlockState, towards: Face) -> BlockState:
    tip = state.name.removesuffix("_plant")
    if towards is not stalk_direction(tip):
        return state
    continued = world.block_at(position.step(towards)).name.removesuffix("_plant") == tip
    name = f"{tip}_plant" if continued else tip
    if name == state.name:
        return state
    return world.registry.complete(BlockState(name, state.properties)) or AIR


def _bamboo(world: World, position: BlockPos, state: BlockState, towards: Face) -> BlockState:
    topped = towards is Face.UP and world.block_at(position.step(towards)).name == "bamboo"
    return world.default("bamboo") if topped and state.name == "bamboo_sapling" else state


def _big_dripleaf(world: World, position: BlockPos, state: BlockState, towards: Face) -> BlockState:
    if towards is Face.UP and world.block_at(position.step(towards)).name == state.name == "big_dripleaf":
        return BlockState("big_dripleaf_stem", {key: state[key] for key in ("facing", "waterlogged")})
    return state


_REACTIONS: dict[Kind, Callable[[World, BlockPos, BlockState, Face], BlockState | None]] = {
    Kind.CHEST: _chest,
    Kind.VINE: _growth,
    Kind.MULTIFACE: _growth,
    Kind.BELL: _bell,
    Kind.STALK: _stalk,
    Kind.BAMBOO: _bamboo,
    Kind.BIG_DRIPLEAF: _big_dripleaf,
}
