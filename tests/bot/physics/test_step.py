"""The figures are the game's published ones: speeds in blocks a second, heights in blocks."""

from random import Random

import pytest

from hodman.physics import Keys, Motion, bounds_at, is_free, step
from hodman_protocol.geometry import Vec3
from tests.support.walker import fill, flat_world, put

START = Motion(Vec3(0.5, 64, 0.5), Vec3(0, -0.0784, 0), on_ground=True)


def trace(world, keys, ticks, motion=START):
    return [motion := step(world, motion, keys) for _ in range(ticks)]


@pytest.mark.parametrize(
    ("keys", "speed"), [(Keys(x=1), 4.317), (Keys(x=1, sprint=True), 5.612), (Keys(x=1, sneak=True), 1.295)]
)
def test_top_speeds_on_foot(keys, speed):
    *_, before, last = trace(flat_world(), keys, 30)
    assert (last.position.x - before.position.x) * 20 == pytest.approx(speed, abs=0.001)


@pytest.mark.parametrize(
    ("keys", "speed"), [(Keys(x=1), 10.89), (Keys(x=1, sprint=True), 21.78), (Keys(lift=1), 7.5)]
)
def test_top_speeds_in_flight(keys, speed):
    *_, before, last = trace(flat_world(6), keys, 90, Motion(Vec3(-40, 80, 0), flying=True))
    assert last.position.distance_to(before.position) * 20 == pytest.approx(speed, abs=0.01)


def test_a_jump_peaks_at_a_block_and_a_quarter():
    assert max(each.position.y for each in trace(flat_world(), Keys(jump=True), 11)) == pytest.approx(
        65.2522, abs=1e-4
    )


def test_a_fence_is_too_high_to_jump():
    world = flat_world()
    fill(world, (2, 64, -1), (2, 64, 1), "oak_fence[north=true,south=true]")
    assert trace(world, Keys(x=1, jump=True), 60)[-1].position.x == pytest.approx(2.375 - 0.3)


def test_an_unloaded_chunk_is_a_wall():
    assert trace(flat_world(0), Keys(x=1), 100)[-1].position.x == pytest.approx(15.7)


def test_a_body_can_walk_out_of_a_block_that_appeared_in_it():
    world = flat_world()
    put(world, (0, 64, 0), "stone")
    assert trace(world, Keys(x=1), 20)[-1].position.x > 3


@pytest.mark.parametrize("seed", range(4))
def test_random_keys_never_end_inside_a_block(seed):
    random, world, motion = Random(seed), flat_world(1), START._replace(position=Vec3(0.5, 68, 0.5))
    blocks = [
        "stone",
        "oak_stairs",
        "stone_slab",
        "cobblestone_wall",
        "anvil",
        "bamboo",
        "ladder",
        "water",
        "hopper",
    ]
    for _ in range(150):
        put(
            world,
            (random.randint(-5, 5), random.randint(64, 66), random.randint(-5, 5)),
            random.choice(blocks),
        )
    for _ in range(80):
        x, z = (random.uniform(-1, 1) - part / 8 for part in motion.position[::2])
        for motion in trace(world, Keys(x, z, *(random.random() < 0.3 for _ in range(3))), 6, motion):  # noqa: B020
            assert is_free(world, bounds_at(motion.position, 1.5 if motion.crouched else 1.8))


@pytest.mark.parametrize(("wall", "pull"), [("stone", 0.014), ("ice", 0), ("air", 0)])
def test_water_that_falls_along_a_wall_pulls_down(wall, pull):
    world = flat_world()
    fill(world, (0, 64, 0), (0, 75, 0), "water[level=8]")
    fill(world, (1, 64, 0), (1, 75, 0), wall)
    assert step(world, Motion(Vec3(0.5, 70, 0.5)), Keys()).position.y == pytest.approx(70 - pull)


def test_a_current_takes_hold_in_the_move_that_enters_it():
    world = flat_world()
    for x in range(3):
        put(world, (x - 1, 64, 0), f"water[level={x + 1}]")
    after = step(world, Motion(Vec3(0.5, 64.8, 0.5), Vec3(0, -0.7, 0)), Keys())
    assert after.velocity.x == pytest.approx(0.014 * 0.91)
