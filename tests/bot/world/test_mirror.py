import random

import pytest

from hodman import BlockPos, BlocksChanged, BlockState, Box, ChunkDropped, Vec3
from hodman.world import UNKNOWN, World
from hodman_features.practice import Rules
from hodman_protocol.geometry import ChunkPos
from hodman_protocol.messages import Dimension
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST
from tests.support.stage import Stage


@pytest.mark.parametrize("seed", range(4))
def test_boxes_read_as_their_cells_were_set(seed):
    rng, registry = random.Random(seed), registry_for(NEWEST)
    world = World.flat(registry, ground_y=-40, radius=1)
    stone, model = registry.state_id(BlockState("stone")), {}
    for _ in range(500):
        at = BlockPos(rng.randint(-16, 31), rng.randint(-64, -20), rng.randint(-16, 31))
        model[at] = rng.randrange(registry.state_count)
        world.set_state_id(at, model[at])

    def expected(at):
        if not (-16 <= at.x < 32 and -16 <= at.z < 32):
            return UNKNOWN
        return model.get(at, stone if -64 <= at.y < -40 else 0)

    box = Box.between(*(BlockPos(rng.randint(-24, 40), y, rng.randint(-24, 40)) for y in (-70, -25)))
    assert world.read(box).ravel().tolist() == [expected(at) for at in box]
    assert all(world.state_id(*at) == state_id for at, state_id in model.items())


def test_a_sections_palette_keeps_up_with_its_blocks():
    world = World.flat(registry_for(NEWEST))

    for state_id in (7, 9):
        world.set_state_id(BlockPos(1, 70, 1), state_id)
        assert list(world.section_palette(0, 4, 0)) == [0, state_id]


def test_an_unloaded_chunk_is_unknown_and_never_air():
    world = World.flat(registry_for(NEWEST))
    assert world.block_at(BlockPos(0, 100, 0)).is_air

    world.drop_chunk(ChunkPos(0, 0))
    world.set_block(BlockPos(0, 100, 0), BlockState("stone"))

    assert world.block_at(BlockPos(0, 100, 0)) is None


def test_one_event_holds_all_that_a_packet_changed():
    stage = Stage()
    bot, heard = stage.join(), []
    bot.on(BlocksChanged)(heard.append)

    stage.world.fill(Box(BlockPos(1, 64, 1), BlockPos(3, 64, 2)), BlockState("stone"))
    stage.wait(0.5)

    assert [len(event.changes) for event in heard] == [6]
    assert {(change.before.name, change.after.name) for change in heard[0].changes} == {("air", "stone")}


def test_the_height_comes_from_the_server():
    stage = Stage(rules=Rules(dimension=Dimension(kind="tall", min_y=-128, height=512), ground_y=-100))
    stage.world.set_block(BlockPos(2, 380, 2), "gold_block")

    world = stage.join().world

    assert (world.min_y, world.max_y) == (-128, 383)
    assert [world.block_at(BlockPos(2, y, 2)).name for y in (-101, 380)] == ["grass_block", "gold_block"]


def test_players_and_chunks_come_and_go():
    stage = Stage()
    bot, dropped = stage.join(), []
    bot.on(ChunkDropped)(dropped.append)
    guest = stage.server.add_visitor("Guest")
    guest.move(Vec3(5.5, 64, -2.25))
    stage.wait(0.5)
    assert bot.world.player_named("guest").position == pytest.approx((5.5, 64, -2.25), abs=0.01)

    stage.server.players["Hodman"].teleport(Vec3(1000.5, 64, 0.5))
    stage.wait(2)

    assert bot.world.player_named("Guest") is None
    assert "Guest" in bot.world.players.values()
    assert ChunkDropped(ChunkPos(0, 0)) in dropped
    assert bot.world.block_at(BlockPos(0, 63, 0)) is None
