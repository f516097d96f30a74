"""Hits or uses an entity, first going after it."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import islice

from hodman.body.approaching import standing_in
from hodman.body.orders import OutOfReach
from hodman.body.parts import Parts
from hodman.inventory.goods import item_named
from hodman.inventory.weapons import best_weapon, charge_ticks
from hodman.paths import AnyOf, hover_point
from hodman.physics import bounds_at, is_free
from hodman.placement import is_in_sight
from hodman.runtime import Fiber, Scope
from hodman.world import Entity, Me, World
from hodman.world.entities import STANDING_EYE_HEIGHT
from hodman_protocol.errors import UsageError
from hodman_protocol.geometry import BlockPos, Box, Look, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import Attack, Swing, UseEntity
from hodman_protocol.registry import HOSTILE

# No client can aim at these, and a server kicks for an attack on some of them.
_INTANGIBLE = ("item", "experience_orb", "arrow", "trident", "_display", "marker", "area_effect_cloud")
_EXPLOSIVE = ("end_crystal", "tnt_minecart")
_VEHICLES = ("boat", "_raft")
_MOUNTS = ("horse", "donkey", "mule", "llama", "camel", "camel_husk")
_CHASE_SECONDS, _SECONDS_A_BLOCK = 20.0, 1.0
# The legs stop near the middle of a cell, and the target moves on.
_REACH_MARGIN, _STRAYED = 0.5, 1.5
_STANCES = 24
# A sweep reaches three blocks from the player, and whoever is nearly there may step in.
_SWEPT_WITHIN = 4.0
# A line through less of a box than this may miss it on the server.
_GRAZE = 0.05
# The server may hear of the last swing a little later than of this blow.
_SPARE_TICKS = 2


async def attack(parts: Parts, target: Entity) -> None:
    context, me = parts.context, parts.context.me
    if target.kind.endswith(_INTANGIBLE) or target.id == me.entity_id:
        raise UsageError(f"No player can attack that {target.kind}.")
    if target.kind in _EXPLOSIVE:
        raise UsageError(f"I won't attack that {target.kind}: it would explode.")

    await _close_in(parts, target, lambda: is_charged(parts, target))
    _strike(parts, target)
    await context.runtime.ticks(_SPARE_TICKS)


def try_a_blow(parts: Parts, target: Entity, *, turning: bool = True) -> bool:
    """One tick of a fight: hold the weapon, face the target, and strike if a charged blow would land.

    It strikes at the very end of its reach, and never through somebody else.
    """
    world, me = parts.context.world, parts.context.me
    is_ready, entry = is_charged(parts, target), _entry(me, target)
    if is_ready and entry < _reach_of(me):
        point = me.eye.offset(*(part * entry for part in me.look.direction))
        others = (each for each in world.entities.values() if not each.kind.endswith(_INTANGIBLE))
        if is_in_sight(world, me.eye, point) and all(_entry(me, each) >= entry for each in others):
            _strike(parts, target)
            return True
    if turning:
        point = point_in_sight(world, me.eye, target) or target.position.offset(0, target.height / 2, 0)
        me.turn(Look.towards(me.eye, point))
    return False


def is_in_reach(me: Me, target: Entity) -> bool:
    """With a little to spare, so that it stays there while the head turns."""
    box = target.box
    nearest = [min(max(at, box[axis]), box[axis + 3]) for axis, at in enumerate(me.eye)]
    return math.dist(me.eye, nearest) < _reach_of(me) - _REACH_MARGIN


def _reach_of(me: Me) -> float:
    # A server that allows more, as the game does in creative, says so.
    return me.attribute("entity_interaction_range", 3.0)


def _entry(me: Me, entity: Entity) -> float:
    """How far along the line of sight its box begins."""
    box, near, far = entity.box, 0.0, math.inf
    for axis, (at, part) in enumerate(zip(me.eye, me.look.direction, strict=True)):
        first, last = sorted((box[side] - at) / (part or 1e-12) for side in (axis, axis + 3))
        near, far = max(near, first), min(far, last)
    return near if near < far - _GRAZE else math.inf


def is_charged(parts: Parts, target: Entity) -> bool:
    """It takes the weapon in hand, from when the charge counts."""
    context = parts.context
    may_sweep = not _has_bystanders(context.world, context.me, target)
    parts.items.hold_tool(best_weapon(context.world.registry, context.inventory.own, may_sweep=may_sweep))
    ticks = charge_ticks(context.inventory.held) * max(1, 20 / context.me.server_tick_rate)
    return context.runtime.tick >= context.arm_moved_at + ticks + _SPARE_TICKS


def _strike(parts: Parts, target: Entity) -> None:
    # A swing that came first would spend the charge.
    parts.context.send(Attack(target.id, parts.context.me.holds_sneak))
    parts.context.send(Swing())


async def use_entity(parts: Parts, target: Entity, holding: str | None) -> None:
    context, kind = parts.context, target.kind
    if kind.endswith(_INTANGIBLE):
        raise UsageError(f"No player can use that {kind}.")
    if kind == "minecart" or kind.endswith(_VEHICLES) or (kind.endswith(_MOUNTS) and holding is None):
        raise UsageError(f"That would seat me on the {kind}, and I can't ride.")
    stack = None if holding is None else ItemStack(item_named(context.world.registry, holding))

    def take_in_hand() -> bool:
        if stack is None:
            parts.items.hold_nothing_usable()
            if context.inventory.held is not None:
                raise UsageError(f"I need an empty hand for the {kind}. Free a slot of my inventory.")
        elif not parts.items.hold(stack):
            raise UsageError(f"I have no {stack.name}.")
        return context.inventory.is_settled

    point = await _close_in(parts, target, take_in_hand)
    context.send(
        UseEntity(target.id, point.offset(*(-part for part in target.position)), context.me.holds_sneak)
    )
    context.send(Swing())
    await context.runtime.ticks(_SPARE_TICKS)


async def _close_in(parts: Parts, target: Entity, get_ready: Callable[[], bool]) -> Vec3:
    """Gives the point of it under the crosshair, once the server knows that look and the hand is ready."""
    world, me, runtime = parts.context.world, parts.context.me, parts.context.runtime
    reach = _reach_of(me)
    deadline = runtime.now + _CHASE_SECONDS + _SECONDS_A_BLOCK * me.position.distance_to(target.position)
    scope, heading_for = Scope(), target.position
    walk: Fiber[None] | None = None
    parts.windows.close()
    try:
        while runtime.now < deadline:
            if world.entities.get(target.id) is not target:
                raise OutOfReach(f"The {target.kind} is gone.")
            is_ready, point = get_ready(), point_in_sight(world, me.eye, target, reach)
            if walk is not None and (
                walk.done or point or heading_for.distance_to(target.position) > _STRAYED
            ):
                if walk.error is not None and not point:
                    raise walk.error
                walk.cancel()
                parts.legs.stop()
                walk = None
            elif point is not None:
                aimed_at = me.eye.offset(*(part * me.eye.distance_to(point) for part in me.look.direction))
                if is_ready and _is_within(target, aimed_at) and is_in_sight(world, me.eye, aimed_at):
                    return aimed_at
                me.turn(Look.towards(me.eye, point))
            elif walk is None:
                heading_for = target.position
                walk = scope.spawn(_walk_up_to(parts, target, reach - _REACH_MARGIN), on_error=lambda _: None)
            await runtime.ticks()
    finally:
        scope.close()
        if walk is not None:
            parts.legs.stop()
    raise OutOfReach(f"I couldn't catch up with the {target.kind} at {target.position.block}.")


async def _walk_up_to(parts: Parts, target: Entity, reach: float) -> None:
    context, centre = parts.context, target.position.block

    def will_do(cell: BlockPos) -> bool:
        feet = hover_point(cell) if context.me.may_fly else standing_in(context, cell)
        if feet is None or not is_free(context.world, bounds_at(feet)):
            return False
        return (
            point_in_sight(context.world, feet.offset(0, STANDING_EYE_HEIGHT, 0), target, reach) is not None
        )

    around = Box(centre, centre).grown(math.ceil(reach) + 1)
    nearest_first = sorted(around, key=lambda cell: cell.floor_centre.distance_to(context.me.position))
    name = f"the {target.kind} at {centre}"
    if not (cells := list(islice(filter(will_do, nearest_first), _STANCES))):
        raise OutOfReach(f"There is nowhere from which to reach {name}.")
    await parts.legs.go(AnyOf(cells), name)


def point_in_sight(world: World, eye: Vec3, target: Entity, reach: float = math.inf) -> Vec3 | None:
    x, y, z = target.position
    level_with_the_eye = min(max((eye.y - y) / (target.height or 1), 0.2), 0.8)
    points = (Vec3(x, y + share * target.height, z) for share in (level_with_the_eye, 0.9, 0.5, 0.1))
    # Reach ends at its box, and each of these points is at least so far inside.
    inset = min(target.width / 2, target.height / 10)
    return next(
        (
            point
            for point in points
            if eye.distance_to(point) <= reach + inset and is_in_sight(world, eye, point)
        ),
        None,
    )


def _is_within(target: Entity, point: Vec3) -> bool:
    box = target.box
    return all(box[axis] <= point[axis] <= box[axis + 3] for axis in range(3))


def _has_bystanders(world: World, me: Me, target: Entity) -> bool:
    """A change of weapon for each that the target passes on its way would leave no blow ready for it."""
    return any(
        other.position.distance_to(target.position) < 1.5 + (target.width + other.width) / 2
        and other.position.distance_to(me.position) < _SWEPT_WITHIN
        for other in world.entities.values()
        if other is not target and not _may_be_swept(other, target)
        if not other.kind.endswith(_INTANGIBLE)
    )


def _may_be_swept(other: Entity, target: Entity) -> bool:
    is_fair_game = other.kind in HOSTILE or other.is_aggressive or other.kind == target.kind != "player"
    return is_fair_game and not other.is_named
