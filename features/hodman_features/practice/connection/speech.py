"""Judges what a client says, in chat and in commands."""

import re

from hodman_features.practice.connection.line import Line
from hodman_features.practice.connection.signatures import ChatFault, SignatureChecks
from hodman_features.practice.rules import chat
from hodman_features.practice.rules.commands.dispatch import message_argument, run_command
from hodman_features.practice.state.log import Refused
from hodman_protocol import messages as m
from hodman_protocol.lengths import text_units

_ILLEGAL_IN_CHAT = re.compile("[\x00-\x1f\x7f§]")
_LONGEST_CHAT = 256
_SPAM_STEP, _SPAM_LIMIT = 20, 200


class Speech:
    def __init__(self, line: Line) -> None:
        self._line = line
        self._player = line.player
        self._game = line.game
        self._signatures = SignatureChecks(self._player)
        self._spam = [0, 0]

    def forget_signatures(self) -> None:
        self._signatures = SignatureChecks(self._player)

    def tick(self) -> None:
        self._spam = [max(count - 1, 0) for count in self._spam]

    def hear(self, message: m.Message) -> None:
        try:
            match message:
                case m.StartChatSession():
                    self._signatures.start(message)
                case m.AcknowledgeChat():
                    self._signatures.advance(message.offset)
                case m.SendChat() if self._fits(message.text, _LONGEST_CHAT):
                    signature = self._vet(message, message.text, message.signature)
                    chat.say(self._player, message.text, signature)
                    self._count_spam(0)
                case m.SendCommand():
                    self._command(message)
        except ChatFault as fault:
            self._line.kick_for(str(fault))

    def track(self, signature: bytes) -> None:
        try:
            self._signatures.track(signature)
        except ChatFault as fault:
            self._line.kick_for(str(fault))

    def _command(self, message: m.SendCommand) -> None:
        game = self._game
        if not self._fits(message.command, game.rules.command_length or game.quirks.longest_command):
            return
        text, signatures = message_argument(self._player, message.command), dict(message.signatures)
        if signatures.keys() - ({"message"} if text else set()):
            raise ChatFault("unsigned_chat")
        run_command(self._player, message.command, self._vet(message, text, signatures.get("message")))
        self._count_spam(int(game.quirks.counts_command_spam_apart))

    def _vet(
        self, message: m.SendChat | m.SendCommand, text: str | None, signature: bytes | None
    ) -> bytes | None:
        """The signature to pass on with the text."""
        if _ILLEGAL_IN_CHAT.search(message.text if isinstance(message, m.SendChat) else message.command):
            raise ChatFault("illegal_characters")
        self._signatures.check(message, text, signature)
        if self._signatures.has_key:
            return signature
        if text is not None and self._game.rules.chat_authority is not None:
            chat.tell(self._player, chat.translated("chat.disabled.missingProfileKey"))
            raise Refused("unsigned")
        return None

    def _fits(self, text: str, longest: int) -> bool:
        if text_units(text) <= longest:
            return True
        self._line.kick(f"The text is longer than {longest} characters.")
        return False

    def _count_spam(self, counter: int) -> None:
        self._spam[counter] += _SPAM_STEP
        if self._spam[counter] >= _SPAM_LIMIT and not self._player.op:
            self._line.kick(chat.translated("disconnect.spam"))
