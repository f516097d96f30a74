"""The farmer of docs/plugins.md, on a server that other people wrote."""

from hodman_protocol.geometry import BlockPos, Box
from tests.support.examples import example_files


def test_the_farmer_reaps_and_sows_on_minestom(minestom, join, hodman, home):
    server = minestom(mode="survival")
    field = Box.sized(BlockPos(5, server.ground, 3), (3, 1, 2))
    server.set_blocks({cell.offset(0, -1, 0): "farmland[moisture=7]" for cell in field})
    server.fill(field, "wheat[age=7]")
    (home / "features").mkdir(parents=True)
    (home / "features" / "farmer.py").write_text(example_files()["farmer.py"], encoding="utf-8")
    owner = join(server.port, "Owner")
    hodman("run", server.address, "--owner", "Owner").wait_for_line(r"pair \d+")
    server.wait_for_player("Hodman")
    owner.whisper("Hodman", "goto 2 -60 2")
    owner.wait_for_message("At 2")

    owner.whisper("Hodman", "harvest")
    owner.wait_for_message("I have 6 wheat")

    assert server.inventory("Hodman")["wheat"] == 6
    assert {at: str(block) for at, block in server.blocks(field).items()} == dict.fromkeys(
        field, "wheat[age=0]"
    )
