"""Quick looks at the world as it is now, for a body that is about to move."""

from __future__ import annotations

import math
from collections.abc import Container

from hodman.paths.grid import cells_touched
from hodman.paths.path import body_cells, swept_cells
from hodman.paths.profiles import BAD_FLOOR, CLIMB, DOOR, FARMLAND, WATER, outline_of, profiles_for
from hodman.paths.terrain import BODY_HEIGHT
from hodman.physics import bounds_at, is_free, is_supported
from hodman.world import BlockView
from hodman.world.views import barriers_in
from hodman_protocol.geometry import BlockPos, Vec3

_UNEASY = BAD_FLOOR | WATER | CLIMB | DOOR
_PACE = 0.1


def is_clear_flight(view: BlockView, start: Vec3, end: Vec3, avoid: Container[BlockPos] = ()) -> bool:
    profile_of, state_at = profiles_for(view.registry).of, view.state_id
    lowest = min(start.y, end.y)
    cells = swept_cells(start, end, flying=True)
    (x0, y0, z0), (x1, y1, z1) = map(min, start, end), map(max, start, end)
    for barrier in barriers_in(view, (x0 - 1, y0 - 1, z0 - 1, x1 + 1, y1 + 3, z1 + 1)):
        barred = cells_touched(barrier)
        if start.block not in barred and any(cell in barred for cell in cells):
            return False
    for cell in cells:
        x, y, z = cell
        if cell in avoid:
            return False
        if state_id := state_at(x, y, z):
            top, _, edges, flags = profile_of(state_id)
            if edges or flags & DOOR or (top and y + top / 16 > lowest):
                return False
        if (x, y - 1, z) not in cells and y + 0.5 > lowest and (state_id := state_at(x, y - 1, z)):
            below = profile_of(state_id)
            if below.top > 17 or below.flags & DOOR:
                return False
    return True


def can_stay(view: BlockView, point: Vec3) -> bool:
    """Whether a point of a path on foot still has its room, and its floor or ladder or water."""
    profile_of = profiles_for(view.registry).of
    x, y, z = point.block
    under, feet, head, over = (profile_of(view.state_id(x, y + dy, z)) for dy in (-1, 0, 1, 2))
    level = round((point.y - y) * 16)
    # A carpet that has been laid since is no obstacle.
    floor = max(feet.top, under.top - 16)
    if feet.top >= 16 or floor > level + 2 or min(16 + head.bottom, 32 + over.bottom) < floor + BODY_HEIGHT:
        return False
    if feet.flags & (CLIMB | WATER) or under.flags & CLIMB:
        return True
    has_floor = feet.top > 0 or under.top >= 16
    return has_floor and floor >= level - 2 and not (feet if feet.top else under).flags & BAD_FLOOR


def is_submerged(view: BlockView, point: Vec3) -> bool:
    """Whether a point of a path has water at the feet and at the head."""
    profile_of, (x, y, z) = profiles_for(view.registry).of, point.block
    return all(profile_of(view.state_id(x, y + dy, z)).flags & WATER for dy in (1, 0))


def can_stand_at(view: BlockView, feet: Vec3) -> bool:
    """Whether a body at any spot, even over an edge, has a floor and room, and touches nothing bad."""
    if not (is_supported(view, feet, 0.01) and is_free(view, bounds_at(feet))):
        return False
    profile_of = profiles_for(view.registry).of
    cells = {*body_cells(feet), *body_cells(feet.offset(0, -0.5, 0))}
    return not any(profile_of(view.state_id(*cell)).flags & _UNEASY for cell in cells)


def can_cut_across(view: BlockView, start: Vec3, end: Vec3) -> bool:
    """Whether a walker can go straight between two points that are near each other and on one level."""
    if abs(start.y - end.y) > 0.01:
        return False
    dx, dz = end.x - start.x, end.z - start.z
    if not all(can_stand_at(view, start.offset(dx * share, 0, dz * share)) for share in (0.5, 0.25, 0.75)):
        return False
    # Between the corners of two blocks is a crack, and no walk keeps to a line.
    paces = math.ceil(math.hypot(dx, dz) / _PACE)
    return all(
        is_supported(
            view, start.offset((dx * pace + dz * side) / paces, 0, (dz * pace - dx * side) / paces), 0.1
        )
        for pace in range(1, paces)
        for side in (-0.7, 0.7)
    )


def shut_door(view: BlockView, start: Vec3, end: Vec3) -> BlockPos | None:
    """The door or gate at either end of a step that must be swung to make the step."""
    sides = 0b0011 if abs(end.x - start.x) > abs(end.z - start.z) else 0b1100
    for cell in (end.block, start.block):
        state_id = view.state_id(*cell)
        if not profiles_for(view.registry).of(state_id).flags & DOOR:
            continue
        top, _, edges, _ = outline_of(view.registry.collision(state_id))
        if cell == start.block:
            # From inside the doorway only the side ahead matters.
            edges &= 0b0101 if end.x - start.x + end.z - start.z > 0 else 0b1010
        if top or edges & sides:
            return cell
    return None


def is_door(view: BlockView, cell: BlockPos) -> bool:
    return bool(profiles_for(view.registry).of(view.state_id(*cell)).flags & DOOR)


def is_over_farmland(view: BlockView, feet: Vec3) -> bool:
    profile_of = profiles_for(view.registry).of
    return any(profile_of(view.state_id(*cell)).flags & FARMLAND for cell in body_cells(feet))


def needs_jump(view: BlockView, feet: Vec3, target: Vec3) -> bool:
    """False where the rise is taken in steps, as from the low side of a stair."""
    if target.y - feet.y <= 0.6:
        return False
    x, y, z = target.offset(0, -0.01, 0).block
    dx, dz = target.x - feet.x, target.z - feet.z
    near_x, near_z = (
        (0.5 - math.copysign(0.4, dx), 0.5) if abs(dx) > abs(dz) else (0.5, 0.5 - math.copysign(0.4, dz))
    )
    state_id = view.state_id(x, y, z)
    if state_id >= view.registry.state_count:
        return True
    boxes = view.registry.collision(state_id)
    tops = [box[4] for box in boxes if box[0] <= near_x <= box[3] and box[2] <= near_z <= box[5]]
    shape = view.registry.state(state_id).get("shape")
    return not (shape == "straight" and tops and y + max(tops) - feet.y <= 0.6)
