"""What every group of job commands works with."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping

from msgspec.structs import replace

from hodman import BlockPos, BlockState, Bot, Box, Caller, CommandError, Ledger, Role
from hodman.jobs import JobQueue, JobRecord, JobRun, JobStore, Stage
from hodman.storage import ProcessLock, StorageError
from hodman.world import BlockMap
from hodman_features.builder import Build, BuildOptions, BuildPhase, Progress, Site, supply_for
from hodman_features.jobs.areas import Areas
from hodman_features.jobs.builds import Builds
from hodman_features.jobs.kinds import BuildJob, TidyJob, selection_of
from hodman_features.jobs.selection import Selection
from hodman_features.jobs.state import JobChanged, JobState
from hodman_features.jobs.vacancies import Vacancies
from hodman_features.jobs.wording import lapse_of
from hodman_features.schematics import Library
from hodman_protocol.errors import UsageError

_STATES = {BuildPhase.SURVEYING: JobState.SURVEYING, BuildPhase.CLEARING: JobState.CLEARING}


class JobsInUse(StorageError, UsageError):
    """Another process has this server's jobs."""


def selection_for(caller: Caller, selection: Selection) -> Selection:
    """What an owner allowed does not hold for anyone else."""
    return selection if caller.role is Role.OWNER else selection.without_allowed()


class JobsCore(Builds):
    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._take_lock()
        self.library = Library.of(bot)
        store = JobStore(bot.database, bot.server_key)
        self.queue = JobQueue(bot, self.scope, store, tidy_up=TidyJob.after, on_change=self._announce)
        self.areas = Areas(self.store)
        self._vacancies = Vacancies(bot, self.queue, self.store)
        # The first block that each player marked.
        self.anchors: dict[str, BlockPos] = {}
        # Set by whatever shows the build.
        self.is_previewing = False
        # Counts `stop` and `cancel`, so that one said while a `build` is still surveying holds.
        self.stops = 0

    def start(self) -> None:
        self.queue.start()
        self.spawn(self._free_memory())
        self.spawn(self._vacancies.watch())

    def come_back_to(self, number: int, cells: list[BlockPos]) -> None:
        self._vacancies.expect(number, cells)

    @property
    def current_job(self) -> JobRecord | None:
        """The job of the loaded build where it stands now, if that is unfinished or the last."""
        loaded = self.selections.current
        for record in (*reversed(self.queue.open), *self.queue.records[-1:]):
            if loaded and (selection := selection_of(record)) and selection.stands_as(loaded):
                return record
        return None

    @property
    def state(self) -> JobState:
        """Of the loaded build."""
        record = self.current_job
        if record and (record.is_open or (isinstance(record.job, BuildJob) and not self.is_previewing)):
            return self.state_of(record)
        if self.selections.current is None:
            return JobState.IDLE
        return JobState.PREVIEWING if self.is_previewing else JobState.READY

    def state_of(self, record: JobRecord) -> JobState:
        state, progress = self.queue.status(record.id).state, self.progress
        if state != "working":
            return JobState.DONE if state == "ended" else JobState(state)
        return _STATES.get(progress.phase, JobState.BUILDING) if progress else JobState.SURVEYING

    @property
    def progress(self) -> Progress | None:
        """Of the job whose turn it is."""
        return self.at_work.progress if self.at_work else None

    def narrow(self, caller: Caller, selection: Selection) -> str:
        """Change what is built but not where, for the job too if there is one. Gives an end for the reply."""
        record = self.current_job
        job = record.job if record and record.is_open and isinstance(record.job, BuildJob) else None
        if job and job.by_command and caller.role is not Role.OWNER:
            raise CommandError("This job uses commands, so only an owner may change it.")
        lapsed = "" if caller.role is Role.OWNER else lapse_of(selection)
        selection = selection_for(caller, selection)
        self.selections.change(selection)
        if record and job:
            self.queue.amend(record.id, replace(job, selection=selection))
        return lapsed

    def require_not_paused(self) -> None:
        """Whoever stops a job and then moves its build may think that the job moves too."""
        record = self.current_job
        if record and record.stage is Stage.PAUSED:
            raise CommandError(
                f"{record.title} is paused there. Let it finish, or say: cancel. For another, load it again."
            )

    def make_build(self, site: Site, options: BuildOptions, record: JobRecord | None) -> Build:
        return Build(self.bot, site, options, self.ledger_of(record), supply=supply_for(self.bot))

    def left_by(self, number: int, box: Box) -> Mapping[BlockPos, BlockState]:
        return self.queue.ledger(number).left_in(box)

    def agreed_for(self, run: JobRun) -> Mapping[BlockPos, BlockState]:
        """A tree beside the site may have been felled since, and another job have built in its place."""
        agreed, site = run.ledger.agreed, self.queue.record(run.id).site
        if not (site and isinstance(agreed, BlockMap)):
            return agreed
        taken = [
            cell
            for other in self.queue.records
            if other.id != run.id and other.site and (shared := other.site.overlap(agreed.box))
            for cell, block in self.left_by(other.id, shared).items()
            if cell not in site and cell in agreed and not block.is_air
            # Ground that was put there before the question is what the question meant.
            if block.name != agreed[cell].name or block.name.endswith(("_log", "_leaves"))
        ]
        return agreed.without(taken) if taken else agreed

    def ledger_of(self, record: JobRecord | None) -> Ledger:
        return self.queue.ledger(record.id) if record else Ledger(self.bot.database, "no job")

    async def surveyor(
        self, caller: Caller, selection: Selection, options: BuildOptions | None = None
    ) -> Build:
        site = await self.selections.site(selection)
        if not self.bot.world.is_all_loaded(site.box):
            caller.reply("I am going to look at the part of the site that I can't see from here.")
        return self.make_build(site, options or self.options(selection), self.current_job)

    def selection_changed(self) -> None:
        self.queue.consent.withdraw()
        self._announce()

    def _announce(self) -> None:
        self.bot.runtime.events.publish(JobChanged(self.state))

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
