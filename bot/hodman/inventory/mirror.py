"""The player's slots and the open window: what the server has said, and what it is about to say."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from hodman.inventory.finds import Find, without
from hodman.inventory.forecast import Forecast, Patience, Proof
from hodman.inventory.goods import counted_by_name
from hodman.runtime import EventBus
from hodman_protocol import messages
from hodman_protocol.items import ItemStack

GRID = range(1, 5)
ARMOUR = range(5, 9)
MAIN = range(9, 36)
HOTBAR = range(36, 45)
CARRIED = range(MAIN.start, HOTBAR.stop)
OFF_HAND = 45
WORN = (*ARMOUR, OFF_HAND)
# It swaps a slot with itself, under a state id that no window ever has.
SEND_EVERY_SLOT = messages.ClickWindow(0, -1, HOTBAR.start, 0, messages.ClickMode.SWAP)

# Some servers send a window's contents without the player's slots, so their number does not tell its size.
_SIZES = {f"generic_9x{rows}": 9 * rows for rows in range(1, 7)} | {
    "shulker_box": 27,
    "generic_3x3": 9,
    "crafter_3x3": 9,
    "hopper": 5,
    "brewing_stand": 5,
    "crafting": 10,
    "stonecutter": 2,
    "lectern": 1,
    "furnace": 3,
    "blast_furnace": 3,
    "smoker": 3,
}


@dataclass(slots=True, eq=False)
class Window:
    """A block's window. The slots that the player carries are numbered after its own."""

    id: int
    menu: str
    forecast: Forecast
    state_id: int = 0
    is_filled: bool = False
    # By key. A crafter has 1 for each slot that is disabled.
    properties: dict[int, int] = field(default_factory=dict)

    @property
    def slots(self) -> list[ItemStack | None]:
        return self.forecast.slots


class Inventory:
    """`slots` is numbered as the player's own window is, and includes clicks that are still under way."""

    def __init__(self, inbox: EventBus) -> None:
        self.cursor: ItemStack | None = None
        self.window: Window | None = None
        # Other people's items among those that are carried. Not part of the promised API.
        self.finds: list[Find] = []
        self._clear()
        inbox.subscribe(messages.JoinGame, lambda _: self._clear())
        inbox.subscribe(messages.Respawn, lambda _: self._start_life())
        inbox.subscribe(messages.WindowOpened, self._open)
        inbox.subscribe(messages.WindowClosed, lambda _: self.note_closed())
        inbox.subscribe(messages.WindowContents, self._fill)
        inbox.subscribe(messages.WindowSlot, self._update)
        inbox.subscribe(messages.WindowProperty, self._set_property)
        inbox.subscribe(messages.InventorySlot, lambda update: self._own.tell(update.slot, update.stack))
        inbox.subscribe(messages.CursorItem, self._set_cursor)
        inbox.subscribe(messages.HeldSlotChanged, self._select)
        inbox.subscribe(messages.BlockAck, lambda ack: self._patience.acknowledge(ack.sequence))
        inbox.subscribe(messages.WorldTime, lambda _: self._patience.beat())

    @property
    def slots(self) -> list[ItemStack | None]:
        return self._own.slots

    @property
    def held(self) -> ItemStack | None:
        return self.slots[HOTBAR[self.selected]]

    @property
    def carried(self) -> list[ItemStack | None]:
        """The 27 main slots, then the hotbar."""
        return self.slots[CARRIED.start : CARRIED.stop]

    def count(self, name: str) -> int:
        return sum(stack.count for stack in self.slots[MAIN.start :] if stack and stack.name == name)

    # What follows serves the body and the built-in features, and is not part of the promised API.

    @property
    def own(self) -> list[ItemStack | None]:
        """What is carried, less what is to be handed back."""
        return without(self.carried, self.finds)

    def is_found(self, stack: ItemStack) -> bool:
        """Whether all that is carried of its kind is somebody else's."""
        return any(find.is_like(stack) for find in self.finds) and not any(
            each and each.stacks_with(stack) for each in self.own
        )

    @property
    def free_slots(self) -> int:
        return sum(stack is None for stack in self.carried)

    @property
    def is_settled(self) -> bool:
        """Whether all that is shown is the server's word."""
        return self._own.is_settled and (self.window is None or self.window.forecast.is_settled)

    def plain_counts(self) -> Counter[str]:
        """The carried items that may be used up: those that are not named, enchanted or otherwise special."""
        return counted_by_name(stack for stack in self.own if stack and stack.is_plain)

    def expect(
        self, slot: int, stack: ItemStack | None, sequence: int, proof: Proof = Proof.SAME_ITEM
    ) -> None:
        """Show this in a slot of the open window until the server answers, or acknowledges `sequence`."""
        forecast, slot = self._locate(self.window, slot)
        forecast.expect(slot, stack, self._patience.now(sequence), proof)

    def tick(self) -> None:
        self._patience.tick()
        self._own.give_up(self._patience.has_passed)
        if self.window is not None:
            self.window.forecast.give_up(self._patience.has_passed)

    def note_closed(self) -> None:
        if self.window is not None:
            self.window = self.cursor = None

    def _clear(self) -> None:
        # The selected place on the hotbar, 0 to 8.
        self.selected = 0
        self.state_id = 0
        self.window = self.cursor = None
        # It may be closed by now. Updates that were on their way still name the player's slots by it.
        self._last_window: Window | None = None
        self._own = Forecast(OFF_HAND + 1)
        self._patience = Patience()

    def _start_life(self) -> None:
        self.window = self.cursor = None
        self._own.give_up(lambda _: True)
        self._patience = Patience()

    def _open(self, opened: messages.WindowOpened) -> None:
        forecast = Forecast(_SIZES.get(opened.menu, 0))
        self.window = self._last_window = Window(opened.window_id, opened.menu, forecast)

    def _fill(self, contents: messages.WindowContents) -> None:
        window = self._last_window
        if window is not None and contents.window_id == window.id:
            if window.menu not in _SIZES:
                window.forecast = Forecast(max(0, len(contents.slots) - len(CARRIED)))
            window.is_filled = True
        elif contents.window_id != 0:
            return
        for slot, stack in enumerate(contents.slots):
            self._update(messages.WindowSlot(contents.window_id, contents.state_id, slot, stack))
        if contents.window_id == 0 or window is self.window:
            self.cursor = contents.cursor

    def _update(self, update: messages.WindowSlot) -> None:
        window = self._last_window
        if update.window_id == 0:
            self.state_id = update.state_id
            self._own.tell(update.slot, update.stack)
        elif window is not None and update.window_id == window.id and window.is_filled:
            window.state_id = update.state_id
            if update.slot < len(window.slots) + len(CARRIED):
                forecast, slot = self._locate(window, update.slot)
                forecast.tell(slot, update.stack)

    def _locate(self, window: Window | None, slot: int) -> tuple[Forecast, int]:
        if window is None:
            return self._own, slot
        if slot < len(window.slots):
            return window.forecast, slot
        return self._own, slot - len(window.slots) + CARRIED.start

    def _set_property(self, news: messages.WindowProperty) -> None:
        if self.window is not None and self.window.id == news.window_id:
            self.window.properties[news.key] = news.value

    def _set_cursor(self, cursor: messages.CursorItem) -> None:
        self.cursor = cursor.stack

    def _select(self, change: messages.HeldSlotChanged) -> None:
        if 0 <= change.slot < len(HOTBAR):
            self.selected = change.slot
