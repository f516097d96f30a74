"""Works out who said a line, and says in the log why a command was ignored."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypedDict
from uuid import UUID

from hodman.body.context import Context
from hodman.chat.attendance import Attendance
from hodman.chat.formats import ARROW, ChatFormat, Said, learn_format
from hodman.chat.pairing import Codes
from hodman.chat.ranks import Ranks, could_be_a_title
from hodman.chat.roles import Role, Roster
from hodman.events import ChatReceived
from hodman.storage import Store, stored
from hodman_protocol.identity import offline_uuid
from hodman_protocol.messages import DisguisedChat, PlayerChat, SystemChat
from hodman_protocol.text import plain_text

log = logging.getLogger(__name__)

_WHISPER, _OWN_WHISPER = "msg_command_incoming", "msg_command_outgoing"
_MOST_FORMATS = 8
_HINT_SECONDS = 10.0
_ASKING_SECONDS = 60.0
# EssentialsX marks a nickname with a tilde, and leaves the account's name out of the line.
_NICKNAMED_WHISPER = re.compile(rf"~\S+ ?(?:{ARROW}) ?\w+\W+(.*)")
_PAIRED = "Paired. I can hear you now."


@dataclass(frozen=True, slots=True)
class Heard:
    name: str
    uuid: UUID | None
    text: str
    is_whisper: bool


class _StoredFormat(TypedDict):
    template: str
    public: bool


class Hearing:
    def __init__(
        self,
        context: Context,
        store: Store,
        roster: Roster,
        attendance: Attendance,
        *,
        on_heard: Callable[[Heard], None],
        tell: Callable[[str, str], None],
        is_command: Callable[[str], bool],
        can_whisper: Callable[[], bool],
    ) -> None:
        self._context = context
        self._store = store
        self._roster = roster
        self._attendance = attendance
        self._on_heard = on_heard
        self._tell = tell
        self._is_command = is_command
        self._can_whisper = can_whisper
        self._codes = Codes()
        self._ranks = Ranks(store)
        self._hinted_at = -_HINT_SECONDS
        self._asked_at: dict[str, float] = {}
        given = context.settings.chat.format
        self._given = [ChatFormat(given)] if given else []
        learnt: list[_StoredFormat] = stored(store, "formats", list[_StoredFormat], [])
        self._learnt = [ChatFormat(each["template"], is_public=each["public"]) for each in learnt]
        context.on_message(PlayerChat, self._hear_player)
        context.on_message(DisguisedChat, self._hear_disguised)
        context.on_message(SystemChat, self._hear_system)

    @property
    def pairing_code(self) -> str:
        return self._codes.in_terminal

    def _hear_player(self, chat: PlayerChat) -> None:
        if chat.sender.int == 0:
            self._hear_disguised(DisguisedChat(chat.sender_name, chat.text, chat.kind))
        elif chat.sender != self._context.me.uuid and chat.kind != _OWN_WHISPER:
            # The name in the packet is for display, and a nickname can be anything.
            listed = self._context.world.players.get(chat.sender)
            name = listed or plain_text(chat.sender_name)
            if listed or not self._attendance.is_kept or chat.sender == offline_uuid(name):
                self._roster.notice(name, chat.sender)
            self._deliver(Heard(name, chat.sender, plain_text(chat.text), chat.kind == _WHISPER))

    def _hear_disguised(self, chat: DisguisedChat) -> None:
        if chat.kind != _OWN_WHISPER:
            name, text = plain_text(chat.sender_name), plain_text(chat.content)
            self._hear_text(
                f"{name} whispers to you: {text}" if chat.kind == _WHISPER else f"<{name}> {text}"
            )

    def _hear_system(self, chat: SystemChat) -> None:
        if not chat.action_bar:
            self._hear_text(plain_text(chat.content))

    def _hear_text(self, line: str) -> None:
        self._codes.count_guesses(line, self._context.runtime.now)
        if self.pairing_code in line and "pair" in line.lower():
            self._pair(line)
            return
        readings = [(each, said) for each in (*self._given, *self._learnt) if (said := each.read(line))]
        if not readings:
            self._pass_over(line)
            self._hint_at_pairing(line)
            return
        # Whoever is named first is the sender: what follows may be their own words.
        chat_format, said = max(readings, key=lambda each: (len(each[1].text), not each[0].has_open_rank))
        if said.name.lower() != self._context.me.name.lower():
            self._hear_said(line, said, chat_format)

    def _hear_said(self, line: str, said: Said, chat_format: ChatFormat) -> None:
        uuid = self._attendance.account_named(said.name)
        if uuid is None and self._attendance.is_kept:
            self._pass_over(line)
            if self._is_an_order(said):
                log.warning(
                    "Ignored %r: %s is not in the player list. %s", line[:120], said.name, self._way_round
                )
        elif self._redeems_a_code(said):
            self._ranks.learn(said, chat_format.template)
            self._tell(said.name, _PAIRED)
        elif self._is_their_rank(said, chat_format):
            if uuid is not None:
                self._roster.notice(said.name, uuid)
            self._deliver(Heard(said.name, uuid, said.text, said.is_whisper))
        else:
            self._pass_over(line)
            if self._is_an_order(said):
                self._ask_about_rank(line, said)

    def _is_their_rank(self, said: Said, chat_format: ChatFormat) -> bool:
        if not chat_format.has_open_rank:
            return True
        if known := self._ranks.of(said.name, chat_format.template):
            return said.rank in known
        if not could_be_a_title(said, self._context.world.players.values()):
            return False
        # An owner shows their rank by pairing, unless they chose to write the format themselves.
        if (
            said.rank
            and chat_format not in self._given
            and self._roster.role_of(said.name, None) is Role.OWNER
        ):
            return False
        if self._roster.lists(said.name):
            self._ranks.learn(said, chat_format.template)
        return True

    def _is_an_order(self, said: Said) -> bool:
        prefix, text = self._context.settings.chat.prefix, said.text.strip()
        is_addressed = said.is_whisper or text.startswith(prefix)
        return self._roster.lists(said.name) and is_addressed and self._is_command(text.removeprefix(prefix))

    def _redeems_a_code(self, said: Said) -> bool:
        text = said.text.strip().removeprefix(self._context.settings.chat.prefix)
        is_right = self._codes.redeem(said.name, text)
        return is_right and not self._codes.is_being_guessed(self._context.runtime.now)

    def _ask_about_rank(self, line: str, said: Said) -> None:
        """A whisper reaches the real account, so its holder can pair again without the terminal."""
        now, prefix = self._context.runtime.now, "" if said.is_whisper else self._context.settings.chat.prefix
        log.warning(
            "Ignored %r: %s has not paired with that rank. If it was them, say `%spair %s` the same way.",
            line[:120],
            said.name,
            prefix,
            self.pairing_code,
        )
        name = self._attendance.name_here(said.name)
        if name is None or not self._can_whisper() or not could_be_a_title(said, ()):
            return
        if now - self._asked_at.get(name.lower(), -_ASKING_SECONDS) >= _ASKING_SECONDS:
            self._asked_at[name.lower()] = now
            self._tell(
                name,
                "I ignored an order in your name, as I don't know you by that rank. "
                f"If it was yours, say {prefix}pair {self._codes.issue_to(name)} the same way.",
            )

    @property
    def _way_round(self) -> str:
        me, prefix = self._context.me.name, self._context.settings.chat.prefix
        return f"Use `/minecraft:msg {me} ...`, which names the account, or {prefix} in public chat."

    def _pass_over(self, line: str) -> None:
        self._context.runtime.events.publish(ChatReceived(line, None, None, False))

    def _deliver(self, heard: Heard) -> None:
        self._context.runtime.events.publish(
            ChatReceived(heard.text, heard.name, heard.uuid, heard.is_whisper)
        )
        self._on_heard(heard)

    def _pair(self, line: str) -> None:
        code, chat = self._codes.spend(), self._context.settings.chat
        if self._codes.is_being_guessed(self._context.runtime.now):
            log.warning("Not paired: too many wrong codes. In ten minutes, try %s.", self.pairing_code)
            return
        learnt = learn_format(line, code, chat.prefix, chat.owners)
        if learnt is None:
            log.warning(
                "Not paired: no owner's name is in %r, and no nickname counts. %s The next code is %s.",
                line,
                self._way_round,
                self.pairing_code,
            )
            return
        chat_format, owner = learnt
        others = [each for each in self._learnt if each.template != chat_format.template]
        self._learnt = [*others, chat_format][-_MOST_FORMATS:]
        self._store["formats"] = [
            {"template": each.template, "public": not each.is_whisper} for each in self._learnt
        ]
        if said := chat_format.read(line):
            self._ranks.learn(said, chat_format.template)
        log.info("Paired: chat here reads %r. The next code is %s.", chat_format.template, self.pairing_code)
        self._tell(owner, _PAIRED)

    def _hint_at_pairing(self, line: str) -> None:
        chat, now = self._context.settings.chat, self._context.runtime.now
        if now - self._hinted_at < _HINT_SECONDS:
            return
        if (whisper := _NICKNAMED_WHISPER.search(line[:300])) and self._is_command(whisper[1]):
            self._hinted_at = now
            log.warning("Ignored %r: a nickname does not say whose it is. %s", line[:120], self._way_round)
            return
        if not self._looks_like_an_order(line):
            return
        self._hinted_at = now
        log.warning(
            "Ignored %r: the server sent it as plain text, which anyone can imitate. If it was you, whisper "
            "`pair %s` to the bot, or say `%spair %s` in chat.",
            line[:120],
            self.pairing_code,
            chat.prefix,
            self.pairing_code,
        )

    def _looks_like_an_order(self, line: str) -> bool:
        words = re.findall(r"[.*]?\w+", line[:300].lower())
        owners = [
            words.index(name) for name in map(str.lower, self._context.settings.chat.owners) if name in words
        ]
        if not owners or self._context.me.name.lower() in words[: min(owners)] or words[0] in ("you", "me"):
            return False
        return any(map(self._is_command, words[min(owners) + 1 :][:6]))
