"""Builds a site block by block, as a player would."""

from hodman_features.builder.report import Outcome, Problem, Reason, Report
from hodman_features.builder.site import Site
from hodman_features.builder.task import build

__all__ = ["Outcome", "Problem", "Reason", "Report", "Site", "build"]
