"""A practice server, a network and a clock, for bots to run on in simulated time."""

from __future__ import annotations

from random import Random
from typing import Any

from hodman.client.bot import Bot
from hodman.client.environment import Environment
from hodman.storage import Database
from hodman_features.practice import PracticeServer, Rules
from hodman_protocol.simulation import SimulatedClock, SimulatedNetwork
from hodman_protocol.versions import GameVersion

# One way, as on a home network.
LATENCY_SECONDS = 0.005


class Simulation:
    """Its bots share `database`, so one that joins again finds what the last one stored."""

    def __init__(
        self,
        version: GameVersion,
        rules: Rules,
        *,
        latency: float = LATENCY_SECONDS,
        jitter: float = 0.0,
        seed: int = 0,
    ) -> None:
        self.version = version
        self.clock = SimulatedClock()
        self.network = SimulatedNetwork(self.clock, latency=latency, jitter=jitter, seed=seed)
        self.server = PracticeServer(version, self.clock, rules=rules, seed=seed)
        self.address = self.network.listen(self.server.factory)
        self.database = Database()
        self.server.start()

    def environment_with(self, random: Random) -> Environment:
        return Environment(self.clock, self.network.connect, random=random)

    def new_bot(self, random: Random, **options: Any) -> Bot:
        """A bot that has not started. The options are `Bot`'s."""
        options.setdefault("database", self.database)
        return Bot(self.address, environment=self.environment_with(random), **options)
