"""Works out who said a line, and says in the log why a command was ignored."""

from __future__ import annotations

import logging
import re
import secrets
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from uuid import UUID

from hodman.body.context import Context
from hodman.chat.formats import ChatFormat, Said, learn_format
from hodman.events import ChatReceived
from hodman.storage import Store
from hodman_protocol.messages import DisguisedChat, PlayerChat, SystemChat
from hodman_protocol.text import plain_text

log = logging.getLogger(__name__)

_WHISPER, _OWN_WHISPER = "msg_command_incoming", "msg_command_outgoing"
_MOST_FORMATS = 8
_HINT_SECONDS = 10.0
# Unchecked, a night of whispers would be likely to hit a code of six digits.
_MOST_GUESSES, _GUESS_SECONDS = 10, 600.0
_GUESS = re.compile(r"pair\s+(\d{6})", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Heard:
    name: str
    uuid: UUID | None
    text: str
    is_whisper: bool


class Hearing:
    def __init__(
        self,
        context: Context,
        store: Store,
        *,
        on_heard: Callable[[Heard], None],
        on_paired: Callable[[str], None],
        is_command: Callable[[str], bool],
    ) -> None:
        self.pairing_code = _new_code()
        self._context = context
        self._store = store
        self._on_heard = on_heard
        self._on_paired = on_paired
        self._is_command = is_command
        self._hinted_at = -_HINT_SECONDS
        self._guessed_at: deque[float] = deque(maxlen=_MOST_GUESSES)
        given = context.settings.chat.format
        self._given = [ChatFormat(given)] if given else []
        self._learnt = [
            ChatFormat(each["template"], is_public=each["public"]) for each in store.get("formats", [])
        ]
        context.on_message(PlayerChat, self._hear_player)
        context.on_message(DisguisedChat, self._hear_disguised)
        context.on_message(SystemChat, self._hear_system)

    def _hear_player(self, chat: PlayerChat) -> None:
        if chat.sender.int == 0:
            self._hear_disguised(DisguisedChat(chat.sender_name, chat.text, chat.kind))
        elif chat.sender != self._context.me.uuid and chat.kind != _OWN_WHISPER:
            # The name in the packet is for display, and a nickname can be anything.
            name = self._context.world.players.get(chat.sender) or plain_text(chat.sender_name)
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
        now = self._context.runtime.now
        self._guessed_at.extend(now for guess in _GUESS.findall(line) if guess != self.pairing_code)
        if self.pairing_code in line and "pair" in line.lower():
            self._pair(line)
        elif said := self._read(line):
            if said.name.lower() != self._context.me.name.lower():
                players = self._context.world.players
                uuid = next((uuid for uuid in players if players[uuid].lower() == said.name.lower()), None)
                self._deliver(Heard(said.name, uuid, said.text, said.is_whisper))
        else:
            self._context.runtime.events.publish(ChatReceived(line, None, None, False))
            self._hint_at_pairing(line)

    def _read(self, line: str) -> Said | None:
        players = self._context.world.players.values()
        readings = (each.read(line, players) for each in (*self._given, *self._learnt))
        # Whoever is named first is the sender: what follows may be their own words.
        return max(filter(None, readings), key=lambda said: len(said.text), default=None)

    def _deliver(self, heard: Heard) -> None:
        self._context.runtime.events.publish(
            ChatReceived(heard.text, heard.name, heard.uuid, heard.is_whisper)
        )
        self._on_heard(heard)

    def _pair(self, line: str) -> None:
        # Others may have seen the code, so it is spent whether or not it works.
        code, self.pairing_code = self.pairing_code, _new_code()
        chat, guesses = self._context.settings.chat, self._guessed_at
        if len(guesses) == _MOST_GUESSES and self._context.runtime.now - guesses[0] < _GUESS_SECONDS:
            log.warning("Not paired: too many wrong codes. In ten minutes, try %s.", self.pairing_code)
            return
        learnt = learn_format(line, code, chat.prefix, chat.owners)
        if learnt is None:
            log.warning("Not paired: no owner's name is in %r. The next code is %s.", line, self.pairing_code)
            return
        chat_format, owner = learnt
        others = [each for each in self._learnt if each.template != chat_format.template]
        self._learnt = [*others, chat_format][-_MOST_FORMATS:]
        self._store["formats"] = [
            {"template": each.template, "public": not each.is_whisper} for each in self._learnt
        ]
        log.info("Paired: chat here reads %r. The next code is %s.", chat_format.template, self.pairing_code)
        self._on_paired(owner)

    def _hint_at_pairing(self, line: str) -> None:
        chat, now = self._context.settings.chat, self._context.runtime.now
        if now - self._hinted_at < _HINT_SECONDS or not self._looks_like_an_order(line):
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


def _new_code() -> str:
    return f"{secrets.randbelow(900_000) + 100_000}"
