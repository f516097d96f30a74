"""Stored requests for tasks, and the queue that sees them through."""

from hodman.jobs.job import Activity, Check, Job, JobRun, Result
from hodman.jobs.queue import JobQueue, JobStatus
from hodman.jobs.store import JobRecord, JobStore, Stage
from hodman.jobs.world_check import why_another_world

__all__ = [
    "Activity",
    "Check",
    "Job",
    "JobQueue",
    "JobRecord",
    "JobRun",
    "JobStatus",
    "JobStore",
    "Result",
    "Stage",
    "why_another_world",
]
