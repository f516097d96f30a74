"""Everything that the bot types, in order of urgency and under the spam limit."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum

from hodman.body.context import Context
from hodman.chat.formats import PLAYER_NAME
from hodman.chat.pacing import SpamMeter
from hodman.events import LeftWorld
from hodman.runtime import Phase
from hodman_protocol.errors import UsageError
from hodman_protocol.lengths import text_units
from hodman_protocol.messages import JoinGame, Message, WorldTime
from hodman_protocol.signing import MAX_CHAT_UNITS, ChatSession, clean_text, split_text
from hodman_protocol.wording import without_coordinates

# Operators have no spam limit, but Paper kicks anyone at 25 packets a tick.
OPERATOR_COMMANDS_A_TICK = 8
_MOST_QUEUED_REPLIES = 120
_LAST_FLUSHES = 8
# Paper sends its command tree from another thread, and a whisper before that would be said in public.
_TREE_SECONDS = 2.0
# Room for the longest whisper command and a name.
_LONGEST_WHISPER = MAX_CHAT_UNITS - 34
# In a whisper from an operator the server would expand these.
_SELECTOR = re.compile(r"@(?=[aenprs])")


class Urgency(IntEnum):
    URGENT = 0
    REPLY = 1
    COMMAND = 2


@dataclass(eq=False, slots=True)
class Line:
    text: str
    to: str | None = None
    is_command: bool = False
    # A flood of replies does not push it out of the queue.
    is_kept: bool = False
    sent_at: float | None = None


class Outbox:
    def __init__(self, context: Context) -> None:
        self.session: ChatSession | None = None
        # While the key that signs chat is being fetched.
        self.is_held = False
        # Called when all that was sent is about to be followed by an orderly close.
        self.on_leaving: Callable[[], None] = lambda: None
        self._context = context
        self._queues = {urgency: deque[Line]() for urgency in Urgency}
        self._meter = SpamMeter(context.runtime.now)
        self._tree_due = 0.0
        context.on_message(JoinGame, self._join)
        context.runtime.events.subscribe(LeftWorld, lambda _: self.drop_commands())
        context.on_message(WorldTime, lambda time: self._meter.hear_time(context.runtime.now, time.age))
        context.runtime.every_tick(Phase.RENDER, self._flush)

    @property
    def queued_replies(self) -> int:
        return len(self._queues[Urgency.URGENT]) + len(self._queues[Urgency.REPLY])

    @property
    def queued_commands(self) -> int:
        return len(self._queues[Urgency.COMMAND])

    @property
    def has_room(self) -> bool:
        """Whether a line may be passed on now."""
        is_exempt = self._context.me.op_level > 0
        return not self.is_held and (
            is_exempt or self._meter.has_room(self._context.runtime.now, urgent=True)
        )

    def attach(self, session: ChatSession | None) -> None:
        """Replies wait for the next connection. Commands do not, as it may be to another world."""
        self.session = session
        self._meter = SpamMeter(self._context.runtime.now)
        self.drop_commands()

    def drop_commands(self) -> None:
        self._queues[Urgency.COMMAND].clear()

    def say(self, text: str) -> None:
        self._queue_reply(Urgency.REPLY, map(Line, split_text(text)))

    def whisper(self, name: str, text: str, *, urgent: bool = False, is_kept: bool = False) -> list[Line]:
        if not re.fullmatch(PLAYER_NAME, name):
            raise UsageError(f"{clean_text(name)[:40]!r} is not a player's name.")
        plain = _SELECTOR.sub("\N{FULLWIDTH COMMERCIAL AT}", text)
        lines = [Line(piece, name, is_kept=is_kept) for piece in split_text(plain, _LONGEST_WHISPER)]
        self._queue_reply(Urgency.URGENT if urgent else Urgency.REPLY, lines)
        return lines

    def withdraw(self, lines: Iterable[Line]) -> None:
        for line in lines:
            for queue in self._queues.values():
                if line in queue:
                    queue.remove(line)

    def command(self, command: str) -> None:
        command = clean_text(command).removeprefix("/")
        if not 0 < text_units(command) <= self._context.quirks.longest_command:
            raise UsageError(f"A command has 1 to {self._context.quirks.longest_command} characters here.")
        self._queues[Urgency.COMMAND].append(Line(command, is_command=True))

    def pass_on(self, text: str, *, is_command: bool) -> None:
        """Send at once what a person typed at the proxy. It counts towards the bot's limit."""
        if self.session is not None:
            self._meter.charge()
            self._context.transmit(self._packet(self.session, Line(text, is_command=is_command)))

    def flush_before_leaving(self) -> None:
        """Send what the limit allows of a goodbye and of the commands that tidy up."""
        for _ in range(_LAST_FLUSHES):
            self._flush()
        if self.session is not None:
            self.on_leaving()

    def _queue_reply(self, urgency: Urgency, lines: Iterable[Line]) -> None:
        queue = self._queues[urgency]
        queue.extend(lines)
        self.withdraw([line for line in queue if not line.is_kept][:-_MOST_QUEUED_REPLIES])

    def _join(self, _join: JoinGame) -> None:
        self.drop_commands()
        self._tree_due = self._context.runtime.now + _TREE_SECONDS

    def _flush(self) -> None:
        session, me = self.session, self._context.me
        if session is None or self.is_held or not me.in_world:
            return
        awaits_tree = self._context.runtime.now < self._tree_due and session.whisper_command is None
        for urgency, queue in self._queues.items():
            if awaits_tree and queue and queue[0].to is not None:
                continue
            if urgency is Urgency.COMMAND and me.op_level > 0:
                for _ in range(min(len(queue), OPERATOR_COMMANDS_A_TICK)):
                    self._context.transmit(self._packet(session, queue.popleft()))
            elif queue and self._meter.has_room(self._context.runtime.now, urgent=urgency is Urgency.URGENT):
                self._meter.charge()
                queue[0].sent_at = self._context.runtime.now
                self._context.transmit(self._packet(session, queue.popleft()))

    def _packet(self, session: ChatSession, line: Line) -> Message:
        if line.is_command:
            return session.command(line.text)
        if line.to is None:
            return session.say(line.text)
        if session.whisper_command is not None:
            return session.command(f"{session.whisper_command} {line.to} {line.text}")
        if self._context.settings.chat.public_coordinates:
            return session.say(line.text)
        return session.say(without_coordinates(line.text))
