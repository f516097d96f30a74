"""Awkward shapes in survival: every run ends exact, with no scaffolding left and the bot outside, unhurt."""

from random import Random

import pytest

from hodman_features.practice import Faults
from hodman_protocol.geometry import BlockPos, Box
from tests.support.survival_job import ORIGIN, SurvivalJob, tower


def test_a_sealed_hall_of_two_floors_keeps_neither_the_bot_nor_its_scaffolding():
    hall = tower(9, 9, "stone") | {(x, 4, z): "stone" for x in range(9) for z in range(9)}
    job = SurvivalJob(hall | {(4, 1, 4): "stone", (4, 6, 4): "stone"})
    assert job.build().startswith("Done")
    job.assert_exact()


def test_a_tower_is_cleared_from_its_top():
    job = SurvivalJob({(0, 0, 0): "stone", (2, 7, 2): "stone"})
    before = job.world.snapshot()
    job.world.fill(Box(ORIGIN.offset(1, 0, 0), ORIGIN.offset(2, 6, 1)), "cobblestone")
    job.tell("set obstacles clear", "build")
    assert job.build("yes").startswith("Done")
    assert job.world.changed_since(before).keys() == {ORIGIN, ORIGIN.offset(2, 7, 2)}


def sculpture(random):
    """Boxes and beams, some of which hang in the air."""
    blocks = {BlockPos(0, 0, 0): "stone"}
    for _ in range(random.randint(3, 5)):
        low = BlockPos(random.randrange(7), random.randrange(7), random.randrange(7))
        size = [random.choice((1, 1, 2, 4)) for _ in range(3)]
        block = random.choice(["stone", "oak_log[axis=x]", "stone_slab[type=top]", "glass"])
        blocks |= dict.fromkeys(Box.sized(low, size), block)
    return blocks


def rooms(random):
    """Closed rooms that may cut through each other, and a few odd blocks."""
    blocks = {BlockPos(0, 0, 0): "stone"}
    for _ in range(random.randint(1, 2)):
        low = BlockPos(random.randrange(4), random.choice((0, 0, 2, 4)), random.randrange(4))
        box = Box.sized(low, (random.randint(3, 6), random.randint(4, 7), random.randint(3, 6)))
        block = random.choice(["stone", "oak_log[axis=z]", "glass"])
        blocks |= {cell: block for cell in box if cell not in box.grown(-1)}
    for _ in range(3):
        odd = random.choice(["bricks", "stone_slab[type=bottom]", "oak_stairs[facing=east]", "oak_fence"])
        blocks[BlockPos(random.randrange(8), random.randrange(9), random.randrange(8))] = odd
    return blocks


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("shape", [sculpture, rooms])
def test_random_shapes_are_finished_on_a_faulty_server(shape, seed):
    random = Random(seed)
    job = SurvivalJob(
        shape(random), latency=random.choice((0.005, 0.05, 0.12)), jitter=0.02, seed=seed, dirt=128
    )
    job.ask("build")
    faults = Faults(refusals=0.02, dropped_clicks=0.02, lost_acks=0.05, lag_spikes=0.01, disconnects=0.01)
    job.server.change_rules(faults=faults)
    assert job.finish(timeout=900).startswith("Done")
    job.assert_exact()
