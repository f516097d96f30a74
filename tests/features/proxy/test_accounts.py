"""Who is let in, and signed chat, with the account services mocked in memory."""

from dataclasses import replace
from uuid import UUID

import pytest
from treq.testing import StubTreq

from hodman.config import Settings
from hodman.home import Home
from hodman_features.practice import Rules
from hodman_features.proxy.admission import interface_of
from hodman_protocol.auth import Accounts, web
from hodman_protocol.errors import JoinError, UsageError
from hodman_protocol.identity import OfflineIdentity
from tests.support.account_services import APPLICATION_ID, PLAYERS, AccountServices, public_der, rsa_key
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
            self.server.change_rules(chat_authority=public_der(rsa_key("service")))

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


def said_by(scene, name):
    """What the server took from that player, and so found rightly signed."""
    return [
        entry.reason
        for entry in scene.server.log
        if entry.player == name and entry.kind in ("chat", "whisper")
    ]


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1.20.1", "1.21.11"])
def test_a_hundred_signed_replies_across_an_attach_and_a_detach(monkeypatch, version):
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
    assert {"hello", "psst"} < set(said_by(scene, "Hodman")) and not scene.server.log.refusals


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1.20.1", "1.20.4", "26.2"])
def test_signing_outlasts_a_flood_a_death_a_server_switch_and_a_restart(monkeypatch, version):
    scene = Online(monkeypatch, version=version)
    server = scene.server
    lobby = server.add_world(replace(server.world.dimension, hashed_seed=7))
    mishaps = [
        lambda: [scene.owner.say("noise") for _ in range(300)],
        scene.player.kill,
        lambda: server.send_to("Hodman", lobby, reconfigure=True),
        lambda: server.send_to("Hodman", server.world),
        lambda: server.stall(3),
        scene.player.disconnect,
    ]
    for mishap in mishaps:
        # Its replies are in flight as the mishap comes.
        for _ in range(3):
            scene.owner.whisper("Hodman", "status")
        scene.wait(0.06)
        mishap()
        scene.wait(15)
        assert scene.ask("where").startswith("Nothing is loaded")

    assert server.log.kicks == server.log.refusals == []


def test_a_relayed_players_chain_has_no_gap_where_a_command_was_kept_back(monkeypatch):
    scene = Online(monkeypatch)
    game = scene.join_relay(identity=scene.log_in("Guest"))

    for line in ("one", "!status", "two", "/msg Owner three"):
        game.bot.chat.outbox.pass_on(line.lstrip("/"), is_command=line[0] == "/")
        for number in range(70):
            scene.owner.say(f"noise {number}")
        scene.wait(2)

    assert said_by(scene, "Guest") == ["one", "two", "three"]
    assert scene.server.player("Guest").uuid == PLAYERS["Guest"] and not scene.server.log.kicks
