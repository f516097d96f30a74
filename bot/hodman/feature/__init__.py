"""Features: how they are written, found, started and contained."""

from hodman.feature.base import Feature, on
from hodman.feature.discovery import discover_features
from hodman.feature.host import FeatureHost
from hodman.feature.reflexes import reflex

__all__ = ["Feature", "FeatureHost", "discover_features", "on", "reflex"]
