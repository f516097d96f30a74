"""Rehearses every real sample under 10,000 blocks, and scores it in the practice server's world.

Under each score is where its ticks went, as `tick_budget` counts them, and the commonest reasons for a miss.

python -m tests.benchmarks.scoreboard [--mode M] [--kind K] [--jobs N] [--limit SECONDS] [part of a name ...]
"""

import argparse
import math
import os
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace

from hodman.config import Settings
from hodman.tasks.ledger import Ledger
from hodman_features.builder.model.options import BuildOptions
from hodman_features.builder.run.build import Build
from hodman_features.schematics import SchematicError, read_schematic
from hodman_protocol.versions import NEWEST
from tests.benchmarks.furnishings import judge_furnishings
from tests.benchmarks.tick_budget import Budget, TimedRun
from tests.support.shared import SHARED

MOST_BLOCKS = 10_000
LONGEST_GAME_SECONDS = 24 * 3600
# A sample with this share of redstone parts is a machine.
MACHINE_SHARE = 0.02
PARTS = (
    "redstone",
    "repeater",
    "comparator",
    "observer",
    "piston",
    "hopper",
    "dropper",
    "dispenser",
    "crafter",
)
# Sheets of every block, which are no builds.
SHEETS = ("all-states", "demo-many-blocks")
COLUMNS = "  cells    right wrong left lost set-back  per s       slots entities CPU s"


@dataclass
class Score:
    buildable: int = 0
    correct: int = 0
    placed: int = 0
    misplaced: int = 0
    scaffold: int = 0
    setbacks: int = 0
    seconds: float = 0.0
    lost: int = 0
    # Working contents and placeable entities: how many the file has, and how many of those stand right.
    slots: int = 0
    slots_right: int = 0
    entities: int = 0
    entities_right: int = 0
    # Of the whole rehearsal, with the server's part and the check.
    cpu_seconds: float = 0.0
    budget: Budget = field(default_factory=Budget)
    reasons: str = ""

    def __add__(self, other):
        return Score(*(mine + getattr(other, name) for name, mine in vars(self).items() if name != "reasons"))

    def __str__(self):
        share = 100 * self.correct / max(self.buildable, 1)
        rate = self.placed / max(self.seconds, 1)
        faults = f"{self.misplaced:>5} {self.scaffold:>4} {self.lost:>4} {self.setbacks:>8}"
        slots, entities = f"{self.slots_right}/{self.slots}", f"{self.entities_right}/{self.entities}"
        furnished = f"{slots:>11} {entities:>8}"
        return f"{self.buildable:>7} {share:7.2f}% {faults} {rate:6.1f} {furnished} {self.cpu_seconds:5.0f}"


def samples(wanted):
    for path in sorted((SHARED / "schematics").glob("*.*")):
        is_wanted = not wanted or any(part in path.name for part in wanted)
        if is_wanted and path.suffix != ".json" and not path.name.startswith(SHEETS):
            try:
                schematic = read_schematic(path)
            except SchematicError:
                continue
            if schematic.block_count < MOST_BLOCKS:
                parts = sum(n for state, n in schematic.counts.items() if any(p in state.name for p in PARTS))
                yield (
                    schematic.block_count,
                    path,
                    "machines" if parts >= MACHINE_SHARE * schematic.block_count else "houses",
                )


def rehearse(path, survival, limit=math.inf):
    """After `limit` seconds of CPU the job is told to stop, and what stands by then is scored."""
    began = time.process_time()
    rehearsal = TimedRun(read_schematic(path), NEWEST, Settings(), survival=survival)
    options = BuildOptions(wait=0)
    looker = rehearsal.arrive()
    check = rehearsal.follow(
        looker, Build(looker, rehearsal.site, options, Ledger(looker.database, "check")).check()
    )
    looker.stop()
    # As an owner would on an empty lawn, with `allow all`.
    options = replace(options, allowed=frozenset(each.at for each in check.unsafe))

    def watch(_progress):
        if time.process_time() - began > limit or rehearsal.clock.seconds() > LONGEST_GAME_SECONDS:
            rehearsal.state.stopped = "OUT OF TIME"

    report = rehearsal.build(options, watch)
    failed = [problem for problem in report.exceptions if not problem.reason.is_left_out]
    # No player could make a block stay where the finished schematic gives it nothing to rest on.
    hopeless = {problem.at for problem in (*check.unsupported, *check.impossible)} & {
        each.at for each in failed
    }
    reasons = Counter(f"{each.block.name} {each.reason}" for each in failed if each.at not in hopeless)
    reasons.update(f"{each.what}: {each.why.partition(' at ')[0][:44]}" for each in report.furnished.undone)
    remarks = [report.stopped, options.allowed and f"{len(options.allowed)} allowed"]
    slots, entities = judge_furnishings(path, rehearsal)
    return Score(
        report.blocks - report.left_out - len(hopeless),
        report.correct,
        report.placed,
        report.misplaced,
        report.scaffold_left,
        rehearsal.server.log.count("setback"),
        report.seconds,
        rehearsal.harm().items_lost,
        *slots,
        *entities,
        time.process_time() - began,
        rehearsal.stopwatch.budget,
        ", ".join([*filter(None, remarks), *(f"{count} {why}" for why, count in reasons.most_common(6))]),
    )


def score(job):
    path, modes, limit = job
    return [rehearse(path, survival, limit) for survival in modes]


def show(name, kind, titles, scores):
    print(f"{name[:34]:35}{kind:9}{' | '.join(map(str, scores))}")
    for title, each in zip(titles, scores, strict=True):
        print(f"    {title}: {each.budget.describe(each.placed)}. {each.reasons}".rstrip(), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--mode", choices=["creative", "survival", "both"], default="both")
    parser.add_argument("--kind", choices=["houses", "machines"])
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--limit", type=float, default=math.inf, help="Seconds of CPU for one rehearsal.")
    arguments = parser.parse_args()
    chosen = [each[1:] for each in sorted(samples(arguments.names)) if arguments.kind in (None, each[2])]
    if not chosen:
        sys.exit(f"No samples in {SHARED / 'schematics'}. Set HODMAN_SAMPLES to the folder above them.")
    titles = ("creative", "survival") if arguments.mode == "both" else (arguments.mode,)
    modes = [title == "survival" for title in titles]
    print(f"{'':44}" + " | ".join(title.ljust(len(COLUMNS)) for title in titles))
    print(f"{'':44}" + " | ".join([COLUMNS] * len(titles)))
    totals = {}
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for (path, kind), scores in zip(
            chosen, pool.map(score, [(path, modes, arguments.limit) for path, _ in chosen]), strict=True
        ):
            show(path.name, kind, titles, scores)
            totals[kind] = [
                a + b for a, b in zip(totals.get(kind, [Score()] * len(modes)), scores, strict=True)
            ]
    for kind, scores in totals.items():
        show("all", kind, titles, scores)


if __name__ == "__main__":
    main()
