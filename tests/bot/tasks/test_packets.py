import pytest

from hodman import Feature, HodmanError, on_packet
from hodman.testing import Playground
from tests.support.proxied import Proxied

TITLE = {"fadeIn": 1, "stay": 2, "fadeOut": 3}


class Meddler(Feature):
    def start(self):
        self.logins = []

    @on_packet("login")
    def note(self, packet):
        self.logins.append((packet.player, packet.to))

    @on_packet("update_health")
    def flatter(self, packet):
        packet.fields["food"] = 3

    @on_packet("arm_animation", leg="game")
    def keep_still(self, packet):
        packet.drop()

    @on_packet("held_item_slot", leg="relay", to="server")
    def hold_the_last(self, packet):
        packet.fields["slotId"] = 8

    @on_packet("set_title_time", leg="game")
    def linger(self, packet):
        packet.fields["stay"] += 40

    @on_packet("set_title_time")
    def spoil(self, packet):
        if packet.fields["stay"] == 13:
            del packet.fields["fadeIn"]


@pytest.mark.parametrize("version", ["1.20.1", "26.2"])
def test_the_bots_packets_are_read_and_changed_from_the_first(version):
    game = Playground(Meddler, game_version=version, survival=True)

    assert (game.bot.feature(Meddler).logins, game.bot.me.food) == ([("Hodman", "client")], 3)


def test_a_script_drops_what_the_bot_would_send():
    game = Playground()
    game.bot.on_packet("chat_message")(lambda packet: "secret" in packet.fields["message"] and packet.drop())

    for text in ("the secret", "hello"):
        game.bot.chat.say(text)
    game.wait(3)

    assert game.heard == ["hello"]


def test_each_leg_of_the_proxy_and_the_relay_has_its_own_handlers():
    scene, swings = Proxied(features=[Meddler]), []
    scene.bot.on_packet("arm_animation")(swings.append)
    driver, relayed = scene.attach(), scene.join_relay()

    scene.serve("set_title_time", **TITLE)
    driver.bot.send_packet("arm_animation", {"hand": 0})
    for game in (driver, relayed):
        game.bot.send_packet("held_item_slot", {"slotId": 2})
    scene.bot.send_packet("set_title_time", TITLE, leg="game", player="Guest")
    scene.wait(0.5)

    assert driver.fields_of("set_title_time") == [TITLE | {"stay": 42}, TITLE]
    assert relayed.fields_of("set_title_time") == [TITLE]
    assert (swings, scene.player.held_slot, scene.server.player("Guest").held_slot) == ([], 2, 8)


def test_a_spoilt_packet_goes_on_as_it_was(logged_errors):
    scene = Proxied(features=[Meddler])
    game = scene.attach()

    scene.serve("set_title_time", **TITLE | {"stay": 13})

    assert game.fields_of("set_title_time") == [TITLE | {"stay": 53}]
    assert "it needs 'fadeIn'" in logged_errors.take()[0]


def test_mistakes_are_named():
    with pytest.raises(HodmanError, match="Did you mean system_chat"):
        on_packet("sytem_chat")
    with pytest.raises(HodmanError, match="no packet called 'system_chat' goes to the server"):
        Playground().bot.send_packet("system_chat", {})
