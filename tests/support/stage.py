"""A practice server and its bots, in simulated time."""

from random import Random

from hodman import Priority
from hodman.config import Settings
from hodman.runtime import Scope
from hodman.testing.simulation import Simulation
from hodman_features.practice import Rules
from hodman_protocol.versions import version_named


class Stage(Simulation):
    """`latency` is one way."""

    def __init__(self, version="1.21.11", *, rules=None, seed=0, **network):
        super().__init__(version_named(version), rules or Rules(), seed=seed, **network)
        self._random = Random(seed)

    @property
    def world(self):
        return self.server.world

    def environment(self):
        return self.environment_with(Random(self._random.random()))

    def make_bot(self, name="Hodman", *, settings=None, **options):
        """A bot that has not started."""
        random = Random(self._random.random())
        return self.new_bot(random, name=name, settings=settings or Settings(), **options)

    def join(self, name="Hodman", **options):
        """A bot that has spawned and has its chunks. The options are Bot's: features, owners, settings."""
        bot = self.make_bot(name, **options)
        bot.start()
        self.run(bot.spawned())
        self.wait(1)
        return bot

    def run(self, coroutine, timeout=600):
        """Its result, or its error raised here."""
        task = Scope().spawn(coroutine, on_error=lambda _: None)
        if not self.clock.run_until(lambda: task.done, timeout):
            task.cancel()
            raise TimeoutError(f"Not finished after {timeout} simulated seconds.")
        return task.result

    def drive(self, bot, action, timeout=600):
        """Run `await action(body)` with the lease."""

        async def with_body():
            async with bot.control(Priority.COMMAND) as body:
                return await action(body)

        return self.run(with_body(), timeout)

    def wait(self, seconds):
        self.clock.advance(seconds)

    def until(self, predicate, timeout=600):
        """Fails if it does not come true. It is asked once a tick."""
        deadline = self.clock.seconds() + timeout
        while not predicate():
            assert self.clock.seconds() < deadline, f"Still not so after {timeout} simulated seconds."
            self.clock.advance(0.05)
