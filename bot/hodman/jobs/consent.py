"""Nothing is broken without a `yes`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from hodman.chat.caller import Caller, CommandError

ANSWER_SECONDS = 60.0
_NOTHING = "There is nothing to answer."


@dataclass(frozen=True)
class Question:
    asked: str
    at: float
    act: Callable[[], str]
    after_no: str = ""


class Consent:
    """One open question. It is for whoever was asked, and lapses after a minute or any change."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._question: Question | None = None
        self._lapsed = _NOTHING

    @property
    def question(self) -> Question | None:
        """The one that can still be answered."""
        question = self._question
        return question if question and self._now() - question.at <= ANSWER_SECONDS else None

    def ask(self, caller: Caller, act: Callable[[], str], *, after_no: str = "") -> None:
        self._question = Question(caller.name, self._now(), act, after_no)

    def withdraw(self) -> None:
        if self._question is not None:
            self._question, self._lapsed = None, "Things have changed since I asked. Give the command again."

    def answer(self, caller: Caller, *, agrees: bool) -> str:
        question = self._question
        if question is None:
            why, self._lapsed = self._lapsed, _NOTHING
            raise CommandError(why)
        if question.asked != caller.name:
            raise CommandError(f"I asked {question.asked}, so only they can answer.")
        self._question, self._lapsed = None, _NOTHING
        if not agrees:
            return f"All right. Nothing was touched. {question.after_no}".rstrip()
        if self._now() - question.at > ANSWER_SECONDS:
            raise CommandError("That was over a minute ago. Give the command again.")
        return question.act()
