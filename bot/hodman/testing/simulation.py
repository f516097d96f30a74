"""A practice server, a network and a clock, for bots to run on in simulated time."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Sequence
from random import Random
from typing import Any, TypeVar

from hodman.client.bot import Bot
from hodman.client.environment import Environment
from hodman.config import Settings
from hodman.runtime import TICK_SECONDS, Scope
from hodman.storage import Database
from hodman_features.practice import PracticeServer, Rules
from hodman_protocol.simulation import SimulatedClock, SimulatedNetwork
from hodman_protocol.versions import GameVersion

_Result = TypeVar("_Result")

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
        self._random = Random(seed)
        self.server.start()

    def environment(self, random: Random | None = None) -> Environment:
        return Environment(self.clock, self.network.connect, random=random or Random(self._random.random()))

    def new_bot(self, random: Random | None = None, **options: Any) -> Bot:
        """A bot that has not started. The options are `Bot`'s."""
        options.setdefault("database", self.database)
        return Bot(self.address, environment=self.environment(random), **options)

    def join(self, name: str = "Hodman", *, settings: Settings | None = None, **options: Any) -> Bot:
        """A bot that has spawned and has its chunks. It reads no hodman.toml."""
        bot = self.new_bot(name=name, settings=settings or Settings(), **options)
        bot.start()
        self.run(bot.spawned())
        self.wait(1)
        return bot

    def run(
        self, coroutine: Coroutine[Any, Any, _Result], timeout: float = 600, *, scope: Scope | None = None
    ) -> _Result:
        """Its result, or its error raised here."""
        fiber = (scope or Scope()).spawn(coroutine, on_error=lambda _: None)
        if not self.clock.run_until(lambda: fiber.done, timeout):
            fiber.cancel()
            raise TimeoutError(f"Not finished after {timeout:g} simulated seconds.")
        return fiber.result

    def wait(self, seconds: float) -> None:
        self.clock.advance(seconds)

    def until(self, predicate: Callable[[], object], timeout: float = 600) -> None:
        """Raises TimeoutError if it does not come true. It is asked once a tick."""
        deadline = self.clock.seconds() + timeout
        while not predicate():
            if self.clock.seconds() >= deadline:
                raise TimeoutError(f"Still not so after {timeout:g} simulated seconds.")
            self.wait(TICK_SECONDS)

    def reply_from(self, bot: Bot, heard: Callable[[], Sequence[str]], timeout: float) -> str:
        """Wait until `heard` has grown and the bot has no more to say. Gives the new lines."""
        before = len(heard())
        self.until(lambda: len(heard()) > before and not bot.chat.outbox.queued_replies, timeout)
        self.wait(2 * TICK_SECONDS)
        return "\n".join(heard()[before:])
