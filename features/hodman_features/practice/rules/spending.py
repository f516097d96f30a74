"""Using up the item in a hand."""

from dataclasses import replace

from hodman_features.practice.state.contents import shrunk
from hodman_features.practice.state.game import PlayerState
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import Hand


def spend(player: PlayerState, hand: Hand, *, leaving: str | ItemStack | None = None) -> None:
    """Use up one of the item in a hand, as a bucket of water leaves a bucket."""
    slot = player.slot_of(hand)
    stack = player.inventory[slot]
    if stack is None:
        return
    left = ItemStack(leaving) if isinstance(leaving, str) else leaving
    if player.is_creative:
        if left and left.name != "bucket" and not player.items()[left.name]:
            player.give(left)
    elif left and stack.count == 1:
        player.inventory[slot] = left
    else:
        player.inventory[slot] = shrunk(stack)
        if left:
            player.keep(left)


def wear(player: PlayerState, hand: Hand, amount: int = 1) -> None:
    wear_slot(player, player.slot_of(hand), amount)


def wear_slot(player: PlayerState, slot: int, amount: int) -> None:
    tool = player.inventory[slot]
    durability = player.world.registry.items[tool.name].durability if tool else 0
    if tool is None or not durability or player.is_creative:
        return
    if player.game.random.random() * (dict(tool.enchantments).get("unbreaking", 0) + 1) >= 1:
        return
    if tool.damage + amount < durability:
        player.inventory[slot] = replace(tool, damage=tool.damage + amount)
    else:
        player.inventory[slot] = None
        player.note("loss", player.position.block, reason=f"1 {tool.name} worn out")
