"""The class that a kind of job extends."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, Protocol, TypeAlias

import msgspec

from hodman.body.status import NeedItems, Status, Step
from hodman.client.bot import Bot
from hodman.runtime import Interrupted
from hodman.tasks.body import Body
from hodman.tasks.ledger import Ledger
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box

KINDS: dict[str, type[Job]] = {}


class Summarised(Protocol):
    def summary(self) -> str: ...


# A job's last message. One that begins with Waiting or Stopped leaves the job paused.
Result: TypeAlias = str | Summarised | None


class Displaced(Interrupted):
    """The bot is no longer in the job's world."""


@dataclass(frozen=True)
class Check:
    """What a job needs, and the blocks that it would break."""

    needs: Mapping[str, int] = field(default_factory=dict)
    breaks: Mapping[BlockPos, BlockState] = field(default_factory=dict)


@dataclass(frozen=True)
class Activity:
    """What a job is doing at this moment: its steps, outermost first, and a sentence on why it waits."""

    steps: tuple[Step, ...] = ()
    waits_for: str = ""
    needs: Mapping[str, int] = field(default_factory=dict)
    advice: str = ""


@dataclass(frozen=True)
class JobRun:
    """What the queue hands a job for one go at it."""

    id: int
    bot: Bot
    ledger: Ledger
    why_not_here: Callable[[], str | None]
    status: Status = field(default_factory=Status)


class Job(msgspec.Struct):
    """A request for a task, never its progress. Its fields are stored as JSON, so give new ones defaults."""

    # What it is stored under. By default, the class's module and name.
    kind: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if "kind" not in vars(cls):
            cls.kind = f"{cls.__module__}.{cls.__name__}"
        KINDS[cls.kind] = cls

    @property
    def title(self) -> str:
        return type(self).__name__.lower()

    @property
    def site(self) -> Box | None:
        """Where it works: by default, its field `area`. Jobs whose sites touch keep their order."""
        area = getattr(self, "area", None)
        return area if isinstance(area, Box) else None

    @property
    def needs_owner(self) -> bool:
        """Whether only an owner may resume it. Say no only if it can break nothing."""
        return True

    @property
    def resumes_unasked(self) -> bool:
        """Whether it carries on by itself after a disconnect or a restart."""
        return True

    @property
    def leaves_landmarks(self) -> bool:
        """Whether the blocks in its ledger stay, so that its world can be known by them."""
        return False

    async def check(self, bot: Bot) -> Check:
        """Look, and touch nothing. `JobQueue.propose` asks for a yes if anything would be broken."""
        return Check()

    async def run(self, bot: Bot, body: Body, ledger: Ledger) -> Result:
        """Look at the world and do what is missing. It is called anew after each interruption."""
        raise NotImplementedError

    async def carry_out(self, run: JobRun) -> Result:
        """Overridden only by a job that takes the body by itself, or the bodies of a crew."""

        async def task(body: Body) -> Result:
            if run.why_not_here():
                raise Displaced
            return await self.run(run.bot, body, run.ledger)

        return await run.bot.perform(task, status=run.status)

    def activity(self, run: JobRun) -> Activity:
        wait = run.status.wait
        return Activity(
            tuple(map(replace, run.status.steps)),
            f"I wait {wait}." if wait else "",
            wait.items if isinstance(wait, NeedItems) else {},
        )
