"""What the first blocks of a small, a large and a huge build cost, on foot and in flight.

python -m tests.benchmarks.bench_scaling [survival | creative]
"""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from hodman import Ledger
from hodman.config import Settings
from hodman_features.builder import Build, BuildOptions
from hodman_features.cli.demo_run import DemoRun
from hodman_features.practice import Rules
from hodman_features.schematics import Schematic
from hodman_protocol.messages import GameMode
from hodman_protocol.versions import NEWEST
from tests.benchmarks.bench_crew import ROOM, STOREY, barracks
from tests.benchmarks.tick_budget import Budget, Stopwatch

# Rooms each way, and storeys.
SIZES = ((6, 1), (8, 5), (12, 24))
BLOCKS = 640


def block_of_flats(rooms, storeys):
    room = barracks(1, 1)
    grid = np.tile(room.grid[:STOREY, :ROOM, :ROOM], (storeys, rooms, rooms))
    return Schematic.from_grid(room.palette, grid)


def measure(mode, rooms, storeys):
    schematic = block_of_flats(rooms, storeys)
    run = DemoRun(schematic, NEWEST, Settings(), rules=Rules(game_mode=GameMode[mode.upper()]))
    bot = run.arrive()
    for _ in range(BLOCKS // 64 + 1):
        run.server.players["Hodman"].give("oak_planks", 64)
    build = Build(bot, run.site, BuildOptions(), Ledger(run.database, "bench"))
    stopwatch = Stopwatch(build, job := build.run())
    task = bot.spawn(job)
    run.until(lambda: task.done or build.state.placed)
    survey, stopwatch.budget = stopwatch.budget, Budget()
    run.until(lambda: task.done or build.state.placed >= BLOCKS)
    return (
        f"{schematic.block_count:>8,} blocks: {survey.cpu_seconds:.1f} s of CPU up to the first, then "
        f"{1000 * stopwatch.budget.cpu_seconds / build.state.placed:.1f} ms a block. Longest tick "
        f"{1000 * (survey + stopwatch.budget).longest_tick:.0f} ms. "
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB with the server."
    )


if __name__ == "__main__":
    for mode in sys.argv[1:] or ("survival", "creative"):
        for size in SIZES:
            # A process each, for its own peak of memory.
            with ProcessPoolExecutor(1) as pool:
                print(mode, pool.submit(measure, mode, *size).result(), flush=True)
