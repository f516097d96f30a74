"""Runs the page's commands as an owner's, and keeps the question that one of them asked."""

from __future__ import annotations

import secrets
from dataclasses import dataclass

from msgspec import Struct

from hodman import BlockPos, Bot, CommandError, JobQueue
from hodman.chat import PAGE
from hodman_features.web.messages import Messages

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

    @property
    def asked(self) -> Asked | None:
        asked = self._asked
        return asked if asked and asked.question is self._consent.question else None

    async def run(self, order: Order) -> Reply:
        if order.question is not None and (self.asked is None or self.asked.id != order.question):
            raise CommandError("That question has lapsed. Give the command again.")
        lines: list[str] = []
        self._messages.add("order", order.line)

        def show(line: str) -> None:
            lines.append(self._messages.add("reply", line).text)

        fiber = self._bot.chat.run_as(PAGE, order.line, show, order.at and order.at.floor_centre)
        if fiber is None:
            return Reply(lines, False)
        fiber.when_done(lambda: self._note_question(lines))
        if not await self._bot.runtime.until(lambda: fiber.done, _PATIENCE_SECONDS):
            return Reply(lines, None)
        has_asked = self.asked is not None and self.asked.text in lines
        return Reply(lines, fiber.error is None and fiber.result, has_asked)

    def _note_question(self, reply: list[str]) -> None:
        question = self._consent.question
        if reply and question and question.asked == PAGE and self.asked is None:
            self._asked = Asked(secrets.token_hex(8), reply[-1], question)
