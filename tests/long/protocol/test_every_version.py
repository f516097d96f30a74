"""The outside servers, on the versions that the live tests leave out."""

import pytest
import pytest_twisted

from hodman_features.schematics import Schematic, write_litematic
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box
from tests.live.protocol.node_check import QUICK, check_version
from tests.live.protocol.plain_server import NODE_NAMES
from tests.live.rigs.command import Command
from tests.live.rigs.servers import FlyingSquid, Minestom

SQUID_VERSIONS = ("1.20", "1.20.2", "1.20.3", "1.20.5", "1.21.1", "1.21.3", "1.21.4")
LAYERS = ("cobblestone", "oak_planks", "glass")
WALLS = {
    at: BlockState(LAYERS[at.y]) for at in Box(BlockPos(0, 0, 0), BlockPos(4, 2, 4)) if {at.x, at.z} & {0, 4}
}


@pytest.mark.parametrize("version", [version for version in NODE_NAMES if version not in QUICK], ids=str)
@pytest_twisted.ensureDeferred
async def test_the_bot_plays_and_the_server_reads_all_that_it_sends(version, caplog):
    await check_version(version)
    assert caplog.messages == []


@pytest.mark.parametrize(
    ("kind", "version"), [*((FlyingSquid, name) for name in SQUID_VERSIONS), (Minestom, "26.2")]
)
def test_it_builds(kind, version, tmp_path, home):
    write_litematic(Schematic.from_blocks(WALLS, name="walls"), tmp_path / "walls.litematic")
    with kind(version, view_distance=2) as server:
        corner = BlockPos(4, server.ground, 4)
        with Command(
            "build", tmp_path / "walls.litematic", "--server", server.address, "--at", *corner, home=home
        ) as run:
            assert run.wait() == 0, run.log
        standing = server.blocks(Box.sized(corner.offset(-3, 0, -3), (11, 6, 11)))
    assert standing == {at.offset(*corner): state for at, state in WALLS.items()}
    assert "bad" not in run.log
