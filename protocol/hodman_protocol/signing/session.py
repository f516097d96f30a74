"""One connection's side of the chat protocol. It does no I/O."""

from __future__ import annotations

import struct
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from random import Random
from uuid import UUID

from hodman_protocol.adapters.quirks import quirks_of
from hodman_protocol.errors import UsageError
from hodman_protocol.identity import ChatKeys, Identity
from hodman_protocol.lengths import text_units
from hodman_protocol.messages.base import Message
from hodman_protocol.messages.chat import (
    AcknowledgeChat,
    CommandTree,
    PlayerChat,
    SendChat,
    SendCommand,
    StartChatSession,
)
from hodman_protocol.messages.session import JoinGame
from hodman_protocol.signing.cleaning import MAX_CHAT_UNITS, clean_text
from hodman_protocol.signing.commands import Commands
from hodman_protocol.signing.last_seen import LastSeenWindow
from hodman_protocol.versions import GameVersion

_KEY_CHECK_SECONDS = 600.0
# As the vanilla client does. The server kicks at 4,096.
_ACKNOWLEDGE_AFTER = 64
_NO_COMMANDS = Commands(CommandTree(()))


@dataclass
class _Chain:
    keys: ChatKeys
    session_id: UUID
    index: int = 0


class ChatSession:
    """Makes the messages for a client to send. Each must be sent, at once and in order: they form a chain.

    `now` gives seconds since 1970. Until `use_keys` is called, nothing is signed.
    """

    HEARS = (JoinGame, PlayerChat, CommandTree)

    def __init__(
        self, version: GameVersion, player: UUID, *, now: Callable[[], float], random: Random
    ) -> None:
        self._quirks = quirks_of(version)
        self._player = player
        self._now = now
        self._random = random
        self._timestamp_ms = 0
        self._commands = _NO_COMMANDS
        self._seen = LastSeenWindow()
        self._chain: _Chain | None = None

    def hear(self, message: Message) -> list[Message]:
        """Take in any message from the server, and return what is owed for it."""
        match message:
            case JoinGame():
                self._commands, self._seen, self._chain = _NO_COMMANDS, LastSeenWindow(), None
            case CommandTree():
                self._commands = Commands(message)
            case PlayerChat(signature=bytes(signature)):
                self._seen.add(signature)
                if self._seen.unreported > _ACKNOWLEDGE_AFTER:
                    return [AcknowledgeChat(self._seen.take_offset())]
        return []

    def use_keys(self, keys: ChatKeys | None) -> list[Message]:
        """Sign from now on. Call it after each JoinGame in online mode, and again with renewed keys.

        Keys that are expired, or no newer than those in use, are ignored: the server would kick for them.
        """
        newer_than = max(self._chain.keys.expires_ms if self._chain else 0, self._now() * 1000)
        if keys is None or keys.expires_ms <= newer_than:
            return []
        self._chain = _Chain(keys, UUID(int=self._random.getrandbits(128), version=4))
        return [
            StartChatSession(self._chain.session_id, keys.expires_ms, keys.public_key, keys.key_signature)
        ]

    async def renew_keys(
        self,
        identity: Identity,
        *,
        hold_chat: Callable[[bool], None],
        send: Callable[[Message], object],
        sleep: Callable[[float], Awaitable[object]],
    ) -> None:
        """Keep signing until cancelled. Chat is held while the first keys are on their way."""
        while True:
            hold_chat(not self.is_signing)
            try:
                keys = await identity.chat_keys()
            finally:
                hold_chat(False)
            for announcement in self.use_keys(keys):
                send(announcement)
            await sleep(_KEY_CHECK_SECONDS)

    @property
    def is_signing(self) -> bool:
        return self._chain is not None

    def has_command(self, name: str) -> bool:
        return name in self._commands

    def has_option(self, command: str, word: str) -> bool | None:
        return self._commands.has_option(command, word)

    @property
    def whisper_command(self) -> str | None:
        """Such as `msg`. None if the server has listed no such command."""
        return self._commands.whisper

    def say(self, text: str) -> SendChat:
        text = _fitting(text, MAX_CHAT_UNITS)
        # Some servers run chat that starts with a slash as a command.
        if text.startswith("/"):
            text = "\N{DIVISION SLASH}" + text[1:]
        timestamp_ms, salt = self._stamp()
        last_seen, seen = self._seen.report()
        return SendChat(text, timestamp_ms, salt, self._sign(text, timestamp_ms, salt, seen), last_seen)

    def command(self, command: str) -> SendCommand:
        """`command` has no leading slash. Its message argument, if the tree shows one, is signed."""
        command = _fitting(command, self._quirks.longest_command)
        argument = self._commands.message_argument(command) if self._chain else None
        if argument is None and not self._quirks.commands_always_acknowledge:
            return SendCommand(command)
        timestamp_ms, salt = self._stamp()
        last_seen, seen = self._seen.report()
        signatures: tuple[tuple[str, bytes], ...] = ()
        if argument and (signature := self._sign(argument[1], timestamp_ms, salt, seen)):
            signatures = ((argument[0], signature),)
        return SendCommand(command, timestamp_ms, salt, signatures, last_seen)

    def _stamp(self) -> tuple[int, int]:
        # The computer's clock can be set back, and a timestamp that goes back breaks the chain.
        self._timestamp_ms = max(self._timestamp_ms, int(self._now() * 1000))
        return self._timestamp_ms, self._random.getrandbits(64) - 2**63

    def _sign(self, text: str, timestamp_ms: int, salt: int, seen: list[bytes]) -> bytes | None:
        if (chain := self._chain) is None:
            return None
        content = text.encode()
        link = struct.pack(">i16s16si", 1, self._player.bytes, chain.session_id.bytes, chain.index)
        body = struct.pack(
            f">qqi{len(content)}si", salt, timestamp_ms // 1000, len(content), content, len(seen)
        )
        chain.index += 1
        return chain.keys.sign(link + body + b"".join(seen))


def _fitting(text: str, limit: int) -> str:
    text = clean_text(text)
    if not 0 < text_units(text) <= limit:
        raise UsageError(
            f"The server takes 1 to {limit} characters in one line, and this has {text_units(text)}."
        )
    return text
