"""What the floating text and the boss bar say in each state of a job, and where the text floats."""

from __future__ import annotations

import re
from dataclasses import dataclass

from hodman import Bot, Box, Vec3
from hodman.jobs import JobRecord
from hodman_features.jobs import BuildJob, Jobs, JobState, duration

# Keeps the longest command under the 256 characters that every server takes.
_LONGEST_NAME = 24
_BAR_WIDTH = 20


@dataclass(frozen=True)
class Notice:
    dimension: str
    position: Vec3
    name: str
    state: str
    # None unless a job is under way or paused. Only then is there a boss bar.
    percent: int | None = None
    time_left: str = ""
    # The next block, why the job stands still, or how it ended. It is too long for a command.
    detail: str = ""

    @property
    def title(self) -> str:
        # The name is a file's, and must stay text inside a command's quotes.
        name = re.sub(r"[^\w .-]", "", self.name, flags=re.ASCII)[:_LONGEST_NAME]
        share = "" if self.percent is None else f" {self.percent}%"
        return ", ".join(filter(None, (f"{name}: {self.state}{share}", self.time_left)))

    @property
    def text(self) -> str:
        if self.percent is None:
            return self.title
        filled = "#" * (self.percent * _BAR_WIDTH // 100)
        return f"{self.title}\n[{filled:-<{_BAR_WIDTH}}]"


class Notices:
    def __init__(self, bot: Bot, jobs: Jobs) -> None:
        self._bot = bot
        self._jobs = jobs
        # A job that is not at work has no progress to read, so the last is kept.
        self._percent = 0

    def current(self) -> Notice | None:
        """Over the job at work, else over the loaded build, or over the bot until that has a place."""
        active = self._jobs.queue.active
        if active and active.site and active.world and self._jobs.progress:
            return self._under_way(active, active.world.dimension, _above(active.site))
        selection, job, state = self._jobs.selections.current, self._jobs.current_job, self._jobs.state
        if selection is None:
            return self._over_bot(self._bot.me.name, state, "Say: list, then load <name>")
        if selection.box is None:
            return self._over_bot(selection.name, state, "Stand at its corner and say: here")
        where = selection.dimension, _above(selection.box)
        if job is None or state in (JobState.READY, JobState.PREVIEWING):
            self._percent = 0
            return Notice(*where, selection.name, state, detail="Say: check, or build")
        if state is JobState.DONE:
            ending = "complete" if job.note.startswith("Done") else "finished"
            return Notice(*where, selection.name, ending, detail=job.note)
        return self._under_way(job, *where)

    def _over_bot(self, name: str, state: str, detail: str) -> Notice | None:
        me = self._bot.me
        if not me.in_world or me.driven:
            return None
        # By the cell, so that the text is not made anew for every small step.
        above = me.position.block.floor_centre.offset(0, 2.6, 0)
        return Notice(self._bot.world.dimension.name, above, name, state, detail=detail)

    def _under_way(self, record: JobRecord, dimension: str, position: Vec3) -> Notice:
        jobs, job = self._jobs, record.job
        state, progress = jobs.state_of(record), jobs.progress if record is jobs.queue.active else None
        why, time_left, next_block = jobs.queue.status(record.id).activity.waits_for or record.note, "", ""
        self._percent *= record.has_begun
        if progress is not None:
            self._percent = int(progress.fraction * 100)
            if progress.seconds_left and not why:
                time_left = f"{duration(progress.seconds_left)} left"
            if progress.next_block:
                next_block = f"Next: {progress.next_block[1].name}"
        work = ("override" if job.by_command else "") if isinstance(job, BuildJob) else record.kind
        doing = f"{state} ({work})" if work else state
        return Notice(dimension, position, record.title, doing, self._percent, time_left, why or next_block)


def _above(box: Box) -> Vec3:
    return Vec3((box.low.x + box.high.x + 1) / 2, box.high.y + 2.5, (box.low.z + box.high.z + 1) / 2)
