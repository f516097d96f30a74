"""The inventory and other windows. Window 0 is the player's own."""

from enum import IntEnum

from hodman_protocol.items import ItemStack
from hodman_protocol.messages.base import Component, Message, record


class ClickMode(IntEnum):
    PICK_UP = 0
    SHIFT = 1
    SWAP = 2
    CLONE = 3
    THROW = 4
    DRAG = 5
    GATHER = 6


@record
class WindowOpened(Message):
    """`menu` is a name such as `generic_9x3`, `crafting` or `furnace`."""

    window_id: int
    menu: str
    title: Component = ""


@record
class WindowClosed(Message):
    window_id: int


@record
class WindowContents(Message):
    window_id: int
    state_id: int
    slots: tuple[ItemStack | None, ...]
    cursor: ItemStack | None = None


@record
class WindowSlot(Message):
    window_id: int
    state_id: int
    slot: int
    stack: ItemStack | None


@record
class InventorySlot(Message):
    """A slot of the player's own, whatever window is open, numbered as in window 0."""

    slot: int
    stack: ItemStack | None


@record
class CursorItem(Message):
    stack: ItemStack | None


@record
class WindowProperty(Message):
    window_id: int
    key: int
    value: int


@record
class HeldSlotChanged(Message):
    slot: int


# From the client.


@record
class SelectSlot(Message):
    slot: int


@record
class SetCreativeSlot(Message):
    slot: int
    stack: ItemStack | None


@record
class ClickWindow(Message):
    """`changed` and `cursor` are predictions. Where they are hashed, only names and counts are read."""

    window_id: int
    state_id: int
    slot: int
    button: int
    mode: ClickMode
    changed: tuple[tuple[int, ItemStack | None], ...] = ()
    cursor: ItemStack | None = None


@record
class ClickButton(Message):
    window_id: int
    button: int


@record
class ToggleSlot(Message):
    """Enables or disables an empty slot of a crafter."""

    window_id: int
    slot: int
    enabled: bool


@record
class NameItem(Message):
    """What is typed into the open anvil."""

    text: str


@record
class CloseWindow(Message):
    window_id: int
