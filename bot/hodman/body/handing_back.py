"""Puts what the bot picked up of other people's back where it lay, with a throw from out of its own reach."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from itertools import islice

from hodman.body.context import Context
from hodman.body.drops import IN_VIEW
from hodman.body.legs import Legs
from hodman.body.picking_up import is_within_pick_up
from hodman.body.sightings import HAND_BELOW_EYE
from hodman.body.windows import Windows
from hodman.foresight import Foresight, peril_of
from hodman.inventory import Find
from hodman.paths import AnyOf, Near, NoPath, Path
from hodman.paths.checks import can_stay
from hodman.physics import bounds_at, is_free
from hodman.world import World
from hodman.world.entities import STANDING_EYE_HEIGHT
from hodman.world.views import has_trait
from hodman_protocol.geometry import BlockPos, Box, Face, Look, Vec3
from hodman_protocol.registry import MONSTERS, Trait

# A throw as the game makes it, in blocks and ticks. Once down, an item slides a little further.
_SPEED, _LIFT, _GRAVITY, _DRAG, _SLIDE = 0.3, 0.1, 0.04, 0.98, 1.4
# Half an item's width, and as much again for the throw's scatter.
_SWAY = (-0.25, 0.25)
_PITCHES, _LONGEST_FLIGHT = range(-30, 50, 5), 30
_ARMS_LENGTH, _NEAR_ENOUGH, _ONE_HEAP = 3, 0.6, 2.0
_NOTICED, _SAME_FLOOR, _CEILINGS = 20, 2.5, range(2, 9)
_SEARCH_RADIUS, _SPOTS_TRIED, _SEARCH_NODES = 6, 4, 20_000


async def hand_back(
    context: Context,
    legs: Legs,
    windows: Windows,
    is_due: Callable[[Find], bool] = bool,
    *,
    keep_out: Box | None = None,
) -> None:
    """If the old spot is built over, in `keep_out`, out of reach or in a monsters' den, another will do."""
    inventory, me = context.inventory, context.me
    windows.close()
    await windows.settle()
    for find in list(inventory.finds):
        if not any(map(find.is_like, inventory.carried)):
            context.drops.note_handing_back(find, find.number)
    left = [
        find for find in inventory.finds if find.dimension == context.world.dimension.name and is_due(find)
    ]
    while left:
        origin = min((Vec3(*find.position) for find in left), key=me.position.distance_to)
        heap = [find for find in left if origin.distance_to(Vec3(*find.position)) <= _ONE_HEAP]
        left = [find for find in left if find not in heap]
        if origin.distance_to(me.position) > IN_VIEW:
            await _come_into_view(context, legs, origin)
        is_in_the_way = any(find.was_in_the_way for find in heap)
        for centre in (origin, me.position):
            if look := await _take_aim(context, legs, centre, keep_out, must_get_back=is_in_the_way):
                for find in heap:
                    await _throw(context, windows, find, look)
                await _keep_clear(context, legs)
                break


async def _come_into_view(context: Context, legs: Legs, origin: Vec3) -> None:
    goal = Near(origin.block, IN_VIEW / 2)
    path = await legs.find_path(goal)
    if not (path and _leads_into_a_den(context.world, path)):
        with suppress(NoPath):
            await legs.go(goal, f"{origin.block}")


async def _keep_clear(context: Context, legs: Legs) -> None:
    """A throw that scatters against a wall falls short, where the bot would soon pick it up again."""
    await context.runtime.ticks(_LONGEST_FLIGHT // 2)
    here, too_near = context.me.position.block, context.drops.cells_to_avoid()
    if here in too_near:
        away = [cell for cell in Box(here.offset(-2, 0, -2), here.offset(2, 0, 2)) if cell not in too_near]
        if away and (path := await legs.find_path(AnyOf(away), max_nodes=_SEARCH_NODES, reversible=True)):
            await legs.finish(legs.follow(path))
    # Until it lies still, the legs cannot tell what to keep clear of.
    await context.runtime.ticks(_LONGEST_FLIGHT // 2)


async def _take_aim(
    context: Context, legs: Legs, centre: Vec3, keep_out: Box | None, *, must_get_back: bool
) -> Look | None:
    """Go to where a throw lands on a spot near there. The way back is taken to be the way there."""
    world, me, runtime = context.world, context.me, context.runtime
    for spot in islice(_resting_places(world, centre, keep_out), _SPOTS_TRIED):
        stances = set(await runtime.work(_stances(world, spot)))
        stances -= {cell.offset(0, up, 0) for cell in context.drops.cells_to_avoid() for up in (-2, -1, 0)}
        path = stances and await legs.find_path(
            AnyOf(sorted(stances)), max_nodes=_SEARCH_NODES, reversible=True
        )
        if path and must_get_back and any(is_within_pick_up(point, spot) for point in path.points[1:]):
            continue
        if path and not _leads_into_a_den(world, path):
            await legs.finish(legs.follow(path))
            await runtime.ticks(4)
            if look := _aim(world, me.eye, spot):
                return look
    return None


def _leads_into_a_den(world: World, path: Path) -> bool:
    """Under a roof monsters gather by the dozen, and there is no space to lead a creeper off."""
    monsters = [each.position for each in world.entities.values() if each.kind in MONSTERS]
    return any(
        any(abs(point.y - mob.y) < _SAME_FLOOR and point.distance_to(mob) < _NOTICED for mob in monsters)
        and is_under_a_roof(world, point.block)
        for point in path.points
    )


def is_under_a_roof(world: World, feet: BlockPos) -> bool:
    overhead = (world.block_at(cell) for up in _CEILINGS if _top(world, cell := feet.offset(0, up, 0)))
    return any(block and not block.name.endswith("_leaves") for block in overhead)


async def _throw(context: Context, windows: Windows, find: Find, look: Look) -> None:
    inventory = context.inventory
    context.me.turn(look)
    await context.runtime.ticks(3)
    while find in inventory.finds:
        draft = windows.draft()
        slot = next((each for each in draft.carried if find.is_like(draft.slots[each])), None)
        number = find.number if slot is None else draft.throw(slot, find.number)
        context.drops.note_handing_back(find, number)
        find = find._replace(number=find.number - number)
        await windows.carry_out(draft)


def _resting_places(world: World, centre: Vec3, keep_out: Box | None) -> Iterator[Vec3]:
    """Nearest first."""
    if keep_out is not None and centre.block in keep_out:
        low, high, (x, y, z) = keep_out.low, keep_out.high, centre
        ways_out = ((low.x - 0.5, z), (high.x + 1.5, z), (x, low.z - 0.5), (x, high.z + 1.5))
        centre = min((Vec3(x, y, z) for x, z in ways_out), key=centre.distance_to)
    around = Box(centre.block, centre.block).grown(_SEARCH_RADIUS)
    for cell in sorted(around, key=lambda cell: cell.floor_centre.distance_to(centre)):
        if (keep_out is None or cell not in keep_out) and is_safe_for_a_drop(world, cell):
            yield cell.floor_centre.offset(0, _top(world, cell), 0)


def is_safe_for_a_drop(world: World, cell: BlockPos) -> bool:
    """Whether an item comes to rest there, and would also if it rolled a little."""
    if _top(world, cell) > 0.5 or _top(world, cell.step(Face.DOWN)) != 1:
        return False
    if has_trait(world, cell, Trait.WATER) or peril_of(world.registry, world.state_id(*cell)):
        return False
    around = Box(cell.offset(-1, 0, -1), cell.offset(1, 0, 1))
    is_level = all(_top(world, each) or _top(world, each.step(Face.DOWN)) for each in around)
    return is_level and not Foresight(world).losses(cell)


def _stances(world: World, spot: Vec3) -> Generator[None, None, list[BlockPos]]:
    found, (x, y, z) = [], spot.block
    for cell in Box(spot.block.offset(0, 1, 0), spot.block.offset(0, 1, 0)).grown(_ARMS_LENGTH):
        if max(abs(cell.x - x), abs(cell.z - z)) == _ARMS_LENGTH and cell.y >= y - 1:
            feet = cell.floor_centre.offset(0, _top(world, cell) % 1, 0)
            if is_free(world, bounds_at(feet)) and can_stay(world, feet):
                if _aim(world, feet.offset(0, STANDING_EYE_HEIGHT, 0), spot):
                    found.append(cell)
                yield
    return found


def _aim(world: World, eye: Vec3, spot: Vec3) -> Look | None:
    yaw = Look.towards(eye, spot).yaw
    landings = {(look := Look(yaw, float(pitch))): _landing(world, eye, look) for pitch in _PITCHES}
    misses = {look: landing.distance_to(spot) for look, landing in landings.items() if landing}
    best = min(misses, key=misses.__getitem__, default=None)
    return best if best and misses[best] <= _NEAR_ENOUGH else None


def _landing(world: World, eye: Vec3, look: Look) -> Vec3 | None:
    """None if it hits a wall, a fluid or a peril on the way."""
    here = eye.offset(0, -HAND_BELOW_EYE, 0)
    dx, dy, dz = (part * _SPEED for part in look.direction)
    dy += _LIFT
    for _ in range(_LONGEST_FLIGHT):
        dy -= _GRAVITY
        there = here.offset(dx, dy, dz)
        if has_trait(world, there.block, Trait.WATER | Trait.LAVA):
            return None
        beside = {there.offset(x, 0, z).block for x in _SWAY for z in _SWAY}
        # A hopper takes what flies through the cell over it.
        passed = (*beside, *(cell.step(Face.DOWN) for cell in beside))
        if any(peril_of(world.registry, world.state_id(*cell)) for cell in passed):
            return None
        if any((top := _top(world, cell)) and max(here.y, there.y) < cell.y + top for cell in beside):
            return None
        if there.y < (floor := math.floor(there.y) + _top(world, there.block)):
            return Vec3(there.x + dx * _SLIDE, floor, there.z + dz * _SLIDE) if here.y >= floor else None
        here, dx, dy, dz = there, dx * _DRAG, dy * _DRAG, dz * _DRAG
    return None


def _top(world: World, cell: BlockPos) -> float:
    state_id = world.state_id(*cell)
    if state_id >= world.registry.state_count:
        return 1.0
    return max((box[4] for box in world.registry.collision(state_id)), default=0.0)
