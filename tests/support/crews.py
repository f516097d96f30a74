"""A crew on the practice server, and a seeded job in which its bots drop out."""

from collections import Counter
from random import Random

from hodman.config import Settings
from hodman.tasks.ledger import Ledger
from hodman_features.builder.model.options import BuildOptions
from hodman_features.builder.model.site import Site
from hodman_features.builder.run.build import Build
from hodman_features.cli.demo_chests import link_chests, stock_chests
from hodman_features.crew.accounts import offline_helpers
from hodman_features.crew.crew import Crew
from hodman_features.practice import Faults, Rules
from hodman_features.schematics import adapt
from hodman_features.supplies import Supplies
from hodman_features.survival import Survival
from hodman_protocol.geometry import BlockPos, Box, Vec3
from hodman_protocol.messages import Dimension, GameMode
from tests.support.stage import Stage
from tests.support.talk import Talk, schematic_of

ORIGIN = BlockPos(10, 64, 10)


def sheds(width=18, depth=10, height=4, wall="stone_bricks"):
    """Closed rooms side by side, on a floor and under a roof of slabs."""
    blocks = {}
    for x, y, z in Box.sized(BlockPos(0, 0, 0), (width, height, depth)):
        if y in (0, height - 1):
            blocks[x, y, z] = "oak_slab[type=bottom]" if y else "oak_planks"
        elif x % 6 == 0 or x == width - 1 or z in (0, depth - 1):
            blocks[x, y, z] = wall
    return blocks


def muster(stage, size, settings=None, **options):
    """A crew that has all spawned. The options are the leader's."""
    settings = settings or Settings()
    crew = Crew(stage.make_bot(settings=settings, **options), offline_helpers(settings, size))
    stage.run(crew.start())
    stage.until(lambda: all(bot.me.in_world for bot in crew.bots))
    return crew


class Judged:
    """What the server says of a scene at ORIGIN."""

    def unlike(self):
        wanted = adapt(schematic_of(self.blocks), self.world.registry)
        found = {at: self.world.block_at(ORIGIN.offset(*at)) for at in self.blocks}
        return {at: str(block) for at, block in found.items() if block != wanted.block_at(BlockPos(*at))}

    def strays(self):
        own = {ORIGIN.offset(*at) for at in self.blocks}
        return {
            cell: str(block)
            for cell, block in self.world.changed_since(self.before).items()
            if cell not in own
        }

    def placed_by(self):
        return Counter(entry.player for entry in self.server.log.placements)

    def build_until(self, count):
        self.until(lambda: self.server.log.count("place") >= count)

    def is_outside(self, name):
        box = Box.sized(ORIGIN, schematic_of(self.blocks).size)
        return self.server.players[name].position.block not in box


class CrewWorks(Stage, Judged):
    """A job as `hodman build` runs it. In survival the chests hold exactly what it takes."""

    def __init__(self, blocks, size, *, survival=False, there=(), **options):
        mode = GameMode.SURVIVAL if survival else GameMode.CREATIVE
        options.setdefault("rules", Rules(game_mode=mode, view_distance=3))
        super().__init__(**options)
        self.blocks = blocks
        self.site = Site(adapt(schematic_of(blocks), self.world.registry), ORIGIN)
        self.chests = stock_chests(self.server, self.site, size) if survival else []
        for at, block in dict(there).items():
            self.world.set_block(ORIGIN.offset(*at), block)
        self.crew = muster(self, size, features=(Supplies, Survival))
        link_chests(self.crew.leader, self.chests)
        self.before = self.world.snapshot()

    def start(self, **options):
        build = Build(self.crew.leader, self.site, BuildOptions(**options), Ledger(self.database, "test"))
        self.current_run = self.crew.take_on(build)
        self.task = self.crew.scope.spawn(self.current_run.run(), on_error=lambda _: None)
        return self

    def finish(self, timeout=1200):
        self.until(lambda: self.task.done, timeout)
        return self.task.result

    def assert_exact(self):
        report = self.finish()
        assert (self.unlike(), self.strays(), report.state) == ({}, {}, "done"), (
            self.unlike(),
            self.strays(),
        )
        return report


class CrewTalk(Talk, Judged):
    """A crew as `hodman run` has it, told by whisper to build the scene."""

    def __init__(self, blocks, size, *, survival=False):
        self.blocks, self._size, self._survival = blocks, size, survival
        mode = GameMode.SURVIVAL if survival else GameMode.CREATIVE
        super().__init__({"sheds": blocks}, rules=Rules(game_mode=mode, view_distance=3))
        link_chests(self.bot, self._chests)
        self.before = self.world.snapshot()
        self.tell("load sheds", f"at {ORIGIN}", "build")

    def start_bot(self):
        site = Site(adapt(schematic_of(self.blocks), self.world.registry), ORIGIN)
        self._chests = stock_chests(self.server, site, self._size) if self._survival else []
        self.crew = muster(self, self._size, self.settings, owners=["Owner"], features=self.features)
        self.bot = self.crew.leader
        self.wait(1)


def check_dropping_out(seed, *, survival=False):
    """Whoever is cut off, killed, banned or sent away, the build ends whole if one bot is left."""
    random = Random(seed)
    size = random.randint(2, 4)
    blocks = sheds(random.randint(9, 18), random.randint(5, 10), random.randint(3, 5))
    latency = random.choice((0.005, 0.05, 0.1))
    works = CrewWorks(
        blocks, size, survival=survival, latency=latency, jitter=random.choice((0, 0.02)), seed=seed
    )
    server, names = works.server, [bot.me.name for bot in works.crew.bots]
    lobby = server.add_world(Dimension(hashed_seed=random.choice((0, 7))))
    untouched, items = lobby.snapshot(), server.census()
    server.change_rules(keep_inventory=random.random() < 0.5)
    server.change_rules(faults=Faults(lost_acks=random.choice((0, 0.1)), lag_spikes=random.choice((0, 0.05))))
    works.start()
    mishaps = []
    for count in sorted(random.sample(range(len(blocks)), random.randint(1, 4))):
        works.until(lambda count=count: works.task.done or server.log.count("place") >= count, 1200)
        name = random.choice(names)
        # A bot that leaves for good in survival takes materials with it, which a test of its own covers.
        is_last = survival or len(names) == 1
        mishap = random.choice(("disconnect", "kill") if is_last else ("disconnect", "kill", "ban", "lobby"))
        if server.players[name].online:
            mishaps.append((count, name, mishap))
            _befall(server, name, mishap, lobby)
            names = [each for each in names if each != name or mishap not in ("ban", "lobby")]
    report = works.finish()

    assert (works.unlike(), works.strays(), report.state) == ({}, {}, "done"), (mishaps, report.summary())
    assert report.misplaced == 0
    assert not lobby.changed_since(untouched)
    if survival:
        built = Counter(works.world.block_at(ORIGIN.offset(*at)).name for at in blocks)
        assert {item: items[item] - server.census()[item] for item in built} == built
    return works, report


def _befall(server, name, mishap, lobby):
    match mishap:
        case "disconnect":
            server.players[name].disconnect()
        case "kill":
            server.players[name].kill()
        case "ban":
            server.ban(name)
        case "lobby":
            server.send_to(name, lobby, Vec3(0.5, 64, 0.5), reconfigure=True)
