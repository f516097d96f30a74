"""A connection that has logged in, as the layers above see it."""

from __future__ import annotations

from collections.abc import Callable

from hodman_protocol.connection.base import Listener
from hodman_protocol.connection.ending import Ending
from hodman_protocol.identity import Profile
from hodman_protocol.messages import Message
from hodman_protocol.transport.carrier import Carrier
from hodman_protocol.wire.packets import Packet, State


class Link:
    """Either role's. Whatever is sent in the wrong state, or after the end, is dropped."""

    def __init__(self, carrier: Carrier, profile: Profile) -> None:
        self.version = carrier.connection.version
        self.profile = profile
        self._carrier = carrier
        self._connection = carrier.connection

    @property
    def is_open(self) -> bool:
        return self._connection.ending is None

    @property
    def ending(self) -> Ending | None:
        return self._connection.ending

    @property
    def state(self) -> State:
        """The state whose packets can be sent now."""
        return self._connection.write_state

    @property
    def is_congested(self) -> bool:
        """Whether the other end reads more slowly than this one writes."""
        return self._carrier.is_congested

    @property
    def backlog(self) -> int:
        """The bytes sent since it became congested."""
        return self._carrier.backlog

    def send(self, message: Message) -> None:
        self._connection.send(message)

    def send_raw(self, name: str, payload: bytes) -> None:
        """Send a play packet, given its name and what follows its id."""
        self._connection.send_packet(Packet(State.PLAY, self._connection.outgoing, name, payload))

    def send_packet(self, packet: Packet) -> None:
        """Send a packet of any state, such as one seen on another link. It is not compressed again."""
        self._connection.send_packet(packet)

    def filter_with(self, function: Callable[[Packet], Packet | None]) -> None:
        """It gives what is to be handled or sent in place of each packet of play. None is nothing."""
        self._connection.filter = function

    def send_unfiltered(self, packet: Packet) -> None:
        self._connection.send_packet(packet, filtered=False)

    def pass_through(self, listener: Listener) -> None:
        """For a relay: from now on answer nothing, and only show each packet to this listener."""
        self._connection.listener = listener
        self._connection.is_passive = True

    def pause_reading(self) -> None:
        """Time-outs go on running."""
        if self.is_open:
            self._carrier.transport.pauseProducing()

    def resume_reading(self) -> None:
        if self.is_open:
            self._carrier.transport.resumeProducing()

    def close(self, reason: str = "") -> None:
        """The listener's `closed` follows once what was sent has left. A server tells the client `reason`."""
        self._carrier.close(reason)
