"""The lease, the legs and the hands: the only sender of a player's actions."""

from hodman.body.approaching import carry_out_nearby
from hodman.body.orders import Order, Outcome, Result
from hodman.body.picking_up import pick_up_drops

__all__ = ["Order", "Outcome", "Result", "carry_out_nearby", "pick_up_drops"]
