"""Rehearses real houses on real ground, and scores them in the practice server's world.

python -m tests.benchmarks.ground_scoreboard [--mode M] [--jobs N] [--pictures DIR] [seed ...]
"""

import argparse
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from hodman import Ledger
from hodman.config import Settings
from hodman_features.builder import Build, Outcome, digging_seconds
from hodman_features.cli.demo_run import DemoRun
from hodman_features.practice import Rules
from hodman_features.schematics import write_png
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST
from tests.support.ground_audit import GroundAudit
from tests.support.ground_sites import draw_pair, house_named
from tests.support.real_ground import saved
from tests.support.shared import SHARED

PAIRS = 30
LONGEST_GAME_SECONDS = 3600
FAULTS = ("deaths", "flooded", "lost", "outside", "logs", "floating", "scaffold")
HEADING = (
    f"{'cells':>6} {'right':>8} {'Done':>5} {' '.join(FAULTS)} {'placed':>6} {'dug':>6} {'per s':>5} on time"
)


@dataclass
class Score:
    counts: Counter = field(default_factory=Counter)
    remarks: list = field(default_factory=list)

    def __str__(self):
        counts = self.counts
        share = 100 * counts["correct"] / max(counts["cells"], 1)
        faults = " ".join(f"{counts[fault]:>{len(fault)}}" for fault in FAULTS)
        rate = (counts["placed"] + counts["dug"]) / max(counts["seconds"], 1)
        return (
            f"{counts['cells']:>6} {share:7.2f}% {counts['done']:>2}/{counts['runs']:<2} {faults} "
            f"{counts['placed']:>6} {counts['dug']:>6} {rate:5.1f} {counts['on_time']:>7}"
        )


class Rehearsal(DemoRun):
    def __init__(self, pair, survival):
        registry, settings = registry_for(NEWEST), Settings()
        site = pair.request.site(house_named(pair.house), registry)
        self.options = pair.request.options(settings, registry)
        # The same run as `hodman demo` makes, but for a shorter view.
        setting = {"save": saved(pair.save), "rules": Rules(view_distance=4)}
        super().__init__(site, NEWEST, settings, options=self.options, survival=survival, **setting)
        self.ground = GroundAudit(self.server, site.box)

    def foresee(self):
        """The seconds that `check` would give."""
        bot = self.arrive()
        found = self.follow(bot, Build(bot, self.site, self.options, Ledger(bot.database, "check")).check())
        creative, tools = (
            bot.me.is_creative,
            [stack for at in self.chests for stack in self.server.world.slots(at)],
        )
        bot.stop()
        self.effort, self.digging = found.effort, digging_seconds(self.registry, found.to_break.counts, tools)
        return self.effort.seconds(creative=creative, pace="normal") + (0 if creative else self.digging)

    def watch(self, progress):
        if self.clock.seconds() > LONGEST_GAME_SECONDS:
            raise TimeoutError(f"no end, while {progress.doing}")

    def score(self):
        foreseen = self.foresee()
        try:
            report = self.build(self.options, self.watch)
        except TimeoutError as error:
            return Score(Counter(runs=1, cells=self.site.block_count), [str(error)])
        harm, ground, wanted = self.harm(), self.ground, self.agreed.block_at
        found = {
            "flooded": ground.flooded(wanted),
            "outside": sorted(harm.changed_outside),
            "logs": ground.hanging_logs(wanted),
            "floating": ground.floating_ground(),
            "scaffold": ground.scaffolding(wanted),
        }
        counts = Counter(
            runs=1,
            done=int(report.state is Outcome.DONE),
            cells=report.blocks - report.left_out,
            correct=report.correct,
            deaths=harm.deaths,
            lost=harm.items_lost,
            placed=report.placed,
            dug=report.broken,
            seconds=report.seconds,
            on_time=int(abs(foreseen - report.seconds) <= report.seconds / 4),
            **{fault: len(cells) for fault, cells in found.items()},
        )
        world = self.server.world
        remarks = [
            f"{fault}: {self.audit.was_at(cells[0]).name} to {world.block_at(cells[0]).name} at {cells[0]}"
            for fault, cells in found.items()
            if cells
        ]
        return Score(counts, remarks if counts["done"] else [report.summary(), *remarks])


def score(modes, pictures, seed):
    pair, scores = draw_pair(seed), {}
    for mode in modes:
        rehearsal = Rehearsal(pair, mode == "survival")
        scores[mode] = rehearsal.score()
        if pictures:
            write_png(rehearsal.picture(), pictures / f"{seed}-{mode}.png")
    return pair, scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, default=range(PAIRS))
    parser.add_argument("--mode", choices=["creative", "survival", "both"], default="both")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--pictures", type=Path)
    arguments = parser.parse_args()
    if not (SHARED / "worlds").is_dir():
        sys.exit(f"No saves in {SHARED / 'worlds'}. Set HODMAN_SAMPLES to the folder above them.")
    modes = ("creative", "survival") if arguments.mode == "both" else (arguments.mode,)
    totals = {mode: Score() for mode in modes}
    print(f"{'':12}{HEADING}")
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for pair, scores in pool.map(partial(score, modes, arguments.pictures), arguments.seeds):
            print(f"{pair.seed} {pair.kind}: {pair}")
            for mode, each in scores.items():
                print(f"  {mode:10}{each}", *each.remarks, sep="\n    ", flush=True)
                totals[mode].counts.update(each.counts)
    print("all", *(f"  {mode:10}{total}" for mode, total in totals.items()), sep="\n")


if __name__ == "__main__":
    main()
