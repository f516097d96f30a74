"""Picks dropped items up."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress

from hodman.body.context import Context
from hodman.body.legs import Legs
from hodman.foresight import fluid_in
from hodman.inventory import CARRIED, Draft
from hodman.paths import SPARE_AIR, AnyOf, Dry, NoPath, Path, air_for, is_submerged
from hodman.paths.checks import can_stand_at
from hodman.world import FULL_AIR, Entity, World
from hodman_protocol.geometry import BlockPos, Box, Vec3
from hodman_protocol.items import ItemStack

# A player picks up what is within 1.425 sideways, from 0.75 below the feet to 2.3 above them.
_SIDEWAYS, _BELOW, _ABOVE = 1.2, 0.6, 2.2
# From the middle of a cell, a sneaking player gets this far over its edge. It then needs all its reach.
_LEAN, _AT_A_STRETCH, _ABOVE_A_SNEAK = 0.72, 1.36, 1.9
_WITHIN_A_CELL = 0.15
_STEPPING_BACK_TICKS = 12
# What a player drops cannot be picked up for two seconds.
_PICK_UP_SECONDS = 2.5
_TRIES = 2
# More may fall or come into view meanwhile, and beside a farm they always do.
_ROUNDS = 3
_HEAP = 8.0
_SEARCH_NODES, _DIVE_NODES = 20_000, 3_000
_BREATH_SECONDS = 4.0
# One that rises through water has moved after so long, even at the bottom of its dive.
_STIRRING_SECONDS = 3.0


async def pick_up_drops(
    context: Context,
    legs: Legs,
    is_wanted: Callable[[Entity], bool],
    *,
    reversible: bool = False,
    max_nodes: int = _SEARCH_NODES,
) -> list[Entity]:
    """Walk to each wanted drop that there is room for, nearest first. Gives those that still lie there.

    With `reversible` it goes down no step that it could not come back up.
    """
    entities, me = context.world.entities, context.me
    tries: Counter[int] = Counter()
    waited_for: set[int] = set()

    def lying() -> list[Entity]:
        return [entity for entity in entities.values() if entity.kind == "item" and is_wanted(entity)]

    def to_try() -> list[Entity]:
        return [drop for drop in lying() if tries[drop.id] < _TRIES and has_room_for(context, drop)]

    async def fetch_one_of(drops: Sequence[Entity]) -> None:
        heap = next_heap(drops, tries, me.position)
        places = {cell: drop for drop in reversed(heap) for cell in cells_touching(drop.position)}
        if tries[heap[0].id]:
            if len(places) > 1:
                places.pop(me.position.block, None)
            places = {
                cell: drop for drop in heap for cell in edges_near(context.world, drop.position)
            } | places
        path = await legs.find_path(AnyOf(places), max_nodes=max_nodes, reversible=reversible)
        if path is None:
            tries.update(drop.id for drop in heap)
            await _dive_for(context, legs, heap[0])
            return
        drop = places.get(path.end, heap[0])
        tries[drop.id] += 1
        with suppress(NoPath):
            await _fetch(context, legs, drop, path, reversible=reversible)

    for _ in range(_ROUNDS):
        known = {drop.id for drop in lying()}
        while drops := [drop for drop in to_try() if drop.id in known]:
            ready = [
                drop for drop in drops if drop.id in waited_for or not is_sunk(context.world, drop.position)
            ]
            if ready:
                await fetch_one_of(ready)
            else:
                waited_for.add(drops[0].id)
                await _let_it_rise(context, drops[0])
    return lying()


def next_heap(drops: Sequence[Entity], tries: Counter[int], here: Vec3) -> list[Entity]:
    """Of the least tried, the nearest and those round it. One search serves them all."""
    fewest = min((tries[drop.id] for drop in drops), default=0)
    least_tried = (drop for drop in drops if tries[drop.id] == fewest)
    by_distance = sorted(least_tried, key=lambda drop: drop.position.distance_to(here))
    return [drop for drop in by_distance if drop.position.distance_to(by_distance[0].position) <= _HEAP]


def has_room_for(context: Context, drop: Entity) -> bool:
    inventory = context.inventory
    if inventory.free_slots or drop.item is None:
        return inventory.free_slots > 0
    return room_for(context, drop.item) > 0


def room_for(context: Context, stack: ItemStack) -> int:
    """How many of its kind the bot could pick up."""
    return Draft(context.world.registry, context.inventory.slots, CARRIED).room(stack, CARRIED)


async def _fetch(context: Context, legs: Legs, drop: Entity, path: Path, *, reversible: bool) -> None:
    def is_gone() -> bool:
        return drop.id not in context.world.entities

    start = drop.position
    if is_gone():
        return
    journey = legs.follow(path)
    await legs.finish(journey)
    if not reversible and (journey.failure or not path.complete):
        await legs.go(AnyOf(cells_touching(start)), "a dropped item")
    middle = context.me.position
    edge = None if is_gone() else edges_near(context.world, start).get(middle.block)
    if edge:
        legs.shuffle_to(edge, sneak=True)
    await context.runtime.until(lambda: is_gone() or drop.position.distance_to(start) > 1, _PICK_UP_SECONDS)
    if edge:
        legs.shuffle_to(middle.block.floor_centre, sneak=True)
        await context.runtime.ticks(_STEPPING_BACK_TICKS)
        legs.stop()


def is_sunk(world: World, point: Vec3) -> bool:
    """A drop that falls into water goes down ten blocks or more, and comes up at half a block a second."""
    fluid, above = fluid_in(world, point.block), fluid_in(world, point.offset(0, 1, 0).block)
    return bool(fluid and fluid.is_source and above)


async def _let_it_rise(context: Context, drop: Entity) -> None:
    """Or until something holds it down."""
    world, was_at = context.world, drop.position

    def is_up() -> bool:
        return drop.id not in world.entities or not is_sunk(world, drop.position)

    while not await context.runtime.until(is_up, _STIRRING_SECONDS) and drop.position != was_at:
        was_at = drop.position


async def _dive_for(context: Context, legs: Legs, drop: Entity) -> None:
    """For one that is held under ice, a deck or a waterfall, if one breath lasts there and back."""
    world, me, fluid = context.world, context.me, fluid_in(context.world, drop.position.block)
    if me.may_fly or not fluid or fluid.name != "water":
        return
    await context.runtime.until(lambda: me.is_under_water or me.air == FULL_AIR, _BREATH_SECONDS)
    path = await legs.find_path(AnyOf(cells_touching(drop.position)), max_nodes=_DIVE_NODES, dives=True)
    if path is None or not is_submerged(world, path.points[-1]):
        return
    if 2 * air_for(world, path.points) + SPARE_AIR < me.air:
        await legs.finish(legs.follow(path))
        await context.runtime.until(lambda: drop.id not in world.entities, 0.5)
        if back := await legs.find_path(Dry(world, 1), dives=True):
            await legs.finish(legs.follow(back))


def edges_near(world: World, point: Vec3) -> dict[BlockPos, Vec3]:
    """The cells that are too far off for what lies there, but for one spot at their edge or over it."""
    edges, reach = {}, _AT_A_STRETCH + _LEAN - 0.5
    low = BlockPos(
        math.ceil(point.x - reach - 1), math.ceil(point.y - _ABOVE_A_SNEAK), math.ceil(point.z - reach - 1)
    )
    for cell in set(Box(low, point.offset(reach, _BELOW, reach).block)).difference(cells_touching(point)):
        x, y, z = middle = cell.floor_centre
        spot = Vec3(_within_reach(x, point.x), y, _within_reach(z, point.z))
        if can_stand_at(world, middle) and can_stand_at(world, spot):
            edges[cell] = spot
    return edges


def _within_reach(start: float, target: float) -> float:
    return max(target - _AT_A_STRETCH, min(target + _AT_A_STRETCH, start))


def is_within_pick_up(feet: Vec3, point: Vec3) -> bool:
    is_near = max(abs(point.x - feet.x), abs(point.z - feet.z)) <= _SIDEWAYS
    return is_near and -_BELOW <= point.y - feet.y <= _ABOVE


def cells_touching(point: Vec3, *, at_a_stretch: bool = False) -> list[BlockPos]:
    """Where the feet can be to pick up what lies there. For a stretch they have to be off the middle."""
    sideways = _AT_A_STRETCH + _WITHIN_A_CELL if at_a_stretch else _SIDEWAYS
    low = BlockPos(
        math.ceil(point.x - sideways - 0.5),
        math.ceil(point.y - _ABOVE),
        math.ceil(point.z - sideways - 0.5),
    )
    return list(Box(low, point.offset(sideways - 0.5, _BELOW, sideways - 0.5).block))
