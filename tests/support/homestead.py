"""A survival bot with chests to draw on, and the books that show whether any item was lost."""

from collections import Counter
from dataclasses import replace

from hodman_features.practice import Rules
from hodman_features.schematics import cost
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import GameMode
from tests.support.talk import Talk

CHEST = BlockPos(4, 64, 0)
ORIGIN = BlockPos(10, 64, 10)
SURVIVAL = Rules(game_mode=GameMode.SURVIVAL, view_distance=3)


def row(*blocks, z=0):
    return {(x, 0, z): block for x, block in enumerate(blocks)}


def floor(block, width, depth, *, y=0):
    return {(x, y, z): block for x in range(width) for z in range(depth)}


def hut(side, height, wall="oak_planks", roof="cobblestone"):
    """With a doorway."""
    ring = [(x, z) for x in range(side) for z in range(side) if {x, z} & {0, side - 1}]
    walls = {(x, y, z): wall for x, z in ring for y in range(height) if (x, z) != (1, 0) or y > 1}
    return walls | floor(roof, side, side, y=height)


def filled_box(*stacks, name="shulker_box", **more):
    return ItemStack(name, contents=tuple(ItemStack(*stack) for stack in stacks), **more)


class Homestead(Talk):
    def __init__(
        self, blocks=None, *, schematics=(), rules=None, version="1.21.11", latency=0.005, **options
    ):
        schematics = {"plan": blocks} if blocks else schematics
        rules = replace(SURVIVAL, **(rules or {}))
        super().__init__(schematics, rules=rules, version=version, latency=latency, **options)
        self.player = self.server.players["Hodman"]

    def link(self, goods=(), at=CHEST):
        assert not self.world.stock(at, goods)
        self.wait(0.3)
        return self.ask(f"chest add {at}")

    def start(self, *more):
        """The books are opened here."""
        self.wait(0.3)
        self.open_books()
        return self.tell("load plan", f"at {ORIGIN}", *more, "build")

    def build(self, *more):
        self.start(*more)
        return self.ending()

    def open_books(self):
        self.before, self.census = self.world.snapshot(), self.server.census()

    def stored(self, at=CHEST):
        counts = Counter()
        for stack in filter(None, self.world.slots(at)):
            counts[stack.name] += stack.count
        return counts

    def standing(self):
        """Whatever differs from when the books were opened."""
        return self.world.changed_since(self.before)

    def built(self):
        return Counter(state.name for state in self.standing().values())

    def balance(self):
        """Items gained and lost, with the blocks that now stand counted as their items."""
        books = self.server.census()
        books.subtract(self.census)
        for state in self.standing().values():
            books.update(cost(state, self.world.registry))
        return {item: count for item, count in books.items() if count}

    def assert_tidy(self, size):
        site = Box.sized(ORIGIN, size)
        assert [cell for cell in self.standing() if cell not in site] == []
        assert self.server.drops == []
        assert self.server.log.of("throw") == self.server.log.of("loss") == self.server.log.kicks == []
