"""Names items at an anvil, and gives banners their patterns at a loom."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from hodman import BlockPos, ItemStack, NoPath
from hodman.body import CannotOpen
from hodman.inventory import Window
from hodman.tasks import smallest_first
from hodman_features.builder.model.furnishing.marks import Bench, pattern_item
from hodman_features.builder.model.furnishing.pieces import is_like
from hodman_features.builder.run.furnish.reaching import Hindered
from hodman_features.builder.run.workplace import Workplace
from hodman_features.supplies import Stores
from hodman_protocol.messages import NameItem

# A damaged anvil may break at its next use, and it is the owner's.
_BLOCKS = {Bench.ANVIL: ("anvil", "chipped_anvil"), Bench.LOOM: ("loom",)}
_NO_BENCH = {
    Bench.ANVIL: "To name items I need an anvil near the chests, and not a damaged one.",
    Bench.LOOM: "To make a banner's pattern I need a loom near the chests.",
}
_NO_LEVELS = "To name items I need a level of experience for each stack."
_ANSWER_SECONDS = 3.0
_MOST_BUTTONS = 64


def benches(place: Workplace, stores: Stores, bench: Bench) -> list[BlockPos]:
    """Nearest first. Raises Hindered if there is none. An anvil of the build itself would wear."""
    here = place.bot.me.position
    if cells := [cell for cell in stores.nearby(_BLOCKS[bench]) if cell not in place.site.box]:
        return sorted(cells, key=lambda cell: cell.centre.distance_to(here))
    raise Hindered(_NO_BENCH[bench])


async def make(place: Workplace, stores: Stores, bench: Bench, stack: ItemStack) -> None:
    """One stack, from what the bot carries. Raises Hindered with a sentence for the owner."""
    await place.access.step_out()
    try:
        window = await _open(place, stores, bench)
        if bench is Bench.ANVIL:
            await _name(place, window, stack)
        else:
            for layers in range(1, len(stack.patterns) + 1):
                await _weave(place, window, replace(stack, patterns=stack.patterns[:layers]))
    finally:
        place.body.windows.close()


async def _open(place: Workplace, stores: Stores, bench: Bench) -> Window:
    for cell in benches(place, stores, bench):
        with suppress(NoPath, CannotOpen):
            if (window := await place.body.windows.open(cell)).menu == bench:
                return window
    raise Hindered(f"I can't use the {bench} near the chests.")


async def _name(place: Workplace, window: Window, stack: ItemStack) -> None:
    await _lay_out(place, [ItemStack(stack.name, stack.count)])
    place.bot.context.send(NameItem(stack.custom_name or ""))
    if not await place.bot.runtime.until(lambda: _shows(window, stack), _ANSWER_SECONDS):
        raise Hindered(f"The anvil would not give a {stack.name} its name.")
    if not await _take(place, window, stack):
        raise Hindered(_NO_LEVELS)


async def _weave(place: Workplace, window: Window, banner: ItemStack) -> None:
    """Its last layer. The buttons' order is the server's own, so each is pressed until it shows."""
    runtime, (pattern, colour) = place.bot.runtime, banner.patterns[-1]
    item = pattern_item(place.bot.world.registry, pattern)
    inputs = [replace(banner, patterns=banner.patterns[:-1]), ItemStack(f"{colour}_dye", banner.count)]
    await _lay_out(place, [*inputs, ItemStack(item)] if item else inputs)
    for button in range(_MOST_BUTTONS):
        if _shows(window, banner):
            break
        place.body.windows.press(button)
        if not await runtime.until(lambda button=button: window.properties.get(0) == button, _ANSWER_SECONDS):  # type: ignore[misc]
            break
        await runtime.ticks()
    if not (_shows(window, banner) and await _take(place, window, banner)):
        raise Hindered(f"The loom would not make the pattern {pattern}.")


async def _lay_out(place: Workplace, stacks: list[ItemStack]) -> None:
    """Into the window's first slots."""
    draft = place.body.windows.draft()
    for slot, stack in enumerate(stacks):
        left = stack.count
        for source, found in smallest_first(draft, draft.carried, place.bot.inventory.finds):
            left -= draft.transfer(source, [slot], left) if is_like(stack, found) else 0
        if left:
            raise Hindered(f"I could not carry all that a {stacks[0].name} is made of.")
    await place.body.windows.carry_out(draft, tidy=False)


def _shows(window: Window, stack: ItemStack) -> bool:
    return (result := window.slots[-1]) is not None and is_like(stack, result)


async def _take(place: Workplace, window: Window, stack: ItemStack) -> bool:
    def count() -> int:
        return sum(each.count for each in place.bot.inventory.carried if each and is_like(stack, each))

    before, draft = count(), place.body.windows.draft()
    # Whether the server lets it be taken is not known, so no slot is foretold.
    draft.take_result(len(window.slots) - 1, ())
    await place.body.windows.carry_out(draft, tidy=False)
    is_taken = await place.bot.runtime.until(lambda: count() > before, _ANSWER_SECONDS)
    await place.body.windows.carry_out(place.body.windows.draft())
    return is_taken
