"""Crews beside one bot in game time, and the CPU that sixteen bots take, on the practice server.

python -m tests.benchmarks.bench_crew [--file FILE] [--survival] [SIZE ...]
"""

import argparse
import time
from pathlib import Path

from hodman.config import Settings
from hodman_features.builder.model.options import BuildOptions
from hodman_features.cli.demo_run import DemoRun
from hodman_features.practice import PracticeServer
from hodman_features.practice.connection.session import Session
from hodman_features.schematics import Schematic, read_schematic
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.versions import NEWEST

ROOM, STOREY = 9, 5


def barracks(rooms, storeys):
    """Rooms by rooms on each storey, with doorways, windows, posts and a parapet of stairs."""
    side, top = rooms * ROOM, storeys * STOREY
    blocks = {}
    for cell in Box(BlockPos(0, 0, 0), BlockPos(side, top + 1, side)):
        x, y, z = cell.x % ROOM, cell.y % STOREY, cell.z % ROOM
        is_outer = bool({cell.x, cell.z} & {0, side})
        if cell.y > top:
            blocks[cell] = (
                f"oak_stairs[facing={'east' if cell.x else 'west'}]" if cell.x in (0, side) else "air"
            )
        elif not y:
            blocks[cell] = "oak_planks"
        elif not (x or z):
            blocks[cell] = "oak_log[axis=y]"
        elif not (x and z) and not (x + z == 4 and y < 3):
            blocks[cell] = "glass" if is_outer and x + z in (2, 6, 7) and y in (2, 3) else "stone_bricks"
    return Schematic.from_blocks({at: BlockState.parse(text) for at, text in blocks.items()}, name="barracks")


class ServerTime:
    """Counts the CPU of the practice server's ticks and of its handling of messages, to take it off."""

    def __init__(self):
        self.seconds = 0.0
        self._count(PracticeServer, "_tick")
        self._count(Session, "message_received")

    def _count(self, kind, name):
        method = getattr(kind, name)

        def counted(*arguments):
            start = time.process_time()
            method(*arguments)
            self.seconds += time.process_time() - start

        setattr(kind, name, counted)


def compare(schematic, sizes, survival):
    print(f"{schematic.name}: {schematic.block_count:,} blocks, {'survival' if survival else 'creative'}.")
    server, first = ServerTime(), None
    for size in sizes:
        rehearsal, marks = DemoRun(schematic, NEWEST, Settings(), survival=survival, bots=size), []
        report = rehearsal.build(
            BuildOptions(wait=0), lambda _, marks=marks: marks.append(time.process_time() - server.seconds)
        )
        first = first or report.seconds
        print(
            f"  {size:2} bots: {report.correct:,} of {report.blocks - report.left_out:,} "
            f"in {report.seconds:.0f} s, {first / report.seconds:.1f}x the first. "
            f"{report.misplaced} misplaced, {report.scaffold_left} scaffolding left. "
            f"The bots took {(marks[-1] - marks[0]) / (len(marks) - 1):.2f} of a core.",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("sizes", nargs="*", type=int, default=[1, 4, 8, 16])
    parser.add_argument("--file", type=Path)
    parser.add_argument("--survival", action="store_true")
    chosen = parser.parse_args()
    built = barracks(3, 1) if chosen.survival else barracks(7, 1)
    compare(read_schematic(chosen.file) if chosen.file else built, chosen.sizes, chosen.survival)
