import pytest

from hodman import Vec3
from hodman_features.practice import Rules
from hodman_features.render import Effects
from hodman_protocol.geometry import Look
from tests.support.screens import FakeScreen
from tests.support.talk import Talk


def as_operator(version="1.21.11"):
    return Talk(features=[Effects], version=version, rules=Rules(ops=("Hodman",), view_distance=2))


def with_screen():
    talk = Talk(features=[Effects], rules=Rules(view_distance=2))
    talk.screen = FakeScreen("Owner", talk.owner.position)
    talk.bot.feature(Effects).attach(talk.screen)
    return talk


@pytest.mark.parametrize("version", ["1.20.1", "1.20.6", "1.21.11", "26.2"])
def test_an_operator_draws_by_command_for_those_near_and_says_what_that_costs(version):
    talk = as_operator(version)
    far = talk.server.add_visitor("Far", Vec3(30.5, 110, 30.5))

    assert "40 /particle commands a second" in talk.ask("effect halo")
    talk.owner.shown.clear()
    talk.wait(5)

    assert 150 <= len(talk.owner.shown) <= 200 and not far.shown
    for particle in talk.owner.shown:
        assert particle.position.distance_to(talk.owner.position.offset(0, 2.35, 0)) == pytest.approx(
            0.4, abs=0.02
        )
    assert not talk.server.log.of("command failed") and not talk.server.log.kicks


def test_without_a_sink_it_says_why():
    reply = Talk(features=[Effects]).ask("effect crown")

    assert "may not use /particle" in reply and "--relay" in reply


def test_commands_can_be_forbidden():
    talk = as_operator()
    talk.tell("effect crown", "set commands off")
    talk.wait(1)
    talk.owner.shown.clear()

    talk.wait(2)

    assert not talk.owner.shown


def test_effects_go_when_their_wearer_leaves():
    talk = with_screen()
    guest = talk.server.add_visitor("Guest")
    talk.wait(0.5)
    talk.tell("effect wings guest", "effect crown Guest", "effect halo")
    assert talk.ask("effects").endswith("Worn: wings on Guest, crown on Guest, halo on Owner.")

    guest.leave()
    talk.wait(0.5)

    assert talk.bot.feature(Effects).loop.size() == 1
    assert talk.ask("effect off") == "Took off 1 effect."


@pytest.mark.parametrize(("yaw", "behind"), [(0, (0, -1)), (90, (1, 0)), (180, (0, 1))])
def test_wings_are_on_the_back(yaw, behind):
    talk = with_screen()
    guest = talk.server.add_visitor("Guest", Vec3(4.5, 64, 4.5))
    guest.turn(Look(yaw, 0))
    talk.wait(0.5)

    talk.ask("effect wings Guest")
    talk.wait(1)

    offsets = [(each.position.x - 4.5, each.position.z - 4.5) for each in talk.screen.take()]
    assert offsets and all(dx * behind[0] + dz * behind[1] > 0.2 for dx, dz in offsets)


def test_a_trail_lies_where_the_wearer_walked():
    talk = with_screen()
    talk.ask("effect trail")
    talk.screen.take()

    for step in range(20):
        talk.screen.position = Vec3(-2.5 + step * 0.5, 64, -2.5)
        talk.wait(0.05)

    xs = sorted(each.position.x for each in talk.screen.take())
    assert xs[-1] == pytest.approx(7) and len(xs) > 30
