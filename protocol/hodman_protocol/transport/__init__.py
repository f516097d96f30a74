"""Connections on Twisted, for either role. The clock and the way to connect are passed in."""

from hodman_protocol.connection.address import Address
from hodman_protocol.connection.base import BaseListener, Listener
from hodman_protocol.connection.client import ConnectOptions
from hodman_protocol.connection.ending import Cause, Ending, EndingKind
from hodman_protocol.connection.status import Status
from hodman_protocol.transport.client import Connector, JoinFailed, connect, server_status, tcp_connector
from hodman_protocol.transport.link import Link
from hodman_protocol.transport.server import ServerFactory, ServerListener, ServerOptions
from hodman_protocol.wire.packets import Direction, Packet, State

__all__ = [
    "Address",
    "BaseListener",
    "Cause",
    "ConnectOptions",
    "Connector",
    "Direction",
    "Ending",
    "EndingKind",
    "JoinFailed",
    "Link",
    "Listener",
    "Packet",
    "ServerFactory",
    "ServerListener",
    "ServerOptions",
    "State",
    "Status",
    "connect",
    "server_status",
    "tcp_connector",
]
