"""A window's slots, and the client's idea of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from hodman_features.practice.state.contents import Slots
from hodman_features.practice.state.world import World
from hodman_protocol.geometry import BlockPos
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import CursorItem, Message, WindowContents, WindowProperty, WindowSlot

MAIN, HOTBAR, OFF_HAND = range(9, 36), range(36, 45), 45


class Viewer(Protocol):
    """What a window needs of the player who has it open."""

    inventory: Slots
    cursor: ItemStack | None
    window: Window
    levels: int

    @property
    def is_creative(self) -> bool: ...

    @property
    def world(self) -> World: ...

    def send(self, message: Message) -> None: ...

    def keep(self, stack: ItemStack) -> None: ...


class Window:
    """Some slots of its own, followed by the player's 27 and 9. By itself it behaves as a chest."""

    # The slot that shows a recipe's result, which exists only once it is taken.
    preview: int | None = None

    def __init__(self, player: Viewer, menu: str, own: Sequence[Slots], blocks: Sequence[BlockPos]) -> None:
        self.player = player
        self.menu = menu
        self.window_id = 0
        self.state_id = 0
        self.blocks = {position: player.world.block_at(position).name for position in blocks}
        # Where it is, which a player must be near and a comparator may read. A cart has no block there.
        self.read_at = list(blocks)
        self.cells = [(slots, index) for slots in own for index in range(len(slots))]
        self.size = len(self.cells)
        self.cells += [(player.inventory, index) for index in (*MAIN, *HOTBAR)]
        self.remote: Slots = []
        self.remote_cursor: ItemStack | None = None
        self.dragged: list[int] | None = None
        self.drag_kind = 0
        self._remote_properties: dict[int, int] = {}

    def __getitem__(self, index: int) -> ItemStack | None:
        slots, at = self.cells[index]
        return slots[at]

    def __setitem__(self, index: int, stack: ItemStack | None) -> None:
        slots, at = self.cells[index]
        slots[at] = stack

    def stacks(self) -> Slots:
        return [slots[at] for slots, at in self.cells]

    @property
    def carried(self) -> range:
        return range(self.size, self.size + 36)

    def room(self, index: int, stack: ItemStack) -> int:
        """How many of this item the slot could hold; 0 if it may not go there."""
        nested = self.menu == "shulker_box" and index < self.size and stack.name.endswith("shulker_box")
        return 0 if nested or index == self.preview else self.player.world.stack_size(stack)

    def shift_targets(self, index: int, stack: ItemStack) -> list[Sequence[int]]:
        """Where a shift-click sends a stack: to the first of these that takes any of it."""
        return [self.carried[::-1] if index < self.size else range(self.size)]

    def across(self, index: int) -> range:
        """The hotbar for a main slot, and the main slots for the hotbar."""
        return self.carried[27:] if index < self.carried[27] else self.carried[:27]

    def may_take(self, index: int) -> bool:
        return True

    def refresh(self) -> None:
        """Work out the preview again."""

    def consume(self) -> None:
        """Use up what the preview was made of."""

    def press(self, button: int) -> None:
        """A click on one of the window's buttons."""

    def loose(self) -> list[int]:
        """The slots whose items go back to the player when the window closes."""
        return []

    def properties(self) -> Sequence[int]:
        return ()

    def send_all(self) -> None:
        self.remote, self.remote_cursor = self.stacks(), self.player.cursor
        self.player.send(
            WindowContents(self.window_id, self._next_state(), tuple(self.remote), self.remote_cursor)
        )

    def send_slot(self, index: int) -> None:
        self.remote[index] = self[index]
        self.player.send(WindowSlot(self.window_id, self._next_state(), index, self[index]))

    def send_changes(self) -> None:
        send, stacks = self.player.send, self.stacks()
        if stacks != self.remote:
            for index, stack in enumerate(stacks):
                if stack != self.remote[index]:
                    self.send_slot(index)
        if self.player.cursor != self.remote_cursor:
            self.remote_cursor = self.player.cursor
            send(CursorItem(self.remote_cursor))
        for key, value in enumerate(self.properties()):
            if self._remote_properties.get(key) != value:
                self._remote_properties[key] = value
                send(WindowProperty(self.window_id, key, value))

    def _next_state(self) -> int:
        self.state_id = (self.state_id + 1) & 0x7FFF
        return self.state_id
