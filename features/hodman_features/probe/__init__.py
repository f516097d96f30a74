"""Tries placing, walking, digging, a chest, a craft and a whisper, and lists where a server disagrees."""

from hodman_features.probe.report import Disagreement, ProbeReport
from hodman_features.probe.runner import probe

__all__ = ["Disagreement", "ProbeReport", "probe"]
