"""The sizes are those of the game's Shulker and WorldBorder classes."""

import pytest

from hodman_protocol import messages as m
from hodman_protocol.geometry import Face, Vec3
from tests.support.stage import Stage


@pytest.fixture
def stage():
    return Stage()


@pytest.mark.parametrize(
    ("attached", "peek", "box"),
    [
        (Face.DOWN, 0, (3, 64, 0, 4, 65, 1)),
        (Face.DOWN, 30, (3, 64, 0, 4, 65.206, 1)),
        (Face.EAST, 100, (2, 64, 0, 4, 65, 1)),
    ],
)
def test_a_shulkers_lid_opens_away_from_its_wall(stage, attached, peek, box):
    bot, shulker = stage.join(), stage.server.spawn_mob("shulker", Vec3(3.5, 64, 0.5))
    stage.wait(0.5)
    stage.server.player("Hodman").send(m.ShulkerMoved(shulker.entity_id, attached, peek))
    stage.wait(0.5)
    assert bot.world.barriers((0, 60, -5, 9, 70, 5)) == [pytest.approx(box, abs=0.001)]
    shulker.remove()
    stage.wait(0.5)
    assert bot.world.barriers((0, 60, -5, 9, 70, 5)) == []


def test_a_moving_border_is_followed(stage):
    bot = stage.join()
    stage.server.player("Hodman").send(m.WorldBorder((10.0, 0.0), 100, 60, ticks=200))
    sides = []
    for _ in range(3):
        stage.wait(5)
        (wall,) = bot.world.barriers((0, 64, 0, 90, 66, 1))
        sides.append(wall[0])
    assert sides == [50, 40, 40]
