from hodman_features.cli.demo_chests import link_chests
from tests.support.survival_job import ORIGIN, SurvivalJob


def test_a_lacking_kind_is_fetched_before_the_rest_is_built_round_its_holes():
    floor = {(x, 0, z): "stone" if (x + z) % 2 else "oak_planks" for x in range(12) for z in range(12)}
    job = SurvivalJob(floor, stocked=False)
    chest = ORIGIN.offset(0, 0, -4)
    job.world.set_block(chest, "chest")
    job.world.stock(chest, {"stone": 72})
    job.give({"oak_planks": 72})
    job.wait(0.5)
    link_chests(job.bot, [chest])
    job.remember()

    assert job.build().startswith("Done")

    job.assert_exact()
    assert "stone" in [entry.block.name for entry in job.log.placements][:20]
