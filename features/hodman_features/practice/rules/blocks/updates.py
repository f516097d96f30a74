"""What a block does at once when something beside it changes."""

from hodman_features.practice.rules.blocks import breaking, fire, fluids, portals, redstone, sponges, ticks
from hodman_features.practice.rules.blocks.neighbours import DELAYED, after_change
from hodman_features.practice.state.kinds import Kind, kind_of
from hodman_features.practice.state.level import Level
from hodman_protocol.geometry import BlockPos, Face
from hodman_protocol.registry import Trait

_FLUID = int(Trait.WATER | Trait.LAVA)
_GRAVITY = int(Trait.GRAVITY)


def react(level: Level, position: BlockPos, towards: Face | None) -> None:
    """A block learns of a change on that side, or with None of power from further off."""
    world = level.world
    state_id = world.id_at(*position)
    state, traits = world.registry.state(state_id), world.traits[state_id]
    kind = kind_of(state.name)
    if traits & _FLUID:
        if state.name == "lava" and (rock := fluids.quenched(world, position)):
            level.set(position, rock)
            return
        level.schedule(position, fluids.delay(world, position), fluids.flow)
    if kind in DELAYED:
        level.schedule(position, 1)
    elif traits & _GRAVITY:
        level.schedule(position, 2)
    elif kind in ticks.CORALS and ticks.is_drying(world, position, state):
        level.schedule(position, 60 + level.game.random.randrange(40))
    elif state.name == "fire" and level.game.rules.random_tick_speed:
        fire.keep_burning(level, position)
    elif state.name == "nether_portal" and towards is not None:
        portals.check(level, position, state, towards)
    elif state.name == "sponge":
        sponges.soak(level, position)
    elif state.name == "wet_sponge" and world.dimension.evaporates_water:
        level.set(position, world.default("sponge"))
    if kind is Kind.PLAIN or kind in DELAYED:
        return
    if towards is not None:
        shaped = after_change(world, position, state, towards)
        if shaped is None and kind is Kind.DRIPSTONE and state["vertical_direction"] == "down":
            ticks.fall(level, position, state)
            return
        if shaped is None:
            breaking.pop(level, position, "unsupported")
            return
        if shaped is not state and shaped != state:
            level.set(position, state := shaped)
    if kind in redstone.SENSITIVE:
        redstone.sense(level, position, state, towards)
