"""Builds a schematic block by block, as a player would."""

from hodman_features.builder.build import Build
from hodman_features.builder.findings import Check, Verification
from hodman_features.builder.ledger import Ledger
from hodman_features.builder.options import BuildOptions, Obstacles
from hodman_features.builder.progress import BuildPhase, Progress
from hodman_features.builder.report import Outcome, Problem, Reason, Report
from hodman_features.builder.site import Part, Site
from hodman_features.builder.undo import Undo, plan_undo

__all__ = [
    "Build",
    "BuildOptions",
    "BuildPhase",
    "Check",
    "Ledger",
    "Obstacles",
    "Outcome",
    "Part",
    "Problem",
    "Progress",
    "Reason",
    "Report",
    "Site",
    "Undo",
    "Verification",
    "plan_undo",
]
