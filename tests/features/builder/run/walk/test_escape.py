from hodman_protocol.geometry import BlockPos, Box
from tests.support.survival_job import SurvivalJob

FEET = BlockPos(5, 64, 5)


def caught(*fills, feet=FEET):
    """A job whose stone is in a chest, with the bot somewhere in these blocks."""
    job = SurvivalJob({(0, 0, 0): "stone"}, stocked=False)
    job.give({"iron_shovel": 1, "iron_sword": 1, "dirt": 16})
    job.world.stock(BlockPos(-3, 64, 0), {"stone": 1})
    job.wait(1)
    job.ask("chest add -3 64 0")
    for box, block in fills:
        job.world.fill(box, block)
    job.player.teleport(feet.floor_centre)
    job.wait(1)
    job.remember()
    return job


def around(radius, low, high):
    return Box(FEET.offset(-radius, low, -radius), FEET.offset(radius, high, radius))


def test_it_digs_no_more_powder_snow_than_it_must_and_says_so():
    job = caught((around(1, -1, -1), "powder_snow"), feet=FEET.offset(0, -1, 0))
    ending = job.build()
    assert ending.startswith("Done")
    assert list(job.strays().values()) == ["air", "air"]
    assert "I dug 2 powder_snow" in ending


def test_it_cuts_its_way_out_of_cobwebs():
    job = caught((around(2, 0, 1), "cobweb"))
    ending = job.build()
    assert ending.startswith("Done")
    assert f"I dug {len(job.strays())} cobweb" in ending
    assert len(job.strays()) <= 10


def test_it_pillars_out_of_a_deep_drift_and_names_the_pillar_that_it_could_only_lose():
    job = caught((around(2, -3, -1), "powder_snow"), feet=FEET.offset(0, -3, 0))
    ending = job.build()
    pillar = list(job.strays().values()).count("dirt")
    assert "1/1 verified" in ending
    assert f"I dug {len(job.strays())} powder_snow" in ending
    assert len(job.strays()) <= 10
    # From the rim its drops are out of reach, and from the floor there is no other way up.
    assert f"{pillar} scaffolding left" in ending
    assert job.bot.inventory.count("dirt") + pillar == 16


def test_it_tunnels_through_gravel_and_puts_it_back():
    job = caught((around(1, 0, 2), "gravel"), (around(0, 0, 1), "air"), (around(0, 2, 2), "stone"))
    assert job.build().startswith("Done")
    dug = len(job.log.breaks)
    assert dug >= 2
    assert len(job.strays()) == job.server.census()["flint"] < dug


def test_it_does_not_dig_through_somebodys_wall():
    job = caught((around(1, 0, 2), "oak_planks"), (around(0, 0, 1), "air"))
    assert not job.build().startswith("Done")
    assert job.log.breaks == []


def test_it_does_not_dig_where_that_would_let_lava_in():
    job = caught(
        (around(3, 0, 2), "stone"),
        (Box(FEET, FEET.offset(3, 1, 0)), "sand"),
        (around(0, 0, 1), "air"),
        (Box(FEET.offset(2, 1, 1), FEET.offset(2, 1, 1)), "lava"),
    )
    assert not job.build().startswith("Done")
    assert job.strays() == {}
