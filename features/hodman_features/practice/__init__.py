"""A strict Minecraft server to rehearse and test on, in simulated time or over a loopback socket."""

from hodman_features.practice.connection.session import Session as Session
from hodman_features.practice.players import Player, Visitor
from hodman_features.practice.server import PracticeServer
from hodman_features.practice.state.contents import count_items as count_items
from hodman_features.practice.state.entities import Hanging as Hanging
from hodman_features.practice.state.furniture import Stand as Stand, Vehicle as Vehicle
from hodman_features.practice.state.log import Entry, Log
from hodman_features.practice.state.setup import ChatStyle, Faults, Rules
from hodman_features.practice.state.terrain import Column as Column
from hodman_features.practice.state.world import World as World

# The other names above are for the built-in features, and may change.
__all__ = ["ChatStyle", "Entry", "Faults", "Log", "Player", "PracticeServer", "Rules", "Visitor"]
