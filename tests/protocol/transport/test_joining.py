from dataclasses import replace
from types import SimpleNamespace
from uuid import UUID

import pytest
import pytest_twisted
from twisted.internet import reactor
from twisted.internet.address import IPv4Address
from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IReactorPluggableNameResolver
from twisted.internet.protocol import Factory, Protocol
from twisted.internet.testing import MemoryReactorClock
from zope.interface import alsoProvides

from hodman_protocol import messages as m
from hodman_protocol.errors import JoinError
from hodman_protocol.identity import OfflineIdentity, Profile, offline_uuid
from hodman_protocol.transport import (
    Address,
    Cause,
    EndingKind,
    JoinFailed,
    ServerFactory,
    State,
    Status,
    connect,
    server_status,
    tcp_connector,
)
from hodman_protocol.versions import NEWEST, SUPPORTED, version_named
from hodman_protocol.wire.palettes import PackedSection
from tests.support.links import End, Pair
from tests.support.samples import CELL

ERAS = [version_named(name) for name in ("1.20.1", "1.20.2", "1.21.4", "26.2")]


class Account:
    """Both sides of a session service."""

    profile = Profile("Hodman", UUID(int=77))

    def __init__(self):
        self.joined = []

    async def join_server(self, server_hash):
        self.joined.append(server_hash)

    async def has_joined(self, name, server_hash):
        return self.profile if (name, [server_hash]) == (self.profile.name, self.joined) else None


def status_of(pair):
    return pair.clock.run(server_status(pair.address, connector=pair.network.connect, clock=pair.clock))


def failure_of(action):
    with pytest.raises(JoinFailed) as caught:
        action()
    return caught.value


def test_the_status_gives_the_version():
    status = status_of(Pair(SUPPORTED[2], motd={"text": "§aA server"}).join())
    assert (status.version, status.description, status.players_online) == (SUPPORTED[2], "A server", 1)


def test_an_unsupported_version_is_named():
    status = replace(status_of(Pair()), protocol=47, version_name="1.8.9")
    with pytest.raises(JoinError, match=r"1\.8\.9 \(protocol 47\).* 1\.20\.1 to"):
        _ = status.version


@pytest.mark.parametrize(
    ("name", "release"),
    [("Paper 1.21.4", "1.21.4"), ("Velocity 3.4.0", NEWEST.name), ("BungeeCord 1.8.x-1.21.x", NEWEST.name)],
)
def test_a_server_that_echoes_our_protocol_is_joined_in_its_own(name, release):
    assert Status(NEWEST.protocol, name).version == version_named(release)


@pytest.mark.parametrize(
    ("protocol", "name", "remedy"),
    [(1, "Maintenance", "closed"), (-1, "Offline", "closed"), (47, "Spigot 1.8.8", "ViaVersion")],
)
def test_a_notice_in_place_of_a_release_is_not_taken_for_an_old_server(protocol, name, remedy):
    with pytest.raises(JoinError, match=f"{name}.*{remedy}"):
        _ = Status(protocol, name).version


def test_the_wrong_version_is_refused_for_good():
    failure = failure_of(lambda: Pair().join(version=SUPPORTED[0]))
    assert failure.ending.cause is Cause.VERSION
    assert NEWEST.name in str(failure)


def test_a_refused_connection_is_one_line():
    pair = Pair()
    pair.network.stop_listening(pair.address)
    assert "127.0.0.1:25565: the connection was refused" in str(failure_of(pair.join))


@pytest.mark.parametrize("action", [Pair.join, status_of])
def test_a_server_that_never_answers_times_out(action):
    pair = Pair()
    pair.network.listen(Factory.forProtocol(Protocol), pair.address)
    assert failure_of(lambda: action(pair)).ending.kind is EndingKind.TIMED_OUT
    pair.settle()
    assert not pair.clock.getDelayedCalls()


def test_a_connection_that_never_opens_times_out():
    pair = Pair()
    pair.network.connect = lambda address, factory: Deferred()
    assert failure_of(pair.join).ending.kind is EndingKind.TIMED_OUT


def test_a_web_server_is_not_taken_for_a_game():
    class Web(Protocol):
        def dataReceived(self, data):
            self.transport.write(b"HTTP/1.1 400 Bad Request\r\n" + b"Header: value\r\n" * 9)

    pair = Pair()
    pair.network.listen(Factory.forProtocol(Web), pair.address)
    assert "Check that it is a Minecraft Java server" in str(failure_of(lambda: status_of(pair)))


def test_a_refusal_carries_its_reason_and_the_listener_hears_no_end():
    pair = Pair(admit=lambda profile: {"translate": "multiplayer.disconnect.not_whitelisted"})
    failure = failure_of(pair.join)
    assert (failure.ending.kind, failure.ending.cause) == (EndingKind.REFUSED, Cause.NOT_WHITELISTED)
    assert pair.client.endings == []


@pytest.mark.parametrize("version", ERAS, ids=str)
def test_online_mode_encrypts_and_takes_the_services_profile(version):
    account = Account()
    pair = Pair(version, authenticate=account.has_joined).join(account)
    pair.server.link.send(m.SystemChat("x" * 1000))
    pair.client.link.send(m.Swing())
    pair.settle()
    assert pair.client.link.profile == pair.server.link.profile == account.profile
    assert (pair.client.messages, pair.server.messages) == ([m.SystemChat("x" * 1000)], [m.Swing()])


def test_online_mode_refuses_whom_the_service_does_not_know():
    pair = Pair(authenticate=Account().has_joined)
    assert failure_of(lambda: pair.join(Account())).ending.cause is Cause.ACCOUNT
    assert pair.server is None


def test_an_offline_name_is_told_to_sign_in():
    failure = failure_of(Pair(authenticate=Account().has_joined).join)
    assert "hodman login" in str(failure)
    assert not failure.ending.may_reconnect


@pytest.mark.parametrize("accepts", [True, False])
def test_a_code_of_conduct_is_shown_and_needs_the_setting(accepts, caplog):
    caplog.set_level("INFO")
    pair = Pair(code_of_conduct="Be kind.").join(accept_code_of_conduct=accepts)
    assert "Be kind." in caplog.text
    assert (pair.server is not None) == accepts
    assert [ending.cause for ending in pair.client.endings] == ([] if accepts else [Cause.CONSENT])


@pytest.mark.parametrize("version", ERAS[1:], ids=str)
@pytest.mark.parametrize("accepts", [True, False])
def test_a_required_resource_pack_is_answered(version, accepts):
    assert (
        Pair(version, resource_pack=True).join(accept_resource_packs=accepts).client.link.is_open == accepts
    )


@pytest.mark.parametrize("version", ERAS, ids=str)
def test_the_height_comes_from_the_server(version):
    tall = m.Dimension("example:tower", "example:tall", -128, 1024, evaporates_water=True)
    pair = Pair(version, dimensions=(tall,)).join()
    sent = [m.JoinGame(1, tall, m.GameMode.SURVIVAL), m.ChunkData(CELL.chunk, [PackedSection.filled(1)] * 64)]
    for message in sent:
        pair.server.link.send(message)
    pair.settle()
    assert pair.client.messages == sent


def test_one_links_configuration_can_be_replayed_to_another():
    tall = m.Dimension("tall", "tall", 0, 512)
    upstream = Pair(dimensions=(tall,), resource_pack=True).join()
    upstream.server.link.send(m.JoinGame(1, tall, m.GameMode.SURVIVAL))
    upstream.settle()
    heard = [packet for packet in upstream.client.packets if packet.direction == "toClient"]

    async def configuration(link):
        return [packet for packet in heard if packet.state is State.CONFIGURATION]

    pair = Pair(configuration=configuration).join()
    for packet in heard:
        pair.server.link.send_packet(packet)
    pair.settle()
    assert pair.client.messages == [m.JoinGame(1, tall, m.GameMode.SURVIVAL)]


@pytest_twisted.ensureDeferred
async def test_it_works_over_a_real_socket():
    gone = Deferred()

    def accept(link):
        link.send(m.SystemChat("Hello"))
        link.send(m.Disconnect("Server closed"))
        return End(link)

    port = reactor.listenTCP(0, ServerFactory(NEWEST, reactor, accept), interface="127.0.0.1")
    client, where = End(), {"connector": tcp_connector(reactor), "clock": reactor}
    client.closed = gone.callback
    address = Address("127.0.0.1", port.getHost().port)
    status = await server_status(address, **where)
    link = await connect(address, OfflineIdentity("Hodman"), client, version=status.version, **where)
    ending = await gone
    await port.stopListening()
    assert link.profile.uuid == offline_uuid("Hodman")
    assert (client.messages[0], ending.text) == (m.SystemChat("Hello"), "Server closed")


@pytest.mark.parametrize("host", ["play.test", "mc_server", "_dc-srv.357cb6b5e83a._minecraft._tcp.play.test"])
def test_a_name_with_underscores_is_looked_up_and_dialled_like_any_other(host):
    def resolve(receiver, name, portNumber):  # noqa: N803
        if name == host:
            receiver.addressResolved(IPv4Address("TCP", "127.0.0.1", portNumber))
        receiver.resolutionComplete()

    memory, failures = MemoryReactorClock(), []
    memory.nameResolver = SimpleNamespace(resolveHostName=resolve)
    alsoProvides(memory, IReactorPluggableNameResolver)

    tcp_connector(memory)(Address.parse(f"{host}:25570"), Factory()).addErrback(failures.append)

    assert not failures
    assert [client[:2] for client in memory.tcpClients] == [("127.0.0.1", 25570)]
