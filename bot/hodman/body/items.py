"""Gets the right item into the hand."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from hodman.body.context import Context
from hodman.body.vetoes import Vetoes
from hodman.inventory import HOTBAR, MAIN, SEND_EVERY_SLOT, Proof, best_tool, fit_for, is_nearly_broken
from hodman.runtime import Phase
from hodman_protocol.blocks import BlockState
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import ClickMode, ClickWindow, CloseWindow, SelectSlot, SetCreativeSlot

# The endings of items that do something to the block that is clicked with them.
_ACTS_ON_BLOCKS = (
    *("bucket", "bottle", "potion", "charge", "_egg"),
    *("bone_meal", "honeycomb", "ink_sac", "_dye"),
)


class Items:
    def __init__(self, context: Context) -> None:
        self.vetoes = Vetoes(context)
        self._context = context
        self._inventory = context.inventory
        # What creative mode put in each hotbar slot.
        self._created: dict[int, ItemStack] = {}
        self._used_at = dict.fromkeys(HOTBAR, 0)
        self._stand_in: ItemStack | None = None
        self._was_driven = False
        context.runtime.every_tick(Phase.EVENTS, self._tick)

    def reset(self) -> None:
        self._created.clear()

    def can_hold(self, stack: ItemStack) -> bool:
        if self._context.me.is_creative:
            return self._find(lambda there: there is None or _can_be_made_again(there)) is not None
        return self._find_like(stack) is not None

    def hold(self, stack: ItemStack) -> bool:
        """Send what puts it in the main hand. A click may follow at once. False if there is none."""
        slot = self._create(stack) if self._context.me.is_creative else self._find_like(stack)
        if slot is not None:
            self._take_in_hand(slot)
        return slot is not None

    def hold_carried(self, stack: ItemStack) -> bool:
        """As `hold`, but it never makes the item, even in creative."""
        if (slot := self._find_like(stack)) is not None:
            self._take_in_hand(slot)
        return slot is not None

    def conjure(self, slot: int, stack: ItemStack | None) -> None:
        """In creative: make this slot hold just that."""
        self._close_stray_window()
        self._created.pop(slot, None)
        self._inventory.expect(slot, stack, self._context.sequence + 1, Proof.SILENCE)
        self._context.send(SetCreativeSlot(slot, stack))

    @contextmanager
    def standing_in(self, stack: ItemStack) -> Iterator[None]:
        """Meanwhile this very stack, such as a filled shulker box, is held in place of the plain item."""
        self._stand_in = stack
        try:
            yield
        finally:
            self._stand_in = None

    def tool_for(self, state: BlockState) -> ItemStack | None:
        """What `hold_tool_for` would hold. None is a bare hand."""
        if self._context.me.is_creative:
            return None
        registry = self._context.world.registry
        held, own = self._inventory.held, self._inventory.own
        return best_tool(
            registry, registry.blocks[state.name], fit_for(state, [held if held in own else None, *own])
        )

    def hold_tool_for(self, state: BlockState) -> None:
        self.hold_tool(self.tool_for(state))

    def hold_tool(self, tool: ItemStack | None) -> None:
        """None is anything that does not wear."""
        if tool is not None:
            self.hold_carried(tool)
        elif (slot := self._find(self._does_not_wear)) is not None:
            self._take_in_hand(slot)

    def hold_nothing_usable(self) -> None:
        """An empty hand if there can be one, so that a click only uses the block."""
        slot = self._find(lambda there: there is None)
        if self._context.me.is_creative and slot not in HOTBAR:
            slot = self._create(None)
        for will_do in (self._is_inert, self._does_not_wear):
            slot = self._find(will_do) if slot is None else slot
        if slot is not None:
            self._take_in_hand(slot)

    def _tick(self) -> None:
        self._inventory.tick()
        self.vetoes.tick()
        if self._was_driven and not self._context.me.driven:
            # The server does not repeat what the driver's client foresaw.
            self._close_stray_window()
            self._context.send(SEND_EVERY_SLOT)
            self._context.send(SelectSlot(self._inventory.selected))
        self._was_driven = self._context.me.driven

    def _find(self, will_do: Callable[[ItemStack | None], bool]) -> int | None:
        slots = self._inventory.slots
        order = (HOTBAR[self._inventory.selected], *HOTBAR, *MAIN)
        return next((slot for slot in order if will_do(slots[slot])), None)

    def _find_like(self, stack: ItemStack) -> int | None:
        wanted = self._stand_in if self._stand_in and self._stand_in.name == stack.name else stack
        if self._inventory.is_found(wanted):
            return None
        slot = self._find(lambda there: there is not None and there.stacks_with(wanted))
        if slot is None and stack.is_plain:
            return self._find(lambda there: there is not None and self._is_sound_tool(there, stack.name))
        return slot

    def _is_sound_tool(self, stack: ItemStack, name: str) -> bool:
        """Worn or enchanted, a hoe still tills."""
        registry = self._context.world.registry
        is_tool = stack.name == name and registry.items[name].durability > 0
        return is_tool and not is_nearly_broken(registry, stack) and not self._inventory.is_found(stack)

    def _does_not_wear(self, stack: ItemStack | None) -> bool:
        if stack is None:
            return True
        kind = self._context.world.registry.items.get(stack.name)
        return kind is not None and not kind.durability and _can_be_made_again(stack)

    def _is_inert(self, stack: ItemStack | None) -> bool:
        return stack is None or (
            self._does_not_wear(stack)
            and self._context.world.registry.items[stack.name].block is None
            and not stack.name.endswith(_ACTS_ON_BLOCKS)
        )

    def _create(self, stack: ItemStack | None) -> int | None:
        slots = self._inventory.slots
        for slot, created in self._created.items():
            if created == stack == slots[slot]:
                return slot
        spare = self._spare_slot()
        if spare is not None:
            self.vetoes.expect(spare, stack)
            self.conjure(spare, stack)
            if stack is not None:
                self._created[spare] = stack
        return spare

    def _spare_slot(self) -> int | None:
        """A hotbar slot for creative mode to overwrite. What it could not make again is moved away first."""
        slots = self._inventory.slots

        def worth(slot: int) -> int:
            stack = slots[slot]
            if stack is None:
                return 0
            if self._created.get(slot) == stack:
                return 1
            if any(find.is_like(stack) for find in self._inventory.finds):
                return 3
            return (1 if stack.count == 1 else 2) if _can_be_made_again(stack) else 3

        slot = min(HOTBAR, key=lambda each: (worth(each), self._used_at[each]))
        # What is picked up goes into the first empty slot, and the news of that may be on its way.
        if slots[slot] is None and self._context.drops.may_hold_finds():
            slot = max(each for each in HOTBAR if slots[each] is None)
        if worth(slot) > 1 and worth(other := min(MAIN, key=worth)) < worth(slot):
            self._swap(other, slot)
        return slot if worth(slot) < 3 else None

    def _take_in_hand(self, slot: int) -> None:
        if slot not in HOTBAR:
            source, slot = slot, min(HOTBAR, key=self._reluctance_to_swap)
            self._swap(source, slot)
        self._used_at[slot] = max(self._used_at.values()) + 1
        if HOTBAR[self._inventory.selected] != slot:
            self._inventory.selected = HOTBAR.index(slot)
            self._context.send(SelectSlot(self._inventory.selected))

    def _reluctance_to_swap(self, slot: int) -> tuple[bool, bool, int]:
        stack = self._inventory.slots[slot]
        is_odd = stack is not None and not _can_be_made_again(replace(stack, damage=0))
        return is_odd, stack is not None, self._used_at[slot]

    def _swap(self, slot: int, hotbar_slot: int) -> None:
        self._close_stray_window()
        inventory, after = self._inventory, self._context.sequence + 1
        coming, going = inventory.slots[slot], inventory.slots[hotbar_slot]
        self.vetoes.expect(hotbar_slot, coming, slot)
        inventory.expect(slot, going, after, Proof.ANY_OTHER_ITEM)
        inventory.expect(hotbar_slot, coming, after)
        self._created.pop(hotbar_slot, None)
        # With no slots foretold, the server says what became of each.
        self._context.send(
            ClickWindow(0, inventory.state_id, slot, HOTBAR.index(hotbar_slot), ClickMode.SWAP)
        )

    def _close_stray_window(self) -> None:
        # The server ignores clicks on the inventory while another window is open.
        if self._inventory.window is not None:
            self._context.send(CloseWindow(self._inventory.window.id))
            self._inventory.note_closed()


def _can_be_made_again(stack: ItemStack) -> bool:
    """In creative mode."""
    return ":" not in stack.name and (replace(stack, block_state=()) if stack.block_state else stack).is_plain
