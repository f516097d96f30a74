"""What a build holds besides its blocks: the contents of containers, entities, dyes and patterns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hodman_protocol.geometry import BlockPos, Face, Vec3
from hodman_protocol.items import ItemStack

# The `other_data` of a file's item with data that hodman cannot give one, such as a map or a signed book.
UNCOPIED = b"uncopied"
FRAMES = ("item_frame", "glow_item_frame")
# The slots of an armour stand.
WORN = ("mainhand", "offhand", "feet", "legs", "chest", "head")
_CARTS = frozenset({"minecart", *(f"{kind}_minecart" for kind in ("chest", "hopper", "furnace", "tnt"))})

Slots = tuple[ItemStack | None, ...]
Patterns = tuple[tuple[str, str], ...]


class Contents(NamedTuple):
    """Each half of a double chest has its own. A lectern's book is its one slot."""

    slots: Slots
    # A crafter's.
    disabled: frozenset[int] = frozenset()
    # A lectern's, from 0.
    page: int = 0


class Ink(NamedTuple):
    """One side of a sign."""

    colour: str = "black"
    glows: bool = False


@dataclass(frozen=True, slots=True)
class Figure:
    """An entity. `kind` is a mob's name, or else the item that places it.

    `position` is its feet, the middle of a frame's cell, or the middle of the cells that a painting covers.
    """

    kind: str
    position: Vec3
    yaw: float = 0.0
    # Of what hangs: the way that it looks, with its block behind it.
    facing: Face | None = None
    # A frame's item, what a stand wears in the order of `WORN`, or a vehicle's load.
    slots: Slots = ()
    # A frame's, in eighths.
    turn: int = 0
    picture: str = ""
    canvas: tuple[int, int] = (1, 1)
    # What only commands can give it, such as "invisible".
    oddities: tuple[str, ...] = ()

    @property
    def is_cart(self) -> bool:
        return self.kind in _CARTS

    @property
    def is_boat(self) -> bool:
        return self.kind.endswith(("_boat", "_raft"))

    @property
    def has_item(self) -> bool:
        return self.facing is not None or self.is_cart or self.is_boat or self.kind == "armor_stand"

    @property
    def cell(self) -> BlockPos:
        """A painting's own cell is the middle one, or of two the lower and the one on the viewer's left."""
        if self.facing is None:
            # What stands on a floor may be saved a hair below it.
            return self.position.offset(0, 1e-3, 0).block
        right = self.facing.counterclockwise.vector
        return self.position.offset(-right.x / 4, -1 / 4, -right.z / 4).block

    @property
    def cells(self) -> list[BlockPos]:
        """Those that it covers, if it hangs, and otherwise its own."""
        own, right, (width, height) = self.cell, (self.facing or Face.UP).counterclockwise, self.canvas
        return [own.step(right, aside).step(Face.UP, up) for up in span(height) for aside in span(width)]


def span(blocks: int) -> range:
    """From a painting's own cell, upwards or to the viewer's right."""
    return range(-((blocks - 1) // 2), blocks // 2 + 1)


def hung(kind: str, cell: BlockPos, facing: Face, canvas: tuple[int, int] = (1, 1)) -> Figure:
    """A frame or a painting, by its own cell."""
    right, (aside, up) = facing.counterclockwise.vector, (0.0 if side % 2 else 0.5 for side in canvas)
    return Figure(
        kind, cell.centre.offset(right.x * aside, up, right.z * aside), facing=facing, canvas=canvas
    )


def trimmed(slots: Iterable[ItemStack | None]) -> Slots:
    """Without the empty slots at the end."""
    listed = list(slots)
    while listed and listed[-1] is None:
        listed.pop()
    return tuple(listed)


@dataclass(frozen=True)
class Furnishings:
    contents: Mapping[BlockPos, Contents] = field(default_factory=dict)
    figures: tuple[Figure, ...] = ()
    # A sign's front and back, if either is dyed or glows.
    inks: Mapping[BlockPos, tuple[Ink, Ink]] = field(default_factory=dict)
    patterns: Mapping[BlockPos, Patterns] = field(default_factory=dict)

    def moved(
        self, point: Callable[[Vec3], Vec3], turned: Callable[[Figure], Figure] = lambda figure: figure
    ) -> Furnishings:
        return Furnishings(
            {point(at.centre).block: each for at, each in self.contents.items()},
            tuple(turned(replace(each, position=point(each.position))) for each in self.figures),
            {point(at.centre).block: each for at, each in self.inks.items()},
            {point(at.centre).block: each for at, each in self.patterns.items()},
        )

    def shifted(self, by: BlockPos) -> Furnishings:
        return self.moved(lambda point: point.offset(*by))

    def with_stacks(self, change: Callable[[ItemStack], ItemStack]) -> Furnishings:
        def changed(slots: Slots) -> Slots:
            return tuple(stack and change(stack) for stack in slots)

        return replace(
            self,
            contents={at: each._replace(slots=changed(each.slots)) for at, each in self.contents.items()},
            figures=tuple(replace(each, slots=changed(each.slots)) for each in self.figures),
        )
