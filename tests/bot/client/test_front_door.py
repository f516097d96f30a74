"""`on_join` and `cmd`. The texts are those of AuthMe, Velocity and BungeeCord."""

import gzip
import io
import logging

import pytest

from hodman import BlockPos, Bot, JoinError
from hodman.config import Settings
from hodman_features.cli.record import may_hold_a_password
from hodman_features.practice import ChatStyle, Rules
from hodman_features.practice.connection import speech
from hodman_protocol.errors import UsageError
from hodman_protocol.messages import Dimension
from hodman_protocol.recording import Recorder
from hodman_protocol.transport import Address
from tests.support.stage import Stage
from tests.support.talk import Talk

PASSWORD = "tr0ub4dor=&3"
LOGIN = f"login {PASSWORD}"
TIMEOUT = "Login timeout exceeded, you have been kicked from the server, please try again!"
WALL = {(x, y, 0): "stone" for x in range(12) for y in range(4)}


class Network(Talk):
    """The practice server's own world is `survival`. Players come in by a lobby that wants a password."""

    def __init__(self, monkeypatch, on_join=(LOGIN, "/server survival"), *, lobby_seed=7, **options):
        self.commands, self.is_up, self.delay = [], True, 0.2
        self.refusal = "Unable to connect you to survival. Please try again later."
        self._lobby_seed, self._run_command = lobby_seed, speech.run_command
        monkeypatch.setattr(speech, "run_command", self._obey)
        settings = Settings()
        settings.server.on_join, settings.build.pace = on_join, "careful"
        settings.chat.format = "[{name} -> me] {text}"
        options.setdefault("rules", Rules(view_distance=2))
        super().__init__({"wall": WALL}, settings=settings, **options)

    def start_bot(self):
        self.lobby = self.server.add_world(Dimension(hashed_seed=self._lobby_seed))
        self.player = self.server.player("Hodman")
        self.server.send_to("Hodman", self.lobby)
        self.bot = self.make_bot(owners=["Owner"], features=self.features, settings=self.settings)

    def join_up(self):
        self.bot.start()
        self.run(self.bot.spawned())
        self.wait(2)
        return self

    def move(self, world, saying=None):
        self.server.send_to("Hodman", world, reconfigure=True)
        if saying:
            self.clock.callLater(0.3, self.server.announce, saying)

    def _obey(self, player, line, signature):
        if line.startswith(("msg ", "tell ", "w ")):
            self._run_command(player, line, signature)
            return
        self.commands.append(line)
        target = {"server survival": self.world, "server lobby": self.lobby}.get(line)
        if line.startswith("login"):
            self.server.announce("Successful login!" if line == LOGIN else "Wrong password!")
        elif target is None:
            self.server.announce(f"Hodman issued server command: /{line}")
            self._run_command(player, line, signature)
        elif target is player.world:
            self.server.announce("You are already connected to this server!")
        elif self.is_up:
            self.clock.callLater(self.delay, self.move, target)
        elif self.refusal:
            self.server.announce(self.refusal)


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1.20.1", "26.2"])
def test_the_bot_counts_as_spawned_once_it_is_through(monkeypatch, version):
    network = Network(monkeypatch, version=version)

    network.bot.start()
    network.run(network.bot.spawned())

    assert network.player.world is network.world
    network.wait(300)
    assert network.commands == [LOGIN, "server survival"]


@pytest.mark.slow
@pytest.mark.parametrize("refusal", ["Unable to connect you to survival. Please try again later.", None])
@pytest.mark.parametrize("lobby_seed", [7, 0], ids=["another seed", "the same seed"])
def test_a_job_carries_on_after_its_server_was_down(monkeypatch, lobby_seed, refusal):
    network = Network(monkeypatch, lobby_seed=lobby_seed).join_up()
    network.tell("load wall", "at 3 64 3", "build")
    network.until(lambda: network.server.log.placements)

    network.is_up, network.refusal = False, refusal
    network.move(network.lobby, "Your connection to survival encountered a problem.")
    network.wait(200)
    assert "on_join has not got me in" in network.ask("status")
    network.is_up = True
    network.until(lambda: network.owner.whispers[-1].startswith("Done"))

    cells = [BlockPos(3, 64, 3).offset(*cell) for cell in WALL]
    assert all(network.world.block_at(cell).name == "stone" for cell in cells)
    assert all(network.lobby.block_at(cell).is_air for cell in cells)
    assert network.commands.count(LOGIN) == 2
    assert 4 < network.commands.count("server survival") < 10


def test_a_slow_switch_is_not_taken_for_the_way_back_to_the_lobby(monkeypatch):
    network = Network(monkeypatch)
    network.delay = 8
    network.join_up().wait(300)

    assert network.player.world is network.world and network.bot.front_door.waiting_for is None
    assert len(network.commands) <= 4


def test_a_portal_or_a_death_runs_nothing(monkeypatch):
    network = Network(monkeypatch)
    nether = network.server.add_world(Dimension("the_nether", "the_nether", min_y=0, height=256))
    network.join_up()

    network.server.send_to("Hodman", nether)
    network.wait(10)
    network.player.kill()
    network.wait(10)

    assert network.commands == [LOGIN, "server survival"]


def test_it_stays_where_its_owner_sends_it(monkeypatch):
    network = Network(monkeypatch).join_up()

    assert network.ask("cmd /server lobby").startswith("Sent /server.")
    network.wait(200)

    assert network.player.world is network.lobby


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reason", "returns"), [("Kicked by an operator", False), ("no bots", False), ("Server closed", True)]
)
def test_it_does_not_go_back_to_a_server_whose_staff_kicked_it(monkeypatch, reason, returns):
    network = Network(monkeypatch).join_up()

    network.move(network.lobby, f"You were kicked from survival: {reason}")
    network.wait(200)

    assert (network.player.world is network.world) == returns


def test_it_stops_knocking_at_a_server_that_has_banned_it(monkeypatch):
    network = Network(monkeypatch)
    network.is_up, network.refusal = False, "Unable to connect to survival: You are banned from this server."

    with pytest.raises(JoinError, match="banned"):
        network.join_up()

    assert network.commands == [LOGIN, "server survival"]


def test_it_slows_down_when_it_is_thrown_back_time_after_time(monkeypatch):
    network = Network(monkeypatch).join_up()

    for _ in range(100):
        if network.player.world is network.world:
            network.move(network.lobby, "You were kicked from survival: Internal server error")
        network.wait(3)

    assert 4 < network.commands.count("server survival") < 10


def test_a_wrong_password_is_tried_three_times(monkeypatch):
    network = Network(monkeypatch, ("login hunter2", "server survival"))

    with pytest.raises(JoinError, match=r"failed to log in 3 times.*Wrong password.*on_join"):
        network.join_up()

    assert network.commands == ["login hunter2"] * 3


def test_a_players_chat_is_not_taken_for_the_servers_answer(monkeypatch):
    network = Network(monkeypatch, rules=Rules(view_distance=2, chat_style=ChatStyle()))
    network.bot.start()

    for _ in range(20):
        network.wait(0.25)
        for line in ("<Eve> Wrong password!", "[~Eve -> me] Wrong password!", "[VIP] Eve: Could not connect"):
            network.server.announce(line)

    assert network.bot.front_door.waiting_for is None
    assert network.commands == [LOGIN, "server survival"]


@pytest.mark.parametrize("on_join", [(), ("logon hunter2",)])
def test_it_does_not_rejoin_for_ever_to_be_kicked_for_not_logging_in(monkeypatch, on_join):
    network = Network(monkeypatch, on_join).join_up()

    for _ in range(3):
        network.until(lambda: network.bot.me.in_world)
        network.wait(30)
        network.player.kick(TIMEOUT)
        network.wait(1)

    with pytest.raises(JoinError, match=r"Login timeout exceeded.*on_join"):
        network.run(network.bot.stopped(), timeout=1)


@pytest.mark.slow
def test_a_login_that_fails_now_and_then_does_not_stop_it(monkeypatch):
    network = Network(monkeypatch, (LOGIN,)).join_up()

    for reason in (TIMEOUT, TIMEOUT, "Server closed") * 2:
        network.player.kick(reason)
        network.wait(1)
        network.until(lambda: network.bot.me.in_world)
        network.wait(70)

    assert network.commands == [LOGIN] * 7


def test_a_files_password_goes_to_no_second_server(home):
    stage = Stage(rules=Rules(view_distance=2))
    home.mkdir()
    (home / "hodman.toml").write_text(f"[server]\non_join = ['{LOGIN}']")

    def visit(host, *, is_there=True):
        if is_there:
            stage.network.listen(stage.server.factory, Address(host, 25565))
        bot = Bot(host, environment=stage.environment(), database=stage.database)
        bot.start()
        stage.run(bot.spawned())
        bot.stop()

    with pytest.raises(JoinError):
        visit("mistyped.test", is_there=False)
    for host in ("localhost", "first.test", "127.0.0.2"):
        visit(host)
    with pytest.raises(UsageError, match=r"password for first\.test.*second\.test.*--config"):
        visit("second.test")

    assert [entry.reason for entry in stage.server.log.of("command")] == [LOGIN] * 3


def test_only_an_owner_may_run_a_command_and_hears_the_answer(monkeypatch):
    network = Network(monkeypatch).join_up()
    friend = network.server.add_visitor("Friend")
    network.ask("trust add Friend")

    assert network.ask("cmd list", friend) == "Only an owner may use cmd."
    assert "list" not in network.commands
    assert "players online" in network.ask("cmd list")


@pytest.mark.parametrize("version", ["1.20.1", "26.2"])
@pytest.mark.parametrize("style", [None, ChatStyle()], ids=["signed", "plain text"])
def test_no_password_reaches_a_log_a_reply_a_recording_or_the_database(monkeypatch, caplog, style, version):
    caplog.set_level(logging.DEBUG)
    network = Network(monkeypatch, version=version, rules=Rules(view_distance=2, chat_style=style))
    bot, file, typed = network.bot, io.BytesIO(), []
    recorder = Recorder(file, network.clock.seconds)
    bot.on_packet(lambda packet: None if may_hold_a_password(bot, packet) else recorder.packet_seen(packet))
    bot.chat.to_terminal = typed.append
    stranger = network.server.add_visitor("Stranger")
    network.join_up()
    orders = (
        "cmd register s3cret1 s3cret1",
        "CMD /authme:changepassword s3cret2 s3cret3",
        "cdm login s3cret4",
        "login s3cret5",
        "set on_join login s3cret6",
        "set",
        "set on_join",
        "cmd list",
    )

    for order in orders:
        network.owner.whisper("Hodman", order)
        stranger.whisper("Hodman", order)
        bot.chat.type_in(order)
        network.wait(0.5)
        network.server.announce({"text": f"Your password is {PASSWORD}."})
        network.wait(4)
    network.player.kick(f"Server closed while checking {PASSWORD}")
    network.wait(1)
    recorder.finish()

    assert "register s3cret1 s3cret1" in network.commands and "Sent /register." in typed
    replies = [line.text for line in network.owner.heard if "Sent" in line.text or line.kind == "whisper"]
    stored = network.database._connection.iterdump()
    recording = gzip.decompress(file.getvalue()).decode(errors="replace")
    assert "system_chat" in recording and "Your password is ***." in "".join(typed)
    for text in (caplog.text, *typed, *replies, *stored, recording):
        assert "s3cret" not in text and "tr0ub4dor" not in text
