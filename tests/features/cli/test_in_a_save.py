import json

import litemapy
import pytest
from PIL import Image

from hodman.config import Settings
from hodman_features.cli.demo_ground import start_of
from hodman_features.cli.demo_run import DemoRun
from hodman_features.cli.main import run
from hodman_features.schematics import write_litematic
from hodman_protocol.geometry import BlockPos
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST
from tests.support.real_ground import saved
from tests.support.save_files import chunk, slope, write_save
from tests.support.talk import schematic_of

WALL = {(x, y, 0): "bricks" for x in range(3) for y in range(2)}


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    return str(write_save(tmp_path_factory.mktemp("save"), {(x, 0): chunk(x, 0, slope) for x in (0, 1)}))


@pytest.fixture
def file(tmp_path):
    write_litematic(schematic_of(WALL), tmp_path / "wall.litematic")
    return str(tmp_path / "wall.litematic")


def test_a_survival_rehearsal_digs_into_the_saves_slope(file, save, tmp_path, capsys):
    out, picture = tmp_path / "out.litematic", tmp_path / "out.png"
    choices = [
        "--at",
        "8",
        "65",
        "6",
        "--rotate",
        "90",
        "--replace",
        "bricks",
        "oak_planks",
        "--obstacles",
        "clear",
        "--survival",
        "--json",
    ]

    assert run(["demo", file, "--world", save, *choices, "--save", str(out), "--picture", str(picture)]) == 0

    report = json.loads(capsys.readouterr().out)
    counts = [report[key] for key in ("correct", "broken", "deaths", "items_lost", "changed_outside")]
    assert counts == [6, 3, 0, 0, 0]
    (region,) = litemapy.Schematic.load(str(out)).regions.values()
    assert {region[0, y, z].id for y in range(2) for z in range(3)} == {"minecraft:oak_planks"}
    colours = Image.open(picture).getcolors(1 << 16)
    assert sum(count for count, (red, green, blue) in colours if green > red > blue) > 100_000


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "with --at"),
        ("--at 31 70 4", "x 32, z 4 is outside the save"),
        ("--at 4 319 4", "from y=319 to 320"),
        ("--serve 0 --rotate 90", "in chat"),
    ],
)
def test_a_bad_place_is_named(file, save, capsys, arguments, cause):
    assert run(["demo", file, "--world", save, *arguments.split()]) == 2
    assert cause in capsys.readouterr().err


def test_without_a_save_the_lawn_comes_to_the_build(file, capsys):
    assert run(["demo", file, "--at", "-500", "-20", "900", "--layers", "1", "1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["correct"] == 3


def test_the_server_counts_deaths_losses_and_changes_outside():
    demo = DemoRun(schematic_of(WALL), NEWEST, Settings(), survival=True)
    demo.server.world.set_block(BlockPos(-9, 63, 9), "lava")
    demo.server.world.set_block(BlockPos(-9, 63, 12), "dirt")
    demo.server.drop_item(ItemStack("stone", 5), BlockPos(-9, 64, 9))
    demo.server.drop_item(ItemStack("egg", 2), BlockPos(-9, 64, 20))
    demo.server.add_visitor("Owner").kill()
    demo.wait(2)
    assert demo.harm().as_json() == {"deaths": 1, "items_lost": 7, "changed_outside": 1}


def test_players_start_on_the_finished_ground_nearest_to_the_saves_spawn():
    """Its level.dat gives 304 63 48, which is east of the frozen ocean."""
    assert start_of(saved("cold-coast"), registry_for(NEWEST))[::2] == (-8, 56)


def test_a_support_that_was_asked_for_is_no_change_outside(save, tmp_path, capsys):
    write_litematic(schematic_of({(0, 0, 0): "red_carpet"}), file := tmp_path / "rug.litematic")
    assert (
        run(["demo", str(file), "--world", save, "--at", "9", "67", "8", "--support", "stone", "--json"]) == 0
    )
    report = json.loads(capsys.readouterr().out)
    assert (report["supports"], report["changed_outside"]) == (1, 0)
