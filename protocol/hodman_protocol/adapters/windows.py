"""The inventory and other windows."""

from hodman_protocol.adapters.base import (
    TO_CLIENT,
    TO_SERVER,
    Context,
    Packets,
    reads,
    salvages,
    same_fields,
    writes,
)
from hodman_protocol.adapters.hashed import read_hashed, write_hashed
from hodman_protocol.adapters.items import read_stack, write_stack
from hodman_protocol.adapters.odd_items import check_size, salvage_stacks
from hodman_protocol.adapters.quirks import V1_21_2, V1_21_5
from hodman_protocol.items import UNREADABLE_ITEM, ItemStack
from hodman_protocol.messages import (
    ClickButton,
    ClickMode,
    ClickWindow,
    CloseWindow,
    CursorItem,
    HeldSlotChanged,
    InventorySlot,
    Message,
    NameItem,
    SelectSlot,
    SetCreativeSlot,
    ToggleSlot,
    WindowClosed,
    WindowContents,
    WindowOpened,
    WindowProperty,
    WindowSlot,
)
from hodman_protocol.wire.codec import Fields
from hodman_protocol.wire.varint import read_varint

_CURSOR_WINDOW, _INVENTORY_WINDOW = -1, -2
# Window 0's slot for each index of the inventory: hotbar, main, armour from the feet up, off hand.
_WINDOW_SLOTS = dict(enumerate((*range(36, 45), *range(9, 36), 8, 7, 6, 5, 45)))
_INVENTORY_INDICES = {slot: index for index, slot in _WINDOW_SLOTS.items()}
_UNREADABLE = ItemStack(UNREADABLE_ITEM)

same_fields(TO_CLIENT, "close_window", WindowClosed, window_id="windowId")
same_fields(
    TO_CLIENT, "craft_progress_bar", WindowProperty, window_id="windowId", key="property", value="value"
)
same_fields(TO_SERVER, "held_item_slot", SelectSlot, slot="slotId")
same_fields(TO_SERVER, "enchant_item", ClickButton, window_id="windowId", button="enchantment")
same_fields(TO_SERVER, "set_slot_state", ToggleSlot, window_id="window_id", slot="slot_id", enabled="state")
same_fields(TO_SERVER, "name_item", NameItem, text="name")
same_fields(TO_SERVER, "close_window", CloseWindow, window_id="windowId")


@reads(TO_CLIENT, "held_item_slot", HeldSlotChanged)
def _read_held(context: Context, fields: Fields) -> HeldSlotChanged | None:
    return HeldSlotChanged(fields["slot"]) if 0 <= fields["slot"] < 9 else None


@writes(TO_CLIENT, HeldSlotChanged)
def _write_held(context: Context, held: HeldSlotChanged) -> Packets:
    yield "held_item_slot", {"slot": held.slot}


@reads(TO_CLIENT, "open_window", WindowOpened)
def _read_opened(context: Context, fields: Fields) -> WindowOpened:
    menu = context.name_of("menu", fields["inventoryType"])
    return WindowOpened(fields["windowId"], menu, context.read_text(fields["windowTitle"]))


@writes(TO_CLIENT, WindowOpened)
def _write_opened(context: Context, window: WindowOpened) -> Packets:
    menu, title = context.id_of("menu", window.menu), context.write_text(window.title)
    yield "open_window", {"windowId": window.window_id, "inventoryType": menu, "windowTitle": title}


@reads(TO_CLIENT, "window_items", WindowContents)
def _read_contents(context: Context, fields: Fields) -> WindowContents:
    slots = tuple([read_stack(context, check_size(stack)) for stack in fields["items"]])
    return WindowContents(
        fields["windowId"], fields["stateId"], slots, read_stack(context, fields["carriedItem"])
    )


@salvages("window_items")
def _salvage_contents(context: Context, payload: bytes) -> WindowContents:
    fields, at = context.to_client.decode_through("window_items", "stateId", payload)
    count, at = read_varint(payload, at)
    *slots, cursor = salvage_stacks(context, payload, at, count + 1)
    return WindowContents(fields["windowId"], fields["stateId"], tuple(slots), cursor)


@writes(TO_CLIENT, WindowContents)
def _write_contents(context: Context, window: WindowContents) -> Packets:
    fields = {
        "windowId": window.window_id,
        "stateId": window.state_id,
        "items": [write_stack(context, stack) for stack in window.slots],
        "carriedItem": write_stack(context, window.cursor),
    }
    yield "window_items", fields


def _own_slot(index: int, stack: ItemStack | None) -> InventorySlot | None:
    return InventorySlot(_WINDOW_SLOTS[index], stack) if index in _WINDOW_SLOTS else None


def _slot_message(fields: Fields, stack: ItemStack | None) -> Message | None:
    window_id = fields["windowId"]
    if window_id == _CURSOR_WINDOW:
        return CursorItem(stack)
    if window_id == _INVENTORY_WINDOW:
        return _own_slot(fields["slot"], stack)
    # Old versions send this id signed, and the same id unsigned elsewhere.
    return WindowSlot(
        window_id & 255 if window_id < 0 else window_id, fields["stateId"], fields["slot"], stack
    )


@reads(TO_CLIENT, "set_slot", WindowSlot, InventorySlot, CursorItem)
def _read_slot(context: Context, fields: Fields) -> Message | None:
    return _slot_message(fields, read_stack(context, fields["item"]))


@salvages("set_slot")
def _salvage_slot(context: Context, payload: bytes) -> Message | None:
    return _slot_message(context.to_client.decode_through("set_slot", "slot", payload)[0], _UNREADABLE)


@writes(TO_CLIENT, WindowSlot)
def _write_slot(context: Context, update: WindowSlot) -> Packets:
    window_id = update.window_id if context.protocol >= V1_21_2 else (update.window_id + 128) % 256 - 128
    item = write_stack(context, update.stack)
    yield "set_slot", {"windowId": window_id, "stateId": update.state_id, "slot": update.slot, "item": item}


@reads(TO_CLIENT, "set_player_inventory", InventorySlot)
def _read_own_slot(context: Context, fields: Fields) -> InventorySlot | None:
    return _own_slot(fields["slotId"], read_stack(context, fields["contents"]))


@salvages("set_player_inventory")
def _salvage_own_slot(context: Context, payload: bytes) -> InventorySlot | None:
    return _own_slot(read_varint(payload, 0)[0], _UNREADABLE)


@writes(TO_CLIENT, InventorySlot)
def _write_own_slot(context: Context, update: InventorySlot) -> Packets:
    index = _INVENTORY_INDICES.get(update.slot)
    if index is None:
        yield from _write_slot(context, WindowSlot(0, 0, update.slot, update.stack))
    elif context.protocol < V1_21_2:
        yield from _write_slot(context, WindowSlot(_INVENTORY_WINDOW, 0, index, update.stack))
    else:
        yield "set_player_inventory", {"slotId": index, "contents": write_stack(context, update.stack)}


@reads(TO_CLIENT, "set_cursor_item", CursorItem)
def _read_cursor(context: Context, fields: Fields) -> CursorItem:
    return CursorItem(read_stack(context, fields["contents"]))


@salvages("set_cursor_item")
def _salvage_cursor(context: Context, payload: bytes) -> CursorItem:
    return CursorItem(_UNREADABLE)


@writes(TO_CLIENT, CursorItem)
def _write_cursor(context: Context, cursor: CursorItem) -> Packets:
    if context.protocol < V1_21_2:
        yield from _write_slot(context, WindowSlot(_CURSOR_WINDOW, 0, -1, cursor.stack))
    else:
        yield "set_cursor_item", {"contents": write_stack(context, cursor.stack)}


@reads(TO_SERVER, "set_creative_slot", SetCreativeSlot)
def _read_creative(context: Context, fields: Fields) -> SetCreativeSlot:
    return SetCreativeSlot(fields["slot"], read_stack(context, fields["item"]))


@writes(TO_SERVER, SetCreativeSlot)
def _write_creative(context: Context, update: SetCreativeSlot) -> Packets:
    yield "set_creative_slot", {"slot": update.slot, "item": write_stack(context, update.stack)}


@reads(TO_SERVER, "window_click", ClickWindow)
def _read_click(context: Context, fields: Fields) -> ClickWindow:
    read = read_hashed if context.protocol >= V1_21_5 else read_stack
    return ClickWindow(
        fields["windowId"],
        fields["stateId"],
        fields["slot"],
        fields["mouseButton"],
        ClickMode(fields["mode"]),
        tuple((row["location"], read(context, row["item"])) for row in fields["changedSlots"]),
        read(context, fields["cursorItem"]),
    )


@writes(TO_SERVER, ClickWindow)
def _write_click(context: Context, click: ClickWindow) -> Packets:
    write = write_hashed if context.protocol >= V1_21_5 else write_stack

    def predicted(stack: ItemStack | None) -> object:
        # Predicting nothing is safe: the server sends whatever differs.
        return None if stack is None or stack.name == UNREADABLE_ITEM else write(context, stack)

    fields = {
        "windowId": click.window_id,
        "stateId": click.state_id,
        "slot": click.slot,
        "mouseButton": click.button,
        "mode": click.mode,
        "changedSlots": [{"location": slot, "item": predicted(stack)} for slot, stack in click.changed],
        "cursorItem": predicted(click.cursor),
    }
    yield "window_click", fields
