"""A small wood on the lawn, with rock under it, for a bot that has nothing but food."""

from collections import Counter
from random import Random

from hodman import BlockPos, Box, ItemStack
from hodman_features.practice.rules.blocks.loot import loot
from tests.support.homestead import CHEST, Homestead
from tests.support.talk import ENDINGS
from tests.support.trees import plant_big_tree

LAND = Box(BlockPos(-24, 54, 4), BlockPos(-2, 90, 26))
TREES = [BlockPos(x, 64, z) for x in (-20, -13, -6) for z in (8, 22)]
MIDDLE = BlockPos(-13, 64, 15)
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

    def suffer(self, blow):
        if blow == "kill":
            self.kill_bot()
            self.start_bot()
        elif self.player.online:
            self.player.disconnect() if blow == "disconnect" else self.player.kill()

    def until_done(self):
        def endings():
            return [line for line in self.owner.whispers if line.startswith(ENDINGS)]

        self.until(endings, timeout=1800)
        assert endings()[0].startswith("Done"), endings()

    def taken(self):
        """What the blocks that have gone from the land give when dug, but for the leaves."""
        gone = (
            was
            for cell, now in self.standing().items()
            if (was := self.world.block_in(self.before, cell)).name != now.name and now.name != "dirt"
            if not (was.is_air or was.name.endswith("_leaves"))
        )
        return Counter(stack.name for was in gone for stack in loot(self.world.registry, was, None))

    def assert_no_trace_outside(self, but=()):
        changed = {
            cell: now
            for cell, now in self.standing().items()
            if cell not in LAND and self.world.block_in(self.before, cell).name != now.name
        }
        assert Counter(now.name for now in changed.values()) <= Counter(but), changed
        assert [entry for entry in self.server.log.of("loss") if "sapling" not in entry.reason] == []


def fell_big_tree(shape, *, seed=0, blows=()):
    """Every log is accounted for, none stands, and each root has its sapling if the crown held one."""
    random, wood = Random(seed), Woodland(trees=[], seed=seed)
    kind, logs = plant_big_tree(wood.world, MIDDLE, shape)
    wood.mark()
    wood.ask(f"get 2 {kind}_log")
    for blow in blows:
        wood.until(lambda: wood.player.position.y > MIDDLE.y + 1.5, timeout=600)
        wood.wait(random.uniform(0, 8))
        wood.suffer(blow)
    wood.until_done()

    assert wood.player.items()[f"{kind}_log"] == len(logs)
    roots = {log: f"{kind}_sapling" for log in logs if log.y == MIDDLE.y}
    left = {cell: now.name for cell, now in wood.standing().items() if not now.is_air}
    planted = {cell: name for cell, name in left.items() if not name.endswith("_leaves")}
    if planted != roots:
        assert planted.items() < roots.items() and "no sapling yet" in wood.owner.whispers[-1]
        assert not any(wood.world.block_at(cell).name.endswith("_leaves") for cell in LAND)
    assert {wood.world.block_at(log).name for log in logs} <= {"air", f"{kind}_sapling"}
    assert wood.player.position.y < MIDDLE.y + 1
    assert wood.server.log.count("death") == blows.count("die")
    wood.assert_no_trace_outside()
    return wood


def get_through_mishaps(seed):
    """Kills, deaths, lost connections and full chests. All that left the land is accounted for."""
    random, wood = Random(seed), Woodland(seed=seed)
    wood.link([ItemStack("kelp", 64)] * random.choice((0, 25, 27)), CHEST)
    wood.mark()
    wood.ask("get 3 stone")
    for blow in random.sample(["kill", "kill", "disconnect", "die"], 3):
        wood.wait(random.uniform(3, 40))
        wood.suffer(blow)
    wood.until_done()

    have, taken, built = wood.server.census(), wood.taken(), wood.built()
    assert have["stone"] == 3
    assert have["kelp"] == wood.census["kelp"]
    in_tools = 8 * have["furnace"] + 3 * have["stone_pickaxe"]
    assert have["cobblestone"] + have["stone"] + in_tools == taken["cobblestone"]
    assert have["dirt"] == taken["dirt"]
    assert {"furnace", "crafting_table"}.isdisjoint(built)
    assert wood.server.drops == [] or {drop.stack.name for drop in wood.server.drops} == {"oak_sapling"}
    for root in TREES:
        trunk = [wood.world.block_at(root.offset(0, up, 0)).name for up in range(5)]
        assert set(trunk) == {"oak_log"} or set(trunk[1:]) == {"air"}
    wood.assert_no_trace_outside(but={"chest": built["chest"]})
