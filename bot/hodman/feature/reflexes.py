"""Reflexes: a condition that is asked every tick, and a task that takes the body when it holds."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from hodman.body.lease import Priority
from hodman.chat.commands import marked_methods
from hodman.feature.base import Feature
from hodman.runtime import LeaseLost, Phase, Runtime
from hodman.tasks.body import Body

_Function = TypeVar("_Function", bound=Callable[..., Awaitable[Any]])

_MARK = "_hodman_reflex"
# So that one which keeps failing leaves the body to the others.
_REST_SECONDS = 10.0


def reflex(
    *, urgency: int, when: Callable[[Any], object], notice: float = 0
) -> Callable[[_Function], _Function]:
    """Have `await method(body)` called while `when(feature)` holds. It interrupts a less urgent reflex.

    One that gives `notice` waits for commands and other reflexes, and up to so many seconds for a job to
    come to a halt.
    """
    if not isinstance(urgency, int) or not callable(when) or inspect.iscoroutinefunction(when):
        raise TypeError("@reflex takes a whole number and a plain function: @reflex(urgency=50, when=test)")

    def mark(function: _Function) -> _Function:
        setattr(function, _MARK, (urgency, when, notice))
        return function

    return mark


@dataclass(eq=False)
class _Reflex:
    feature: Feature
    task: Callable[[Body], Awaitable[object]]
    urgency: int
    when: Callable[[Feature], object]
    notice: float
    rests_until: float = 0.0
    due_since: float | None = None


class Reflexes:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._ranked: list[_Reflex] = []
        runtime.every_tick(Phase.EVENTS, self._start_the_most_urgent)

    def add(self, feature: Feature) -> None:
        added = [_Reflex(feature, task, *getattr(task, _MARK)) for task in marked_methods(feature, _MARK)]
        self._ranked = sorted([*self._ranked, *added], key=lambda each: -each.urgency)

    def _start_the_most_urgent(self) -> None:
        if due := next(filter(self._is_due, self._ranked), None):
            due.feature.spawn(self._run(due))

    def _is_due(self, each: _Reflex) -> bool:
        if each.feature.scope.closed or self._runtime.now < each.rests_until:
            return False
        try:
            is_due = each.feature.bot.lease.is_open_to(Priority.REFLEX, each.urgency) and bool(
                each.when(each.feature)
            )
        except Exception as error:
            self._rest(each, error)
            return False
        if not is_due:
            each.due_since = None
        return is_due and (not each.notice or self._has_given_notice(each))

    def _has_given_notice(self, each: _Reflex) -> bool:
        lease, now = each.feature.bot.lease, self._runtime.now
        if lease.holder is None:
            return True
        if lease.holder.priority is not Priority.JOB:
            each.due_since = None
            return False
        lease.ask()
        each.due_since = now if each.due_since is None else each.due_since
        return lease.holder.status.wait is not None or now - each.due_since >= each.notice

    async def _run(self, each: _Reflex) -> None:
        bot = each.feature.bot
        try:
            with suppress(LeaseLost):
                async with bot.lease.hold(Priority.REFLEX, urgency=each.urgency) as claim:
                    await each.task(Body(bot, claim))
        except Exception as error:
            self._rest(each, error)

    def _rest(self, each: _Reflex, error: Exception) -> None:
        each.rests_until = self._runtime.now + _REST_SECONDS
        self._runtime.faults.report(f"The feature {each.feature.name}", error)
