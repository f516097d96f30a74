"""One tick of a level: scheduled blocks, entities, hoppers, furnaces and random ticks."""

from collections.abc import Callable
from typing import Any

from hodman_features.practice.rules import explosions, falling, hangings
from hodman_features.practice.rules.blocks import ageing, hoppers, ticks
from hodman_features.practice.rules.mobs import missiles
from hodman_features.practice.rules.smelting import smelt
from hodman_features.practice.state.entities import Drop, FallingBlock, Hanging, LitTnt
from hodman_features.practice.state.furniture import Vehicle
from hodman_features.practice.state.level import Entity, Level
from hodman_features.practice.state.mobs import Missile

_ENTITY_TICKS: dict[type[Entity], Callable[[Any], None]] = {
    Drop: falling.tick_drop,
    FallingBlock: falling.tick_block,
    LitTnt: explosions.tick,
    Hanging: hangings.tick,
    Vehicle: hoppers.tick_cart,
    Missile: missiles.tick,
}


def tick(level: Level) -> None:
    for task in level.due.pop(level.game.ticks, ()):
        level.scheduled.discard(task)
        (task[1] or ticks.run)(level, task[0])
    for entity in list(level.ticking):
        # An earlier one may have blown it up or merged with it.
        if entity in level.ticking:
            _ENTITY_TICKS[type(entity)](entity)
    if level.world.hoppers:
        hoppers.tick(level)
    for position, furnace in list(level.world.furnaces.items()):
        if furnace.fuel_left or furnace.slots[0] is not None:
            smelt(level, position, furnace)
    if level.game.rules.random_tick_speed and level.game.ticks % 20 == 0:
        _tick_at_random(level)


def _tick_at_random(level: Level) -> None:
    """A second's worth. Only blocks that were placed grow, so that an idle lawn costs nothing."""
    chance, random = level.game.rules.random_tick_speed * 20 / 4096, level.game.random.random
    for position in [cell for cell in level.growing if random() < chance]:
        ticks.grow(level, position)
    states = ageing.ageing_states(level.world.registry)
    for position in level.world.cells_with(states):
        if random() < chance and states[level.world.id_at(*position)]:
            ageing.age(level, position)
