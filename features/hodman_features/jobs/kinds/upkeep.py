"""Lighting a box, and putting back what a monster took from a finished build."""

from __future__ import annotations

from dataclasses import replace

from hodman import BlockPos, BlockState, Box, HodmanError
from hodman.jobs import JobRun
from hodman.world import dark_floors
from hodman_features.builder import Build, Obstacles, Site, plan_torches, supply_for
from hodman_features.jobs.builds import Builds
from hodman_features.jobs.kinds.base import BuilderJob
from hodman_features.jobs.wording import closing_line, sentences
from hodman_protocol.wording import counted

_NEAR = 16


class LightJob(BuilderJob):
    kind = "light"

    area: Box

    @property
    def title(self) -> str:
        return "area light"

    @property
    def needs_owner(self) -> bool:
        return False

    async def plan(self, run: JobRun, builds: Builds) -> Build:
        bot, floors = run.bot, floors_of(self.area)
        if not bot.world.is_all_loaded(floors):
            await bot.perform(lambda body: body.walk_to(floors.middle, within=_NEAR + floors.size[1]))
            if not await bot.runtime.until(lambda: bot.world.is_all_loaded(floors), 5):
                raise HodmanError(f"I can't see all of {self.area} at once. Light it in smaller boxes.")
        lighting = await bot.runtime.work(plan_torches(bot.world, floors))
        site = Site.scattered(dict.fromkeys(lighting.torches, BlockState("torch")), floors)
        return _breaking_nothing(run, builds, site)

    async def finish(self, build: Build) -> str:
        report, bot = await build.run(), build.bot
        dark = await bot.runtime.work(dark_floors(bot.world, floors_of(self.area)))
        if report.stopped or report.short or report.exceptions:
            return closing_line(report)
        torches = counted(report.placed, "torch", "torches")
        if dark:
            left = counted(len(dark), "floor cell is", "floor cells are")
            return f"Finished with {torches}. {left} dark with no place for a torch, as at {dark[0]}."
        return sentences(
            f"Done. With {torches}, no floor of the box is dark enough for monsters.", *report.notes
        )


class MendJob(BuilderJob):
    kind = "mend"

    area: Box
    blocks: tuple[tuple[BlockPos, str], ...]

    @property
    def title(self) -> str:
        return "mending"

    @property
    def needs_owner(self) -> bool:
        return False

    async def plan(self, run: JobRun, builds: Builds) -> Build:
        blocks = {cell: BlockState.parse(block) for cell, block in self.blocks}
        return _breaking_nothing(run, builds, Site.scattered(blocks, self.area))

    async def finish(self, build: Build) -> str:
        return closing_line(await build.run())


def floors_of(area: Box) -> Box:
    """With the layer above, so that choosing the floor's own blocks will do."""
    return Box(area.low, area.high.offset(0, 1, 0))


def _breaking_nothing(run: JobRun, builds: Builds, site: Site) -> Build:
    options = replace(builds.options(None), obstacles=Obstacles.AROUND, foundation=None)
    build = Build(run.bot, site, options, run.ledger, supply=supply_for(run.bot))
    build.state.minds_the_dark = False
    return build
