"""The built-in kinds of job. Their fields are stored, and so are never renamed."""

from hodman_features.jobs.kinds.area import AreaJob
from hodman_features.jobs.kinds.base import BuilderJob
from hodman_features.jobs.kinds.build import BuildJob
from hodman_features.jobs.kinds.get import GetJob
from hodman_features.jobs.kinds.undo import TidyJob, UndoJob, selection_of
from hodman_features.jobs.kinds.upkeep import LightJob, MendJob, floors_of

__all__ = [
    "AreaJob",
    "BuildJob",
    "BuilderJob",
    "GetJob",
    "LightJob",
    "MendJob",
    "TidyJob",
    "UndoJob",
    "floors_of",
    "selection_of",
]
