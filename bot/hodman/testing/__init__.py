"""For testing features without a real server, in simulated time."""

from hodman.testing.playground import Playground
from hodman.testing.replay import Replay

__all__ = ["Playground", "Replay"]
