"""Map art in survival, from chests, in the practice server's game time. Houses are in the scoreboard.

python -m tests.benchmarks.bench_on_foot [carpet | staircase] [side]
"""

import sys
from random import Random

from hodman.config import Settings
from hodman_features.builder.model.options import BuildOptions
from hodman_features.schematics import Schematic, read_schematic
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos
from hodman_protocol.versions import version_named
from tests.benchmarks.tick_budget import TimedRun
from tests.support.shared import SHARED

COLOURS = ("white", "red", "blue", "lime", "black", "gray", "cyan", "pink")


def carpet(side):
    random = Random(1)
    cells = (BlockPos(x, 0, z) for x in range(side) for z in range(side))
    return Schematic.from_blocks({cell: BlockState(f"{random.choice(COLOURS)}_carpet") for cell in cells})


def staircase(side):
    """The north-west corner of a real map, or all of it from 129 up."""
    whole = read_schematic(SHARED / "schematics" / "mapart-staircase-lena.nbt")
    return Schematic.from_blocks(
        {cell: block for cell, block in whole.blocks() if max(cell.x, cell.z) < side}
    )


def main(kind="carpet", side=128):
    schematic = {"carpet": carpet, "staircase": staircase}[kind](int(side))
    run = TimedRun(schematic, version_named("1.21.11"), Settings(), survival=True)
    report = run.build(BuildOptions(wait=0))
    print(
        f"{kind} {side}: {report.correct:,} of {report.blocks:,} in {report.seconds:,.0f} game seconds, "
        f"{report.correct / report.seconds:.1f} a second, {report.scaffold_left} scaffolding left, "
        f"{report.scaffold_lost} lost\n    {run.stopwatch.budget.describe(report.placed)}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
