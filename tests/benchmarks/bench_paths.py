"""Path search beside mineflayer-pathfinder: the same hilly maze, the same trips, walking and jumping only.

Our time includes reading the world and working out the moves. Each figure is the best of three, in CPU time.
"""

import time
from random import Random

import numpy as np

from hodman.paths import Near, plan_path
from hodman.world import World
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import version_named
from tests.live.rigs import run_node
from tests.live.rigs.tools import RIGS
from tests.support.walker import finished

VERSION, SIZE, ROUNDS = "1.21.4", 128, 3
TRIPS = {
    "corner to corner": ((3, 3), (124, 124)),
    "side to side": ((3, 60), (124, 68)),
    "across a quarter": ((68, 12), (12, 60)),
    "next door": ((60, 60), (76, 68)),
}


def hilly_maze(seed=1):
    """The first free layer of each column, as [z, x]. Walls every eight blocks have some gaps."""
    random = Random(seed)
    z, x = np.mgrid[:SIZE, :SIZE]
    heights = (64 + 3 * np.sin(x / 9) + 3 * np.cos(z / 11)).astype(int)
    walls = (x % 8 == 0) | (z % 8 == 0) | (x == SIZE - 1) | (z == SIZE - 1)
    for line in range(8, SIZE, 8):
        for stretch in range(0, SIZE, 8):
            for along_x in (True, False):
                if random.random() < 0.65:
                    gap = stretch + random.randint(1, 6)
                    walls[(line, gap) if along_x else (gap, line)] = False
    return heights + 4 * walls


def main():
    heights = hilly_maze()
    world = World.flat(registry_for(version_named(VERSION)), ground_y=56, radius=SIZE // 16)
    for (z, x), height in np.ndenumerate(heights):
        for y in range(56, height):
            world.set_block(BlockPos(x, y, z), BlockState("stone"))
    trips = [[BlockPos(x, int(heights[z, x]), z) for x, z in ends] for ends in TRIPS.values()]
    scene = {"version": VERSION, "heights": heights.tolist(), "trips": trips, "rounds": ROUNDS}
    theirs = run_node(RIGS / "node" / "pathfinder.js", stdin=scene, timeout=300)
    for name, (start, end), peer in zip(TRIPS, trips, theirs, strict=True):
        times = []
        for _ in range(ROUNDS):
            before = time.process_time()
            path = finished(plan_path(world, start.floor_centre, Near(end), flying=False))
            times.append(time.process_time() - before)
        assert path.complete and peer["status"] == "success"
        print(
            f"{name}: {peer['seconds'] / min(times):.1f}x mineflayer-pathfinder "
            f"({min(times) * 1000:.1f} ms, {len(path.points) - 1} steps; "
            f"theirs {peer['seconds'] * 1000:.0f} ms, {peer['steps']} steps)"
        )


if __name__ == "__main__":
    main()
