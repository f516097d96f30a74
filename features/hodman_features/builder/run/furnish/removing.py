"""For an undo: takes down the entities that the job put up."""

from __future__ import annotations

from contextlib import suppress

from hodman import NoPath
from hodman.world import Entity
from hodman_features.builder.model.furnishing.chores import Chore
from hodman_features.builder.model.furnishing.logbook import PutUp
from hodman_features.builder.model.furnishing.pieces import Fixture, Store, figure_of
from hodman_features.builder.model.furnishing.state import SHOWN_WITHIN
from hodman_features.builder.run.furnish.figures import knock_down
from hodman_features.builder.run.furnish.filling import discard_own, look_into
from hodman_features.builder.run.furnish.reaching import Hindered
from hodman_features.builder.run.workplace import Workplace
from hodman_features.schematics import Contents

_MOST_LOADS = 8


async def take_down(place: Workplace) -> None:
    """Those that stay are named in the job's report."""
    furnishing, world = place.state.furnishing, place.bot.world
    furnishing.still_up.clear()
    for entry in furnishing.logbook.put_up():
        is_in_view = any(map(entry.is_this, world.entities.values()))
        if not is_in_view and entry.cell.centre.distance_to(place.bot.me.eye) > SHOWN_WITHIN:
            await place.access.step_out()
            with suppress(NoPath):
                await place.body.walk_to(entry.cell, within=SHOWN_WITHIN / 2)
        if (entity := next(filter(entry.is_this, world.entities.values()), None)) is None:
            continue
        try:
            with place.body.step(f"taking down the {entry.kind} at {entry.cell}"):
                await _unload(place, entry, entity)
                await knock_down(place, entity)
        except (Hindered, NoPath) as hindrance:
            furnishing.still_up.append(Chore(entity.position.block, entry.kind, str(hindrance).rstrip(".")))
        place.body.windows.close()


async def _unload(place: Workplace, entry: PutUp, entity: Entity) -> None:
    """In creative a blow would destroy what it shows, and in either mode it would spill a vehicle's load."""
    figure, is_creative = figure_of(entity), place.bot.me.is_creative
    if is_creative and any(stack and stack.name not in entry.items for stack in figure.slots):
        raise Hindered("it holds something that I did not put there")
    if not is_creative and not place.bot.inventory.free_slots > len(figure.slots):
        await place.supply.make_room_for(place, [stack for stack in figure.slots if stack])
    if "chest" not in entry.kind and "hopper" not in entry.kind:
        return
    store = Store(entry.cell, entry.kind, Contents(()), Fixture(entry.cell, entry.kind, figure, entity))
    windows, is_own = place.body.windows, False
    for _ in range(_MOST_LOADS):
        slots = await look_into(place, store)
        if not (load := list(filter(None, (store.seen or store.wanted).slots))):
            return
        if is_creative:
            is_own = is_own or place.state.furnishing.logbook.has_put(
                entry.cell, (store.seen or store.wanted).slots
            )
            if not is_own:
                raise Hindered("it holds items that I did not put there. Empty it")
            await discard_own(place, slots)
            continue
        if not await place.supply.make_room_for(place, load):
            raise Hindered("it holds items that no linked chest has room for")
        slots, draft, taken = await look_into(place, store), windows.draft(), []
        for slot in slots:
            if (stack := draft.slots[slot]) and (count := draft.transfer(slot, draft.carried)):
                taken.append(stack.with_count(count))
        await windows.carry_out(draft)
        await place.supply.put_away(place, taken)
    raise Hindered("it keeps filling up")
