"""The placement rules against servers whose rules other people wrote."""

import json

from hodman_features.schematics import Schematic, write_litematic
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Box


def test_minestom_agrees_on_stairs_and_hoppers_but_not_on_observers(minestom, hodman):
    server = minestom()
    families = [word for family in ("stairs", "hoppers", "observers") for word in ("--only", family)]
    run = hodman("probe", server.address, "--at", 3, server.ground, 3, *families, "--json")
    report = run.report()
    assert set(report["agreeing"]) == {"stairs", "hoppers"}
    # Its library turns an observer as it does a piston, and the game turns it the other way.
    assert [each["family"] for each in report["disagreements"]] == ["observers"] * 6
    area = Box.sized(BlockPos(3, server.ground, 3), (5, 8, 5))
    assert server.blocks(area) == {}


def test_minestom_agrees_on_errands_in_survival_and_the_bot_keeps_its_things(minestom, hodman, tmp_path):
    server, kit = minestom(mode="survival"), {"dirt": 2, "oak_log": 1, "chest": 1}
    server.set_inventory("Hodman", kit)
    run = hodman(
        "probe", server.address, "--at", 3, server.ground, 3, "--report", file := tmp_path / "out.json"
    )
    assert run.wait(90) == 0, run.log
    report = json.loads(file.read_text())
    assert (report["brand"], report["version"]) == ("minestom", "1.21.11")
    assert [each["name"] for each in report["checks"] if each["verdict"] != "agrees"] == ["placing"]
    assert server.blocks(Box.sized(BlockPos(3, server.ground, 3), (5, 8, 5))) == {}
    assert server.census().players == server.census().total == kit


def row_of(blocks):
    return {BlockPos(2 * index, 0, 0): BlockState.parse(block) for index, block in enumerate(blocks)}


def build(hodman, server, scene, folder):
    write_litematic(Schematic.from_blocks(scene), path := folder / "scene.litematic")
    return hodman("build", path, "--server", server.address, "--at", 3, server.ground, 3, "--json").report()


def test_a_family_that_minestom_turns_its_own_way_is_corrected(minestom, hodman, tmp_path):
    server = minestom()
    campfires = [f"campfire[facing={side.label}]" for side in HORIZONTAL_FACES]
    scene = row_of([*campfires, "chest[facing=north,type=single]", "oak_slab[type=double]"])
    scene |= {BlockPos(0, 0, 2): BlockState.parse("chest[facing=north,type=left]")}
    scene |= {BlockPos(1, 0, 2): BlockState.parse("chest[facing=north,type=right]")}
    report = build(hodman, server, scene, tmp_path)
    assert report["state"] == "done"
    assert "campfires" in report["notes"][0]
    for at, wanted in scene.items():
        got = server.block(at.offset(3, server.ground, 3))
        assert got == got.with_properties(**wanted.properties)
        assert got.name == wanted.name


def test_a_run_ends_on_a_server_whose_facings_cannot_be_learnt(flying_squid, hodman, tmp_path):
    server = flying_squid()
    blocks = [
        f"{name}[facing={side.label}]" for name in ("oak_stairs", "furnace") for side in HORIZONTAL_FACES
    ]
    scene = row_of([*blocks, "oak_slab[type=double]"])
    report = build(hodman, server, scene, tmp_path)
    standing = server.blocks(Box.sized(BlockPos(1, server.ground, 1), (24, 3, 5)))
    assert {at: block.name for at, block in standing.items()} == {
        at.offset(3, server.ground, 3): block.name for at, block in scene.items()
    }
    assert report["notes"]
    assert report["placed"] <= 3 * len(scene)
