"""A bot with the built-in features on a stage, and players who whisper to it."""

from hodman.config import Settings
from hodman.home import Home
from hodman_features.admin import Admin
from hodman_features.jobs import Jobs
from hodman_features.schematics import Schematic, write_litematic
from hodman_features.supplies import Supplies
from hodman_features.survival import Survival
from hodman_features.travel import Travel
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos
from tests.support.stage import Stage

ENDINGS = ("Done", "Finished", "Waiting", "Stopped")


def schematic_of(blocks):
    return Schematic.from_blocks({BlockPos(*at): BlockState.parse(block) for at, block in blocks.items()})


class Talk(Stage):
    """`schematics` maps a file's name to a Schematic, or to blocks by position."""

    def __init__(self, schematics=(), *, features=(), settings=None, **options):
        super().__init__(**options)
        home = Home.locate()
        home.schematics.mkdir(parents=True, exist_ok=True)
        for name, content in dict(schematics).items():
            schematic = content if isinstance(content, Schematic) else schematic_of(content)
            write_litematic(schematic, home.schematics / f"{name}.litematic")
        self.settings = settings or Settings()
        self.settings.schematics.folders = (str(home.root / "game"),)
        self.features = (Admin, Travel, Jobs, Supplies, Survival, *features)
        self.owner = self.server.add_visitor("Owner")
        self.set_scene()
        self.start_bot()

    def set_scene(self):
        """For a subclass, to shape the world before the bot joins."""

    def start_bot(self):
        self.bot = self.join(owners=["Owner"], features=self.features, settings=self.settings)
        self.wait(1)

    def kill_bot(self):
        """As `kill -9` does: nothing is tidied or sent."""
        self.bot.runtime.stop()
        self.network.cut()
        self.wait(1)

    def ask(self, text, player=None, *, timeout=30):
        """The replies to a whisper, as one string."""
        player = player or self.owner
        player.whisper(self.bot.me.name, text)
        return self.reply_from(self.bot, lambda: player.whispers, timeout)

    def tell(self, *commands):
        """The reply to the last."""
        return [self.ask(command) for command in commands][-1]

    def ending(self, player=None, *, timeout=600):
        """Wait for the message that ends a job."""
        player = player or self.owner
        self.until(lambda: player.whispers[-1].startswith(ENDINGS), timeout)
        return player.whispers[-1]
