"""The lease, the legs and the hands: the only sender of a player's actions."""

from hodman.body.approaching import carry_out_nearby
from hodman.body.drops import IN_VIEW
from hodman.body.handing_back import hand_back, is_safe_for_a_drop, is_under_a_roof
from hodman.body.journey import Journey
from hodman.body.orders import CannotPlace, Order, Outcome, OutOfReach, Result, Upcoming
from hodman.body.picking_up import (
    cells_touching,
    has_room_for,
    is_sunk,
    is_within_pick_up,
    next_heap,
    pick_up_drops,
    room_for,
)
from hodman.body.sightings import Own
from hodman.body.status import Step
from hodman.body.windows import CannotOpen

__all__ = [
    "IN_VIEW",
    "CannotOpen",
    "CannotPlace",
    "Journey",
    "Order",
    "OutOfReach",
    "Outcome",
    "Own",
    "Result",
    "Step",
    "Upcoming",
    "carry_out_nearby",
    "cells_touching",
    "hand_back",
    "has_room_for",
    "is_safe_for_a_drop",
    "is_sunk",
    "is_under_a_roof",
    "is_within_pick_up",
    "next_heap",
    "pick_up_drops",
    "room_for",
]
