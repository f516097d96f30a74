"""One loop that draws every particle effect, and the ways that particles can reach a player."""

from hodman_features.render.feature import Effects
from hodman_features.render.loop import RenderLoop
from hodman_features.render.renderable import Particle, Place, Renderable, RenderContext, Viewer

__all__ = ["Effects", "Particle", "Place", "RenderContext", "RenderLoop", "Renderable", "Viewer"]
