"""A job in survival, given by whisper, with the materials in the bot's inventory."""

from dataclasses import replace

from hodman_features.practice import Rules
from hodman_features.schematics import Schematic, adapt, bill
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.messages import GameMode
from tests.support.talk import Talk

ORIGIN = BlockPos(10, 64, 10)
TOOLS = ("iron_shovel", "iron_pickaxe")


def tower(height=12, width=5, block="stone_bricks"):
    """Hollow and closed, with a roof."""
    box = Box.sized(BlockPos(0, 0, 0), (width, height, width))
    return {cell: block for cell in box if cell.y == height - 1 or {cell.x, cell.z} & {0, width - 1}}


class SurvivalJob(Talk):
    """The blocks' lowest corner must be 0 0 0."""

    mode = GameMode.SURVIVAL

    def __init__(self, blocks, *, signs=None, rules=None, origin=ORIGIN, dirt=64, stocked=True, **options):
        self.origin = origin
        self.blocks = {BlockPos(*at): BlockState.parse(text) for at, text in blocks.items()}
        schematic = Schematic.from_blocks(self.blocks, signs=signs or {})
        super().__init__(
            {"scene": schematic}, rules=replace(rules or Rules(), game_mode=self.mode), **options
        )
        self.log, self.player = self.server.log, self.server.players["Hodman"]
        registry = self.bot.world.registry
        self.bill = bill(adapt(schematic, registry), registry)
        if stocked and self.mode is GameMode.SURVIVAL:
            self.give({**self.bill, **dict.fromkeys(TOOLS, 1)})
            self.give({"dirt": dirt})
        self.tell("load scene", f"at {origin}")
        self.remember()

    def give(self, items):
        for name, count in items.items():
            size = self.bot.world.registry.items[name].stack_size
            for given in range(0, count, size):
                assert self.player.give(name, min(size, count - given)) is None

    def remember(self):
        """Take the world as it is now for what must not change."""
        self._before = self.world.snapshot()

    def build(self, command="build", timeout=400):
        self.ask(command)
        return self.finish(timeout)

    def finish(self, timeout=400):
        ending = self.ending(timeout=timeout)
        self.wait(2)
        assert self.log.kicks == self.log.of("damage") == []
        return ending

    def at(self, position):
        return self.world.block_at(self.origin.offset(*position))

    def unlike(self):
        """The cells whose block or named properties are not the scene's."""
        return {
            at: str(there)
            for at, wanted in self.blocks.items()
            if (there := self.at(at)).name != wanted.name
            or there.with_properties(**wanted.properties) != there
        }

    def strays(self):
        """What has changed that is no block of the scene."""
        own = {self.origin.offset(*at) for at in self.blocks}
        return {
            cell: str(block)
            for cell, block in self.world.changed_since(self._before).items()
            if cell not in own and block.get("snowy") != "true"
        }

    def broken_of_the_scene(self):
        names = {state.name for state in self.blocks.values()}
        return [str(entry) for entry in self.log.breaks if entry.block.name in names]

    def is_outside_on_the_ground(self):
        x, y, z = self.player.position
        width, depth = (max(cell[axis] for cell in self.blocks) + 1 for axis in (0, 2))
        is_over_site = 0 <= x - self.origin.x < width and 0 <= z - self.origin.z < depth
        return y == self.server.ground_y and not is_over_site

    def assert_exact(self):
        assert self.unlike() == self.strays() == {}, (self.unlike(), self.strays())
        assert not self.broken_of_the_scene(), self.broken_of_the_scene()
        assert self.mode is GameMode.CREATIVE or self.is_outside_on_the_ground(), self.player.position


class CreativeJob(SurvivalJob):
    """The same scene and checks, for a bot that flies and needs no materials."""

    mode = GameMode.CREATIVE
