"""A file's block entities and entities, as `Furnishings` and back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from hodman_features.schematics.figures import read_figures
from hodman_features.schematics.furnishings import Contents, Furnishings
from hodman_features.schematics.layout import Compound, Region, optional
from hodman_features.schematics.merging import Draft
from hodman_features.schematics.schematic import Schematic
from hodman_features.schematics.signs import read_inks, write_sign
from hodman_features.schematics.stacks import (
    StackReader,
    read_patterns,
    write_patterns,
    write_slots,
    write_stack,
)
from hodman_protocol.blocks import qualified_name
from hodman_protocol.geometry import BlockPos, Box

_CRAFTER_SLOTS = 9
# The key under which a block has its one item.
_LONE = {"jukebox": "RecordItem", "decorated_pot": "item"}


def read_furnishings(
    draft: Draft, regions: Sequence[Region], data_version: int, *, is_legacy: bool
) -> Furnishings:
    """Entities outside the box are dropped, as are the data of a block that another region overwrote."""
    stacks = StackReader(data_version)
    contents, inks, patterns = {}, {}, {}
    for at, entity in draft.block_entities.items():
        name = draft.block_at(at).name
        if name.endswith("sign") and (sides := read_inks(entity)):
            inks[at] = sides
        elif name.endswith("banner") and (layers := read_patterns(entity, is_legacy=is_legacy)):
            patterns[at] = layers
        elif name not in ("air", "structure_void") and any(held := _contents(name, entity, stacks)):
            contents[at] = held
    height, length, width = draft.grid.shape
    box, corner = Box.sized(BlockPos(0, 0, 0), (width, height, length)), draft.offset
    figures = (
        figure
        for region in regions
        for at, entity in region.entities
        for position in [at.offset(*region.low).offset(-corner.x, -corner.y, -corner.z)]
        for figure in read_figures(entity, position, stacks, is_legacy=is_legacy)
    )
    inside = tuple(each for each in figures if all(cell in box for cell in each.cells))
    return Furnishings(contents, inside, inks, patterns)


def _contents(name: str, entity: Compound, stacks: StackReader) -> Contents:
    if book := stacks.stack(entity.get("Book")):
        return Contents((book,), page=max(0, min(optional(entity, "Page", 0), len(book.pages) - 1)))
    lone, listed = stacks.stack(entity.get(_LONE.get(name, ""))), entity.get("disabled_slots")
    slots = (lone,) if lone else stacks.slots(optional(entity, "Items", []))
    numbers = listed[:_CRAFTER_SLOTS].tolist() if isinstance(listed, np.ndarray) else ()
    filled = {slot for slot, stack in enumerate(slots) if stack}
    return Contents(slots, frozenset(slot for slot in numbers if 0 <= slot < _CRAFTER_SLOTS) - filled)


def write_block_entities(schematic: Schematic, data_version: int) -> Iterator[dict[str, Any]]:
    held = schematic.furnishings
    for at in dict.fromkeys((*schematic.signs, *held.contents, *held.patterns)):
        if (state := schematic.block_at(at)) is None:
            continue
        if at in schematic.signs:
            data = write_sign(schematic.signs[at], data_version, held.inks.get(at))
        elif at in held.patterns:
            data = write_patterns(held.patterns[at], data_version)
        elif state.name == "lectern" and (book := next(iter(held.contents[at].slots), None)):
            data = {"Book": write_stack(book, data_version), "Page": held.contents[at].page}
        elif state.name in _LONE and (lone := next(iter(held.contents[at].slots), None)):
            data = {_LONE[state.name]: write_stack(lone, data_version)}
        else:
            slots, disabled, _ = held.contents[at]
            data = {"Items": write_slots(slots, data_version)}
            data |= {"disabled_slots": np.array(sorted(disabled), np.int32)} if disabled else {}
        families = ("hanging_sign", "sign", "banner", "shulker_box", "trapped_chest", "chest")
        kind = next((family for family in families if state.name.endswith(family)), state.name)
        yield {"id": qualified_name(kind), **at._asdict(), **data}
