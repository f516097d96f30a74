"""Building by chat command: one stored job at a time."""

from hodman_features.jobs.feature import Jobs
from hodman_features.jobs.state import JobChanged, JobState

__all__ = ["JobChanged", "JobState", "Jobs"]
