"""A bot and the practice server in simulated time: what `hodman demo` and the scoreboard run."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from dataclasses import replace
from random import Random
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from hodman import Bot, Ledger
from hodman.config import Settings
from hodman.testing import LATENCY_SECONDS, Simulation
from hodman_features.builder import (
    Blueprint,
    Build,
    BuildOptions,
    Furnishing,
    Outcome,
    Problem,
    Problems,
    Progress,
    Reason,
    Report,
    Site,
    Status,
    Survey,
    supply_for,
)
from hodman_features.cli.demo_audit import Audit, Harm
from hodman_features.cli.demo_chests import land_round, link_chests, stock_chests
from hodman_features.cli.demo_furnishings import borne_out, furnishings_in
from hodman_features.cli.demo_ground import beside_spawn, rules_round
from hodman_features.cli.request import prepare
from hodman_features.crew import Crew, offline_helpers
from hodman_features.practice import PracticeServer, Rules
from hodman_features.saves import Save
from hodman_features.schematics import (
    Filling,
    Schematic,
    adapt,
    from_state_ids,
    render,
    render_in_place,
    surroundings_of,
)
from hodman_features.supplies import Supplies
from hodman_features.survival import Survival
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.messages import GameMode
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import GameVersion

if TYPE_CHECKING:
    from PIL.Image import Image

_Result = TypeVar("_Result")

_LONGEST_LOGIN_SECONDS = 180.0
_SHOWN_EVERY_SECONDS = 1.0


class DemoRun(Simulation):
    """A schematic is put beside the spawn, and a site stays where it is. Chests are stocked for `options`."""

    def __init__(
        self,
        what: Schematic | Site,
        version: GameVersion,
        settings: Settings,
        *,
        save: Save | None = None,
        options: BuildOptions | None = None,
        rules: Rules | None = None,
        latency: float = LATENCY_SECONDS,
        survival: bool = False,
        bots: int = 1,
        gather: int | None = None,
    ) -> None:
        self._helpers = offline_helpers(settings, bots)
        rules = rules or Rules()
        rules = replace(rules, game_mode=GameMode.SURVIVAL, hunger=True) if survival else rules
        self.registry = registry_for(version)
        self.site = (
            what if isinstance(what, Site) else Site(adapt(what, self.registry), beside_spawn(what, rules))
        )
        self.settings = settings
        super().__init__(version, rules_round(self.site.box, rules, save, self.registry), latency=latency)
        self.land = land_round(self.site.box, gather) if gather else None
        self.chests = (
            stock_chests(self.server, self.site, bots, options, only_food=bool(gather)) if survival else []
        )
        self.audit = Audit(self.server)
        # With what the job takes on outside the schematic, once it has run.
        self.agreed = self.site
        self._support: BlockState | None = None

    def arrive(self, name: str = "Hodman") -> Bot:
        bot = self._bot(name)
        bot.start()
        self.follow(bot, bot.spawned())
        return bot

    def muster(self) -> Crew:
        """All of the bots, once they have spawned."""
        crew = Crew(self._bot("Hodman"), self._helpers)
        self.follow(crew, crew.start())
        for bot in crew.bots:
            self.clock.run_until(lambda: bot.me.in_world, _LONGEST_LOGIN_SECONDS)  # noqa: B023
        return crew

    def _bot(self, name: str) -> Bot:
        features = (Supplies, Survival) if self.chests else ()
        return self.new_bot(Random(name), name=name, features=features, settings=self.settings)

    def follow(
        self,
        bot: Bot | Crew,
        work: Coroutine[Any, Any, _Result],
        each_second: Callable[[], object] = lambda: None,
    ) -> _Result:
        task = bot.scope.spawn(work, on_error=lambda _: None)
        while not self.clock.run_until(lambda: task.done, _SHOWN_EVERY_SECONDS):
            each_second()
        return task.result

    def build(self, options: BuildOptions, show: Callable[[Progress], object] = lambda _: None) -> Report:
        crew = self.muster() if self._helpers else None
        bot = crew.leader if crew else self.arrive()
        if self.chests:
            link_chests(bot, self.chests, self.land)
        build = Build(bot, self.site, options, Ledger(self.database, "rehearsal"), supply=supply_for(bot))
        self.follow(crew or bot, prepare(build))
        job = crew.take_on(build) if crew else build
        report = self.follow(crew or bot, job.run(), lambda: show(job.progress))
        (crew or bot).stop()
        self.agreed, self._support = build.state.site, options.support
        return self.judged(report, options.contents)

    def judged(self, report: Report, filling: Filling = Filling.WORKING) -> Report:
        """The report as the server's own world bears it out."""
        survey = Survey(Blueprint(self.site, self.registry))
        for _ in survey.read_all(_ServerBlocks(self.server)):
            pass
        named = {problem.at for problem in report.exceptions}
        unfinished = survey.cells(Status.MISSING, Status.WRONG, Status.ADJUSTABLE, Status.UNSETTLED)
        unnoticed = tuple(
            Problem(cell, self.site.block_at(cell) or AIR, Reason.UNSTABLE, "the bot did not see it change")
            for cell in unfinished
            if cell not in named
        )
        wanted = Furnishing(self.site, filling, self.registry, Ledger(self.database, "judge"))
        report = replace(report, furnished=borne_out(self.server, wanted, report.furnished))
        is_amiss = unnoticed or (report.furnished.undone and report.state is Outcome.DONE)
        state = Outcome.INCOMPLETE if is_amiss else report.state
        # The survey sees blocks, and not what is written on them.
        correct = survey.correct - report.exceptions.count_for(Reason.NO_TEXT)
        return replace(
            report, state=state, correct=correct, exceptions=Problems(report.exceptions, unnoticed)
        )

    def harm(self) -> Harm:
        return self.audit.harm(self._is_agreed)

    def _is_agreed(self, cell: BlockPos) -> bool:
        if self.land and cell in self.land:
            return True
        is_support = self.server.world.block_at(cell) == self._support
        return any(self.agreed.block_at(cell.offset(0, up, 0)) is not None for up in {0, int(is_support)})

    def picture(self) -> Image:
        """On a lawn there are no surroundings to show."""
        if self.server.rules.terrain is None:
            return render(self.standing(), self.registry)
        box = self.site.box
        return render_in_place(self.server.world.read(surroundings_of(box)), box, self.registry)

    def standing(self) -> Schematic:
        """What the server has inside the schematic's box."""
        world, box = self.server.world, self.site.box
        signs = {
            at: text
            for at in self.site.schematic.signs
            if (text := world.sign_text(box.low.offset(*at))) is not None
        }
        return replace(
            from_state_ids(world.read(box), self.registry),
            name=self.site.schematic.name,
            signs=signs,
            furnishings=furnishings_in(self.server, box),
        )


class _ServerBlocks:
    def __init__(self, server: PracticeServer) -> None:
        self._world = server.world
        self.min_y, self.max_y = server.world.min_y, server.world.max_y

    def is_loaded(self, position: BlockPos) -> bool:
        return True

    def read(self, box: Box) -> NDArray[np.uint16]:
        return self._world.read(box)
