"""Holding a shield up."""

from __future__ import annotations

from hodman import Bot, Vec3
from hodman.inventory import OFF_HAND
from hodman_protocol.geometry import Look
from hodman_protocol.messages import Action, Hand, PlayerAction, UseItem


def has_shield(bot: Bot) -> bool:
    held = bot.inventory.slots[OFF_HAND]
    return held is not None and held.name == "shield"


def raise_shield(bot: Bot, towards: Vec3) -> None:
    """It stops what comes from the front, after a quarter of a second. The legs stand still meanwhile."""
    me = bot.me
    me.turn(Look.towards(me.eye, towards))
    if not me.is_using_item:
        me.is_using_item = True
        bot.context.send(UseItem(bot.context.next_sequence(), me.look, Hand.OFF))


def lower_shield(bot: Bot) -> bool:
    """True if it was up, in which case no blow can follow in this tick."""
    was_up, bot.me.is_using_item = bot.me.is_using_item, False
    if was_up and bot.me.in_world:
        bot.context.send(PlayerAction(Action.RELEASE_ITEM))
    return was_up
