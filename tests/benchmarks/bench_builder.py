"""The builder's pace beside mineflayer's, its survey beside plain numpy, and its cost on a large build.

python -m tests.benchmarks.bench_builder [pace] [survey] [cathedral-start] [cathedral]

The whole cathedral is built only if it is named, as it takes long.
"""

import gc
import math
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from hodman.config import Settings
from hodman.runtime import Phase
from hodman.tasks.ledger import Ledger
from hodman.world import World
from hodman_features.builder.model.blueprint import Blueprint
from hodman_features.builder.model.options import BuildOptions
from hodman_features.builder.model.site import Part, Site
from hodman_features.builder.model.survey import Survey
from hodman_features.builder.run.build import Build
from hodman_features.cli.demo_run import DemoRun
from hodman_features.schematics import Schematic, read_schematic, write_litematic
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos, Box, ChunkPos
from hodman_protocol.messages import ChunkData
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST
from hodman_protocol.wire.palettes import PackedSection
from tests.live.rigs.command import Command
from tests.live.rigs.player import Player
from tests.live.rigs.relay import Relay
from tests.live.rigs.servers import Minestom
from tests.support.shared import SHARED

ROUND_TRIP = 0.1
FLAT_SIDE = 40
# Its best: it is put beside each cell at no cost, and does not wait for its head to turn.
MINEFLAYER_LOOP = """
const corners = [[-20, -20], [-6, -20], [-20, -11], [-6, -11]]
while (!corners.every(([x, z]) => bot.blockAt(vec([x, ground, z])))) await bot.waitForTicks(1)
bot.physicsEnabled = false
const Item = require('prismarine-item')(bot.registry)
await bot.creative.setInventorySlot(36, new Item(bot.registry.itemsByName.stone.id, 64))
bot.setQuickBarSlot(0)
for (let n = 0; n < 150; n++) {
  const [x, z] = [-20 + n % 15, -20 + Math.floor(n / 15)]
  bot.entity.position = vec([x + 0.5, ground + 2, z + 0.5])
  await bot._placeBlockWithOptions(bot.blockAt(vec([x, ground - 1, z])), vec([0, 1, 0]), { forceLook: true })
}
"""


def click_rate(server, name):
    times = [click.seconds for click in server.clicks() if click.player == name]
    return (len(times) - 1) / (times[-1] - times[0])


def compare_pace():
    flat = Schematic.from_grid([BlockState("stone")], np.zeros((1, FLAT_SIDE, FLAT_SIDE), np.uint16))
    with (
        tempfile.TemporaryDirectory() as folder,
        Minestom() as server,
        Relay(server.port, round_trip=ROUND_TRIP) as relay,
    ):
        write_litematic(flat, path := Path(folder, "flat.litematic"))
        with Player(relay.port, "Peer", version=server.version) as peer:
            peer.evaluate(MINEFLAYER_LOOP, ground=server.ground)
        theirs = click_rate(server, "Peer")
        print(
            f"A {FLAT_SIDE} by {FLAT_SIDE} floor on Minestom at {ROUND_TRIP * 1000:.0f} ms. Blocks a second:"
        )
        for pace, corner in (("normal", (2, server.ground, 2)), ("max", (2, server.ground, -2 - FLAT_SIDE))):
            options = ("--server", relay.address, "--at", *corner, "--pace", pace, "--name", pace, "--json")
            with Command("build", path, *options, home=Path(folder)) as command:
                report = command.report(timeout=600)
            assert (
                len(server.blocks(Box.sized(BlockPos(*corner), flat.size)))
                == report["placed"]
                == FLAT_SIDE**2
            )
            ours = click_rate(server, pace)
            print(f"  {pace:<8}{ours:6.1f}   mineflayer {theirs:.1f}   {ours / theirs:.1f}x")


def best_of(action, rounds=7):
    def seconds():
        start = time.process_time()
        action()
        return time.process_time() - start

    return min(seconds() for _ in range(rounds))


def compare_survey():
    registry, random = registry_for(NEWEST), np.random.default_rng(1)
    names = sorted(name for name, block in registry.blocks.items() if block.item and not block.properties)[
        :300
    ]
    palette = [AIR, *map(BlockState, names)]
    grid = random.integers(1, len(palette), (128, 256, 256), np.uint16) * (
        random.random((128, 256, 256)) < 0.3
    )
    blueprint = Blueprint(Site(Schematic.from_grid(palette, grid), BlockPos(0, 0, 0)), registry)
    grid, table = blueprint.site.grid, np.array([each or 0 for each in blueprint.ids], np.uint16)
    built = table[grid] * (random.random(grid.shape) < 0.5)
    world = World(registry)
    for x, z in Box.sized(BlockPos(0, 0, 0), (256, 1, 256)).chunks():
        column = built[:, 16 * z : 16 * z + 16, 16 * x : 16 * x + 16]
        sections = [PackedSection.of(np.ascontiguousarray(cells)) for cells in column.reshape(-1, 16, 16, 16)]
        world.load_chunk(ChunkData(ChunkPos(x, z), [PackedSection.filled(0)] * 4 + sections))
    survey = Survey(blueprint)
    ours, plain = best_of(lambda: list(survey.read_all(world))), best_of(lambda: table[grid] == built)
    assert survey.correct == np.count_nonzero(built)
    print(f"A survey of {grid.size:,} cells, half built: {ours * 1000:.0f} ms.")
    print(f"  One numpy look-up and comparison: {plain * 1000:.0f} ms. Ratio: {ours / plain:.1f}x.")


def tick_costs(schematic, part, most_blocks):
    """The CPU seconds of each of the bot's ticks, the server's work left out, and the job's report."""
    rehearsal = DemoRun(schematic, NEWEST, Settings())
    bot, costs = rehearsal.arrive(), []
    bot.runtime.every_tick(Phase.EVENTS, lambda: costs.append(time.process_time()))
    bot.runtime.every_tick(Phase.WORK, lambda: costs.append(time.process_time() - costs.pop()))
    site = Site(rehearsal.site.schematic, rehearsal.site.origin, part=part)
    build = Build(bot, site, BuildOptions(), Ledger(rehearsal.database, "bench"))
    task = bot.spawn(build.run())
    # As the program does, which keeps all that was imported out of a tick's collections.
    gc.freeze()
    rehearsal.clock.run_until(lambda: task.done or build.state.placed >= most_blocks, math.inf)
    report = build.report()
    return np.array(costs), report


def measure_cathedral(most_blocks=math.inf):
    path = SHARED / "schematics" / "cathedral.litematic"
    if not path.exists():
        print(f"There is no {path}.")
        return
    if most_blocks < math.inf:
        print(f"The first {most_blocks:,} blocks only:")
    each = []
    for title, part in (("its fifth tenth", Part(5, 10)), ("cathedral.litematic", None)):
        costs, report = tick_costs(read_schematic(path), part, most_blocks)
        each.append(costs.sum() / report.placed)
        print(
            f"{title}: {report.correct:,} of {report.blocks - report.left_out:,} at "
            f"{report.placed / report.seconds:.1f} a second, {each[-1] * 1000:.2f} ms of CPU a block. Ticks: "
            f"99% under {np.quantile(costs, 0.99) * 1000:.1f} ms, the longest {costs.max() * 1000:.0f} ms.",
            flush=True,
        )
    print(f"  A block of the whole costs {each[1] / each[0]:.2f}x one of the tenth.")


if __name__ == "__main__":
    usual = {
        "pace": compare_pace,
        "survey": compare_survey,
        "cathedral-start": lambda: measure_cathedral(3000),
    }
    for name in sys.argv[1:] or usual:
        (usual | {"cathedral": measure_cathedral})[name]()
