"""An idle bot in the water."""

from hodman import BlockPos, Vec3
from hodman_features.practice import Rules
from hodman_protocol.geometry import Box
from hodman_protocol.messages import GameMode
from tests.support.talk import Talk


def at_sea(*fills):
    talk = Talk(rules=Rules(game_mode=GameMode.SURVIVAL, view_distance=3))
    for low, high, block in (((3, 56, -20), (40, 63, 20), "water"), *fills):
        talk.world.fill(Box(BlockPos(*low), BlockPos(*high)), block)
    talk.wait(4)
    return talk, talk.server.players["Hodman"]


def test_it_swims_ashore_from_the_sea_bed():
    talk, player = at_sea()
    player.teleport(Vec3(12.5, 56, 0.5))
    talk.wait(30)
    assert player.position.y == 64
    assert talk.server.log.of("damage") == []


def test_under_ice_it_makes_for_the_hole():
    talk, player = at_sea(((3, 63, -20), (40, 63, 20), "ice"), ((20, 63, 4), (20, 63, 4), "water"))
    player.teleport(Vec3(12.5, 58, 0.5))
    talk.wait(40)
    assert player.position.y == 64
    assert talk.server.log.of("damage") == talk.server.log.breaks == []


def test_under_ice_with_no_hole_it_breaks_one():
    talk, player = at_sea(((3, 63, -20), (40, 63, 20), "ice"))
    player.give("iron_pickaxe", 1)
    player.teleport(Vec3(20.5, 58, 0.5))
    talk.wait(40)
    assert player.position.y == 64
    assert [entry.block.name for entry in talk.server.log.breaks] == ["ice"]
    assert talk.server.log.of("damage") == []
