"""The stick, through the proxy and the relay."""

import pytest

from hodman_features.holograms import Holograms
from hodman_features.jobs import Jobs
from hodman_features.practice import Rules
from hodman_features.render import Effects
from hodman_protocol import messages as m
from hodman_protocol.geometry import BlockPos, Face, Look, Vec3
from hodman_protocol.items import ItemStack
from tests.support.proxied import Proxied

TOP = Vec3(0.5, 1.0, 0.5)


def in_the_air(sequence=1):
    return (m.UseItem(sequence, Look(0, 0)),)


def on_block(x, y, z, sequence=1):
    """All that the game sends for one right click with an item that does nothing."""
    block = BlockPos(x, y, z)
    return (
        m.UseItemOn(block, Face.UP, TOP, sequence),
        m.UseItem(sequence + 1, Look(0, 0)),
        m.UseItemOn(block, Face.UP, TOP, sequence + 2, m.Hand.OFF),
    )


@pytest.fixture(params=["attach", "join_relay"])
def game(request):
    scene = Proxied(rules=Rules(view_distance=2))
    scene.tell("load wall", "at 6 64 6")
    game = getattr(scene, request.param)()
    game.send(m.SetCreativeSlot(38, ItemStack("stick")), m.SelectSlot(2))
    return game


def selection(game):
    return game.scene.bot.feature(Jobs).selections.current


def clicks_passed_on(game):
    log = game.scene.server.log
    return len(log.uses) + len(log.refusals)


def test_two_clicks_move_the_build_and_one_in_the_air_turns_it(game):
    game.send(*on_block(1, 63, 1))
    assert "Anchor at 1 63 1" in game.lines[-1]
    game.send(*on_block(3, 63, -1, sequence=4))
    assert (selection(game).box.low, selection(game).box.size) == (BlockPos(8, 64, 4), (8, 4, 3))

    game.send(*in_the_air(7))

    assert selection(game).box.size == (3, 4, 8)
    assert game.fields_of("acknowledge_player_digging")[-1]["sequenceId"] == 7
    assert not clicks_passed_on(game)


def test_a_held_button_counts_once(game):
    for sequence in range(1, 4):
        game.link.send(*in_the_air(sequence))
        game.scene.wait(0.2)
    assert sum("Turned" in line for line in game.lines) == 1


def test_a_sneaking_click_clears_the_anchor(game):
    game.send(*on_block(1, 63, 1))
    game.send(m.Input(sneak=True), *on_block(2, 63, 1), m.Input())
    assert "Anchor cleared" in game.lines[-1]
    game.send(*on_block(3, 63, 1))
    assert selection(game).box.low == BlockPos(6, 64, 6)


def test_it_is_only_a_stick_far_from_the_build_and_other_items_are_never_the_wand(game):
    game.send(m.SelectSlot(3), *on_block(1, 63, 1))
    passed = clicks_passed_on(game)
    game.say("!at 140 64 0")
    game.send(m.SelectSlot(2), *on_block(2, 63, 1))

    assert 0 < passed < clicks_passed_on(game)
    assert not any("Anchor" in line for line in game.lines)


@pytest.mark.parametrize("way_in", ["attach", "join_relay"])
def test_the_hologram_follows_the_wand_and_comes_back_after_a_death(way_in):
    scene = Proxied(rules=Rules(view_distance=2), features=[Effects, Holograms])
    scene.tell("load wall", "at 6 64 6")
    game = getattr(scene, way_in)()

    def southern_edge():
        game.packets.clear()
        scene.wait(1.5)
        return round(max(each["z"] for each in game.fields_of("world_particles")))

    assert southern_edge() == 9
    game.send(m.SetCreativeSlot(36, ItemStack("stick")), *on_block(0, 63, 0))
    game.send(*on_block(0, 63, 3))
    assert southern_edge() == 12
    scene.server.player(game.bot.me.name).kill()
    scene.wait(3)
    assert southern_edge() == 12


@pytest.mark.parametrize(("commands", "is_shown"), [(("build", "cancel"), True), (("hide",), False)])
def test_moving_a_build_brings_back_a_hologram_that_was_not_hidden_on_purpose(commands, is_shown):
    scene = Proxied(rules=Rules(view_distance=2), features=(Effects, Holograms))
    game = scene.join_relay()
    scene.tell("load wall", "at 6 64 6", *commands, "move 2 south")
    game.packets.clear()
    scene.wait(3)

    assert bool(game.fields_of("world_particles")) == is_shown
