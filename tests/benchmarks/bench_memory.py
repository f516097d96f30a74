"""An idle bot's memory beside mineflayer's, on one server with the same chunks. Linux only."""

import re
import tempfile
import time
from pathlib import Path

from tests.live.rigs.command import Command
from tests.live.rigs.player import Player
from tests.live.rigs.servers import FlyingSquid, Minestom

VIEW_DISTANCE = 8
IDLE_SECONDS = 30
COUNT_CHUNKS = """
from hodman import Feature, command

class Counting(Feature):
    @command
    def chunks(self) -> str:
        return f"{len(self.bot.world.chunks)} chunks"
"""


def megabytes(process):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


def compare(server, home):
    with (
        Player(server.port, "Peer", version=server.version, view_distance=VIEW_DISTANCE) as peer,
        Command("run", server.address, "--owner", "Peer", home=home) as ours,
    ):
        ours.wait_for_line("Obeying", timeout=60)
        time.sleep(IDLE_SECONDS)
        ours.type("chunks")
        counts = ours.wait_for_line(r"^\d+ chunks"), peer.evaluate("return bot.world.getColumns().length")
        mine, theirs = megabytes(ours), megabytes(peer)
    print(f"{type(server).__name__} {server.version}: hodman {mine:.0f} MB with {counts[0]}, ", end="")
    print(f"mineflayer {theirs:.0f} MB with {counts[1]}: {mine / theirs:.0%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "features").mkdir()
        Path(folder, "features", "counting.py").write_text(COUNT_CHUNKS)
        for kind in (Minestom, FlyingSquid):
            with kind(view_distance=VIEW_DISTANCE) as server:
                compare(server, Path(folder))
