"""The contents and entities that the practice server has, for judging and saving a rehearsal."""

from __future__ import annotations

from dataclasses import replace

from hodman.world import Entity
from hodman_features.builder import Chore, Furnished, Furnishing, figure_of
from hodman_features.practice import Hanging, PracticeServer, Stand, Vehicle
from hodman_features.schematics import Contents, Figure, Furnishings, Ink, trimmed
from hodman_protocol.geometry import BlockPos, Box


def furnishings_in(server: PracticeServer, box: Box) -> Furnishings:
    """By position from the box's corner."""
    world = server.world
    contents = {cell: _contents(server, cell) for cell in world.containers if cell in box}
    inks = {
        cell: (Ink(sign.colours[0], sign.glowing[0]), Ink(sign.colours[1], sign.glowing[1]))
        for cell, sign in world.signs.items()
        if cell in box
    }
    return Furnishings(
        {cell: held for cell, held in contents.items() if any(held)},
        tuple(_figure(each) for each in _furniture(server) if each.position.block in box),
        {cell: sides for cell, sides in inks.items() if sides != (Ink(), Ink())},
        {cell: layers for cell, layers in world.banners.items() if cell in box},
    ).shifted(BlockPos(*(-part for part in box.low)))


def borne_out(server: PracticeServer, wanted: Furnishing, claimed: Furnished) -> Furnished:
    """`wanted` has seen nothing yet. The counts are the server's, and so is what the bot failed to name."""
    spare, loads = _furniture(server), {}
    for fixture in wanted.fixtures:
        for each in spare:
            if fixture.is_kind_of(seen := _as_seen(each)) and fixture.is_at_place_of(seen):
                fixture.entity, loads[fixture] = seen, _figure(each).slots
                spare.remove(each)
                break
    for store in wanted.stores:
        store.seen = (
            Contents(loads.get(store.vehicle, ())) if store.vehicle else _contents(server, store.cell)
        )
    named = {chore[:2] for chore in claimed.undone}
    unnoticed = tuple(
        Chore(each.cell, each.name, "the bot did not see it change")
        for each in (*wanted.fixtures, *wanted.stores)
        if not each.is_right and (each.cell, each.name) not in named
    )
    found = wanted.report()
    return claimed._replace(
        contents=found.contents, entities=found.entities, undone=claimed.undone + unnoticed
    )


def _contents(server: PracticeServer, cell: BlockPos) -> Contents:
    held = server.world.containers.get(cell)
    return Contents(trimmed(held.slots), frozenset(held.disabled), held.page) if held else Contents(())


def _furniture(server: PracticeServer) -> list[Hanging | Stand | Vehicle]:
    return [each for each in server.entities if isinstance(each, Hanging | Stand | Vehicle)]


def _as_seen(each: Hanging | Stand | Vehicle) -> Entity:
    entity = Entity(each.entity_id, each.uuid, each.kind, each.position, each.look)
    if isinstance(each, Hanging):
        entity.item, entity.turn, entity.picture, entity.canvas = (
            each.item,
            each.turn,
            each.picture,
            each.canvas,
        )
    elif isinstance(each, Stand):
        entity.worn = {slot: stack for slot, stack in enumerate(each.worn) if stack}
    return entity


def _figure(each: Hanging | Stand | Vehicle) -> Figure:
    figure = figure_of(_as_seen(each))
    return (
        replace(figure, kind=each.item, slots=trimmed(each.load.slots))
        if isinstance(each, Vehicle)
        else figure
    )
