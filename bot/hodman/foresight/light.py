"""The ice that a light melts."""

from __future__ import annotations

import functools

from hodman.foresight.effects import Fate
from hodman.foresight.ripple import AIR_ID, Ripple
from hodman.placement.families import names_like
from hodman_protocol.geometry import FACES, BlockPos
from hodman_protocol.registry import Registry, Trait

# Light loses a level with each step, and ice melts from this level up.
_MELTS_AT = 11
RANGE = 15 - _MELTS_AT
ICE = ("ice", "frosted_ice")

_LEVELS = (
    ("soul_* redstone_*torch", 0),
    ("*lantern glowstone shroomlight *froglight beacon conduit", 15),
    ("campfire lava* fire redstone_lamp *copper_bulb", 15),
    ("*torch end_rod", 14),
    ("*furnace smoker", 13),
)
_LIGHTS = tuple((names_like(names), level) for names, level in _LEVELS)
_CLEAR = names_like("*glass *_leaves ice frosted_ice slime_block honey_block")


@functools.cache
def brightness(registry: Registry, state_id: int) -> int:
    """Zero for anything too dim to melt ice."""
    state = registry.state(state_id)
    level = next((level for names, level in _LIGHTS if names.match(state.name)), 0)
    return 0 if state.get("lit") == "false" else level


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
    return not ripple.has(cell, Trait.FULL_CUBE) or bool(_CLEAR.match(ripple.at(cell).name))
