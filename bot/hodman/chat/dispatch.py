"""Finds the command in a line, runs it, and pages its reply."""

from __future__ import annotations

import inspect
import logging
from collections.abc import Iterable
from dataclasses import dataclass

from hodman.chat.arguments import BadWords, Words
from hodman.chat.caller import Caller, CommandError
from hodman.chat.commands import Command
from hodman.runtime import FaultLog, Fiber, LeaseLost, Scope
from hodman.storage import StorageError
from hodman.world import World
from hodman_protocol.errors import HodmanError
from hodman_protocol.wording import quoted, suggestion

log = logging.getLogger(__name__)

PAGE_LINES = 4


@dataclass(frozen=True)
class _Entry:
    command: Command
    scope: Scope


class Dispatcher:
    def __init__(self, world: World, faults: FaultLog) -> None:
        self._world = world
        self._faults = faults
        self._entries: dict[str, _Entry] = {}
        self._unread: dict[str, list[str]] = {}
        # Only the very next command may ask for the rest of a reply.
        self._on_offer: dict[str, list[str]] = {}

    @property
    def commands(self) -> list[Command]:
        return [entry.command for name, entry in self._entries.items() if name == entry.command.name]

    def add(self, command: Command, scope: Scope) -> None:
        """The command, and its runs, last as long as the scope."""
        for name in (command.name, *command.aliases):
            if taken := self._entries.get(name):
                raise ValueError(f"The command {name!r} already belongs to {taken.command.source}")
            self._entries[name] = _Entry(command, scope)
            scope.on_close(lambda name=name: self._entries.pop(name))  # type: ignore[misc]

    def recognises(self, line: str) -> bool:
        first = line.lower().split()[:1]
        return any(name.split()[:1] == first for name in self._entries)

    def run(self, caller: Caller, line: str) -> Fiber[bool] | None:
        """Its fiber ends with whether the command went through. There is none if it is no command."""
        words = line.split()
        longest = max((len(name.split()) for name in self._entries), default=0)
        for length in range(min(len(words), longest), 0, -1):
            if entry := self._entries.get(" ".join(words[:length]).lower()):
                arguments = Words(words[length:], caller, self._world.registry)
                return entry.scope.spawn(self._obey(entry.command, arguments))
        if words:
            caller.reply(self._not_understood(caller, words))
        return None

    def answer(self, caller: Caller, reply: object, *, urgent: bool = False) -> None:
        if isinstance(reply, str) or not isinstance(reply, Iterable):
            reply = [] if reply is None else str(reply).splitlines()
        lines = [str(line) for line in reply]
        if caller.is_paged and len(lines) > PAGE_LINES:
            lines, self._unread[caller.name] = lines[:PAGE_LINES], lines[PAGE_LINES:]
            lines[-1] += f" ({len(self._unread[caller.name])} more: say more)"
        caller.reply(*lines, urgent=urgent)

    def take_unread(self, caller: Caller) -> list[str]:
        return self._on_offer.pop(caller.name, [])

    async def _obey(self, command: Command, words: Words) -> bool:
        caller, first = words.caller, "".join(words.left[:1])
        self._on_offer[caller.name] = self._unread.pop(caller.name, [])
        try:
            if caller.role < command.role:
                raise CommandError(f"Only an owner may use {command.name}.")
            reply = command.function(*command.arguments_from(words))
            if inspect.isawaitable(reply):
                reply = await reply
            self.answer(caller, reply, urgent=command.urgent)
            return True
        except BadWords as error:
            caller.reply(self._near_miss(command, first) or f"{error} Say: {command.usage}")
        except StorageError as error:
            log.warning("%s", error)
            caller.reply(error.for_chat, urgent=command.urgent)
        except HodmanError as error:
            caller.reply(str(error), urgent=command.urgent)
        except LeaseLost as lost:
            caller.reply(f"I broke off {command.name}: {lost.reason}.")
        except Exception as error:
            self._faults.report(f"The command {command.name!r} of {command.source}", error)
            caller.reply(
                f"{command.name} failed with an error in {command.source}. My terminal has the details."
            )
        return False

    def _near_miss(self, command: Command, word: str) -> str:
        """As `area dgi` is for `area dig`, and no position for `area`."""
        family = (name.split() for name in self._entries if name.startswith(f"{command.name} "))
        near = suggestion(word, {name[-1] for name in family})
        return near and f"I don't know {quoted(f'{command.name} {word}')}.{near}"

    def _not_understood(self, caller: Caller, words: list[str]) -> str:
        allowed = {
            name: entry.command for name, entry in self._entries.items() if entry.command.role <= caller.role
        }
        family = [
            command.usage for name, command in allowed.items() if name.startswith(f"{words[0].lower()} ")
        ]
        if family:
            return f"Say: {', or '.join(family)}"
        if self.recognises(words[0]):
            return f"Only an owner may use {words[0].lower()}."
        near = suggestion(words[0], {name.split()[0] for name in allowed})
        return f"I don't know {quoted(words[0])}.{near or ' Say: help' * ('help' in allowed)}"
