"""Whole maps, built on foot from chests. `HODMAN_PHOTO` names a photograph in place of the drawn one."""

import os

import pytest
from PIL import Image

from hodman_protocol.geometry import BlockPos, Box
from tests.support.landscape import landscape
from tests.support.map_item import map_of_world
from tests.support.map_job import MapJob


def verified(job):
    job.ask("verify", timeout=900)
    job.until(lambda: "The map matches" in " ".join(job.owner.whispers), 900)
    job.wait(5)
    return " ".join(job.owner.whispers)


@pytest.mark.parametrize("words", ["2x1 carpet", "staircase"])
def test_the_servers_world_gives_the_previews_very_pixels(words, tmp_path):
    job = MapJob(Image.open(os.environ["HODMAN_PHOTO"]) if "HODMAN_PHOTO" in os.environ else landscape())
    if "carpet" in words:
        job.world.fill(Box(BlockPos(-64, 63, -65), BlockPos(191, 63, 63)), "cobblestone")
        job.wait(5)
    print(job.ask(f"load view {words}"), job.ask("here map"))
    job.owner.teleport(BlockPos(-70, 64, -70).floor_centre)
    job.stock_for_the_build()
    began = job.bot.runtime.now

    job.ask("build", timeout=900)
    while not job.owner.whispers[-1].startswith(("Done", "Finished", "Waiting", "Stopped")):
        job.wait(60)
        assert job.bot.runtime.now - began < 60_000
        print(f"{job.bot.runtime.now - began:,.0f} s: {job.placed:,} blocks", flush=True)

    ending, shown = job.owner.whispers[-1], map_of_world(job.world, job.site.box)
    shown.save(tmp_path / "map.png")
    print(ending, len(job.server.log.breaks), "dug")
    assert shown.tobytes() == job.preview.tobytes()
    assert ending.startswith("Done")
    assert f"matches the preview in all {shown.width * shown.height:,} pixels" in verified(job)
    assert job.server.log.kicks == []


def test_verify_walks_to_the_maps_that_are_out_of_view():
    job = MapJob(landscape())
    job.tell("load view 2x1", "at -64 63 -65")
    job.lay()
    job.world.set_block(BlockPos(190, 90, 63), "gold_block")

    assert "32,767 of 32,768 pixels. 1 pixel differs, the first at x 190, z 63." in verified(job)
