"""One holder of the body at a time."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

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
    scope: Scope = field(default_factory=Scope)
    lost: LeaseLost | None = None
    doing: str = ""


class Lease:
    def __init__(self, runtime: Runtime, me: Me, reset_body: Callable[[], None]) -> None:
        self.holder: Claim | None = None
        self._runtime = runtime
        self._me = me
        self._reset_body = reset_body
        self._waiting: list[Claim] = []

    @property
    def doing(self) -> str:
        """What has the body, to follow "I am". Empty if nothing has, or a job that speaks for itself."""
        return self.holder.doing or _DOING.get(self.holder.priority, "") if self.holder else ""

    def announce(self, doing: str) -> None:
        """For the holder to call."""
        if self.holder is not None:
            self.holder.doing = doing

    @asynccontextmanager
    async def hold(self, priority: Priority) -> AsyncIterator[Claim]:
        fiber = current_fiber()
        if self.holder is not None and self.holder.fiber is fiber:
            yield self.holder
            return
        claim = Claim(priority, fiber)
        await self._take(claim)
        try:
            yield claim
        finally:
            if claim.lost is not None:
                fiber.withdraw(claim.lost)
            if self.holder is claim:
                self._end(claim, LeaseLost("the block that held the body has ended"))

    def revoke(self, reason: str) -> None:
        """Stop the body, and raise LeaseLost in whoever holds it."""
        claim = self.holder
        if claim is None:
            self._reset_body()
            return
        lost = LeaseLost(reason)
        claim.fiber.interrupt(lost, first=lambda: self._end(claim, lost))

    async def _take(self, claim: Claim) -> None:
        self._waiting.append(claim)
        try:
            while not self._may_take(claim):
                await self._runtime.ticks()
            # While this claim still waits, a holder that asks again at once is put behind it.
            while self.holder is not None:
                self.revoke(_TAKEN_BY[claim.priority])
        finally:
            self._waiting.remove(claim)
        self.holder = claim

    def _may_take(self, claim: Claim) -> bool:
        if not self._me.in_world or claim is not max(self._waiting, key=lambda each: each.priority):
            return False
        if self.holder is None or claim.priority > self.holder.priority:
            return True
        return claim.priority is self.holder.priority is Priority.COMMAND

    def _end(self, claim: Claim, lost: LeaseLost) -> None:
        self.holder = None
        claim.lost = lost
        claim.scope.close()
        self._reset_body()
