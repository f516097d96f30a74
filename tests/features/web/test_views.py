"""What the views are given: files, the map, the site, the materials and the result."""

import csv
import io
import struct
from urllib.parse import quote

import numpy as np
import pytest
from PIL import Image

from hodman import BlockPos, BlockState, Box, ItemStack
from hodman.home import Home
from hodman.runtime import Phase
from hodman_features.jobs import Jobs
from hodman_features.practice import Rules
from hodman_features.schematics import Contents, Furnishings, Schematic
from hodman_protocol.messages import GameMode
from tests.support.page import Browsing

PAD = {(x, 0, z): "bricks" for x in range(4) for z in range(3)}
RECORD = 12 + 256 * 4 + 256 * 2


def browsing(blocks=PAD, mode=GameMode.CREATIVE):
    return Browsing({"pad": blocks}, rules=Rules(view_distance=2, game_mode=mode))


def upload(web, name, data):
    return web.request("PUT", f"/api/file?name={quote(name)}", data)


def photo():
    encoded = io.BytesIO()
    Image.new("RGB", (40, 20), "red").save(encoded, "PNG")
    return encoded.getvalue()


def test_uploads_are_listed_with_a_thumbnail_and_never_overwrite():
    web, folder = browsing(), Home.locate().schematics
    pad = (folder / "pad.litematic").read_bytes()

    assert upload(web, "Große Halle (2).litematic", pad).json() == {"name": "Große Halle (2).litematic"}
    assert upload(web, "cat.png", photo()).json() == {"name": "cat.png"}
    assert "never overwrite" in upload(web, "PAD.litematic", pad).text

    names = [file["name"] for file in web.get("/api/files")]
    assert names == ["cat.png", "Große Halle (2).litematic", "pad.litematic"]
    assert web.get(f"/api/file?name={quote(names[1])}")["facts"].endswith("12 blocks")
    thumbnail = Image.open(io.BytesIO(web.request("GET", "/api/thumbnail?name=cat.png").body))
    assert thumbnail.width == 2 * thumbnail.height and thumbnail.getpixel((9, 9)) == (255, 0, 0, 255)
    assert web.order(f"load {names[1]}")["wentThrough"]


def test_what_could_not_be_loaded_is_not_kept():
    web, folder = browsing(), Home.locate().schematics
    pad = (folder / "pad.litematic").read_bytes()
    web.page._jobs.selections.limits.__dict__["max_side"] = 3

    assert "zip archive" in upload(web, "a.litematic", b"PK\x03\x04" + bytes(40)).text
    assert "not a picture" in upload(web, "a.png", pad).text
    assert "schematics.max_side" in upload(web, "a.litematic", pad).text
    assert upload(web, "a.schem", b"").text.startswith("a.schem: ")
    assert ".litematic" in upload(web, "plugin.py", b"print()").text
    assert [path.name for path in folder.iterdir()] == ["pad.litematic"]
    assert not web.get("/api/file?name=pad.litematic")["isReadable"]


def test_an_uploads_name_cannot_lead_out_of_the_folder_or_hide_it():
    web, folder = browsing(), Home.locate().schematics
    names = ["../up.png", "C:\\x\\y.png", ".hidden.png", "nul.png", "a\0\n\u202eb.png", "é" * 300 + ".png"]

    kept = [upload(web, name, photo()).json()["name"] for name in names]

    assert {path.name for path in folder.iterdir()} == {*kept, "pad.litematic"}
    assert {file["name"] for file in web.get("/api/files")} == {*kept, "pad.litematic"}
    assert kept[3:5] == ["_nul.png", "a___b.png"]


def read_map(web, since=0):
    """The last revision, and each column's colour and height."""
    body, columns = web.request("GET", f"/api/map?since={since}").body, {}
    for start in range(0, len(body), RECORD):
        since, chunk_x, chunk_z = struct.unpack_from("<3i", body, start)
        colours = np.frombuffer(body, np.uint8, 1024, start + 12).reshape(256, 4).tolist()
        heights = struct.unpack_from("<256h", body, start + 1036)
        for cell in range(256):
            columns[chunk_x * 16 + cell % 16, chunk_z * 16 + cell // 16] = colours[cell][:3], heights[cell]
    return since, columns


def test_the_map_has_the_games_colours_and_relief_and_keeps_what_is_out_of_view():
    web = browsing()
    web.until(lambda: len(read_map(web)[1]) == 256 * len(web.bot.world.chunks))
    seen, _ = read_map(web)
    web.world.fill(Box(BlockPos(3, 64, 15), BlockPos(3, 130, 15)), "snow_block")
    web.world.fill(Box(BlockPos(6, 63, 3), BlockPos(6, 63, 3)), "glass")
    web.until(lambda: len(read_map(web, seen)[1]) == 2 * 256)

    _, changed = read_map(web, seen)
    # Grass is 7FB238 on a map, and is shaded by 180, 220 or 255 parts in 255.
    assert changed[3, 14] == ([109, 153, 48], 63)
    assert changed[3, 15] == ([255, 255, 255], 130)
    assert changed[3, 16] == ([89, 125, 39], 63)
    assert changed[6, 3][1] == 62

    web.order("goto 90 64 0")
    web.until(lambda: not web.bot.world.is_loaded(BlockPos(3, 64, 15)))
    assert read_map(web)[1][3, 15][1] == 130


def test_the_site_shows_what_is_in_the_way_or_would_hang_and_the_bot_stays_put():
    web = browsing()
    web.world.fill(Box(BlockPos(4, 64, 4), BlockPos(6, 66, 6)), "stone")
    web.world.fill(Box(BlockPos(5, 67, 6), BlockPos(5, 67, 6)), "stone")
    web.until(lambda: web.bot.world.state_id(5, 67, 6))
    web.order("load pad", "at 4 67 4")

    site = web.get("/api/check")
    assert (site["blocked"], site["inTheWay"]) == ([[5, 6]], 1)
    assert sorted(site["hanging"]) == [[7, 4], [7, 5], [7, 6]]
    assert web.order("check")["lines"][0].startswith(site["summary"].split(".")[0])
    assert Image.open(io.BytesIO(web.request("GET", "/api/plan").body)).size == (4, 3)
    planned, standing = (web.request("GET", f"/api/picture?planned={each}") for each in (1, 0))
    assert planned.status == standing.status == 200 and planned.body != standing.body

    start = web.server.player("Hodman").position
    web.order("at 200 64 4")
    assert "out of my view" in web.request("GET", "/api/check").text
    assert web.get("/api/result?layer=1")["exceptions"][0]["why"] == "not loaded"
    assert "can't look at the whole site" in web.get("/api/materials")["notes"][0]
    assert web.server.player("Hodman").position == start


def test_materials_count_the_chests_the_crafting_and_the_gaps():
    floor = {(x, 0, z): "stone" for x in range(44) for z in range(44)}
    web = browsing(floor | {(x, 1, 0): "oak_planks" for x in range(10)}, GameMode.SURVIVAL)
    assert web.request("GET", "/api/materials").text.startswith("Nothing is loaded")
    web.server.player("Hodman").give("stone", 130)
    web.server.player("Hodman").give("oak_log", 2)
    web.wait(1)
    web.order("load pad")

    stone, planks = web.get("/api/materials")["rows"]
    assert stone["needed"] == {"count": 1936, "inStacks": "1 box + 3 stacks + 16"}
    assert [planks[each]["count"] for each in ("needed", "inStock", "toMake", "missing")] == [10, 0, 8, 2]
    table = list(csv.DictReader(io.StringIO(web.request("GET", "/api/materials.csv").text)))
    assert [(row["item"], row["in_stock"], row["missing"]) for row in table] == [
        ("minecraft:stone", "130", "1806"),
        ("minecraft:oak_planks", "0", "2"),
    ]


@pytest.mark.parametrize("layer", [2, 99])
def test_the_result_marks_each_kind_of_exception_in_its_layer(layer):
    web = browsing(PAD | {(0, 1, 0): "glass", (1, 1, 0): "glass", (2, 1, 0): "spawner", (3, 1, 2): "glass"})
    web.tell("load pad", "at 4 64 4", "build")
    web.ending()
    for x, z, block in [(4, 4, "air"), (5, 4, "dirt"), (4, 5, "stone")]:
        web.world.fill(Box(BlockPos(x, 65, z), BlockPos(x, 65, z)), block)
    web.wait(1)

    result = web.get(f"/api/result?layer={layer}")

    kinds = [None, *result["kinds"]]
    assert [kinds[mark] for mark in result["marks"][:5]] == ["missing", "wrong", "left out", None, "extra"]
    assert [result["palette"][result["found"][cell]][0] for cell in (0, 1, 11)] == ["air", "dirt", "glass"]
    assert (result["correct"], result["total"], result["byLayer"]) == (13, 15, [0, 4])


def test_the_result_marks_a_container_that_is_yet_to_be_filled():
    at, contents = BlockPos(0, 0, 0), Contents((ItemStack("bone", 3), None, None, None, None))
    hopper = Schematic.from_blocks({at: BlockState("hopper")}, furnishings=Furnishings({at: contents}))
    web = browsing(hopper)
    web.order("load pad", "at 4 64 4", "set contents none", "build")
    web.until(lambda: not web.bot.feature(Jobs).queue.open)
    web.order("set contents all")
    holders = []
    web.bot.runtime.every_tick(Phase.WORK, lambda: holders.append(web.bot.lease.holder))

    result = web.get("/api/result?layer=1")

    assert [(each["kind"], each["at"]) for each in result["exceptions"]] == [("to do", [4, 64, 4])]
    assert web.get("/api/materials")["rows"][0]["item"] == "bone"
    web.wait(1)
    assert not any(holders), "`verify` would go and look inside, which the page must not make it do."


def test_a_place_to_gather_is_on_the_map_and_counts_towards_the_materials():
    web = browsing({(0, 0, 0): "dirt"}, GameMode.SURVIVAL)
    events = web.open_stream()

    web.order("load pad", "area 8 56 8 20 70 20", "area gather")

    assert events.state()["landmarks"]["gathering"] == [{"low": [8, 56, 8], "high": [20, 70, 20]}]
    (dirt,) = web.get("/api/materials")["rows"]
    assert (dirt["toGather"]["count"], dirt["missing"]["count"]) == (1, 0)


def test_the_result_of_an_earthwork_counts_the_cells_that_are_to_be_empty():
    web = browsing()
    web.tell("area 4 62 4 6 63 5", "area dig", "yes")
    web.ending()
    web.world.set_block(BlockPos(5, 62, 4), "sand")
    web.wait(1)

    result = web.get("/api/result?layer=1&earthwork=1")

    assert (result["correct"], result["total"]) == (11, 12)
    assert [(each["kind"], each["what"], each["at"]) for each in result["exceptions"]] == [
        ("extra", "sand", [5, 62, 4])
    ]
    assert web.request("GET", "/api/picture?earthwork=1").body.startswith(b"\x89PNG")
    assert web.request("GET", "/api/result?earthwork=7").body == b"There is no job 7. Say: jobs"


@pytest.mark.slow
@pytest.mark.parametrize("order", ["area dig", "area fill bricks"])
def test_the_progress_of_an_earthwork_counts_its_digs_while_it_clears(order):
    web = browsing()
    web.tell("area 4 61 4 8 63 8", order, "yes")
    stream = web.open_stream()
    web.ending()

    parts = [event["progress"] for event in stream.events() if event.get("progress")]
    digging = [part for part in parts if part.get("isDigging")]

    # A dig is counted a moment after its block has gone.
    assert all(part["total"] == pytest.approx(5 * 3 * 5, abs=2) for part in digging)
    assert any(25 < part["done"] < 75 for part in digging)
