import json
from pathlib import Path

import litemapy
import pytest

from hodman import BlockPos
from hodman.config import Settings
from hodman_features.cli.main import run
from hodman_features.cli.request import Request, carry_out
from hodman_features.schematics import read_schematic, write_litematic
from tests.support.stage import Stage
from tests.support.talk import schematic_of

SCENE = {(0, 0, 0): "stone", (1, 0, 0): "oak_stairs[facing=west]", (2, 0, 0): "spawner"}


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "scene.litematic"
    write_litematic(schematic_of(SCENE), path)
    return str(path)


def test_the_demo_reports_and_saves_the_servers_world(file, tmp_path, capsys):
    saved, picture = tmp_path / "out.litematic", tmp_path / "out.png"
    assert run(["demo", file, "--json", "--save", str(saved), "--picture", str(picture)]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report.pop("seconds") > 0
    assert report == {
        "contents": {"wanted": 0, "correct": 0},
        "entities": {"wanted": 0, "correct": 0},
        "state": "done",
        "blocks": 3,
        "correct": 2,
        "left_out": 1,
        "placed": 2,
        "broken": 0,
        "misplaced": 0,
        "scaffold_left": 0,
        "deaths": 0,
        "items_lost": 0,
        "changed_outside": 0,
        "exceptions": [{"at": [6, 64, 4], "block": "minecraft:spawner", "reason": "restricted"}],
    }
    (region,) = litemapy.Schematic.load(str(saved)).regions.values()
    assert [region[x, 0, 0].id for x in range(3)] == [
        "minecraft:stone",
        "minecraft:oak_stairs",
        "minecraft:air",
    ]
    assert region[1, 0, 0]["facing"] == "west"
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_what_could_not_be_built_is_named_and_fails_the_demo(tmp_path, capsys):
    path = tmp_path / "sand.litematic"
    write_litematic(schematic_of({(0, 0, 0): "stone", (1, 2, 0): "sand"}), path)
    assert run(["demo", str(path), "--game-version", "1.20.1"]) == 1
    assert "5 66 4  sand: unsupported" in capsys.readouterr().out


def test_the_demo_never_saves_over_its_schematic(file, capsys):
    assert run(["demo", file, "--save", file]) == 2
    assert "the schematic itself" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--part 3/2", "is not a part"),
        ("--scaffold sand", "will not do"),
        ("--support cobblestne", "Did you mean cobblestone"),
        ("--layers 2 5", "from 1 to 1"),
        ("--rotate 45", "--rotate"),
        ("--wait nan", "--wait"),
        ("--allow -20 -59 -20", "outside the build"),
    ],
)
def test_a_bad_option_is_named_before_anything_is_joined(file, capsys, arguments, cause):
    command = ["build", file, "--server", "127.0.0.1:1", "--at", "-20", "-60", "-20", *arguments.split()]
    assert run(command) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(("flag", "stands"), [(None, "dirt"), ("clear", "stone")])
def test_only_the_option_is_consent_to_dig_and_never_the_stored_setting(file, flag, stands):
    stage, settings = Stage(), Settings()
    settings.build.obstacles = "clear"
    stage.world.set_block(BlockPos(4, 64, 4), "dirt")
    bot = stage.join(settings=settings)

    stage.run(carry_out(Request(at=(4, 64, 4), obstacles=flag), read_schematic(Path(file)), print, bot))

    assert stage.world.block_at(BlockPos(4, 64, 4)).name == stands
