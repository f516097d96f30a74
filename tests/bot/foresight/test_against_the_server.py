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
    settle(clock, server)
    return clock, server


def settle(clock, server):
    """The model counts a piston as moving as soon as it has power, and the game waits for an update."""
    for _ in range(4):
        for cell, block in server.world.blocks_in(SURROUNDINGS).items():
            if block.name.endswith("piston"):
                server.disturb(cell)
        clock.advance(0.25)
    clock.advance(19)


def _without_heads(world):
    """The server takes a piston with its head only when a player digs that, which no one does here."""
    return [cell for cell in PLOT if world.block_at(cell).name != "piston_head"]


def mirror_of(server):
    world = World.flat(server.world.registry, radius=1)
    for cell, block in server.world.blocks_in(SURROUNDINGS).items():
        world.set_block(cell, block)
    return world


@pytest.mark.slow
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
        settle(clock, server)

        changed = server.world.changed_since(before)
        assert foreseen == {
            at: now.name for at, now in changed.items() if now.name != world.block_at(at).name
        }
        for at, now in changed.items():
            world.set_block(at, now)


PULSE_CARRIERS = {
    "rails": {(x, 0, 0): "powered_rail[shape=east_west]" for x in (2, 3, 4)},
    "a note block": {(2, 0, 0): "stone", (3, 0, 0): "note_block", (4, 0, 0): "observer[facing=west]"},
    "a door": {(2, 0, 0): "iron_trapdoor", (3, 0, 0): "observer[facing=west]", (4, 0, 0): "note_block"},
    "a slow repeater": {(2, 0, 0): "stone", (3, 0, 0): "repeater[facing=west,delay=4]", (4, 0, 0): "hopper"},
}


@pytest.mark.parametrize("carrier", PULSE_CARRIERS)
@pytest.mark.parametrize("piston", ["piston", "sticky_piston"])
def test_it_follows_a_pulse_from_one_observer_to_the_next(carrier, piston):
    clock, server = settled_scene(Random(0), ["air"])
    ends = {(1, 0, 0): "observer[facing=west]", (5, 0, 0): "observer[facing=west]"}
    ends |= {(6, 0, 0): f"{piston}[facing=south]", (6, 0, 1): "gold_block"}
    for at, block in (PULSE_CARRIERS[carrier] | ends).items():
        server.world.set_block(PLOT.low.offset(*at), block)
    world = mirror_of(server)
    forecast = Foresight(world).place({PLOT.low: world.registry.state_id(BlockState("stone"))})

    server.update_block(PLOT.low, "stone")
    clock.advance(5)

    assert server.log.count("push")
    for cell in (PLOT.low.offset(6, 0, z) for z in (1, 2, 3)):
        assert forecast.changes.get(cell, world.state_id(*cell)) == server.world.id_at(*cell)
