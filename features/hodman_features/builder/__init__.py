"""Builds a schematic block by block, as a player would. Of all that, only its report is promised."""

from hodman_features.builder.report import Outcome, Problem, Reason, Report

__all__ = ["Outcome", "Problem", "Reason", "Report"]
