"""Who may command the bot. Names change hands, so each is pinned to the first UUID seen with it."""

import logging
from enum import IntEnum
from uuid import UUID

from hodman.config import Settings
from hodman.storage import StorageError, Store, stored
from hodman_protocol.identity import offline_uuid

log = logging.getLogger(__name__)

# A UUID's version says who made it. Mojang's are 4.
_NPC, _OFFLINE = 2, 3


def is_npc(uuid: UUID) -> bool:
    return uuid.version == _NPC


class Role(IntEnum):
    STRANGER = 0
    # A trusted player.
    FRIEND = 1
    OWNER = 2


class Roster:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store
        pins: dict[str, UUID] = stored(store, "pins", dict[str, UUID], {})
        self._pins = {name: str(pin) for name, pin in pins.items() if not is_npc(pin)}
        self.trusted: list[str] = stored(store, "trusted", list[str], [])

    @property
    def owners(self) -> tuple[str, ...]:
        return self._settings.chat.owners

    def pinned(self, name: str) -> UUID | None:
        pin = self._pins.get(name.lower())
        return UUID(pin) if pin else None

    def notice(self, name: str, uuid: UUID) -> None:
        """A player was seen."""
        spelling, pin = self._spelling_of(name), self.pinned(name)
        if spelling is None or pin == uuid or is_npc(uuid):
            return
        # In offline mode "steve" and "Steve" are two accounts, and the one that was listed is meant.
        if pin is None or (pin.version == _OFFLINE and uuid == offline_uuid(spelling)):
            self._pins[name.lower()] = str(uuid)
            try:
                self._store["pins"] = self._pins
            except StorageError as error:
                log.warning("%s", error)

    def lists(self, name: str) -> bool:
        return self._spelling_of(name) is not None

    def role_of(self, name: str, uuid: UUID | None) -> Role:
        """`uuid` is None for a name that came as text from a server that keeps no player list."""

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

    def _spelling_of(self, name: str) -> str | None:
        return next((each for each in (*self.owners, *self.trusted) if each.lower() == name.lower()), None)
