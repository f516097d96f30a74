"""Jobs that take another's place and ledger: to take it back, or to tidy up after it is cancelled."""

from __future__ import annotations

from dataclasses import replace
from typing import Self

from hodman import Box
from hodman.jobs import JobRecord, JobRun
from hodman_features.builder import Build, Obstacles, Outcome, Site, name_problems, plan_undo, supply_for
from hodman_features.jobs.builds import Builds
from hodman_features.jobs.kinds.base import BuilderJob
from hodman_features.jobs.kinds.build import BuildJob
from hodman_features.jobs.selection import Selection
from hodman_features.jobs.wording import closing_line, sentences
from hodman_protocol.wording import counted


class _Sequel(BuilderJob):
    of: str
    area: Box | None
    # None after a plugin's job.
    selection: Selection | None

    @classmethod
    def after(cls, record: JobRecord) -> Self:
        return cls(record.title, record.site, selection_of(record))

    @property
    def title(self) -> str:
        return self.of


class UndoJob(_Sequel):
    kind = "undo"

    async def plan(self, run: JobRun, builds: Builds) -> Build:
        undo = await plan_undo(run.bot, run.ledger)
        return undo.build(builds.options(self.selection), supply=supply_for(run.bot))

    async def finish(self, build: Build) -> str:
        report = await build.run()
        if report.state is Outcome.DONE:
            return closing_line(report, f"Done. {self.of} is undone.")
        if report.stopped or report.short or not report.exceptions:
            return closing_line(report)
        exceptions, left = counted(len(report.exceptions), "exception"), name_problems(report.exceptions)
        verdict = f"Finished with {exceptions}: {self.of} is undone, but for {left}."
        return sentences(verdict, *report.notes, report.remedy)


class TidyJob(_Sequel):
    kind = "tidy"

    @property
    def needs_owner(self) -> bool:
        return False

    async def plan(self, run: JobRun, builds: Builds) -> Build:
        feet = run.bot.me.position.block
        if self.selection is not None:
            site = await builds.selections.site(self.selection)
        else:
            site = Site.filled(self.area or Box(feet, feet), "air")
        options = replace(builds.options(self.selection), obstacles=Obstacles.AROUND)
        return Build(run.bot, site, options, run.ledger, supply=supply_for(run.bot))

    async def finish(self, build: Build) -> str:
        await build.tidy()
        report = build.report()
        scaffolding = counted(report.scaffold_left, "block") + " of scaffolding"
        left = f"I could not take down {scaffolding}" if report.scaffold_left else "No scaffolding is left"
        return " ".join([f"Stopped: {self.of} is cancelled. {left}.", *report.notes])


def selection_of(record: JobRecord) -> Selection | None:
    return record.job.selection if isinstance(record.job, BuildJob | _Sequel) else None
