"""A small wood on the lawn, with rock under it, for a bot that has nothing but food."""

from collections import Counter

from hodman import BlockPos, Box
from hodman_features.practice.rules.blocks.loot import loot
from tests.support.homestead import Homestead

LAND = Box(BlockPos(-24, 54, 4), BlockPos(-2, 76, 26))
TREES = [BlockPos(x, 64, z) for x in (-20, -13, -6) for z in (8, 22)]
SAND = Box(BlockPos(-22, 63, 14), BlockPos(-19, 63, 17))


def grow(world, root, height=5):
    for y, radius in enumerate((2, 2, 1, 1), height - 3):
        for cell in Box(root.offset(-radius, y, -radius), root.offset(radius, y, radius)):
            steps = abs(cell.x - root.x) + abs(cell.z - root.z) + (y == height)
            world.set_block(cell, f"oak_leaves[distance={max(steps, 1)},persistent=false]")
    world.fill(Box(root, root.offset(0, height - 1, 0)), "oak_log[axis=y]")


class Woodland(Homestead):
    def __init__(self, *arguments, trees=TREES, **options):
        super().__init__(*arguments, **options)
        self.world.fill(Box(LAND.low.offset(-2, -2, -2), BlockPos(0, 60, 28)), "stone")
        self.world.fill(SAND, "sand")
        for root in trees:
            grow(self.world, root)
        self.player.give("cooked_beef", 16)

    def mark(self):
        self.wait(1)
        self.open_books()
        return self.tell(f"area {LAND.low} {LAND.high}", "area gather")

    def get(self, order):
        self.ask(f"get {order}")
        return self.ending(timeout=1800)

    def taken(self):
        """What the blocks that have gone from the land give when dug, but for the leaves."""
        gone = (
            was
            for cell, now in self.standing().items()
            if (was := self.world.block_in(self.before, cell)).name != now.name and now.name != "dirt"
            if not (was.is_air or was.name.endswith("_leaves"))
        )
        return Counter(stack.name for was in gone for stack in loot(self.world.registry, was, None))

    def assert_no_trace_outside(self):
        changed = {
            cell: now
            for cell, now in self.standing().items()
            if cell not in LAND and self.world.block_in(self.before, cell).name != now.name
        }
        assert changed == {}
        assert [entry for entry in self.server.log.of("loss") if "sapling" not in entry.reason] == []
