"""Our movement beside prismarine-physics, tick by tick."""

import math
from typing import NamedTuple

import pytest

from hodman.physics import Keys, Motion, Stats, step
from hodman.world import World
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box, Vec3
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import version_named
from tests.live.rigs import run_node
from tests.live.rigs.tools import RIGS

VERSION = "1.21.4"


class Scene(NamedTuple):
    script: list
    fills: tuple = ()
    start: tuple = (0.5, 64, 0.5)
    # Degrees from east towards south.
    heading: float = 0


def east(block, x, y=64, length=1, height=1):
    return (x, y, -3), (x + length - 1, y + height - 1, 3), block


WALK, REST = ["forward"], (15, [])
# prismarine-physics slows a sneak in the tick of the key, and the game a tick later.
CROUCH = (1, ["sneak"])
SCENES = {
    "walking": Scene([(40, WALK), REST]),
    "walking at an angle": Scene([(40, WALK), REST], heading=33),
    "sprinting": Scene([(40, ["forward", "sprint"]), REST]),
    "sneaking": Scene([CROUCH, (40, ["forward", "sneak"]), REST]),
    "sliding along a wall": Scene([(25, WALK)], (east("stone", 2, height=2),), heading=25),
    "jumping on the spot": Scene([(40, ["jump"]), REST]),
    "jumping forwards": Scene([(40, ["forward", "jump"]), REST]),
    "sprint-jumping": Scene([(40, ["forward", "jump", "sprint"]), REST]),
    "jumping on to a block": Scene([(40, ["forward", "jump"]), REST], (east("stone", 3, length=9),)),
    "jumping under a ceiling": Scene([(30, ["forward", "jump"])], (east("stone", -1, 66, length=12),)),
    "falling": Scene([(50, WALK)], (east("stone", 0, height=9),), (0.5, 73, 0.5)),
    "sneaking at an edge": Scene(
        [CROUCH, (40, ["forward", "sneak"])], (east("stone", 0, height=3),), (0.5, 67, 0.5)
    ),
    "slabs": Scene([(45, WALK)], (east("stone_slab", 2), east("stone", 3), east("stone_slab", 4, 65))),
    "stairs": Scene([(45, WALK)], tuple(east("oak_stairs[facing=east]", 2 + n, 64 + n) for n in range(4))),
    "carpet": Scene([(30, WALK)], (east("white_carpet", 2, length=2),)),
    "a fence": Scene([(40, ["forward", "jump"])], (east("oak_fence[north=true,south=true]", 3),)),
    "ice": Scene([(30, WALK), (40, [])], (east("packed_ice", -1, 63, length=20),)),
    "a ladder": Scene(
        [(70, WALK), REST], (east("stone", 3, length=6, height=5), east("ladder[facing=west]", 2, height=5))
    ),
    "holding on to a ladder and sliding down": Scene(
        [(40, WALK), (10, ["sneak"]), (30, [])],
        (east("stone", 3, height=9), east("ladder[facing=west]", 2, height=9)),
    ),
    "under water": Scene(
        [(20, WALK), (20, ["forward", "jump"]), REST], (east("water", -2, 54, 20, 10),), (0.5, 57, 0.5)
    ),
    "along the sea bed and up a step": Scene(
        [(40, WALK), (20, ["forward", "jump"]), (40, WALK), REST],
        (east("water", -2, 54, 20, 10), east("stone", 4, 54, length=9)),
        (0.5, 54, 0.5),
    ),
    "keeping a depth": Scene(
        [(1, ["jump"]), (7, WALK)] * 8, (east("water", -2, 54, 20, 10),), (0.5, 58, 0.5)
    ),
    "up through kelp and along under ice": Scene(
        [(50, ["jump"]), (40, ["forward", "jump"]), REST],
        (east("water", -2, 54, 20, 9), east("kelp_plant", 0, 54, height=5), east("ice", -2, 63, length=20)),
        (0.5, 55, 0.5),
    ),
    "falling into water": Scene([(40, [])], (east("water", -2, 54, 20, 10),), (0.5, 67, 0.5)),
    "swimming": Scene([(90, ["forward", "jump"])], (east("water", -2, 60, 6, 4),), (0.5, 61, 0.5)),
}


def blocks_of(scene):
    return {
        cell: BlockState.parse(block)
        for low, high, block in scene.fills
        for cell in Box(BlockPos(*low), BlockPos(*high))
    }


@pytest.fixture(scope="module")
def registry():
    return registry_for(version_named(VERSION))


@pytest.fixture(scope="module")
def their_traces(registry):
    scenes = [
        {
            "blocks": [(*cell, registry.state_id(state)) for cell, state in blocks_of(scene).items()],
            "start": scene.start,
            "yaw": math.radians(-90 - scene.heading),
            "script": [(3, []), *scene.script],
        }
        for scene in SCENES.values()
    ]
    traces = run_node(RIGS / "node" / "physics.js", stdin={"version": VERSION, "scenes": scenes})
    return dict(zip(SCENES, traces, strict=True))


def our_trace(registry, scene):
    world, motion = World.flat(registry), Motion(Vec3(*scene.start))
    for cell, state in blocks_of(scene).items():
        world.set_block(cell, state)
    x, z = math.cos(math.radians(scene.heading)), math.sin(math.radians(scene.heading))
    for ticks, held in [(3, []), *scene.script]:
        forward = "forward" in held
        keys = Keys(x * forward, z * forward, "jump" in held, "sneak" in held, "sprint" in held)
        for _ in range(ticks):
            motion = step(world, motion, keys, Stats(stops_both_axes_together=False))
            yield motion.position


# Vanilla counts a player as in water as soon as the feet are under its surface, 8/9 up the top block, and we
# follow it. prismarine-physics waits until they are 0.4 under that block's top. So these scenes are compared
# until the feet first come between the two levels.
AT_THE_SURFACE = {"falling into water", "swimming"}


@pytest.mark.parametrize("name", SCENES)
def test_matches_prismarine_physics(registry, their_traces, name):
    pairs = zip(our_trace(registry, SCENES[name]), their_traces[name], strict=True)
    for tick, (ours, theirs) in enumerate(pairs):
        assert math.dist(ours, theirs) < 0.001, f"tick {tick}: {ours} against {theirs}"
        if name in AT_THE_SURFACE and 63.599 <= ours.y < 63 + 8 / 9:
            assert tick >= 8
            break
