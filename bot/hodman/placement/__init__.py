"""How blocks are placed: the game's rules, their inverse, and when a block counts as right. No I/O."""

from hodman.placement.clicks import Scene
from hodman.placement.comparing import compare
from hodman.placement.digging import Digger, progress_per_tick, tool_effect
from hodman.placement.families import Family
from hodman.placement.lessons import Lesson, Lessons
from hodman.placement.plans import Aim, Plan, Viewpoint
from hodman.placement.rails import STRAIGHT, bent_by, ends_of, is_rail, rails_beside, shapes_as_laid
from hodman.placement.rulebook import Rulebook, Way, rulebook_for
from hodman.placement.sight import cells_crossed, hides, is_in_sight, outline_at
from hodman.placement.solver import Solver
from hodman.placement.steps import Gesture
from hodman.placement.targets import ANY_LOOK, DOWNWARDS, LEVEL, UPWARDS, Bounds, Looks, Target, patches_of
from hodman.placement.terms import Hindrance, Match, Stage

__all__ = [
    "ANY_LOOK",
    "DOWNWARDS",
    "LEVEL",
    "STRAIGHT",
    "UPWARDS",
    "Aim",
    "Bounds",
    "Digger",
    "Family",
    "Gesture",
    "Hindrance",
    "Lesson",
    "Lessons",
    "Looks",
    "Match",
    "Plan",
    "Rulebook",
    "Scene",
    "Solver",
    "Stage",
    "Target",
    "Viewpoint",
    "Way",
    "bent_by",
    "cells_crossed",
    "compare",
    "ends_of",
    "hides",
    "is_in_sight",
    "is_rail",
    "outline_at",
    "patches_of",
    "progress_per_tick",
    "rails_beside",
    "rulebook_for",
    "shapes_as_laid",
    "tool_effect",
]
