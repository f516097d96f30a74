"""A practice server and its bots, in simulated time."""

from hodman import Priority
from hodman.config import Settings
from hodman.testing.simulation import Simulation
from hodman_features.practice import Rules
from hodman_protocol.versions import version_named


class Stage(Simulation):
    """`latency` is one way."""

    def __init__(self, version="1.21.11", *, rules=None, seed=0, **network):
        super().__init__(version_named(version), rules or Rules(), seed=seed, **network)

    @property
    def world(self):
        return self.server.world

    def make_bot(self, name="Hodman", *, settings=None, **options):
        """A bot that has not started."""
        return self.new_bot(name=name, settings=settings or Settings(), **options)

    def drive(self, bot, action, timeout=600):
        """Run `await action(body)` with the lease."""

        async def with_body():
            async with bot.control(Priority.COMMAND) as body:
                return await action(body)

        return self.run(with_body(), timeout)
