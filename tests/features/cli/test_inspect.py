import csv
import io
import json

import pytest
from click.testing import CliRunner

from hodman_features.cli.inspect import command
from hodman_protocol.errors import UsageError
from tests.support import schematic_files as files

CELLS = (
    ["stone"] * (1728 + 128 + 5)
    + ["oak_sign"] * 17
    + ["red_bed"] * 2
    + ["create:shaft", "spawner", "crafter"]
)


def save(path, cells):
    path.write_bytes(
        files.encode(files.litematic(files.region((len(cells), 1, 1), cells, Entities=[{"a": 1}] * 2)))
    )
    return path


@pytest.fixture
def house(tmp_path):
    return save(tmp_path / "house.litematic", CELLS)


def inspect(*arguments, charset="utf-8"):
    result = CliRunner(charset=charset).invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_json_has_the_promised_keys(house):
    report = json.loads(inspect(house, "--json", "--game-version", "1.20.1"))

    assert (
        report
        | {
            "format": "litematic",
            "size": [1883, 1, 1],
            "regions": 1,
            "blocks": 1883,
            "materials": {"minecraft:stone": 1861, "minecraft:oak_sign": 17, "minecraft:red_bed": 2},
            "unknown": {"create:shaft": 1, "minecraft:crafter": 1},
            "left_out": {"minecraft:spawner": 1},
        }
        == report
    )


def test_the_table_counts_in_boxes_and_stacks(house):
    lines = [" ".join(line.split()) for line in inspect(house).splitlines()]

    assert {
        "1883 wide, 1 high, 1 long: 1,883 blocks",
        "stone 1,861 1 2 5",
        "oak_sign 17 1 1",
        "1,881 items in 35 slots, or 2 shulker boxes",
        "create:shaft (unknown) 1",
        "spawner (restricted) 1",
        "Not built: 2 entities",
    } <= set(lines)


def test_csv_lists_materials_and_then_what_is_left_out(house):
    rows = list(csv.reader(io.StringIO(inspect(house, "--csv"))))

    assert rows[1] == ["minecraft:stone", "1861", "1", "2", "5", ""]
    assert rows[3] == ["minecraft:red_bed", "2", "0", "0", "2", ""]
    assert rows[-1] == ["minecraft:spawner", "1", "", "", "", "restricted"]


def test_names_from_the_file_stay_text(tmp_path):
    names = ["=sum(a1:a2)", "+a:b", "-a:b", "@a:b", "\t=a:b", 'a:b";=1', "a:\x1bc\r\n=1", "мод:блок"]
    path = save(tmp_path / "odd.litematic", names)

    rows = list(csv.reader(io.StringIO(inspect(path, "--csv"))))

    assert len(rows) == len(names) + 1
    assert all(row[0][0] not in "=+-@\t\r" and ";" not in row[0] for row in rows)
    assert "\x1b" not in inspect(path)
    assert "???:????" in inspect(path, charset="cp1252")


def test_a_picture_leaves_the_json_alone(house, tmp_path):
    assert json.loads(inspect(house, "--json", "--picture", tmp_path / "out.png"))["blocks"] == 1883
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


def test_the_configured_limits_apply(house, home):
    home.mkdir()
    (home / "hodman.toml").write_text("[schematics]\nmax_side = 100\n")

    with pytest.raises(UsageError, match="the limit is 100 a side"):
        inspect(house)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--json", "--csv"], "Choose one"),
        (["--picture", "house.litematic"], r"end in \.png"),
        (["--game-version", "1.8"], "not supported"),
    ],
)
def test_bad_options_are_named(house, arguments, cause):
    with pytest.raises(UsageError, match=cause):
        inspect(house, *arguments)
