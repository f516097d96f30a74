import pytest

from hodman.placement import Solver, rulebook_for
from hodman.world import World
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import version_named


class Yard:
    """Flat stone below y=64, with no server."""

    def __init__(self):
        self.registry = registry_for(version_named("1.21.11"))
        self.book = rulebook_for(self.registry)
        self.world = World.flat(self.registry, radius=1)
        self.solver = Solver(self.book)

    def id(self, text):
        return self.registry.state_id(BlockState.parse(text))

    def set(self, position, text):
        self.world.set_state_id(BlockPos(*position), self.id(text))

    def plan(self, position, text, **options):
        return self.solver.plan(self.world, BlockPos(*position), self.id(text), **options)


@pytest.fixture
def yard():
    return Yard()
