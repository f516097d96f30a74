"""A client's dealings with its items: slots, windows, throwing and picking up."""

from hodman_features.practice.rules import clicking, opening, vitals
from hodman_features.practice.rules.blocks import hoppers
from hodman_features.practice.state.contents import shrunk
from hodman_features.practice.state.entities import drops_in
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.log import Refused
from hodman_features.practice.state.shapes import grown, overlaps
from hodman_features.practice.state.windows.marking import Anvil
from hodman_features.practice.state.windows.stations import Crafter
from hodman_features.practice.state.windows.window import HOTBAR, OFF_HAND
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import (
    Action,
    ClickButton,
    ClickWindow,
    CloseWindow,
    GameMode,
    Hand,
    ItemCollected,
    NameItem,
    SelectSlot,
    SetCreativeSlot,
    ToggleSlot,
)


def select(player: PlayerState, message: SelectSlot) -> None:
    if not 0 <= message.slot < len(HOTBAR):
        raise Refused("no such slot")
    player.held_slot = message.slot


def conjure(player: PlayerState, message: SetCreativeSlot) -> None:
    stack = message.stack
    if not player.is_creative:
        raise Refused("game mode")
    if stack and (
        stack.name not in player.world.registry.items or stack.count > player.world.stack_size(stack)
    ):
        raise Refused("bad stack")
    _check_allowed(player, stack)
    if message.slot < 0 and stack:
        player.throw(stack)
    elif 1 <= message.slot <= OFF_HAND:
        player.inventory[message.slot] = stack
        if not player.game.quirks.echoes_creative_slot:
            player.own_window.remote[message.slot] = stack
        player.window.send_changes()
    else:
        raise Refused("no such slot")


def click(player: PlayerState, message: ClickWindow) -> None:
    if not opening.is_in_reach(player):
        raise Refused("window out of reach")
    if message.window_id == player.window.window_id and 0 <= message.slot < len(player.window.cells):
        _check_allowed(player, player.window[message.slot])
    clicking.click(player, player.window, message)
    _tell_comparators(player)


def toggle(player: PlayerState, message: ToggleSlot) -> None:
    if message.window_id != player.window.window_id or not isinstance(player.window, Crafter):
        raise Refused("window not open")
    player.window.toggle(message.slot, message.enabled)
    _tell_comparators(player)


def press(player: PlayerState, message: ClickButton) -> None:
    if message.window_id != player.window.window_id:
        raise Refused("window not open")
    player.window.press(message.button)
    player.window.refresh()
    player.window.send_changes()
    _tell_comparators(player)


def name(player: PlayerState, message: NameItem) -> None:
    if not isinstance(player.window, Anvil):
        raise Refused("window not open")
    player.window.type_name(message.text)
    player.window.send_changes()


def close(player: PlayerState, message: CloseWindow) -> None:
    opening.close(player, tell=False)


def handle_held(player: PlayerState, action: Action) -> None:
    slot, inventory = player.slot_of(Hand.MAIN), player.inventory
    held = inventory[slot]
    vitals.stop_meal(player)
    if action is Action.SWAP_HANDS:
        inventory[slot], inventory[OFF_HAND] = inventory[OFF_HAND], held
    elif action is not Action.RELEASE_ITEM and held is not None:
        count = held.count if action is Action.DROP_STACK else 1
        player.throw(held.with_count(count))
        # The client has already taken it out of its own slot.
        inventory[slot] = player.own_window.remote[slot] = shrunk(held, count)


def tick(player: PlayerState) -> None:
    if player.window is not player.own_window and not opening.is_in_reach(player):
        opening.close(player)
    if len(player.level.entities) > 1 and player.health > 0 and player.game_mode is not GameMode.SPECTATOR:
        _pick_up(player)
    player.window.send_changes()


def _tell_comparators(player: PlayerState) -> None:
    for position in player.window.read_at:
        player.level.schedule(position, 1, hoppers.notice)


def _check_allowed(player: PlayerState, stack: ItemStack | None) -> None:
    if stack and stack.name in player.game.rules.banned_items:
        player.window.send_all()
        raise Refused("banned item")


def _pick_up(player: PlayerState) -> None:
    near = grown(player.bounds, 1.0, 0.5)
    for drop in drops_in(player.level):
        if drop.ready_at > player.game.ticks or not overlaps(near, drop.bounds):
            continue
        if taken := drop.shrink_to(player.give(drop.stack)):
            player.note("pickup", drop.position.block, reason=f"{taken} {drop.stack.name}")
            for onlooker in player.game.online:
                if onlooker.level is player.level:
                    onlooker.send(ItemCollected(drop.entity_id, player.entity_id, taken))
