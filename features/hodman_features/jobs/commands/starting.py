"""Asking for a build, and agreeing to what it breaks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from hodman import Box, Caller, CommandError, Role, command
from hodman.jobs import Stage
from hodman_features.builder import BuildOptions, Check, Obstacles, Verb, explain_unsafe
from hodman_features.jobs.commands.looking import WORTH_AN_ESTIMATE, LookingCommands
from hodman_features.jobs.core import selection_for
from hodman_features.jobs.kinds import AreaJob, BuildJob
from hodman_features.jobs.wording import count_broken, describe_breakage, describe_ground, sentences
from hodman_protocol.wording import counted, list_items


class StartingCommands(LookingCommands):
    @command(role=Role.FRIEND)
    async def build(self, caller: Caller) -> str:
        """Start. If that would break anything, I say how much and wait for yes."""
        return await self._propose(caller)

    @command("queue", role=Role.FRIEND)
    async def add_to_queue(self, caller: Caller) -> str:
        """Add the loaded build behind the other jobs. If it would break anything, I ask now."""
        if (record := self.current_job) and record.is_open:
            raise CommandError(f"{record.title} is job {record.id} already. Move it, or load another.")
        return await self._propose(caller)

    @command
    async def override(self, caller: Caller) -> str:
        """Build with /fill and /setblock instead of by hand. I must be an operator."""
        if not (self.bot.chat.has_command("fill") and self.bot.chat.has_command("setblock")):
            raise CommandError("I may not use /fill and /setblock here. Make me an operator, or say: build")
        return await self._propose(caller, by_command=True)

    @command(role=Role.FRIEND)
    def yes(self, caller: Caller) -> str:
        """Agree to what I just asked you."""
        return self.queue.consent.answer(caller, agrees=True)

    @command(role=Role.FRIEND)
    def no(self, caller: Caller) -> str:
        """Decline what I just asked you."""
        return self.queue.consent.answer(caller, agrees=False)

    async def _propose(self, caller: Caller, *, by_command: bool = False) -> str:
        selection, stops = self.selections.placed(), self.stops
        self._require_startable(caller)
        options = self.options(selection_for(caller, selection))
        is_denied_clearing = options.obstacles.clears and caller.role is not Role.OWNER
        if is_denied_clearing:
            options = replace(options, obstacles=Obstacles.AROUND)
        await self.selections.keep_copy(selection)
        found = await (await self.surveyor(caller, selection, options)).check(by_command=by_command)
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
        outlook = sentences(describe_ground(found), "" if by_command else self._outlook(caller, found))
        earlier = self._earthworks_in(selection.box) if options.obstacles.clears else ()
        if earlier:
            jobs = " and ".join(f"job {number}" for number in earlier)
            outlook = sentences(f"It also breaks whatever {jobs} will have put in its way.", outlook)
        begin = partial(self._begin, caller, found, options, by_command, earlier)
        if not (found.needs_consent or earlier):
            many = f"I leave {len(found.unsafe):,} cells as unsafe; check lists them." * (
                len(found.unsafe) > 1
            )
            begun = begin() + _around(found, is_denied_clearing)
            return sentences(begun, many, outlook, explain_unsafe(found.unsafe or found.spared).strip())
        return self.ask_to_break(caller, found, begin, outlook, by_hand=not by_command)

    def ask_to_break(
        self, caller: Caller, found: Check, begin: Callable[[], str], outlook: str, *, by_hand: bool = True
    ) -> str:
        """The one question before a job that breaks blocks."""
        self.queue.consent.ask(caller, begin)
        unsafe = counted(len(found.unsafe), "unsafe cell is", "unsafe cells are")
        return sentences(
            f"This breaks {counted(count_broken(found), 'block')} and places {found.to_place:,}.",
            describe_breakage(found),
            f"{len(found.spared):,} that I never break will stay." if found.spared else "",
            self.warn_of_tools(found.to_break.counts) if by_hand else "",
            f"{unsafe} left.{explain_unsafe(found.unsafe)}" if found.unsafe else "",
            outlook,
            "Say: yes",
        )

    def _outlook(self, caller: Caller, found: Check) -> str:
        short, box = self.shortfall(found.bill), self.selections.placed().box
        is_inside = caller.is_player and caller.position and box and caller.position.block in box
        return sentences(
            self.estimate(found, unless_under=WORTH_AN_ESTIMATE),
            f"Short: {list_items(short, 3)}; I leave gaps until I get more." if short else "",
            self.warn_of_unopened() if short else "",
            self.describe_gathering(found.bill),
            self.ask_for_raw(found.bill),
            "Please step out of the box." if is_inside and found.to_place else "",
        )

    def _earthworks_in(self, box: Box | None) -> tuple[int, ...]:
        """The unfinished jobs that may yet fill cells there."""
        return tuple(
            record.id
            for record in self.queue.open
            if isinstance(job := record.job, AreaJob) and job.verb is not Verb.DIG
            if box and job.area.overlap(box)
        )

    def _require_startable(self, caller: Caller) -> None:
        record = self.current_job
        if record is None or not record.is_open:
            return
        state = self.queue.status(record.id).state
        if record.is_cancelled:
            raise CommandError("I am still tidying up. To leave things as they are, say: cancel")
        is_away = record.stage is Stage.RUNNING and self.queue.why_not_here(record.id)
        if is_away or not isinstance(record.job, BuildJob):
            raise CommandError(f"{record.title} is {state}. Let it finish, or say: cancel")
        if state == "working":
            raise CommandError(f"I am already building {record.title}. Say status, or stop.")
        if state != "waiting" and caller.role is not Role.OWNER and record.job.may_break:
            raise CommandError(f"The {state} job breaks blocks, so only an owner may take it up.")

    def _begin(
        self, caller: Caller, found: Check, options: BuildOptions, by_command: bool, earlier: tuple[int, ...]
    ) -> str:
        selection, queue, last = self.selections.placed(), self.queue, self.current_job
        # With nothing agreed to it breaks nothing, but its report says why each block was spared.
        job = BuildJob(
            selection_for(caller, selection),
            clears=found.needs_consent or bool(found.spared or earlier),
            by_command=by_command,
            tight=options.obstacles is Obstacles.TIGHT,
            foundation=options.foundation.name if options.foundation else "",
            after=earlier,
        )
        # Going over the same build again is the same job, so that `undo` takes back all of it.
        same = last.id if last and not queue.why_not_here(last.id, by_landmarks=False) else None
        number = queue.submit(job, caller.name, consent=found.to_break, in_place_of=same)
        return self.announce_start(number, f"Building {selection.name}")

    def announce_start(self, number: int, at_once: str) -> str:
        status = self.queue.status(number)
        if status.state != "queued":
            return f"{at_once}: {status.site}."
        why = status.activity.waits_for
        return f"Queued {status.title} as job {number}: {status.site}." + (why and f" It waits, as {why}")


def _around(found: Check, is_denied_clearing: bool) -> str:
    if not found.in_the_way:
        return ""
    why = " Only an owner may clear." if is_denied_clearing else ""
    return f" I leave the {counted(len(found.in_the_way), 'block')} in the way.{why}"
