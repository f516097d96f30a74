"""Tells the server of the body's moves and keys, when and as the vanilla client does."""

from __future__ import annotations

import math

from hodman.body.context import Context
from hodman.physics import Keys
from hodman_protocol.geometry import Look, Vec3
from hodman_protocol.messages import Input, Move

_LEAST_MOVE = 2e-4
_REMINDER_TICKS = 20
# A heading counts as a key when it has this much of that key's direction.
_PRESSED = 0.3


class Reporter:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.forget()

    def forget(self) -> None:
        """The server's idea of the body may differ now, so everything is sent again."""
        self._position: Vec3 | None = None
        self._look: Look | None = None
        self._contact = (False, False)
        self._input: Input | None = None
        self._keys: Keys | None = None
        self._silence = 0

    def report(self, keys: Keys, *, against_wall: bool) -> None:
        me = self._context.me
        if keys is not self._keys or keys.x or keys.z:
            self._keys = keys
            if (pressed := _input(keys, me.look)) != self._input:
                self._input = pressed
                self._context.send(pressed)
        self._silence += 1
        moved = self._position is None or math.dist(me.position, self._position) > _LEAST_MOVE
        moved = moved or self._silence >= _REMINDER_TICKS
        turned, contact = me.look != self._look, (me.on_ground, against_wall)
        if moved or turned or contact != self._contact:
            self._context.send(Move(me.position if moved else None, me.look if turned else None, *contact))
        if moved:
            self._position, self._silence = me.position, 0
        self._look, self._contact = me.look, contact


def _input(keys: Keys, look: Look) -> Input:
    yaw = math.radians(look.yaw)
    forward = keys.z * math.cos(yaw) - keys.x * math.sin(yaw)
    left = keys.x * math.cos(yaw) + keys.z * math.sin(yaw)
    return Input(
        forward=forward > _PRESSED,
        back=forward < -_PRESSED,
        left=left > _PRESSED,
        right=left < -_PRESSED,
        jump=keys.jump or keys.lift > _PRESSED,
        sneak=keys.sneak,
        sprint=keys.sprint,
    )
