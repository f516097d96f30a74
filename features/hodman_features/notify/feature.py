"""Decides what an owner who is away should hear, and hears it once."""

from __future__ import annotations

import math
from concurrent.futures import wait

from hodman import (
    Bot,
    CommandError,
    Died,
    Disconnected,
    Feature,
    HodmanError,
    Joined,
    Notified,
    command,
    on,
)
from hodman.chat import is_lasting
from hodman.runtime import Scope
from hodman_features.notify.courier import Courier
from hodman_features.notify.services import Service
from hodman_features.notify.wording import fit_to_send, without_counts
from hodman_protocol.errors import UsageError

# A server that lets the bot in and drops it again is one outage.
_STEADY_SECONDS = 60.0
_TEST_SECONDS = 30.0
# How long the exit waits for what is under way: when the bot was told to stop, and when it had to.
_PARTING_SECONDS, _LAST_WORDS_SECONDS = 0.5, 4.0


class Notify(Feature):
    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._couriers: list[Courier] = []
        self._troubles: list[str] = []
        self._joined_at: float | None = None
        self._lost_at = -math.inf
        self._last_news = ""
        self._told_waits: set[str] = set()

    def start(self) -> None:
        for number, url in enumerate(self.bot.settings.notify.urls, 1):
            try:
                self._couriers.append(Courier(self.bot, Service(number, url)))
            except UsageError as error:
                if str(error) not in self._troubles:
                    self._troubles.append(str(error))
                    self.log.warning("%s", error)
        for courier in self._couriers:
            self.spawn(courier.run())
        if self._couriers:
            # The feature's own scope closes before the bot says why it stopped.
            Scope().spawn(self._see_out())

    @command
    async def notify_test(self) -> list[str]:
        """Send a notification to each address in the settings, and say how it went."""
        if not (self._couriers or self._troubles):
            raise CommandError("I have no address. Add urls under [notify] in hodman.toml, and restart me.")
        sent = {
            each.service.name: each.send_now("This is a test. I can reach you.") for each in self._couriers
        }
        await self.bot.runtime.until(lambda: all(each.done() for each in sent.values()), _TEST_SECONDS)
        outcomes = [
            f"Sent to {name}."
            if sending.done() and sending.result()
            else f"Not sent to {name}: it refused, or did not answer."
            for name, sending in sent.items()
        ]
        return [*outcomes, *self._troubles]

    @on(Notified)
    def _pass_on(self, news: Notified) -> None:
        self._last_news = news.text
        # The bot's own death is told from its event, which comes even where there is no owner to whisper to.
        if news.is_repeat or not is_lasting(news.text) or news.text.startswith("Died"):
            return
        if news.text.startswith("Waiting"):
            if (reason := without_counts(news.text)) in self._told_waits:
                return
            self._told_waits.add(reason)
        elif news.text.startswith(("Done", "Finished", "Stopped")):
            self._told_waits.clear()
        self._send(news.text)

    @on(Died)
    def _tell_of_death(self, death: Died) -> None:
        self._send(f"Died at {death.position.block}. {death.cause}".strip())

    @on(Joined)
    def _note_joining(self, _event: Joined) -> None:
        self._joined_at = self.bot.runtime.now

    @on(Disconnected)
    def _tell_of_loss(self, loss: Disconnected) -> None:
        now, joined_at = self.bot.runtime.now, self._joined_at
        if joined_at is None or not loss.will_retry:
            return
        is_first = self._lost_at == -math.inf
        if is_first or (self._lost_at < joined_at and now - joined_at >= _STEADY_SECONDS):
            self._send(f"Lost the connection: {loss.reason.rstrip('.')}. I keep trying to join again.")
        self._lost_at = now

    def _send(self, text: str) -> None:
        for courier in self._couriers:
            courier.add(fit_to_send(text, coordinates=self.bot.settings.notify.coordinates))

    async def _see_out(self) -> None:
        patience = _PARTING_SECONDS
        try:
            await self.bot.stopped()
        except HodmanError as error:
            # Whoever starts a bot that cannot join reads that in their terminal.
            if self._joined_at is not None:
                patience = _LAST_WORDS_SECONDS
                if not self._last_news.endswith(str(error)):
                    self._send(f"Stopped, and I am not coming back by myself. {error}")
        except Exception:
            # Whoever runs the bot reports it.
            self._send("Stopped by an error. My terminal has the details.")
        sendings = [
            each for courier in self._couriers for each in (courier.under_way, courier.send_the_rest())
        ]
        wait(filter(None, sendings), patience)
