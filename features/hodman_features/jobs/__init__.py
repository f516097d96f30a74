"""Building by chat command: the loaded build, the kinds of job and the queue's commands."""

from hodman_features.jobs.commands.looking import whole_bill as whole_bill
from hodman_features.jobs.feature import Jobs
from hodman_features.jobs.kinds import AreaJob as AreaJob, BuildJob as BuildJob
from hodman_features.jobs.selection import Selection as Selection
from hodman_features.jobs.state import JobChanged, JobState
from hodman_features.jobs.wording import (
    boxes_and_stacks as boxes_and_stacks,
    count_broken as count_broken,
    describe_ground as describe_ground,
    duration as duration,
    file_size as file_size,
    sentences as sentences,
)

# The other names above are for the built-in features, and may change.
__all__ = ["JobChanged", "JobState", "Jobs"]
