"""What `hodman inspect` says of a schematic, as JSON and as CSV."""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hodman_features.schematics.adapting import adapt
from hodman_features.schematics.materials import bill, cause_of, left_out_reason
from hodman_features.schematics.schematic import Schematic
from hodman_protocol.blocks import qualified_name
from hodman_protocol.registry import Registry
from hodman_protocol.wording import counted

SHULKER_SLOTS = 27


@dataclass(frozen=True)
class Material:
    """`boxes` full shulker boxes, `stacks` full stacks and `loose` items add up to `count`."""

    name: str
    count: int
    boxes: int
    stacks: int
    loose: int
    slots: int

    @classmethod
    def of(cls, name: str, count: int, registry: Registry) -> Material:
        stack_size = registry.items[name].stack_size
        stacks, loose = divmod(count, stack_size)
        # A shulker box cannot hold another.
        boxes, rest = (0, stacks) if name.endswith("shulker_box") else divmod(stacks, SHULKER_SLOTS)
        if stack_size == 1:
            rest, loose = 0, rest
        return cls(name, count, boxes, rest, loose, slots=-(-count // stack_size))


@dataclass(frozen=True)
class Omission:
    name: str
    count: int
    reason: str


@dataclass(frozen=True)
class Report:
    """Each block is billed, caused or omitted. The lists run from the most numerous down."""

    schematic: Schematic
    game_version: str
    materials: tuple[Material, ...]
    omissions: tuple[Omission, ...]
    # Cells that cost nothing, as something else makes them, and what that is.
    caused: tuple[Omission, ...]
    # How many cells the materials are for.
    billed: int

    @classmethod
    def of(cls, schematic: Schematic, registry: Registry) -> Report:
        schematic = adapt(schematic, registry)
        omitted: Counter[str] = Counter()
        caused: Counter[str] = Counter()
        reasons, billed = {}, 0
        for state, count in schematic.counts.items():
            if reason := left_out_reason(state, registry):
                omitted[state.name] += count
                reasons[state.name] = reason
            elif cause := cause_of(state, registry):
                caused[state.name] += count
                reasons[state.name] = cause
            elif not state.is_air:
                billed += count
        return cls(
            schematic,
            registry.version.name,
            tuple(Material.of(name, count, registry) for name, count in _ranked(bill(schematic, registry))),
            tuple(Omission(name, count, reasons[name]) for name, count in _ranked(omitted)),
            tuple(Omission(name, count, reasons[name]) for name, count in _ranked(caused)),
            billed,
        )

    @property
    def unknown(self) -> int:
        return sum(each.count for each in self.omissions if each.reason == "unknown")

    @property
    def not_built(self) -> str:
        """Such as "1 entity and the contents of 3 containers", or nothing."""
        entities, filled = self.schematic.entities, self.schematic.filled_containers
        parts = (
            entities and counted(entities, "entity", "entities"),
            filled and f"the contents of {counted(filled, 'container')}",
        )
        return " and ".join(part for part in parts if part)

    @property
    def slots(self) -> int:
        return sum(material.slots for material in self.materials)

    @property
    def boxes(self) -> int:
        """How many shulker boxes have that many slots."""
        return -(-self.slots // SHULKER_SLOTS)

    def as_json(self) -> dict[str, Any]:
        schematic = self.schematic
        return {
            "name": schematic.name,
            "format": schematic.format,
            "size": list(schematic.size),
            "regions": schematic.regions,
            "blocks": schematic.block_count,
            "materials": {qualified_name(item.name): item.count for item in self.materials},
            "unknown": {qualified_name(o.name): o.count for o in self.omissions if o.reason == "unknown"},
            "left_out": {qualified_name(o.name): o.count for o in self.omissions if o.reason != "unknown"},
            "billed": self.billed,
            "caused": {qualified_name(each.name): each.count for each in self.caused},
            "signs": len(schematic.signs),
            "not_built": {"entities": schematic.entities, "filled_containers": schematic.filled_containers},
            "game_version": self.game_version,
            "sha256": schematic.sha256,
        }

    def as_csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(("item", "count", "shulker_boxes", "stacks", "loose", "left_out"))
        writer.writerows((_cell(m.name), m.count, m.boxes, m.stacks, m.loose, "") for m in self.materials)
        writer.writerows((_cell(o.name), o.count, "", "", "", o.reason) for o in self.omissions)
        return text.getvalue()


def _ranked(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def _cell(name: str) -> str:
    """Names of unknown blocks come from the file, and a spreadsheet must not take one for a formula."""
    # Where the list separator is a semicolon, one would start a new cell.
    name = qualified_name(name).replace(";", "_")
    return name if name[0].isalpha() else f"'{name}"
