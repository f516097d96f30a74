"""What every group of job commands works with."""

from __future__ import annotations

import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Protocol

from hodman import BlockPos, Bot, Caller, CommandError, Feature, Role
from hodman.storage import ProcessLock, StorageError
from hodman.tasks.ledger import Ledger
from hodman_features.builder.board import Board
from hodman_features.builder.build import Build
from hodman_features.builder.options import BuildOptions, Obstacles
from hodman_features.builder.progress import BuildPhase, Progress
from hodman_features.builder.report import Report
from hodman_features.builder.site import Site
from hodman_features.builder.supply import Carried, Supply
from hodman_features.builder.undo import plan_undo
from hodman_features.jobs.consent import Consent
from hodman_features.jobs.records import Job, JobRecords, Stage, Work
from hodman_features.jobs.runner import Runner
from hodman_features.jobs.selection import Selection
from hodman_features.jobs.selection_store import SelectionStore
from hodman_features.jobs.state import JobChanged, JobState
from hodman_features.jobs.wording import lapse_of
from hodman_features.schematics.library import Library
from hodman_features.supplies import Supplies
from hodman_protocol.errors import UsageError

_STATES = {BuildPhase.SURVEYING: JobState.SURVEYING, BuildPhase.CLEARING: JobState.CLEARING}


class JobsInUse(StorageError, UsageError):
    """Another process has this server's jobs."""


class Workforce(Protocol):
    """Whoever carries a job out: this bot's Build, or a crew."""

    @property
    def progress(self) -> Progress: ...

    async def run(self) -> Report: ...

    async def override(self) -> Report: ...

    async def tidy(self) -> int: ...

    def report(self) -> Report: ...


@dataclass(frozen=True)
class _Attempt:
    build: Workforce
    board: Board
    run: Callable[[], Awaitable[Report]]

    @property
    def progress(self) -> Progress:
        return self.build.progress


def selection_for(caller: Caller, selection: Selection) -> Selection:
    """What an owner allowed does not hold for anyone else."""
    return selection if caller.role is Role.OWNER else selection.without_allowed()


class JobsCore(Feature):
    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._take_lock()
        self.library = Library.of(bot)
        self.records = JobRecords(bot.database, bot.server_key)
        self.consent = Consent(bot.runtime.clock.seconds)
        self.selections = SelectionStore(bot, self.store, self._changed)
        self.runner = Runner(bot, self.scope, self.records, self._prepare, self._changed)
        # The first block that each player marked.
        self.anchors: dict[str, BlockPos] = {}
        # Set by whatever shows the build.
        self.is_previewing = False
        # A crew puts itself in the place of the bot alone.
        self.staff: Callable[[Build], Workforce] = lambda build: build
        # Sentences that other features add to `status`.
        self.more_status: list[Callable[[], str]] = []
        # Counts `stop` and `cancel`, so that one said while a `build` is still surveying holds.
        self.stops = 0
        self.scope.on_close(self.selections.close)

    def start(self) -> None:
        if self.runner.job is not None and self.runner.is_running:
            self.runner.run(self.runner.job, is_back=True)
        elif self.runner.job is None and self.records.is_latest_damaged:
            self._tell_of_damage()
        self.spawn(self._free_memory())

    @property
    def current_job(self) -> Job | None:
        """The last job, unless another build has been chosen or placed since."""
        job, selection = self.runner.job, self.selections.current
        return (
            job if job is not None and selection is not None and job.selection.stands_as(selection) else None
        )

    @property
    def state(self) -> JobState:
        job, progress = self.current_job, self.progress
        if job is None or (job.stage is Stage.ENDED and (self.is_previewing or not job.work.builds)):
            if self.selections.current is None:
                return JobState.IDLE
            return JobState.PREVIEWING if self.is_previewing else JobState.READY
        if job.stage is not Stage.RUNNING:
            return JobState.PAUSED if job.stage is Stage.PAUSED else JobState.DONE
        if self.runner.waiting_for:
            return JobState.WAITING
        return _STATES.get(progress.phase, JobState.BUILDING) if progress else JobState.SURVEYING

    @property
    def progress(self) -> Progress | None:
        return self.runner.attempt.progress if self.runner.attempt else None

    def require_no_job(self) -> None:
        job = self.runner.job
        if job is not None and job.stage is not Stage.ENDED:
            if job.work is Work.TIDY and job.stage is Stage.RUNNING:
                raise CommandError("I am still tidying up. To leave things as they are, say: cancel")
            raise CommandError(f"{job.selection.name} is {self.state}. Let it finish, or say: cancel")

    def narrow(self, caller: Caller, selection: Selection) -> str:
        """Change what is built but not where, for the job too if there is one. Gives an end for the reply."""
        job = self.current_job
        if job is not None and job.stage is Stage.ENDED:
            job = None
        if job is not None and job.work is Work.OVERRIDE and caller.role is not Role.OWNER:
            raise CommandError("This job uses commands, so only an owner may change it.")
        lapsed = "" if caller.role is Role.OWNER else lapse_of(selection)
        selection = selection_for(caller, selection)
        self.selections.change(selection)
        if job is not None and job.work.builds:
            job.selection = selection
            self.records.save(job)
            if self.runner.is_running:
                self.runner.run(job)
        return lapsed

    def supply(self) -> Supply:
        supplies = self.bot.feature(Supplies)
        return supplies.supply() if supplies else Carried()

    def linked_cells(self) -> frozenset[BlockPos]:
        supplies = self.bot.feature(Supplies)
        return supplies.linked_cells if supplies else frozenset()

    def options(self, selection: Selection) -> BuildOptions:
        options = BuildOptions.from_settings(self.bot.settings.build, self.bot.world.registry, wait=None)
        return replace(options, allowed=selection.allowed, protected=self.linked_cells())

    def ledger(self, job: Job | None) -> Ledger:
        return Ledger(self.bot.database, job.ledger_key if job else "no job")

    def make_build(self, site: Site, options: BuildOptions, job: Job | None) -> Build:
        return Build(self.bot, site, options, self.ledger(job), supply=self.supply())

    async def surveyor(
        self, caller: Caller, selection: Selection, options: BuildOptions | None = None
    ) -> Build:
        site = await self.selections.site(selection)
        if not all(chunk in self.bot.world.chunks for chunk in site.box.chunks()):
            caller.reply("I am going to look at the part of the site that I can't see from here.")
        return self.make_build(site, options or self.options(selection), self.current_job)

    async def _prepare(self, job: Job) -> _Attempt:
        options = self.options(job.selection)
        if job.work is Work.UNDO:
            undo = await plan_undo(self.bot, self.ledger(job))
            own = undo.build(options, supply=self.supply())
            build = self.staff(own)
            return _Attempt(build, own.board, build.run)
        # The setting may have changed since. Only what an owner agreed to is ever broken.
        if job.clears:
            options = replace(options, obstacles=Obstacles.CLEAR, only=self.records.consent(job))
        else:
            options = replace(options, obstacles=Obstacles.AROUND)
        own = self.make_build(await self.selections.site(job.selection), options, job)
        build = self.staff(own)

        async def tidy() -> Report:
            await build.tidy()
            return build.report()

        run = {Work.BUILD: build.run, Work.OVERRIDE: build.override, Work.TIDY: tidy}[job.work]
        return _Attempt(build, own.board, run)

    def _changed(self) -> None:
        self.consent.withdraw()
        self.bot.runtime.events.publish(JobChanged(self.state))

    def _tell_of_damage(self) -> None:
        for owner in self.bot.settings.chat.owners:
            self.bot.chat.notify(
                owner, "Stopped: my record of the last job is damaged. To carry it on, load it and say: build"
            )

    def _take_lock(self) -> None:
        if self.bot.database.path is not None:
            digest = hashlib.sha256(self.bot.server_key.encode()).hexdigest()[:16]
            lock = ProcessLock(self.bot.home.job_files / f"{digest}.lock")
            if not lock.acquire():
                raise JobsInUse(
                    f"Another hodman is already running the jobs for {self.bot.address}. "
                    "Stop it, or give this one a folder of its own with HODMAN_HOME."
                )
            self.scope.on_close(lock.release)

    async def _free_memory(self) -> None:
        while True:
            await self.bot.sleep(30)
            self.selections.drop_if_idle()
