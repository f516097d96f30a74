"""Whether a frame's cost stays flat as effects are added, and how long a large hologram holds up a tick."""

import gc
import os
import tempfile
import threading
import time
from itertools import product

import numpy as np
from twisted.internet.defer import Deferred

from hodman import BlockState, Vec3
from hodman.runtime import TICK_SECONDS
from hodman_features.holograms import Holograms
from hodman_features.holograms.clouds import CYAN
from hodman_features.practice import Rules
from hodman_features.render import Effects, Place, Renderable
from hodman_features.schematics import Schematic
from tests.support.screens import FakeScreen, points_of
from tests.support.talk import Talk

COUNTS = (10, 10_000)
PLAYERS = 20


class Idle(Renderable):
    def render(self, context):
        pass


def crowded(count):
    """Ten effects are in sight. The rest stand at places elsewhere."""
    talk = Talk(features=[Effects], rules=Rules(view_distance=2))
    for number in range(PLAYERS - 2):
        talk.server.add_visitor(f"Guest{number}")
    effects = talk.bot.feature(Effects)
    for number in range(count):
        far = Place("overworld", Vec3(500 + number % 100 * 20, 64, number // 100 * 20))
        effect = Idle(f"Guest{number}") if number < 10 else Idle("", place=far)
        effect.key = str(number)
        effects.loop.add(effect)
    talk.wait(1)
    return effects


def flat_costs():
    scenes = [crowded(count) for count in COUNTS]

    def whole_frame(effects):
        players = {viewer.name.lower(): viewer for viewer in effects._snapshot()}
        list(effects.loop._render(1, players))

    for label, work in (("snapshot", Effects._snapshot), ("whole frame", whole_frame)):
        best = [float("inf")] * len(scenes)
        for _, (index, effects) in product(range(15), enumerate(scenes)):
            started = time.thread_time()
            for _ in range(50):
                work(effects)
            best[index] = min(best[index], (time.thread_time() - started) / 50 * 1e6)
        few, many = best
        print(f"{label:12} {few:6.0f} us with 10 effects, {many:6.0f} with 10,000: ratio {many / few:.2f}")


class Threads:
    """Real threads, whose results are handed over between the ticks of a simulated clock."""

    def __init__(self):
        self._finished = []

    def __call__(self, function):
        result = Deferred()
        threading.Thread(target=lambda: self._finished.append((result, function()))).start()
        return result

    def hand_over(self):
        while self._finished:
            result, value = self._finished.pop()
            result.callback(value)


def large_hologram():
    y, z, x = np.ogrid[:128, :256, :256]
    hills = y < 64 + 30 * np.sin(x / 20) + 30 * np.cos(z / 27)
    schematic = Schematic.from_grid([BlockState("air"), BlockState("stone")], hills.astype(np.uint16))
    talk = Talk({"hills": schematic}, features=[Effects, Holograms], rules=Rules(view_distance=8))
    # As `Bot.run` does.
    gc.freeze()
    talk.tell("load hills", "at -128 64 -128")
    screen, threads, ticks, worked = FakeScreen(), Threads(), [], []
    talk.bot.runtime._workers = threads
    talk.bot.feature(Effects).attach(screen)
    talk.owner.whisper("Hodman", "show")
    while len(points_of(screen.received, CYAN)) < 10_000:
        started, started_working = time.perf_counter(), time.thread_time()
        threads.hand_over()
        talk.wait(TICK_SECONDS)
        ticks.append(time.perf_counter() - started)
        worked.append(time.thread_time() - started_working)
        time.sleep(max(0, TICK_SECONDS - ticks[-1]))
    print(f"8,388,608 cells: {talk.owner.whispers[-1]} The longest of {len(ticks)} ticks:")
    print(f"  {max(ticks) * 1000:.0f} ms on the clock, {max(worked) * 1000:.0f} ms of the tick's own CPU")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["HODMAN_HOME"] = home
        flat_costs()
        large_hologram()
