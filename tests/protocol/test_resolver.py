import sys
from collections import Counter
from random import Random
from types import SimpleNamespace

import pytest
import pytest_twisted
from twisted.internet import defer, error, reactor
from twisted.internet.task import Clock
from twisted.names import client, dns, server
from twisted.names.error import DNSNameError

from hodman_protocol import resolver as srv_module
from hodman_protocol.identity import OfflineIdentity
from hodman_protocol.resolver import with_srv
from hodman_protocol.transport import Address, connect, server_status
from tests.support.links import Pair

NAME = "_minecraft._tcp.play.test"


def srv(target, port=25570, priority=0, weight=0):
    return dns.RRHeader(NAME, dns.SRV, payload=dns.Record_SRV(priority, weight, port, target))


class Scene:
    def __init__(self, answer, down=()):
        self.clock, self.asked, self.dialled = Clock(), [], []
        self._answer, self._down = answer, down
        self.connector = with_srv(self.dial, clock=self.clock, random=Random(1), lookup=self._lookup)

    def connect(self, text):
        outcome = []
        self.attempt = self.connector(Address.parse(text), None).addBoth(outcome.append)
        return outcome

    def dial(self, address, _factory):
        self.dialled.append(str(address))
        return (
            defer.fail(error.ConnectionRefusedError())
            if address.host in self._down
            else defer.succeed("link")
        )

    def _lookup(self, name):
        self.asked.append(name)
        return defer.succeed((self._answer, [], [])) if isinstance(self._answer, list) else self._answer


@pytest.mark.parametrize("text", ["play.test", "play.test.", "play.test:25565"])
def test_a_record_names_the_host_and_port(text):
    alias = dns.RRHeader(NAME, dns.CNAME, payload=dns.Record_CNAME("other.test"))
    scene = Scene([alias, srv("node.test")])
    assert scene.connect(text) == ["link"]
    assert (scene.asked, scene.dialled) == ([NAME], ["node.test:25570"])


@pytest.mark.parametrize(
    "text", ["127.0.0.1", "::1", "[::1]:25565", "localhost", "LocalHost.", "a.localhost", "play.test:25566"]
)
def test_nothing_is_asked_for_an_ip_address_this_computer_or_another_port(text):
    scene = Scene([srv("node.test")])
    scene.connect(text)
    assert (scene.asked, scene.dialled) == ([], [str(Address.parse(text))])


@pytest.mark.parametrize(
    "answer",
    [
        list,
        lambda: [srv("")],
        lambda: [srv("node.test", 0)],
        lambda: [srv(b"\xff x")],
        lambda: defer.fail(DNSNameError()),
        defer.Deferred,
    ],
    ids=["empty", "no service", "port 0", "not a name", "unknown", "silent"],
)
def test_without_a_usable_answer_the_plain_name_is_dialled(answer):
    scene = Scene(answer())
    outcome = scene.connect("play.test")
    scene.clock.advance(5)
    assert (outcome, scene.dialled) == (["link"], ["play.test:25565"])


def test_targets_are_tried_by_priority_and_the_last_failure_is_reported():
    scene = Scene(
        [srv("c.test", priority=9), srv("a.test", priority=1), srv("b.test", priority=5)],
        {"a.test", "b.test", "c.test"},
    )
    assert scene.connect("play.test")[0].check(error.ConnectionRefusedError)
    assert scene.dialled == ["a.test:25570", "b.test:25570", "c.test:25570"]


def test_weights_share_the_connections():
    scene = Scene([srv("a.test", weight=10), srv("b.test", weight=30)])
    for _ in range(400):
        scene.connect("play.test")
    assert 75 < Counter(scene.dialled)["a.test:25570"] < 125


def test_cancelling_during_the_look_up_dials_nothing():
    answer = defer.Deferred()
    scene = Scene(answer)
    outcome = scene.connect("play.test")
    scene.attempt.cancel()
    answer.errback(DNSNameError())
    assert outcome[0].check(defer.CancelledError)
    assert not scene.dialled
    assert not scene.clock.getDelayedCalls()


@pytest_twisted.ensureDeferred
async def test_a_dns_server_on_loopback_is_understood():
    class Zone:
        def query(self, query, timeout=None):
            assert (str(query.name), query.type) == (NAME, dns.SRV)
            return defer.succeed(([srv("node.test")], [], []))

    protocol = dns.DNSDatagramProtocol(server.DNSServerFactory(clients=[Zone()]))
    port = reactor.listenUDP(0, protocol, interface="127.0.0.1")
    scene = Scene([])
    resolver = client.Resolver(servers=[("127.0.0.1", port.getHost().port)])
    connected = resolver._connectedProtocol
    resolver._connectedProtocol = lambda: connected("127.0.0.1")
    try:
        await with_srv(scene.dial, clock=reactor, random=Random(), lookup=resolver.lookupService)(
            Address("play.test"), None
        )
    finally:
        await port.stopListening()
    assert scene.dialled == ["node.test:25570"]


def test_on_windows_the_systems_own_name_servers_are_asked(monkeypatch):
    system = SimpleNamespace(nameservers=["127.0.0.1", "::1"], port=5353)
    monkeypatch.setitem(sys.modules, "dns.resolver", SimpleNamespace(Resolver=lambda: system))
    monkeypatch.setattr(srv_module, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(client, "lookupService", None)
    monkeypatch.setattr(client.Resolver, "lookupService", lambda self, name, timeout: (self.servers, name))

    assert srv_module.system_lookup(NAME) == ([("127.0.0.1", 5353), ("::1", 5353)], NAME)


def test_a_login_names_the_target_that_answered_and_a_status_request_the_typed_address():
    pair, written = Pair(), []
    records = [srv("down.test", 1), srv("node.test", 25570, priority=1)]

    def dial(address, factory):
        if address.host == "down.test":
            return defer.fail(error.ConnectionRefusedError())
        return pair.network.connect(pair.address, factory).addCallback(tap)

    def tap(carrier):
        write = carrier.transport.write
        written.append(bytearray())
        carrier.transport.write = lambda data: (written[-1].extend(data), write(data))
        return carrier

    connector = with_srv(
        dial, clock=pair.clock, random=Random(1), lookup=lambda _: defer.succeed((records, [], []))
    )
    typed, means = Address("play.test"), {"connector": connector, "clock": pair.clock}
    pair.clock.run(server_status(typed, **means))
    pair.clock.run(connect(typed, OfflineIdentity("Hodman"), pair.client, version=pair.version, **means))

    assert b"\x09play.test" + (25565).to_bytes(2) in written[0]
    assert b"\x09node.test" + (25570).to_bytes(2) in written[1]
