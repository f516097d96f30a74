"""Builds a site block by block, as a player would."""

from hodman_features.builder.agenda import Tile as Tile
from hodman_features.builder.blueprint import FLUIDS as FLUIDS, Blueprint as Blueprint
from hodman_features.builder.board import Board as Board
from hodman_features.builder.build import Build as Build
from hodman_features.builder.findings import Check as Check
from hodman_features.builder.holders import halves as halves, has_window as has_window
from hodman_features.builder.on_foot.rigger import connected_parts as connected_parts
from hodman_features.builder.options import (
    BuildOptions as BuildOptions,
    Obstacles as Obstacles,
    block_named as block_named,
)
from hodman_features.builder.problems import Problems as Problems
from hodman_features.builder.progress import BuildPhase as BuildPhase, Progress as Progress
from hodman_features.builder.provisions import remaining_bill as remaining_bill
from hodman_features.builder.report import (
    Outcome,
    Problem,
    Reason,
    Report,
    Why as Why,
    explain_unsafe as explain_unsafe,
    list_items as list_items,
)
from hodman_features.builder.share import Share as Share
from hodman_features.builder.site import Part as Part, Site, positions_in as positions_in
from hodman_features.builder.supply import (
    Carried as Carried,
    Supply as Supply,
    ask_for_tool as ask_for_tool,
    tool_wanted as tool_wanted,
    unharvested_blocks as unharvested_blocks,
)
from hodman_features.builder.survey import Status as Status, Survey as Survey
from hodman_features.builder.task import build
from hodman_features.builder.undo import plan_undo as plan_undo
from hodman_features.builder.worker import Worker as Worker
from hodman_features.builder.workplace import Workplace as Workplace

# The other names above are for the built-in features, and may change.
__all__ = ["Outcome", "Problem", "Reason", "Report", "Site", "build"]
