import pytest

from hodman_protocol.geometry import BlockPos, Box
from tests.support.survival_job import ORIGIN, SurvivalJob, tower

POLE = {(0, y, 0): "stone" for y in range(9)}


def around(radius, y):
    return Box(ORIGIN.offset(-radius, y, -radius), ORIGIN.offset(radius, y, radius))


def assert_no_dirt_lost(job):
    assert job.log.of("loss") == []
    assert job.player.items()["dirt"] == 64


@pytest.mark.slow
@pytest.mark.parametrize("peril", ["lava", "hopper", "cactus"])
def test_scaffolding_among_perils_is_all_had_back(peril):
    job = SurvivalJob(POLE | {(x, 8, 0): "stone" for x in range(3)})
    for cell in around(4, -1):
        if cell.x % 3 == cell.z % 3 == 0:
            job.world.set_block(cell, "sand" if peril == "cactus" else peril)
            if peril == "cactus":
                job.world.set_block(cell.offset(0, 1, 0), peril)
    job.remember()
    assert job.build().startswith("Done")
    job.assert_exact()
    assert_no_dirt_lost(job)


@pytest.mark.slow
@pytest.mark.parametrize("cover", ["snow", "short_grass"])
def test_a_tower_on_a_field_leaves_all_of_the_field(cover):
    job = SurvivalJob(tower(7, 4))
    for cell in around(12, 0):
        if cell not in Box.sized(ORIGIN, (4, 1, 4)):
            job.world.set_block(cell, cover)
    job.remember()
    assert job.build().startswith("Done")
    assert job.unlike() == job.strays() == {}


@pytest.mark.slow
def test_with_no_bare_ground_to_climb_from_it_says_what_would_help():
    job = SurvivalJob(POLE)
    job.world.fill(around(20, 0), "snow")
    job.world.set_block(ORIGIN, "air")
    job.remember()
    assert "Clear a patch" in job.build()
    assert job.strays() == {}


def test_cacti_go_in_after_the_floating_blocks_over_them():
    bed = {(x, 0, z): "sand" for x in (0, 2) for z in (0, 2)}
    cacti = {(x, 1, z): "cactus" for x, _, z in bed}
    storey = {(1, 4, 1): "cobblestone", (1, 5, 1): "sand", (1, 6, 1): "cactus"}
    job = SurvivalJob(bed | cacti | storey)
    assert job.build().startswith("Done")
    job.assert_exact()
    assert job.log.of("loss") == job.log.of("pop") == []


@pytest.mark.slow
def test_a_field_is_sown_from_its_own_soil_without_trampling_it():
    soil = {(x, 0, z): "farmland" for x in range(11) for z in range(11)}
    crops = {(x, 1, z): "wheat[age=0]" for x, _, z in soil if (x, z) != (5, 5)}
    job = SurvivalJob(soil | crops | {BlockPos(5, 0, 5): "water[level=0]"}, dirt=0)
    job.give({"iron_hoe": 1})
    assert job.build().startswith("Done")
    assert {job.at(cell).name for cell in crops} == {"wheat"}


@pytest.mark.slow
def test_no_pillar_is_lost_in_a_crawl_space_whose_only_way_out_is_a_hatch():
    walls = {cell: "stone_bricks" for cell in tower(3, 9) if cell.y < 2}
    deck = {(x, 2, z): "oak_planks" for x in range(9) for z in range(9) if (x, z) != (4, 4)}
    job = SurvivalJob(walls | deck)
    job.player.teleport(ORIGIN.offset(4, 0, 4).floor_centre)
    job.wait(1)
    assert job.build().startswith("Done")
    job.assert_exact()
    assert_no_dirt_lost(job)
