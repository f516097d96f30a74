"""A real house on real ground, begun at nightfall, and the bot left there for three game days.

python -m tests.support.three_days peace|iron|bare SEED... [--days N] [--waves N]
"""

import argparse
import math
import time
from collections import Counter
from dataclasses import dataclass
from random import Random

from hodman import BlockPos, Ledger
from hodman.config import Settings
from hodman_features.builder import Build, Outcome, supply_for
from hodman_features.cli.demo_chests import link_chests
from hodman_features.cli.demo_run import DemoRun
from hodman_features.practice import Rules
from hodman_features.survival import Survival
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST
from tests.support.ground_sites import draw_pair, house_named
from tests.support.nights import IRON
from tests.support.real_ground import saved, surface

DAY_TICKS, _WAVE_SECONDS = 24_000, 25
# With no mobs; with iron gear, torches and a bed; and with none of those.
MODES = ("peace", "iron", "bare")


@dataclass
class Result:
    is_done: bool
    seconds: float
    deaths: int
    items_lost: int
    story: str


class ThreeDays(DemoRun):
    def __init__(self, seed, mode):
        pair, registry, settings = draw_pair(seed), registry_for(NEWEST), Settings()
        site = pair.request.site(house_named(pair.house), registry)
        self.draw = Random(seed)
        self.options, self.mode = pair.request.options(settings, registry), mode
        rules = Rules(view_distance=3) if mode == "peace" else Rules(view_distance=3).at_nightfall()
        setting = {"save": saved(pair.save), "rules": rules, "options": self.options, "survival": True}
        super().__init__(site, NEWEST, settings, **setting)
        self.bed, world = self.chests[-1].offset(0, 0, -1), self.server.world
        if mode == "iron":
            world.set_block(self.bed, "red_bed[facing=west,part=foot]")
            world.set_block(self.bed.offset(-1, 0, 0), "red_bed[facing=west,part=head]")
        for chest in self.chests if mode == "bare" else ():
            slots = world.slots(chest)
            slots[:] = [None if stack and stack.name in (*IRON, "torch") else stack for stack in slots]

    def live(self, days=3, waves=0):
        server, bot = self.server, self.arrive()
        self.bot, end = bot, server.time_of_day + days * DAY_TICKS
        link_chests(bot, self.chests)
        if self.mode == "iron":
            bot.feature(Survival).bed_add(None, self.bed)
        build = Build(bot, self.site, self.options, Ledger(self.database, "house"), supply=supply_for(bot))
        began, work = self.clock.seconds(), bot.scope.spawn(build.run())
        for wave in range(waves):
            self.clock.callLater(_WAVE_SECONDS * (wave + 1), self.send_a_wave)
        self.clock.run_until(lambda: work.done or bot.is_stopped, 3 * DAY_TICKS / 20)
        seconds, report = self.clock.seconds() - began, self.judged(build.report())
        while self.mode != "peace" and server.time_of_day < end and not bot.is_stopped:
            self.wait(5)
        log = server.log
        # What monsters blow out of the land, or die among, was never the bot's.
        own = bot.context.drops
        lost = own.take_losses().total() + sum(drop.item.count for drop in own.own() if drop.item)
        facts = {
            "kills": dict(Counter(entry.reason for entry in log.of("kill"))),
            "damage": round(sum(float(entry.reason.split()[0]) for entry in log.of("damage"))),
            "blasts": log.count("explosion"),
            "nights skipped": log.count("night skipped"),
            "deaths": [str(entry) for entry in log.of("death")],
            "losses": dict(self.losses()),
            "setbacks": len(log.setbacks),
        }
        story = f"{report.summary()} {' '.join(report.notes)} {facts} own {lost}"
        return Result(report.state is Outcome.DONE, seconds, log.count("death"), self.losses().total(), story)

    def send_a_wave(self):
        """One to three monsters, where they can see the bot or soon will."""
        player, draw = self.server.players["Hodman"], self.draw
        for _ in range(draw.choice((1, 1, 2, 3))):
            angle, distance = draw.uniform(0, math.tau), draw.uniform(12, 20)
            x, _, z = player.position.offset(distance * math.cos(angle), 0, distance * math.sin(angle)).block
            if self.server.world.is_known(BlockPos(x, 0, z).chunk):
                kind = draw.choice(("zombie", "zombie", "skeleton", "creeper", "spider", "enderman"))
                self.server.spawn_mob(kind, surface(self.server.world, x, z)).is_wild = True

    def losses(self):
        lost = Counter()
        for entry in self.server.log.of("loss"):
            count, name, *_ = entry.reason.split()
            lost[name] += int(count)
        return lost + Counter(drop.stack.name for drop in self.server.drops for _ in range(drop.stack.count))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=MODES)
    parser.add_argument("seeds", nargs="+", type=int)
    parser.add_argument("--days", type=float, default=3)
    parser.add_argument("--waves", type=int, default=0, help="extra monsters, every 25 seconds")
    arguments = parser.parse_args()
    for seed in arguments.seeds:
        began = time.process_time()
        result = ThreeDays(seed, arguments.mode).live(arguments.days, arguments.waves)
        print(
            seed,
            arguments.mode,
            f"{result.seconds:.0f} s,",
            result.story,
            f"[{time.process_time() - began:.0f} s of CPU]",
            flush=True,
        )


if __name__ == "__main__":
    main()
