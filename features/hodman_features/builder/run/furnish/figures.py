"""Puts up frames, paintings, armour stands, minecarts and boats, and takes them down again."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import suppress

from hodman import ItemStack
from hodman.body import pick_up_drops
from hodman.paths import body_cells
from hodman.placement import Plan
from hodman.world import Entity, World, has_trait
from hodman_features.builder.model.furnishing.pieces import Fixture, figure_of
from hodman_features.builder.plan.outlook import click_on_entity, click_to_put_up
from hodman_features.builder.run.furnish.fetching import carried, fetch, why_lacking
from hodman_features.builder.run.furnish.reaching import Hindered, click, entity_reach, expect, get_to, touch
from hodman_features.builder.run.workplace import Workplace
from hodman_features.schematics import FRAMES, Figure, hung, span
from hodman_protocol.adapters.synced import paintings_of
from hodman_protocol.geometry import BlockPos, Face
from hodman_protocol.registry import Trait

# With seven small pictures, so many tries fail once in a thousand times.
_MOST_PICTURES = 45
_ONLY_IN_CREATIVE = ("earth", "wind", "water", "fire")
_MOST_BLOWS, _BLOW_TICKS = 40, 3
_DROP_TICKS, _DROP_RANGE = 16, 3.0
_HANDS = (0, 1)
_A_STAND_S_ROOM = 0.6

# Puts temporary blocks into these cells, or with False takes them away.
Fencing = Callable[[list[BlockPos], bool], Awaitable[None]]


def click_on(place: Workplace, figure: Figure, *, sneak: bool = False) -> Plan:
    return click_on_entity(place.bot.world, figure, entity_reach(place.bot.me), sneak=sneak)


async def put_up(place: Workplace, fixture: Fixture, later: Iterable[ItemStack], fence: Fencing) -> None:
    """Raises Hindered unless it is then seen to be right."""
    await fetch(place, fixture.needs(), later)
    if fixture.name == "painting":
        await _hang_picture(place, fixture, fence)
    elif fixture.entity is None:
        await _place(place, fixture, ItemStack(fixture.name))
    await _dress(place, fixture)
    if not fixture.is_right:
        raise Hindered("it is not as the file has it")


async def knock_down(place: Workplace, entity: Entity) -> None:
    """Hit it until it is gone, and pick up what that drops."""
    bot, plan = place.bot, click_on(place, figure_of(entity))
    await get_to(place, plan)
    began, where, drops = bot.runtime.now, plan.position.centre, bot.context.drops

    def fell_from_it(drop: Entity, seen_at: float) -> bool:
        return seen_at >= began and drop.position.distance_to(where) < _DROP_RANGE

    with drops.claiming(fell_from_it):
        for _ in range(_MOST_BLOWS):
            if bot.world.entities.get(entity.id) is not entity:
                break
            await touch(place, entity, plan, strike=True)
            await bot.runtime.ticks(_BLOW_TICKS - 1)
            drops.own()
        await expect(place, lambda: bot.world.entities.get(entity.id) is not entity)
        for _ in range(0 if bot.me.is_creative else _DROP_TICKS):
            drops.own()
            await bot.runtime.ticks()
    if fallen := [each for each in drops.own() if drops.fell_at(each) >= began]:
        await place.access.step_out()
        await pick_up_drops(bot.context, place.body.legs, fallen.__contains__, reversible=True)
        await bot.runtime.ticks(_BLOW_TICKS)


async def _place(place: Workplace, fixture: Fixture, wanted: ItemStack) -> None:
    bot, furnishing = place.bot, place.state.furnishing

    def is_there() -> bool:
        furnishing.find_entities(bot.world, bot.me.eye, fixture)
        return fixture.entity is not None

    plan = click_to_put_up(bot.world, fixture.figure, carried(place, wanted) or wanted)
    if fixture.name == "armor_stand":
        await _clear_the_spot(place, fixture.figure.cell)
    # From afar the server may not have shown one that is there.
    await get_to(place, plan)
    if is_there():
        return
    if fixture.figure.is_cart and fixture.figure.cell in body_cells(bot.me.position):
        # It would roll away from a body that it touches.
        with suppress(Hindered):
            await get_to(place, plan, but_not_here=True)
    if carried(place, wanted) is None:
        raise Hindered(why_lacking([wanted]))
    entry = furnishing.logbook.about_to_put_up(bot.runtime.now, fixture)
    try:
        await click(place, plan, is_there)
    except Hindered:
        furnishing.logbook.note_outcome(entry, fixture)
        raise
    furnishing.logbook.note_outcome(entry, fixture)


async def _clear_the_spot(place: Workplace, cell: BlockPos) -> None:
    """The game refuses a stand where even a dropped item lies."""
    context = place.bot.context

    def is_in_the_way(drop: Entity) -> bool:
        return context.drops.is_own(drop) and drop.position.distance_to(cell.floor_centre) < _A_STAND_S_ROOM

    await pick_up_drops(context, place.body.legs, is_in_the_way, reversible=True)


async def _dress(place: Workplace, fixture: Fixture) -> None:
    if (entity := fixture.entity) is None or fixture.is_right:
        return
    plan, is_frame, left = click_on(place, figure_of(entity)), fixture.name in FRAMES, []
    for slot, wanted in fixture.lacking().items():
        if (entity.item if is_frame else entity.worn.get(slot)) is not None:
            raise Hindered("it holds something else")
        if (stack := carried(place, wanted)) is None:
            left.append(wanted)
        elif is_frame or slot not in _HANDS:
            await get_to(place, plan)
            await touch(place, entity, plan, stack)
            await expect(place, lambda slot=slot: slot not in fixture.lacking())  # type: ignore[misc]
    if left or fixture.lacking():
        raise Hindered(why_lacking(left) if left else "to give it arms for what it holds takes a command")
    for _ in range((fixture.figure.turn - entity.turn) % 8 if is_frame and entity.item else 0):
        before = entity.turn
        await get_to(place, plan)
        await touch(place, entity, plan)
        await expect(place, lambda before=before: entity.turn != before)  # type: ignore[misc]


async def _hang_picture(place: Workplace, fixture: Fixture, fence: Fencing) -> None:
    """In survival the server picks among the largest that fit, so it narrows the space and tries again."""
    figure, bot = fixture.figure, place.bot
    sizes = paintings_of(bot.world.registry.version)
    if figure.picture not in sizes or (figure.picture in _ONLY_IN_CREATIVE and not bot.me.is_creative):
        raise Hindered(f"I can't get the picture {figure.picture} here")
    logged = place.state.furnishing.logbook.put_up()
    if fixture.entity is not None and not any(each.is_this(fixture.entity) for each in logged):
        raise Hindered("another picture hangs there")
    if carried(place, ItemStack("painting")) is None and fixture.entity is None:
        raise Hindered(why_lacking([ItemStack("painting")]))
    posts = [] if bot.me.is_creative else list(_posts(bot.world, figure, sizes.values()))
    if fixture.entity is not None:
        await knock_down(place, fixture.entity)
        fixture.entity = None
    await fence(posts, True)
    try:
        for tries_left in reversed(range(_MOST_PICTURES)):
            await fetch(place, fixture.needs())
            await _place(
                place, fixture, ItemStack("painting", picture=figure.picture if bot.me.is_creative else None)
            )
            await bot.runtime.until(lambda: fixture.entity and fixture.entity.picture, 0.5)
            if fixture.is_right or fixture.entity is None or not tries_left:
                break
            await knock_down(place, fixture.entity)
            fixture.entity = None
    except Hindered:
        await fence(posts, False)
        raise
    await fence(posts, False)


def _posts(world: World, figure: Figure, sizes: Iterable[tuple[int, int]]) -> Iterator[BlockPos]:
    """A cell in the next column and one in the next row keep out every other size as large."""
    facing, cell, (width, height) = figure.facing or Face.SOUTH, figure.cell, figure.canvas

    def fits(size: tuple[int, int]) -> bool:
        cells = hung("painting", cell, facing, size).cells
        return all(
            has_trait(world, c.step(facing.opposite), Trait.SOLID) and has_trait(world, c, Trait.NO_COLLISION)
            for c in cells
        )

    rivals = [size for size in set(sizes) if math.prod(size) >= width * height and fits(size)]
    if any(wide > width for wide, _ in rivals):
        yield cell.step(facing.counterclockwise, next(iter({*span(width + 1)} - {*span(width)})))
    if any(wide <= width and high > height for wide, high in rivals):
        yield cell.step(Face.UP, next(iter({*span(height + 1)} - {*span(height)})))
