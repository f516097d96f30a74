"""Structures as the game defines them, and a bot whose mirror is changed by hand."""

from itertools import product

from twisted.internet.task import Clock

from hodman import BlockPos, BlockState, Bot
from hodman.client.environment import Environment
from hodman.config import Settings
from hodman.runtime import inline_workers
from hodman.storage import Database
from hodman_features.multiblock import MultiblockChanged, Multiblocks
from hodman_protocol.geometry import ChunkPos
from hodman_protocol.messages import ChunkData, ChunkUnloaded


def beacon(at, tier=1, base="iron_block"):
    at = BlockPos(*at)
    blocks = {}
    for depth in range(tier, 0, -1):
        span = range(-depth, depth + 1)
        blocks |= {at.offset(x, -depth, z): base for x, z in product(span, span)}
    return blocks | {at: "beacon"}


def portal(inner, width, height, axis="x"):
    """The obsidian round an opening whose lowest north-west cell is `inner`."""
    cells = [*product(range(width), (-1, height)), *product((-1, width), range(height))]
    steps = [(u, v, 0) if axis == "x" else (0, v, u) for u, v in cells]
    return {BlockPos(*inner).offset(*step): "obsidian" for step in steps}


class Scene:
    """The feature on a bot that never connects, with empty chunks round the origin."""

    def __init__(self, *definitions, radius=2, workers=inline_workers, settings=None):
        self.clock = Clock()
        environment = Environment(self.clock, None, workers)
        self.bot = Bot(
            "127.0.0.1", settings=settings or Settings(), database=Database(), environment=environment
        )
        self.world, self.events = self.bot.world, []
        self.bot._features.load([Multiblocks])
        self.feature = self.bot.feature(Multiblocks)
        self.bot.on(MultiblockChanged)(self.events.append)
        for definition in definitions:
            self.feature.define(definition)
        self.bot.runtime.start()
        for chunk in product(range(-radius, radius + 1), repeat=2):
            self.load(chunk)
        self.tick(3)

    @property
    def manager(self):
        return self.feature.manager()

    def load(self, chunk, sections=()):
        self.bot.context.inbox.emit(ChunkData(ChunkPos(*chunk), sections))

    def unload(self, chunk):
        self.bot.context.inbox.emit(ChunkUnloaded(ChunkPos(*chunk)))

    def tick(self, count=1):
        self.clock.pump([0.0500001] * count)

    def put(self, blocks, ticks=2):
        """The events that follow, as their class's name and the multiblock's."""
        seen = len(self.events)
        for at, block in blocks.items():
            self.world.set_block(BlockPos(*at), BlockState.parse(block))
        self.tick(ticks)
        return [(type(event).__name__.removeprefix("Multiblock"), event.name) for event in self.events[seen:]]

    def search(self, definition, **options):
        definition = self.feature.definition(definition) if isinstance(definition, str) else definition
        task = self.bot.spawn(self.feature.search(definition, **options))
        while not task.done:
            self.tick()
        return task.result
