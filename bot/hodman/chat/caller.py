"""Whoever gave a command."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from hodman.chat.roles import Role
from hodman.placement.sight import is_in_sight
from hodman.world import Entity, World
from hodman_protocol.errors import HodmanError
from hodman_protocol.geometry import BlockPos, Look, Vec3

# No player can have these names, as they hold a space.
TERMINAL, PAGE = "the terminal", "the page"
CONSOLES = (TERMINAL, PAGE)
_FARTHEST_LOOK = 128.0


class CommandError(HodmanError):
    """Raise it in a command, and its text is the reply."""


@dataclass(frozen=True, slots=True)
class Caller:
    name: str
    uuid: UUID | None
    role: Role
    _send: Callable[[Sequence[str], bool], None] = field(repr=False)
    _locate: Callable[[], Entity | None] = field(repr=False)
    _world: World = field(repr=False)
    # Chat shows a few lines at a time. A terminal shows them all.
    is_paged: bool = True

    @property
    def is_player(self) -> bool:
        """Whether the command came from the game, and not from the terminal or the page."""
        return self.name not in CONSOLES

    @property
    def position(self) -> Vec3 | None:
        """Where their feet are now, or None if the bot cannot see them. The terminal is where the bot is."""
        entity = self._locate()
        return entity.position if entity else None

    @property
    def eye(self) -> Vec3 | None:
        entity = self._locate()
        return entity.eye if entity else None

    @property
    def look(self) -> Look | None:
        entity = self._locate()
        return entity.look if entity else None

    @property
    def looking_at(self) -> BlockPos | None:
        """The block under their crosshair, up to 128 blocks away."""
        eye, look = self.eye, self.look
        if eye is None or look is None:
            return None

        def point_at(distance: float) -> Vec3:
            return eye.offset(*(along * distance for along in look.direction))

        clear, hidden = 0.0, _FARTHEST_LOOK
        while hidden - clear > 1e-3:
            middle = (clear + hidden) / 2
            clear, hidden = (
                (middle, hidden) if is_in_sight(self._world, eye, point_at(middle)) else (clear, middle)
            )
        position = point_at(hidden).block
        return position if hidden < _FARTHEST_LOOK and self._world.is_loaded(position) else None

    def reply(self, *lines: str, urgent: bool = False) -> None:
        """Answer before the command has finished. `urgent` goes ahead of queued replies."""
        self._send(lines, urgent)
