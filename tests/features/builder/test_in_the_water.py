"""Piers, sea walls and dry rooms, judged by the server's world."""

import pytest

from hodman import BlockPos, Box, ItemStack
from tests.support.sea_job import SeaJob, box, door, pier, room
from tests.support.survival_job import SurvivalJob

FILL = {"dirt": 64}
AT = BlockPos(10, 56, 0)
HUT = room((4, 4, 4))


def site(blocks, origin=AT):
    return Box.sized(origin, tuple(max(cell[axis] for cell in blocks) + 1 for axis in range(3)))


def test_legs_go_down_as_far_as_one_breath_allows():
    blocks = pier(1, 24)
    job = SeaJob(blocks, depth=24)
    assert job.build((8, 40, 0), "around").startswith("Done")
    assert job.unlike() == job.changed_outside(site(blocks, job.origin)) == {}
    assert job.mishaps() == []


@pytest.mark.slow
def test_a_box_of_sea_is_walled_and_drained_and_its_kelp_is_kept():
    area = box(10, 61, 0, 13, 63, 3)
    plants = [
        (box(11, 61, 1, 11, 62, 1), "kelp_plant"),
        (box(11, 63, 1, 11, 63, 1), "kelp"),
        (box(12, 61, 0, 12, 61, 3), "seagrass"),
    ]
    job = SeaJob(depth=3, fills=plants, goods=FILL)
    assert job.run_job(f"area {area.low} {area.high}", "area drain").startswith("Done")
    assert all(job.world.block_at(cell).is_air for cell in box(11, 61, 1, 12, 63, 2))
    assert (job.wet(area), job.changed_outside(area), job.mishaps()) == ([], {}, [])
    census = job.server.census()
    assert (census["kelp"], census["dirt"]) == (3, 64 - 3 * 12)


@pytest.mark.slow
@pytest.mark.parametrize("survival", [True, False], ids=["survival", "creative"])
def test_a_room_on_the_sea_bed_is_dry_behind_its_door_and_its_pane(survival):
    blocks = HUT | door(0, 1, 1, "east") | {(2, 2, 3): "glass_pane", (2, 1, 2): "torch"}
    job = SeaJob(blocks, depth=8, survival=survival, goods=FILL)
    assert job.build(AT).startswith("Done")
    assert (job.unlike(), job.wet(site(blocks)), job.changed_outside(site(blocks))) == ({}, [], {})
    assert job.mishaps() == []
    assert job.player.position.block not in site(blocks)


@pytest.mark.slow
@pytest.mark.parametrize("survival", [True, False], ids=["survival", "creative"])
def test_a_doorway_under_water_is_sealed_and_the_bot_leaves_by_the_roof(survival):
    blocks = HUT | {(0, 1, 1): "air", (0, 2, 1): "air"}
    job = SeaJob(blocks, depth=8, survival=survival, goods=FILL)
    ending = job.build(AT)
    assert ending.startswith("Done")
    assert "I left 2 blocks where the file has air" in ending
    assert job.unlike().keys() == {(0, 1, 1), (0, 2, 1)}
    assert (job.wet(site(blocks)), job.mishaps()) == ([], [])
    assert job.player.position.block not in site(blocks)


@pytest.mark.slow
def test_a_window_round_a_corner_under_water_does_not_flood_the_room():
    window = dict.fromkeys([(3, 2, 2), (3, 2, 3), (2, 2, 3)], "glass_pane")
    job = SeaJob(HUT | door(0, 1, 1, "east") | window, depth=8, goods=FILL)
    ending = job.build(AT)
    assert ending.startswith("Finished")
    assert job.unlike().keys() <= window.keys()
    assert (job.wet(Box(AT.offset(1, 1, 1), AT.offset(2, 2, 2))), job.mishaps()) == ([], [])


def test_a_gap_too_low_to_get_into_is_made_solid():
    blocks = room((4, 3, 3))
    job = SeaJob(blocks, depth=8, survival=False)
    assert job.build(AT).startswith("Done")
    assert (job.unlike().keys(), job.wet(site(blocks))) == ({(1, 1, 1), (2, 1, 1)}, [])


def test_without_clearing_a_room_stays_wet_and_a_second_build_drains_it():
    job = SeaJob(HUT, depth=8, survival=False)
    assert "8 cells indoors stay wet" in job.build(AT, "around")
    assert len(job.wet(site(HUT))) == 8
    assert job.build(AT).startswith("Done")
    assert (job.unlike(), job.wet(site(HUT))) == ({}, [])


def test_the_beach_that_holds_the_sea_back_stays_and_the_rest_of_the_cut_is_dug():
    blocks = dict.fromkeys(map(tuple, box(0, 0, 0, 3, 1, 2)), "air") | {(0, 0, 0): "stone"}
    job = SeaJob(blocks, survival=False)
    ending = job.build((2, 62, 2))
    assert ending.startswith("Done")
    assert "I left 6 blocks" in ending
    assert job.unlike().keys() == set(box(3, 0, 0, 3, 1, 2))
    assert job.wet(box(2, 62, 2, 5, 63, 4)) == []


@pytest.mark.slow
def test_an_undo_gives_the_legs_back_to_the_sea_without_a_bucket():
    job = SeaJob(pier(1, 4), depth=4)
    assert job.build((8, 60, 0), "around").startswith("Done")
    before = job.before
    assert job.run_job("undo").startswith("Done")
    assert job.world.changed_since(before) == {}
    assert (job.mishaps(), job.server.census()["oak_log"]) == ([], 8)


def test_a_plant_that_cannot_be_had_does_not_keep_the_bot_at_the_water_over_it_for_ever():
    plant = {(0, y, 0): f"tall_seagrass[half={half}]" for y, half in enumerate(("lower", "upper"))}
    job = SurvivalJob(plant, origin=BlockPos(10, 62, 10), stocked=False)
    job.world.fill(box(9, 61, 9, 11, 63, 11), "dirt")
    job.world.fill(box(10, 62, 10, 10, 63, 10), "water")
    job.give({"water_bucket": 2})
    job.wait(1)
    job.ask("build")
    assert job.ending(timeout=20).startswith("Waiting: need 1 ")


def test_a_named_block_is_not_taken_for_one_to_build_with_under_water():
    job = SurvivalJob({(0, 0, 0): "stone"}, origin=BlockPos(10, 60, 10), stocked=False)
    job.world.fill(box(6, 60, 6, 14, 63, 14), "water")
    job.player.give(ItemStack("stone", custom_name="keepsake"))
    job.wait(1)
    job.ask("build")
    assert job.ending(timeout=20).startswith("Waiting: need 1 stone")


def test_a_named_block_is_not_taken_for_one_to_keep_the_water_out():
    job = SeaJob(depth=3)
    job.player.give(ItemStack("cobblestone", custom_name="keepsake"))
    job.start("area 10 61 0 13 63 3", "area drain")
    assert job.ending(timeout=40).startswith("Waiting: for 36 cobblestone")
