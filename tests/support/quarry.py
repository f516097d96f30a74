"""A survival bot that digs a pit in real ground, and the server's books on it.

python -m tests.support.quarry forest-river X Y Z SIDE DEPTH digs one whose top north-west cell is X Y Z.
"""

import sys
import time
from collections import Counter

from hodman_features.cli.demo_audit import Audit
from hodman_features.cli.demo_camp import find_camp, pitch
from hodman_features.jobs import Jobs
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.messages import GameMode
from hodman_protocol.registry import Trait
from tests.benchmarks.tick_budget import Stopwatch
from tests.support.real_ground import on_ground
from tests.support.talk import Talk

_CHESTS_A_ROW = 6


class Quarry(Talk):
    """`fills` are put into the ground first."""

    def __init__(self, save, top, side, depth, fills=(), **options):
        self.pit, self._fills = Box.between(top, top.offset(side - 1, 1 - depth, side - 1)), fills
        rules = on_ground(save, top.x, top.z, game_mode=GameMode.SURVIVAL, hunger=True)
        super().__init__(rules=rules, latency=0.005, **options)
        for chest in self.chests:
            self.ask(f"chest add {chest}")
        self.audit, self.census = Audit(self.server), self.server.census()
        self.server.log.clear()

    def set_scene(self):
        for area, block in self._fills:
            self.world.fill(area, block)
        camp = find_camp(self.world, Box(self.pit.low._replace(y=self.pit.high.y), self.pit.high), 8, 4)
        pitch(self.world, camp)
        self.server.change_rules(spawn=camp.low.offset(1, 0, 2).floor_centre)
        self.owner.teleport(camp.low.offset(7, 0, 3).floor_centre)
        self.chests = [camp.low.offset(1 + number, 0, 1) for number in range(_CHESTS_A_ROW)]
        for chest in self.chests:
            self.world.set_block(chest, "chest[facing=south]")
        tools = {"diamond_pickaxe": 1 + self.pit.volume // 1400, "diamond_shovel": 2, "diamond_axe": 1}
        self.world.stock(self.chests[0], tools | {"cooked_beef": 64, "cobblestone": 256, "dirt": 256})

    def dig(self, timeout):
        self.question = self.tell(f"area {self.pit.low} {self.pit.high}", "area dig")
        self.ask("yes")
        jobs = self.bot.feature(Jobs)
        self.until(lambda: jobs.at_work, 30)
        self.site = jobs.at_work.state.site
        self.stopwatch = Stopwatch(jobs.at_work, jobs.queue._runner._fiber._coroutine)
        return self.ending(timeout=timeout)

    def harm(self):
        return self.audit.harm(lambda cell: cell in self.pit or self.site.block_at(cell) is not None)

    def left_standing(self):
        """What is in the pit and holds back no water, lava or hanging gravel."""
        wet = Trait.WATER | Trait.LAVA

        def would_come(cell):
            hangs = self.world.has(cell, Trait.GRAVITY) and self.world.has(cell.offset(0, -1, 0), Trait.AIR)
            return hangs or self.world.has(cell, wet)

        def is_dam(cell):
            around = Box(cell, cell).grown(1)
            is_heaped = self.world.has(above := cell.offset(0, 1, 0), Trait.GRAVITY) and is_dam(above)
            return is_heaped or any(near not in self.pit and would_come(near) for near in around)

        return {
            cell: block.name
            for cell, block in self.world.blocks_in(self.pit).items()
            if not (block.is_air or is_dam(cell))
        }

    def unaccounted(self):
        """Items that the server dropped, and that are in no chest, inventory or placed block."""
        log, blocks = self.server.log, self.world.registry.blocks
        found = self.server.census()
        found.subtract(self.census)
        found.update(blocks[entry.block.name].item for entry in log.placements)
        found.subtract(drop.stack.name for drop in self.server.drops for _ in range(drop.stack.count))
        # These always drop one of the same thing. The server's log of losses answers for the rest.
        certain = {"stone": "cobblestone", "grass_block": "dirt", "deepslate": "cobbled_deepslate"}
        certain |= {name: name for name in ("cobblestone", "dirt", "sand", "andesite", "diorite", "granite")}
        owed = Counter(certain[entry.block.name] for entry in log.breaks if entry.block.name in certain)
        return {item: count - found[item] for item, count in owed.items() if count != found[item]}

    def carried_spoil(self):
        """The blocks that are not in the chests."""
        stacks = filter(None, self.bot.inventory.own)
        return sum(stack.count for stack in stacks if self.world.registry.items[stack.name].block)

    def describe(self):
        dug = self.server.log.count("break")
        return (
            f"{dug:,} blocks in {self.stopwatch.budget.ticks.total() / 1200:.1f} min: "
            f"{self.stopwatch.budget.describe(dug)}. {self.harm().summary()}"
        )


if __name__ == "__main__":
    name, *numbers = sys.argv[1:]
    x, y, z, width, height = map(int, numbers)
    quarry, began = Quarry(name, BlockPos(x, y, z), width, height), time.process_time()
    print(quarry.dig(3 * width * width * height + 600), quarry.question, quarry.describe(), sep="\n")
    print(quarry.left_standing(), quarry.unaccounted(), f"{time.process_time() - began:.0f} s of CPU")
