"""Tries placing, walking, digging, a chest, a craft and a whisper, and lists where a server disagrees."""

from hodman_features.probe.report import FORMAT as FORMAT, Disagreement, ProbeReport
from hodman_features.probe.runner import probe

# The other names above are for the built-in features, and may change.
__all__ = ["Disagreement", "ProbeReport", "probe"]
