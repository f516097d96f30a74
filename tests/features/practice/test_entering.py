"""What a game needs from a server before it shows a world."""

import pytest

from hodman_protocol import messages as m
from hodman_protocol.items import ItemStack
from tests.features.practice.scripted import Scene, at


@pytest.mark.parametrize("version", ["1.20.1", "1.20.2"])
def test_the_spawn_point_that_ends_the_loading_screen_follows_each_join_and_respawn(version):
    scene = Scene(version, game_mode=Scene.SURVIVAL)
    scene.player.kill()
    scene.send(m.RequestRespawn())

    sent = [each for each in scene.link.received if isinstance(each, m.JoinGame | m.Respawn | m.SpawnPoint)]

    assert list(map(type, sent)) == [m.JoinGame, m.SpawnPoint, m.Respawn, m.SpawnPoint]
    assert sent[-1].position == at(0, 0, 0)


def test_a_respawn_takes_back_the_entities_that_were_shown():
    scene = Scene(game_mode=Scene.SURVIVAL)
    drop = scene.server.drop_item(ItemStack("kelp"), at(5, 0, 5))
    scene.tick(2)
    scene.player.kill()
    scene.send(m.RequestRespawn())

    assert m.EntitiesRemoved((drop.entity_id,)) in scene.link.received
