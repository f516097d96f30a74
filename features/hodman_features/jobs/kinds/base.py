"""What the jobs that the builder does have in common."""

from __future__ import annotations

from hodman import Bot, NeedItems
from hodman.body import Step
from hodman.jobs import Activity, Job, JobRun
from hodman_features.builder import Build, BuildPhase, blocked_cells
from hodman_features.jobs.builds import Builds


class BuilderJob(Job):
    """The builder takes the body by itself, as a crew has several."""

    async def plan(self, run: JobRun, builds: Builds) -> Build:
        raise NotImplementedError

    async def finish(self, build: Build) -> str:
        """Gives the last message."""
        raise NotImplementedError

    async def carry_out(self, run: JobRun) -> str:
        builds = _builds_of(run.bot)
        own = await self.plan(run, builds)
        builds.at_work = build = builds.crew.take_on(own) if builds.crew else own
        try:
            message = await self.finish(build)
            builds.come_back_to(run.id, blocked_cells(build.state))
            return message
        finally:
            if builds.at_work is build:
                builds.at_work = None

    def activity(self, run: JobRun) -> Activity:
        build, holder = _builds_of(run.bot).at_work, run.bot.lease.holder
        if build is None:
            return Activity((Step(BuildPhase.SURVEYING.value),))
        progress = build.progress
        if progress.phase is not BuildPhase.WAITING:
            details = () if progress.doing == progress.phase.value else (Step(progress.doing),)
            done, total = progress.count
            return Activity((Step(progress.phase.value, total, done), *details))
        why, wait = f"{progress.doing.rstrip('.')}.", holder.status.wait if holder else None
        if not isinstance(wait, NeedItems):
            return Activity(waits_for=why)
        return Activity(waits_for=why, needs=wait.items, advice=self.advice(run, _builds_of(run.bot), wait))

    def advice(self, run: JobRun, builds: Builds, wait: NeedItems) -> str:
        return "Fill any linked chest."


def _builds_of(bot: Bot) -> Builds:
    builds = bot.feature(Builds)
    assert builds is not None
    return builds
