"""The longest tick and the wait for an answer on a site of 500,000 cells, empty and full of stone.

python -m tests.benchmarks.bench_responsiveness [creative] [survival]

A tick's cost is the CPU time of the bot and the practice server together, without the work that the bot hands
to threads. The first block is timed from `build`, with a `yes` said as soon as it is asked for.
Clearing starts at the top, so that time includes the flight there: a second for every eight layers.
"""

import gc
import os
import sys
import tempfile
import time
from collections import Counter

import numpy as np

from hodman_features.practice import Rules
from hodman_features.schematics import Schematic
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.messages import GameMode
from tests.support.talk import Talk

SITE = Box.sized(BlockPos(4, 64, -100), (125, 20, 200))
KIT = {"bricks": 640, "dirt": 128, "diamond_pickaxe": 1}
LONGEST_TICK_SECONDS, FIRST_BLOCK_SECONDS = 0.05, 5.0


class Stopwatch:
    """Times ticks. In a simulation the work of threads is done within them, so it is taken off."""

    def __init__(self, talk):
        self._talk, self._others = talk, 0.0
        talk.bot.runtime._workers = self._aside(talk.bot.runtime._workers)

    def _aside(self, function):
        def timed(*arguments):
            start = time.thread_time()
            try:
                return function(*arguments)
            finally:
                self._others += time.thread_time() - start

        return timed

    def longest_until(self, predicate):
        longest = 0.0
        while not predicate():
            self._others, start = 0.0, time.thread_time()
            self._talk.clock.advance(0.05)
            longest = max(longest, time.thread_time() - start - self._others)
        return longest


def measure(title, mode, *, is_solid):
    rules = Rules(view_distance=8, game_mode=mode)
    width, height, length = SITE.size
    grid = np.zeros((height, length, width), np.uint16)
    talk = Talk({"block": Schematic.from_grid((BlockState("bricks"),), grid, name="block")}, rules=rules)
    if is_solid:
        talk.kill_bot()
        talk.world.fill(SITE, "stone")
        talk.start_bot()
    for item, count in KIT.items() if mode is GameMode.SURVIVAL else ():
        talk.server.player("Hodman").give(item, count)
    talk.tell("load block", f"at {SITE.low}", f"set obstacles {'clear' if is_solid else 'around'}")
    talk.wait(5)
    # As the program does, once it has started.
    gc.collect()
    gc.freeze()
    watch, owner, log, ticks = Stopwatch(talk), talk.owner, talk.server.log, Counter()

    def say(line, is_answered):
        heard = len(owner.whispers)
        owner.whisper("Hodman", line)
        ticks[line] = watch.longest_until(lambda: any(map(is_answered, owner.whispers[heard:])))

    for line, word in (("verify", "verified"), ("check", "to place")):
        say(line, lambda reply, word=word: word in reply)
        talk.until(lambda: not talk.bot.chat.outbox.queued_replies)
        talk.wait(10)
    start = talk.clock.seconds()
    say("build", lambda reply: "Building" in reply or "Say: yes" in reply)
    if is_solid:
        say("yes", lambda reply: "Building" in reply)
    ticks["start"] = watch.longest_until(lambda: log.count("place") + log.count("break"))
    waited = talk.clock.seconds() - start
    ticks["work"] = watch.longest_until(lambda: talk.clock.seconds() > start + waited + 10)
    say("cancel", lambda reply: reply.startswith("Stopped"))
    costs = ", ".join(f"{name} {seconds * 1000:.0f}" for name, seconds in ticks.items())
    print(f"{title}: first block after {waited:.1f} game seconds. Longest tick in ms: {costs}.", flush=True)
    return waited <= FIRST_BLOCK_SECONDS and max(ticks.values()) <= LONGEST_TICK_SECONDS


if __name__ == "__main__":
    holds = []
    for mode in sys.argv[1:] or ("creative", "survival"):
        for site, is_solid in (("empty site", False), ("site full of stone, clearing", True)):
            with tempfile.TemporaryDirectory() as home:
                os.environ["HODMAN_HOME"] = home
                holds.append(measure(f"In {mode}, {site}", GameMode[mode.upper()], is_solid=is_solid))
    sys.exit(not all(holds))
