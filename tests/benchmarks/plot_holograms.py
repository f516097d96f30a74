"""Plots the particles that mineflayer receives through the relay, for the cottage and each FILE.

python -m tests.benchmarks.plot_holograms FOLDER [FILE...]
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from hodman_features.schematics import cottage, write_litematic
from tests.live.rigs.command import Command
from tests.live.rigs.player import Player
from tests.live.rigs.servers import Minestom
from tests.support.attaching import ports_of
from tests.support.screens import plot


def received(game, command):
    game.chat(command)
    print(game.wait_for_message("Showing", timeout=120).text)
    time.sleep(1)
    game.take_particles()
    time.sleep(3)
    return list({tuple(each["at"]) for each in game.take_particles()})


def main(folder, files, home):
    (home / "schematics").mkdir()
    write_litematic(cottage(), home / "schematics" / "cottage.litematic")
    for file in files:
        shutil.copy(file, home / "schematics")
    ports = ("--proxy", 0, "--relay", 0)
    with (
        Minestom() as server,
        Command("run", server.address, "--owner", "Owner", *ports, home=home) as bot,
        Player(ports_of(bot)[1], "Owner") as game,
    ):
        for file in [Path("cottage.litematic"), *files]:
            for line, reply in ((f"!load {file.name}", "blocks"), (f"!at 4 {server.ground} 4", "Box")):
                game.chat(line)
                game.wait_for_message(reply, timeout=120)
            plot([received(game, "!show"), received(game, "!show outline")], folder / f"{file.stem}.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]], Path(scratch))
