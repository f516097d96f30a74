"""Shows a job: the build in particles, and its progress in floating text and a boss bar."""

from hodman_features.holograms.feature import Holograms

__all__ = ["Holograms"]
