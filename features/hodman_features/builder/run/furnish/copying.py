"""For `save`: the contents, entities, dyes and patterns in a box of the world."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial

from hodman import Bot, HodmanError, ItemStack, NoPath, Priority
from hodman.body import CannotOpen
from hodman.foresight import Foresight
from hodman.tasks import halves
from hodman.world import Entity, state_in
from hodman_features.builder.model.furnishing.pieces import contents_in, figure_of
from hodman_features.builder.model.holders import has_window
from hodman_features.schematics import (
    Contents,
    Filling,
    Fitting,
    Furnishings,
    Schematic,
    read_inks,
    read_patterns,
    trimmed,
)
from hodman_protocol.geometry import BlockPos, Box

# A crafter's disabled slots follow its contents.
_ECHO_TICKS = 2
_LOADED = {
    Filling.NONE: (),
    Filling.WORKING: ("hopper_minecart",),
    Filling.ALL: ("hopper_minecart", "chest_minecart"),
}


async def with_furnishings(bot: Bot, box: Box, blocks: Schematic) -> tuple[Schematic, int]:
    """The containers are those that the setting would fill. Also gives how many could not be looked into."""
    world, back = bot.world, BlockPos(*(-part for part in box.low))
    data = [each for chunk in box.chunks() for each in world.block_entities(chunk) if each.position in box]
    entities = [each for each in world.entities.values() if each.position.block in box]
    standing = {each.id: figure_of(each) for each in entities}
    seen = Furnishings(
        inks={each.position: sides for each in data if (sides := read_inks(each.data))},
        patterns={each.position: layers for each in data if (layers := read_patterns(each.data))},
    )
    indices = (index for index, state in enumerate(blocks.palette) if has_window(state.name))
    unknown = Furnishings({at: Contents(()) for index in indices for at in blocks.cells_of(index)})
    filling = Filling(bot.settings.build.contents)
    chosen = Fitting.of(replace(blocks, furnishings=unknown), world.registry, filling)
    cells = [box.low.offset(*at) for at in chosen.contents]
    carts = [each for each in entities if each.kind in _LOADED[filling]]
    # A job is not called away for this.
    is_free = bot.lease.holder is None
    contents = await _look_into(bot, cells) if cells and is_free else {}
    loads = await _look_into_carts(bot, carts) if carts and is_free else {}
    figures = (
        replace(figure, slots=loads.get(id_, figure.slots))
        for id_, figure in standing.items()
        if figure.has_item
    )
    seen = replace(
        seen, contents={cell: held for cell, held in contents.items() if any(held)}, figures=tuple(figures)
    )
    return replace(blocks, furnishings=seen.shifted(back)), len(cells) + len(carts) - len(contents) - len(
        loads
    )


async def _look_into_carts(bot: Bot, carts: list[Entity]) -> dict[int, tuple[ItemStack | None, ...]]:
    loads = {}
    async with bot.control(Priority.COMMAND) as body:
        for cart in carts:
            with suppress(HodmanError):
                window = await body.windows.open_with(cart.position.block, partial(body.use_entity, cart))
                loads[cart.id] = trimmed(window.slots)
        body.windows.close()
    return loads


async def _look_into(bot: Bot, cells: list[BlockPos]) -> dict[BlockPos, Contents]:
    world, contents, left = bot.world, {}, set(cells)
    async with bot.control(Priority.COMMAND) as body:
        with body.step("looking into the containers", len(cells)) as step:
            while left:
                left.remove(cell := min(left, key=lambda each: (each.centre.distance_to(bot.me.eye), each)))
                step.done += 1
                if next(iter(Foresight(world).use(cell)), None):
                    continue
                try:
                    window = await body.windows.open(cell)
                except (NoPath, CannotOpen):
                    continue
                await bot.runtime.ticks(_ECHO_TICKS * (state_in(world, cell).name == "crafter"))
                contents[cell] = contents_in(window, halves(world, cell), cell)[0]
        body.windows.close()
    return contents
