"""One holder of the body at a time."""

from __future__ import annotations

import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from hodman.body.status import Status
from hodman.runtime import Fiber, LeaseLost, Runtime, Scope, current_fiber
from hodman.world import Me


class Priority(IntEnum):
    """A higher one takes the body from a lower one. A command also takes it from an earlier command."""

    JOB = 1
    COMMAND = 2
    REFLEX = 3
    OWNER = 4


_TAKEN_BY = {
    Priority.COMMAND: "a command came",
    Priority.REFLEX: "I had to look after myself",
    Priority.OWNER: "my owner took over",
}
_DOING = {
    Priority.COMMAND: "carrying out a command",
    Priority.REFLEX: "looking after myself",
    Priority.OWNER: "being steered by my owner",
}


@dataclass(eq=False)
class Claim:
    priority: Priority
    fiber: Fiber[Any]
    # Ranks one reflex against another. A claim without it neither interrupts a reflex nor is interrupted.
    urgency: int | None = None
    status: Status = field(default_factory=Status)
    scope: Scope = field(default_factory=Scope)
    lost: LeaseLost | None = None


class Lease:
    def __init__(self, runtime: Runtime, me: Me, reset_body: Callable[[], None]) -> None:
        self.holder: Claim | None = None
        self._runtime = runtime
        self._me = me
        self._reset_body = reset_body
        self._waiting: list[Claim] = []
        self._asked_at = -math.inf

    @property
    def is_asked_for(self) -> bool:
        """Whether a reflex that gives notice is waiting for the body."""
        return self._runtime.tick - self._asked_at <= 1

    @property
    def has_a_command_waiting(self) -> bool:
        return any(each.priority is Priority.COMMAND for each in self._waiting)

    def ask(self) -> None:
        """It holds for a tick."""
        self._asked_at = self._runtime.tick

    @property
    def doing(self) -> str:
        """What has the body, to follow "I am". Empty if nothing has, or a job that names no step."""
        holder = self.holder
        if holder is None:
            return ""
        return str(holder.status) or _DOING.get(holder.priority, "")

    @asynccontextmanager
    async def hold(
        self, priority: Priority, *, urgency: int | None = None, status: Status | None = None
    ) -> AsyncIterator[Claim]:
        fiber = current_fiber()
        if self.holder is not None and self.holder.fiber is fiber:
            yield self.holder
            return
        claim = Claim(priority, fiber, urgency, status or Status())
        await self._take(claim)
        try:
            yield claim
        finally:
            if claim.lost is not None:
                fiber.withdraw(claim.lost)
            if self.holder is claim:
                self._end(claim, LeaseLost("the block that held the body has ended"))

    def is_open_to(self, priority: Priority, urgency: int | None = None) -> bool:
        """Whether such a claim would get the body at once."""
        return self._can_displace(priority, urgency) and all(
            each.priority < priority for each in self._waiting
        )

    def revoke(self, reason: str, *, for_good: bool = False) -> None:
        """Stop the body, and raise LeaseLost in whoever holds it."""
        claim = self.holder
        if claim is None:
            self._reset_body()
            return
        lost = LeaseLost(reason, for_good=for_good)
        claim.fiber.interrupt(lost, first=lambda: self._end(claim, lost))

    async def _take(self, claim: Claim) -> None:
        self._waiting.append(claim)
        try:
            while not self._may_take(claim):
                await self._runtime.ticks()
            # While this claim still waits, a holder that asks again at once is put behind it.
            while self.holder is not None:
                self.revoke(
                    _TAKEN_BY[claim.priority],
                    for_good=self.holder.priority is claim.priority is Priority.COMMAND,
                )
        finally:
            self._waiting.remove(claim)
        self.holder = claim

    def _may_take(self, claim: Claim) -> bool:
        is_first = claim is max(self._waiting, key=lambda each: each.priority)
        return is_first and self._can_displace(claim.priority, claim.urgency)

    def _can_displace(self, priority: Priority, urgency: int | None) -> bool:
        holder = self.holder
        if not self._me.in_world:
            return False
        if holder is None or priority is not holder.priority:
            return holder is None or priority > holder.priority
        if urgency is not None and holder.urgency is not None:
            return urgency > holder.urgency
        return priority is Priority.COMMAND

    def _end(self, claim: Claim, lost: LeaseLost) -> None:
        self.holder = None
        claim.lost = lost
        claim.scope.close()
        self._reset_body()
