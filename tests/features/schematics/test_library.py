from pathlib import Path

from hodman_features.schematics import Library


def test_a_folder_in_the_home_of_nobody_hides_no_other(tmp_path):
    (tmp_path / "hut.schem").touch()

    assert Library([tmp_path, Path("~schematics")]).find("hut").name == "hut.schem"
