"""What a job has filled and put up, for an undo and for a later run that can no longer get at it."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from hodman import Ledger
from hodman.tasks import Action, Purpose
from hodman.world import Entity
from hodman_features.builder.model.furnishing.pieces import Fixture
from hodman_features.schematics import trimmed
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos
from hodman_protocol.items import ItemStack

_FILLED = "contents"


class PutUp(NamedTuple):
    cell: BlockPos
    kind: str
    # Empty if the process was killed before the entity showed.
    uuid: str
    # The names of what it was to show or wear.
    items: frozenset[str]

    def is_this(self, entity: Entity) -> bool:
        if self.uuid:
            return entity.uuid.hex == self.uuid
        return entity.kind == self.kind and entity.position.block == self.cell


class Logbook:
    """It keeps its entries as the actions of a job of their own."""

    def __init__(self, ledger: Ledger) -> None:
        self._jobs_ledger = ledger

    @cached_property
    def _ledger(self) -> Ledger:
        return self._jobs_ledger.annex("furnishings")

    def filled(self) -> set[BlockPos]:
        last = {each.at: each.after for each in self._ledger.actions() if each.after.name == _FILLED}
        return {cell for cell, entry in last.items() if entry.get("right") == "true"}

    def note_contents(
        self, now: float, cell: BlockPos, slots: Sequence[ItemStack | None], is_right: bool
    ) -> None:
        """`slots` are all the job's own."""
        entry = BlockState(_FILLED, {"digest": _digest(slots), "right": str(is_right).lower()})
        self._ledger.record(Action(now, Purpose.BUILD, cell, AIR, entry))

    def has_put(self, cell: BlockPos, slots: Sequence[ItemStack | None]) -> bool:
        """Whether these are just what the job put there."""
        last = self._ledger.last_placed(cell)
        return last is not None and last.get("digest") == _digest(slots)

    def put_up(self) -> list[PutUp]:
        return [
            PutUp(at, entry.name, entry.get("uuid") or "", frozenset(_names(entry)))
            for _, _, at, _, entry in self._ledger.actions()
            if entry.name != _FILLED
        ]

    def about_to_put_up(self, now: float, fixture: Fixture) -> int:
        return self._ledger.record(Action(now, Purpose.BUILD, fixture.cell, AIR, _entry(fixture)))

    def note_outcome(self, number: int, fixture: Fixture) -> None:
        entity = fixture.entity
        self._ledger.amend(number, _entry(fixture).with_properties(uuid=entity.uuid.hex) if entity else None)


def _entry(fixture: Fixture) -> BlockState:
    slots = () if fixture.is_vehicle else fixture.figure.slots
    return BlockState(
        fixture.name,
        {f"item_{slot}": each.name for slot, each in enumerate(slots) if each and not each.other_data},
    )


def _names(entry: BlockState) -> list[str]:
    return [value for key, value in entry.properties.items() if key.startswith("item_")]


def _digest(slots: Sequence[ItemStack | None]) -> str:
    listed = [stack and (stack.name, stack.count, stack.custom_name) for stack in trimmed(slots)]
    return hashlib.sha256(repr(listed).encode()).hexdigest()[:16]
