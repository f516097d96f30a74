"""A player's air."""

from hodman_features.practice.rules.blocks import fluids
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.vitals import BREATH_TICKS
from hodman_protocol.registry import Trait

_A_GULP, _DROWNS_AT = 4, -20


def is_under_water(player: PlayerState) -> bool:
    """By the water's own height, which in its top cell is less than the cell's."""
    world, eye = player.world, player.eye
    return world.has(eye.block, Trait.WATER) and eye.y < eye.block.y + fluids.surface(world, eye.block)


def breathe(player: PlayerState) -> bool:
    """One tick. True if the player drowns a little in it."""
    vitals = player.vitals
    if not is_under_water(player) or player.world.block_at(player.eye.block).name == "bubble_column":
        vitals.breath = min(BREATH_TICKS, vitals.breath + _A_GULP)
        return False
    vitals.breath -= 1
    if drowns := vitals.breath <= _DROWNS_AT:
        vitals.breath = 0
    return drowns
