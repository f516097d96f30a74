"""A job in the water, given by whisper and stocked from chests, and what the server says came of it."""

from collections import Counter

from hodman import BlockPos, Box, ItemStack
from hodman_features.practice import Rules
from hodman_features.schematics import Schematic, adapt, bill
from hodman_protocol.blocks import BlockState
from hodman_protocol.messages import GameMode
from hodman_protocol.registry import Trait
from tests.support.real_ground import on_ground
from tests.support.talk import Talk

GEAR = {"iron_pickaxe": 2, "iron_shovel": 4, "iron_axe": 1, "bread": 64}


def box(*corners):
    return Box(BlockPos(*corners[:3]), BlockPos(*corners[3:]))


def room(size, wall="stone_bricks", *, roof=True):
    """A shell with air inside."""
    whole = Box.sized(BlockPos(0, 0, 0), size)
    inside = Box(BlockPos(1, 1, 1), whole.high.offset(-1, -roof, -1))
    return {tuple(cell): "air" if cell in inside else wall for cell in whole}


def door(x, y, z, facing):
    return {
        (x, y + up, z): f"oak_door[facing={facing},half={half}]" for up, half in enumerate(("lower", "upper"))
    }


def pier(length, depth, width=3, leg="oak_log[axis=y]"):
    """Along x, with its deck as the top layer."""
    deck = {(x, depth, z): "oak_planks" for x in range(length) for z in range(width)}
    return deck | {(x, y, z): leg for x in range(0, length, 4) for z in (0, width - 1) for y in range(depth)}


class SeaJob(Talk):
    """Without `ground`, the sea is east of x 5, `depth` deep over sand, and its top layer is y 63."""

    def __init__(self, blocks=None, *, survival=True, depth=6, fills=(), ground=None, goods=(), **options):
        mode = GameMode.SURVIVAL if survival else GameMode.CREATIVE
        rules = {"game_mode": mode, "hunger": survival, "view_distance": 3}
        self._fills = list(fills)
        if ground is None:
            bed = 63 - depth
            self._fills[:0] = (
                (box(6, bed - 4, -14, 34, bed, 20), "sand"),
                (box(6, bed + 1, -14, 34, 63, 20), "water"),
            )
        self.blocks = {BlockPos(*at): BlockState.parse(text) for at, text in (blocks or {}).items()}
        plans = {"plan": Schematic.from_blocks(self.blocks)} if blocks else {}
        super().__init__(plans, rules=on_ground(*ground, **rules) if ground else Rules(**rules), **options)
        self.player, self.log = self.server.players["Hodman"], self.server.log
        if survival:
            registry = self.world.registry
            wanted = bill(adapt(plans["plan"], registry), registry) if plans else {}
            self.stock(Counter(GEAR) + Counter(wanted) + Counter(dict(goods)))

    def set_scene(self):
        for area, block in self._fills:
            self.world.fill(area, block)

    def stock(self, goods):
        """In a row of chests beside the spawn."""
        size = {name: self.world.registry.items[name].stack_size for name in goods}
        stacks = [
            ItemStack(name, min(size[name], count - start))
            for name, count in goods.items()
            for start in range(0, count, size[name])
        ]
        self.chest = self.player.position.block.offset(0, 0, 1)
        for number in range(len(stacks) // 27 + 2):
            cell = self.chest.offset(0, 0, number)
            self.world.fill(Box(cell.offset(-1, 0, 0), cell.offset(1, 2, 0)), "air")
            assert not self.world.stock(cell, stacks[27 * number : 27 * number + 27])
            self.wait(0.3)
            self.ask(f"chest add {cell}")

    def start(self, *commands):
        self.wait(0.3)
        self.before, self.census = self.world.snapshot(), self.server.census()
        self.question = self.tell(*commands)
        if self.question.endswith("Say: yes"):
            self.ask("yes")

    def run_job(self, *commands, timeout=3000):
        self.start(*commands)
        return self.finish(timeout)

    def finish(self, timeout=3000):
        ending = self.ending(timeout=timeout)
        self.wait(3)
        return ending

    def build(self, origin, obstacles="clear", **options):
        self.origin = BlockPos(*origin)
        return self.run_job(
            "load plan", f"at {self.origin}", f"set obstacles {obstacles}", "build", **options
        )

    def unlike(self):
        """The scene's cells that hold another block, or water."""
        found = {at: self.world.block_at(self.origin.offset(*at)) for at in self.blocks}
        return {
            tuple(at): str(block)
            for at, block in found.items()
            if block.name.replace("cave_", "") != self.blocks[at].name
        }

    def wet(self, area):
        return [cell for cell in area if self.world.has(cell, Trait.WATER)]

    def changed_outside(self, area):
        changed = self.world.changed_since(self.before)
        return {cell: str(block) for cell, block in changed.items() if cell not in area}

    def mishaps(self):
        """Hurts, lost or left items, kicks, and steps that whole keys do not explain."""
        log = self.log
        entries = (*log.of("damage"), *log.of("loss"), *log.kicks, *log.setbacks)
        return [*map(str, entries), *(f"{drop.stack} at {drop.position.block}" for drop in self.server.drops)]
