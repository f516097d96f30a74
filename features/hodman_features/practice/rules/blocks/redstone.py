"""What redstone parts do with power. The order of updates within a tick is not the game's."""

from hodman_features.practice.rules.blocks import breaking, containers, dispensers, pistons
from hodman_features.practice.rules.blocks.power import (
    DIODES,
    REDSTONE_TORCHES,
    conducts,
    emitted,
    is_powered,
    power_from,
    torch_base,
    wire_links,
    wire_sides,
)
from hodman_features.practice.rules.blocks.rails import ends_of, rail_near
from hodman_features.practice.state.entities import Hanging
from hodman_features.practice.state.kinds import Kind, facing, flag, is_set, kind_of, other_half
from hodman_features.practice.state.level import Level
from hodman_features.practice.state.world import World
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, BlockPos, Face

_OPENED = (Kind.DOOR, Kind.TRAPDOOR, Kind.GATE)
_SLOW = (*DIODES, Kind.TORCH, Kind.WALL_TORCH, Kind.LAMP, Kind.PISTON)
_FLAGGED = {Kind.NOTE: "powered", Kind.SIX_WAY: "triggered", Kind.CRAFTER: "triggered"}
SENSITIVE = frozenset(
    {*_OPENED, *_SLOW, *_FLAGGED, Kind.WIRE, Kind.HOPPER, Kind.OBSERVER, Kind.RAIL, Kind.BULB, Kind.TNT}
)
_RAILS_REACHED = 8


def sense(level: Level, position: BlockPos, state: BlockState, changed: Face | None) -> None:
    """Let a block notice the power round it, and an observer the side that `changed`."""
    world, kind = level.world, kind_of(state.name)
    if kind is Kind.WIRE:
        _settle_wire(level, position, state)
    elif kind is Kind.OBSERVER:
        if changed is facing(state) or is_set(state, "powered"):
            level.schedule(position, 2)
    elif kind is Kind.TNT:
        if is_powered(world, position):
            breaking.prime(level, position)
    else:
        was_triggered = is_set(state, "triggered")
        level.set(position, state := _at_once(world, position, state))
        if is_set(state, "triggered") and not was_triggered:
            level.schedule(position, 4, dispensers.fire)
        stale = kind is Kind.COMPARATOR and _compared(level, position, state) != world.output_of(position)
        if stale or (kind in _SLOW and _settled(level, position, state) != state):
            level.schedule(position, 1 if kind is Kind.PISTON else 2 * int(state.get("delay") or 1))


def switch(level: Level, position: BlockPos, state: BlockState) -> None:
    """A part's delay has run out."""
    world, kind = level.world, kind_of(state.name)
    wanted = _settled(level, position, state)
    if kind is Kind.OBSERVER:
        wanted = state.with_properties(powered=flag(not is_set(state, "powered")))
    elif kind is Kind.REPEATER and not is_set(state, "powered") and not is_set(state, "locked"):
        # It passes on a pulse that has already ended.
        wanted = state.with_properties(powered="true")
    elif kind is Kind.COMPARATOR and (output := _compared(level, position, state)) != world.output_of(
        position
    ):
        world.comparator_outputs[position] = output
        level.set(position, wanted)
        level.signal(position)
    if kind is not Kind.PISTON:
        level.set(position, wanted)
    elif wanted != state:
        (pistons.extend if is_set(wanted, "extended") else pistons.retract)(level, position, wanted)


def _at_once(world: World, position: BlockPos, state: BlockState) -> BlockState:
    kind = kind_of(state.name)
    if kind in _OPENED or kind is Kind.BULB:
        half = other_half(state)
        powered = is_powered(world, position) or (half is not None and is_powered(world, position.step(half)))
        if powered == is_set(state, "powered"):
            return state
        if kind is Kind.BULB:
            return state.with_properties(powered=flag(powered), lit=flag(is_set(state, "lit") != powered))
        return state.with_properties(powered=flag(powered), open=flag(powered))
    if kind is Kind.HOPPER:
        return state.with_properties(enabled=flag(not is_powered(world, position)))
    if kind is Kind.REPEATER:
        return state.with_properties(locked=flag(_side_input(world, position, state, DIODES)))
    if state.name in ("powered_rail", "activator_rail"):
        return state.with_properties(powered=flag(_feeds_rail(world, position, state)))
    if kind in _FLAGGED and state.get(_FLAGGED[kind]):
        above = kind is Kind.SIX_WAY and is_powered(world, position.step(Face.UP))
        return state.with_properties(**{_FLAGGED[kind]: flag(above or is_powered(world, position))})
    return state


def _settled(level: Level, position: BlockPos, state: BlockState) -> BlockState:
    world, kind = level.world, kind_of(state.name)
    if state.name in REDSTONE_TORCHES:
        return state.with_properties(lit=flag(not power_from(world, position, torch_base(state))))
    if kind is Kind.LAMP:
        return state.with_properties(lit=flag(is_powered(world, position)))
    if kind is Kind.PISTON:
        # A piston also feels the power that would reach the cell above it.
        powered = is_powered(world, position, but=facing(state))
        above = is_powered(world, position.step(Face.UP), but=Face.DOWN)
        return state.with_properties(extended=flag(powered or above))
    if kind is Kind.COMPARATOR:
        return state.with_properties(powered=flag(_compared(level, position, state)))
    if kind is Kind.REPEATER and not is_set(state, "locked"):
        return state.with_properties(powered=flag(_rear_input(world, position, state)))
    return state


def _rear_input(world: World, position: BlockPos, state: BlockState) -> int:
    behind = world.block_at(position.step(facing(state)))
    return (
        int(behind["power"]) if behind.name == "redstone_wire" else power_from(world, position, facing(state))
    )


def _side_input(world: World, position: BlockPos, state: BlockState, kinds: tuple[Kind, ...]) -> int:
    sides = (facing(state).clockwise, facing(state).counterclockwise)
    heard = (side for side in sides if kind_of(world.block_at(position.step(side)).name) in kinds)
    return max((emitted(world, position.step(side), side.opposite)[0] for side in heard), default=0)


def _compared(level: Level, position: BlockPos, state: BlockState) -> int:
    world, behind = level.world, position.step(facing(state))
    rear = _fullness(level, behind)
    if rear is None:
        rear = _rear_input(world, position, state)
        if rear < 15 and conducts(world, behind):
            far = behind.step(facing(state))
            readings = _fullness(level, far), _framed(level, far, facing(state))
            rear = max((each for each in readings if each is not None), default=rear)
    side = _side_input(world, position, state, (*DIODES, Kind.WIRE, Kind.OBSERVER, Kind.PLAIN))
    if side > rear:
        return 0
    return rear - side if state["mode"] == "subtract" else rear


def _framed(level: Level, cell: BlockPos, way: Face) -> int | None:
    frames = (each for each in level.ticking if isinstance(each, Hanging) and each.kind.endswith("frame"))
    frame = next((each for each in frames if each.position.block == cell and each.facing is way), None)
    return None if frame is None else frame.turn + 1 if frame.item else 0


def _fullness(level: Level, position: BlockPos) -> int | None:
    """What a comparator reads from this block, if it can read it."""
    world, state = level.world, level.world.block_at(position)
    kind = kind_of(state.name)
    is_detector = state.name == "detector_rail"
    if (
        parts := containers.carts_in(level, position)[:1]
        if is_detector
        else containers.blocks_at(world, position)
    ):
        return containers.fullness(world, parts)
    if is_detector:
        return 0
    if kind is Kind.CAULDRON or state.name == "composter":
        return int(state.get("level") or 3 * (state.name == "lava_cauldron"))
    if kind is Kind.CAKE:
        return 14 - 2 * int(state.get("bites") or 0)
    return 15 * is_set(state, "lit") if kind is Kind.BULB else None


def _feeds_rail(world: World, position: BlockPos, state: BlockState) -> bool:
    for way in ends_of(state):
        cell: BlockPos | None = position
        for _ in range(_RAILS_REACHED + 1):
            if cell is None or (rail := world.block_at(cell)).name != state.name or way not in ends_of(rail):
                break
            if is_powered(world, cell):
                return True
            cell = rail_near(world, cell.step(way))
    return False


def _supply(world: World, position: BlockPos) -> int:
    return max(power_from(world, position, side, wires=False) for side in FACES)


def _settle_wire(level: Level, position: BlockPos, state: BlockState) -> None:
    world = level.world
    level.set(position, wire_sides(world, position, state))
    carried = [int(world.block_at(cell)["power"]) - 1 for cell in wire_links(world, position)]
    if max([_supply(world, position), *carried]) == int(state["power"]):
        return
    links: dict[BlockPos, list[BlockPos]] = {}
    waiting = [position]
    while waiting:
        if (cell := waiting.pop()) not in links:
            links[cell] = wire_links(world, cell)
            waiting += links[cell]
    power = {cell: _supply(world, cell) for cell in links}
    for _ in range(15 if any(power.values()) else 0):
        power = {cell: max([power[cell], *(power[other] - 1 for other in links[cell])]) for cell in links}
    level.set_together(
        [(cell, world.block_at(cell).with_properties(power=str(power[cell]))) for cell in links]
    )
