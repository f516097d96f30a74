import socket

from hodman.testing import Replay
from hodman_protocol.geometry import BlockPos


def test_a_recording_replays_the_servers_world(flying_squid, hodman, tmp_path):
    server = flying_squid(view_distance=2)
    gold = BlockPos(3, server.ground, 3)
    server.set_block(gold, "gold_block")
    run = hodman("record", server.address, tmp_path / "capture", "--seconds", 0.5)
    assert run.wait() == 0, run.log
    with Replay(tmp_path / "capture") as replay:
        replay.play_to_end()
        assert replay.bot.world.block_at(gold).name == "gold_block"


def test_a_failed_join_leaves_the_old_file(hodman, tmp_path):
    (tmp_path / "capture").write_text("old")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        run = hodman("record", f"127.0.0.1:{deaf.getsockname()[1]}", tmp_path / "capture", "--force")
        assert run.wait() == 3
    assert [path.read_text() for path in tmp_path.glob("capture*")] == ["old"]
