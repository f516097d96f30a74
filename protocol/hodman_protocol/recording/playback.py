"""A recording in the place of a server."""

from __future__ import annotations

from typing import Any

from twisted.internet import error
from twisted.internet.defer import Deferred, fail, succeed
from twisted.internet.interfaces import IProtocol, IProtocolFactory
from twisted.internet.testing import StringTransport
from twisted.python.failure import Failure

from hodman_protocol.connection.address import Address
from hodman_protocol.recording.files import Captured
from hodman_protocol.versions import GameVersion
from hodman_protocol.wire.codec import codec_for
from hodman_protocol.wire.packets import Direction
from hodman_protocol.wire.varint import varint


class Playback:
    """`connect` is a Connector that works once. What the client sends goes nowhere."""

    def __init__(self, version: GameVersion) -> None:
        self._version = version
        self._client: Any = None
        self._transport = StringTransport()

    @property
    def is_open(self) -> bool:
        return self._client is not None and self._transport.connected

    def connect(self, address: Address, factory: IProtocolFactory) -> Deferred[IProtocol]:
        if self._client is not None:
            return fail(error.ConnectionRefusedError())
        self._client = factory.buildProtocol(self._transport.getPeer())
        self._client.makeConnection(self._transport)
        return succeed(self._client)

    def play(self, entry: Captured) -> None:
        """Hand the client a packet, if it is one that the server sent and that was kept."""
        state, direction, name, payload, _ = entry.packet
        if self.is_open and direction is Direction.TO_CLIENT and not entry.withheld and name != "compress":
            packet = codec_for(self._version, state, direction).prefixes[name] + payload
            self._client.dataReceived(varint(len(packet)) + packet)
        self.settle()

    def settle(self) -> None:
        """Let a client that has hung up know that it has."""
        self._transport.clear()
        if self.is_open and self._transport.disconnecting:
            self._transport.connected = False
            self._client.connectionLost(Failure(error.ConnectionDone()))
