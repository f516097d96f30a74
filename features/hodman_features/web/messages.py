"""What was said lately: to the page, by the bot, and in the game."""

from __future__ import annotations

import heapq
from collections import deque
from typing import Literal, TypeAlias

from msgspec import Struct

from hodman import Bot, ChatReceived, Disconnected, Joined, Notified
from hodman.config import without_passwords
from hodman.runtime import Scope
from hodman_protocol.messages import SystemChat
from hodman_protocol.text import plain_text, translation_key

Kind: TypeAlias = Literal["order", "reply", "news", "chat"]

_KEPT, _CHAT_KEPT, _LONGEST = 200, 50, 2000


class Message(Struct, order=True):
    id: int
    # In seconds since 1970.
    time: float
    kind: Kind
    text: str
    sender: str


class Messages:
    def __init__(self, bot: Bot, scope: Scope) -> None:
        self._bot = bot
        self._last_id = 0
        self._own: deque[Message] = deque(maxlen=_KEPT)
        # Apart, so that a busy server does not push out the night's news.
        self._chat: deque[Message] = deque(maxlen=_CHAT_KEPT)
        self._feedback: deque[str] = deque(maxlen=_CHAT_KEPT)
        events = bot.runtime.events
        scope.on_close(events.subscribe(Notified, self._note_news))
        scope.on_close(events.subscribe(ChatReceived, self._note_chat))
        scope.on_close(bot.context.on_message(SystemChat, self._note_feedback))
        scope.on_close(events.subscribe(Joined, lambda _: self.add("news", f"Joined {bot.address}.")))
        scope.on_close(events.subscribe(Disconnected, self._note_loss))

    def add(self, kind: Kind, text: str, sender: str | None = None) -> Message:
        self._last_id += 1
        text = without_passwords(text[:_LONGEST])
        message = Message(
            self._last_id, self._bot.runtime.now, kind, _encodable(text), _encodable(sender or "")
        )
        (self._chat if kind == "chat" else self._own).append(message)
        return message

    def since(self, last_id: int) -> list[Message]:
        if last_id == self._last_id:
            return []
        return [message for message in heapq.merge(self._own, self._chat) if message.id > last_id]

    def _note_feedback(self, chat: SystemChat) -> None:
        """An operator is told of each command that it runs, and holograms run many a second."""
        if (translation_key(chat.content) or "").startswith("commands."):
            self._feedback.append(plain_text(chat.content))

    def _note_chat(self, chat: ChatReceived) -> None:
        if chat.sender or chat.text not in self._feedback:
            self.add("chat", chat.text, chat.sender)

    def _note_news(self, news: Notified) -> None:
        if not news.is_repeat:
            self.add("news", news.text)

    def _note_loss(self, loss: Disconnected) -> None:
        text = f"Not connected: {loss.reason}"
        if not self._own or self._own[-1].text != text:
            self.add("news", text)


def _encodable(text: str) -> str:
    """The game's text is UTF-16, and may hold half of a pair."""
    return text.encode(errors="replace").decode()
