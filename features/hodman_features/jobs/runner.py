"""Keeps the stored job going across disconnects, in its own world only, and keeps its starter told."""

from __future__ import annotations

import logging
from collections.abc import Awaitable, Callable
from typing import Protocol

from hodman import Bot, ChunkLoaded, HodmanError, LeftWorld, Priority, Spawned
from hodman.runtime import Fiber, Interrupted, Scope
from hodman.storage import StorageError
from hodman.tasks.ledger import Ledger
from hodman_features.builder.board import Board
from hodman_features.builder.progress import BuildPhase, Progress
from hodman_features.builder.report import Report
from hodman_features.jobs.landmarks import is_mostly_gone, sample_ground
from hodman_features.jobs.records import Job, JobRecords, Stage, Work
from hodman_features.jobs.wording import closing_line, remedy_for

log = logging.getLogger(__name__)

# A wait shorter than this is not worth a message, and a changed reason is told no oftener.
_TELL_AFTER_SECONDS = 3.0
_TELL_AGAIN_SECONDS = 30.0
_FIRST_BLOCKS = 16
_SAVE_AGAIN_SECONDS = 60.0


class Attempt(Protocol):
    """One go at a job, from a survey to a report."""

    @property
    def progress(self) -> Progress: ...

    @property
    def board(self) -> Board: ...

    @property
    def run(self) -> Callable[[], Awaitable[Report]]: ...


class _Displaced(Interrupted):
    """The bot is no longer in the job's world."""


class Runner:
    def __init__(
        self,
        bot: Bot,
        scope: Scope,
        records: JobRecords,
        prepare: Callable[[Job], Awaitable[Attempt]],
        on_change: Callable[[], None],
    ) -> None:
        self.job = records.latest()
        self.attempt: Attempt | None = None
        self._bot = bot
        self._scope = scope
        self._records = records
        self._prepare = prepare
        self._on_change = on_change
        self._task: Fiber[None] | None = None
        self._told = ""
        scope.on_close(bot.runtime.events.subscribe(LeftWorld, self._break_off))
        scope.on_close(bot.runtime.events.subscribe(ChunkLoaded, self._look_around))
        scope.on_close(bot.runtime.events.subscribe(Spawned, self._look_around))
        scope.spawn(self._watch())

    @property
    def is_running(self) -> bool:
        return self.job is not None and self.job.stage is Stage.RUNNING

    @property
    def waiting_for(self) -> str | None:
        """Why a running job is not at work."""
        if self.job is None or not self.is_running:
            return None
        if self.attempt is None:
            return self.why_not_here(self.job) if self._bot.me.in_world else "I am not in a world."
        progress = self.attempt.progress
        return f"{progress.doing.rstrip('.')}." if progress.phase is BuildPhase.WAITING else None

    def why_not_here(self, job: Job, *, by_landmarks: bool = True) -> str | None:
        if why := self._bot.front_door.waiting_for:
            return why
        world = self._bot.world
        if world.dimension.name != job.selection.dimension:
            return f"the job is in {job.selection.dimension}, and I am in {world.dimension.name}."
        if world.dimension.hashed_seed != job.hashed_seed:
            return "this is not the job's world; it may be a lobby. Bring me back and I carry on."
        # A crash may roll a server back past the job's first blocks, and on_join knows its way there.
        goes_by_own = job.work is Work.BUILD and not self._bot.front_door.was_led_here
        own = dict(job.first_blocks) if goes_by_own else {}
        if by_landmarks and (is_mostly_gone(world, dict(job.ground)) or is_mostly_gone(world, own)):
            return "the site looks different, so this may be a lobby. If it is the right place, say: resume"
        return None

    def run(self, job: Job, *, is_back: bool = False) -> None:
        """Start it, or start it afresh from a survey."""
        self._stop_task()
        job.stage, job.note, self._told = Stage.RUNNING, "", ""
        try:
            self._records.save(job)
        except StorageError as error:
            job.stage, job.note = Stage.PAUSED, error.for_chat
            self._on_change()
            raise
        self.job = job
        self._task = task = self._scope.spawn(self._see_through(job, is_back), on_error=self._fail)
        task.when_done(lambda: self._notice_stray_end(task))
        self._on_change()

    def halt(self, stage: Stage, note: str) -> None:
        self._stop_task()
        if self.job is not None:
            self.job.stage, self.job.note = stage, note
            self._on_change()
            if not self._try_to_save():
                self._scope.spawn(self._save_later())

    def _try_to_save(self) -> bool:
        try:
            if self.job is not None:
                self._records.save(self.job)
        except StorageError as error:
            log.warning("The job's state is not stored yet. %s", error)
            return False
        return True

    async def _save_later(self) -> None:
        """Or a job that was stopped would start again with the next process."""
        await self._bot.sleep(_SAVE_AGAIN_SECONDS)
        while not self._try_to_save():
            await self._bot.sleep(_SAVE_AGAIN_SECONDS)

    def _stop_task(self) -> None:
        task, self._task = self._task, None
        if task is not None:
            task.cancel()
        self.attempt = None

    async def _see_through(self, job: Job, is_back: bool) -> None:
        bot = self._bot
        # The reply to the command goes out first.
        await bot.runtime.ticks()
        while True:
            while not bot.me.in_world or self.why_not_here(job):
                await bot.runtime.ticks(10)
            if is_back and not (bot.settings.build.resume and job.work is not Work.OVERRIDE):
                self._task = None
                return self.end(
                    job, Stage.PAUSED, f"Waiting: {job.selection.name} was cut off. Say resume, or cancel."
                )
            try:
                attempt = await self._prepare(job)
                if not bot.me.in_world or self.why_not_here(job):
                    continue
                self._note_ground(job)
                if is_back:
                    bot.chat.notify(
                        job.starter, f"Back at {job.selection.name}. I check the site, and carry on."
                    )
                self.attempt = attempt
                report = await attempt.run()
            except _Displaced:
                self.attempt, self._told, is_back = None, "", True
            else:
                stage = Stage.PAUSED if report.stopped or report.short else Stage.ENDED
                self._task = None
                return self.end(job, stage, closing_line(job, report))

    def end(self, job: Job, stage: Stage, message: str) -> None:
        """The message is stored first. A kill between the two steps repeats it, and never loses it."""
        self._bot.chat.notify(job.starter, message)
        self.halt(stage, message)

    def _fail(self, error: Exception) -> None:
        self._bot.runtime.faults.report("The job", error)
        cause = f"an error ({type(error).__name__}); my terminal has the details."
        if isinstance(error, HodmanError):
            cause = error.for_chat if isinstance(error, StorageError) else str(error)
        if self.job is not None:
            self._task = None
            self.end(self.job, Stage.PAUSED, f"Stopped: {cause} Job kept: resume or cancel.")

    def _notice_stray_end(self, task: Fiber[None]) -> None:
        """A job never stands still unexplained, even if an interruption meant for another task ends it."""
        if task is self._task and not self._scope.closed:
            self._fail(RuntimeError(f"it was interrupted: {task.error}"))

    def _break_off(self, _event: object = None) -> None:
        if self._task is not None and self.attempt is not None:
            self._task.interrupt(_Displaced())

    def _look_around(self, event: ChunkLoaded | Spawned) -> None:
        job = self.job
        if job is None or self.attempt is None or job.selection.box is None:
            return
        if isinstance(event, Spawned) or _touches(job, event):
            if self.why_not_here(job):
                self._break_off()
            else:
                self._note_ground(job)

    def _note_ground(self, job: Job) -> None:
        if job.selection.box is not None:
            ground = sample_ground(self._bot.world, job.selection.box, dict(job.ground))
            if len(ground) > len(job.ground):
                job.ground = list(ground.items())
                self._records.save(job)

    def _note_own_blocks(self, job: Job) -> None:
        """A lobby may have the same flat ground, but not the half-built house."""
        if self.attempt is None or len(job.first_blocks) >= _FIRST_BLOCKS:
            return
        if self.attempt.progress.placed > len(job.first_blocks):
            changes = Ledger(self._bot.database, job.ledger_key).changes().items()
            standing = [(at, left.name) for at, (_, left) in changes if self._bot.world.block_at(at) == left]
            job.first_blocks = [(at, name) for at, name in standing if name != "air"][:_FIRST_BLOCKS]
            self._records.save(job)

    async def _watch(self) -> None:
        """Says why the job waits, once the wait has lasted. A look in the chests is no cause to repeat it."""
        runtime = self._bot.runtime
        since = told_at = runtime.now
        work_done = 0
        while True:
            await runtime.sleep(1)
            if self.job is not None:
                runtime.faults.guard(self._note_own_blocks, self.job)
            if self.attempt is not None and work_done != (work_done := _work_done(self.attempt)):
                self._told = ""
            reason = self.waiting_for if self._bot.me.in_world else None
            if reason is None or self.job is None or self._is_lent():
                since = runtime.now
                continue
            is_due = not self._told or runtime.now - told_at >= _TELL_AGAIN_SECONDS
            if reason != self._told and is_due and runtime.now - since >= _TELL_AFTER_SECONDS:
                self._told, told_at = reason, runtime.now
                self._bot.chat.notify(self.job.starter, f"Waiting: {reason}{remedy_for(reason)}")

    def _is_lent(self) -> bool:
        """Whoever took the body knows that they did."""
        holder = self._bot.lease.holder
        return holder is not None and holder.priority is not Priority.JOB


def _work_done(attempt: Attempt) -> int:
    return attempt.progress.placed + attempt.progress.broken


def _touches(job: Job, loaded: ChunkLoaded) -> bool:
    if job.selection.box is None:
        return False
    around = job.selection.box.grown(2)
    (x0, z0), (x1, z1) = around.low.chunk, around.high.chunk
    return x0 <= loaded.position.x <= x1 and z0 <= loaded.position.z <= z1
