"""A strict Minecraft server to rehearse and test on, in simulated time or over a loopback socket."""

from hodman_features.practice.log import Entry, Log
from hodman_features.practice.player import Player
from hodman_features.practice.rules import ChatStyle, Faults, Rules
from hodman_features.practice.server import PracticeServer
from hodman_features.practice.visitor import Visitor

__all__ = ["ChatStyle", "Entry", "Faults", "Log", "Player", "PracticeServer", "Rules", "Visitor"]
