"""Scaffolding on a server that other people wrote."""

from hodman_features.schematics import write_litematic
from hodman_protocol.geometry import BlockPos, Box
from tests.live.rigs.fixtures import *  # noqa: F403
from tests.support.survival_job import tower
from tests.support.talk import schematic_of


def test_a_tower_with_an_overhang_and_a_floating_block_is_built_from_the_hotbar(
    flying_squid, hodman, tmp_path
):
    overhang = Box(BlockPos(3, 12, 0), BlockPos(5, 12, 2))
    scene = tower(13, 3) | dict.fromkeys(overhang, "oak_planks") | {BlockPos(1, 8, 6): "bricks"}
    write_litematic(schematic_of(scene), path := tmp_path / "tower.litematic")
    server = flying_squid(mode="survival")
    server.set_inventory(
        "Hodman", {"stone_bricks": 105, "oak_planks": 9, "bricks": 1, "dirt": 64, "iron_shovel": 1}
    )
    origin = BlockPos(3, server.ground, 3)
    run = hodman("build", path, "--server", server.address, "--at", *origin, "--json")
    assert run.wait(timeout=150) == 0, run.log
    assert run.report().get("scaffold_lost", 0) == 64 - server.census().players["dirt"]
    standing = server.blocks(Box(origin.offset(-12, 0, -12), origin.offset(18, 20, 18)))
    assert {cell: block.name for cell, block in standing.items()} == {
        origin.offset(*at): name for at, name in scene.items()
    }
    assert not any(click.on_air or click.distance > 4.5 for click in server.clicks())
