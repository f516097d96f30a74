"""Lets plugins read, change, drop and send the packets of play, on each leg that they travel."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal, TypeVar, get_args

from hodman.runtime import FaultLog, Undo
from hodman_protocol.adapters.base import parse_json_text
from hodman_protocol.adapters.quirks import quirks_of
from hodman_protocol.adapters.translator import MISSHAPEN
from hodman_protocol.errors import UsageError
from hodman_protocol.text import plain_text
from hodman_protocol.transport import Direction, Link, Packet as RawPacket, State
from hodman_protocol.versions import SUPPORTED, GameVersion
from hodman_protocol.wire.codec import codec_for
from hodman_protocol.wording import suggestion

_Function = TypeVar("_Function", bound=Callable[..., Any])

# The bot's connection; a game's, to the proxy or the relay; and the relay's own, to the server.
Leg = Literal["bot", "game", "relay"]
End = Literal["server", "client"]

PACKET_MARK = "_hodman_packets"


class Packet:
    """Change `fields` and the packet goes on changed. Names and fields differ by release."""

    def __init__(self, raw: RawPacket, version: GameVersion, player: str) -> None:
        self.name = raw.name
        self.to: End = "server" if raw.direction is Direction.TO_SERVER else "client"
        self.player = player
        self.game_version = version.name
        self._raw: RawPacket | None = raw
        self._payload, self._version = raw.payload, version
        self._codec = codec_for(version, State.PLAY, raw.direction)

    @cached_property
    def fields(self) -> dict[str, Any]:
        return self._codec.decode(self.name, self._payload)

    def text(self, field: str) -> str:
        """A field that holds formatted text, as plain words, in whichever form this release sends it."""
        value = self.fields[field]
        return plain_text(parse_json_text(value) if quirks_of(self._version).sends_text_as_json else value)

    def drop(self) -> None:
        self._raw = None

    def _outcome(self) -> RawPacket | None:
        is_changed = "fields" in vars(self) and self.fields != self._codec.decode(self.name, self._payload)
        if self._raw is None or not is_changed:
            return self._raw
        return _encoded(self._version, self._raw.direction, self.name, self.fields)


@dataclass(frozen=True, eq=False)
class Wanted:
    name: str
    leg: Leg
    to: End | None

    def __post_init__(self) -> None:
        _check_leg(self.leg)
        if self.to not in (None, *get_args(End)):
            raise UsageError('A packet goes to "server" or to "client".')
        codecs = (codec_for(version, State.PLAY, way) for version in SUPPORTED[::-1] for way in Direction)
        known: set[str] = set()
        for codec in codecs:
            known.update(codec.prefixes)
            if self.name in known:
                return
        raise UsageError(f"No release has a packet called {self.name!r}.{suggestion(self.name, known)}")


def on_packet(name: str, *, leg: Leg = "bot", to: End | None = None) -> Callable[[_Function], _Function]:
    """Have a feature's method called with each Packet of this name, before it is handled or sent."""
    if not isinstance(name, str):
        raise TypeError('@on_packet takes a name, as in @on_packet("system_chat")')
    wanted = Wanted(name, leg, to)

    def mark(function: _Function) -> _Function:
        setattr(function, PACKET_MARK, (*getattr(function, PACKET_MARK, ()), wanted))
        return function

    return mark


class Wires:
    """A bot's connections, and the handlers that their packets pass."""

    def __init__(self, faults: FaultLog) -> None:
        self._faults = faults
        self._handlers: dict[str, dict[Wanted, Callable[[Packet], object]]] = {}
        self._links: dict[Link, Leg] = {}

    def tap(self, link: Link, leg: Leg) -> None:
        self._links = {each: its for each, its in self._links.items() if each.is_open} | {link: leg}
        link.filter_with(partial(self._filter, link, leg))

    def add(self, wanted: Wanted, handler: Callable[[Packet], object]) -> Undo:
        if inspect.iscoroutinefunction(handler):
            raise TypeError("A packet cannot wait for an `async` handler. Call `spawn` from a plain one.")
        handlers = self._handlers.setdefault(wanted.name, {})
        handlers[wanted] = handler

        def remove() -> None:
            handlers.pop(wanted, None)

        return remove

    def send(self, name: str, fields: Mapping[str, Any], leg: Leg, player: str | None) -> None:
        _check_leg(leg)
        direction = Direction.TO_CLIENT if leg == "game" else Direction.TO_SERVER
        for link, its_leg in list(self._links.items()):
            if its_leg == leg and player in (None, link.profile.name):
                link.send_unfiltered(_encoded(link.version, direction, name, fields))

    def _filter(self, link: Link, leg: Leg, raw: RawPacket) -> RawPacket | None:
        if not (handlers := self._handlers.get(raw.name)):
            return raw
        for wanted, handler in list(handlers.items()):
            packet = Packet(raw, link.version, link.profile.name)
            if wanted.leg != leg or wanted.to not in (None, packet.to):
                continue
            try:
                handler(packet)
                if (outcome := packet._outcome()) is None:
                    return None
                raw = outcome
            except Exception as error:
                self._faults.report(getattr(handler, "__qualname__", "A packet handler"), error)
        return raw


def _encoded(version: GameVersion, direction: Direction, name: str, fields: Mapping[str, Any]) -> RawPacket:
    codec = codec_for(version, State.PLAY, direction)
    if name not in codec.prefixes:
        end = "server" if direction is Direction.TO_SERVER else "client"
        hint = suggestion(name, codec.prefixes)
        raise UsageError(f"In {version} no packet called {name!r} goes to the {end}.{hint}")
    try:
        return RawPacket(State.PLAY, direction, name, codec.encode(name, dict(fields)))
    except MISSHAPEN as error:
        cause = f"it needs {error}" if isinstance(error, KeyError) else str(error)
        raise UsageError(f"Those fields make no {name} packet in {version}: {cause}.") from error


def _check_leg(leg: str) -> None:
    if leg not in get_args(Leg):
        raise UsageError(f'A leg is "bot", "game" or "relay", not {leg!r}.')
