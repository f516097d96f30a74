"""What the linked containers held when they were last opened. A crew shares one of these."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from hodman import SectionIndex
from hodman.inventory import boxed, is_box, is_ordinary, usable
from hodman.storage import Database
from hodman.tasks import is_storage
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Registry

SLOTS, FURNACE, ENDER_CHEST = 27, "furnace", "ender_chest"
INPUT, FUEL, OUTPUT = range(3)

_MIGRATIONS = (
    """CREATE TABLE containers (
        server TEXT NOT NULL, dimension TEXT NOT NULL,
        x INTEGER NOT NULL, y INTEGER NOT NULL, z INTEGER NOT NULL,
        block TEXT NOT NULL, is_lit INTEGER NOT NULL, slots TEXT,
        PRIMARY KEY (server, dimension, x, y, z)
    )""",
)


def is_linkable(name: str) -> bool:
    return name in (FURNACE, ENDER_CHEST) or is_storage(name)


@dataclass(eq=False)
class Container:
    """One linked cell. A double chest is two of them."""

    position: BlockPos
    block: str = ""
    is_lit: bool = False
    # None until it has been opened.
    slots: tuple[ItemStack | None, ...] | None = None
    visited_at: float = -math.inf
    # Why the last visit failed, as a sentence. Its contents do not count meanwhile.
    trouble: str = ""
    # A chest of full shulker boxes has 729 stacks, and is counted every second.
    _counted: tuple[object, Counter[str]] | None = field(default=None, init=False, repr=False)

    @property
    def is_furnace(self) -> bool:
        return self.block == FURNACE

    @property
    def is_unknown(self) -> bool:
        return self.slots is None and not self.trouble

    @property
    def is_hazy(self) -> bool:
        """Whether it was last opened before a restart, which forgets what its special items are."""
        is_stored = self.visited_at == -math.inf
        return is_stored and any(each and not (is_ordinary(each) or is_box(each)) for each in self.on_offer)

    @property
    def on_offer(self) -> Sequence[ItemStack | None]:
        if self.slots is None or self.trouble:
            return ()
        return self.slots[OUTPUT:] if self.is_furnace and self.is_lit else self.slots

    @property
    def is_private(self) -> bool:
        """The owner cannot see what the bot has in an ender chest, so that is filled last."""
        return self.block == ENDER_CHEST

    def counts(self, registry: Registry) -> Counter[str]:
        """Of what is on offer, loose or in boxes."""
        stacks = self.on_offer
        if self._counted is None or self._counted[0] is not stacks:
            self._counted = stacks, usable(registry, stacks) + boxed(registry, stacks)
        return self._counted[1]

    def takes(self, stack: ItemStack) -> bool:
        """Whether it is a place to store that."""
        is_box_in_a_box = self.block.endswith("shulker_box") and stack.name.endswith("shulker_box")
        return not (self.is_furnace or is_box_in_a_box)


class Stock:
    """The containers of one dimension of one server. What an ender chest holds is the `keeper`'s alone."""

    def __init__(
        self, database: Database, server: str, dimension: str, keeper: Callable[[], str] = str
    ) -> None:
        # A signed-in account learns its name only as it joins.
        self._keeper = keeper
        database.migrate("supplies", _MIGRATIONS)
        self._database = database
        self._where = (server, dimension)
        self._dimension = dimension
        self._index: SectionIndex[Container] = SectionIndex()
        rows = "FROM containers WHERE server = ? AND dimension = ?"
        sql = f"SELECT x, y, z, block, is_lit {rows} ORDER BY x, y, z"
        for container in database.read(sql, self._where, _parse_link, "linked containers"):
            self._index.put(dimension, container.position, container)
        # One whose contents are damaged stays linked, as if it had never been opened.
        sql = f"SELECT x, y, z, slots {rows} AND slots IS NOT NULL"
        for position, slots in database.read(sql, self._where, _parse_slots, "containers' contents"):
            if linked := self.at(position):
                linked.slots = slots
        # By bot: what it is on its way to fetch, and what it is making.
        self._reserved: dict[str, Counter[str]] = {}
        self.crafting: dict[str, Counter[str]] = {}
        # The containers in which a bot is moving items.
        self.in_use: set[BlockPos] = set()
        # What any bot has borrowed and lost, as sentences.
        self.losses: list[str] = []

    @property
    def containers(self) -> list[Container]:
        return [holder.value for holder in self._index.in_dimension(self._dimension)]

    @property
    def being_made(self) -> Counter[str]:
        return sum(self.crafting.values(), Counter[str]())

    @property
    def remembered(self) -> list[ItemStack | None]:
        """With the contents of those that cannot be got at just now."""
        return [stack for each in self.containers for stack in each.slots or ()]

    @property
    def has_free_slot(self) -> bool:
        """As far as is known."""
        return any(
            each.is_unknown or (None in each.on_offer and not each.is_furnace) for each in self.containers
        )

    def open_to(self, bot: str | None) -> list[Container]:
        is_keeper = bot in (None, self._keeper())
        return [each for each in self.containers if is_keeper or not each.is_private]

    def at(self, position: BlockPos) -> Container | None:
        return self._index.get(self._dimension, position)

    def within(self, area: Box) -> list[Container]:
        return [holder.value for holder in self._index.in_box(self._dimension, area)]

    def link(self, position: BlockPos, block: str) -> Container:
        """All ender chests are one store, so one takes another's place."""
        for other in self.containers if block == ENDER_CHEST else ():
            if other.block == block and other.position != position:
                self.unlink(other.position)
        if (container := self.at(position)) is None:
            self.save(container := Container(position, block))
        return container

    def unlink(self, position: BlockPos) -> None:
        sql = "DELETE FROM containers WHERE server = ? AND dimension = ? AND x = ? AND y = ? AND z = ?"
        self._database.execute(sql, (*self._where, *position))
        self._index.remove(self._dimension, position)

    def forget_troubles(self) -> None:
        for container in self.containers:
            container.trouble = ""

    def save(self, container: Container) -> None:
        slots = None if container.slots is None else json.dumps(_dump(container.slots))
        row = (*self._where, *container.position, container.block, container.is_lit, slots)
        self._database.execute("INSERT OR REPLACE INTO containers VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        self._index.put(self._dimension, container.position, container)

    def reserve(self, bot: str, counts: Mapping[str, int]) -> None:
        """Promise these to one bot, in place of its last promise. The others do not plan with them."""
        self._reserved[bot] = Counter(counts)

    def counts(self, registry: Registry, bot: str | None = None) -> Counter[str]:
        """All that may be taken, loose or in boxes. For a bot, what is promised to others is left out."""
        counts: Counter[str] = Counter()
        for container in self.open_to(bot):
            counts.update(container.counts(registry))
        for other, reserved in self._reserved.items():
            if bot not in (None, other):
                counts -= reserved
        return counts


def _parse_link(x: int, y: int, z: int, block: str, is_lit: int) -> Container:
    return Container(BlockPos(int(x), int(y), int(z)), str(block), bool(is_lit))


def _parse_slots(x: int, y: int, z: int, slots: str) -> tuple[BlockPos, tuple[ItemStack | None, ...]]:
    return BlockPos(int(x), int(y), int(z)), _load(json.loads(slots))


def _dump(slots: Sequence[ItemStack | None]) -> list[Any]:
    return [
        stack
        and [
            stack.name,
            stack.count,
            stack.damage,
            not (is_ordinary(stack) or is_box(stack)),
            _dump(stack.contents),
        ]
        for stack in slots
    ]


def _load(rows: list[Any]) -> tuple[ItemStack | None, ...]:
    def stack(name: str, count: int, damage: int, is_special: bool, contents: list[Any]) -> ItemStack:
        # What makes an item special need not be kept, only that it is not to be touched.
        return ItemStack(
            str(name),
            int(count),
            damage=int(damage),
            custom_name="" if is_special else None,
            contents=_load(contents),
        )

    return tuple(None if row is None else stack(*row) for row in rows)
