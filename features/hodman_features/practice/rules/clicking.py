"""The seven kinds of click in a window."""

from collections.abc import Callable, Sequence

from hodman_features.practice.state.contents import shrunk
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.log import Refused
from hodman_features.practice.state.windows.window import HOTBAR, OFF_HAND, Window
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import ClickMode, ClickWindow

OUTSIDE = -999
_OFF_HAND_BUTTON = 40


def click(player: PlayerState, window: Window, message: ClickWindow) -> None:
    """Run a click, then tell the client where its prediction was wrong."""
    if message.window_id != window.window_id:
        raise Refused("window not open")
    if message.slot >= len(window.cells) or (message.slot < -1 and message.slot != OUTSIDE):
        raise Refused("no such slot")
    stale = message.state_id != window.state_id
    if message.mode is ClickMode.DRAG:
        _drag(player, window, message.slot, message.button)
    elif window.dragged is not None:
        window.dragged = None
    elif message.slot >= 0 and window.may_take(message.slot):
        _CLICKS[message.mode](player, window, message.slot, message.button)
    elif message.slot == OUTSIDE and message.mode in (ClickMode.PICK_UP, ClickMode.SHIFT):
        _drop_cursor(player, window, message.button)
    window.refresh()
    for index, stack in message.changed:
        if 0 <= index < len(window.remote):
            window.remote[index] = stack
    window.remote_cursor = message.cursor
    if stale:
        window.send_all()
    else:
        window.send_changes()


def _put(window: Window, index: int, stack: ItemStack, most: int) -> ItemStack | None:
    """Returns what is left of the stack."""
    held = window[index]
    if held is not None and not held.stacks_with(stack):
        return stack
    count = held.count if held else 0
    moved = min(most, stack.count, window.room(index, stack) - count)
    if moved <= 0:
        return stack
    window[index] = stack.with_count(count + moved)
    return shrunk(stack, moved)


def _take(player: PlayerState, window: Window, index: int, held: ItemStack, count: int) -> ItemStack:
    if index == window.preview:
        player.note("craft", reason=f"{held.count} {held.name}")
        for ingredient in filter(None, (window[each] for each in window.loose())):
            player.note("spend", reason=f"1 {ingredient.name}")
        window.consume()
        window.refresh()
        return held
    window[index] = shrunk(held, count)
    return held.with_count(min(count, held.count))


def _drop_cursor(player: PlayerState, window: Window, button: int) -> None:
    if player.cursor is not None:
        count = 1 if button else player.cursor.count
        player.throw(player.cursor.with_count(count))
        player.cursor = shrunk(player.cursor, count)


def _pick_up(player: PlayerState, window: Window, index: int, button: int) -> None:
    held, cursor = window[index], player.cursor
    if button not in (0, 1):
        return
    if cursor is None:
        if held is not None:
            player.cursor = _take(
                player, window, index, held, (held.count + 1) // 2 if button else held.count
            )
    elif held is None or (window.room(index, cursor) and held.stacks_with(cursor)):
        player.cursor = _put(window, index, cursor, 1 if button else cursor.count)
    elif cursor.count <= window.room(index, cursor):
        window[index], player.cursor = cursor, held
    elif held.stacks_with(cursor) and cursor.count + held.count <= player.world.stack_size(cursor):
        player.cursor = cursor.with_count(cursor.count + _take(player, window, index, held, held.count).count)


def _spread(window: Window, targets: Sequence[int], stack: ItemStack) -> ItemStack | None:
    for index in sorted(targets, key=lambda index: window[index] is None):
        left = _put(window, index, stack, stack.count)
        if left is None:
            return None
        stack = left
    return stack


def _shift(player: PlayerState, window: Window, index: int, button: int) -> None:
    first = window[index]
    while first and (held := window[index]) and held.name == first.name:
        attempts = (_spread(window, targets, held) for targets in window.shift_targets(index, held))
        left = next((left for left in attempts if left != held), held)
        if left == held:
            return
        _take(player, window, index, held, held.count - (left.count if left else 0))
        if left and index == window.preview:
            # As in the game, the part of a result that does not fit falls to the ground.
            player.throw(left)


def _swap(player: PlayerState, window: Window, index: int, button: int) -> None:
    if not 0 <= button < len(HOTBAR) and button != _OFF_HAND_BUTTON:
        return
    inventory = player.inventory
    slot = OFF_HAND if button == _OFF_HAND_BUTTON else HOTBAR[button]
    held, mine = window[index], inventory[slot]
    if mine is None:
        inventory[slot] = held and _take(player, window, index, held, held.count)
    elif mine.count <= window.room(index, mine):
        window[index], inventory[slot] = mine, held


def _clone(player: PlayerState, window: Window, index: int, button: int) -> None:
    held = window[index]
    if player.is_creative and player.cursor is None and held is not None:
        player.cursor = held.with_count(player.world.stack_size(held))


def _throw(player: PlayerState, window: Window, index: int, button: int) -> None:
    if player.cursor is None and (held := window[index]):
        player.throw(_take(player, window, index, held, held.count if button else 1))


def _gather(player: PlayerState, window: Window, index: int, button: int) -> None:
    cursor = player.cursor
    if cursor is None or window[index] is not None:
        return
    limit = player.world.stack_size(cursor)
    order = range(len(window.cells))[:: -1 if button else 1]
    alike = [
        (at, held)
        for at in order
        if at != window.preview and (held := window[at]) and held.stacks_with(cursor)
    ]
    for at, held in sorted(alike, key=lambda found: found[1].count == limit):
        if cursor.count < limit:
            cursor = cursor.with_count(
                cursor.count + _take(player, window, at, held, limit - cursor.count).count
            )
    player.cursor = cursor


def _drag(player: PlayerState, window: Window, index: int, button: int) -> None:
    stage, kind, cursor = button & 3, button >> 2 & 3, player.cursor
    slots, window.dragged = window.dragged, None
    if cursor is None:
        return
    if stage == 0 and slots is None and (kind < 2 or player.is_creative):
        window.dragged, window.drag_kind = [], kind
    elif stage == 1 and slots is not None and index >= 0:
        held = window[index]
        fits = window.room(index, cursor) and (held is None or held.stacks_with(cursor))
        enough = window.drag_kind == 2 or cursor.count > len(slots)
        window.dragged = [*slots, index] if fits and enough and index not in slots else slots
    elif stage == 2 and slots:
        _deal(player, window, slots, cursor)


def _deal(player: PlayerState, window: Window, slots: list[int], cursor: ItemStack) -> None:
    for index in slots:
        if window.drag_kind == 2:
            window[index] = cursor.with_count(window.room(index, cursor))
            player.cursor = None
        elif player.cursor is not None:
            player.cursor = _put(
                window, index, player.cursor, 1 if window.drag_kind else cursor.count // len(slots)
            )


_CLICKS: dict[ClickMode, Callable[[PlayerState, Window, int, int], None]] = {
    ClickMode.PICK_UP: _pick_up,
    ClickMode.SHIFT: _shift,
    ClickMode.SWAP: _swap,
    ClickMode.CLONE: _clone,
    ClickMode.THROW: _throw,
    ClickMode.GATHER: _gather,
}
