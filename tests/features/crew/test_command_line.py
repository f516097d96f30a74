import json

import pytest

from hodman_features.cli.main import run
from hodman_features.schematics import write_litematic
from tests.support.talk import schematic_of

BUILD = ("--server", "127.0.0.1:1", "--at", "0", "64", "0")


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "floor.litematic"
    write_litematic(schematic_of({(x, 0, z): "stone" for x in range(16) for z in range(8)}), path)
    return str(path)


def test_a_demo_with_a_crew_is_quicker(file, capsys):
    reports = []
    for size in ("1", "2"):
        assert run(["demo", file, "--json", "--crew", size]) == 0
        reports.append(json.loads(capsys.readouterr().out))

    assert [report["correct"] for report in reports] == [128, 128]
    assert reports[1]["seconds"] < 0.8 * reports[0]["seconds"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--crew", "0"), "--crew"),
        (("--crew", "3", "--account", "Owner"), "once for each bot"),
        (("--account", "Owner", "--account", "owner"), "kick"),
    ],
)
def test_a_crew_that_cannot_be_is_bad_usage(file, capsys, options, cause):
    assert run(["build", file, *BUILD, *options]) == 2
    assert cause in capsys.readouterr().err
