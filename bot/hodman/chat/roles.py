"""Who may command the bot. Names change hands, so each is pinned to the first UUID seen with it."""

import logging
from enum import IntEnum
from uuid import UUID

from hodman.config import Settings
from hodman.storage import StorageError, Store

log = logging.getLogger(__name__)


class Role(IntEnum):
    STRANGER = 0
    # A trusted player.
    FRIEND = 1
    OWNER = 2


class Roster:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store
        self._pins: dict[str, str] = store.get("pins", {})
        self.trusted: list[str] = store.get("trusted", [])

    @property
    def owners(self) -> tuple[str, ...]:
        return self._settings.chat.owners

    def pinned(self, name: str) -> UUID | None:
        pin = self._pins.get(name.lower())
        return UUID(pin) if pin else None

    def notice(self, name: str, uuid: UUID) -> None:
        """A player was seen."""
        if name.lower() not in self._pins and self.lists(name):
            self._pins[name.lower()] = str(uuid)
            try:
                self._store["pins"] = self._pins
            except StorageError as error:
                log.warning("%s", error)

    def lists(self, name: str) -> bool:
        return name.lower() in map(str.lower, (*self.owners, *self.trusted))

    def role_of(self, name: str, uuid: UUID | None) -> Role:
        """`uuid` is None for a name that came as text and is not in the player list."""

        def is_them(listed: str) -> bool:
            return listed.lower() == name.lower() if uuid is None else self.pinned(listed) == uuid

        if any(map(is_them, self.owners)):
            return Role.OWNER
        return Role.FRIEND if self._settings.chat.share or any(map(is_them, self.trusted)) else Role.STRANGER

    def trust(self, name: str) -> None:
        if name.lower() not in map(str.lower, self.trusted):
            self._store["trusted"] = [*self.trusted, name]
            self.trusted.append(name)

    def distrust(self, name: str) -> bool:
        """Also forgets the name's pin. False if there was nothing to forget."""
        kept = [each for each in self.trusted if each.lower() != name.lower()]
        known = self._pins.pop(name.lower(), None) is not None or kept != self.trusted
        self.trusted = kept
        self._store.update(trusted=kept, pins=self._pins)
        return known
