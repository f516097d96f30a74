"""Where a body fits and how to get there. Pure; searches are generators that yield between slices of work."""

from hodman.paths.airspace import Airspace
from hodman.paths.goals import AnyOf, Goal, InReach, Inside, Near, Outside
from hodman.paths.path import HOVER, NoPath, Path, body_cells, hover_point
from hodman.paths.planner import MAX_NODES, plan_path

__all__ = [
    "HOVER",
    "MAX_NODES",
    "Airspace",
    "AnyOf",
    "Goal",
    "InReach",
    "Inside",
    "Near",
    "NoPath",
    "Outside",
    "Path",
    "body_cells",
    "hover_point",
    "plan_path",
]
