"""Listing, stopping, resuming and taking back the jobs in the queue."""

from collections import Counter
from collections.abc import Iterable
from textwrap import shorten

from msgspec.structs import replace

from hodman import BlockState, Caller, CommandError, Priority, Role, command
from hodman.jobs import JobRecord, Stage
from hodman_features.builder import has_window, plan_undo
from hodman_features.jobs.commands.looking import WORTH_AN_ESTIMATE, LookingCommands
from hodman_features.jobs.core import selection_for
from hodman_features.jobs.kinds import AreaJob, BuilderJob, BuildJob, UndoJob, selection_of
from hodman_features.jobs.state import JobState
from hodman_features.jobs.wording import describe_place, describe_progress, duration, sentences
from hodman_protocol.wording import counted, list_items

_SLOW_TICK_RATE = 18
# A player waits five ticks after each block that they dig, and the drops must be stored.
_DIGS_A_SECOND = 1.5
_ENDED_JOBS_LISTED, _LONGEST_DETAIL = 8, 100


class SteeringCommands(LookingCommands):
    @command(role=Role.FRIEND)
    def jobs(self) -> list[str]:
        """List the jobs by number: the unfinished ones in their order, then the last that ended."""
        ended = [record for record in reversed(self.queue.records) if not record.is_open]
        listed = [*self.queue.open, *ended[:_ENDED_JOBS_LISTED]]
        return [self._line_for(record) for record in listed] or ["There are no jobs."]

    @command(role=Role.FRIEND, aliases=("stop",), urgent=True)
    def pause(self, caller: Caller) -> str:
        """Stop at once, whatever I am doing. Every job is kept."""
        self.stops += 1
        running, progress = [each for each in self.queue.open if each.stage is Stage.RUNNING], self.progress
        self.queue.pause(*(record.id for record in running), note=f"{caller.name} said stop.")
        holder = self.bot.lease.holder
        if holder is not None and holder.priority <= Priority.COMMAND:
            self.bot.lease.revoke(f"{caller.name} said stop", for_good=True)
        if not running:
            return "Stopped. No job is running."
        reached = " at {:,}/{:,}".format(*progress.count) if progress else ""
        kept = "Job" if len(running) == 1 else f"{len(running)} jobs"
        reply = f"Stopped{reached}. {kept} kept: resume, undo or cancel."
        for starter in {record.starter for record in running} - {caller.name}:
            self.bot.chat.notify(starter, f"{reply} ({caller.name} asked.)")
        return reply

    @command(role=Role.FRIEND)
    def resume(self, caller: Caller, number: int | None = None) -> str:
        """Look at the site and the chests again, and carry on: with every job, or with that one."""
        named = self.current_job if number is None else self.queue.record(number)
        chosen = self.queue.open if number is None and self.queue.open else [named] if named else []
        records = [each for each in chosen if each.is_open or isinstance(each.job, BuildJob)]
        last = named or next(reversed(self.queue.records), None)
        if not records and last and isinstance(last.job, AreaJob):
            raise CommandError(
                f"Job {last.id} is over. To go over its box again, say area {last.job.area.low} "
                f"{last.job.area.high}, and then: {last.job.command}"
            )
        if not records:
            raise CommandError("There is no job to resume. To start one, say: build")
        refusals = []
        for record in records:
            try:
                self._resume(caller, record, load=number is not None)
            except CommandError as error:
                if len(records) == 1:
                    raise
                refusals.append(f"Not job {record.id}: {error}")
        if len(refusals) == len(records):
            raise CommandError(sentences(*refusals))
        in_turn = "" if self.queue.active in records else " in its turn"
        return sentences(f"Carrying on{in_turn}.", *refusals)

    @command(role=Role.FRIEND, urgent=True)
    def cancel(self, caller: Caller, number: int | None = None) -> str | None:
        """End a job, take its scaffolding down and pick up its drops. What is built stays."""
        self.stops += 1
        self.queue.consent.withdraw()
        record = self._at_hand if number is None else self.queue.record(number)
        if record is None:
            raise CommandError("There is no job to cancel.")
        return self.queue.cancel(record.id, caller.name)

    @command(role=Role.FRIEND)
    def status(self) -> str:
        """Show the job, its step and why it waits, with its progress and the time left."""
        record, loaded, lease = self._at_hand, self.selections.current, self.bot.lease
        is_jobs_own = self.queue.active and lease.holder and lease.holder.priority is Priority.JOB
        busy = f"I am {lease.doing}." if lease.doing and not is_jobs_own else ""
        if record is not None:
            others = len(self.queue.open) - 1
            more = f"{counted(others, 'more job')} in the queue; say: jobs" if others else ""
            return sentences(self._describe_job(record), busy, more)
        if self.state is JobState.DONE and loaded and (last := self.current_job):
            return sentences(f"{loaded.name}: {last.note}", busy)
        # The night's last job need not have been of a schematic.
        ended = [each for each in self.queue.records[-1:] if selection_of(each) is None]
        news = "".join(f"Job {each.id}, {each.title}: {each.note}" for each in ended)
        if loaded is None:
            idle = f"{busy} Nothing is loaded." if busy else "Idle."
            return sentences(idle, news or "Say: list, then load <name>")
        return sentences(f"{loaded.name} is {self.state}. {describe_place(loaded)}", busy, news)

    @command
    async def undo(self, caller: Caller, number: int | None = None) -> str:
        """Remove what a job placed and put back what it cleared, where nobody has changed it since."""
        queue = self.queue
        last = queue.active or next((each for each in reversed(queue.records) if each.has_begun), None)
        record = last if number is None else queue.record(number)
        if record is None:
            raise CommandError("There is no job to undo.")
        if why := queue.why_not_here(record.id, by_landmarks=False):
            raise CommandError(f"I can't: {why}")
        # The others must not start meanwhile, as the bot may stand on this job's scaffolding.
        halted = queue.open if record is queue.active else [record] * record.has_begun
        halted = [each for each in halted if each.stage is Stage.RUNNING]
        queue.pause(*(each.id for each in halted), note=f"{caller.name} asked about undoing job {record.id}.")
        plan, selection = await plan_undo(self.bot, queue.ledger(record.id)), selection_of(record)
        changed = f" {counted(len(plan.changed), 'spot')} changed since will stay." if plan.changed else ""
        carry_on = "I have stopped meanwhile. To carry on, say: resume" * bool(halted)
        if not plan.cells:
            others = "For another job, say jobs, and then: undo <number>" * (len(queue.records) > 1)
            return sentences(f"There is nothing of {record.title} to undo.{changed}", carry_on or others)

        def begin() -> str:
            if selection is not None:
                self.selections.change(selection)
            queue.resume(record.id, caller.name, job=UndoJob.after(record))
            for other in halted:
                if other is not record:
                    queue.resume(other.id)
            return "Undoing." if record is queue.active else f"I undo job {record.id} in its turn."

        queue.consent.ask(caller, begin, after_no=carry_on)
        restores = f" and restores {plan.restores:,}" if plan.restores else ""
        is_slow = plan.removes / _DIGS_A_SECOND >= WORTH_AN_ESTIMATE and not self.bot.me.is_creative
        return sentences(
            f"This removes my {counted(plan.removes, 'block')}{restores}.{changed}",
            f"That is job {record.id}, {record.title}." if len(queue.records) > 1 else "",
            f"{duration(plan.removes / _DIGS_A_SECOND).capitalize()}." if is_slow else "",
            self.warn_of_tools(Counter(left for _, left in plan.cells.values())),
            _warn_of_contents(left for _, left in plan.cells.values()),
            "Have you locked your map?" if selection and selection.is_map_sized else "",
            "Say: yes",
        )

    @property
    def _at_hand(self) -> JobRecord | None:
        """The unfinished job that is meant when none is named."""
        meant = (self.queue.active, self.current_job, *self.queue.open)
        return next((record for record in meant if record and record.is_open), None)

    def _resume(self, caller: Caller, record: JobRecord, *, load: bool) -> None:
        job, is_owner = record.job, caller.role is Role.OWNER
        if job and job.needs_owner and not is_owner:
            raise CommandError("This job breaks blocks or uses commands, so only an owner may resume it.")
        if why := self.queue.why_not_here(record.id, by_landmarks=not is_owner):
            raise CommandError(f"I can't: {why}")
        if isinstance(job, BuildJob) and record is self.current_job:
            job = replace(job, selection=selection_for(caller, self.selections.loaded()))
        elif isinstance(job, BuildJob) and load:
            self.selections.change(job.selection)
        looks_different = self.queue.why_not_here(record.id) is not None
        self.queue.resume(record.id, caller.name, job=job, vouch=looks_different)

    def _line_for(self, record: JobRecord) -> str:
        status, where = self.queue.status(record.id), f" at {record.site.low}" if record.site else ""
        state = self.state_in_words(record) if record.is_open else ""
        note = status.note.removeprefix("Waiting: ")
        detail = shorten(status.activity.waits_for or note, _LONGEST_DETAIL, placeholder=" ...")
        facts = (f"{record.id}. {record.title}{where}, for {record.starter}", state, detail)
        return ": ".join(filter(None, facts))

    def state_in_words(self, record: JobRecord) -> str:
        state = self.queue.status(record.id).state
        if state != "working" or not isinstance(record.job, BuilderJob):
            return state
        if record.is_cancelled:
            return "cancelled, and I am tidying up"
        return "being undone" if isinstance(record.job, UndoJob) else self.state_of(record)

    def _describe_job(self, record: JobRecord) -> str:
        status, rate = self.queue.status(record.id), self.bot.me.server_tick_rate
        state, activity = self.state_in_words(record), status.activity
        title = f"{record.title} is {state}"
        if record is not self.queue.active:
            return f"{title}: {status.note.removeprefix('Waiting: ') or activity.waits_for}"
        steps = ", ".join(
            step.text if self.progress else str(step) for step in activity.steps if step.text != state
        )
        detail = sentences(steps and f"{steps}.", activity.waits_for)
        return sentences(
            f"{title}: {detail}" if detail else f"{title}.",
            describe_progress(self.progress) if self.progress and not record.is_cancelled else "",
            f"The server is at {rate:.0f} TPS, so I slowed down." if rate < _SLOW_TICK_RATE else "",
            self.crew.describe() if self.crew else "",
        )


def _warn_of_contents(to_break: Iterable[BlockState]) -> str:
    holders = Counter(state.name for state in to_break if has_window(state.name))
    return (
        f"That includes {list_items(holders, 3)}; I empty or leave any that holds items." if holders else ""
    )
