"""What both roles share: frames to named packets, packets to messages, and one ending."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Protocol

from hodman_protocol.adapters.translator import MISSHAPEN, Translator, bad_packet
from hodman_protocol.connection.ending import Ending, EndingKind
from hodman_protocol.errors import ProtocolError
from hodman_protocol.messages import Message
from hodman_protocol.versions import GameVersion
from hodman_protocol.wire.codec import Fields, codec_for
from hodman_protocol.wire.framing import Framer
from hodman_protocol.wire.packets import Direction, Packet, State
from hodman_protocol.wire.varint import read_varint

_log = logging.getLogger(__name__)

INTENT_STATUS, INTENT_LOGIN, INTENT_TRANSFER = 1, 2, 3
PACK_LOADED, PACK_DECLINED, PACK_ACCEPTED, PACK_DOWNLOADED = 0, 1, 3, 4
BRAND_CHANNEL = "minecraft:brand"
BRAND = b"\x06hodman"
# After login, the packets that change the state of the direction in which they travel.
_NEXT_STATE = {
    "login_acknowledged": State.CONFIGURATION,
    "start_configuration": State.CONFIGURATION,
    "configuration_acknowledged": State.CONFIGURATION,
    "finish_configuration": State.PLAY,
}


class Listener(Protocol):
    def wants(self, message_type: type[Message], /) -> bool:
        """Packets whose messages are not wanted are not decoded."""

    def message_received(self, message: Message, /) -> None: ...

    def packet_seen(self, packet: Packet, /) -> None:
        """Every packet in either direction, before it is handled or as it is sent."""

    def closed(self, ending: Ending, /) -> None: ...


class BaseListener:
    """A listener that ignores everything, to inherit from."""

    def wants(self, message_type: type[Message], /) -> bool:
        return False

    def message_received(self, message: Message, /) -> None:
        pass

    def packet_seen(self, packet: Packet, /) -> None:
        pass

    def closed(self, ending: Ending, /) -> None:
        pass

    def reentered(self) -> None:
        """For a server: the client is back in play after a re-configuration."""


class Driver(Protocol):
    """Whatever carries a connection's bytes."""

    def write(self, data: bytes) -> None: ...

    def ended(self, ending: Ending) -> None:
        """Called once. Nothing is written after it."""


class Connection:
    incoming: ClassVar[Direction]
    outgoing: ClassVar[Direction]
    # The other end, for messages.
    other: ClassVar[str]
    # The methods that deal with a packet's fields, by state and packet name.
    handlers: ClassVar[Mapping[State, Mapping[str, Callable[[Any, Fields], None]]]]

    def __init__(self, version: GameVersion, driver: Driver, listener: Listener) -> None:
        self.version = version
        self.listener = listener
        self.ending: Ending | None = None
        self.translator = Translator(version, self.incoming)
        self.framer = Framer()
        # It answers nothing and decodes nothing, as whoever is relayed through it does that.
        self.is_passive = False
        # Gives what is to be handled or sent in place of each packet of play. None is nothing.
        self.filter: Callable[[Packet], Packet | None] | None = None
        self._driver = driver
        self._receiving = False
        self._enter(State.HANDSHAKE)

    def receive(self, data: bytes) -> None:
        if self.ending is not None:
            return
        framer = self.framer
        framer.feed(data)
        if self._receiving:
            return
        self._receiving = True
        try:
            while self.ending is None and (packet := framer.next_packet()) is not None:
                try:
                    number, at = read_varint(packet, 0)
                except IndexError:
                    raise ProtocolError("a packet has no id") from None
                name = self._reader.names.get(number)
                if name is None:
                    raise ProtocolError(f"{self.version} has no {self.read_state} packet with id {number}")
                self._dispatch(Packet(self.read_state, self.incoming, name, packet[at:], framer.deflated))
        except ProtocolError as error:
            self._fail(error)
        finally:
            self._receiving = False

    def send(self, message: Message) -> None:
        """Outside the play state it is dropped."""
        if self.write_state is State.PLAY and self.ending is None:
            for name, payload in self.translator.write(message):
                self._send_packet(Packet(State.PLAY, self.outgoing, name, payload))

    def send_packet(self, packet: Packet, *, filtered: bool = True) -> None:
        """It is dropped unless this end is in the packet's state."""
        if packet.direction is not self.outgoing:
            raise ValueError(f"This end of a connection cannot send {packet.direction} packets.")
        if packet.state is self.write_state:
            self._send_packet(packet, filtered)
            if self.is_passive and packet.name in _NEXT_STATE:
                self._write_in(_NEXT_STATE[packet.name])

    def end(self, ending: Ending) -> None:
        if self.ending is None:
            self.ending = ending
            self._driver.ended(ending)

    def _fail(self, error: ProtocolError) -> None:
        self.end(Ending(EndingKind.PROTOCOL_ERROR, f"The {self.other} broke the protocol: {error}."))

    def _enter(self, state: State) -> None:
        self._read_in(state)
        self._write_in(state)

    def _read_in(self, state: State) -> None:
        self.read_state = state
        self._reader = codec_for(self.version, state, self.incoming)
        self._handlers = self.handlers.get(state, {})

    def _write_in(self, state: State) -> None:
        self.write_state = state
        self._writer = codec_for(self.version, state, self.outgoing)

    def _filtered(self, packet: Packet) -> Packet | None:
        # Without a packet that changes the state, the two ends could no longer read each other.
        if self.filter is None or packet.state is not State.PLAY or packet.name in _NEXT_STATE:
            return packet
        return self.filter(packet)

    def _dispatch(self, arrived: Packet) -> None:
        if (packet := self._filtered(arrived)) is None:
            return
        self._tell(self.listener.packet_seen, packet)
        if self.is_passive:
            if packet.name in _NEXT_STATE:
                self._read_in(_NEXT_STATE[packet.name])
        elif self.ending is None:
            self._handle(packet)

    def _handle(self, packet: Packet) -> None:
        state, _, name, payload, _ = packet
        if handler := self._handlers.get(name):
            try:
                fields = self._reader.decode(name, payload)
            except MISSHAPEN as error:
                raise bad_packet(name, error) from error
            handler(self, fields)
        elif state is State.PLAY:
            message = self.translator.read(name, payload, self.listener.wants)
            if message is not None:
                self._tell(self.listener.message_received, message)

    def _hear_registries(self, payload: bytes) -> None:
        try:
            self.translator.context.synced.hear(payload)
        except MISSHAPEN as error:
            raise bad_packet("registry_data", error) from error

    def _tell(self, hearer: Callable[[Any], None], news: Message | Packet) -> None:
        try:
            hearer(news)
        except Exception:
            # A fault above must not cost the packets that follow, nor the answers that the other end awaits.
            _log.exception("A listener failed on %s.", getattr(news, "name", type(news).__name__))

    def _send_fields(self, name: str, fields: Fields | None = None, /) -> None:
        self._send_packet(
            Packet(self.write_state, self.outgoing, name, self._writer.encode(name, fields or {}))
        )

    def _send_packet(self, leaving: Packet, filtered: bool = True) -> None:
        if self.ending is None and (packet := self._filtered(leaving) if filtered else leaving):
            self._driver.write(
                self.framer.frame(self._writer.prefixes[packet.name] + packet.payload, packet.deflated)
            )
            self._tell(self.listener.packet_seen, packet)
