"""The ice that a light melts."""

from __future__ import annotations

from hodman.foresight.effects import Fate
from hodman.foresight.ripple import AIR_ID, Ripple
from hodman.world.optics import BRIGHTEST, emission, opacity
from hodman_protocol.geometry import FACES, BlockPos
from hodman_protocol.registry import Registry

# Light loses a level with each step, and ice melts from this level up.
_MELTS_AT = 11
RANGE = BRIGHTEST - _MELTS_AT
ICE = ("ice", "frosted_ice")


def brightness(registry: Registry, state_id: int) -> int:
    """Zero for anything too dim to melt ice."""
    level = emission(registry, state_id)
    return level if level >= _MELTS_AT else 0


def is_ice(registry: Registry, state_id: int) -> bool:
    return registry.block_of(state_id).name in ICE


def shine(ripple: Ripple, light: BlockPos, only: BlockPos | None = None) -> None:
    lit, edge = {light}, [light]
    for _ in range(brightness(ripple.registry, ripple.state_id(*light)) - _MELTS_AT + 1):
        for cell in edge:
            if ripple.at(cell).name in ICE and only in (None, cell):
                ripple.tell(Fate.SPOILT, cell, "ice", light)
                ripple.put(cell, AIR_ID if ripple.is_hot else ripple.id_of("water"))
        beyond = (cell.step(face) for cell in edge for face in FACES)
        edge = [cell for cell in dict.fromkeys(beyond) if cell not in lit and _lets_light_in(ripple, cell)]
        lit.update(edge)


def _lets_light_in(ripple: Ripple, cell: BlockPos) -> bool:
    state_id = ripple.state_id(*cell)
    return state_id < ripple.registry.state_count and opacity(ripple.registry, state_id) < BRIGHTEST
