"""Carries news to one service, in order. Each has its own, so one that is down holds up no other."""

from __future__ import annotations

import logging
import math
from collections import deque
from concurrent.futures import Future

from hodman import Bot
from hodman_features.notify.services import Service

log = logging.getLogger(__name__)

# A lost connection is often the computer's own, and then the news of it can only go later.
_RETRY_SECONDS = (30.0, 120.0, 600.0, 1800.0)
_MOST_WAITING = 20


class Courier:
    def __init__(self, bot: Bot, service: Service) -> None:
        self.service = service
        self._bot = bot
        self._waiting: deque[str] = deque(maxlen=_MOST_WAITING)
        self.under_way: Future[bool] | None = None

    def add(self, text: str) -> None:
        self._waiting.append(text)

    def send_now(self, text: str) -> Future[bool]:
        return self.service.send(self._bot.me.name, text)

    def send_the_rest(self) -> Future[bool] | None:
        """As one message, since the bot is stopping."""
        text = "\n".join(self._waiting)
        self._waiting.clear()
        return self.send_now(text) if text else None

    async def run(self) -> None:
        while True:
            await self._bot.runtime.until(lambda: self._waiting, math.inf)
            await self._deliver(self._waiting.popleft())

    async def _deliver(self, text: str) -> None:
        for pause in (*_RETRY_SECONDS, None):
            self.under_way = sending = self.send_now(text)
            await self._bot.runtime.until(sending.done, math.inf)
            if sending.result():
                return
            if pause is None:
                log.warning("I gave up on a notification to %s.", self.service.name)
                return
            log.warning("A notification to %s failed. Trying again in %.0f s.", self.service.name, pause)
            await self._bot.sleep(pause)
