"""Where the player is, and which keys are down."""

from enum import IntFlag

from hodman_protocol.geometry import Look, Vec3
from hodman_protocol.messages.base import Message, record


class Relative(IntFlag):
    """The parts of a teleport that are added to what the player has."""

    NONE = 0
    X = 1
    Y = 2
    Z = 4
    YAW = 8
    PITCH = 16
    VELOCITY_X = 32
    VELOCITY_Y = 64
    VELOCITY_Z = 128
    ROTATE_VELOCITY = 256


@record
class Teleport(Message):
    teleport_id: int
    position: Vec3
    look: Look
    relative: Relative = Relative.NONE
    velocity: Vec3 = Vec3(0.0, 0.0, 0.0)


@record
class Explosion(Message):
    knockback: Vec3 | None
    centre: Vec3 = Vec3(0.0, 0.0, 0.0)


# From the client.


@record
class ConfirmTeleport(Message):
    """Written as the confirm and the move that must follow it. Read, it has no position: a Move follows."""

    teleport_id: int
    position: Vec3 | None = None
    look: Look | None = None


@record
class Move(Message):
    position: Vec3 | None
    look: Look | None
    on_ground: bool
    against_wall: bool = False


@record
class Input(Message):
    """The keys that are down, sent on change. Adapters know how each version sneaks and sprints."""

    forward: bool = False
    back: bool = False
    left: bool = False
    right: bool = False
    jump: bool = False
    sneak: bool = False
    sprint: bool = False


@record
class LeaveBed(Message):
    pass


@record
class SetFlying(Message):
    flying: bool
