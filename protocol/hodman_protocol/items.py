"""A stack of items, by name, so that it means the same on every version."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from operator import attrgetter

# Stands for an item that could not be read. Its slot counts as taken and is left alone.
UNREADABLE_ITEM = "hodman:unreadable"

# In the order of their ids.
COLOURS = (
    *("white", "orange", "magenta", "light_blue", "yellow", "lime", "pink", "gray"),
    *("light_gray", "cyan", "purple", "blue", "brown", "green", "red", "black"),
)


@dataclass(frozen=True, slots=True)
class ItemStack:
    """What one slot holds. An empty slot is `None`, never a stack of no items."""

    name: str
    count: int = 1
    damage: int = field(default=0, kw_only=True)
    custom_name: str | None = field(default=None, kw_only=True)
    enchantments: tuple[tuple[str, int], ...] = field(default=(), kw_only=True)
    # A shulker box's slots, in order.
    contents: tuple[ItemStack | None, ...] = field(default=(), kw_only=True)
    # Properties that the server applies after placing it.
    block_state: tuple[tuple[str, str], ...] = field(default=(), kw_only=True)
    # What a potion or a tipped arrow holds, such as "long_weakness".
    potion: str | None = field(default=None, kw_only=True, repr=False)
    # A book and quill's text.
    pages: tuple[str, ...] = field(default=(), kw_only=True, repr=False)
    # The picture that a painting from the creative menu shows.
    picture: str | None = field(default=None, kw_only=True, repr=False)
    # A banner's layers, each a pattern and a colour. They travel from 1.20.5.
    patterns: tuple[tuple[str, str], ...] = field(default=(), kw_only=True, repr=False)
    # Whatever else it carries, as this connection's version encodes it, so that nothing is lost.
    other_data: bytes = field(default=b"", kw_only=True, repr=False)

    @property
    def is_plain(self) -> bool:
        """Whether it is just its item: not worn, named, enchanted, filled or otherwise special."""
        return _particulars(self) == _NO_PARTICULARS

    def with_count(self, count: int) -> ItemStack:
        return replace(self, count=count)

    def stacks_with(self, other: ItemStack) -> bool:
        return self.name == other.name and _particulars(self) == _particulars(other)


_particulars = attrgetter(*(each.name for each in fields(ItemStack) if each.kw_only))
_NO_PARTICULARS: object = _particulars(ItemStack(""))
