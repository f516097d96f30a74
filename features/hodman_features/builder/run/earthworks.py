"""An earthwork as a build."""

from __future__ import annotations

from dataclasses import replace

from hodman import Bot, Ledger
from hodman_features.builder.model.options import BuildOptions, Obstacles
from hodman_features.builder.model.site import Site
from hodman_features.builder.plan.earthworks import Earthwork, Layout, lay_out
from hodman_features.builder.plan.hindsight import Hindsight
from hodman_features.builder.run.build import Build, Work
from hodman_features.builder.run.chests.supply import supply_for
from hodman_protocol.errors import HodmanError


async def plan_earthwork(
    bot: Bot,
    work: Earthwork,
    options: BuildOptions,
    ledger: Ledger,
    *,
    as_job: bool = False,
    onlooker: Work | None = None,
) -> tuple[Build, Layout]:
    """It goes to see what is out of view, unless for an onlooker. Raises HodmanError if it cannot."""
    around, options = work.surroundings, replace(options, obstacles=Obstacles.CLEAR, foundation=None)

    def build_of(site: Site) -> Build:
        build = Build(bot, site, options, ledger, supply=supply_for(bot))
        if onlooker:
            build.stand_by(onlooker)
        return build

    scout, compute = build_of(Site.filled(around, "air")), onlooker or bot.runtime.work
    await scout.look(as_job=as_job)
    if any(chunk in scout.state.survey.unseen for chunk in work.box.chunks()):
        raise HodmanError(f"I can't get near enough to see all of {work.box}.")
    found = await compute(Hindsight(scout.state, bot.world).read_in_slices(around))
    layout = await bot.runtime.in_thread(lay_out, work, bot.world.registry, found)
    build = build_of(layout.site)
    await build.prepare(as_job=as_job, is_building=False)
    return build, layout
