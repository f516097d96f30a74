"""`bot.chat`: speaking, and turning what is heard into commands."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from uuid import UUID

from hodman.body.context import Context
from hodman.chat.attendance import Attendance
from hodman.chat.caller import CONSOLES, TERMINAL, Caller
from hodman.chat.dispatch import Dispatcher
from hodman.chat.formats import PLAYER_NAME
from hodman.chat.hearing import Heard, Hearing
from hodman.chat.notices import Notices
from hodman.chat.outbox import Outbox
from hodman.chat.roles import Role, Roster
from hodman.events import Notified
from hodman.runtime import Fiber
from hodman.storage import Store
from hodman.world import Entity
from hodman_protocol.geometry import Vec3

log = logging.getLogger(__name__)


class Chat:
    def __init__(self, context: Context, store: Store) -> None:
        self._context = context
        # What follows serves the built-in features, and is not part of the promised API.
        self.outbox = Outbox(context)
        self.roster = Roster(context.settings, store)
        self.dispatcher = Dispatcher(context.world, context.runtime.faults)
        self._attendance = Attendance(context, self.roster)
        self.hearing = Hearing(
            context,
            store,
            self.roster,
            self._attendance,
            on_heard=self._obey,
            tell=self.whisper,
            is_command=self.dispatcher.recognises,
            can_whisper=lambda: self.can_whisper,
        )
        self.to_terminal: Callable[[str], object] = log.info
        # Players whose game is on the proxy, and hears from the bot without the server.
        self.direct: dict[str, Callable[[str], object]] = {}
        self._notices = Notices(context, store, self.outbox, self._attendance, self.direct)
        self._last_news: tuple[int, str] | None = None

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

    @property
    def has_strict_placement(self) -> bool:
        """Whether /setblock and /fill take `strict`. Behind ViaVersion only the command tree tells."""
        listed = self.outbox.session.has_option("setblock", "strict") if self.outbox.session else None
        return self._context.quirks.has_strict_placement if listed is None else listed

    def notify(self, player: str, text: str) -> None:
        """Tell a player news that they did not just ask for. It is stored until it has reached them."""
        runtime = self._context.runtime
        runtime.events.publish(Notified(player, text, is_repeat=self._last_news == (runtime.tick, text)))
        self._last_news = runtime.tick, text
        if player in CONSOLES:
            self.to_terminal(text)
        elif re.fullmatch(PLAYER_NAME, player):
            self._notices.add(player, text)
        else:
            log.warning("For %r, whose name cannot be whispered to: %s", player[:40], text)

    def notify_owners(self, text: str) -> None:
        for owner in self.roster.owners:
            self.notify(owner, text)

    def trust(self, player: str) -> None:
        self.roster.trust(player)
        if uuid := self._attendance.account_named(player):
            self.roster.notice(player, uuid)

    def type_in(self, line: str) -> None:
        """Run a line as if it were typed in the terminal, with an owner's rights."""
        self.run_as(TERMINAL, line, self.to_terminal)

    def run_as(
        self, console: str, line: str, show: Callable[[str], object], at: Vec3 | None = None
    ) -> Fiber[bool] | None:
        """The same for any of the consoles. `show` gets each line of the reply, and `at` is its `here`."""

        def send(lines: Sequence[str], _urgent: bool) -> None:
            for each in lines:
                show(each)

        def locate() -> Entity | None:
            myself = self._myself()
            return replace(myself, position=at) if myself and at else myself

        caller = Caller(console, None, Role.OWNER, send, locate, self._context.world, is_paged=False)
        return self.dispatcher.run(caller, line.strip().removeprefix(self._context.settings.chat.prefix))

    def caller(
        self, name: str, uuid: UUID | None, role: Role, locate: Callable[[], Entity | None] | None = None
    ) -> Caller:
        world = self._context.world
        in_view = partial(world.entity_with, uuid) if uuid else partial(world.player_named, name)
        return Caller(name, uuid, role, partial(self._send, name), locate or in_view, world)

    def _send(self, player: str, lines: Sequence[str], urgent: bool) -> None:
        for line in lines:
            if player in CONSOLES:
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

    def _myself(self) -> Entity | None:
        me = self._context.me
        return Entity(me.entity_id, me.uuid, "player", me.position, me.look) if me.in_world else None
