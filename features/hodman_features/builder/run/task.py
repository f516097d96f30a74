"""Building as a task, for a job or a command of one's own."""

from __future__ import annotations

from dataclasses import replace

from hodman import Body, Ledger
from hodman.body import Step
from hodman_features.builder.model.options import BuildOptions, Obstacles
from hodman_features.builder.model.progress import BuildPhase
from hodman_features.builder.model.report import Report
from hodman_features.builder.model.site import Site
from hodman_features.builder.run.build import Build
from hodman_features.builder.run.chests.supply import supply_for
from hodman_features.builder.run.workplace import Supply

_SHOWN_EVERY_TICKS = 10


async def build(
    body: Body,
    site: Site,
    options: BuildOptions | None = None,
    *,
    ledger: Ledger,
    materials: Supply | None = None,
) -> Report:
    """Make the world match `site`, from what the bot carries and what `Supplies` can obtain.

    By default it waits for what it lacks, and breaks only what an owner has agreed to.
    """
    if options is None:
        options = BuildOptions.from_settings(body.bot.settings.build, body.bot.world.registry, wait=None)
        obstacles = Obstacles.CLEAR if ledger.agreed else Obstacles.AROUND
        options = replace(options, obstacles=obstacles, foundation=None, only=ledger.agreed)
    work = _InOneBody(body.bot, site, options, ledger, supply=materials or supply_for(body.bot))
    work.body = body
    # What a plugin's owner agreed to beyond this site is the plugin's to dig.
    work.keeps_to_its_site(options.only is not None and options.obstacles is not Obstacles.TIGHT)
    with body.step("building", work.progress.total) as step:
        showing = body.scope.spawn(_show(work, body, step))
        try:
            return await work.run()
        finally:
            showing.cancel()


class _InOneBody(Build):
    body: Body

    def keeps_to_its_site(self, does: bool) -> None:
        self._is_prepared = does

    def _wait_for(self, reason: str) -> None:
        # This raises LeaseLost once the body is gone: it is for the caller to start again.
        _ = self.body.parts
        super()._wait_for(reason)


async def _show(work: Build, body: Body, step: Step) -> None:
    while True:
        progress = work.progress
        phase = BuildPhase.BUILDING if progress.phase is BuildPhase.WAITING else progress.phase
        step.text, (step.done, step.total) = phase.value, progress.count
        await body.bot.runtime.ticks(_SHOWN_EVERY_TICKS)
