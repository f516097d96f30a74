import numpy as np
import pytest

from hodman import BlockPos, BlockState, Box
from hodman.world import World, block_light, dark_floors, sky_light
from hodman.world.sky import Sky
from hodman_features.practice import Rules
from hodman_features.practice.rules import light as servers
from hodman_protocol.messages import ChunkData
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST
from tests.support.real_ground import as_saved, saved
from tests.support.stage import Stage

# The chunks whose neighbours are all finished, from the bedrock to above the trees.
INNER = Box(BlockPos(16, -64, 16), BlockPos(47, 111, 47))


def mirror_of(name):
    ground, world = as_saved(name), World(registry_for(NEWEST))
    for chunk in Box(BlockPos(0, 0, 0), BlockPos(63, 0, 63)).chunks():
        world.load_chunk(ChunkData(chunk, ground.packed_column(chunk)))
    return world


def stored_sections(name, kind):
    for chunk in INNER.chunks():
        for y in range(INNER.low.y >> 4, (INNER.high.y >> 4) + 1):
            if (levels := saved(name).chunk(chunk).light(kind, y)) is not None:
                yield Box.sized(BlockPos(chunk.x * 16, y * 16, chunk.z * 16), (16, 16, 16)), levels


@pytest.mark.parametrize("name", ["forest-river", "snowy-plains"])
@pytest.mark.parametrize(("kind", "compute"), [("sky", sky_light), ("block", block_light)])
def test_light_is_what_the_game_stored(name, kind, compute):
    ours = compute(mirror_of(name), INNER)
    sections = list(stored_sections(name, kind))
    wrong = sum(np.count_nonzero(ours[INNER.slices_of(box)] != levels) for box, levels in sections)

    assert any(((levels > 0) & (levels < 15)).any() for _, levels in sections)
    assert wrong == 0


@pytest.mark.parametrize(("kind", "compute"), [("sky", servers.sky_light), ("block", servers.block_light)])
def test_the_practice_servers_light_is_what_the_game_stored(kind, compute):
    ground = as_saved("forest-river")
    partly_lit = [
        (box.low.offset(x, y, z), levels[y, z, x])
        for box, levels in stored_sections("forest-river", kind)
        for y, z, x in np.argwhere((levels > 0) & (levels < 15)).tolist()
    ]
    sample = partly_lit[:: len(partly_lit) // 60]

    assert [compute(ground, cell) for cell, _ in sample] == [level for _, level in sample]


def room(world, roof):
    for cell in Box(BlockPos(0, 64, 0), BlockPos(6, 67, 6)):
        if cell.y == 67 or {cell.x, cell.z} & {0, 6}:
            world.set_block(cell, BlockState.parse(roof if cell.y == 67 else "stone"))


@pytest.mark.parametrize(
    ("roof", "sky"),
    [("oak_slab", 0), ("oak_stairs", 0), ("glass", 15), ("oak_leaves", 11), ("tinted_glass", 0)],
)
def test_what_a_roof_lets_through(roof, sky):
    world = World.flat(registry_for(NEWEST))
    room(world, roof)

    assert world.light_at(BlockPos(3, 64, 3)).sky == sky


def test_a_torch_leaves_no_dark_floor_in_its_room_and_a_carpet_is_none():
    world, inside = World.flat(registry_for(NEWEST)), Box(BlockPos(1, 64, 1), BlockPos(5, 66, 5))
    room(world, "stone")

    def count():
        steps = dark_floors(world, inside)
        with pytest.raises(StopIteration) as end:
            while True:
                next(steps)
        return len(end.value.value)

    world.set_block(BlockPos(2, 64, 2), BlockState("red_carpet"))
    world.set_block(BlockPos(-1, 64, 3), BlockState("glowstone"))
    assert count() == 24
    world.set_block(BlockPos(1, 64, 1), BlockState("torch"))
    assert count() == 0


def test_night_is_when_the_undead_stop_burning():
    nights = [time for time in range(24_000) if Sky(time).is_night]

    assert nights[0] == pytest.approx(12_542, abs=3)
    assert nights[-1] == pytest.approx(23_460, abs=3)
    assert Sky(6000, rain=1, thunder=1).is_night
    assert not Sky(6000, rain=1).is_night


@pytest.mark.parametrize("version", ["1.20.1", "1.21.11", "26.2"])
def test_the_bot_follows_the_servers_clock(version):
    stage = Stage(version, rules=Rules(mobs=True, spawning=False, day_time=12_400, view_distance=2))
    sky = stage.join().world.sky
    assert not sky.is_night

    stage.wait(8)

    assert sky.is_night
    assert 0 <= stage.server.time_of_day - sky.time_of_day <= 20
    assert stage.join("Other").world.light_at(BlockPos(0, 64, 0)) == (15, 0)
