"""Supports, growth and refusals in survival. test_placing_scenarios.py has the scenes for both modes."""

from hodman_features.practice import Rules
from hodman_protocol.geometry import BlockPos, Box
from tests.support.survival_job import ORIGIN, SurvivalJob


def test_carpet_and_sand_over_air_wait_for_the_owners_support():
    blocks = {(x, 0, z): "sand" if x < 2 else "white_carpet" for x in range(4) for z in range(4)}
    job = SurvivalJob(blocks, origin=ORIGIN.offset(0, 3, 0))
    assert "16 unsupported" in job.build()
    assert job.strays() == {} and job.log.of("fall") == []
    job.give({"cobblestone": 16})
    job.tell("set support cobblestone")
    assert job.build().startswith("Done")
    assert job.unlike() == {}
    assert list(job.strays().values()) == ["cobblestone"] * 16


def test_grass_that_grows_on_the_build_is_left_alone():
    blocks = {(x, 0, z): "dirt" for x in range(5) for z in range(5)}
    blocks |= {(5, 0, 0): "oak_leaves", (5, 0, 1): "oak_fence"}
    job = SurvivalJob(
        blocks, origin=BlockPos(-20, -60, -20), rules=Rules(ground_y=-60, random_tick_speed=300)
    )
    job.tell("set obstacles clear")
    assert job.build().startswith("Done")
    job.wait(120)
    assert job.at((0, 0, 0)).name == "grass_block"
    assert "27/27" in job.ask("verify")
    assert (len(job.log.placements), job.log.breaks) == (27, [])


def test_refusals_and_a_cow_are_told_apart():
    claim = Box(BlockPos(0, 60, 0), ORIGIN.offset(4, 9, 9))
    job = SurvivalJob({(x, 0, 0): "stone" for x in range(10)}, rules=Rules(protected=(claim,)))
    cow = job.server.spawn_mob("cow", ORIGIN.offset(8, 0, 0))
    ending = job.build()
    assert "5 refused" in ending and "1 blocked by a cow" in ending
    assert len(job.log.refusals) <= 15
    cow.remove()
    job.build("resume")
    assert job.unlike().keys() == {(x, 0, 0) for x in range(5)}
