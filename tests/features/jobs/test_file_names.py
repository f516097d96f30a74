import os
import sys
from dataclasses import replace

import pytest

from hodman.home import Home
from hodman_features.cli.main import run
from hodman_features.jobs.wording import describe_file
from hodman_features.practice import Rules
from hodman_features.schematics import write_litematic
from hodman_features.schematics.library import Library
from hodman_protocol.errors import UsageError
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST
from tests.support.talk import Talk, schematic_of

ONE = schematic_of({(0, 0, 0): "bricks"})
takes_any_bytes = pytest.mark.skipif(
    sys.platform != "linux", reason="Elsewhere a file's name must be Unicode."
)


@takes_any_bytes
def test_a_name_that_is_not_utf_8_is_listed_loaded_and_built_across_a_kill():
    talk = Talk(rules=Rules(view_distance=2))
    write_litematic(ONE, Home.locate().schematics / os.fsdecode(b"caf\xe9s.litematic"))
    assert talk.ask("list").startswith("caf")
    talk.tell("load caf", "at 10 64 10")
    talk.kill_bot()
    talk.start_bot()
    talk.ask("build")
    assert talk.ending() == "Done. 1/1 verified."
    talk.kill_bot()
    talk.start_bot()
    assert "removes my 1 block" in talk.ask("undo")


@takes_any_bytes
@pytest.mark.parametrize("command", ["inspect", "demo"])
def test_the_commands_take_such_a_name_too(tmp_path, command):
    write_litematic(ONE, path := tmp_path / os.fsdecode(b"caf\xe9.litematic"))
    assert run([command, str(path)]) == 0


def test_part_of_a_name_is_not_looked_for_in_its_ending(tmp_path):
    for name in ("castle.litematic", "hut.litematic", "tower.schem"):
        (tmp_path / name).touch()
    library = Library([tmp_path])
    assert [library.find(text).name for text in ("c", "hut.lit")] == ["castle.litematic", "hut.litematic"]
    assert [each.name for each in library.containing("c")] == ["castle.litematic"]
    assert [each.name for each in library.containing(".schem")] == ["tower.schem"]
    with pytest.raises(UsageError, match="no schematic like"):
        library.find("m")


def test_one_of_a_thing_is_singular():
    said = describe_file(replace(ONE, entities=1, filled_containers=1), registry_for(NEWEST))
    assert said.endswith("1 block, 1 material. Not built: 1 entity and the contents of 1 container.")
