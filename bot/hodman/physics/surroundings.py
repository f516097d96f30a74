"""What the blocks round a body do to it, other than stopping it."""

from __future__ import annotations

import math
from math import floor
from typing import NamedTuple

from hodman.physics.motion import Motion
from hodman.world import UNKNOWN, BlockView
from hodman.world.views import Bounds
from hodman_protocol.geometry import HORIZONTAL_FACES, Face, Vec3
from hodman_protocol.registry import BlockType, Trait

_WATER, _LAVA, _CLIMBABLE = int(Trait.WATER), int(Trait.LAVA), int(Trait.CLIMBABLE)
_SOLID = int(Trait.SOLID)
_STILL = Vec3(0.0, 0.0, 0.0)
_SOURCE_HEIGHT = 8 / 9
_FALLING = 8
SHALLOW = 0.4
_SNARES = {
    "cobweb": Vec3(0.25, 0.05, 0.25),
    "sweet_berry_bush": Vec3(0.8, 0.75, 0.8),
    "powder_snow": Vec3(0.9, 1.5, 0.9),
}


class Immersion(NamedTuple):
    # How far each fluid stands above the feet.
    water: float = 0.0
    lava: float = 0.0
    # The water's flow, of length 1 at most.
    current: Vec3 = _STILL
    # What a move is multiplied by, in a cobweb or the like.
    snare: Vec3 | None = None


def immersion(view: BlockView, body: Bounds) -> Immersion:
    water = lava = 0.0
    flow, snare, wet_cells = _STILL, None, 0
    x0, y0, z0, x1, y1, z1 = body
    for x in range(floor(x0 + 0.001), floor(x1 - 0.001) + 1):
        for y in range(floor(y0 + 0.001), floor(y1 - 0.001) + 1):
            for z in range(floor(z0 + 0.001), floor(z1 - 0.001) + 1):
                if (state_id := view.state_id(x, y, z)) in (0, UNKNOWN):
                    continue
                fluid = _traits(view, x, y, z) & (_WATER | _LAVA)
                if not fluid:
                    snare = _SNARES.get(view.registry.state(state_id).name, snare)
                    continue
                is_covered = _traits(view, x, y + 1, z) & fluid
                depth = y + (1.0 if is_covered else _fluid_height(view, x, y, z, fluid)) - y0 - 0.001
                if fluid == _LAVA:
                    lava = max(lava, depth)
                elif depth > 0:
                    water = max(water, depth)
                    share = water if water < SHALLOW else 1.0
                    flow = flow.offset(*(part * share for part in _flow(view, x, y, z)))
                    wet_cells += 1
    return Immersion(water, lava, Vec3(*(part / wet_cells for part in flow)) if wet_cells else flow, snare)


def is_under_water(view: BlockView, eye: Vec3) -> bool:
    x, y, z = eye.block
    if not _traits(view, x, y, z) & _WATER:
        return False
    return bool(_traits(view, x, y + 1, z) & _WATER) or eye.y < y + _fluid_height(view, x, y, z, _WATER)


def is_on_ladder(view: BlockView, feet: Vec3) -> bool:
    x, y, z = feet.block
    if _traits(view, x, y, z) & _CLIMBABLE:
        return True
    if not _traits(view, x, y - 1, z) & _CLIMBABLE or not (state_id := view.state_id(x, y, z)):
        return False
    # An open trapdoor carries on the ladder under it.
    here, below = view.registry.state(state_id), view.registry.state(view.state_id(x, y - 1, z))
    is_hatch = here.name.endswith("_trapdoor") and here["open"] == "true"
    return is_hatch and below.name == "ladder" and below["facing"] == here["facing"]


def block_under(view: BlockView, motion: Motion, depth: float = 0.500001) -> BlockType:
    feet = motion.position
    x, z = motion.footing if motion.footing and depth else (floor(feet.x), floor(feet.z))
    state_id = view.state_id(x, floor(feet.y - depth), z)
    return view.registry.block_of(0 if state_id == UNKNOWN else state_id)


def _traits(view: BlockView, x: int, y: int, z: int) -> int:
    state_id = view.state_id(x, y, z)
    return 0 if state_id == UNKNOWN else int(view.registry.traits[state_id])


def _fluid_height(view: BlockView, x: int, y: int, z: int, fluid: int) -> float:
    if not _traits(view, x, y, z) & fluid:
        return 0.0
    level = _level(view, x, y, z)
    return _SOURCE_HEIGHT if level >= _FALLING else (8 - level) / 9


def _level(view: BlockView, x: int, y: int, z: int) -> int:
    state = view.registry.state(view.state_id(x, y, z))
    return int(state["level"]) if state.name in ("water", "lava") else 0


def _flow(view: BlockView, x: int, y: int, z: int) -> Vec3:
    own = _fluid_height(view, x, y, z, _WATER)
    flow_x = flow_z = 0.0
    for dx, dz in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        height = _fluid_height(view, x + dx, y, z + dz, _WATER)
        fall = own - height
        if not height:
            is_open = not _traits(view, x + dx, y, z + dz) & _SOLID
            below = _fluid_height(view, x + dx, y - 1, z + dz, _WATER) if is_open else 0.0
            fall = own - below + _SOURCE_HEIGHT if below else 0.0
        flow_x, flow_z = flow_x + dx * fall, flow_z + dz * fall
    flow = _unit(Vec3(flow_x, 0.0, flow_z))
    if _level(view, x, y, z) >= _FALLING and any(
        _is_wall(view, x + side.vector.x, y + up, z + side.vector.z, side)
        for side in HORIZONTAL_FACES
        for up in (0, 1)
    ):
        # Water that falls along a wall pulls down.
        return _unit(flow._replace(y=-6.0))
    return flow


def _is_wall(view: BlockView, x: int, y: int, z: int, side: Face) -> bool:
    state_id = view.state_id(x, y, z)
    if state_id == UNKNOWN or _traits(view, x, y, z) & _WATER:
        return False
    is_ice = view.registry.state(state_id).name in ("ice", "frosted_ice")
    return not is_ice and view.registry.is_sturdy(state_id, side)


def _unit(vector: Vec3) -> Vec3:
    length = math.hypot(*vector)
    return Vec3(*(part / length for part in vector)) if length > 1e-5 else _STILL
