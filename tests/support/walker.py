"""Legs in a scene, with no server: what they send is kept, and doors swing at once."""

import math

from twisted.internet.task import Clock

from hodman.body.context import Context
from hodman.body.legs import Legs
from hodman.config import Settings
from hodman.inventory import Inventory
from hodman.runtime import EventBus, Phase, Runtime, Scope
from hodman.world import Me, World
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box, Vec3
from hodman_protocol.messages import GameMode
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST


def flat_world(radius=2):
    """Stone below y=64."""
    return World.flat(registry_for(NEWEST), radius=radius)


def fill(world, low, high, block):
    state = BlockState.parse(block)
    for cell in Box.between(BlockPos(*low), BlockPos(*high)):
        world.set_block(cell, state)


def put(world, cell, block):
    fill(world, cell, cell, block)


def finished(steps):
    """What a generator returns."""
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            return stop.value


class Walker:
    def __init__(self, world, start=Vec3(0.5, 64, 0.5), *, creative=False):
        self.world, self.clock, self.sent, self.trail, self.used = world, Clock(), [], [], []
        self.runtime = Runtime(self.clock)
        self.me = Me(in_world=True, position=start, game_mode=GameMode(creative))
        self.inbox = EventBus(self.runtime.faults)
        context = Context(
            self.runtime, world, self.me, Inventory(self.inbox), Settings(), self.inbox, self.sent.append
        )
        self.legs = Legs(context)
        self.legs.use_block = self._swing
        self.longest_fall = self._fallen = 0.0
        self.runtime.every_tick(Phase.TICK_END, self._note)
        self.runtime.start()

    def tick(self, count=1):
        self.clock.pump([0.05] * count)

    def run(self, coroutine, ticks=6000):
        task = Scope().spawn(coroutine, on_error=lambda _: None)
        while not task.done and (ticks := ticks - 1):
            self.tick()
        return task.result

    def walk_to(self, *cell):
        """Fails unless it gets there. Gives how many ticks it took."""
        start = self.runtime.tick
        self.run(self.legs.walk_to(BlockPos(*cell)))
        assert math.dist(self.me.position, BlockPos(*cell).floor_centre) < 1, self.me.position
        return self.runtime.tick - start

    def _note(self):
        if self.trail and not self.me.flying:
            self._fallen += max(0, self.trail[-1].y - self.me.position.y)
        if self.me.on_ground:
            self.longest_fall, self._fallen = max(self.longest_fall, self._fallen), 0.0
        self.trail.append(self.me.position)

    async def _swing(self, cell):
        self.used.append(cell)
        name = self.world.block_at(cell).name
        for half in (cell, cell.offset(0, 1, 0)):
            if (state := self.world.block_at(half)).name == name:
                self.world.set_block(half, state.with_properties(open=str(state["open"] == "false").lower()))
