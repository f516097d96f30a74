"""Turns right clicks with a stick into the commands that move a build."""

from __future__ import annotations

import math

from hodman_protocol.geometry import BlockPos, Box, Vec3
from hodman_protocol.messages import Hand, UseItem, UseItemOn

ITEM = "stick"
REACH = 128
# A click on a block that does nothing is followed at once by a use of the item, and then by the other hand.
_SAME_CLICK_SECONDS = 0.1
# A held button clicks every 0.2 s.
_HELD_SECONDS = 0.3


def is_in_reach(position: Vec3, box: Box) -> bool:
    gaps = (
        max(low - at, 0, at - high - 1) for low, at, high in zip(box.low, position, box.high, strict=True)
    )
    return math.hypot(*gaps) <= REACH


class Wand:
    def __init__(self) -> None:
        # None is the air.
        self._last_target: BlockPos | None = None
        self._last_time = -math.inf

    def command_for(self, click: UseItem | UseItemOn, now: float, *, sneaking: bool) -> str | None:
        """None for a packet that is part of a click which has been dealt with."""
        target = click.position if isinstance(click, UseItemOn) else None
        since = now - self._last_time
        if click.hand is Hand.OFF or (target is None and self._last_target and since < _SAME_CLICK_SECONDS):
            return None
        is_held = target == self._last_target and since < _HELD_SECONDS
        self._last_target, self._last_time = target, now
        if is_held:
            return None
        if sneaking:
            return "anchor clear"
        return "rotate" if target is None else f"anchor {target.x} {target.y} {target.z}"
