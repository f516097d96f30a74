"""Who is on the server. Its player list also holds NPCs, which may have anybody's name."""

from uuid import UUID

from hodman.body.context import Context
from hodman.chat.roles import Roster, is_npc
from hodman_protocol.messages import PlayersRemoved, PlayersUpdated


class Attendance:
    def __init__(self, context: Context, roster: Roster) -> None:
        self._context = context
        self._roster = roster
        self._unlisted: set[UUID] = set()
        context.on_message(PlayersUpdated, self._note_entries)
        context.on_message(PlayersRemoved, lambda removed: self._unlisted.difference_update(removed.uuids))

    @property
    def is_kept(self) -> bool:
        """Some servers send no list, and then nobody can be known to be away."""
        return bool(self._context.world.players) or not self._context.me.in_world

    def account_named(self, name: str) -> UUID | None:
        """Who a line of plain text with this name is from. In offline mode each spelling is an account."""
        players, pin = self._context.world.players, self._roster.pinned(name)
        namesakes = [
            uuid
            for uuid, known in players.items()
            if known.lower() == name.lower() and (uuid == pin or self._is_a_person(uuid))
        ]
        return min(namesakes, key=lambda uuid: (players[uuid] != name, uuid != pin), default=None)

    def name_here(self, name: str) -> str | None:
        """How to address them, or None if they are away or somebody else has their name."""
        if not self.is_kept:
            return name
        uuid = self._roster.pinned(name) or self.account_named(name)
        return None if uuid is None else self._context.world.players.get(uuid)

    def _is_a_person(self, uuid: UUID) -> bool:
        # A plugin that draws its own tab list hides everyone, the bot too.
        return not is_npc(uuid) and (uuid not in self._unlisted or self._context.me.uuid in self._unlisted)

    def _note_entries(self, update: PlayersUpdated) -> None:
        for entry in update.entries:
            if entry.listed:
                self._unlisted.discard(entry.uuid)
                if name := self._context.world.players.get(entry.uuid):
                    self._roster.notice(name, entry.uuid)
            elif entry.listed is not None:
                self._unlisted.add(entry.uuid)
