import pytest

from hodman.tasks import Action, Purpose
from hodman_protocol.blocks import AIR
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.items import ItemStack
from tests.support.furnished import Furnished
from tests.support.survival_job import SurvivalJob
from tests.support.works import solid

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


@pytest.mark.parametrize("wall", ["dropper[facing=up]", "observer[facing=up]"])
def test_it_digs_through_a_thick_wall_of_its_own_sooner_than_a_container_or_what_would_not_go_back(wall):
    ring = {(x, y, z): wall for x, z in ((0, 1), (1, 0), (1, 2)) for y in (0, 1)}
    thick = solid((2, 2, 1), "oak_planks", low=(2, 0, 1)) | solid((4, 1, 3), "glass", low=(0, 2, 0))
    job = Furnished(ring | thick, survival=True)
    for at, block in (ring | thick).items():
        job.world.set_block(job.cell(*at), block)
        job.ledger.record(Action(0, Purpose.BUILD, job.cell(*at), AIR, job.world.block_at(job.cell(*at))))
        if job.cell(*at) in job.world.containers:
            job.world.slots(job.cell(*at))[0] = ItemStack("bone_meal", 64)
    (player := job.server.player("Hodman")).give("iron_pickaxe", 1)
    player.teleport(job.cell(1, 0, 1).floor_centre)
    job.clock.advance(1)

    assert job.go().state == "done"
    assert {each.block.name for each in job.server.log.of("break")} == {"oak_planks"}
