"""One job, as its callers see it."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Mapping
from contextlib import ExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Protocol, TypeVar

from hodman import Bot, Ledger, Priority
from hodman.events import ChunkLoaded
from hodman.jobs import why_another_world
from hodman.runtime import LeaseLost
from hodman_features.builder.model.options import BuildOptions, Obstacles
from hodman_features.builder.model.problems import Problems, Reason
from hodman_features.builder.model.progress import BuildPhase, Progress
from hodman_features.builder.model.report import Outcome, Report
from hodman_features.builder.model.site import Site
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import LastSeen
from hodman_features.builder.plan import faults, findings
from hodman_features.builder.plan.findings import Check, Verification
from hodman_features.builder.plan.groundwork import Groundwork, plan_groundwork
from hodman_features.builder.run.by_command import Override, release_chunks
from hodman_features.builder.run.claims import Claims
from hodman_features.builder.run.fly.flight import Flight
from hodman_features.builder.run.fly.steering import FlyingSteering
from hodman_features.builder.run.lamps import count_dark_floors
from hodman_features.builder.run.passes import NeedMaterials, Passes
from hodman_features.builder.run.supply import Carried
from hodman_features.builder.run.travel import see_whole_site
from hodman_features.builder.run.walk import OnFoot
from hodman_features.builder.run.walk.drops import count_pick_up
from hodman_features.builder.run.walk.quarrying import QuarryingSteering
from hodman_features.builder.run.worker import Teamwork, Worker
from hodman_features.builder.run.workplace import Supply, Workplace
from hodman_protocol.errors import HodmanError
from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages import BlockEntityUpdate, ItemCollected

_Result = TypeVar("_Result")

_RECHECK_TICKS = 20
# Just after joining, the chunks that a tree at the edge of the site reaches into are still arriving.
_CROWN, _CHUNK_SECONDS = 12, 1.0


class Work(Protocol):
    async def __call__(self, steps: Generator[Any, None, _Result]) -> _Result: ...


class Build:
    """To pause, cancel the task that runs it. To resume, run a new Build on the same ledger.

    `why_not_here` is asked whenever the body comes back. While it gives a reason, such as being in a lobby,
    the job waits and touches nothing. By default it holds the job to the world where it was made.
    """

    def __init__(
        self,
        bot: Bot,
        site: Site,
        options: BuildOptions,
        ledger: Ledger,
        *,
        supply: Supply | None = None,
        claims: Claims | None = None,
        team: Teamwork | None = None,
        state: BuildState | None = None,
        why_not_here: Callable[[], str | None] | None = None,
    ) -> None:
        self.bot = bot
        self.state = state or self._new_state(site, options, ledger)
        # A state that is handed in is somebody else's plan.
        self._is_prepared, self._groundwork = state is not None, Groundwork(site=site)
        self._supply = supply or Carried()
        self._claims, self._team = claims or Claims(), team or Teamwork()
        here = bot.world.dimension
        self._why_not_here = why_not_here or partial(why_another_world, bot, here.name, here.hashed_seed)
        self._phase, self._waiting_for = BuildPhase.SURVEYING, ""
        self._worker: Worker | None = None
        self._callers_steps = 0
        self._work: Work = bot.runtime.work
        self._may_move = True
        self._started = bot.runtime.now
        self._short: Mapping[str, int] = {}
        self._notes: list[str] = []
        self._exceptions: Problems | None = None

    @property
    def progress(self) -> Progress:
        state, worker = self.state, self._worker
        whole, plot, rank = state.site.box, state.site.design.box, state.order.lowest_rank
        y = (
            whole.high.y
            if rank is None
            else whole.high.y - rank
            if state.order.downwards
            else whole.low.y + rank
        )
        order = worker.next_order if worker else None
        block = state.site.block_at(order.position) if order else None
        phase, doing = self._activity()
        return Progress(
            phase=phase,
            total=state.blueprint.total,
            correct=state.survey.correct,
            placed=state.placed,
            broken=state.broken,
            layer=min(max(y - plot.low.y + 1, 1), plot.size[1]),
            layers=plot.size[1],
            next_block=(order.position, block) if order and block and not block.is_air else None,
            doing=doing,
            rate=state.meter.rate(self.bot.runtime.now),
            to_dig=state.order.remaining if self._phase is BuildPhase.CLEARING else 0,
        )

    @property
    def is_on_site(self) -> bool:
        """Whether the job holds the body, in the right world."""
        return self._worker is not None and not self._why_not_here()

    def stand_by(self, work: Work) -> None:
        """For an onlooker: `check` and `verify` go by what is in view, and `work` does their computing."""
        self._work, self._may_move = work, False

    async def prepare(self, *, as_job: bool = True, is_building: bool = True) -> Groundwork:
        """Fit the site to the ground, touching nothing. `state` is then the one for a crew to share."""
        if self._is_prepared:
            return self._groundwork
        bot, options = self.bot, self.state.options
        await self.look(as_job=as_job)
        if options.obstacles.clears and options.only is None:
            around = self.state.site.box.grown(_CROWN)
            await bot.runtime.until(lambda: bot.world.is_all_loaded(around), _CHUNK_SECONDS)
        self._groundwork = await self._work(plan_groundwork(self.state, bot.world, is_building=is_building))
        site, self._is_prepared = self._groundwork.site, True
        obstacles = Obstacles.CLEAR if options.obstacles.clears else options.obstacles
        if site is not self.state.site:
            self.state = self._new_state(site, replace(options, obstacles=obstacles), self.state.ledger)
        return self._groundwork

    async def run(self) -> Report:
        """Survey, clear, build, repair, tidy up and verify."""

        async def build(worker: Worker) -> None:
            passes = Passes(worker, self._enter)
            await passes.run()
            darkness = await count_dark_floors(worker.place)
            self._short = passes.short()
            self._notes = [*worker.place.body.hands.solver.lessons.notes, *self._supply.remarks(worker.place)]
            self._notes += filter(None, [darkness])

        self._started = self.bot.runtime.now
        await self._prepare_if_need_be()
        await self._keep_at(build)
        return self.report()

    async def override(self) -> Report:
        """The same job through /fill and /setblock. Raises HodmanError if the bot may not use them."""
        if not (self.bot.chat.has_command("fill") and self.bot.chat.has_command("setblock")):
            raise HodmanError(
                "I may not use /fill and /setblock here. Make me an operator, or build by hand."
            )
        await self._prepare_if_need_be()
        state = self.state
        self.state = BuildState(
            state.site, state.options, state.ledger, self.bot.world.registry, by_command=True
        )

        async def command(worker: Worker) -> None:
            self._notes = await Override(worker.place, self._enter).run()
            if self.bot.me.may_fly and self.state.furnishing.pieces:
                worker.furnisher.note_built()
                await worker.furnisher.finish()
                await worker.access.leave()

        self._started = self.bot.runtime.now
        await self._keep_at(command)
        return self.report()

    async def assist(self, routine: Callable[[Worker], Awaitable[None]]) -> None:
        """Work on a state that another bot's `run` leads. `routine` starts again when the body comes back."""

        async def help_out(worker: Worker) -> None:
            self._enter(BuildPhase.BUILDING)
            await routine(worker)

        await self._keep_at(help_out, survey=False)

    async def tidy(self) -> int:
        """After a cancel: pack up and leave the site. Gives the number of blocks of scaffolding left."""

        async def pack_up(worker: Worker) -> None:
            await Passes(worker, self._enter).pack_up()
            self._notes = list(self._supply.remarks(worker.place))

        self.state.is_cancelled = True
        await self._keep_at(pack_up, survey=False)
        return len(self.state.ledger.scaffold)

    async def check(self, *, by_command: bool = False) -> Check:
        """What the job would meet. It touches nothing, and moves only to see what is out of view."""
        ground, bot = await self.prepare(as_job=False), self.bot
        await self.look()
        creative = bot.me.is_creative or by_command
        found = findings.check(self.state, bot.world, creative=creative, by_command=by_command)
        return replace(await self._work(found), ground=ground)

    async def look(self, *, as_job: bool = False) -> None:
        """Survey the site. It moves only to see what is out of view, and as a job it waits until it can."""
        world, survey = self.bot.world, self.state.survey
        if as_job and (self._why_not_here() or not world.is_all_loaded(survey.site.box)):
            await self._keep_at(lambda worker: worker.rest())
            self._phase, self._exceptions = BuildPhase.SURVEYING, None
            return
        survey.doubt_memory(world)
        await self._work(survey.read_all(world))
        self.state.signs.read(world)
        self.state.furnishing.look(world, self.bot.me.eye)
        if survey.unseen and self._may_move:
            await self._go_and_look(lambda worker: see_whole_site(worker.place))

    async def verify(self) -> Verification:
        if self.state.options.obstacles is Obstacles.TIGHT or self.state.options.foundation:
            await self.prepare(as_job=False)
        await self.look()
        if self._may_move and self.state.furnishing.stores and self.bot.lease.holder is None:
            await self._go_and_look(lambda worker: worker.furnisher.inspect())
        return await self._work(findings.verify(self.state, self.bot.world))

    def report(self) -> Report:
        """As things stand. Until the job has ended its state is `paused`."""
        state = self.state
        problems = _at_once(self._find_exceptions()) if self._exceptions is None else self._exceptions
        furnished = state.furnishing.report()
        is_done = not (state.stopped or furnished.undone) and problems.left_out == len(problems)
        ended = Outcome.DONE if is_done else Outcome.INCOMPLETE
        foundation = state.count_foundation()
        return Report(
            state=ended if self._phase is BuildPhase.ENDED else Outcome.PAUSED,
            blocks=state.site.design.block_count,
            correct=state.survey.correct - foundation - problems.count_for(Reason.NO_TEXT),
            left_out=problems.left_out,
            placed=state.placed,
            broken=state.broken,
            misplaced=state.misplaced,
            scaffold_left=problems.count_for(Reason.SCAFFOLD),
            scaffold_lost=state.scaffold_lost,
            seconds=self.bot.runtime.now - self._started,
            exceptions=problems,
            stopped=state.stopped,
            short=self._short,
            supports=state.supports + foundation,
            notes=(*self._notes, *sorted(state.remarks), *state.furnishing.notes()),
            furnished=furnished,
        )

    def _new_state(self, site: Site, options: BuildOptions, ledger: Ledger) -> BuildState:
        creative = self.bot.me.is_creative
        return BuildState(
            site, options, ledger, self.bot.world.registry, use_up=not creative, can_fly=creative
        )

    async def _prepare_if_need_be(self) -> None:
        if self.state.options.obstacles.clears or self.state.options.foundation:
            await self.prepare()

    def _activity(self) -> tuple[BuildPhase, str]:
        """Read from the status tree while the job holds the body."""
        if self._worker is None:
            return self._phase, self._waiting_for or self._phase.value
        status = self._worker.body.status
        if isinstance(status.wait, NeedMaterials):
            return BuildPhase.WAITING, status.wait.why
        if status.wait is not None:
            return BuildPhase.WAITING, str(status.wait).removeprefix("because ")
        own = status.steps[self._callers_steps :]
        return self._phase, own[-1].text if own else self._phase.value

    def _find_exceptions(self) -> Generator[None, None, Problems]:
        return faults.exceptions(self.state, LastSeen(self.state.survey, self.bot.world))

    async def _keep_at(self, task: Callable[[Worker], Awaitable[None]], *, survey: bool = True) -> None:
        """Pause, death, reconnect and server switch are one path: ask for the body again, and look again."""
        self._exceptions = None
        self._wait_for(
            "I am not in the world" if not self.bot.me.in_world else "I am busy with something else"
        )
        with ExitStack() as undo:
            undo.callback(
                self.bot.context.on_message(ItemCollected, partial(count_pick_up, self.bot, self.state))
            )
            while True:
                try:
                    async with self._working(Priority.JOB) as worker:
                        if not (why := self._why_not_here()):
                            await self._begin(worker, survey)
                            await task(worker)
                            break
                    self._wait_for(why.rstrip("."))
                    await self.bot.runtime.ticks(_RECHECK_TICKS)
                except LeaseLost as lost:
                    self._wait_for(lost.reason)
        self._exceptions = await self.bot.runtime.work(self._find_exceptions())
        self._enter(BuildPhase.ENDED)

    async def _go_and_look(self, look: Callable[[Worker], Awaitable[object]]) -> None:
        """It begins again after a fight or a meal, as whoever gave the command may have left by then."""
        while True:
            try:
                async with self._working(Priority.COMMAND) as worker:
                    await look(worker)
                    return
            except LeaseLost as lost:
                if lost.for_good or not self.bot.me.in_world:
                    raise

    async def _begin(self, worker: Worker, survey: bool) -> None:
        self._enter(BuildPhase.SURVEYING)
        if self.bot.world.registry is not self.state.blueprint.registry:
            raise HodmanError("The server's version has changed. Load the schematic again.")
        await release_chunks(worker.place)
        await self.bot.runtime.work(self.state.read_all(self.bot.world))
        if survey:
            await see_whole_site(worker.place)

    @asynccontextmanager
    async def _working(self, priority: Priority) -> AsyncIterator[Worker]:
        bot, state = self.bot, self.state
        async with bot.control(priority) as body:
            self._callers_steps = len(body.status.steps)
            place = Workplace(bot, body, state, self._supply, self._claims)
            worker, hands = _worker_for(place, self._team), body.hands

            def block_changed(position: BlockPos, before: int, after: int) -> None:
                if not self._why_not_here():
                    state.block_changed(bot.world, position, after)
                    state.furnishing.block_changed(bot.world, position, before, bot.runtime.now)
                    worker.clicks.forget(position)

            def chunk_loaded(event: ChunkLoaded) -> None:
                if not self._why_not_here():
                    state.read_chunk(bot.world, event.position)
                    worker.clicks.forget_all()

            def data_changed(update: BlockEntityUpdate) -> None:
                if not self._why_not_here():
                    state.signs.read(bot.world, [update.entity.position])
                    state.furnishing.stir(update.entity.position)

            with ExitStack() as undo:
                undo.callback(worker.close)
                undo.callback(bot.world.watch(block_changed))
                undo.callback(bot.runtime.events.subscribe(ChunkLoaded, chunk_loaded))
                undo.callback(bot.context.on_message(BlockEntityUpdate, data_changed))
                undo.callback(setattr, self, "_worker", None)
                hands.before_click, self._worker = worker.click_log.before_click, worker
                yield worker

    def _enter(self, phase: BuildPhase) -> None:
        self._phase = phase

    def _wait_for(self, reason: str) -> None:
        self._phase, self._waiting_for = BuildPhase.WAITING, reason


def _at_once(steps: Generator[None, None, Problems]) -> Problems:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            problems: Problems = end.value
            return problems


def _worker_for(place: Workplace, team: Teamwork) -> Worker:
    if place.bot.me.may_fly:
        place.access = flight = Flight(place)
        return Worker(place, team, partial(FlyingSteering, place, flight))
    place.access = on_foot = OnFoot(place)
    return Worker(place, team, partial(QuarryingSteering, place, on_foot))
