"""The built-in kinds of job. Their fields are stored, and so are never renamed."""

from hodman_features.jobs.kinds.area import AreaJob
from hodman_features.jobs.kinds.base import BuilderJob
from hodman_features.jobs.kinds.build import BuildJob
from hodman_features.jobs.kinds.undo import TidyJob, UndoJob, selection_of

__all__ = ["AreaJob", "BuildJob", "BuilderJob", "TidyJob", "UndoJob", "selection_of"]
