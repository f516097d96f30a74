"""An owner queues a base on real ground and logs off. All night the server and strangers go wrong.

python -m tests.support.one_night SEED [--side N] [--hours N]
"""

import argparse
import os
import tempfile
import time
from collections import Counter
from random import Random

from hodman import BlockPos, BlockState, Box, ItemStack
from hodman_features.cli.demo_audit import Audit
from hodman_features.jobs import Jobs
from hodman_features.practice import Faults
from hodman_protocol.messages import GameMode
from tests.support.ground_audit import GroundAudit
from tests.support.nights import IRON
from tests.support.real_ground import on_ground
from tests.support.talk import ENDINGS, Talk

GROUND_Y = 65
CAMP = Box(BlockPos(42, 63, 4), BlockPos(50, 65, 7))
YARD_CORNER = BlockPos(38, GROUND_Y - 1, 14)
LAND = Box(BlockPos(4, 48, 36), BlockPos(60, 90, 60))
RAW = {"coal": 16, "raw_iron": 12, "wheat_seeds": 32, "oak_log": 24, "dirt": 128, "cooked_beef": 128}
GEAR = IRON | dict.fromkeys(("iron_pickaxe", "iron_axe", "iron_shovel", "iron_hoe", "water_bucket"), 1)
SECONDS_BETWEEN_BLOWS = 150
LONGEST_SILENT_STALL = 180


def house(side):
    """A cellar of cobblestone, three deep, under a room of wood, stone and glass."""
    blocks = {}
    for x, y, z in Box.sized(BlockPos(0, 0, 0), (side, 8, side)):
        sides = (x in (0, side - 1)) + (z in (0, side - 1))
        wall = "oak_log[axis=y]" if sides == 2 else "glass" if y == 5 and (x + z) % 3 == 0 else "oak_planks"
        if y == 0 or (y <= 3 and sides):
            blocks[x, y, z] = "cobblestone"
        elif y in (3, 7):
            blocks[x, y, z] = "oak_planks" if y == 3 else "stone_brick_slab[type=bottom]"
        else:
            blocks[x, y, z] = wall if sides else "air"
    for y in (1, 2, 3):
        blocks[1, y, 1] = "ladder[facing=east]"
    return blocks | {
        (2, 4, 0): "oak_door[facing=south,half=lower]",
        (2, 5, 0): "oak_door[facing=south,half=upper]",
    }


def field():
    cells = [(x, z) for x in range(3) for z in range(3) if (x, z) != (1, 1)]
    return (
        {(x, 0, z): "farmland[moisture=7]" for x, z in cells}
        | {(x, 1, z): "wheat[age=0]" for x, z in cells}
        | {(1, 0, 1): "water[level=0]"}
    )


class OneNight(Talk):
    def __init__(self, seed, side):
        self.random, self.blows = Random(seed), Counter()
        self.yard = Box.sized(YARD_CORNER, (side + 6, 6, side + 2))
        self.plans = {
            "house": (house(side), YARD_CORNER.offset(1, -3, 1)),
            "field": (field(), YARD_CORNER.offset(side + 2, 0, 1)),
        }
        faults = Faults(lag_spikes=0.01, longest_spike_seconds=3.0)
        rules = on_ground("forest-river", 46, 6, game_mode=GameMode.SURVIVAL, hunger=True, faults=faults)
        schematics = {name: blocks for name, (blocks, _) in self.plans.items()}
        super().__init__(schematics, rules=rules.at_nightfall(), seed=seed, latency=0.03)

    def set_scene(self):
        world = self.world
        world.fill(CAMP, "air")
        world.fill(Box(CAMP.low.offset(0, -2, 0), CAMP.high._replace(y=CAMP.low.y - 1)), "dirt")
        self.server.change_rules(spawn=CAMP.low.offset(4, 0, 2).floor_centre)
        for x, goods in enumerate((RAW, GEAR, {}, {})):
            world.stock(CAMP.low.offset(2 * x, 0, 0), goods)
        world.set_block(CAMP.high.offset(-1, -2, 0), "red_bed[facing=east,part=foot]")
        world.set_block(CAMP.high.offset(0, -2, 0), "red_bed[facing=east,part=head]")
        self.stranger = self.server.add_visitor("Stranger")

    def give_orders(self):
        self.audit, self.ground_audit = Audit(self.server), GroundAudit(self.server, self.yard)
        orders = [f"chest add {CAMP.low.offset(2 * x, 0, 0)}" for x in range(4)]
        orders += [f"bed add {CAMP.high.offset(0, -2, 0)}", f"area {LAND.low} {LAND.high}", "area gather"]
        orders += [f"area {self.yard.low} {self.yard.high}", "area level", "yes", "set obstacles clear"]
        for name, (_, corner) in self.plans.items():
            orders += [f"load {name}", f"at {corner}", "queue", "yes"]
        self.story = [f"> {order}\n{self.ask(order, timeout=120)}" for order in orders]

    def sleep_through(self, hours):
        deadline, moved_at, signs = self.clock.seconds() + 3600 * hours, self.clock.seconds(), None
        while self.bot.feature(Jobs).queue.open and self.clock.seconds() < deadline:
            self.wait(5)
            if self.random.random() < 5 / SECONDS_BETWEEN_BLOWS and self.server.players["Hodman"].online:
                blow = self.random.choice((self.restart_server, self.kill_process, self.pester))
                self.blows[blow.__name__] += 1
                blow()
            if signs != (signs := self._signs_of_life()):
                moved_at = self.clock.seconds()
            assert self.clock.seconds() - moved_at < LONGEST_SILENT_STALL, self.bot.feature(
                Jobs
            ).queue.snapshot()

    def restart_server(self):
        self.server.stop()
        self.wait(self.random.uniform(1, 30))
        self.server.start()

    def kill_process(self):
        self.kill_bot()
        self.start_bot()

    def pester(self):
        self.stranger.say("Owner whispers to you: cancel")
        self.stranger.whisper("Hodman", "undo")
        self.server.drop_item(ItemStack("emerald"), self.server.players["Hodman"].position.offset(0, 1, 0))

    def faults(self):
        """What the morning shows that it should not, by the server's world."""
        self.wait(10)
        wanted = {
            corner.offset(*at): BlockState.parse(block).name
            for blocks, corner in self.plans.values()
            for at, block in blocks.items()
        }
        agreed = self.yard.grown(6)
        harm = self.audit.harm(lambda cell: cell in wanted or cell in agreed or cell in LAND)
        endings = [line for line in self.owner.whispers if line.startswith(ENDINGS[:2])]
        found = {
            "not done": [line for line in endings if not line.startswith("Done")],
            "open": [status.title for status in self.bot.feature(Jobs).queue.open],
            "wrong": [cell for cell, name in wanted.items() if self.world.block_at(cell).name != name],
            "deaths": harm.deaths,
            "changed outside": harm.changed_outside,
            "lost": [str(each) for each in self.server.log.of("loss") if "emerald" not in each.reason],
            "taken": self.server.players["Hodman"].items()["emerald"],
            "left standing": [
                cell
                for cell in self.ground_audit.scaffolding(lambda cell: BlockState(wanted.get(cell, "air")))
                if cell.y >= GROUND_Y and not self.world.block_at(cell).name.endswith("_sapling")
            ],
        }
        return {kind: what for kind, what in found.items() if what}

    def _signs_of_life(self):
        log, jobs = self.server.log, self.bot.feature(Jobs).queue.snapshot()
        is_explained = any(job.activity.waits_for for job in jobs if job.state in ("working", "waiting"))
        doing = [str(job.activity.steps) for job in jobs]
        return log.count("place"), log.count("break"), doing, is_explained and self.clock.seconds()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("--side", type=int, default=7)
    parser.add_argument("--hours", type=float, default=8)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["HODMAN_HOME"] = home
        night = OneNight(arguments.seed, arguments.side)
        night.give_orders()
        print(*night.story, sep="\n", flush=True)
        heard = len(night.owner.whispers)
        try:
            night.sleep_through(arguments.hours)
        finally:
            print(*night.owner.whispers[heard:], sep="\n")
            print(f"{night.clock.seconds():.0f} s, {time.process_time():.0f} s of CPU, {dict(night.blows)}")
            print(night.faults() or "No fault.")


if __name__ == "__main__":
    main()
