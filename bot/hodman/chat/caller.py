"""Whoever gave a command."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from hodman.chat.roles import Role
from hodman.world import Entity
from hodman_protocol.errors import HodmanError
from hodman_protocol.geometry import Look, Vec3

# No player can have this name, as it holds a space.
TERMINAL = "the terminal"


class CommandError(HodmanError):
    """Raise it in a command, and its text is the reply."""


@dataclass(frozen=True, slots=True)
class Caller:
    name: str
    uuid: UUID | None
    role: Role
    _send: Callable[[Sequence[str], bool], None] = field(repr=False)
    _locate: Callable[[], Entity | None] = field(repr=False)
    # Chat shows a few lines at a time. A terminal shows them all.
    is_paged: bool = True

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

    def reply(self, *lines: str, urgent: bool = False) -> None:
        """Answer before the command has finished. `urgent` goes ahead of queued replies."""
        self._send(lines, urgent)
