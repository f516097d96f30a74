"""The bots of one process, from their joining to their leaving."""

from __future__ import annotations

import logging
import math
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from hodman import Bot, Died, Disconnected, HodmanError, Spawned
from hodman.chat import Dispatcher
from hodman.client import run_reactor
from hodman.config import Settings
from hodman_features.builder import Build
from hodman_features.crew.roster import Roster
from hodman_features.crew.run import CrewRun
from hodman_features.jobs import Jobs
from hodman_features.supplies import Supplies
from hodman_features.survival import Survival

log = logging.getLogger(__name__)

_THROTTLED = re.compile(r"throttl|too (fast|quick)", re.IGNORECASE)


class _Helper(Bot):
    @property
    def server_key(self) -> str:
        """Where it died and what it has borrowed are its own affair."""
        return f"{super().server_key} {self.account.name.lower()}"


class Crew(Roster):
    """The leader hears and speaks for all. Its database must stay open until the crew stops."""

    def __init__(self, leader: Bot, helpers: Sequence[Settings]) -> None:
        super().__init__(leader, [_helper_of(leader, settings) for settings in helpers])
        for bot in self.bots:
            bot.session.take_turn = partial(self._take_turn, bot)
            bot.session.retries_first_join = bot is not leader
            bot.on(Spawned)(partial(self._note_arrival, bot))
            bot.on(Disconnected)(partial(self._note_farewell, bot))

    def run(self, main: Callable[[Bot], Awaitable[object]]) -> None:
        """Block until `main` ends, which is given the leader once that has spawned, or until Ctrl-C."""

        async def play() -> None:
            try:
                await self.start()
                await main(self.leader)
            finally:
                self.stop()

        run_reactor(self.runtime.clock, play(), self.stop)

    async def start(self) -> None:
        """Returns when the leader has spawned. The helpers follow, one at a time."""
        self.runtime.start()
        self.leader.start()
        if self.leader.is_stopped:
            await self.leader.stopped()
        if jobs := self.leader.feature(Jobs):
            jobs.crew = self
        for bot in self.bots[1:]:
            bot.start()
            bot.chat.dispatcher = Dispatcher(bot.world, bot.runtime.faults)
            if (own := bot.feature(Supplies)) and (leading := self.leader.feature(Supplies)):
                own.share_with(leading)
            self.scope.spawn(self._report_loss(bot))
            bot.on(Died)(partial(self._report_death, bot))
        await self.leader.spawned()

    def stop(self) -> None:
        self.scope.close()
        for bot in reversed(self.bots):
            bot.stop()
        self.runtime.stop()

    def take_on(self, build: Build) -> CrewRun:
        """The leader's job, as one for all."""
        return CrewRun(self, build)

    async def _take_turn(self, bot: Bot) -> None:
        await self.runtime.until(lambda: bot is self.leader or self.leader in self.joined, math.inf)
        await self.login_throttle.take_turn(first=bot is self.leader)

    def _note_arrival(self, bot: Bot, _event: Spawned) -> None:
        if bot is not self.leader and bot not in self.joined:
            log.info("%s has joined.", bot.me.name)
        self.joined.add(bot)
        self.farewells.pop(bot, None)

    def _note_farewell(self, bot: Bot, event: Disconnected) -> None:
        self.farewells[bot] = event.reason
        if event.will_retry:
            log.warning("%s is off the server.", bot.me.name)
        if _THROTTLED.search(event.reason):
            self.login_throttle.slow_down()

    async def _report_loss(self, bot: Bot) -> None:
        try:
            await bot.stopped()
        except HodmanError as error:
            self.farewells.setdefault(bot, str(error))
        said = f" ({self.farewells[bot].rstrip('.')})" if bot in self.farewells else ""
        self._tell_owners(f"{bot.me.name} is gone{said}. The rest of the crew carries on.")

    def _report_death(self, bot: Bot, death: Died) -> None:
        self._tell_owners(f"{bot.me.name} died at {death.position.block}.")

    def _tell_owners(self, news: str) -> None:
        log.warning("%s", news)
        if not self.leader.is_stopped:
            self.leader.chat.notify_owners(news)


def _helper_of(leader: Bot, settings: Settings) -> Bot:
    environment = replace(leader.environment, random=Random(leader.environment.random.random()))
    features = [kind for kind in (Supplies, Survival) if kind.name not in settings.features.disabled]
    return _Helper(
        leader.address,
        features=features,
        settings=settings,
        home=leader.home,
        database=leader.database,
        environment=environment,
    )
