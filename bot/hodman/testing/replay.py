"""Feeding a recording to a bot."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from random import Random
from typing import Self, TypeVar

from hodman.client.bot import Bot
from hodman.client.environment import Environment
from hodman.config import Settings
from hodman.feature import Feature
from hodman.runtime import Fiber, Scope
from hodman.storage import Database
from hodman.tasks.body import Body
from hodman_protocol.recording import Captured, Mark, Playback, read_recording
from hodman_protocol.simulation import SimulatedClock
from hodman_protocol.wire.packets import Direction, Packet

_Result = TypeVar("_Result")

# A server's answer to one of these would make no sense to a bot that has not sent it yet.
_ACTIONS = ("block_place", "block_dig", "use_item", "window_click")
_PATIENCE_SECONDS = 2.0
_LAST_TICKS_SECONDS = 0.2
# Longer than the bot waits for a silent server, so no more of a gap can matter.
_LONGEST_GAP_SECONDS = 60.0


class Replay:
    """A bot whose server is the recording at `path`. Time passes only inside the `play_` methods.

    The recording does not react: the bot hears what was heard then, whatever it does now.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        features: Iterable[type[Feature]] = (),
        owners: Iterable[str] = (),
    ) -> None:
        recording = read_recording(path)
        self._entries = iter(recording)
        self._playback = Playback(recording.version)
        self._clock = SimulatedClock()
        self._database = Database()
        self._played_seconds = 0.0
        self._driven: list[Fiber[object]] = []
        self._recorded: Counter[str] = Counter()
        # How many packets of each name the bot has sent. The names are unstable, as in `Bot.on_packet`.
        self.sent: Counter[str] = Counter()
        settings = Settings()
        settings.server.reconnect = False
        settings.server.accept_code_of_conduct = True
        self.bot = Bot(
            "recording.invalid",
            name=recording.player,
            game_version=recording.version.name,
            owners=owners,
            features=features,
            settings=settings,
            database=self._database,
            environment=Environment(self._clock, self._playback.connect, random=Random(0)),
        )
        self.bot.on_packet(self._count)
        self.bot.start()
        self._clock.run_until(lambda: self._playback.is_open, _PATIENCE_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def play_until(self, moment: str | Callable[[], object]) -> None:
        """Play up to a mark, such as "spawned", or until a function gives something true.

        Raises LookupError if the recording ends first.
        """
        while not (callable(moment) and moment()):
            entry = self._play_next()
            if entry is None:
                raise LookupError(f"The recording ended before {moment!r}.")
            if isinstance(entry, Mark) and entry.name == moment:
                return

    def play_to_end(self) -> None:
        """Play the rest. The bot stays in its world, unless the recording has it kicked."""
        while self._play_next() is not None:
            pass
        self._clock.advance(_LAST_TICKS_SECONDS)
        self._playback.settle()

    def drive(self, action: Callable[[Body], Awaitable[_Result]]) -> Fiber[_Result]:
        """Start `action(body)` with the lease. The task has `done`, `result` and `error` once played."""

        async def with_body() -> _Result:
            async with self.bot.control() as body:
                return await action(body)

        task = Scope().spawn(with_body(), on_error=lambda _: None)
        self._driven.append(task)  # type: ignore[arg-type]
        return task

    def close(self) -> None:
        for task in self._driven:
            task.cancel()
        self.bot.stop()
        self._playback.settle()
        self._database.close()
        self._entries = iter(())

    def _count(self, packet: Packet) -> None:
        if packet.direction is Direction.TO_SERVER:
            self.sent[packet.name] += 1

    def _play_next(self) -> Captured | Mark | None:
        entry = next(self._entries, None)
        if entry is None:
            return None
        gap = entry.seconds - self._played_seconds
        self._played_seconds = max(self._played_seconds, entry.seconds)
        if gap > 0 and not self.bot.is_stopped:
            self._clock.advance(min(gap, _LONGEST_GAP_SECONDS))
        if isinstance(entry, Captured):
            if entry.packet.direction is Direction.TO_SERVER and entry.packet.name in _ACTIONS:
                self._wait_for_action(entry.packet.name)
            self._playback.play(entry)
        return entry

    def _wait_for_action(self, name: str) -> None:
        self._recorded[name] += 1
        self._clock.run_until(
            lambda: self.sent[name] >= self._recorded[name] or all(task.done for task in self._driven),
            _PATIENCE_SECONDS,
        )
