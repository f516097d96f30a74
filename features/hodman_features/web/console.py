"""Runs the page's commands as an owner's, and keeps the question that one of them asked."""

from __future__ import annotations

import secrets
from dataclasses import dataclass

from msgspec import Struct

from hodman import BlockPos, Bot, CommandError, JobQueue
from hodman.chat import PAGE
from hodman.runtime import Fiber
from hodman_features.web.messages import Messages

MOST_RUNNING = 8
# The rest of a longer command's reply comes among the messages.
_PATIENCE_SECONDS = 10.0


class Order(Struct):
    line: str
    # The question that this answers. Another page may have asked a new one meanwhile.
    question: str | None = None
    # The spot on the map that `here` means, if not where the bot stands.
    at: BlockPos | None = None


class Reply(Struct, rename="camel"):
    lines: list[str]
    # None while it still runs.
    went_through: bool | None
    has_asked: bool = False


@dataclass(frozen=True)
class Asked:
    id: str
    text: str
    question: object


class Console:
    def __init__(self, bot: Bot, queue: JobQueue, messages: Messages) -> None:
        self._bot, self._consent, self._messages = bot, queue.consent, messages
        self._asked: Asked | None = None
        self._running: set[Fiber[bool]] = set()
        urgent = (each for each in bot.chat.dispatcher.commands if each.urgent)
        self._urgent = {name for each in urgent for name in (each.name, *each.aliases)}

    @property
    def asked(self) -> Asked | None:
        asked = self._asked
        return asked if asked and asked.question is self._consent.question else None

    async def run(self, order: Order) -> Reply:
        if order.question is not None and (self.asked is None or self.asked.id != order.question):
            raise CommandError("That question has lapsed. Give the command again.")
        if len(self._running) >= MOST_RUNNING and order.line.strip().lower() not in self._urgent:
            raise CommandError("I am still at work on your last commands. Wait, or say: stop")
        lines: list[str] = []
        self._messages.add("order", order.line)

        def show(line: str) -> None:
            lines.append(self._messages.add("reply", line).text)

        fiber = self._bot.chat.run_as(PAGE, order.line, show, order.at and order.at.floor_centre)
        if fiber is None:
            return Reply(lines, False)
        self._running.add(fiber)
        fiber.when_done(lambda: self._running.remove(fiber))
        fiber.when_done(lambda: self._note_question(lines))
        if not await self._bot.runtime.until(lambda: fiber.done, _PATIENCE_SECONDS):
            return Reply(lines, None)
        has_asked = self.asked is not None and self.asked.text in lines
        return Reply(lines, fiber.error is None and fiber.result, has_asked)

    def _note_question(self, reply: list[str]) -> None:
        question = self._consent.question
        if reply and question and question.asked == PAGE and self.asked is None:
            self._asked = Asked(secrets.token_hex(8), reply[-1], question)
