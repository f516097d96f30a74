"""Whether costs stay flat as more is tracked, and how long `find` holds up a tick."""

import gc
import time
from itertools import product
from random import Random

import numpy as np

from hodman import BlockPos, BlockState, Box, SectionIndex
from hodman_features.multiblock import Definition, DefinitionBuilder, Instance, Match
from hodman_features.schematics import cottage
from hodman_protocol.wire.palettes import PackedSection
from tests.support.multiblocks import Scene, beacon, portal

SIZES = (100, 100_000)
ROUNDS = 7


def places(count):
    """Eight blocks apart in a square, whose corner is at the origin whatever the count."""
    side = int(count**0.5 + 0.999)
    return [BlockPos(8 * x, 70, 8 * z) for x, z in product(range(side), repeat=2)][:count]


def compare(label, works, calls):
    """Rounds alternate, so that a busy machine slows both sizes alike."""
    best = [float("inf")] * len(works)
    for _, (index, work) in product(range(ROUNDS), enumerate(works)):
        started = time.thread_time()
        work()
        best[index] = min(best[index], (time.thread_time() - started) / calls * 1e6)
    print(f"{label:34} {best[0]:7.2f} us {best[1]:7.2f} us  ratio {best[1] / best[0]:.2f}")


def tracking(count):
    scene = Scene()
    for at in places(count):
        box = Box(at.offset(-1, -1, -1), at.offset(1, 0, 1))
        scene.manager.add(Instance(Match("beacon_1", at, at, box), formed=True))
    for at in places(100):
        scene.put(beacon(at), 0)
    scene.tick(60)
    assert len([each for each in scene.manager if each.formed]) == count
    return scene


def unrelated_changes(scene):
    """In the sections that hold beacons, between them, with the whole tick that follows."""
    cells = [BlockPos(8 * x + 4, y, 8 * z + 4) for x, y, z in product(range(5), (69, 70), range(5))]

    def work():
        for block in [BlockState("cobblestone"), BlockState("air")] * 10:
            for at in cells:
                scene.world.set_block(at, block)
            scene.tick()

    return work


def index_work(count, query, *, spread):
    index = SectionIndex()
    for at in places(count):
        index.put("overworld", at, at)
    asked = Random(0).choices(places(count if spread else 100), k=2000)
    return lambda: [query(index, at) for at in asked]


def landscape(scene, random):
    """Twenty-one chunks a side, with ores, obsidian and water in eight mixed sections each."""
    names = ["stone", "deepslate", "dirt", "gravel", "iron_ore", "air", "water", "obsidian", "oak_planks"]
    shares = [0.5, 0.25, 0.1, 0.04, 0.02, 0.07, 0.018, 0.001, 0.001]
    ids = np.array([scene.world.registry.state_id(BlockState(name)) for name in names], np.uint16)
    kinds = [PackedSection.of(random.choice(ids, (16, 16, 16), p=shares)) for _ in range(32)]
    for chunk in product(range(-10, 11), repeat=2):
        scene.load(chunk, [kinds[index] for index in random.integers(32, size=8)])


def timed_ticks(scene, is_done):
    times = []
    while not is_done():
        started = time.perf_counter(), time.thread_time()
        scene.tick()
        times.append((time.perf_counter() - started[0], time.thread_time() - started[1]))
    wall, cpu = np.max(times, axis=0) * 1000
    return f"{len(times):4} ticks, the longest {cpu:4.1f} ms of CPU ({wall:4.1f} ms by the clock)"


def finding():
    tank = DefinitionBuilder("tank").shapeless(min_size=(3, 3, 3)).shell("glass").interior("water").build()
    scene = Scene(Definition.from_schematic(cottage(), name="cottage"), tank, radius=0)
    landscape(scene, np.random.default_rng(0))
    gc.freeze()
    waiting = iter(range(200))
    print(f"{'441 chunks arrive at once':34}", timed_ticks(scene, lambda: next(waiting, None) is None))
    for x in range(-150, 150, 30):
        scene.put(beacon((x, 70, x), 4) | portal((x, 70, -x - 20), 4, 5))
        scene.put({at.offset(x, 90, 40): str(state) for at, state in cottage().blocks()})
        box = Box.sized(BlockPos(x, 120, 0), (5, 5, 5))
        scene.put({at: "water" if at in box.grown(-1) else "glass" for at in box})
    while scene.feature._tracker._is_scanning:
        scene.tick()
    for name in ("beacon_4", "nether_portal", "cottage", "tank"):
        task = scene.bot.spawn(scene.feature.search(scene.feature.definition(name), radius=256))
        timing = timed_ticks(scene, lambda task=task: task.done)
        print(f"{'find ' + name:34}", timing, f"{sum(match.complete for match in task.result)} of 10 found")


def main():
    finding()
    print(f"{'':34} {SIZES[0]:10,} {SIZES[1]:10,}")
    compare("unrelated block change", [unrelated_changes(tracking(count)) for count in SIZES], 1000)
    queries = {
        "get": lambda index, at: index.get("overworld", at),
        "remove and put": lambda index, at: index.put("overworld", at, index.remove("overworld", at)),
        "in_radius 8": lambda index, at: index.in_radius("overworld", at, 8),
    }
    for (label, query), spread in product(queries.items(), (False, True)):
        works = [index_work(count, query, spread=spread) for count in SIZES]
        compare(f"index {label}, {'anywhere' if spread else 'one area'}", works, 2000)


if __name__ == "__main__":
    main()
