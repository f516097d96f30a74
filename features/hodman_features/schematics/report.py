"""What `hodman inspect` says of a schematic, as JSON and as CSV."""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from hodman_features.schematics.adapting import adapt
from hodman_features.schematics.fitting import Filling, Fitting, describe_item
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
    fitting: Fitting

    @classmethod
    def of(cls, schematic: Schematic, registry: Registry, filling: Filling = Filling.WORKING) -> Report:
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
        fitting, items = Fitting.of(schematic, registry, filling), bill(schematic, registry, filling)
        for stack, count in fitting.special().items():
            items.update({stack.name: count} if stack.name in registry.items else {})
        return cls(
            schematic,
            registry.version.name,
            tuple(Material.of(name, count, registry) for name, count in _ranked(items)),
            tuple(Omission(name, count, reasons[name]) for name, count in _ranked(omitted)),
            tuple(Omission(name, count, reasons[name]) for name, count in _ranked(caused)),
            billed,
            fitting,
        )

    def with_materials(self, items: Mapping[str, int], registry: Registry) -> Report:
        return replace(
            self, materials=tuple(Material.of(name, count, registry) for name, count in _ranked(items))
        )

    @property
    def unknown(self) -> int:
        return sum(each.count for each in self.omissions if each.reason == "unknown")

    @property
    def furnished(self) -> str:
        """Such as "1 entity and the contents of 3 containers", or nothing."""
        return _entities_and_contents(len(self.fitting.figures), len(self.fitting.contents))

    @property
    def not_built(self) -> str:
        """The same for the rest of what the file holds."""
        return _entities_and_contents(*self._not_built())

    @property
    def special(self) -> list[tuple[str, int]]:
        """The materials that must have a name, a potion or a load, as an owner would ask for them."""
        counts: Counter[str] = Counter()
        for stack, count in self.fitting.special().items():
            counts[describe_item(stack)] += count
        return _ranked(counts)

    def _not_built(self) -> tuple[int, int]:
        filled = sum(any(each.slots) for each in self.fitting.contents.values())
        entities = max(self.schematic.entities - len(self.fitting.figures), len(self.fitting.for_the_owner))
        return entities, max(self.schematic.filled_containers - filled, 0)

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
            "not_built": dict(zip(("entities", "filled_containers"), self._not_built(), strict=True)),
            "contents": {"containers": len(self.fitting.contents), "slots": self.fitting.slot_count},
            "entities": Counter(qualified_name(each.kind) for each in self.fitting.figures),
            "special": dict(self.special),
            "for_the_owner": [
                {"at": list(figure.cell), "entity": qualified_name(figure.kind), "reason": why}
                for figure, why in self.fitting.for_the_owner
            ],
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


def _entities_and_contents(entities: int, filled: int) -> str:
    parts = (
        entities and counted(entities, "entity", "entities"),
        filled and f"the contents of {counted(filled, 'container')}",
    )
    return " and ".join(part for part in parts if part)


def _ranked(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def _cell(name: str) -> str:
    """Names of unknown blocks come from the file, and a spreadsheet must not take one for a formula."""
    # Where the list separator is a semicolon, one would start a new cell.
    name = qualified_name(name).replace(";", "_")
    return name if name[0].isalpha() else f"'{name}"
