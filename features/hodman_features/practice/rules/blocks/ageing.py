"""Random ticks that destroy: lava lights fires, ice and snow melt, leaves decay and farmland dries."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from hodman_features.practice.rules import light
from hodman_features.practice.rules.blocks import breaking, fire
from hodman_features.practice.state.kinds import Kind, fluid_state, is_set, kind_of
from hodman_features.practice.state.level import Level
from hodman_features.practice.state.world import World
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos, Box, Face
from hodman_protocol.registry import Registry, Trait

_MELTS_AT = {"ice": 11, "snow": 12}


@cache
def ageing_states(registry: Registry) -> NDArray[np.bool_]:
    """By state id."""
    table = np.zeros(registry.state_count, np.bool_)
    for name in ("lava", "farmland", *_MELTS_AT):
        table[registry.blocks[name].state_ids] = True
    for name in registry.block_tag("leaves"):
        for state_id in registry.blocks[name].state_ids:
            state = registry.state(state_id)
            table[state_id] = state["distance"] == "7" and not is_set(state, "persistent")
    return table


def age(level: Level, position: BlockPos) -> None:
    world = level.world
    state = world.block_at(position)
    if state.name == "lava":
        fire.kindle(level, position)
    elif state.name == "farmland":
        _dry(level, position, state)
    elif kind_of(state.name) is Kind.LEAVES:
        breaking.pop(level, position, "decayed")
    elif state.name in _MELTS_AT and _is_lit(world, position, _MELTS_AT[state.name]):
        level.game.log.add("pop", position=position, block=state, reason="melted")
        is_wet = state.name == "ice" and not world.dimension.evaporates_water
        level.set(position, fluid_state("water") if is_wet else AIR)


def _dry(level: Level, position: BlockPos, state: BlockState) -> None:
    world = level.world
    near = world.read(Box(position.offset(-4, 0, -4), position.offset(4, 1, 4)))
    if (world.registry.traits[near] & Trait.WATER.value).any():
        level.set(position, state.with_properties(moisture="7"))
    elif moisture := int(state["moisture"]):
        level.set(position, state.with_properties(moisture=str(moisture - 1)))
    elif kind_of(world.block_at(position.step(Face.UP)).name) is not Kind.CROP:
        level.game.log.add("pop", position=position, block=state, reason="dried")
        level.set(position, world.default("dirt"))


def _is_lit(world: World, position: BlockPos, least: int) -> bool:
    return light.block_light(world, position, within=light.BRIGHTEST - least) >= least
