"""Fills a container slot for slot, through its window."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from hodman import ItemStack, NoPath
from hodman.body import CannotOpen, Order
from hodman.foresight import Foresight
from hodman.inventory import CARRIED, Draft
from hodman.tasks import halves, smallest_first
from hodman_features.builder.model.furnishing.pieces import Store, contents_in, figure_of
from hodman_features.builder.model.holders import has_window
from hodman_features.builder.plan.burial import is_lidded
from hodman_features.builder.plan.harm import Harm
from hodman_features.builder.plan.outlook import click_for
from hodman_features.builder.run.furnish.fetching import carried, fetch, why_lacking, will_do
from hodman_features.builder.run.furnish.figures import click_on
from hodman_features.builder.run.furnish.reaching import (
    OUT_OF_REACH,
    Hindered,
    Rebuffed,
    click,
    expect,
    get_to,
    touch,
)
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.messages import ToggleSlot

_CLICKS_A_BATCH = 24
_MOST_LOADS = 30
_FIRST_PAGE_BUTTON = 100
_SHUT = "it won't open"


async def fill(place: Workplace, store: Store, later: Iterable[ItemStack]) -> None:
    """Raises Hindered unless it is then seen to be right."""
    if store.name == "lectern":
        await _lay_book(place, store)
        return
    logbook, runtime = place.state.furnishing.logbook, place.bot.runtime
    if not (store.vehicle or store.came_full):
        # Before any trip for its items.
        _check_opening(place, store)
    is_new = (place.state.placements(store.cell) or store.vehicle) and store.tries <= 1
    if store.seen is None and (store.came_full or not is_new):
        # It may be full already, which spares a trip.
        await look_into(place, store)
        if store.came_full and store.is_right:
            place.state.furnishing.items_carry_contents = True
            logbook.note_contents(runtime.now, store.cell, store.wanted.slots, is_right=True)
    later, is_own = list(later), None
    for _ in range(_MOST_LOADS):
        if store.is_right:
            break
        await fetch(place, store.needs(), later)
        made = _conjure(place, store.needs())
        try:
            slots = await look_into(place, store)
            is_own = not any((store.seen or store.wanted).slots) if is_own is None else is_own
            before = store.seen
            await _put_in(place, store, slots)
        finally:
            place.body.windows.close()
            _discard(place, made)
        if store.seen and (is_own or store.is_right) and store.seen != before:
            slots_put = store.seen.slots if is_own else ()
            logbook.note_contents(runtime.now, store.cell, slots_put, store.is_right)
        if store.seen == before or not store.needs():
            break
    place.body.windows.close()
    if not store.is_right:
        raise Hindered(why_lacking(store.needs()) if store.needs() else "it holds something else")


async def look_into(place: Workplace, store: Store, *, may_climb: bool = True) -> range:
    """Leaves it open, and gives its slots in the window. Half of a double chest has its own."""
    world, windows = place.bot.world, place.body.windows
    try:
        if store.vehicle is not None:
            if (entity := store.vehicle.entity) is None:
                raise Hindered("it is missing")
            plan = click_on(place, figure_of(entity), sneak=store.vehicle.figure.is_boat)
            await (
                get_to(place, plan)
                if may_climb
                else windows.approach(Order(plan.position, None, use=True, plan=plan))
            )
            await windows.open_with(store.cell, lambda: touch(place, entity, plan))
        else:
            _check_opening(place, store)
            if may_climb:
                await get_to(place, click_for(world, store, None, 0), but_not_here=store.why == _SHUT)
            await windows.open(store.cell)
    except NoPath:
        raise Hindered(OUT_OF_REACH) from None
    except CannotOpen:
        raise Rebuffed(_SHUT) from None
    if store.name in ("crafter", "lectern"):
        # The disabled slots and the page follow the contents.
        await place.bot.runtime.ticks(2)
    return _note(place, store)


async def discard_own(place: Workplace, slots: range) -> None:
    """In creative: do away with what is in these slots of the open window."""
    windows, before = place.body.windows, place.bot.inventory.carried
    draft = windows.draft()
    free = [slot for slot in draft.carried if draft.slots[slot] is None]
    for slot, target in zip(
        (slot for slot in slots if draft.slots[slot]), free[: _CLICKS_A_BATCH // 2], strict=False
    ):
        draft.transfer(slot, [target])
    await windows.carry_out(draft)
    windows.close()
    _discard(place, [slot for slot, stack in zip(CARRIED, before, strict=True) if stack is None])


def _check_opening(place: Workplace, store: Store) -> None:
    if not has_window(store.name) and store.name != "lectern":
        raise Hindered("I can't fill this kind of block")
    if is_lidded(place.bot.world, store):
        raise Hindered("the block on its lid keeps it shut")
    sight = Foresight(place.bot.world)
    if effect := Harm(place.state, sight, is_clearing=False).of(sight.use(store.cell), digging=False):
        raise Hindered(f"to open it would {effect}")


def _note(place: Workplace, store: Store) -> range:
    if (window := place.bot.inventory.window) is None:
        store.seen = None
        raise Hindered("it closed while I filled it")
    cells = [store.cell] if store.vehicle else halves(place.bot.world, store.cell)
    store.seen, slots = contents_in(window, cells, store.cell)
    return slots


async def _put_in(place: Workplace, store: Store, slots: range) -> None:
    windows, inventory = place.body.windows, place.bot.inventory
    if (
        store.seen
        and (window := inventory.window)
        and (toggled := store.seen.disabled ^ store.wanted.disabled)
    ):
        for slot in sorted(toggled):
            place.bot.context.send(ToggleSlot(window.id, slot, slot not in store.wanted.disabled))
        with suppress(Hindered):
            await expect(
                place,
                lambda: all(bool(window.properties.get(s)) == (s in store.wanted.disabled) for s in toggled),
            )
        _note(place, store)
    while True:
        before, draft = store.seen, windows.draft()
        for slot, stack in store.lacking().items():
            if len(draft.clicks) < _CLICKS_A_BATCH and slot < len(slots):
                _plan_slot(place, draft, slots[slot], stack)
        if not draft.clicks:
            return
        await windows.carry_out(draft)
        _note(place, store)
        if store.seen == before:
            return


def _plan_slot(place: Workplace, draft: Draft, target: int, wanted: ItemStack) -> None:
    """A stack of just the right size takes two clicks, so it goes first."""
    stacks, left = smallest_first(draft, draft.carried, place.bot.inventory.finds), wanted.count
    for source, stack in sorted(stacks, key=lambda each: each[1].count != wanted.count):
        if left and (stack.stacks_with(wanted) or will_do(place.bot.world.registry, wanted, stack)):
            left -= draft.transfer(source, [target], min(left, stack.count))


def _conjure(place: Workplace, stacks: list[ItemStack]) -> list[int]:
    """With no window open, as the creative menu does. Gives the slots."""
    if not place.bot.me.is_creative:
        return []
    free = [slot for slot in CARRIED if place.bot.inventory.slots[slot] is None]
    made = list(zip(free, (each for each in stacks if not each.other_data), strict=False))
    for slot, stack in made:
        place.body.items.conjure(slot, stack)
    return [slot for slot, _ in made]


def _discard(place: Workplace, slots: list[int]) -> None:
    """All but what the bot has picked up meanwhile, which is somebody's."""
    inventory = place.bot.inventory
    for slot, stack, own in zip(CARRIED, inventory.carried, inventory.own, strict=True):
        if slot in slots and stack and own:
            place.body.items.conjure(
                slot, stack.with_count(stack.count - own.count) if own != stack else None
            )


async def _lay_book(place: Workplace, store: Store) -> None:
    world, needs = place.bot.world, store.needs()

    def has_book() -> bool:
        store.look(world)
        return not store.needs()

    def is_open_at_its_page() -> bool:
        _note(place, store)
        return store.seen is not None and store.seen.page == store.wanted.page

    if needs:
        await fetch(place, needs)
        if (book := carried(place, needs[0])) is None:
            raise Hindered(why_lacking(needs))
        await click(place, click_for(world, store, book, 0), has_book)
    if not store.is_right:
        await look_into(place, store)
        place.body.windows.press(_FIRST_PAGE_BUTTON + store.wanted.page)
        await expect(place, is_open_at_its_page)
