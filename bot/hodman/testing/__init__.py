"""For testing features without a real server, in simulated time."""

from hodman.testing.playground import Playground
from hodman.testing.replay import Replay
from hodman.testing.simulation import LATENCY_SECONDS as LATENCY_SECONDS, Simulation as Simulation

# The other names above are for the built-in features, and may change.
__all__ = ["Playground", "Replay"]
