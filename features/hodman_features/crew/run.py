"""One run of one job by a crew. It stands in for the leader's Build."""

from __future__ import annotations

import logging
import math
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from hodman import Bot, Died, Spawned
from hodman.runtime import Fiber, Scope
from hodman_features.builder import Build, BuildPhase, Progress, Report, Worker, supply_for
from hodman_features.crew.member import Member
from hodman_features.crew.roster import Roster
from hodman_features.crew.state import Call, CrewState
from hodman_features.crew.world_check import CrewWorldCheck
from hodman_protocol.errors import JoinError
from hodman_protocol.wording import list_items

log = logging.getLogger(__name__)

_Result = TypeVar("_Result")

# How long a place is kept for a bot that has dropped out, besides its wait for a turn to log in.
_RETURN_SECONDS = 20.0
# With the foreman idle and nothing done for so long, the bots are in each other's way for good.
_DEADLOCK_SECONDS = 45.0
_SHUT_IN_SECONDS = 10.0
_COUNTING_TICKS, _CHORE_TICKS = 5, 20
_FORGETTING_TICKS = 600


class CrewRun(Build):
    def __init__(self, crew: Roster, build: Build) -> None:
        build_state = build.state
        super().__init__(
            build.bot, build_state.site, build_state.options, build_state.ledger, state=build_state
        )
        self._crew, self._runtime = crew, crew.runtime
        self._alone = build
        self._state = state = CrewState[Member](build.state, crew.scaffold_owners, crew.runtime.clock.seconds)
        state.members = [Member(state, bot) for bot in crew.bots]
        state.foreman.is_vouched = True
        self._world_check = CrewWorldCheck(state, crew.leader)
        self._builds = {member: self._build_for(member) for member in state.members}
        self._tasks: dict[Member, Fiber[Any]] = {}
        self._present: set[Member] = set()
        self._dropped_out: set[Member] = set()
        # Those that were relieved because they were shut in. Only packing up shows that they have got out.
        self._stranded: set[Member] = set()
        self._materials = {item for cost in build.state.blueprint.costs for item in cost}
        self._started = self._runtime.now
        self._last_change: tuple[object, float] = None, self._started

    @property
    def progress(self) -> Progress:
        progress = self._builds[self._state.foreman].progress
        if progress.phase is not BuildPhase.WAITING and (why := self._why_held_up()):
            progress = replace(progress, phase=BuildPhase.WAITING, doing=why)
        others = (self._builds[each].progress.next_block for each in self._state.helpers)
        return replace(progress, next_block=progress.next_block or next(filter(None, others), None))

    @property
    def is_on_site(self) -> bool:
        return any(build.is_on_site for build in self._builds.values())

    async def run(self) -> Report:
        await self._see_through(Build.run)
        return self.report()

    async def tidy(self) -> int:
        async def tidy(build: Build) -> int:
            await self._dismiss(build)
            return await build.tidy()

        return await self._see_through(tidy)

    async def override(self) -> Report:
        """Commands need one bot only, and would bury the others if they stayed."""
        await self._see_through(self._dismiss)
        self._builds[self._state.foreman] = self._alone
        return await self._alone.override()

    def report(self) -> Report:
        report = self._builds[self._state.foreman].report()
        kept = [
            f"{member.bot.me.name} still carries {list_items(member.share.load)}."
            for member in self._state.members
            if member.share.load and member is not self._state.foreman
        ]
        troubles = [f"{each.bot.me.name} is {each.trouble}." for each in self._state.members if each.trouble]
        notes = (*troubles, *kept, *report.notes)
        return replace(report, seconds=self._runtime.now - self._started, notes=notes)

    def doing(self) -> dict[Bot, str]:
        return {member.bot: self._doing(member) for member in self._state.members}

    def _why_held_up(self) -> str | None:
        """What a helper waits for, once the foreman can do nothing without it."""
        state = self._state
        for helper in state.helpers if state.foreman.is_idle or state.call is Call.DISMISS else ():
            build = self._builds[helper]
            if build.is_on_site and build.progress.phase is BuildPhase.WAITING:
                return f"{helper.bot.me.name} says that {build.progress.doing}"
        return None

    def _doing(self, member: Member) -> str:
        progress = self._builds[member].progress
        if member.trouble:
            return member.trouble
        if progress.phase is BuildPhase.WAITING:
            return f"waiting ({progress.doing})"
        if member is not self._state.foreman and member.has_packed:
            return "finished"
        if member is not self._state.foreman and not (member.is_wanted or self._state.call is Call.HALT):
            return "packing up"
        return "waiting for work" if member.is_idle else progress.doing

    def _build_for(self, member: Member) -> Build:
        build_state = self.state
        return Build(
            member.bot,
            build_state.site,
            build_state.options,
            build_state.ledger,
            supply=supply_for(member.bot),
            claims=member,
            team=member,
            state=build_state,
            why_not_here=partial(self._world_check.why_not_here, member),
        )

    async def _dismiss(self, build: Build) -> None:
        async def dismiss(worker: Worker) -> None:
            await self._state.foreman.dismiss(worker)

        await build.assist(dismiss)

    async def _see_through(self, lead: Callable[[Build], Awaitable[_Result]]) -> _Result:
        """Whoever is foreman does `lead`. All stop when it ends, or when this is cancelled."""
        state, scope = self._state, Scope()
        self._crew.doing, self._started = self.doing, self._runtime.now
        try:
            for member in state.members:
                self._enrol(member, scope)
            for member in state.members:
                self._set_to_work(member, lead)
            while not (task := self._tasks[state.foreman]).done or state.foreman.bot.is_stopped:
                self._look_after_all()
                self._relieve_foreman(lead)
                await self._runtime.ticks()
            self._note_loads()
            result: _Result = task.result
            return result
        finally:
            self._crew.doing = dict
            scope.close()
            for task in self._tasks.values():
                task.cancel()

    def _enrol(self, member: Member, scope: Scope) -> None:
        bot, events = member.bot, member.bot.runtime.events

        def forget_place(death: Died) -> None:
            member.expected_until, member.grave = -math.inf, death.position.block
            member.share.note_death()

        scope.on_close(events.subscribe(Spawned, lambda _: setattr(member, "is_vouched", False)))
        scope.on_close(events.subscribe(Died, forget_place))
        scope.spawn(self._world_check.seek_the_others(member))
        if bot in self._crew.joined and bot.world.dimension == self._crew.leader.world.dimension:
            member.note_body()
            self._expect_back(member)

    def _set_to_work(self, member: Member, lead: Callable[[Build], Awaitable[object]]) -> None:
        async def work() -> object:
            build = self._builds[member]
            if member is self._state.foreman:
                return await lead(build)
            await build.assist(partial(self._help, member))
            return None

        def fail(error: Exception) -> None:
            if member is not self._state.foreman:
                member.trouble = f"stopped by an error ({type(error).__name__})"
                member.bot.runtime.faults.report(f"{member.bot.me.name}'s part of the job", error)

        if member in self._tasks:
            self._tasks[member].cancel()
        self._tasks[member] = member.bot.scope.spawn(work(), on_error=fail)

    async def _help(self, member: Member, worker: Worker) -> None:
        """For ever. It starts again whenever the bot gets its body back."""
        state, runtime = self._state, member.bot.runtime
        if member.was_excused:
            member.has_packed = member.was_excused = False
        # A bot that came back inside the walls would find every cell out of reach, and give it up for all.
        if member in self._dropped_out or member.trouble:
            await self._get_out(member, worker)
        while True:
            if member.is_wanted and self.state.order.remaining:
                member.has_packed = False
                await worker.work()
                member.is_mid_chain = False
            elif member.has_packed or state.call is Call.HALT or member.is_wanted:
                await member.stand_by(worker)
            else:
                await self._pack_up(member, worker)
            await runtime.ticks()

    async def _get_out(self, member: Member, worker: Worker) -> None:
        while not await member.step_aside(worker):
            member.note_shut_in()
            await member.bot.sleep(_SHUT_IN_SECONDS)
        self._dropped_out.discard(member)
        member.trouble = ""

    async def _pack_up(self, member: Member, worker: Worker) -> None:
        worker.prerequisites.abandon()
        await self._get_out(member, worker)
        await worker.store_leftovers()
        # Picking the drops up leads back into the site.
        await self._get_out(member, worker)
        self._note_loads()
        member.has_packed, member.share.cannot_get = True, frozenset()
        member.has_own_materials = bool(member.share.load)

    def _look_after_all(self) -> None:
        state, now, tick = self._state, self._runtime.now, self._runtime.tick
        for member in state.members:
            bot = member.bot
            member.is_expected_to_join = bot not in self._crew.joined and bot not in self._crew.farewells
            if member.is_here:
                member.note_body()
                self._expect_back(member)
                member.seen_working = now if self._builds[member].is_on_site else member.seen_working
                if member not in self._present:
                    state.note_arrival(member)
                self._present.add(member)
            elif member in self._present:
                self._present.remove(member)
                self._dropped_out.add(member)
            if not (member.is_here or member.is_expected):
                member.give_up_place()
        self._world_check.note_clicks()
        if not tick % _COUNTING_TICKS:
            self._note_loads()
        if not tick % _CHORE_TICKS:
            state.look_at_plots()
            self._break_deadlock()
        if not tick % _FORGETTING_TICKS:
            state.clicks.forget_old(now)
            state.sent.forget_old(now)
            for member in state.members:
                member.share.cannot_get = frozenset()

    def _expect_back(self, member: Member) -> None:
        queue = self._crew.login_throttle.gap * sum(not bot.me.in_world for bot in self._crew.bots)
        member.expected_until = self._runtime.now + _RETURN_SECONDS + queue

    def _relieve_foreman(self, lead: Callable[[Build], Awaitable[object]]) -> None:
        state, foreman = self._state, self._state.foreman
        if all(bot.is_stopped for bot in self._crew.bots):
            said = self._crew.farewells.get(self._crew.leader, "")
            raise JoinError(f"The whole crew is off {self._crew.leader.address}. {said}".strip())
        if relief := self._relief():
            log.info("%s leads the job in place of %s.", relief.bot.me.name, foreman.bot.me.name)
            self._stranded = self._stranded | {foreman} if foreman.trouble else self._stranded - {foreman}
            state.members.sort(key=lambda member: member is not relief)
            foreman.has_packed = relief.has_packed = False
            self._set_to_work(foreman, lead)
            self._set_to_work(relief, lead)

    def _relief(self) -> Member | None:
        foreman, active = self._state.foreman, [each for each in self._state.helpers if each.is_active]
        if foreman.is_active:
            # Only the leader gathers and sets a workshop up, so it takes over again.
            leaders = (
                each for each in active if each.bot is self._crew.leader and not each.bot.me.is_creative
            )
            return next((each for each in leaders if each.has_packed or each not in self._stranded), None)
        is_waited_for = foreman.is_starting and self._runtime.now - self._started < _RETURN_SECONDS
        return None if is_waited_for else next(iter(active), None)

    def _note_loads(self) -> None:
        for member in self._state.members:
            bot = member.bot
            if member.is_here and not bot.me.is_creative:
                counts = bot.inventory.plain_counts()
                member.share.note_load(
                    Counter({item: n for item, n in counts.items() if item in self._materials})
                )

    def _break_deadlock(self) -> None:
        """The foreman then finishes alone, as one bot would, which is why a crew's run ends too."""
        state, build_state, now = self._state, self.state, self._runtime.now
        reached = (
            build_state.survey.correct,
            build_state.placed,
            build_state.broken,
            build_state.order.remaining,
        )
        is_awaited = any(
            each.is_expected or each.share.is_fetching or each.share.away or each.share.at_its_grave
            for each in state.members
        )
        if reached != self._last_change[0] or is_awaited or state.call is not Call.WORK:
            self._last_change = reached, now
        elif state.foreman.is_idle and now - self._last_change[1] > _DEADLOCK_SECONDS:
            log.info("The crew is in its own way, so %s goes on alone.", state.foreman.bot.me.name)
            state.call = Call.DISMISS
