"""Keeps an inventory in step with a client, since the server does not repeat what the client foresaw."""

from hodman.inventory import CARRIED, GRID, HOTBAR, Inventory, Proof
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import (
    Action,
    ClickWindow,
    CloseWindow,
    Message,
    PlayerAction,
    SelectSlot,
    SetCreativeSlot,
)


def follow(inventory: Inventory, message: Message, sequence: int) -> None:
    """`sequence` is the last block click's number, as the server knows it."""
    window = inventory.window

    def expect(slot: int, stack: ItemStack | None) -> None:
        # The crafting grid is emptied when the window closes, and nobody says so.
        slots = range(len(window.slots) + len(CARRIED)) if window else range(GRID.stop, len(inventory.slots))
        if slot in slots:
            inventory.expect(slot, stack, sequence + 1, Proof.SILENCE)

    match message:
        case SelectSlot(slot) if 0 <= slot < len(HOTBAR):
            inventory.selected = slot
        case CloseWindow():
            inventory.note_closed()
        case SetCreativeSlot(slot, stack) if window is None:
            expect(slot, stack)
        case ClickWindow() if message.window_id == (window.id if window else 0):
            for slot, stack in message.changed:
                expect(slot, stack)
        case PlayerAction(Action.DROP_ONE | Action.DROP_STACK as action) if window is None and inventory.held:
            left = inventory.held.count - 1 if action is Action.DROP_ONE else 0
            expect(HOTBAR[inventory.selected], inventory.held.with_count(left) if left else None)
