"""What goes into a tick of movement, and what comes out."""

from typing import NamedTuple

from hodman_protocol.geometry import Vec3

HEIGHT, CROUCHED_HEIGHT = 1.8, 1.5


class Keys(NamedTuple):
    """The controls. `x` and `z` are a heading in the world's axes, of length 1 for a key and √2 for two."""

    x: float = 0.0
    z: float = 0.0
    jump: bool = False
    sneak: bool = False
    sprint: bool = False
    # In flight: 1 to rise and -1 to sink.
    lift: float = 0.0


class Motion(NamedTuple):
    position: Vec3
    velocity: Vec3 = Vec3(0.0, 0.0, 0.0)
    on_ground: bool = False
    flying: bool = False
    # The pose that the last tick ended in. It is this that slows the body, so a sneak does so a tick late.
    crouched: bool = False
    against_wall: bool = False
    # Ticks until a held jump key jumps again.
    jump_delay: int = 0
    sprinting: bool = False
    fallen: float = 0.0
    # The x and z of the block that bears the body. Over an edge, it is not the one under its middle.
    footing: tuple[int, int] | None = None


class Stats(NamedTuple):
    """The attributes and effects that bear on movement. Effects are levels, 0 for none."""

    speed: float = 0.1
    flying_speed: float = 0.05
    gravity: float = 0.08
    jump_strength: float = 0.42
    step_height: float = 0.6
    sneaking_speed: float = 0.3
    jump_boost: int = 0
    levitation: int = 0
    slow_falling: bool = False
    # The release's own: whether a slow drift ends along x and z at once, or along each by itself.
    stops_both_axes_together: bool = True
