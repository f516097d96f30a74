"""Swimming under water, on the strict practice server."""

import math

import pytest

from hodman import BlockPos, NoPath
from hodman.paths import Near, air_for
from hodman.runtime import Phase
from tests.bot.legs.test_whole_keys import VERSIONS, Walk, without_excuses  # noqa: F401

SEA = ((3, 54, -6), (16, 63, 6), "water")


def dive(walk, goal):
    """The air that the path was reckoned to take."""

    async def go(body):
        path = await body.legs.find_path(goal, dives=True)
        air = air_for(walk.bot.world, path.points)
        journey = body.legs.follow(path)
        await body.legs.finish(journey)
        assert journey.failure is None
        await walk.bot.sleep(1)
        return air, walk.player.position, walk.player.vitals.breath

    return walk.stage.drive(walk.bot, go)


@pytest.mark.usefixtures("without_excuses")
@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("goal", [(9, 54, 2), (9, 58, 2)], ids=["to the bed", "half way down"])
def test_it_dives_and_keeps_its_depth_by_whole_keys(version, goal):
    walk = Walk([SEA], version)
    _, feet, _ = dive(walk, Near(BlockPos(*goal)))
    assert math.dist(feet, BlockPos(*goal).floor_centre) < 0.4
    assert walk.setbacks == []


def test_a_swim_under_a_wall_takes_no_more_air_than_was_reckoned():
    walk = Walk([SEA, ((6, 57, -30), (9, 70, 30), "stone")])
    walk.stage.wait(2)
    lowest = []
    walk.bot.runtime.every_tick(
        Phase.TICK_END, lambda: lowest.append((walk.player.vitals.breath, walk.bot.me.air))
    )
    air, feet, _ = dive(walk, Near(BlockPos(11, 63, 0)))
    used = 300 - min(server for server, _ in lowest)
    assert feet.x > 10
    assert 0.7 * air < used <= air
    assert abs(min(own for _, own in lowest) - (300 - used)) <= 5


def test_a_plain_walk_does_not_dive_under_a_wall():
    walk = Walk([SEA, ((6, 57, -50), (9, 70, 50), "stone")])
    with pytest.raises(NoPath):
        walk.to(11, 63, 0)


def test_it_goes_in_and_out_by_a_door_under_water():
    door = "oak_door[facing=east,half={}]"
    room = [((8, 54, -2), (12, 57, 2), "stone"), ((9, 54, -1), (11, 56, 1), "air")]
    leaves = [((8, y, 0), (8, y, 0), door.format(half)) for y, half in ((54, "lower"), (55, "upper"))]
    walk = Walk([SEA, *room, *leaves])
    walk.to(11, 54, 0)
    walk.to(0, 64, 0)
    assert walk.stage.world.block_at(BlockPos(8, 54, 0))["open"] == "false"
    assert walk.stage.world.block_at(BlockPos(9, 54, 0)).is_air
    assert walk.setbacks == walk.server.log.of("damage") == []


@pytest.mark.parametrize("block", ["stone", "oak_fence"])
def test_it_ducks_under_a_deck_that_leaves_room_for_its_head_alone(block):
    walk = Walk(
        [
            SEA,
            ((7, 64, -50), (9, 70, 50), "stone"),
            ((7, 64, 0), (9, 64, 0), "air"),
            ((7, 65, 0), (9, 65, 0), block),
        ]
    )
    walk.to(18, 64, 0)
    assert walk.setbacks == []
