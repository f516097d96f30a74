"""The model and the practice server were written apart. In seeded scenes they must come to the same world."""

from random import Random

import pytest

from hodman.foresight import Foresight
from hodman.world import World
from hodman_features.practice import PracticeServer
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.simulation import SimulatedClock
from hodman_protocol.versions import NEWEST

PLOT = Box(BlockPos(0, 64, 0), BlockPos(5, 67, 5))
SURROUNDINGS = Box(BlockPos(-9, 63, -9), BlockPos(14, 69, 14))
GROUND = ("stone", "dirt", "grass_block", "sand")
KINDS = {
    "water": ["stone"] * 12 + ["water", "torch", "redstone_wire", "dirt"],
    "lava": ["stone"] * 12 + ["lava", "torch"],
    "ground": ["stone", "dirt", "sand", "gravel", "sand", "torch", "rail", "red_carpet", "oak_sign"],
    "power": [
        *("stone", "stone", "stone", "redstone_block", "gold_block", "glass"),
        *("piston[facing=east]", "sticky_piston[facing=up]", "piston[facing=north]"),
    ],
}


def settled_scene(random, blocks):
    clock = SimulatedClock()
    server = PracticeServer(NEWEST, clock)
    server.start()
    for cell in PLOT:
        is_held = server.world.block_at(cell.offset(0, -1, 0)).name in GROUND
        if is_held and server.world.block_at(cell).is_air and random.random() < 0.75:
            server.update_block(cell, random.choice(blocks))
    clock.advance(20)
    return clock, server


def _without_heads(world):
    """The server takes a piston with its head only when a player digs that, which no one does here."""
    return [cell for cell in PLOT if world.block_at(cell).name != "piston_head"]


def mirror_of(server):
    world = World.flat(server.world.registry, radius=1)
    for cell, block in server.world.blocks_in(SURROUNDINGS).items():
        world.set_block(cell, block)
    return world


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", KINDS)
def test_it_foresees_the_blocks_that_the_server_ends_with(kind, seed):
    random = Random(seed)
    clock, server = settled_scene(random, KINDS[kind])
    world, registry = mirror_of(server), server.world.registry
    for _ in range(4):
        cell, before = random.choice(_without_heads(world)), server.world.snapshot()
        if world.block_at(cell).name in ("air", "water", "lava"):
            block = "redstone_block" if kind == "power" else "stone"
            forecast = Foresight(world).place({cell: registry.state_id(BlockState(block))})
        else:
            block, forecast = "air", Foresight(world).dig(cell)
        foreseen = {at: registry.state(state_id).name for at, state_id in forecast.changes.items()}
        foreseen = {at: name for at, name in foreseen.items() if name != world.block_at(at).name}

        server.update_block(cell, block)
        clock.advance(20)

        changed = server.world.changed_since(before)
        assert foreseen == {
            at: now.name for at, now in changed.items() if now.name != world.block_at(at).name
        }
        for at, now in changed.items():
            world.set_block(at, now)
