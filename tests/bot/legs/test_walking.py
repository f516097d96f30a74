import math
from itertools import product
from random import Random

import pytest

from hodman.paths import Near, NoPath, Path, body_cells
from hodman.paths.checks import can_cut_across
from hodman.physics import bounds_at, is_free
from hodman.runtime import Phase
from hodman_protocol.geometry import BlockPos, ChunkPos, Look, Vec3
from hodman_protocol.messages import ChunkData, Input, Move, Teleport
from hodman_protocol.wire.palettes import PackedSection
from tests.support.walker import Walker, fill, flat_world, put


@pytest.fixture
def world():
    return flat_world()


def corridor(world, length=12):
    """One block wide, along z=0, closed at both ends and too high to jump out of."""
    fill(world, (-1, 64, -1), (length + 1, 72, 1), "stone")
    fill(world, (0, 64, 0), (length, 71, 0), "air")


def touched(walker):
    return {cell for feet in walker.trail for cell in body_cells(feet)}


def test_sprints_a_straight_at_the_games_speed(world):
    walker = Walker(world)
    ticks = walker.walk_to(30, 64, 0)
    assert 30 / 0.2807 <= ticks <= 30 / 0.2807 + 12
    assert walker.me.position.distance_to(Vec3(30.5, 64, 0.5)) < 0.1


def test_does_not_sprint_when_hungry(world):
    walker = Walker(world)
    walker.me.food = 6
    assert walker.walk_to(20, 64, 0) >= 20 / 0.216
    assert not any(message.sprint for message in walker.sent if isinstance(message, Input))


def test_at_rest_sends_only_the_reminder_each_second(world):
    walker = Walker(world)
    walker.tick(5)
    walker.sent.clear()
    walker.tick(100)
    assert walker.sent == [Move(Vec3(0.5, 64, 0.5), None, True)] * 5


def test_falls_when_the_floor_goes(world):
    walker = Walker(world)
    walker.tick(10)
    fill(world, (0, 62, 0), (0, 63, 0), "air")
    walker.tick(20)
    assert walker.me.position.y == 62


@pytest.mark.parametrize(
    "block", ["oak_stairs[facing=east]", "stone_slab[type=bottom]", "white_carpet", "snow[layers=4]"]
)
def test_steps_over_low_blocks_without_jumping(world, block):
    corridor(world)
    put(world, (4, 64, 0), block)
    walker = Walker(world)
    walker.walk_to(8, 64, 0)
    assert not any(message.jump for message in walker.sent if isinstance(message, Input))


def test_jumps_up_single_blocks_and_drops_three(world):
    corridor(world)
    for height in range(3):
        fill(world, (3 + height, 64, 0), (3 + height, 64 + height, 0), "stone")
    walker = Walker(world)
    walker.walk_to(8, 64, 0)
    assert walker.longest_fall == pytest.approx(3)


@pytest.mark.parametrize("block", ["oak_fence", "lava", "fire", "cactus", "magma_block", "iron_bars"])
def test_will_not_cross(world, block):
    corridor(world)
    fill(world, (4, 64, 0), (4, 64 + (block == "iron_bars"), 0), block)
    with pytest.raises(NoPath):
        Walker(world).walk_to(8, 64, 0)


def test_a_reversible_path_does_not_go_into_a_pit(world):
    fill(world, (3, 62, 0), (3, 63, 0), "air")
    walker, pit = Walker(world), Near(BlockPos(3, 62, 0))
    assert walker.run(walker.legs.find_path(pit)).complete
    assert walker.run(walker.legs.find_path(pit, reversible=True)) is None


def test_will_not_drop_four(world):
    fill(world, (0, 64, 0), (0, 67, 0), "stone")
    with pytest.raises(NoPath):
        Walker(world, Vec3(0.5, 68, 0.5)).walk_to(5, 64, 0)


def test_goes_round_lava(world):
    fill(world, (7, 63, -6), (7, 63, 5), "lava")
    walker = Walker(world)
    walker.walk_to(10, 64, 0)
    assert {world.block_at(feet.offset(0, -0.1, 0).block).name for feet in walker.trail} == {"stone"}


@pytest.mark.parametrize(
    ("height", "block"),
    [
        (64, "fire"),
        (64, "cobweb"),
        (64, "stone"),
        (63, "magma_block"),
        (63, "lava"),
        (63, "cauldron"),
        (63, "composter"),
    ],
)
def test_gets_out_of_a_cell_where_it_should_not_be(world, height, block):
    walker = Walker(world)
    put(world, (0, height, 0), block)
    walker.tick(10)
    walker.walk_to(4, 64, 0)


def test_steps_down_from_a_planter_over_its_trapdoors(world):
    put(world, (0, 64, 0), "coarse_dirt")
    for cell, facing in [
        ((1, 64, 0), "east"),
        ((-1, 64, 0), "west"),
        ((0, 64, 1), "south"),
        ((0, 64, -1), "north"),
    ]:
        put(world, cell, f"oak_trapdoor[facing={facing},open=true]")
    Walker(world, Vec3(0.5, 65, 0.5)).walk_to(1, 64, 3)


def test_walks_over_hoppers(world):
    corridor(world)
    fill(world, (2, 63, 0), (6, 63, 0), "hopper")
    Walker(world).walk_to(8, 64, 0)


def test_crosses_a_bed_of_magma_that_it_starts_on(world):
    fill(world, (-2, 63, -2), (2, 63, 2), "magma_block")
    Walker(world).walk_to(8, 64, 0)


@pytest.mark.parametrize("level", [63, 64])
def test_crosses_farmland_and_never_falls_half_a_block_on_to_it(world, level):
    corridor(world)
    fill(world, (3, level, 0), (6, level, 0), "farmland")
    walker = Walker(world)
    walker.walk_to(5, level, 0)
    assert walker.longest_fall <= 0.5
    walker.walk_to(9, 64, 0)


@pytest.mark.parametrize("ledge", ["stone", "stone_slab"])
def test_will_not_drop_on_to_farmland(world, ledge):
    corridor(world)
    put(world, (0, 64, 0), ledge)
    fill(world, (1, 63, 0), (3, 63, 0), "farmland")
    with pytest.raises(NoPath):
        Walker(world, Vec3(0.5, 65, 0.5)).walk_to(8, 64, 0)


def test_will_not_jump_from_farmland(world):
    corridor(world)
    fill(world, (1, 63, 0), (3, 63, 0), "farmland")
    put(world, (4, 64, 0), "stone")
    with pytest.raises(NoPath):
        Walker(world).walk_to(8, 64, 0)


def test_leaves_farmland_that_it_starts_on(world):
    fill(world, (-2, 63, -2), (2, 63, 2), "farmland")
    Walker(world).walk_to(8, 64, 0)


def test_climbs_a_ladder_and_comes_down_it(world):
    fill(world, (4, 64, -1), (6, 71, 1), "stone")
    fill(world, (3, 64, 0), (3, 71, 0), "ladder[facing=west]")
    walker = Walker(world)
    walker.walk_to(5, 72, 0)
    walker.walk_to(0, 64, 0)
    drops = [before.y - after.y for before, after in zip(walker.trail, walker.trail[1:], strict=False)]
    assert max(drops) < 0.7


def test_swims_a_river_and_gets_out(world):
    fill(world, (3, 59, -32), (9, 63, 47), "water")
    walker = Walker(world)
    walker.walk_to(12, 64, 0)
    assert min(feet.y for feet in walker.trail) > 62.3


def test_comes_up_from_under_water(world):
    fill(world, (-3, 57, -3), (3, 63, 3), "water")
    Walker(world, Vec3(0.5, 57, 0.5)).walk_to(8, 64, 0)


@pytest.mark.parametrize("creative", [False, True])
@pytest.mark.parametrize("facing", ["east", "west", "north"])
def test_opens_a_door_and_a_gate_and_shuts_them(world, facing, creative):
    corridor(world)
    fill(world, (0, 66, 0), (12, 66, 0), "stone")
    swung = str(facing == "north").lower()
    put(world, (3, 64, 0), f"oak_door[facing={facing},half=lower,open={swung}]")
    put(world, (3, 65, 0), f"oak_door[facing={facing},half=upper,open={swung}]")
    put(world, (7, 64, 0), "oak_fence_gate[facing=east]")
    walker = Walker(world, creative=creative)
    walker.walk_to(8, 64, 0)
    assert walker.used == [(3, 64, 0), (3, 64, 0), (7, 64, 0), (7, 64, 0)]
    walker.walk_to(0, 64, 0)
    assert len(walker.used) == 8


def test_says_which_door_it_has_yet_to_shut(world):
    corridor(world)
    put(world, (3, 64, 0), "oak_door[facing=east,half=lower]")
    put(world, (3, 65, 0), "oak_door[facing=east,half=upper]")
    walker, top, answers = Walker(world), BlockPos(3, 65, 0), set()

    def note():
        answers.add((world.block_at(top)["open"], walker.legs.is_passing_through(top)))

    walker.runtime.every_tick(Phase.TICK_END, note)
    walker.walk_to(8, 64, 0)
    assert ("true", True) in answers
    assert ("true", False) not in answers
    assert not walker.legs.is_passing_through(top)


def test_leaves_an_open_door_open(world):
    corridor(world)
    put(world, (3, 64, 0), "oak_door[facing=east,half=lower,open=true]")
    put(world, (3, 65, 0), "oak_door[facing=east,half=upper,open=true]")
    walker = Walker(world)
    walker.walk_to(8, 64, 0)
    assert not walker.used


def test_an_iron_door_is_a_wall(world):
    corridor(world)
    put(world, (3, 64, 0), "iron_door[facing=east,half=lower]")
    put(world, (3, 65, 0), "iron_door[facing=east,half=upper]")
    with pytest.raises(NoPath):
        Walker(world).walk_to(8, 64, 0)


@pytest.mark.parametrize("floor", ["stone", "packed_ice"])
def test_keeps_to_a_winding_ledge(world, floor):
    for low, high in [((0, 0), (8, 0)), ((8, 0), (8, 3)), ((2, 3), (8, 3)), ((2, 3), (2, 9))]:
        fill(world, (low[0], 79, low[1]), (high[0], 79, high[1]), floor)
    walker = Walker(world, Vec3(0.5, 80, 0.5))
    walker.walk_to(2, 80, 9)
    assert min(feet.y for feet in walker.trail) == 80


def test_leans_over_an_edge_without_falling(world):
    put(world, (0, 79, 0), "stone")
    walker = Walker(world, Vec3(0.5, 80, 0.5))
    walker.tick(3)
    walker.legs.shuffle_to(Vec3(2.5, 80, 0.5), sneak=True)
    walker.tick(60)
    assert 1.2 < walker.me.position.x < 1.3
    assert walker.me.position.y == 80


@pytest.mark.parametrize("creative", [False, True])
def test_goes_round_a_wall_that_appears(world, creative):
    walker = Walker(world, creative=creative)
    walker.clock.callLater(0.3, fill, world, (12, 64, -4), (12, 69, 4), "stone")
    walker.walk_to(20, 64, 0)
    assert all(is_free(world, bounds_at(feet)) for feet in walker.trail)


@pytest.mark.parametrize("creative", [False, True])
def test_carries_on_after_a_set_back_and_a_blow(world, creative):
    walker = Walker(world, creative=creative)

    def set_back():
        walker.me.position, walker.me.velocity = Vec3(1.5, 64, 3.5), Vec3(0, 0, 0)
        walker.inbox.emit(Teleport(1, walker.me.position, Look(0, 0)))

    walker.clock.callLater(0.5, set_back)
    walker.clock.callLater(1.2, setattr, walker.me, "velocity", Vec3(-0.4, 0.4, 0.9))
    walker.walk_to(25, 64, 0)
    assert walker.me.position.block == (25, 64, 0)


@pytest.mark.parametrize("creative", [False, True])
def test_a_long_trip_goes_on_as_chunks_load(world, creative):
    sections = flat_world().section

    column = [PackedSection.of(sections(0, y, 0)) for y in range(world.min_y >> 4, 5)]
    walker = Walker(world, creative=creative)

    def load_ahead():
        for x, z in product(range(3), range(-2, 3)):
            ahead = ChunkPos(walker.me.position.block.chunk.x + x, z)
            if ahead not in world.chunks:
                world.load_chunk(ChunkData(ahead, column))
        assert all(world.is_loaded(cell) for cell in body_cells(walker.me.position))
        walker.clock.callLater(1, load_ahead)

    load_ahead()
    walker.walk_to(200, 64, 0)


def test_gives_up_where_the_chunks_end(world):
    walker = Walker(world)
    with pytest.raises(NoPath):
        walker.walk_to(200, 64, 0)
    assert 40 < walker.me.position.x < 48


def test_flies_at_legal_speeds_without_stopping_at_each_cell(world):
    fill(world, (15, 64, -8), (15, 75, 8), "stone")
    walker = Walker(world, creative=True)
    assert walker.walk_to(30, 70, 0) < 70
    steps = list(zip(walker.trail, walker.trail[1:], strict=False))
    assert max(math.hypot(a.x - b.x, a.z - b.z) for a, b in steps) <= 1.089
    assert max(abs(a.y - b.y) for a, b in steps) <= 0.3751


def test_a_flight_slides_off_an_edge_that_its_line_clips(world):
    put(world, (0, 69, 0), "stone")
    walker = Walker(world, Vec3(0.9, 70, 0.5), creative=True)
    journey = walker.legs.follow(Path.flight([BlockPos(3, 67, 0)]))
    walker.tick(25)
    assert journey.done and journey.failure is None


def test_a_flight_keeps_to_its_cells_ahead(world):
    fill(world, (6, 64, -3), (6, 68, 3), "stone")
    walker = Walker(world, creative=True)

    journey = walker.legs.follow(walker.run(walker.legs.find_path(Near(BlockPos(12, 65, 1)))))
    while not journey.done:
        ahead = journey.cells_ahead
        walker.tick()
        assert ahead.issuperset(body_cells(walker.me.position))


ROUGH = ["stone", "stone", "stone_slab", "stone_slab[type=top]", "oak_stairs[facing=north]", "white_carpet"]
ROUGH += [
    "oak_stairs[facing=east,shape=outer_left]",
    "oak_fence",
    "oak_trapdoor[open=true]",
    "chest",
    "lantern",
]
ROUGH += ["glass_pane", "ladder", "red_bed", "soul_sand", "cauldron", "oak_trapdoor[half=top]", "flower_pot"]


@pytest.mark.slow
@pytest.mark.parametrize("creative", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_every_path_found_in_rubble_can_be_followed(world, seed, creative):

    random = Random(seed)
    for _ in range(300):
        put(
            world,
            (random.randrange(1, 15), 64 + random.choice((0, 0, 1, 1, 2, 3, 4)), random.randrange(1, 15)),
            random.choice(ROUGH),
        )
    walker = Walker(world, creative=creative)
    followed = 0
    for _ in range(25):
        goal = Near(BlockPos(random.randrange(16), random.randrange(64, 68), random.randrange(16)), 1)
        if path := walker.run(walker.legs.find_path(goal)):
            journey = walker.legs.follow(path)
            walker.run(walker.legs.finish(journey))
            assert journey.failure is None, (journey.origin, journey.target, walker.me.position)
            followed += 1
    assert followed >= 3
    assert all(is_free(world, bounds_at(feet, 1.5)) for feet in walker.trail)


@pytest.mark.parametrize("block", ["stone", "packed_ice"])
def test_walks_down_a_narrow_staircase_without_stopping_or_falling(world, block):
    for step in range(21):
        put(world, (step, 90 - step, 0), block)
    walker = Walker(world, Vec3(0.5, 91, 0.5))
    # With a stop on each step it takes 12 ticks.
    assert walker.walk_to(20, 71, 0) <= 20 * 7
    assert all(feet.y >= 91 - feet.x - 0.3 for feet in walker.trail)
    assert walker.me.position.distance_to(Vec3(20.5, 71, 0.5)) < 0.1


def test_does_not_cut_a_corner_over_the_crack_between_two_blocks(world):
    for x, z in ((0, 1), (1, 1), (1, 0)):
        put(world, (x, 80, z), "stone")
    leaning = Vec3(0.5, 81, 0.87)
    # At x 0.68, z 0.69 a body 0.6 wide is over none of the three.
    assert not can_cut_across(world, leaning, Vec3(1.5, 81, -0.13))
    assert can_cut_across(world, leaning, Vec3(1.5, 81, 0.87))


def test_stops_at_the_foot_of_a_ledge_before_farmland(world):
    corridor(world)
    fill(world, (0, 64, 0), (3, 64, 0), "stone")
    fill(world, (5, 63, 0), (7, 63, 0), "farmland")
    walker = Walker(world, Vec3(0.5, 65, 0.5))
    walker.walk_to(9, 64, 0)
    assert next(point for point in walker.trail if point.y <= 64).x < 5
