"""Where redstone power is, read from the blocks as they stand."""

from hodman_features.practice.state.kinds import Kind, facing, is_set, kind_of, mount
from hodman_features.practice.state.world import World
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.registry import Trait

DIODES = (Kind.REPEATER, Kind.COMPARATOR)
REDSTONE_TORCHES = ("redstone_torch", "redstone_wall_torch")


def conducts(world: World, position: BlockPos) -> bool:
    return world.has(position, Trait.CONDUCTS_REDSTONE)


def torch_base(state: BlockState) -> Face:
    return facing(state).opposite if state.get("facing") else Face.DOWN


def emitted(world: World, position: BlockPos, towards: Face, *, wires: bool = True) -> tuple[int, bool]:
    """The power that a block sends one way, and whether it passes through a block there."""
    state = world.block_at(position)
    kind = kind_of(state.name)
    if kind is Kind.WIRE:
        points = towards is Face.DOWN or (towards.is_horizontal and state[towards.label] != "none")
        return int(state["power"]) if points and wires else 0, True
    if state.name in REDSTONE_TORCHES:
        return 15 * (is_set(state, "lit") and towards is not torch_base(state)), towards is Face.UP
    if not is_set(state, "powered"):
        return 15 * (state.name == "redstone_block"), False
    if kind in (Kind.LEVER, Kind.BUTTON):
        return 15, towards is mount(state)
    if kind in (*DIODES, Kind.OBSERVER):
        strength = world.output_of(position) if kind is Kind.COMPARATOR else 15
        return strength * (towards is facing(state).opposite), True
    return 15 * (kind is Kind.PLATE or state.name == "detector_rail"), towards is Face.DOWN


def power_from(world: World, position: BlockPos, side: Face, *, wires: bool = True) -> int:
    source = position.step(side)
    if not conducts(world, source):
        return emitted(world, source, side.opposite, wires=wires)[0]
    inputs = (emitted(world, source.step(way), way.opposite, wires=wires) for way in FACES)
    return max((power for power, strong in inputs if strong), default=0)


def is_powered(world: World, position: BlockPos, *, but: Face | None = None) -> bool:
    return any(power_from(world, position, side) for side in FACES if side is not but)


def wire_links(world: World, position: BlockPos) -> list[BlockPos]:
    """The wires from which this one can take power."""
    roofed = conducts(world, position.step(Face.UP))
    cells = []
    for side in HORIZONTAL_FACES:
        beside = position.step(side)
        if not conducts(world, beside):
            cells += [beside, beside.step(Face.DOWN)]
        elif not roofed:
            cells.append(beside.step(Face.UP))
    return [cell for cell in cells if world.block_at(cell).name == "redstone_wire"]


def wire_sides(world: World, position: BlockPos, state: BlockState) -> BlockState:
    found = {side: _wire_side(world, position, side) for side in HORIZONTAL_FACES}
    linked = [side for side, way in found.items() if way != "none"]
    if not linked and all(state[side.label] == "none" for side in HORIZONTAL_FACES):
        return state
    # A wire with one end runs straight through its cell, and one with none is a cross.
    for side in HORIZONTAL_FACES:
        if found[side] == "none" and all(other.axis == side.axis for other in linked):
            found[side] = "side"
    return state.with_properties(**{side.label: way for side, way in found.items()})


def _wire_side(world: World, position: BlockPos, side: Face) -> str:
    beside = position.step(side)
    other = world.block_at(beside)
    if world.block_at(beside.step(Face.UP)).name == "redstone_wire" and not conducts(
        world, position.step(Face.UP)
    ):
        ledge = world.offers(beside.step(Face.UP), Face.DOWN)
        if ledge or other.name == "hopper" or kind_of(other.name) is Kind.TRAPDOOR:
            return "up" if world.offers(position, side) else "side"
    descends = not conducts(world, beside) and world.block_at(beside.step(Face.DOWN)).name == "redstone_wire"
    return "side" if descends or _takes_wire(world, beside, side) else "none"


def _takes_wire(world: World, position: BlockPos, side: Face) -> bool:
    state = world.block_at(position)
    kind = kind_of(state.name)
    if kind is Kind.REPEATER:
        return facing(state).axis == side.axis
    if kind is Kind.OBSERVER:
        return facing(state) is side
    return kind is Kind.WIRE or world.has(position, Trait.SIGNAL_SOURCE)
