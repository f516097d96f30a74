"""Tasks take the body, look at the world and do what is missing."""

from hodman.tasks.containers import halves, is_storage, move_across, move_in_batches, smallest_first
from hodman.tasks.crafting import make_batch
from hodman.tasks.entities import is_charged, is_in_reach, point_in_sight, try_a_blow
from hodman.tasks.footing import lay_footing, try_a_click
from hodman.tasks.ledger import Action, Purpose
from hodman.tasks.recipes import (
    FUELS,
    Cells,
    CraftingPlan,
    Station,
    Step,
    plan_crafting,
    recipes_under,
    smelts,
)

__all__ = [
    "FUELS",
    "Action",
    "Cells",
    "CraftingPlan",
    "Purpose",
    "Station",
    "Step",
    "halves",
    "is_charged",
    "is_in_reach",
    "is_storage",
    "lay_footing",
    "make_batch",
    "move_across",
    "move_in_batches",
    "plan_crafting",
    "point_in_sight",
    "recipes_under",
    "smallest_first",
    "smelts",
    "try_a_blow",
    "try_a_click",
]
