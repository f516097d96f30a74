"""For testing features without a server: a recorded connection, replayed into a bot in simulated time."""

from hodman.testing.replay import Replay

__all__ = ["Replay"]
