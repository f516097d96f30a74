"""Tasks take the body, look at the world and do what is missing."""

from hodman.tasks.containers import CLICKS_A_BATCH, is_storage
from hodman.tasks.crafting import make_batch
from hodman.tasks.ledger import Action, Purpose
from hodman.tasks.recipes import FUELS, Cells, CraftingPlan, Station, Step, plan_crafting

__all__ = [
    "CLICKS_A_BATCH",
    "FUELS",
    "Action",
    "Cells",
    "CraftingPlan",
    "Purpose",
    "Station",
    "Step",
    "is_storage",
    "make_batch",
    "plan_crafting",
]
