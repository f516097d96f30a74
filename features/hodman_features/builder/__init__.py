"""Builds a site block by block, as a player would."""

from hodman_features.builder.model.blueprint import FLUIDS as FLUIDS, Blueprint as Blueprint
from hodman_features.builder.model.furnishing.chores import Chore as Chore, Furnished as Furnished
from hodman_features.builder.model.furnishing.pieces import figure_of as figure_of
from hodman_features.builder.model.furnishing.state import Furnishing as Furnishing
from hodman_features.builder.model.holders import has_window as has_window
from hodman_features.builder.model.options import (
    BuildOptions as BuildOptions,
    Obstacles as Obstacles,
    foundation_named as foundation_named,
    why_unfit as why_unfit,
)
from hodman_features.builder.model.order import Tile as Tile
from hodman_features.builder.model.problems import Problem, Problems as Problems, Reason, Why as Why
from hodman_features.builder.model.progress import BuildPhase as BuildPhase, Progress as Progress
from hodman_features.builder.model.report import (
    Outcome,
    Report,
    explain_unsafe as explain_unsafe,
    name_problems as name_problems,
)
from hodman_features.builder.model.site import Part as Part, Site, positions_in as positions_in
from hodman_features.builder.model.state import BuildState as BuildState
from hodman_features.builder.model.survey import Status as Status, Survey as Survey
from hodman_features.builder.plan.earthworks import Earthwork as Earthwork, Layout as Layout, Verb as Verb
from hodman_features.builder.plan.effort import digging_seconds as digging_seconds
from hodman_features.builder.plan.findings import Check as Check, Verification as Verification
from hodman_features.builder.plan.footprint import Footprint as Footprint
from hodman_features.builder.plan.groundwork import DEEPEST_FOUNDATION as DEEPEST_FOUNDATION
from hodman_features.builder.plan.materials import bill_in as bill_in, remaining_bill as remaining_bill
from hodman_features.builder.plan.neighbours import find_neighbours as find_neighbours
from hodman_features.builder.plan.settling import settle as settle
from hodman_features.builder.plan.torches import plan_torches as plan_torches
from hodman_features.builder.run.build import Build as Build, Work as Work
from hodman_features.builder.run.chests.supply import supply_for as supply_for
from hodman_features.builder.run.claims import Claims as Claims, Needs as Needs, Share as Share
from hodman_features.builder.run.earthworks import plan_earthwork as plan_earthwork
from hodman_features.builder.run.furnish.copying import with_furnishings as with_furnishings
from hodman_features.builder.run.loiterers import blocked_cells as blocked_cells, loiterers as loiterers
from hodman_features.builder.run.task import build
from hodman_features.builder.run.undo import plan_undo as plan_undo
from hodman_features.builder.run.walk.pieces import connected_parts as connected_parts
from hodman_features.builder.run.worker import Teamwork as Teamwork, Worker as Worker

# The other names above are for the built-in features, and may change.
__all__ = ["Outcome", "Problem", "Reason", "Report", "Site", "build"]
