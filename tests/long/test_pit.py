"""Pits in ground that the game generated, dug on foot."""

import pytest

from hodman_protocol.geometry import BlockPos, Box
from tests.support.quarry import Quarry

# The save has no water there, so a pocket of it is put across the east side.
SPRING = (Box(BlockPos(1063, 56, 312), BlockPos(1069, 57, 315)), "water")
ROCK = (Box(BlockPos(1050, 54, 300), BlockPos(1067, 63, 317)), "stone")
SKY = (Box(BlockPos(1050, 64, 300), BlockPos(1067, 110, 317)), "air")


@pytest.mark.parametrize(
    ("save", "top", "side", "depth", "fills"),
    [
        pytest.param("cold-coast", BlockPos(1051, 67, 301), 16, 24, [SPRING], id="lava lake and cave"),
        pytest.param("cold-coast", BlockPos(1051, 63, 301), 16, 8, [ROCK, SKY], id="solid stone"),
        pytest.param("forest-river", BlockPos(22, 64, 28), 8, 7, [], id="river bank"),
    ],
)
def test_a_pit_is_dug_with_every_drop_accounted_for(save, top, side, depth, fills):
    quarry = Quarry(save, top, side, depth, fills)
    ending = quarry.dig(timeout=quarry.pit.volume + 900)
    print(quarry.describe())
    assert ending.startswith("Done"), ending
    assert quarry.left_standing() == {}
    assert quarry.harm().as_json() == {"deaths": 0, "items_lost": 0, "changed_outside": 0}
    assert quarry.unaccounted() == {}
    # It ends on the floor, with what it had kept to climb on and the pillars that it took down.
    assert quarry.carried_spoil() <= quarry.server.log.count("break") / 20
