"""Map art from a picture in the schematics folder, by whisper."""

from pathlib import Path

from PIL import Image

from hodman.home import Home
from hodman_features.cli.demo_chests import link_chests, stock_chests
from hodman_features.jobs import Jobs
from hodman_features.practice import Rules
from hodman_features.schematics import bill
from hodman_protocol.geometry import BlockPos
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import GameMode
from tests.support.map_item import map_of_world
from tests.support.talk import Talk


def patch_of(picture, size, at=(64, 64)):
    """One map that is transparent but for a small copy of the picture. By default it is at the spawn."""
    whole = Image.new("RGBA", (128, 128))
    whole.paste(picture.resize(size), at)
    return whole


class MapJob(Talk):
    def __init__(self, picture, **rules):
        folder = Home.locate().schematics
        folder.mkdir(parents=True, exist_ok=True)
        picture.save(folder / "view.png")
        super().__init__(rules=Rules(game_mode=GameMode.SURVIVAL, **rules))
        self.selections = self.bot.feature(Jobs).selections

    @property
    def site(self):
        return self.run(self.selections.site(self.selections.loaded()))

    @property
    def preview(self):
        return Image.open(Path(self.selections.loaded().path).with_name("preview.png"))

    @property
    def placed(self):
        progress = self.bot.feature(Jobs).progress
        return progress.correct if progress else 0

    def stock_for_the_build(self):
        chests = stock_chests(self.server, self.site)
        self.wait(1)
        link_chests(self.bot, chests)

    def give_the_bill(self):
        player, items = self.server.players["Hodman"], bill(self.site.schematic, self.world.registry)
        for item, count in {**items, "dirt": 64, "iron_shovel": 1, "iron_pickaxe": 1}.items():
            assert player.give(item, count) is None

    def link(self, items):
        """Chests by the spawn, which the bot looks into."""
        stacks = [
            (item, min(64, count - done)) for item, count in items.items() for done in range(0, count, 64)
        ]
        for index in range(0, len(stacks), 27):
            cell = BlockPos(index // 27 % 5 * 2 - 4, 64, -3 - index // 27 // 5 * 2)
            self.world.set_block(cell, "air")
            self.world.set_block(cell, "barrel")
            assert not self.world.stock(cell, [ItemStack(*stack) for stack in stacks[index : index + 27]])
        self.world.set_block(BlockPos(-6, 64, -3), "crafting_table")
        self.wait(1)
        assert self.ask("chest add near 12", timeout=120).startswith("Linked")

    def lay(self):
        """Put the build into the server's world, as if it had been built."""
        site = self.site
        for cell, state in site.schematic.blocks():
            self.world.set_block(site.origin.offset(*cell), state)
        self.wait(2)

    def map_and_preview(self):
        """The server's map, where the picture is not transparent."""
        shown, preview = map_of_world(self.world, self.site.box), self.preview
        return Image.composite(shown, preview, preview.getchannel("A")), preview
