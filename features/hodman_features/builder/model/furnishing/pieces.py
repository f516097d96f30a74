"""Each thing that a job puts in besides its blocks, with what was last seen of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from uuid import UUID

from hodman.inventory import Window
from hodman.world import Entity, World
from hodman_features.schematics import (
    COMPOST,
    FRAMES,
    Contents,
    Figure,
    Ink,
    dyes,
    hung,
    is_common,
    read_inks,
    read_patterns,
    trimmed,
)
from hodman_protocol.geometry import BlockPos
from hodman_protocol.items import ItemStack

FIRING = ("dropper", "dispenser", "crafter")
LIGHTER = "flint_and_steel"
# Half of the steps by which a stand is turned.
_STAND_DEGREES = 23


def is_like(wanted: ItemStack, found: ItemStack) -> bool:
    """Whatever their counts, their wear and the marks of an anvil."""
    if wanted.name != found.name or wanted == found:
        return wanted.name == found.name
    if wanted.other_data or is_common(wanted):
        # Data that hodman does not understand, it cannot compare either.
        return bool(found.other_data) if wanted.other_data else is_common(found)
    inside = zip_longest(trimmed(wanted.contents), trimmed(found.contents))
    return _gist(wanted) == _gist(found) and all(is_same(*pair) for pair in inside)


def is_same(wanted: ItemStack | None, found: ItemStack | None) -> bool:
    if wanted is None or found is None:
        return wanted is found
    return wanted.count == found.count and is_like(wanted, found)


def contents_in(window: Window, halves: Sequence[BlockPos], cell: BlockPos) -> tuple[Contents, range]:
    """What one cell of an open container holds, and which of the window's slots those are."""
    size, index = len(window.slots) // len(halves), halves.index(cell)
    keys = range(size if window.menu == "crafter_3x3" else 0)
    disabled = frozenset(key for key in keys if window.properties.get(key))
    slots = range(index * size, (index + 1) * size)
    page = window.properties.get(0, 0) if window.menu == "lectern" else 0
    return Contents(trimmed(window.slots[slots.start : slots.stop]), disabled, page), slots


def _gist(stack: ItemStack) -> ItemStack:
    levels = tuple(sorted(stack.enchantments))
    return replace(stack, count=1, damage=0, contents=(), enchantments=levels, other_data=b"")


@dataclass(eq=False)
class Piece:
    cell: BlockPos
    name: str
    # Why it is not right, as far as is known.
    why: str = field(default="", kw_only=True)
    tries: int = field(default=0, kw_only=True)
    # Whether the finished build will leave no way to click it.
    is_buried: bool = field(default=False, kw_only=True)
    # It goes in as soon as it can, as it is buried or holds back the items of one that is.
    is_early: bool = field(default=False, kw_only=True)

    @property
    def is_right(self) -> bool:
        raise NotImplementedError

    def needs(self) -> list[ItemStack]:
        """What it still takes."""
        return []

    def look(self, world: World) -> None:
        """Note what can be told of it without a click."""


@dataclass(eq=False)
class Fixture(Piece):
    """An entity that a click puts in place."""

    figure: Figure
    # The one that stands for it, as last seen.
    entity: Entity | None = None
    uuid: UUID | None = None
    # Whether it is the first picture, which a server leaves unsaid.
    is_default: bool = False

    @property
    def is_vehicle(self) -> bool:
        return self.figure.is_cart or self.figure.is_boat

    @property
    def is_right(self) -> bool:
        entity, figure = self.entity, self.figure
        if entity is None or self.is_vehicle:
            return entity is not None
        if figure.kind == "painting":
            return entity.picture == figure.picture or (self.is_default and entity.canvas is None)
        is_askew = (
            abs((entity.look.yaw - figure.yaw + 180) % 360 - 180) > _STAND_DEGREES and not figure.facing
        )
        return not (self.lacking() or is_askew) and (entity.turn == figure.turn or not figure.slots)

    def lacking(self) -> dict[int, ItemStack]:
        """By slot: what it should show or wear, and does not."""
        shown = {} if self.entity is None else {0: self.entity.item, **self.entity.worn}
        slots = () if self.is_vehicle else self.figure.slots
        return {slot: each for slot, each in enumerate(slots) if each and not is_same(each, shown.get(slot))}

    def needs(self) -> list[ItemStack]:
        return [*[ItemStack(self.name)] * (self.entity is None), *self.lacking().values()]

    def is_kind_of(self, entity: Entity) -> bool:
        """Before 1.21.2 a boat's kind does not tell its wood."""
        old = ("chest_boat" if "_chest_" in self.name else "boat") if self.figure.is_boat else None
        return entity.kind in (self.name, old)

    def is_at_place_of(self, entity: Entity) -> bool:
        if (facing := self.figure.facing) is not None:
            return entity.position.block == self.cell and entity.facing is facing
        return entity.position.offset(0, 1e-3, 0).block == self.cell


@dataclass(eq=False)
class Store(Piece):
    """The contents of a block, or the load of a vehicle."""

    wanted: Contents
    vehicle: Fixture | None = None
    # None until it has been looked into, and again once something may have moved.
    seen: Contents | None = None
    # The job filled it in an earlier run, and has seen nothing move since.
    is_logged: bool = False
    # It was placed from a creative item that held all of this.
    came_full: bool = False
    # False for storage that is filled only to hold a hopper's items back.
    is_counted: bool = True
    # It is asked at every trip, and a hopper of full shulker boxes has 135 stacks to compare.
    _found_right: Contents | None = field(default=None, init=False)

    @property
    def is_right(self) -> bool:
        seen, wanted = self.seen, self.wanted
        if seen is None or (seen.disabled, seen.page) != (wanted.disabled, wanted.page):
            return False
        if seen is self._found_right or all(is_same(*pair) for pair in zip_longest(wanted.slots, seen.slots)):
            self._found_right = seen
        return seen is self._found_right

    @property
    def known(self) -> Contents:
        """What it holds, as far as the job can tell."""
        return self.seen or (self.wanted if self.came_full or self.is_logged else Contents(()))

    @property
    def slots_right(self) -> int:
        pairs = zip(self.wanted.slots, self.seen.slots if self.seen else (), strict=False)
        return sum(wanted is not None and is_same(wanted, found) for wanted, found in pairs)

    def lacking(self) -> dict[int, ItemStack]:
        """By slot: what can be added. Nothing is taken out."""
        lacking = {}
        for slot, (wanted, found) in enumerate(
            zip_longest(self.wanted.slots, self.seen.slots if self.seen else ())
        ):
            if wanted and (found is None or (is_like(wanted, found) and found.count < wanted.count)):
                lacking[slot] = wanted.with_count(wanted.count - (found.count if found else 0))
        return lacking

    def needs(self) -> list[ItemStack]:
        return list(self.lacking().values())

    def look(self, world: World) -> None:
        if self.name == "lectern" and (block := world.block_at(self.cell)):
            page = self.seen.page if self.seen else 0
            self.seen = self.wanted._replace(page=page) if block.get("has_book") == "true" else Contents(())


@dataclass(eq=False)
class Touch(Piece):
    """Something about a block that everyone can see."""

    is_done: bool = field(default=False, kw_only=True)

    @property
    def is_right(self) -> bool:
        return self.is_done


@dataclass(eq=False)
class Dye(Touch):
    is_front: bool
    ink: Ink
    seen: Ink = field(default_factory=Ink)

    def needs(self) -> list[ItemStack]:
        return [ItemStack(item) for item in dyes(self.ink) if item not in dyes(self.seen)]

    def look(self, world: World) -> None:
        if world.is_loaded(self.cell):
            self.seen = (read_inks(dict(world.block_entity(self.cell) or {})) or (Ink(), Ink()))[
                not self.is_front
            ]
            self.is_done = not self.needs()


@dataclass(eq=False)
class Compost(Touch):
    level: int
    seen: int = 0

    def needs(self) -> list[ItemStack]:
        return [ItemStack(COMPOST, self.level - self.seen)] * (self.seen < self.level)

    def look(self, world: World) -> None:
        if block := world.block_at(self.cell):
            self.seen = min(int(block["level"]), 7) if block.name == "composter" else 0
            self.is_done = self.seen == self.level


@dataclass(eq=False)
class Banner(Touch):
    """It gets its pattern from the item that it is placed from."""

    patterns: tuple[tuple[str, str], ...]

    def look(self, world: World) -> None:
        if world.is_loaded(self.cell):
            self.is_done = read_patterns(dict(world.block_entity(self.cell) or {})) == self.patterns


@dataclass(eq=False)
class Portal(Touch):
    """`cell` is the lowest of its `cells`."""

    cells: frozenset[BlockPos]

    def needs(self) -> list[ItemStack]:
        return [ItemStack(LIGHTER)]

    def look(self, world: World) -> None:
        if block := world.block_at(self.cell):
            self.is_done = block.name == self.name


def figure_of(entity: Entity) -> Figure:
    """Without a vehicle's load. A boat whose kind tells no wood is taken to be oak."""
    if entity.kind in (*FRAMES, "painting"):
        one = hung(entity.kind, entity.position.block, entity.facing, entity.canvas or (1, 1))
        return replace(
            one, slots=(entity.item,) if entity.item else (), turn=entity.turn, picture=entity.picture
        )
    kind = f"oak_{entity.kind}" if entity.kind in ("boat", "chest_boat") else entity.kind
    worn = tuple(entity.worn.get(slot) for slot in range(max(entity.worn, default=-1) + 1))
    return Figure(kind, entity.position, entity.look.yaw % 360, slots=worn)
