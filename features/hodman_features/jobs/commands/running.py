"""Starting, stopping and taking back a job."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from hodman import BlockState, Caller, CommandError, Priority, Role, command
from hodman.chat.caller import TERMINAL
from hodman_features.builder.findings import Check
from hodman_features.builder.holders import has_window
from hodman_features.builder.options import Obstacles
from hodman_features.builder.report import explain_unsafe, list_items
from hodman_features.builder.undo import plan_undo
from hodman_features.jobs.commands.looking import LookingCommands
from hodman_features.jobs.core import selection_for
from hodman_features.jobs.records import Job, Stage, Work
from hodman_features.jobs.state import JobState
from hodman_features.jobs.wording import (
    count_broken,
    describe_breakage,
    describe_place,
    describe_progress,
    duration,
)
from hodman_protocol.wording import counted

_SLOW_TICK_RATE = 18
_WORTH_AN_ESTIMATE = 500
# A player waits five ticks after each block that they dig, and the drops must be stored.
_DIGS_A_SECOND = 1.5


class RunningCommands(LookingCommands):
    @command(role=Role.FRIEND)
    async def build(self, caller: Caller) -> str:
        """Start. If that would break anything, I say how much and wait for yes."""
        return await self._propose(caller, Work.BUILD)

    @command
    async def override(self, caller: Caller) -> str:
        """Build with /fill and /setblock instead of by hand. I must be an operator."""
        if not (self.bot.chat.has_command("fill") and self.bot.chat.has_command("setblock")):
            raise CommandError("I may not use /fill and /setblock here. Make me an operator, or say: build")
        return await self._propose(caller, Work.OVERRIDE)

    @command(role=Role.FRIEND, aliases=("stop",), urgent=True)
    def pause(self, caller: Caller) -> str:
        """Stop at once, whatever I am doing. A job is kept."""
        self.stops += 1
        self.consent.withdraw()
        was_running, progress = self.runner.is_running, self.progress
        if was_running:
            self.runner.halt(Stage.PAUSED, f"{caller.name} said stop.")
        holder = self.bot.lease.holder
        if holder is not None and holder.priority is Priority.COMMAND:
            self.bot.lease.revoke(f"{caller.name} said stop")
        if not was_running:
            return "Stopped. No job is running."
        reached = f" at {progress.correct:,}/{progress.total:,}" if progress else ""
        return self._also_tell_starter(caller, f"Stopped{reached}. Job kept: resume, undo or cancel.")

    @command(role=Role.FRIEND)
    def resume(self, caller: Caller) -> str:
        """Look at the site and the chests again, and carry on."""
        job = self.current_job
        if job is None or (job.stage is Stage.ENDED and not job.work.builds):
            raise CommandError("There is no job to resume. To start one, say: build")
        if caller.role is not Role.OWNER and (job.may_break or job.work in (Work.OVERRIDE, Work.UNDO)):
            raise CommandError("This job breaks blocks or uses commands, so only an owner may resume it.")
        if why := self.runner.why_not_here(job, by_landmarks=caller.role is not Role.OWNER):
            raise CommandError(f"I can't: {why}")
        if self.runner.why_not_here(job):
            job.ground, job.first_blocks = [], []
        job.selection, job.starter = selection_for(caller, self.selections.loaded()), caller.name
        self.runner.run(job)
        return "Carrying on."

    @command(role=Role.FRIEND, urgent=True)
    def cancel(self, caller: Caller) -> str | None:
        """End the job, take its scaffolding down and pick up its drops. What is built stays."""
        self.stops += 1
        job = self.runner.job
        if job is None or job.stage is Stage.ENDED:
            self.consent.withdraw()
            raise CommandError("There is no job to cancel.")
        standing, was_tidying = len(self.ledger(job).scaffold), job.work is Work.TIDY
        scaffolding, has_drops = f"{counted(standing, 'block')} of scaffolding", not self.bot.me.is_creative
        job.work, job.clears = Work.TIDY, False
        is_here = self.bot.me.in_world and not self.runner.why_not_here(job)
        if not was_tidying and (standing or (has_drops and is_here)):
            self.runner.run(job)
            chores = [f"taking down {scaffolding}"] if standing else []
            chores += ["picking up my drops"] if has_drops else []
            return f"Cancelled. I am {' and '.join(chores)}."
        last = _sentences(
            f"Stopped: {job.selection.name} is cancelled. What is built stays.",
            f"I leave {scaffolding}." if standing else "",
            "Any drops stay where they lie." if has_drops else "",
        )
        is_starter = caller.name == job.starter
        self.runner.end(job, Stage.ENDED, last if is_starter else f"{last} ({caller.name} asked.)")
        return None if is_starter else last

    @command(role=Role.FRIEND)
    def status(self) -> str:
        """Show the state, the progress, the next block and the time left."""
        busy = f"I am {doing}." if (doing := self.bot.lease.doing) else ""
        if self.selections.current is None:
            return f"{f'{busy} Nothing is loaded.' if busy else 'Idle.'} Say: list, then load <name>"
        return _sentences(self._describe_job(), busy)

    def _describe_job(self) -> str:
        selection, state, job, progress = (
            self.selections.loaded(),
            self.state,
            self.current_job,
            self.progress,
        )
        title = f"{selection.name} is {state}"
        if job is None or state in (JobState.READY, JobState.PREVIEWING):
            return f"{title}. {describe_place(selection)}"
        if job.stage is not Stage.RUNNING:
            return f"{selection.name}: {job.note}" if state is JobState.DONE else f"{title}: {job.note}"
        if job.work is Work.UNDO and state is not JobState.WAITING:
            title = f"{selection.name} is being undone"
        if job.work is Work.TIDY and state is not JobState.WAITING:
            return f"{selection.name} is cancelled, and I am tidying up."
        doing = progress.doing if progress and progress.doing != progress.phase.value else None
        why = self.runner.waiting_for or (doing and f"{doing}.")
        rate = self.bot.me.server_tick_rate
        parts = [
            f"{title}: {why}" if why else f"{title}.",
            describe_progress(progress) if progress else "",
            f"The server is at {rate:.0f} TPS, so I slowed down." if rate < _SLOW_TICK_RATE else "",
            *(line() for line in self.more_status),
        ]
        return _sentences(*parts)

    @command
    async def undo(self, caller: Caller) -> str:
        """Remove what the last job placed and put back what it cleared, where nobody has changed it since."""
        job = self.runner.job
        if job is None:
            raise CommandError("There is no job to undo.")
        if why := self.runner.why_not_here(job, by_landmarks=False):
            raise CommandError(f"I can't: {why}")
        if self.runner.is_running:
            self.runner.halt(Stage.PAUSED, f"{caller.name} asked about undoing it.")
        plan = await plan_undo(self.bot, self.ledger(job))
        changed = f" {counted(len(plan.changed), 'spot')} changed since will stay." if plan.changed else ""
        if not plan.cells:
            return f"There is nothing of {job.selection.name} to undo.{changed}"

        def begin() -> str:
            job.work, job.starter, job.clears = Work.UNDO, caller.name, False
            self.selections.change(job.selection)
            self.runner.run(job)
            return "Undoing."

        self.consent.ask(caller, begin)
        restores = f" and restores {plan.restores:,}" if plan.restores else ""
        is_slow = plan.removes >= _WORTH_AN_ESTIMATE and not self.bot.me.is_creative
        return _sentences(
            f"This removes my {counted(plan.removes, 'block')}{restores}.{changed}",
            f"{duration(plan.removes / _DIGS_A_SECOND).capitalize()}." if is_slow else "",
            self.warn_of_tools(Counter(left for _, left in plan.cells.values())),
            _warn_of_contents(left for _, left in plan.cells.values()),
            "Have you locked your map?" if job.selection.is_map_sized else "",
            "Say: yes",
        )

    @command(role=Role.FRIEND)
    def yes(self, caller: Caller) -> str:
        """Agree to what I just asked you."""
        return self.consent.answer(caller, agrees=True)

    @command(role=Role.FRIEND)
    def no(self, caller: Caller) -> str:
        """Decline what I just asked you."""
        return self.consent.answer(caller, agrees=False)

    async def _propose(self, caller: Caller, work: Work) -> str:
        selection, stops = self.selections.placed(), self.stops
        self._require_startable(caller)
        options = self.options(selection_for(caller, selection))
        is_denied_clearing = options.obstacles is Obstacles.CLEAR and caller.role is not Role.OWNER
        if is_denied_clearing:
            options = replace(options, obstacles=Obstacles.AROUND)
        await self.selections.keep_copy(selection)
        found = await (await self.surveyor(caller, selection, options)).check(
            by_command=work is Work.OVERRIDE
        )
        if stops != self.stops or self.selections.placed() != selection:
            raise CommandError(
                "Not started: I was stopped, or the build changed, while I looked at the site."
            )
        self._require_startable(caller)
        if found.in_the_way and options.obstacles is Obstacles.STOP:
            first = found.in_the_way[0]
            return (
                f"Stopped: {counted(len(found.in_the_way), 'block')} in the way, the first "
                f"{first.block.name} at {first.at}. Move the build, or say: set obstacles around"
            )
        to_break = found.to_break
        unsafe = (
            f"I leave {counted(len(found.unsafe), 'cell')} as unsafe; check lists them."
            if len(found.unsafe) > 1
            else ""
        )
        cause = explain_unsafe(found.unsafe or found.spared).strip()
        outlook = _sentences(unsafe, self._outlook(caller, found) if work is Work.BUILD else "")
        if not to_break:
            return _sentences(
                self._begin(caller, work, found) + _around(found, is_denied_clearing), outlook, cause
            )
        breaks = counted(count_broken(found), "block")
        self.consent.ask(caller, lambda: self._begin(caller, work, found))
        spared = f"{len(found.spared):,} that I never break will stay." if found.spared else ""
        tools = self.warn_of_tools(to_break.counts) if work is Work.BUILD else ""
        return _sentences(
            f"This breaks {breaks} and places {found.to_place:,}.",
            describe_breakage(found),
            spared,
            tools,
            outlook,
            cause and f"{cause.rstrip('.')}.",
            "Say: yes",
        )

    def _outlook(self, caller: Caller, found: Check) -> str:
        short, box = self.shortfall(found.bill), self.selections.placed().box
        is_inside = caller.name != TERMINAL and caller.position and box and caller.position.block in box
        return _sentences(
            self.estimate(found.to_place) if found.to_place >= _WORTH_AN_ESTIMATE else "",
            f"Short: {list_items(short, 3)}; I leave gaps until I get more." if short else "",
            "Please step out of the box." if is_inside and found.to_place else "",
        )

    def _require_startable(self, caller: Caller) -> None:
        job = self.runner.job
        if job is not None and job.stage is Stage.PAUSED and job.work.builds:
            if caller.role is not Role.OWNER and job.may_break:
                raise CommandError("The paused job breaks blocks, so only an owner may take it up.")
        elif (
            job is not None and job.work.builds and self.runner.waiting_for is None and self.runner.is_running
        ):
            raise CommandError(f"I am already building {job.selection.name}. Say status, or stop.")
        elif job is None or not job.work.builds or self.runner.why_not_here(job):
            self.require_no_job()

    def _begin(self, caller: Caller, work: Work, found: Check) -> str:
        selection, seed = self.selections.placed(), self.bot.world.dimension.hashed_seed
        job = Job(selection_for(caller, selection), caller.name, seed, work)
        # With nothing agreed to it breaks nothing, but its report says why each block was spared.
        job.clears = bool(found.to_break or found.spared)
        # Going over the same build again is the same job, so that `undo` takes back all of it.
        if (last := self.current_job) is not None and last.hashed_seed == seed:
            job.id = last.id
        self.records.save_with_consent(job, found.to_break)
        self.runner.run(job)
        return f"Building {selection.name}: {selection.box}."

    def _also_tell_starter(self, caller: Caller, text: str) -> str:
        job = self.runner.job
        if job is not None and job.starter != caller.name:
            self.bot.chat.notify(job.starter, f"{text} ({caller.name} asked.)")
        return text


def _sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def _warn_of_contents(to_break: Iterable[BlockState]) -> str:
    holders = Counter(state.name for state in to_break if has_window(state.name))
    return (
        f"That includes {list_items(holders, 3)}; I empty or leave any that holds items." if holders else ""
    )


def _around(found: Check, is_denied_clearing: bool) -> str:
    if not found.in_the_way:
        return ""
    why = " Only an owner may clear." if is_denied_clearing else ""
    return f" I leave the {counted(len(found.in_the_way), 'block')} in the way.{why}"
