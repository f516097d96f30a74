"""Taking a block out of the world, and what it leaves behind."""

from dataclasses import replace

from hodman_features.practice.rules.blocks.loot import loot
from hodman_features.practice.state.entities import FUSE_TICKS, Drop, LitTnt
from hodman_features.practice.state.kinds import Kind, facing, fluid_state, is_set, kind_of, other_half
from hodman_features.practice.state.level import Level
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Trait


def emptied(level: Level, position: BlockPos) -> BlockState:
    """What is left when the block in this cell goes."""
    wet = level.world.has(position, Trait.WATER) and level.world.block_at(position).name != "water"
    return fluid_state("water") if wet else AIR


def pop(level: Level, position: BlockPos, reason: str) -> None:
    level.game.log.add("pop", position=position, block=level.world.block_at(position), reason=reason)
    destroy(level, position)


def prime(level: Level, position: BlockPos, fuse: int = FUSE_TICKS) -> None:
    level.game.log.add("pop", position=position, block=level.world.block_at(position), reason="ignited")
    level.set(position, AIR)
    level.add(LitTnt(level, position.floor_centre, fuse))


def destroy(level: Level, position: BlockPos, *, tool: ItemStack | None = None, drops: bool = True) -> None:
    """Break a block and its other half. A container spills its items whatever `drops` says."""
    world = level.world
    state = world.block_at(position)
    cells = [position, *_attached(level, position, state)]
    stacks = [stack for cell in cells if drops for stack in loot(world.registry, world.block_at(cell), tool)]
    if container := world.containers.get(position):
        held = list(container.slots)
        while held and held[-1] is None:
            held.pop()
        if kind_of(state.name) is not Kind.SHULKER_BOX:
            stacks += filter(None, held)
        elif drops or held:
            stacks = [replace(ItemStack(state.name), contents=tuple(held), custom_name=container.custom_name)]
    level.set_together([(cell, emptied(level, cell)) for cell in cells])
    for stack in stacks:
        spill(level, position, stack)


def spill(level: Level, position: BlockPos, stack: ItemStack) -> Drop:
    spread = level.game.random.uniform
    start = position.centre.offset(spread(-0.25, 0.25), spread(-0.25, 0.25) - 0.125, spread(-0.25, 0.25))
    return level.add(Drop(level, start, stack, Vec3(spread(-0.1, 0.1), 0.2, spread(-0.1, 0.1)), delay=10))


def _attached(level: Level, position: BlockPos, state: BlockState) -> list[BlockPos]:
    kind, towards = kind_of(state.name), other_half(state)
    if towards is not None:
        other = level.world.block_at(position.step(towards))
        whole = other.name == state.name and other_half(other) is towards.opposite
        return [position.step(towards)] if whole else []
    if kind is Kind.PISTON_HEAD and is_set(
        level.world.block_at(base := position.step(facing(state).opposite)), "extended"
    ):
        return [base]
    return []
