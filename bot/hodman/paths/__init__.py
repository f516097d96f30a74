"""Where a body fits and how to get there. Pure; searches are generators that yield between slices of work."""

from hodman.paths.airspace import Airspace
from hodman.paths.checks import can_stand_at, can_stay, is_clear_flight, is_submerged, needs_jump
from hodman.paths.diving import SPARE_AIR, DivingTerrain, Dry, air_for
from hodman.paths.goals import AnyOf, Goal, InReach, Inside, Mask, Near, Outside
from hodman.paths.grid import Grid, read_for_body, shifted
from hodman.paths.path import HOVER, NoPath, Path, body_cells, hover_point, swept_cells
from hodman.paths.planner import MAX_NODES, entries, plan_path
from hodman.paths.profiles import (
    AWKWARD,
    BAD_FLOOR,
    CLIMB,
    DOOR,
    FARMLAND,
    SIDES,
    WATER,
    opens_by_hand,
    profiles_for,
)
from hodman.paths.roaming import Roam
from hodman.paths.search import straight_on, trace
from hodman.paths.terrain import BODY_HEIGHT, JUMP_HEIGHT, SAFE_DROP, STEP_HEIGHT, WALK, Terrain

__all__ = [
    "AWKWARD",
    "BAD_FLOOR",
    "BODY_HEIGHT",
    "CLIMB",
    "DOOR",
    "FARMLAND",
    "HOVER",
    "JUMP_HEIGHT",
    "MAX_NODES",
    "SAFE_DROP",
    "SIDES",
    "SPARE_AIR",
    "STEP_HEIGHT",
    "WALK",
    "WATER",
    "Airspace",
    "AnyOf",
    "DivingTerrain",
    "Dry",
    "Goal",
    "Grid",
    "InReach",
    "Inside",
    "Mask",
    "Near",
    "NoPath",
    "Outside",
    "Path",
    "Roam",
    "Terrain",
    "air_for",
    "body_cells",
    "can_stand_at",
    "can_stay",
    "entries",
    "hover_point",
    "is_clear_flight",
    "is_submerged",
    "needs_jump",
    "opens_by_hand",
    "plan_path",
    "profiles_for",
    "read_for_body",
    "shifted",
    "straight_on",
    "swept_cells",
    "trace",
]
