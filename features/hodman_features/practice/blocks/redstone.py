"""Steady redstone: wires, torches, repeaters, lamps, doors and pistons. Nothing here makes a pulse."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hodman_features.practice.blocks.kinds import Kind, facing, flag, is_set, kind_of, other_half
from hodman_features.practice.blocks.power import (
    DIODES,
    REDSTONE_TORCHES,
    emitted,
    is_powered,
    power_from,
    torch_base,
    wire_links,
    wire_sides,
)
from hodman_features.practice.world import World
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import FACES, BlockPos, Face
from hodman_protocol.registry import Trait

if TYPE_CHECKING:
    from hodman_features.practice.level import Level

_OPENED = (Kind.DOOR, Kind.TRAPDOOR, Kind.GATE)
SENSITIVE = frozenset(
    {*_OPENED, Kind.WIRE, Kind.TORCH, Kind.WALL_TORCH, Kind.REPEATER, Kind.LAMP}
    | {Kind.PISTON, Kind.HOPPER, Kind.NOTE}
)
# Power reaches through one block.
NEARBY = tuple(
    (x, y, z)
    for x in range(-2, 3)
    for y in range(-2, 3)
    for z in range(-2, 3)
    if abs(x) + abs(y) + abs(z) == 2
)
_IMMOVABLE = ("obsidian", "crying_obsidian", "respawn_anchor", "reinforced_deepslate", "piston_head")
_CRUSHED = (
    *(Kind.DOOR, Kind.BED, Kind.LEAVES, Kind.LADDER, Kind.LANTERN, Kind.CAKE, Kind.CANDLE, Kind.CACTUS),
    *(Kind.POT, Kind.POTTED, Kind.SNOW, Kind.SCAFFOLDING, *DIODES),
)
_MOST_PUSHED = 12


def sense(level: Level, position: BlockPos, state: BlockState) -> None:
    """Let a block notice the power round it."""
    world, kind = level.world, kind_of(state.name)
    if kind is Kind.WIRE:
        _settle_wire(level, position, state)
    elif kind in _OPENED:
        half = other_half(state)
        powered = is_powered(world, position) or (half is not None and is_powered(world, position.step(half)))
        if powered != is_set(state, "powered"):
            level.set(position, state.with_properties(powered=flag(powered), open=flag(powered)))
    elif kind is Kind.HOPPER:
        level.set(position, state.with_properties(enabled=flag(not is_powered(world, position))))
    elif kind is Kind.NOTE:
        level.set(position, state.with_properties(powered=flag(is_powered(world, position))))
    elif settled(world, position, state) != state:
        level.schedule(position, 2 * int(state.get("delay") or 1))


def settled(world: World, position: BlockPos, state: BlockState) -> BlockState:
    """The state that a block with a delay is heading for."""
    kind = kind_of(state.name)
    if state.name in REDSTONE_TORCHES:
        return state.with_properties(lit=flag(not power_from(world, position, torch_base(state))))
    if kind is Kind.LAMP:
        return state.with_properties(lit=flag(is_powered(world, position)))
    if kind is Kind.PISTON:
        # A piston also feels the power that would reach the cell above it.
        powered = is_powered(world, position, but=facing(state))
        above = is_powered(world, position.step(Face.UP), but=Face.DOWN)
        return state.with_properties(extended=flag(powered or above))
    return _repeater(world, position, state) if kind is Kind.REPEATER else state


def switch(level: Level, position: BlockPos, state: BlockState) -> None:
    wanted = settled(level.world, position, state)
    if wanted == state:
        return
    if kind_of(state.name) is not Kind.PISTON:
        level.set(position, wanted)
    elif is_set(wanted, "extended"):
        _extend(level, position, wanted)
    else:
        _retract(level, position, wanted)


def _repeater(world: World, position: BlockPos, state: BlockState) -> BlockState:
    back = facing(state)
    sides = ((world.block_at(position.step(side)), side) for side in (back.clockwise, back.counterclockwise))
    if any(kind_of(other.name) in DIODES and emitted(other, side.opposite)[0] for other, side in sides):
        return state.with_properties(locked="true")
    behind = world.block_at(position.step(back))
    fed = power_from(world, position, back) or (behind.name == "redstone_wire" and behind["power"] != "0")
    return state.with_properties(locked="false", powered=flag(fed))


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


def _is_crushed(world: World, position: BlockPos) -> bool:
    kind = kind_of(world.block_at(position).name)
    return kind in _CRUSHED or (world.has(position, Trait.NO_COLLISION) and kind is not Kind.RAIL)


def _is_movable(world: World, position: BlockPos) -> bool:
    state = world.block_at(position)
    if state.name in _IMMOVABLE or is_set(state, "extended") or world.has(position, Trait.BLOCK_ENTITY):
        return False
    return world.registry.blocks[state.name].hardness >= 0


def _extend(level: Level, position: BlockPos, piston: BlockState) -> None:
    world, way = level.world, facing(piston)
    row: list[BlockState] = []
    end = position.step(way)
    while not _is_crushed(world, end):
        if len(row) == _MOST_PUSHED or not _is_movable(world, end):
            return
        row.append(world.block_at(end))
        end = end.step(way)
    if not world.min_y <= end.y <= world.max_y:
        return
    if not world.has(end, Trait.AIR):
        level.pop(end, "pushed")
    grip = "sticky" if piston.name == "sticky_piston" else "normal"
    head = world.default("piston_head").with_properties(facing=way.label, type=grip)
    level.set_together(
        [(position.step(way, index), state) for index, state in enumerate([piston, head, *row])]
    )


def _retract(level: Level, position: BlockPos, piston: BlockState) -> None:
    world, way = level.world, facing(piston)
    head, held = position.step(way), position.step(way, 2)
    cells = [(position, piston)]
    if world.block_at(head).name == "piston_head":
        pulls = piston.name == "sticky_piston" and _is_movable(world, held) and not _is_crushed(world, held)
        if pulls and "glazed" not in world.block_at(held).name:
            cells += [(head, world.block_at(held)), (held, AIR)]
        else:
            cells.append((head, AIR))
    level.set_together(cells)
