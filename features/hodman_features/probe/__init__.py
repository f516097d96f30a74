"""Tries the placement rules on a server, and lists where it disagrees."""

from hodman_features.probe.report import Disagreement, ProbeReport
from hodman_features.probe.runner import probe

__all__ = ["Disagreement", "ProbeReport", "probe"]
