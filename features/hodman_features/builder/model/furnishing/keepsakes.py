"""What the signs and containers that a job cleared away had on and in them, for an undo to give back."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from hodman import Ledger
from hodman.tasks import Action, Purpose
from hodman.world import World, state_in
from hodman_features.schematics import UNCOPIED, Contents, Ink, is_common, read_inks, read_sign, trimmed
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import SignText

_KEPT, _RETURNED = "kept", BlockState("returned")


class Keepsake(NamedTuple):
    # The block that it belongs to.
    block: BlockState
    text: SignText | None = None
    inks: tuple[Ink, Ink] | None = None
    contents: Contents | None = None


class Keepsakes:
    """It keeps its entries as the actions of a job of their own."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger.annex("keepsakes")

    def note_sign(self, now: float, world: World, cell: BlockPos) -> None:
        data = dict(world.block_entity(cell) or {})
        if text := read_sign(data, world.registry.version.data_version):
            self._note(now, world, cell, {"text": (text.front, text.back), "inks": read_inks(data)})

    def note_contents(self, now: float, world: World, cell: BlockPos, contents: Contents) -> None:
        self._note(now, world, cell, {"slots": _dump(contents.slots), "disabled": sorted(contents.disabled)})

    def note_returned(self, now: float, cells: Iterable[BlockPos]) -> None:
        self._ledger.record_all(Action(now, Purpose.UNDO, cell, AIR, _RETURNED) for cell in cells)

    def owed(self) -> dict[BlockPos, Keepsake]:
        owed: dict[BlockPos, Keepsake] = {}
        for _, _, cell, block, entry in self._ledger.actions():
            if entry == _RETURNED:
                owed.pop(cell, None)
            # A later look was into a container that had been half emptied.
            elif cell not in owed:
                owed[cell] = _keepsake(block, json.loads(bytes.fromhex(entry["json"])))
        return owed

    def _note(self, now: float, world: World, cell: BlockPos, facts: dict[str, Any]) -> None:
        # The log holds lower-case words only.
        entry = BlockState(_KEPT, {"json": json.dumps(facts).encode().hex()})
        self._ledger.record(Action(now, Purpose.CLEAR, cell, state_in(world, cell), entry))


def _keepsake(block: BlockState, facts: dict[str, Any]) -> Keepsake:
    if "slots" in facts:
        return Keepsake(block, contents=Contents(_load(facts["slots"]), frozenset(facts["disabled"])))
    inks = facts["inks"] and (Ink(*facts["inks"][0]), Ink(*facts["inks"][1]))
    return Keepsake(block, SignText(*map(tuple, facts["text"])), inks)


def _dump(slots: Sequence[ItemStack | None]) -> list[Any]:
    def row(stack: ItemStack) -> dict[str, Any]:
        return {
            **{key: getattr(stack, key) for key in ("name", "count", "damage", "custom_name", "potion")},
            **{key: getattr(stack, key) for key in ("enchantments", "patterns", "pages")},
            "contents": _dump(stack.contents),
            # As a map is, which must not be taken for any other.
            "is_told_by_its_data": bool(stack.other_data) and is_common(replace(stack, other_data=b"")),
        }

    return [stack and row(stack) for stack in trimmed(slots)]


def _load(rows: list[Any]) -> tuple[ItemStack | None, ...]:
    def stack(row: dict[str, Any]) -> ItemStack:
        return ItemStack(
            row["name"],
            row["count"],
            damage=row["damage"],
            custom_name=row["custom_name"],
            potion=row["potion"],
            enchantments=tuple(map(tuple, row["enchantments"])),
            patterns=tuple(map(tuple, row["patterns"])),
            pages=tuple(row["pages"]),
            contents=_load(row["contents"]),
            other_data=UNCOPIED if row["is_told_by_its_data"] else b"",
        )

    return tuple(row and stack(row) for row in rows)
