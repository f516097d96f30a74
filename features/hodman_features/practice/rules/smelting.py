"""A furnace's tick."""

from hodman_features.practice.state.contents import Container, shrunk
from hodman_features.practice.state.kinds import flag
from hodman_features.practice.state.level import Level
from hodman_features.practice.state.windows.furnace import (
    FUEL,
    INPUT,
    OUTPUT,
    burn_ticks,
    cook_ticks,
    smelted,
)
from hodman_features.practice.state.windows.recipes import left_behind
from hodman_protocol.geometry import BlockPos


def smelt(level: Level, position: BlockPos, furnace: Container) -> None:
    registry, slots, state = level.world.registry, furnace.slots, level.world.block_at(position)
    furnace.fuel_left = max(furnace.fuel_left - 1, 0)
    raw, fuel, done = slots
    result = smelted(registry, state.name, raw)
    if result and done and not (done.stacks_with(result) and done.count < level.world.stack_size(done)):
        result = None
    if result and fuel and not furnace.fuel_left and (ticks := burn_ticks(registry, fuel)):
        furnace.fuel_left = furnace.fuel_total = ticks * cook_ticks(state.name) // 200
        slots[FUEL] = shrunk(fuel) or left_behind(fuel)
        level.game.log.add("spend", position=position, reason=f"1 {fuel.name}")
    if raw and result and furnace.fuel_left:
        furnace.cooked += 1
        if furnace.cooked >= cook_ticks(state.name):
            furnace.cooked = 0
            slots[INPUT] = shrunk(raw)
            slots[OUTPUT] = result.with_count(result.count + (done.count if done else 0))
            level.game.log.add("spend", position=position, reason=f"1 {raw.name}")
            level.game.log.add("smelt", position=position, reason=f"{result.count} {result.name}")
    else:
        furnace.cooked = max(furnace.cooked - 2, 0) if result else 0
    if state["lit"] != flag(furnace.fuel_left):
        level.set(position, state.with_properties(lit=flag(furnace.fuel_left)))
