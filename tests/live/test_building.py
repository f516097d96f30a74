"""`hodman build` on servers that other people wrote, read back from those servers."""

from hodman_features.schematics import read_schematic, transform, write_litematic
from hodman_protocol.geometry import BlockPos, Box
from tests.support.comparing import unlike_cells
from tests.support.shared import shared_path
from tests.support.talk import schematic_of
from tests.support.works import shell


def test_a_real_hut_is_turned_and_built_on_minestom(minestom, hodman):
    path, server = shared_path("schematics", "simple-hut.litematic"), minestom()
    origin = BlockPos(-9, server.ground, -9)
    run = hodman("build", path, "--server", server.address, "--at", *origin, "--rotate", 90, "--json")
    report = run.report()
    assert (run.wait(), report["state"], report["correct"], report["misplaced"]) == (0, "done", 101, 0)
    standing = server.blocks(Box(origin.offset(-4, 0, -4), origin.offset(9, 9, 9)))
    assert len(standing) == 101
    assert unlike_cells(transform(read_schematic(path), rotation=90), origin, standing) == {}


def test_a_closed_shell_is_finished_from_outside_on_flying_squid(flying_squid, hodman, tmp_path):
    server, scene = flying_squid(), shell((7, 5, 7))
    write_litematic(schematic_of(scene), path := tmp_path / "shell.litematic")
    origin = BlockPos(3, server.ground, 3)
    assert hodman("build", path, "--server", server.address, "--at", *origin).wait() == 0
    standing = server.blocks(Box(origin.offset(-3, 0, -3), origin.offset(9, 9, 9)))
    assert standing.keys() == {origin.offset(*cell) for cell in scene}
    clicks = server.clicks()
    assert not any(click.on_air or click.distance > 5 for click in clicks)
    assert clicks[-1].eye.block not in Box.sized(origin, (7, 5, 7))


def test_an_interrupted_build_says_so_and_the_same_command_finishes_it(minestom, hodman, tmp_path):
    server, scene = minestom(), shell((6, 4, 6))
    write_litematic(schematic_of(scene), path := tmp_path / "shell.litematic")
    server.set_block((3, server.ground, 3), "gold_block")
    command = ("build", path, "--server", server.address, "--at", 3, server.ground, 3, "--json")
    first = hodman(*command)
    first.wait_for_line(r"[2-5]\d%")
    first.interrupt()
    assert first.report()["state"] == "paused"
    second = hodman(*command)
    report = second.report()
    assert (second.wait(), report["correct"], report["broken"]) == (1, len(scene) - 1, 0)
    assert [(each["at"], each["reason"]) for each in report["exceptions"]] == [
        ([3, server.ground, 3], "in the way")
    ]
    assert report["placed"] < len(scene) - 10
