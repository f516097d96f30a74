"""The cell over the highest layer reads as air, and nothing can be put there."""

import pytest

from hodman_protocol.geometry import Face
from tests.features.practice.scripted import at

TOP = (1, 255, 0)


@pytest.mark.parametrize(("block", "item"), [("stone", "flint_and_steel"), ("fern", "bone_meal")])
def test_a_tool_does_nothing_above_the_world(scene, block, item):
    scene[TOP], scene.player.flying = block, True
    scene.stand(1.5, 256, 1.5)
    scene.click(TOP, Face.UP, item=item)
    assert scene.refusals == ["no effect"]


@pytest.mark.parametrize("item", ["water_bucket", "shulker_box"])
def test_a_dispenser_sets_nothing_above_the_world(scene, item):
    scene[TOP] = "dispenser[facing=up]"
    scene.world.stock(at(*TOP), {item: 1})
    scene.server.update_block(at(*TOP).step(Face.EAST), "redstone_block")
    scene.tick(6)
    assert scene.server.census() == {item: 1}
