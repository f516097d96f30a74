from collections import Counter

import numpy as np
import pytest
from PIL import Image

from hodman.home import Home
from hodman_features.schematics import cottage, write_litematic
from hodman_protocol.geometry import BlockPos, Box
from tests.support.landscape import landscape
from tests.support.map_job import MapJob, patch_of

VIEW = landscape(128, 128)


def blocks_of(job):
    return Counter({state.name: count for state, count in job.site.schematic.counts.items()})


@pytest.mark.slow
@pytest.mark.parametrize("words", ["carpet", "staircase"])
def test_a_strip_that_is_built_on_foot_gives_the_previews_very_pixels(words):
    job = MapJob(patch_of(VIEW, (4, 7), at=(66, 0)), spawn=BlockPos(0, 64, -55).floor_centre)
    assert "1x1" in job.ask(f"load view {words}")
    assert "Box -64 64 -65 to 63" in job.ask("here map")
    job.give_the_bill()

    job.ask("build", timeout=200)

    assert job.ending().startswith("Done")
    shown, preview = job.map_and_preview()
    assert shown.tobytes() == preview.tobytes()
    assert np.count_nonzero(np.asarray(preview)[..., 3]) == 28


def test_verify_says_which_pixels_the_world_would_get_wrong():
    job = MapJob(patch_of(VIEW, (10, 10), at=(70, 70)))
    job.tell("load view.png staircase", "here map")
    assert "matches the preview in 0 of 100 pixels" in job.ask("verify")
    job.lay()
    job.world.set_block(BlockPos(7, 200, 7), "glass")
    assert "The map matches the preview in all 100 pixels." in job.ask("verify")

    job.world.set_block(BlockPos(8, 200, 15), "gold_block")
    job.wait(1)
    assert "99 of 100 pixels. 1 pixel differs, the first at x 8, z 15." in job.ask("verify")
    assert "off the map grid" in job.tell("move 1 east", "verify")


def test_replace_and_skip_say_what_they_do_to_the_picture():
    picture = Image.new("RGB", (128, 128), "white")
    picture.paste("black", (0, 10, 8, 15))
    job = MapJob(picture, view_distance=2)
    job.ask("load view blocks no-dither")
    black = min(blocks_of(job), key=blocks_of(job).get)

    assert "keeps the preview's colours" in job.ask(f"replace {black} black_wool")
    assert "40 pixels of 16,384: 40 show another colour." in job.ask(f"replace {black} red_wool")
    assert "up to 48 pixels of 16,384: 40 show the ground, 8 show another shade." in job.ask("skip red_wool")
    assert "shaded from the north" in job.ask("rotate")


def test_palette_stock_uses_what_the_chests_hold_or_can_make_and_no_more():
    job = MapJob(patch_of(VIEW, (30, 30), at=(70, 70)), view_distance=2)
    job.ask("load view")
    assert "No chests are linked" in job.ask("palette stock")
    job.link({"blue_carpet": 100, "gravel": 640})
    assert "takes 900 blocks, and I have or can make 100" in job.ask("palette stock")
    job.link({"blue_carpet": 100, "white_wool": 400, "black_dye": 30, "gray_carpet": 220, "stone": 900})

    assert job.ask("palette stock").startswith("Remade from stock.")

    blocks = blocks_of(job)
    assert blocks.pop("stone") == blocks.total() == 900
    assert set(blocks) == {"blue_carpet", "gray_carpet", "white_carpet", "black_carpet"}
    assert blocks["blue_carpet"] <= 100 and blocks["gray_carpet"] <= 220
    assert job.ask("materials missing") == "Nothing is short."


def test_palette_stock_lies_on_a_floor_that_is_there_and_keeps_wool_from_lava():
    job = MapJob(patch_of(VIEW, (10, 10), at=(70, 70)), view_distance=2)
    job.tell("load view", "at -64 63 -65")
    job.link({"white_carpet": 64, "blue_carpet": 64, "cobblestone": 100})

    assert "Box -64 64 -65 to 63 64 63" in job.ask("palette stock")
    assert set(blocks_of(job)) == {"white_carpet", "blue_carpet"}

    job.world.fill(Box(BlockPos(9, 63, 9), BlockPos(9, 63, 9)), "lava")
    job.wait(1)
    job.ask("palette stock")
    assert set(blocks_of(job)) == {"cobblestone"}


def test_a_picture_outlasts_its_file_and_a_restart_and_hides_no_schematic():
    job, folder = MapJob(VIEW, view_distance=2), Home.locate().schematics
    write_litematic(cottage(), folder / "view_tower.litematic")
    (folder / "notes.png").write_text("Not a picture at all.")
    assert job.ask("load view").startswith("view_tower: ")
    assert "is a schematic" in job.ask("palette stock")
    assert "view.png" in job.ask("list")
    assert "not a grid of maps" in job.ask("load view 0x1")
    job.ask("load view staircase 9-high")
    assert 5 < job.site.box.size[1] <= 9
    assert "256x2x129" in job.ask("load VIEW 2x1")
    refusal = job.ask("load notes")
    assert refusal.startswith("notes.png: This is not a picture.") and "view is still loaded" in refusal

    (folder / "view.png").unlink()
    job.kill_bot()
    job.bot.stop()
    job.start_bot()

    assert "cobblestone 33,024" in job.ask("materials")
