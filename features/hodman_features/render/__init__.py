"""One loop that draws every particle effect, and the ways that particles can reach a player."""

from hodman_features.render.feature import Effects
from hodman_features.render.loop import RenderLoop
from hodman_features.render.renderable import (
    Particle,
    Place,
    Points as Points,
    Renderable,
    RenderContext,
    Viewer,
)
from hodman_features.render.shapes import edges as edges, line as line, outline as outline, unique as unique
from hodman_features.render.sinks import (
    DUST_TICKS as DUST_TICKS,
    CommandSink as CommandSink,
    Screen as Screen,
    ScreenSink as ScreenSink,
)

# The other names above are for the built-in features, and may change.
__all__ = ["Effects", "Particle", "Place", "RenderContext", "RenderLoop", "Renderable", "Viewer"]
