"""The Twisted protocol under either role: it moves bytes, keeps timers and notices a slow reader."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from twisted.internet.error import ConnectionDone
from twisted.internet.interfaces import IDelayedCall, IPushProducer, IReactorTime
from twisted.internet.protocol import Protocol, connectionDone
from twisted.python.failure import Failure
from zope.interface import implementer

from hodman_protocol.connection.base import Connection
from hodman_protocol.connection.ending import Ending, EndingKind

# What may wait for a peer that has stopped reading.
MAX_BACKLOG_BYTES = 64 << 20
# How long the last packets may take to leave.
_CLOSING_SECONDS = 5.0


@implementer(IPushProducer)
class Carrier(Protocol):
    connection: Connection
    transport: Any

    def __init__(self, clock: IReactorTime) -> None:
        self.clock = clock
        self.is_congested = False
        # The bytes written since the socket's buffers filled.
        self.backlog = 0
        self.last_heard = clock.seconds()
        self._timers: dict[str, IDelayedCall] = {}
        self._is_lost = False

    def connectionMade(self) -> None:
        if hasattr(self.transport, "setTcpNoDelay"):
            self.transport.setTcpNoDelay(True)
        self.transport.registerProducer(self, True)

    def dataReceived(self, data: bytes) -> None:
        self.last_heard = self.clock.seconds()
        self.connection.receive(data)

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        self._is_lost = True
        ending = self.connection.ending or self.ending_of_loss(cleanly=bool(reason.check(ConnectionDone)))
        self.connection.end(ending)
        self._stop_timers()
        self.closed(ending)

    def pauseProducing(self) -> None:
        self.is_congested = True

    def resumeProducing(self) -> None:
        self.is_congested = False
        self.backlog = 0

    def stopProducing(self) -> None:
        pass

    def write(self, data: bytes) -> None:
        self.transport.write(data)
        if self.is_congested:
            self.backlog += len(data)
            if self.backlog > MAX_BACKLOG_BYTES:
                self.connection.end(
                    Ending(EndingKind.TIMED_OUT, f"The {self.connection.other} stopped reading.")
                )

    def ended(self, ending: Ending) -> None:
        self._stop_timers()
        if self._is_lost or self.transport is None:
            return
        self.transport.unregisterProducer()
        self._timers["closing"] = self.clock.callLater(_CLOSING_SECONDS, self.transport.abortConnection)
        if self.is_congested:
            self.transport.abortConnection()
        else:
            self.transport.loseConnection()

    def set_timer(self, name: str, seconds: float, function: Callable[[], object]) -> None:
        self.stop_timer(name)
        if self.connection.ending is None:
            self._timers[name] = self.clock.callLater(seconds, function)

    def stop_timer(self, name: str) -> None:
        if (timer := self._timers.pop(name, None)) and timer.active():
            timer.cancel()

    def close(self, reason: str) -> None:
        self.connection.end(Ending(EndingKind.LEFT, reason or "The connection was closed."))

    def ending_of_loss(self, cleanly: bool) -> Ending:
        text = "The server closed the connection." if cleanly else "The connection to the server was lost."
        return Ending(EndingKind.LOST, text)

    def closed(self, ending: Ending) -> None:
        """Called once, when the socket has gone."""

    def _stop_timers(self) -> None:
        for name in list(self._timers):
            self.stop_timer(name)
