"""Building by chat command: the loaded build, the kinds of job and the queue's commands."""

from hodman_features.jobs.feature import Jobs
from hodman_features.jobs.state import JobChanged, JobState

__all__ = ["JobChanged", "JobState", "Jobs"]
