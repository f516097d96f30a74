"""`bot.chat`: speaking, and turning what is heard into commands."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from uuid import UUID

from hodman.body.context import Context
from hodman.chat.caller import TERMINAL, Caller
from hodman.chat.dispatch import Dispatcher
from hodman.chat.formats import PLAYER_NAME
from hodman.chat.hearing import Heard, Hearing
from hodman.chat.outbox import Outbox
from hodman.chat.roles import Role, Roster
from hodman.events import PlayerJoined
from hodman.storage import StorageError, Store
from hodman.world import Entity
from hodman_protocol.messages import PlayersUpdated

log = logging.getLogger(__name__)

_NOTICES_KEPT = 3
# A client that is still loading the world would miss a whisper.
_GREETING_DELAY_SECONDS = 2.0


class Chat:
    def __init__(self, context: Context, store: Store) -> None:
        self._context = context
        self._store = store
        # The bots of a crew share the store, and each tells its own news.
        self._kept_key = f"news from {context.me.name.lower()}"
        # For players who are away, by their names in lower case.
        self._kept: dict[str, list[str]] = store.get(self._kept_key, {})
        # What follows serves the built-in features, and is not part of the promised API.
        self.outbox = Outbox(context)
        self.roster = Roster(context.settings, store)
        self.dispatcher = Dispatcher(context.world, context.runtime.faults)
        self.hearing = Hearing(
            context,
            store,
            on_heard=self._obey,
            on_paired=self._confirm,
            is_command=self.dispatcher.recognises,
        )
        self.to_terminal: Callable[[str], object] = log.info
        # Players whose game is on the proxy, and hears from the bot without the server.
        self.direct: dict[str, Callable[[str], object]] = {}
        context.on_message(PlayersUpdated, self._pin_names)
        context.runtime.events.subscribe(PlayerJoined, self._deliver_kept)

    def say(self, text: str) -> None:
        """Speak in public. Long text is split, and paced so that the bot is not kicked."""
        self.outbox.say(text)

    def whisper(self, player: str, text: str) -> None:
        """Where the server has no whisper command this is said in public, without its coordinates."""
        self._send(player, (text,), False)

    def command(self, command: str) -> None:
        """Run a server command. Never build one from a player's words."""
        self.outbox.command(command)

    @property
    def can_whisper(self) -> bool:
        return self.outbox.session is not None and self.outbox.session.whisper_command is not None

    def has_command(self, name: str) -> bool:
        """Whether the server lets the bot run it."""
        return self.outbox.session is not None and self.outbox.session.has_command(name)

    def notify(self, player: str, text: str) -> None:
        """Tell a player news that they did not just ask for. If they are away, it is kept until they join."""
        online = {name.lower() for name in (*self._context.world.players.values(), *self.direct)}
        if player != TERMINAL and player.lower() not in online and self._is_player_list_kept():
            log.info("For %s, who is away: %s", player, text)
            self._kept[player.lower()] = [*self._kept.get(player.lower(), ()), text][-_NOTICES_KEPT:]
            self._save_kept()
        else:
            self.whisper(player, text)

    def type_in(self, line: str) -> None:
        """Run a line as if it were typed in the terminal, with an owner's rights."""
        caller = replace(self.caller(TERMINAL, None, Role.OWNER, self._myself), is_paged=False)
        self.dispatcher.run(caller, line.strip().removeprefix(self._context.settings.chat.prefix))

    def caller(
        self, name: str, uuid: UUID | None, role: Role, locate: Callable[[], Entity | None] | None = None
    ) -> Caller:
        world = self._context.world
        in_view = partial(world.entity_with, uuid) if uuid else partial(world.player_named, name)
        return Caller(name, uuid, role, partial(self._send, name), locate or in_view, world)

    def _send(self, player: str, lines: Sequence[str], urgent: bool) -> None:
        for line in lines:
            if player == TERMINAL:
                self.to_terminal(line)
                continue
            log.info("To %s: %s", player, line)
            if player in self.direct:
                self.direct[player](line)
            else:
                self.outbox.whisper(player, line, urgent=urgent)

    def _obey(self, heard: Heard) -> None:
        prefix, text = self._context.settings.chat.prefix, heard.text.strip()
        if not self.dispatcher.commands:
            return
        if heard.uuid is not None:
            self.roster.notice(heard.name, heard.uuid)
        role = self.roster.role_of(heard.name, heard.uuid)
        if not heard.is_whisper and not text.startswith(prefix):
            if role is Role.OWNER and len(text.split()) == 1 and self.dispatcher.recognises(text):
                log.info("Ignored %r from %s: in public chat, begin with %s", text, heard.name, prefix)
        elif role is Role.STRANGER:
            log.warning("Ignored %r from %s: %s", text[:80], heard.name, self._why_a_stranger(heard.name))
        elif not re.fullmatch(PLAYER_NAME, heard.name):
            log.warning("Ignored %r from %r: that name cannot be whispered to.", text[:80], heard.name[:40])
        else:
            log.info("From %s: %s", heard.name, text)
            self.dispatcher.run(self.caller(heard.name, heard.uuid, role), text.removeprefix(prefix))

    def _why_a_stranger(self, name: str) -> str:
        if self.roster.lists(name):
            return (
                f"another account had that name first. If it is the right person, type: trust remove {name}"
            )
        return f"not an owner or trusted. To allow it, type `trust add {name}`, or start with --owner {name}"

    def _confirm(self, owner: str) -> None:
        self.whisper(owner, "Paired. I can hear you now.")

    def _myself(self) -> Entity | None:
        me = self._context.me
        return Entity(me.entity_id, me.uuid, "player", me.position, me.look) if me.in_world else None

    def _is_player_list_kept(self) -> bool:
        # Some servers send no list, and then nobody can be known to be away.
        return bool(self._context.world.players) or not self._context.me.in_world

    def _pin_names(self, update: PlayersUpdated) -> None:
        for entry in update.entries:
            if entry.name is not None:
                self.roster.notice(entry.name, entry.uuid)

    def _deliver_kept(self, joined: PlayerJoined) -> None:
        is_same_account = self.roster.pinned(joined.name) in (None, joined.uuid)
        if is_same_account and (kept := self._kept.pop(joined.name.lower(), None)):
            self._save_kept()
            self._context.runtime.clock.callLater(
                _GREETING_DELAY_SECONDS, self._send, joined.name, kept, False
            )

    def _save_kept(self) -> None:
        try:
            self._store[self._kept_key] = self._kept
        except StorageError as error:
            log.warning("News for players who are away will not outlast a restart. %s", error)
