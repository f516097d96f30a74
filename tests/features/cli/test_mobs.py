import json

from hodman_features.cli.main import run
from hodman_features.schematics import write_litematic
from tests.support.homestead import floor
from tests.support.talk import schematic_of


def test_a_demo_with_mobs_is_played_at_night(tmp_path, capsys):
    write_litematic(schematic_of(floor("stone", 3, 3)), file := tmp_path / "floor.litematic")

    assert run(["demo", str(file), "--survival", "--mobs", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["deaths"], report["items_lost"], report["changed_outside"]) == (0, 0, 0)
    assert report["notes"] == ["9 floor cells are dark enough for monsters."]
