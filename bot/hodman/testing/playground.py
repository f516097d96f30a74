"""A bot with your features on the practice server, in simulated time."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Mapping
from random import Random
from typing import Any, TypeVar

from hodman.config import Settings
from hodman.feature import Feature
from hodman.runtime import TICK_SECONDS
from hodman.testing.simulation import Simulation
from hodman_features.practice import Rules
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.messages import GameMode
from hodman_protocol.versions import NEWEST, version_named

_Result = TypeVar("_Result")

OWNER = "Owner"


class Playground:
    """Flat grass whose first free layer is y=64, with the bot at 0 64 0 and its owner, `Owner`, nearby.

    Time passes only inside these methods, so a test never sleeps and runs the same way each time.
    """

    def __init__(
        self,
        *features: type[Feature],
        game_version: str = NEWEST.name,
        survival: bool = False,
        plugin_settings: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> None:
        rules = Rules(game_mode=GameMode.SURVIVAL if survival else GameMode.CREATIVE)
        simulation = Simulation(version_named(game_version), rules)
        self._clock, self._server = simulation.clock, simulation.server
        self._owner = self._server.add_visitor(OWNER)
        settings = Settings(plugins={name: dict(table) for name, table in (plugin_settings or {}).items()})
        self.bot = simulation.new_bot(Random(0), owners=[OWNER], features=features, settings=settings)
        self.bot.start()
        self.run(self.bot.spawned())
        self.wait(1)

    @property
    def heard(self) -> list[str]:
        """All that the owner has heard from the bot, whispered or aloud."""
        return [line.text for line in self._owner.heard if line.sender == self.bot.me.name]

    def ask(self, command: str, *, timeout: float = 60) -> str:
        """Whisper as the owner, and return the reply, a line for each message."""
        before = len(self.heard)
        self._owner.whisper(self.bot.me.name, command)
        self.until(
            lambda: len(self.heard) > before and not self.bot.chat.outbox.queued_replies, timeout=timeout
        )
        self.wait(2 * TICK_SECONDS)
        return "\n".join(self.heard[before:])

    def say(self, text: str) -> None:
        """Speak in public as the owner."""
        self._owner.say(text)

    def move_owner(self, position: Vec3) -> None:
        self._owner.move(Vec3(*position))
        self.wait(4 * TICK_SECONDS)

    def block_at(self, position: BlockPos) -> BlockState:
        """As the server has it, whatever the bot believes."""
        return self._server.world.block_at(BlockPos(*position))

    def set_block(self, position: BlockPos, block: BlockState | str) -> None:
        self._server.update_block(BlockPos(*position), block)
        self.wait(4 * TICK_SECONDS)

    def give(self, item: str, count: int = 1) -> None:
        self._server.player(self.bot.me.name).give(item, count)
        self.wait(4 * TICK_SECONDS)

    def wait(self, seconds: float) -> None:
        self._clock.advance(seconds)

    def until(self, predicate: Callable[[], object], *, timeout: float = 60) -> None:
        """Raises TimeoutError if it does not come true."""
        if not self._clock.run_until(predicate, timeout):
            raise TimeoutError(f"Still not so after {timeout:g} simulated seconds.")

    def run(self, coroutine: Coroutine[Any, Any, _Result], *, timeout: float = 600) -> _Result:
        """Run it as a task of the bot's. Its result is returned, or its error raised."""
        task = self.bot.scope.spawn(coroutine, on_error=lambda _: None)
        self.until(lambda: task.done, timeout=timeout)
        return task.result
