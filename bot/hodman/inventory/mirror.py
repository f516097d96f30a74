"""What the server has said of the player's slots."""

from hodman.runtime import EventBus
from hodman_protocol import messages
from hodman_protocol.items import ItemStack

MAIN = range(9, 36)
HOTBAR = range(36, 45)
OFF_HAND = 45


class Inventory:
    """`slots` is numbered as the player's own window is."""

    def __init__(self, inbox: EventBus) -> None:
        self.slots: list[ItemStack | None] = [None] * (OFF_HAND + 1)
        # The selected place on the hotbar, 0 to 8.
        self.selected = 0
        self.state_id = 0
        inbox.subscribe(messages.JoinGame, lambda _: self._clear())
        inbox.subscribe(messages.WindowContents, self._fill)
        inbox.subscribe(messages.WindowSlot, self._set_window_slot)
        inbox.subscribe(messages.InventorySlot, lambda update: self._set(update.slot, update.stack))
        inbox.subscribe(messages.HeldSlotChanged, self._select)

    @property
    def held(self) -> ItemStack | None:
        return self.slots[HOTBAR[self.selected]]

    def count(self, name: str) -> int:
        return sum(stack.count for stack in self.slots[MAIN.start :] if stack and stack.name == name)

    def _clear(self) -> None:
        self.slots = [None] * len(self.slots)
        self.selected = self.state_id = 0

    def _fill(self, contents: messages.WindowContents) -> None:
        if contents.window_id == 0:
            self.state_id = contents.state_id
            for slot, stack in enumerate(contents.slots):
                self._set(slot, stack)

    def _set_window_slot(self, update: messages.WindowSlot) -> None:
        if update.window_id == 0:
            self.state_id = update.state_id
            self._set(update.slot, update.stack)

    def _set(self, slot: int, stack: ItemStack | None) -> None:
        if 0 <= slot < len(self.slots):
            self.slots[slot] = stack

    def _select(self, change: messages.HeldSlotChanged) -> None:
        if 0 <= change.slot < len(HOTBAR):
            self.selected = change.slot
