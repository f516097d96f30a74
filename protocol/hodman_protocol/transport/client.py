"""Asking a server for its status, and joining it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from twisted.internet import defer, error
from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IProtocol, IProtocolFactory, IReactorTime
from twisted.internet.protocol import Factory
from twisted.python.failure import Failure

from hodman_protocol.connection.address import Address
from hodman_protocol.connection.base import Listener
from hodman_protocol.connection.client import ClientConnection, ConnectOptions
from hodman_protocol.connection.ending import Cause, Ending, EndingKind
from hodman_protocol.connection.status import Status, StatusConnection
from hodman_protocol.errors import JoinError
from hodman_protocol.identity import Identity, Profile
from hodman_protocol.transport.carrier import Carrier
from hodman_protocol.transport.link import Link
from hodman_protocol.versions import GameVersion

if TYPE_CHECKING:
    from hodman_protocol.transport.keys import ClientKeys

Connector: TypeAlias = Callable[[Address, IProtocolFactory], Deferred[IProtocol]]

_DEFAULT_OPTIONS = ConnectOptions()


class JoinFailed(JoinError):
    """`ending` says whether it is worth trying again."""

    def __init__(self, text: str, ending: Ending) -> None:
        super().__init__(text)
        self.ending = ending


class Dialling(Factory):
    """What a connector is given. One that dials elsewhere than it was asked to says so in `target`."""

    noisy = False

    def __init__(self, target: Address, carrier: Carrier) -> None:
        self.target = target
        self.protocol = lambda: carrier


def tcp_connector(reactor: Any) -> Connector:
    """Connects over IPv4 or IPv6, whichever answers first."""
    from twisted.internet.endpoints import HostnameEndpoint

    def dial(address: Address, factory: IProtocolFactory) -> Deferred[IProtocol]:
        endpoint = HostnameEndpoint(reactor, address.host, address.port)
        # Twisted refuses underscores, and has no option for it. Cloudflare's SRV targets have them.
        if "_" in address.host:
            endpoint._badHostname = False
        return endpoint.connect(factory)

    return dial


async def server_status(
    address: Address, *, connector: Connector, clock: IReactorTime, timeout: float = 15.0
) -> Status:
    carrier = _ClientCarrier(clock)
    carrier.connection = connection = StatusConnection(carrier)
    await carrier.run(address, connector, timeout, lambda _target: connection.ask(address))
    if connection.status is not None:
        return connection.status
    assert connection.ending is not None
    raise JoinFailed(
        f"{address} gave no status. {connection.ending.text} Check that it is a Minecraft Java server; "
        "if it hides its status, name its version with --game-version.",
        connection.ending,
    )


async def connect(
    address: Address,
    identity: Identity,
    listener: Listener,
    *,
    version: GameVersion,
    connector: Connector,
    clock: IReactorTime,
    options: ConnectOptions = _DEFAULT_OPTIONS,
) -> Link:
    """Log in, or raise JoinFailed. The listener's `closed` is called only if a link was returned.

    The caller resumes before the first packet after login is handled.
    """
    carrier = _PlayerCarrier(clock, identity, options)
    carrier.connection = connection = ClientConnection(version, carrier, listener, options)
    # As in the game, a login names the target of an SRV record, and a status request the typed address.
    await carrier.run(
        address, connector, options.login_timeout, lambda target: connection.log_in(target, identity.profile)
    )
    if carrier.link is not None:
        return carrier.link
    assert connection.ending is not None
    raise JoinFailed(f"Could not join {address}: {connection.ending.text}", connection.ending)


class _ClientCarrier(Carrier):
    def __init__(self, clock: IReactorTime) -> None:
        super().__init__(clock)
        self._outcome: Deferred[None] = Deferred()

    async def run(
        self, address: Address, connector: Connector, timeout: float, begin: Callable[[Address], None]
    ) -> None:
        """Connect, call `begin` with the address reached, and wait for `settle` or the connection's end."""
        deadline = self.clock.seconds() + timeout
        late = Ending(EndingKind.TIMED_OUT, f"The server did not answer within {timeout:g} seconds.")
        try:
            target = await _dial(address, connector, self, timeout)
            self.set_timer(
                "answer", max(0.0, deadline - self.clock.seconds()), lambda: self.connection.end(late)
            )
            begin(target)
            await self._outcome
        except BaseException:
            self.close("")
            raise

    def settle(self) -> None:
        self.stop_timer("answer")
        if not self._outcome.called:
            self._outcome.callback(None)

    def closed(self, ending: Ending) -> None:
        self.settle()


async def _dial(address: Address, connector: Connector, carrier: Carrier, timeout: float) -> Address:
    factory = Dialling(address, carrier)
    started = carrier.clock.seconds()
    try:
        await connector(address, factory).addTimeout(timeout, carrier.clock)
    except error.DNSLookupError:
        kind, text = EndingKind.REFUSED, "that name was not found. Check its spelling."
    except error.ConnectionRefusedError:
        kind, text = (
            EndingKind.REFUSED,
            "the connection was refused. Check the port, and that the server is running.",
        )
    except (defer.TimeoutError, error.TimeoutError, error.ConnectingCancelledError) as failure:
        if (
            isinstance(failure, error.ConnectingCancelledError)
            and carrier.clock.seconds() - started < timeout
        ):
            raise defer.CancelledError from None
        kind, text = EndingKind.TIMED_OUT, "nothing answered. Check the address, and any firewall."
    except (error.ConnectError, OSError, ValueError) as failure:
        kind, text = EndingKind.REFUSED, str(failure)
    else:
        return factory.target
    text = f"Could not reach {address}: {text}"
    raise JoinFailed(text, Ending(kind, text))


class _PlayerCarrier(_ClientCarrier):
    connection: ClientConnection

    def __init__(self, clock: IReactorTime, identity: Identity, options: ConnectOptions) -> None:
        super().__init__(clock)
        self.link: Link | None = None
        self._identity = identity
        self._silence_timeout = options.silence_timeout

    def encryption_requested(
        self, server_id: str, public_key: bytes, token: bytes, authenticate: bool
    ) -> None:
        from hodman_protocol.transport.keys import ClientKeys

        keys = ClientKeys(server_id, public_key, token)
        Deferred.fromCoroutine(self._encrypt(keys, authenticate)).addErrback(self._pass_on)

    def logged_in(self, profile: Profile) -> None:
        self.link = Link(self, profile)
        self._watch_silence()
        self.settle()

    def closed(self, ending: Ending) -> None:
        if self.link is None:
            self.settle()
        else:
            self.connection.listener.closed(ending)

    async def _encrypt(self, keys: ClientKeys, authenticate: bool) -> None:
        try:
            if authenticate:
                await self._identity.join_server(keys.server_hash)
        except JoinError as refusal:
            cause = Cause.PASSING if getattr(refusal, "is_temporary", False) else Cause.ACCOUNT
            self.connection.end(Ending(EndingKind.REFUSED, str(refusal), cause=cause))
        else:
            self.connection.begin_encryption(keys.secret, keys.sealed_secret, keys.sealed_token)

    def _pass_on(self, failure: Failure) -> Failure | None:
        if self._outcome.called:
            return failure
        self._outcome.errback(failure)
        return None

    def _watch_silence(self) -> None:
        # One timer that looks back is much cheaper than resetting a timer for every read.
        left = self.last_heard + self._silence_timeout - self.clock.seconds()
        if left > 1e-6:
            self.set_timer("silence", left, self._watch_silence)
        else:
            text = f"The server sent nothing for {self._silence_timeout:g} seconds."
            self.connection.end(Ending(EndingKind.TIMED_OUT, text))
