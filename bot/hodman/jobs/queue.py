"""One job at a time, in order, with its starter kept told."""

from __future__ import annotations

import logging
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from hodman.body.lease import Priority
from hodman.chat.caller import Caller, CommandError
from hodman.chat.roles import Role
from hodman.client.bot import Bot
from hodman.jobs.consent import Consent
from hodman.jobs.job import Activity, Job
from hodman.jobs.runner import Runner, ledger_of, why_not_here
from hodman.jobs.store import JobRecord, JobStore, Stage
from hodman.jobs.world_check import WorldMarks
from hodman.runtime import Scope
from hodman.storage import StorageError
from hodman.tasks.ledger import Ledger
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.wording import counted

log = logging.getLogger(__name__)

# A wait shorter than this is not worth a message, and a changed reason is told no oftener.
_TELL_AFTER_SECONDS, _TELL_AGAIN_SECONDS = 3.0, 30.0
# Between jobs that all lack materials, the bot goes to and fro no oftener.
_SET_ASIDE_SECONDS = 120.0
_SAVE_AGAIN_SECONDS = 60.0


@dataclass(frozen=True)
class JobStatus:
    id: int
    title: str
    starter: str
    site: Box | None
    state: Literal["queued", "working", "waiting", "paused", "ended"]
    # Why it is paused, or how it ended.
    note: str
    activity: Activity


class JobQueue:
    """`tidy_up` gives the job that takes a cancelled one's scaffolding down and collects its drops."""

    def __init__(
        self,
        bot: Bot,
        scope: Scope,
        store: JobStore,
        *,
        tidy_up: Callable[[JobRecord], Job],
        on_change: Callable[[], None],
    ) -> None:
        self.consent = Consent(bot.runtime.clock.seconds)
        self._bot, self._scope, self._store = bot, scope, store
        self._tidy_up, self._on_change = tidy_up, on_change
        self.records = sorted(store.read(), key=lambda record: record.place)
        self._runner: Runner | None = None
        self._cut_off = set(self.open)
        # When each job that lacks materials let another run, and what it was waiting for.
        self._set_aside: dict[JobRecord, tuple[float, Activity]] = {}
        self._told: dict[JobRecord, str] = {}
        # Those that have shared the queue. Their messages say which job they are about.
        self._numbered: set[JobRecord] = set()

    def start(self) -> None:
        last_ended = max((record.id for record in self.records if not record.is_open), default=0)
        if self._store.count_after(last_ended) > sum(record.id > last_ended for record in self.records):
            news = "Stopped: my record of the last job is damaged. To carry it on, load it and say: build"
            self._bot.chat.notify_owners(news)
        for record in self.open:
            if record.job is None and record.stage is Stage.RUNNING:
                note = f"Stopped: the plugin that does {record.title} is missing or has changed. Job kept."
                self._tell(record, note)
                self._halt(record, Stage.PAUSED, note)
        self._go_on()
        self._scope.spawn(self._watch())

    @property
    def open(self) -> list[JobRecord]:
        return [record for record in self.records if record.is_open]

    @property
    def active(self) -> JobRecord | None:
        """The one whose turn it is."""
        return self._runner.record if self._runner else None

    def record(self, id: int) -> JobRecord:
        for record in self.records:
            if record.id == id:
                return record
        raise CommandError(f"There is no job {id}. Say: jobs")

    def ledger(self, id: int) -> Ledger:
        return ledger_of(self._bot, self.record(id))

    def why_not_here(self, id: int, *, by_landmarks: bool = True) -> str | None:
        return why_not_here(self._bot, self.record(id), by_landmarks=by_landmarks)

    def snapshot(self) -> list[JobStatus]:
        """Every job, in the queue's order."""
        return [self.status(record.id) for record in self.records]

    def status(self, id: int) -> JobStatus:
        record = self.record(id)
        status = partial(JobStatus, id, record.title, record.starter, record.site)
        if record.stage is not Stage.RUNNING:
            return status("paused" if record.is_open else "ended", record.note, Activity())
        if self._runner and record is self.active:
            activity = self._runner.activity
            return status("waiting" if activity.waits_for else "working", "", activity)
        if record in self._set_aside:
            return status("waiting", "", self._set_aside[record][1])
        ahead = self._in_the_way_of(record)
        why = f"its site touches that of job {ahead.id}, which comes first." if ahead else ""
        return status("queued", "", Activity(waits_for=why))

    def submit(
        self,
        job: Job,
        by: str,
        *,
        consent: Mapping[BlockPos, BlockState] | None = None,
        in_place_of: int | None = None,
    ) -> int:
        """Put it last, and give its number. `consent` is what an owner has agreed to have broken.

        In place of another, it takes over that one's number and ledger.
        """
        world = WorldMarks.of(self._bot.world, job.site) if self._bot.me.in_world else None
        if in_place_of is not None:
            self._restart(self.record(in_place_of), job, by, consent=consent or {}, world=world)
            return in_place_of
        record = JobRecord(**JobRecord.facts_of(job), starter=by, place=self._last_place + 1, world=world)
        if record.job is None:
            raise TypeError(f"The fields of {type(job).__name__} do not hold what their types say.")
        self._store.save(record, consent or {})
        self.records.append(record)
        self._changed()
        return record.id

    async def propose(self, job: Job, caller: Caller) -> str:
        """Submit it, after an owner's yes if its `check` says that it breaks anything. Gives the reply."""
        found = await job.check(self._bot)
        breaks = counted(len(found.breaks), "block")
        needs = ", ".join(f"{count:,} {item}" for item, count in found.needs.items())
        needs = needs and f" It needs {needs}."

        def begin() -> str:
            return f"{job.title} is job {self.submit(job, caller.name, consent=found.breaks)}."

        if not found.breaks:
            return begin() + needs
        if caller.role is not Role.OWNER:
            raise CommandError(f"That would break {breaks}, so only an owner may ask for it.")
        self.consent.ask(caller, begin)
        return f"This breaks {breaks}.{needs} Say: yes"

    def pause(self, *ids: int, note: str = "It was paused.") -> None:
        for record in map(self.record, ids):
            if record.stage is Stage.RUNNING:
                self._halt(record, Stage.PAUSED, note)
        self._changed()

    def resume(self, id: int, by: str | None = None, *, job: Job | None = None, vouch: bool = False) -> None:
        """Start it afresh when its turn comes, as `job` if given. `vouch` says that this is its world."""
        record = self.record(id)
        if (job := job or record.job) is None:
            raise CommandError(f"The plugin that does {record.title} is missing or has changed.")
        world = WorldMarks.of(self._bot.world, job.site) if vouch else record.world
        self._restart(record, job, by or record.starter, world=world)

    def amend(self, id: int, job: Job) -> None:
        """Change what is asked for. A paused job stays paused."""
        if self.record(id).stage is Stage.RUNNING:
            self.resume(id, job=job)
        else:
            self._store.save(self.record(id), **JobRecord.facts_of(job))

    def cancel(self, id: int, by: str | None = None) -> str | None:
        """End it, once it is tidied up, or at once the second time. Gives the reply to `by`, if any."""
        record, bot = self.record(id), self._bot
        if not record.is_open:
            raise CommandError(f"Job {id} is over already.")
        standing, has_drops = len(self.ledger(id).scaffold), record.has_begun and not bot.me.is_creative
        scaffolding = f"{counted(standing, 'block')} of scaffolding"
        has_finds = record.has_begun and bot.context.drops.may_hold_finds()
        if not record.is_cancelled and (standing or ((has_drops or has_finds) and not self.why_not_here(id))):
            self._restart(record, self._tidy_up(record), record.starter, is_cancelled=True)
            chores = [f"taking down {scaffolding}"] * bool(standing) + ["picking up my drops"] * has_drops
            chores += ["putting back anything that I picked up"] * has_finds
            when = "I am" if record is self.active else "In its turn I shall be"
            return self._naming(record, f"Cancelled. {when} {' and '.join(chores)}.")
        last = f"Stopped: {record.title} is cancelled."
        last += " What is built stays." * record.has_begun
        last += f" I leave {scaffolding}." * bool(standing) + " Any drops stay where they lie." * has_drops
        is_starter = by in (None, record.starter)
        self._tell(record, last if is_starter else f"{last} ({by} asked.)")
        self._halt(record, Stage.ENDED, last, is_cancelled=True, **JobRecord.facts_of(self._tidy_up(record)))
        self._changed()
        return None if is_starter else last

    def move(self, id: int, before: int | None) -> None:
        """Put it ahead of another, or last. The job whose turn it is carries on."""
        record = self.record(id)
        order = [each for each in self.records if each is not record]
        if before != id:
            order.insert(len(order) if before is None else order.index(self.record(before)), record)
            for place, each in enumerate(order, self._last_place + 1):
                self._store.save(each, place=place)
            self._changed()

    @property
    def _last_place(self) -> int:
        return max((record.place for record in self.records), default=0)

    def _restart(self, record: JobRecord, job: Job, by: str, **changes: Any) -> None:
        facts = JobRecord.facts_of(job)
        place = record.place if record.is_open else self._last_place + 1
        changes.setdefault("is_cancelled", record.is_cancelled and job.kind == record.kind)
        self._store.save(record, **facts, **changes, starter=by, place=place, stage=Stage.RUNNING, note="")
        was_active = record is self.active
        self._let_go(record)
        if was_active:
            self._run(record)
        self._changed()

    def _halt(self, record: JobRecord, stage: Stage, note: str, **changes: Any) -> None:
        """It holds even if it cannot be stored."""
        self._let_go(record)
        record.update(**changes, stage=stage, note=note)
        if not self._try_to_save(record):
            self._scope.spawn(self._save_later(record))

    def _let_go(self, record: JobRecord) -> None:
        if self._runner and record is self.active:
            runner, self._runner = self._runner, None
            runner.stop()
        self._cut_off.discard(record)
        self._set_aside.pop(record, None)
        self._told.pop(record, None)

    def _end(self, record: JobRecord, stage: Stage, message: str) -> None:
        """The message is stored first. A kill between the two steps repeats it, and never loses it."""
        holds_all = self._runner and self._runner.was_cut_off and not self._bot.settings.build.resume
        self._tell(record, message)
        self._halt(record, stage, message)
        for other in self.open:
            if holds_all and other.stage is Stage.RUNNING:
                self._halt(other, Stage.PAUSED, "I was cut off. Say resume, or cancel.")
            elif stage is Stage.ENDED and not other.has_begun and other.touches(record):
                self._mark_anew(other)
        self._go_on()

    def _mark_anew(self, record: JobRecord) -> None:
        """The job before it may have changed the very ground by which it knows its world."""
        if not self.why_not_here(record.id, by_landmarks=False):
            record.world = WorldMarks.of(self._bot.world, record.site)
            self._try_to_save(record)

    def _changed(self) -> None:
        self.consent.withdraw()
        self._go_on()

    def _go_on(self) -> None:
        self.records.sort(key=lambda record: record.place)
        if len(self.open) > 1:
            self._numbered.update(self.open)
        if self._runner is None and (in_line := self._in_line()):
            self._run(in_line[0])
        self._on_change()

    def _in_line(self) -> list[JobRecord]:
        waiting = (each for each in self.records if each.stage is Stage.RUNNING and each is not self.active)
        return [record for record in waiting if not self._in_the_way_of(record)]

    def _in_the_way_of(self, record: JobRecord) -> JobRecord | None:
        return next((each for each in self.open if each.place < record.place and each.touches(record)), None)

    def _run(self, record: JobRecord) -> None:
        assert record.job is not None
        was_cut_off, on_end = record in self._cut_off, partial(self._end, record)
        self._cut_off.discard(record)
        self._set_aside.pop(record, None)
        self._runner = Runner(
            self._bot, self._scope, self._store, record, record.job, on_end, was_cut_off=was_cut_off
        )

    def _tell(self, record: JobRecord, message: str) -> None:
        self._bot.chat.notify(record.starter, self._naming(record, message))

    def _naming(self, record: JobRecord, message: str) -> str:
        if record not in self._numbered:
            return message
        return re.sub(r"^\w+", lambda word: f"{word[0]} (job {record.id}, {record.title})", message)

    def _try_to_save(self, record: JobRecord) -> bool:
        try:
            self._store.save(record)
        except StorageError as error:
            log.warning("The job's state is not stored yet. %s", error)
            return False
        return True

    async def _save_later(self, record: JobRecord) -> None:
        """Or a job that was stopped would start again with the next process."""
        await self._bot.sleep(_SAVE_AGAIN_SECONDS)
        while not self._try_to_save(record):
            await self._bot.sleep(_SAVE_AGAIN_SECONDS)

    async def _watch(self) -> None:
        """Says why the job waits, once the wait has lasted. A look in the chests is no cause to repeat it."""
        bot, runtime = self._bot, self._bot.runtime
        since = told_at = runtime.now
        watched, work_done = self._runner, 0
        while True:
            await runtime.sleep(1)
            if watched is not self._runner:
                watched, work_done, since = self._runner, 0, runtime.now
            if watched is None:
                continue
            runtime.faults.guard(watched.note_own_blocks)
            if work_done != (work_done := watched.work_done):
                self._told.pop(watched.record, None)
                # One of a crew may wait while the others get on.
                since = runtime.now
            activity, holder, told = watched.activity, bot.lease.holder, self._told.get(watched.record)
            # Whoever took the body knows that they did.
            is_lent = holder is not None and holder.priority is not Priority.JOB
            if not activity.waits_for or not bot.me.in_world or is_lent:
                since = runtime.now
            if runtime.now - since < _TELL_AFTER_SECONDS:
                continue
            if activity.waits_for != told and (not told or runtime.now - told_at >= _TELL_AGAIN_SECONDS):
                self._told[watched.record], told_at = activity.waits_for, runtime.now
                self._tell(watched.record, f"Waiting: {activity.waits_for} {activity.advice}".rstrip())
            if activity.needs:
                self._make_way(watched, activity)

    def _make_way(self, runner: Runner, activity: Activity) -> None:
        now = self._bot.runtime.now
        for record in self._in_line():
            set_aside_at, _ = self._set_aside.get(record, (-math.inf, None))
            if now - set_aside_at >= _SET_ASIDE_SECONDS and not record.touches(runner.record):
                runner.stop()
                self._set_aside[runner.record] = now, activity
                self._run(record)
                self._on_change()
                return
