"""A survival house on Minestom at 100 ms, in real time, beside its rehearsal on the practice server.

python -m tests.benchmarks.bench_rehearsal [sample]
"""

import sys
import tempfile
from pathlib import Path

from hodman.config import Settings
from hodman_features.builder import BuildOptions
from hodman_features.cli.demo_run import DemoRun
from hodman_features.schematics import adapt, bill, read_schematic
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import version_named
from tests.live.rigs.command import Command
from tests.live.rigs.relay import Relay
from tests.live.rigs.servers import Minestom
from tests.support.shared import SHARED

VERSION, ROUND_TRIP = "1.21.11", 0.1
KIT = {"diamond_pickaxe": 1, "diamond_axe": 1, "diamond_shovel": 1, "dirt": 256, "cooked_beef": 64}


def on_minestom(path, schematic):
    """The report, and the blocks that stand in the site. The chests are where a rehearsal has them."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Minestom(VERSION, mode="survival") as server,
        Relay(server.port, round_trip=ROUND_TRIP) as relay,
    ):
        origin, chests = BlockPos(4, server.ground, 4), [BlockPos(x, server.ground, -3) for x in (4, 5)]
        server.set_chest(chests[0], bill(schematic, registry_for(version_named(VERSION))))
        server.set_chest(chests[1], KIT)
        options = ["--server", relay.address, "--at", *origin, "--wait", 0, "--json"]
        options += [word for chest in chests for word in ("--chest", *chest)]
        with Command("build", path, *options, home=Path(folder)) as command:
            return command.report(timeout=1800), len(server.blocks(Box.sized(origin, schematic.size)))


def main(name="green-cottage-v3.schem"):
    path, version = SHARED / "schematics" / name, version_named(VERSION)
    schematic = adapt(read_schematic(path), registry_for(version))
    report, standing = on_minestom(path, schematic)
    real = report["placed"] / report["seconds"]
    print(f"Minestom: {standing} of {schematic.block_count} stand, at {real:.2f} a second.", flush=True)
    run = DemoRun(schematic, version, Settings(), survival=True, latency=ROUND_TRIP / 2)
    rehearsed = run.build(BuildOptions(wait=0))
    rate = rehearsed.placed / rehearsed.seconds
    print(f"Rehearsed at {ROUND_TRIP * 1000:.0f} ms: {rate:.2f} a second. Ratio: {real / rate:.2f}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
