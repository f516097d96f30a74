"""Who is let in, and signed chat, with the account services mocked in memory."""

import struct
from dataclasses import replace
from random import Random
from uuid import UUID

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding
from treq.testing import StubTreq

from hodman.config import Settings
from hodman.home import Home
from hodman_features.practice import Rules, chat
from hodman_features.practice.session import Session
from hodman_features.proxy.door import interface_of
from hodman_protocol import messages as m
from hodman_protocol.auth import Accounts, web
from hodman_protocol.errors import JoinError, UsageError
from hodman_protocol.identity import OfflineIdentity
from tests.support.account_services import APPLICATION_ID, PLAYERS, AccountServices, rsa_key
from tests.support.proxied import Proxied

NEAR = Rules(view_distance=2)


class Impostor(OfflineIdentity):
    async def join_server(self, server_hash):
        pass


class Online(Proxied):
    """The server is in online mode and the bot has an account, unless `is_offline`."""

    def __init__(self, monkeypatch, *, is_offline=False, **options):
        for number, name in enumerate(("Guest", "Stranger"), start=0xB1):
            monkeypatch.setitem(PLAYERS, name, UUID(int=number, version=4))
        monkeypatch.setattr(web, "default_client", lambda _: self.http)
        self._is_offline = is_offline
        super().__init__(rules=NEAR, prepare=self._sign_in, **options)

    def _sign_in(self, _):
        self.services = AccountServices(self.clock)
        self.http = StubTreq(self.services)
        if not self._is_offline:
            self._identity = self.log_in("Hodman")
            check = self._accounts(Home.locate().tokens).verify_join
            self.server.factory.options = replace(self.server.factory.options, authenticate=check)

    def _accounts(self, tokens):
        return Accounts(tokens, clock=self.clock, application_id=APPLICATION_ID, environment={})

    def log_in(self, name, *, in_hodman=True):
        accounts = self._accounts(Home.locate().tokens if in_hodman else Home.locate().root / "launcher.json")
        self.services.player = name
        self.run(accounts.sign_in_with_microsoft(lambda _: None))
        return self.run(accounts.identity(name))


@pytest.mark.parametrize("way_in", ["attach", "join_relay"])
def test_an_offline_bot_on_loopback_admits_an_owners_name_only(way_in):
    scene = Proxied(rules=NEAR)
    with pytest.raises(JoinError, match="Only this bot's owners"):
        getattr(scene, way_in)("Stranger")
    assert getattr(scene, way_in)("guest").bot.me.in_world


@pytest.mark.parametrize("way_in", ["attach", "join_relay"])
@pytest.mark.parametrize("why", ["an account", "another address"])
def test_otherwise_a_name_is_not_enough(monkeypatch, way_in, why):
    settings = Settings()
    # Nothing is bound: the network is simulated.
    settings.proxy.bind = "127.0.0.1" if why == "an account" else "0.0.0.0"
    scene = Online(monkeypatch, is_offline=why != "an account", settings=settings)
    join = getattr(scene, way_in)

    with pytest.raises(JoinError, match=r"(?i)verify"):
        join(identity=Impostor("Guest"))
    with pytest.raises(JoinError, match="Only this bot's owners"):
        join("Stranger", identity=scene.log_in("Stranger"))
    assert not scene.bot.me.driven and scene.server.players.keys() == {"Owner", "Hodman"}

    assert join(identity=scene.log_in("Guest")).bot.me.in_world


def test_an_account_that_took_over_an_owners_name_is_refused(monkeypatch):
    scene = Online(monkeypatch)
    scene.bot.chat.roster.notice("Guest", PLAYERS["Stranger"])
    with pytest.raises(JoinError, match="Another account had the name"):
        scene.attach(identity=scene.log_in("Guest"))


def test_the_relay_asks_for_the_players_own_sign_in(monkeypatch):
    scene = Online(monkeypatch)
    with pytest.raises(JoinError, match=r"needs Guest's sign-in too.*hodman login"):
        scene.join_relay(identity=scene.log_in("Guest", in_hodman=False))


def test_the_relay_will_not_log_the_bot_out():
    scene = Proxied(rules=NEAR)
    scene.settings.chat.owners += ("Hodman",)
    with pytest.raises(JoinError, match="bot's own account"):
        scene.join_relay("Hodman")
    assert not scene.server.log.kicks


def test_the_address_to_bind_must_be_one():
    assert interface_of("localhost").is_loopback and interface_of("::1").is_loopback
    with pytest.raises(UsageError, match=r"proxy\.bind"):
        interface_of("my computer")


class SecureChat:
    """Has the practice server sign what it delivers, and check chains and acknowledgements."""

    def __init__(self, monkeypatch):
        self.verified, self._random = [], Random(1)
        self._chains, self._windows = {}, {}
        receive = Session.message_received
        monkeypatch.setattr(chat, "_deliver", self._deliver)
        monkeypatch.setattr(Session, "wants", lambda *_: True)
        monkeypatch.setattr(Session, "_check_last_seen", lambda *_: True)
        monkeypatch.setattr(
            Session, "message_received", lambda at, got: (self._check(at.player.name, got), receive(at, got))
        )

    def _deliver(self, receiver, kind, speaker, named, text):
        signature = self._random.randbytes(256)
        self._windows.setdefault(receiver.name, [None] * 20).append(signature)
        target = named.name if kind == "msg_command_outgoing" else None
        receiver.send(m.PlayerChat(speaker.uuid, speaker.name, text, kind, signature, target_name=target))

    def _check(self, name, message):
        match message:
            case m.StartChatSession():
                assert name not in self._chains
                self._chains[name] = [message.session_id, 0]
            case m.AcknowledgeChat(offset):
                self._seen(name, m.LastSeen(offset))
            case m.SendChat():
                self._verify(name, message, message.text, message.signature)
            case m.SendCommand(command) if command.startswith("msg "):
                self._verify(name, message, command.split(" ", 2)[2], dict(message.signatures)["message"])

    def _seen(self, name, report):
        window = self._windows.setdefault(name, [None] * 20)
        assert 0 <= report.offset <= len(window) - 20
        del window[: report.offset]
        return [window[bit] for bit in range(20) if report.acknowledged >> bit & 1]

    def _verify(self, name, message, text, signature):
        chain, seen, content = self._chains[name], self._seen(name, message.last_seen), text.encode()
        signed = struct.pack(">i16s16si", 1, PLAYERS[name].bytes, chain[0].bytes, chain[1])
        signed += struct.pack(">qqi", message.salt, message.timestamp_ms // 1000, len(content)) + content
        signed += struct.pack(">i", len(seen)) + b"".join(seen)
        rsa_key(name).public_key().verify(signature, signed, padding.PKCS1v15(), hashes.SHA256())
        chain[1] += 1
        self.verified.append((name, text))


@pytest.mark.parametrize("version", ["1.20.1", "1.21.11"])
def test_a_hundred_signed_replies_across_an_attach_and_a_detach(monkeypatch, version):
    judge = SecureChat(monkeypatch)
    scene = Online(monkeypatch, version=version)
    stranger, identity = scene.server.add_visitor("Stranger"), scene.log_in("Guest", in_hodman=False)
    heard = len(scene.owner.whispers)

    for number in range(100):
        scene.owner.whisper("Hodman", "status")
        stranger.say(f"noise {number}")
        scene.wait(2)
        if number == 30:
            game = scene.attach(identity=identity)
        elif number == 40:
            for line in ("!status", "hello", "/msg Stranger psst"):
                game.say(line)
        elif number == 50:
            game.leave()

    assert len(scene.owner.whispers) - heard == 100 and not scene.server.log.kicks
    assert {("Hodman", "hello"), ("Hodman", "psst")} < set(judge.verified) and len(judge.verified) >= 102


def test_a_relayed_players_chain_has_no_gap_where_a_command_was_kept_back(monkeypatch):
    judge = SecureChat(monkeypatch)
    scene = Online(monkeypatch)
    game = scene.join_relay(identity=scene.log_in("Guest"))

    for line in ("one", "!status", "two", "/msg Owner three"):
        game.bot.chat.outbox.pass_on(line.lstrip("/"), is_command=line[0] == "/")
        for number in range(70):
            scene.owner.say(f"noise {number}")
        scene.wait(2)

    assert [text for name, text in judge.verified if name == "Guest"] == ["one", "two", "three"]
    assert scene.server.player("Guest").uuid == PLAYERS["Guest"] and not scene.server.log.kicks
