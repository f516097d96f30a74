"""A container is broken only once it has been seen to be empty."""

from __future__ import annotations

from collections.abc import Iterable

from hodman import ItemStack, NoPath
from hodman.body import CannotOpen, Order
from hodman.foresight import Foresight
from hodman.inventory import Draft
from hodman.placement import Plan
from hodman.tasks import Purpose, halves
from hodman_features.builder.model.furnishing.keepsakes import Keepsakes
from hodman_features.builder.model.furnishing.pieces import contents_in
from hodman_features.builder.model.holders import has_window, is_sealed, may_hold_items
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.run.furnish.filling import discard_own
from hodman_features.builder.run.furnish.reaching import OUT_OF_REACH, Hindered, get_to
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos

# A hopper may go on filling it.
_MOST_LOADS = 12


async def empty_containers(place: Workplace, cells: Iterable[BlockPos]) -> dict[BlockPos, Why]:
    """Look into those of the cells that may hold items, and in survival move the items to the linked chests.

    Gives the cells that must stay. The hands must be idle, and the bot may end up anywhere.
    """
    world, staying = place.bot.world, {}
    # From the top, as hoppers fill what is under them.
    holders = [cell for cell in cells if may_hold_items(world, cell)]
    for cell in sorted(holders, key=lambda cell: (-cell.y, cell)):
        if why := await _why_it_stays(place, cell):
            staying[cell] = why
    place.body.windows.close()
    return staying


async def _why_it_stays(place: Workplace, cell: BlockPos) -> Why | None:
    if (state := place.bot.world.block_at(cell)) is None:
        return Why(Reason.NOT_LOADED)
    name = state.name
    if is_sealed(name):
        trouble = "may hold something, and I can't look inside. Break it yourself"
    elif not has_window(name):
        trouble = "holds something. Take that out"
    elif effect := next(iter(Foresight(place.bot.world).use(cell)), None):
        trouble = f"may hold items, and to look would {effect}. Break it yourself"
    else:
        try:
            with place.body.step(f"looking in the {name} at {cell}"):
                trouble = await _empty(place, cell)
        except (NoPath, Hindered):
            trouble = "may hold items, and I can't get to it to look. Open a way to it, or break it yourself"
        except CannotOpen:
            trouble = "may hold items, and won't open. Uncover or unlock it, or break it yourself"
    return Why(Reason.PROTECTED, f"{name} {trouble}") if trouble else None


async def _empty(place: Workplace, cell: BlockPos) -> str:
    windows, is_own = place.body.windows, False
    for _ in range(_MOST_LOADS):
        slots = await _look_inside(place, cell)
        draft = windows.draft()
        if not (contents := [stack for slot in slots if (stack := draft.slots[slot])]):
            return ""
        if place.bot.me.is_creative:
            is_own = is_own or place.state.furnishing.logbook.has_put(
                cell, [draft.slots[slot] for slot in slots]
            )
            if not is_own:
                return "holds items. Empty it"
            await discard_own(place, slots)
            continue
        if not await place.supply.make_room_for(place, contents):
            return "holds items that no linked chest has room for. Empty it, or link another chest"
        slots = await _look_inside(place, cell)
        _note_for_an_undo(place, cell)
        if not (taken := await _take_out(place, slots)):
            return "holds items that I can't take out. Empty it"
        await place.supply.put_away(place, taken)
    return "keeps filling up. Stop what feeds it"


def _note_for_an_undo(place: Workplace, cell: BlockPos) -> None:
    state, world, window = place.state, place.bot.world, place.bot.inventory.window
    if window and state.purpose is not Purpose.UNDO and not state.guard.is_own(world, cell):
        contents, _ = contents_in(window, halves(world, cell), cell)
        Keepsakes(state.ledger).note_contents(place.bot.runtime.now, world, cell, contents)


async def _look_inside(place: Workplace, cell: BlockPos) -> range:
    """Leaves it open, and gives its slots. Half of a double chest spills only its own."""
    windows = place.body.windows
    if not windows.can_open_from_here(cell):
        windows.close()
        await place.access.step_out()
    try:
        window = await windows.open(cell)
    except NoPath:
        await _climb_to(place, cell)
        window = await windows.open(cell)
    cells = halves(place.bot.world, cell)
    size = len(window.slots) // len(cells)
    return range(cells.index(cell) * size, (cells.index(cell) + 1) * size)


async def _climb_to(place: Workplace, cell: BlockPos) -> None:
    plan = place.body.hands.plan_for(Order(cell, None, use=True))
    if not isinstance(plan, Plan):
        raise Hindered(OUT_OF_REACH)
    await get_to(place, plan)


async def _take_out(place: Workplace, slots: range) -> list[ItemStack]:
    """Whole stacks, as nothing can be put back into a furnace's output."""
    windows, taken = place.body.windows, []
    for slot in slots:
        draft = windows.draft()
        if place.bot.inventory.window is None or not (free := _free_slots(draft)):
            break
        if draft.transfer(slot, free[:1]):
            await windows.carry_out(draft)
            taken.append(place.bot.inventory.carried[free[0] - draft.carried.start])
    return [stack for stack in taken if stack]


def _free_slots(draft: Draft) -> list[int]:
    return [slot for slot in draft.carried if draft.slots[slot] is None]
