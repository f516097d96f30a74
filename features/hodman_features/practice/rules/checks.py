"""Whether a player could have made a click, and may."""

import math
from collections.abc import Sequence
from contextlib import suppress

from hodman_features.practice.state.game import CROUCHING, EYE_HEIGHTS, STANDING, PlayerState
from hodman_features.practice.state.level import Entity, Level
from hodman_features.practice.state.log import Refused
from hodman_features.practice.state.mobs import Mob
from hodman_features.practice.state.shapes import (
    WHOLE_CELL,
    Bounds,
    Hit,
    ShapeAt,
    body,
    cast,
    distance_to_cell,
    enter,
    outline,
    overlaps,
    placed,
    shifted,
)
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Face, Look, Vec3
from hodman_protocol.messages import GameMode

# How far the clicked point may be from where the line of sight meets the block.
_AIM_TOLERANCE = 0.05
_LONGEST_RAY = 8.0
_LAG_TICKS = 5


def can_reach(player: PlayerState, position: BlockPos, *, slack: float = 1) -> bool:
    if player.game.quirks.reach_is_attribute:
        return distance_to_cell(player.eye, position) < player.reach + slack
    from_feet = player.position.distance_to(position.centre) < 8
    return from_feet and (slack > 1 or player.eye.distance_to(position.centre) <= 6)


def check_range(player: PlayerState, position: BlockPos) -> None:
    if not can_reach(player, position):
        raise Refused("reach")
    if not player.world.spans(position):
        raise Refused("height")


def check_permission(player: PlayerState, position: BlockPos) -> None:
    game = player.game
    if player.health <= 0:
        raise Refused("dead")
    if player.game_mode is GameMode.SPECTATOR:
        raise Refused("game mode")
    side = game.rules.border
    if side is not None and max(abs(position.x + 0.5), abs(position.z + 0.5)) > math.ceil(side / 2):
        raise Refused("protected")
    spawn = game.spawn.block
    near = max(abs(position.x - spawn.x), abs(position.z - spawn.z)) <= game.rules.spawn_protection
    if near and game.rules.spawn_protection and player.level is game.home and not player.op:
        raise Refused("protected")


def check_claim(player: PlayerState, position: BlockPos) -> None:
    if any(position in box for box in player.game.rules.protected):
        raise Refused("protected")


def check_building(player: PlayerState, position: BlockPos) -> None:
    if player.game_mode not in (GameMode.SURVIVAL, GameMode.CREATIVE):
        raise Refused("game mode")
    check_claim(player, position)


def check_sight(
    player: PlayerState, position: BlockPos, face: Face | None = None, point: Vec3 | None = None
) -> None:
    """The line of sight must meet this block first, on this face and at this point if they are given."""
    if not player.game.rules.anti_cheat:
        return
    if not outline(player.world, position):
        raise Refused("air")

    shape_at = _shapes_seen(player)

    def is_seen(eye: Vec3, look: Look) -> bool:
        hit = cast(eye, look.direction, _LONGEST_RAY, shape_at)
        return hit is not None and hit.position == position and _agrees(hit, face, point)

    if any(is_seen(eye, player.look) for eye in _eyes(player)):
        return
    target = point or position.centre
    turning_helps = any(is_seen(eye, Look.towards(eye, target)) for eye in _eyes(player))
    raise Refused("aim" if turning_helps else "sight")


def check_entity(player: PlayerState, target: Entity) -> None:
    """The game allows three blocks more than a client reaches. An anti-cheat allows none, and wants aim."""
    if player.health <= 0 or player.game_mode is GameMode.SPECTATOR:
        raise Refused("game mode")
    # An anti-cheat allows for the client seeing a mob where it was a moment ago.
    trail = target.trail if isinstance(target, Mob) else ()
    for tick, position in trail:
        if player.game.ticks - tick <= _LAG_TICKS:
            with suppress(Refused):
                return _check_box(player, body(position, target.width, target.height))
    return _check_box(player, target.bounds)


def _check_box(player: PlayerState, box: Bounds) -> None:
    eye, is_strict = player.eye, player.game.rules.anti_cheat
    reach = 5 if player.is_creative else 3
    limit = reach if is_strict else reach + 3 if player.game.quirks.reach_is_attribute else 6
    if math.dist(eye, [min(max(eye[axis], box[axis]), box[axis + 3]) for axis in range(3)]) > limit:
        raise Refused("reach")
    if is_strict:
        if (entry := enter(eye, player.look.direction, box)) is None:
            raise Refused("aim")
        if entry[0] > 0 and cast(eye, player.look.direction, entry[0], _shapes_seen(player)):
            raise Refused("sight")


def _agrees(hit: Hit, face: Face | None, point: Vec3 | None) -> bool:
    if hit.inside or point is None:
        return True
    return hit.face is face and math.dist(hit.point, point) <= _AIM_TOLERANCE


def _eyes(player: PlayerState) -> list[Vec3]:
    # The client lowers its eye a tick before the server does.
    claimed = CROUCHING if player.sneaking and not player.flying else STANDING
    return [player.position.offset(0, EYE_HEIGHTS[height], 0) for height in {player.height: 0, claimed: 0}]


def _shapes_seen(player: PlayerState) -> ShapeAt:
    world = player.world

    def plain(cell: BlockPos) -> Sequence[Bounds]:
        return outline(world, cell)

    def with_whole_scaffolding(cell: BlockPos) -> Sequence[Bounds]:
        return WHOLE_CELL if world.block_at(cell).name == "scaffolding" else plain(cell)

    holds_scaffolding = player.held is not None and player.held.name == "scaffolding"
    return with_whole_scaffolding if holds_scaffolding else plain


def obstructor(level: Level, position: BlockPos, state: BlockState) -> Entity | None:
    """An entity that stands where this block would be solid."""
    if state.name == "scaffolding":
        return None
    state_id = level.world.state_id(state)
    shape = placed(level.world, state_id, position.x, position.z, level.world.registry.collision(state_id))
    boxes = [shifted(box, *position) for box in shape]
    solid = (entity for entity in level.entities.values() if entity.obstructs)
    return next((entity for entity in solid if any(overlaps(entity.bounds, box) for box in boxes)), None)
