"""Earthworks: digging, filling and draining a box."""

from __future__ import annotations

from dataclasses import replace

from hodman import BlockPos, BlockState, Box
from hodman.jobs import JobRun
from hodman_features.builder import Build, Earthwork, Reason, Verb, plan_earthwork
from hodman_features.jobs.builds import Builds
from hodman_features.jobs.kinds.base import BuilderJob
from hodman_features.jobs.wording import closing_line


class AreaJob(BuilderJob):
    kind = "area"

    verb: Verb
    area: Box
    # As in `Earthwork`.
    block: str = "air"
    old: str | None = None
    dam: str = "cobblestone"
    allowed: frozenset[BlockPos] = frozenset()

    @property
    def title(self) -> str:
        return f"area {self.verb}"

    @property
    def command(self) -> str:
        blocks = () if self.verb in (Verb.DIG, Verb.DRAIN) else (self.old, self.block)
        return " ".join(filter(None, (self.title, *blocks)))

    @property
    def earthwork(self) -> Earthwork:
        old = None if self.old is None else BlockState.parse(self.old)
        return Earthwork(self.verb, self.area, BlockState.parse(self.block), old, BlockState.parse(self.dam))

    async def plan(self, run: JobRun, builds: Builds) -> Build:
        options = replace(builds.options(None), allowed=self.allowed, only=builds.agreed_for(run))
        return (await plan_earthwork(run.bot, self.earthwork, options, run.ledger, as_job=True))[0]

    async def finish(self, build: Build) -> str:
        report = await build.run()
        # Here a cell that is to be empty counts as much as one that is to be filled.
        cells = sum(build.state.site.counts)
        wrong = len(report.exceptions) - report.exceptions.count_for(Reason.SCAFFOLD)
        return closing_line(replace(report, blocks=cells, correct=cells - wrong), again=self.command)
