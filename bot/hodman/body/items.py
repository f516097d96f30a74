"""Gets the right item into the hand."""

from hodman.body.context import Context
from hodman.inventory import HOTBAR, MAIN
from hodman_protocol.blocks import BlockState
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import ClickMode, ClickWindow, SelectSlot, SetCreativeSlot


class Items:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._inventory = context.inventory
        # What creative mode put in each hotbar slot. A late echo can make the mirror show an older item.
        self._conjured: dict[int, ItemStack] = {}
        self._used_at = dict.fromkeys(HOTBAR, 0)

    def reset(self) -> None:
        self._conjured.clear()

    def can_hold(self, stack: ItemStack) -> bool:
        return self._context.me.is_creative or self._find(stack) is not None

    def hold(self, stack: ItemStack) -> bool:
        """Send what puts it in the main hand. A click may follow at once. False if there is none."""
        slot = self._conjure(stack) if self._context.me.is_creative else self._find(stack)
        if slot is not None:
            self._take_in_hand(slot)
        return slot is not None

    def hold_tool_for(self, state: BlockState) -> None:
        self.hold_nothing_usable()

    def hold_nothing_usable(self) -> None:
        """An empty hand if there can be one, so that a click only uses the block."""
        slots = self._inventory.slots
        empty = next((slot for slot in (*HOTBAR, *MAIN) if slots[slot] is None), None)
        if empty is None and self._context.me.is_creative:
            empty = self._spare_slot()
        if empty is None:
            return
        if empty not in HOTBAR and self._conjured:
            empty = next(iter(self._conjured))
        if slots[empty] is not None:
            self._conjured.pop(empty, None)
            self._set_creative(empty, None)
        self._take_in_hand(empty)

    def spent(self) -> None:
        """A placement used one of the held items up."""
        held = self._inventory.held
        if held is not None and not self._context.me.is_creative:
            left = held.with_count(held.count - 1) if held.count > 1 else None
            self._inventory.slots[HOTBAR[self._inventory.selected]] = left

    def _find(self, stack: ItemStack) -> int | None:
        slots = self._inventory.slots
        order = (HOTBAR[self._inventory.selected], *HOTBAR, *MAIN)
        return next((slot for slot in order if (there := slots[slot]) and there.stacks_with(stack)), None)

    def _conjure(self, stack: ItemStack) -> int:
        for slot, conjured in self._conjured.items():
            if conjured == stack and self._inventory.slots[slot] is not None:
                return slot
        slot = self._spare_slot()
        self._conjured[slot] = stack
        self._set_creative(slot, stack)
        return slot

    def _spare_slot(self) -> int:
        """A hotbar slot that creative mode may overwrite."""
        slots = self._inventory.slots

        def worth(slot: int) -> tuple[bool, bool, int]:
            stack = None if slot in self._conjured else slots[slot]
            return stack is not None and not stack.is_plain, stack is not None, self._used_at[slot]

        slot = min(HOTBAR, key=worth)
        free = next((other for other in MAIN if slots[other] is None), None)
        if worth(slot)[0] and free is not None:
            self._swap(free, slot)
        return slot

    def _set_creative(self, slot: int, stack: ItemStack | None) -> None:
        self._inventory.slots[slot] = stack
        self._context.send(SetCreativeSlot(slot, stack))

    def _take_in_hand(self, slot: int) -> None:
        if slot not in HOTBAR:
            slots = self._inventory.slots
            source, slot = slot, min(HOTBAR, key=lambda each: (slots[each] is not None, self._used_at[each]))
            self._swap(source, slot)
        self._used_at[slot] = max(self._used_at.values()) + 1
        if HOTBAR[self._inventory.selected] != slot:
            self._inventory.selected = HOTBAR.index(slot)
            self._context.send(SelectSlot(self._inventory.selected))

    def _swap(self, slot: int, hotbar_slot: int) -> None:
        slots = self._inventory.slots
        slots[slot], slots[hotbar_slot] = slots[hotbar_slot], slots[slot]
        changed = ((slot, slots[slot]), (hotbar_slot, slots[hotbar_slot]))
        button = HOTBAR.index(hotbar_slot)
        self._context.send(ClickWindow(0, self._inventory.state_id, slot, button, ClickMode.SWAP, changed))
