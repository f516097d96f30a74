"""Keeps one job going across disconnects, in its own world only."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from hodman.client.bot import Bot
from hodman.events import ChunkLoaded, LeftWorld, Spawned
from hodman.jobs.job import Activity, Displaced, Job, JobRun, Result
from hodman.jobs.store import JobRecord, JobStore, Stage
from hodman.jobs.world_check import WorldMarks
from hodman.runtime import Fiber, Scope
from hodman.storage import StorageError
from hodman.tasks.ledger import Ledger, Purpose
from hodman_protocol.errors import HodmanError


def why_not_here(bot: Bot, record: JobRecord, *, by_landmarks: bool = True) -> str | None:
    if not bot.me.in_world:
        return "I am not in a world."
    if record.world is None:
        return bot.front_door.waiting_for
    by_own_blocks = by_landmarks and record.job is not None and record.job.leaves_landmarks
    return record.world.why_not_here(bot, by_ground=by_landmarks, by_own_blocks=by_own_blocks)


def ledger_of(bot: Bot, record: JobRecord) -> Ledger:
    return Ledger(bot.database, f"job {record.id}")


class Runner:
    """It calls `on_end` with the job's new stage and its last message, unless it is stopped first."""

    def __init__(
        self,
        bot: Bot,
        scope: Scope,
        store: JobStore,
        record: JobRecord,
        job: Job,
        on_end: Callable[[Stage, str], None],
        *,
        was_cut_off: bool,
    ) -> None:
        self.record, self.was_cut_off = record, was_cut_off
        self._bot, self._store, self._job, self._on_end = bot, store, job, on_end
        self._run: JobRun | None = None
        self._scope = scope = scope.child()
        events = bot.runtime.events
        scope.on_close(events.subscribe(LeftWorld, lambda _: self._break_off()))
        scope.on_close(events.subscribe(ChunkLoaded, self._look_around))
        scope.on_close(events.subscribe(Spawned, self._look_around))
        self._fiber: Fiber[None] = scope.spawn(self._see_through(), on_error=self._fail)
        self._fiber.when_done(self._notice_stray_end)

    @property
    def activity(self) -> Activity:
        if self._run is None:
            return Activity(waits_for=why_not_here(self._bot, self.record) or "")
        return self._job.activity(self._run)

    @property
    def work_done(self) -> int:
        """It grows as the job gets on."""
        if self._run is None:
            return 0
        recorded = self._run.ledger.recorded
        steps = sum(step.done for step in self._run.status.steps)
        return recorded.total() - recorded[Purpose.SCAFFOLD] + steps

    def stop(self) -> None:
        self._scope.close()

    def note_own_blocks(self) -> None:
        marks, run = self.record.world, self._run
        if marks and run and self._job.leaves_landmarks and marks.note_own_blocks(run.bot.world, run.ledger):
            self._store.save(self.record)

    async def _see_through(self) -> None:
        bot, record = self._bot, self.record
        # The reply to the command goes out first.
        await bot.runtime.ticks()
        while True:
            while why_not_here(bot, record):
                await bot.runtime.ticks(10)
            if self.was_cut_off and not (bot.settings.build.resume and self._job.resumes_unasked):
                return self._on_end(
                    Stage.PAUSED, f"Waiting: {record.title} was cut off. Say resume, or cancel."
                )
            if self.was_cut_off and record.has_begun:
                bot.chat.notify(record.starter, f"Back at {record.title}. I check the site, and carry on.")
            self.was_cut_off = False
            marks = record.world or WorldMarks.of(bot.world, record.site)
            marks.note_ground(bot.world, record.site)
            self._store.save(record, world=marks, has_begun=True)
            ledger = ledger_of(bot, record)
            ledger.agreed = self._store.consent(record)
            self._run = JobRun(record.id, bot, ledger, partial(why_not_here, bot, record, by_landmarks=False))
            try:
                message = _last_message(record, await self._job.carry_out(self._run))
            except Displaced:
                self._run, self.was_cut_off = None, True
            else:
                is_held = message.startswith(("Waiting", "Stopped")) and not record.is_cancelled
                return self._on_end(Stage.PAUSED if is_held else Stage.ENDED, message)

    def _fail(self, error: Exception) -> None:
        self._bot.runtime.faults.report("The job", error)
        cause = f"an error ({type(error).__name__}); my terminal has the details."
        if isinstance(error, HodmanError):
            cause = error.for_chat if isinstance(error, StorageError) else str(error)
        if not self._scope.closed:
            self._on_end(Stage.PAUSED, f"Stopped: {cause} Job kept: resume or cancel.")

    def _notice_stray_end(self) -> None:
        """A job never stands still unexplained, even if an interruption meant for another fiber ends it."""
        if not (self._scope.closed or self._bot.is_stopped):
            self._fail(RuntimeError(f"it was interrupted: {self._fiber.error}"))

    def _break_off(self) -> None:
        if self._run is not None:
            self._fiber.interrupt(Displaced())

    def _look_around(self, event: ChunkLoaded | Spawned) -> None:
        record = self.record
        if self._run is None or record.world is None:
            return
        if isinstance(event, Spawned) or _is_near(record, event):
            if why_not_here(self._bot, record):
                self._break_off()
            elif record.world.note_ground(self._bot.world, record.site):
                self._store.save(record)


def _last_message(record: JobRecord, result: Result) -> str:
    text = result if isinstance(result, str) else result.summary() if result else f"{record.title} is over."
    return text if re.match(r"(Done|Finished|Waiting|Stopped)\b", text) else f"Done. {text}"


def _is_near(record: JobRecord, loaded: ChunkLoaded) -> bool:
    if record.site is None:
        return False
    around = record.site.grown(2)
    (x0, z0), (x1, z1) = around.low.chunk, around.high.chunk
    return x0 <= loaded.position.x <= x1 and z0 <= loaded.position.z <= z1
