"""A clock and a network in memory, so that a bot and a server run in seeded, repeatable time."""

from __future__ import annotations

import heapq
import itertools
import random
from collections import deque
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, TypeVar

from twisted.internet import error
from twisted.internet.address import IPv4Address
from twisted.internet.base import DelayedCall
from twisted.internet.defer import Deferred, fail, succeed
from twisted.internet.interfaces import IDelayedCall, IProtocol, IProtocolFactory, IReactorTime
from twisted.python.failure import Failure
from zope.interface import implementer

from hodman_protocol.transport import Address

_Result = TypeVar("_Result")


@implementer(IReactorTime)
class SimulatedClock:
    """Unlike Twisted's `Clock`, it shows each call the time that it was due, however far it is advanced."""

    def __init__(self) -> None:
        self._now = 0.0
        self._calls: list[tuple[float, int, DelayedCall]] = []
        self._order = itertools.count()

    def seconds(self) -> float:
        return self._now

    def callLater(
        self, delay: float, callable: Callable[..., Any], *args: Any, **kwargs: Any
    ) -> IDelayedCall:
        call = DelayedCall(self._now + delay, callable, args, kwargs, _ignore, self._queue, self.seconds)
        self._queue(call)
        return call

    def getDelayedCalls(self) -> list[IDelayedCall]:
        return list({id(call): call for _, _, call in self._calls if call.active()}.values())

    def advance(self, seconds: float) -> None:
        self.run_until(lambda: False, seconds)

    def run_until(self, predicate: Callable[[], object], timeout: float) -> bool:
        """Run calls in order until `predicate` holds, or else until `timeout` seconds have passed."""
        deadline = self._now + timeout
        while not predicate():
            if not self._calls or self._calls[0][0] > deadline:
                self._now = deadline
                return bool(predicate())
            self._run_next()
        return True

    def run(
        self, work: Coroutine[Deferred[Any], Any, _Result] | Deferred[_Result], timeout: float = 60
    ) -> _Result:
        outcome: list[_Result | Failure] = []
        (work if isinstance(work, Deferred) else Deferred.fromCoroutine(work)).addBoth(outcome.append)
        if not self.run_until(lambda: outcome, timeout):
            raise TimeoutError(f"Not finished after {timeout:g} simulated seconds.")
        if isinstance(result := outcome[0], Failure):
            result.raiseException()
        return result

    def _queue(self, call: DelayedCall) -> None:
        heapq.heappush(self._calls, (call.getTime(), next(self._order), call))

    def _run_next(self) -> None:
        due, _, call = heapq.heappop(self._calls)
        if not call.active():
            return
        if call.getTime() > due:
            self._queue(call)
            return
        self._now = max(self._now, due)
        call.called = 1
        call.func(*call.args, **call.kw)


def _ignore(_call: DelayedCall) -> None:
    pass


class SimulatedNetwork:
    """`latency` is one way, in seconds. Each write takes up to `jitter` longer, and order is kept."""

    def __init__(
        self, clock: IReactorTime, *, latency: float = 0.0, jitter: float = 0.0, seed: int = 0
    ) -> None:
        self.clock = clock
        self.latency = latency
        self.jitter = jitter
        self._random = random.Random(seed)
        self._factories: dict[tuple[str, int], IProtocolFactory] = {}
        self._ends: list[_PipeEnd] = []
        self._ports = itertools.count(25565)
        self._stalled_until = 0.0

    def listen(self, factory: IProtocolFactory, address: Address | None = None) -> Address:
        address = address or Address("127.0.0.1", next(self._ports))
        self._factories[address.host, address.port] = factory
        return address

    def stop_listening(self, address: Address) -> None:
        self._factories.pop((address.host, address.port), None)

    def connect(self, address: Address, factory: IProtocolFactory) -> Deferred[IProtocol]:
        where = IPv4Address("TCP", "127.0.0.1", address.port)
        listening = self._factories.get((address.host, address.port))
        server = listening.buildProtocol(where) if listening else None
        client = factory.buildProtocol(where) if server else None
        if server is None or client is None:
            return fail(error.ConnectionRefusedError())
        near, far = _PipeEnd(self, client, where), _PipeEnd(self, server, where)
        near.other, far.other = far, near
        self._ends = [end for end in self._ends if end.connected] + [near, far]
        for end in (far, near):
            end.protocol.makeConnection(end)  # type: ignore[arg-type]
        return succeed(client)

    def cut(self) -> None:
        """Break every connection, losing what is on its way."""
        for end in list(self._ends):
            end.lose(error.ConnectionLost())

    def stall(self, seconds: float) -> None:
        """Hold back all that is written in the next `seconds`."""
        self._stalled_until = self.clock.seconds() + seconds

    def arrival_time(self) -> float:
        delay = self.latency + (self._random.uniform(0, self.jitter) if self.jitter else 0)
        return max(self.clock.seconds(), self._stalled_until) + delay


class _PipeEnd:
    """The transport that one protocol sees."""

    other: _PipeEnd

    def __init__(self, network: SimulatedNetwork, protocol: IProtocol, address: IPv4Address) -> None:
        self.protocol = protocol
        self.connected = True
        self.disconnecting = False
        self._network = network
        self._address = address
        # On its way here: when it was written, when it arrives, and the bytes or None for the close.
        self._incoming: deque[tuple[float, float, list[bytes] | None]] = deque()
        self._paused = False
        self._producer: Any = None

    def write(self, data: bytes) -> None:
        if self.connected and not self.disconnecting:
            self.other._expect(data)

    def writeSequence(self, data: Iterable[bytes]) -> None:
        self.write(b"".join(data))

    def loseConnection(self) -> None:
        if self.connected and not self.disconnecting:
            self.disconnecting = True
            self.other._expect(None)
            self._network.clock.callLater(0, self.lose, error.ConnectionDone())

    def abortConnection(self) -> None:
        self.loseConnection()

    def getPeer(self) -> IPv4Address:
        return self._address

    def getHost(self) -> IPv4Address:
        return self._address

    def setTcpNoDelay(self, enabled: bool) -> None:
        pass

    def registerProducer(self, producer: Any, streaming: bool) -> None:
        self._producer = producer

    def unregisterProducer(self) -> None:
        self._producer = None

    def pauseProducing(self) -> None:
        """Stop reading. The writer hears of it at once, as if the socket's buffers were full."""
        self._paused = True
        if self.other._producer:
            self.other._producer.pauseProducing()

    def resumeProducing(self) -> None:
        self._paused = False
        self._network.clock.callLater(0, self._deliver)
        if self.other._producer:
            self.other._producer.resumeProducing()

    def lose(self, reason: Exception) -> None:
        if self.connected:
            self.connected = False
            self._incoming.clear()
            self.protocol.connectionLost(Failure(reason))

    def _expect(self, data: bytes | None) -> None:
        clock = self._network.clock
        now, arrival = clock.seconds(), self._network.arrival_time()
        if self._incoming:
            written, last_arrival, parts = self._incoming[-1]
            if written == now and parts is not None and data is not None:
                parts.append(data)
                return
            arrival = max(arrival, last_arrival)
        self._incoming.append((now, arrival, None if data is None else [data]))
        clock.callLater(arrival - now, self._deliver)

    def _deliver(self) -> None:
        # The margin covers rounding in `arrival - now`.
        now = self._network.clock.seconds() + 1e-9
        while self._incoming and self._incoming[0][1] <= now and not self._paused:
            parts = self._incoming.popleft()[2]
            if parts is None:
                self.lose(error.ConnectionDone())
            elif self.connected and not self.disconnecting:
                self.protocol.dataReceived(b"".join(parts))
