"""An owner queues a base on real ground and logs off. All night the server and strangers go wrong.

python -m tests.support.one_night SEED [--size small|medium|full] [--save NAME] [--crew N] [--diary FILE]

A full night lasts eight hours. A smaller one ends a minute after its last job.
"""

import argparse
import gc
import math
import os
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random
from typing import NamedTuple

from hodman import BlockPos, Box, ItemStack
from hodman.events import Notified
from hodman_features.jobs import Jobs
from hodman_features.practice import Faults, count_items
from hodman_protocol.messages import Dimension, GameMode
from tests.support import night_base
from tests.support.crews import muster
from tests.support.night_books import STRANGERS_ITEM, Books
from tests.support.night_diary import Diary
from tests.support.real_ground import as_saved, on_ground, surface
from tests.support.sorter import SORTER
from tests.support.talk import Talk


class Place(NamedTuple):
    """Each area is its west, north, east and south."""

    plot: tuple[int, int, int, int]
    camp: tuple[int, int]
    wood: tuple[int, int, int, int]
    quarry: tuple[int, int, int, int]
    timber: str
    # Whether the wood has enough trees of a height that the bot fells.
    gives_logs: bool


PLACES = {
    "forest-river": Place((31, 14, 61, 37), (46, 40), (24, 47, 47, 62), (49, 47, 61, 61), "oak", True),
    "snowy-plains": Place((12, 16, 43, 41), (47, 26), (4, 44, 62, 62), (46, 4, 60, 20), "spruce", False),
    "cold-coast": Place(
        (-31, 389, -2, 412), (-14, 417), (-15, 424, -1, 435), (-15, 436, -1, 446), "spruce", False
    ),
}
HOUR = 3600
SECONDS_BETWEEN_BLOWS = 150
LONGEST_SILENT_STALL, LONGEST_EXPLAINED_STALL = 180, 900
MOST_GROWTH = 1.03
_WORK = ("place", "break", "craft", "smelt")


def ground_levels(save, west, north, east, south):
    world = as_saved(save)
    return [surface(world, x, z).y - 1 for x in range(west, east + 1) for z in range(north, south + 1)]


class OneNight(Talk):
    def __init__(self, seed, diary, *, size="small", save=None, crew=1):
        self.save = save or list(PLACES)[seed % len(PLACES)]
        self.random, self.size, self.place = Random(seed), night_base.SIZES[size], PLACES[self.save]
        self.crew_size, self.blows, self.news, self.memory = crew, Counter(), [], []
        self.seconds, self.done_after, self.stall, self._diary_path = 0, None, None, diary
        self._draw_the_base()
        x, z = self.place.camp
        camp_y = statistics.median_low(ground_levels(self.save, x, z, x + 8, z + 4)) + 1
        self.camp = Box.sized(BlockPos(x, camp_y, z), (9, 10, 5))
        faults = Faults(lag_spikes=0.01, longest_spike_seconds=3.0)
        setting = {"spawn": self.camp.low.offset(4, 0, 2).floor_centre, "hunger": True, "faults": faults}
        rules = on_ground(self.save, x, z, game_mode=GameMode.SURVIVAL, **setting)
        schematics = {name: blocks for name, (blocks, _) in self.plans.items()} | {
            "sorter": night_base.sorter()
        }
        super().__init__(schematics, rules=rules.at_nightfall(), seed=seed, latency=0.03)

    def _draw_the_base(self):
        size, draw, (west, north, east, south) = self.size, self.random, self.place.plot
        width, depth = size.side + size.field[0] + 4, max(size.side + 2, size.field[1] + 9)
        while True:
            x, z = draw.randint(west, east + 1 - width), draw.randint(north, south + 1 - depth)
            levels = ground_levels(self.save, x, z, x + width - 1, z + depth - 1)
            corner = BlockPos(x, statistics.median_high(levels), z)
            # Where the yard overhangs a slope, the field's water would run out below, so the bot leaves it.
            well = x + size.side + 2 + size.field[0] // 2, z + 1 + size.field[1] // 2
            if ground_levels(self.save, *well, *well)[0] >= corner.y - 1:
                break
        self.yard = Box.sized(corner, (width, min(max(max(levels) + 2 - corner.y, 6), 12), depth))
        self.plans = {
            "house": (night_base.house(draw, size, self.place.timber), corner.offset(1, -size.cellar, 1)),
            "field": (night_base.field(*size.field), corner.offset(size.side + 2, 0, 1)),
            "sorter": (SORTER, corner.offset(size.side + 2, 1, size.field[1] + 2)),
        }
        self.wanted = {at.offset(*cell): plan[cell] for plan, at in self.plans.values() for cell in plan}
        self.land = [
            Box(BlockPos(west, 48, north), BlockPos(east, 95, south))
            for west, north, east, south in (self.place.wood, self.place.quarry)
        ]

    def set_scene(self):
        world, low = self.world, self.camp.low
        self.diary = Diary(self, self._diary_path)
        world.fill(self.camp, "air")
        world.fill(Box(low.offset(0, -2, 0), self.camp.high._replace(y=low.y - 1)), "dirt")
        self.chests = [low.offset(2 * (n // 2), 0, 4 * (n % 2)) for n in range(self.size.chests)]
        plans, place = [plan for plan, _ in self.plans.values()], self.place
        goods = night_base.provisions(
            plans, self.size, place.timber, has_a_wood=place.gives_logs, crew=self.crew_size
        )
        for chest in self.chests:
            goods = world.stock(chest, goods)
        self.bed = low.offset(8, 0, 2)
        world.set_block(self.bed.offset(-1, 0, 0), "red_bed[facing=east,part=foot]")
        world.set_block(self.bed, "red_bed[facing=east,part=head]")
        self.lobby = self.server.add_world(Dimension(hashed_seed=7))
        self._lobby_before = self.lobby.snapshot()
        self._aside = low.offset(1, 0, 2).floor_centre
        self.stranger = self.server.add_visitor("Stranger", self._aside)

    def start_bot(self):
        if self.crew_size == 1:
            self.crew, self.bots = (
                None,
                [self.make_bot(owners=["Owner"], features=self.features, settings=self.settings)],
            )
            self.bots[0].start()
            self.run(self.bots[0].spawned())
        else:
            self.crew = muster(self, self.crew_size, self.settings, owners=["Owner"], features=self.features)
            self.bots = self.crew.bots
        self.bot = self.bots[0]
        self.bot.on(Notified)(self._hear)
        self.wait(2)

    def _hear(self, news):
        self.news.append(f"{self.seconds} s: {news.text}")
        self.diary.write(f"news: {news.text}")

    def give_orders(self):
        self.books = Books(self.server, self.yard, self.wanted, self.land)
        orders = [*(f"chest add {chest}" for chest in self.chests), f"bed add {self.bed}"]
        for box in self.land:
            orders += [f"area {box.low} {box.high}", "area gather"]
        orders += [f"area {self.yard.low} {self.yard.high}", "area level", "set obstacles clear"]
        for name, (_, corner) in self.plans.items():
            orders += [f"load {name}", f"at {corner}", "queue"]
        for order in orders:
            heard = len(self.owner.whispers)
            self.ask(order, timeout=300)
            # On a lagging server the lines of a long reply come apart.
            self.wait(4)
            reply = " ".join(self.owner.whispers[heard:])
            self.diary.write(f"> {order} < {reply}")
            if "Say: yes" in reply:
                self.books.questions.append(reply)
                self.ask("yes")
        self.owner.leave()

    def sleep_through(self, hours=8, *, idles=False):
        """With `idles` the night goes on after the last job, if all went well."""
        worked_at = explained_at = work = 0
        while self.seconds < hours * HOUR:
            self.wait(1)
            self.seconds += 1
            jobs = [job for job in self.bot.feature(Jobs).queue.snapshot() if job.state != "ended"]
            self.diary.glance()
            if work != (work := sum(map(self.server.log.count, _WORK))) or not jobs:
                worked_at = self.seconds
            if any(job.activity.waits_for for job in jobs if job.state in ("working", "waiting")):
                explained_at = self.seconds
            self.done_after = None if jobs else self.done_after or self.seconds
            if (
                self.seconds - max(worked_at, explained_at) > LONGEST_SILENT_STALL
                or self.seconds - worked_at > LONGEST_EXPLAINED_STALL
            ):
                self.stall = f"since {worked_at} s: {jobs[0]}"
                return
            if self.done_after and self.seconds > self.done_after + 60 and (not idles or self._not_done()):
                return
            if self.seconds % (HOUR // 2) == 0:
                self._weigh()
            if self.random.random() < 1 / SECONDS_BETWEEN_BLOWS and self.server.players["Hodman"].online:
                self._strike(is_at_work=bool(jobs))

    def _weigh(self):
        """Python's blocks of memory, for the bots and the server together."""
        gc.collect()
        self.memory.append((self.done_after is not None, sys.getallocatedblocks()))
        self.diary.write(f"memory: {self.memory[-1][1]:,} blocks, after {time.process_time():.0f} s of CPU")

    def _strike(self, *, is_at_work):
        # The last process is left to live, so that what it leaks adds up.
        blows = [self.restart_server, self.pester, self.visit_the_lobby]
        blows += [self.kill_process, self.stand_in_the_way] * is_at_work
        blow = self.random.choice(blows)
        self.blows[blow.__name__] += 1
        self.diary.write(f"blow: {blow.__name__}")
        began = self.clock.seconds()
        blow()
        self.seconds += int(self.clock.seconds() - began)

    def restart_server(self):
        self.server.stop()
        self.wait(self.random.uniform(1, 30))
        self.server.start()

    def kill_process(self):
        for part in (*self.bots[1:], *filter(None, [self.crew])):
            part.runtime.stop()
        self.kill_bot()
        self.start_bot()

    def visit_the_lobby(self):
        name = self.random.choice(self.bots).me.name
        if (player := self.server.players[name]).online:
            was_at = player.position
            self.server.send_to(name, self.lobby, reconfigure=True)
            self.wait(self.random.uniform(10, 60))
            self.server.send_to(name, self.world, was_at, reconfigure=True)

    def pester(self):
        self.stranger.say("Owner whispers to you: cancel")
        self.stranger.whisper("Hodman", "undo")
        self.stand_in_the_way(longest=12)
        self.stranger.look_at(self.server.players["Hodman"].eye)
        self.stranger.throw(ItemStack(STRANGERS_ITEM))

    def stand_in_the_way(self, longest=80):
        """Near the bot, in a cell that is yet to be built if there is one."""
        world, bot = self.world, self.server.players["Hodman"].position.block
        free = [
            cell
            for cell in Box(bot, bot).grown(5)
            if math.dist(cell[::2], bot[::2]) > 1.5
            and world.is_opaque(cell.offset(0, -1, 0))
            and not world.blocks_in(Box(cell, cell.offset(0, 1, 0)))
        ]
        if cells := [cell for cell in free if self.wanted.get(cell, "air") != "air"] or free:
            self.stranger.move(self.random.choice(cells).floor_centre)
            self.diary.write(f"the stranger stands at {self.stranger.position.block}")
            self.clock.callLater(self.random.uniform(10, longest), self.stranger.move, self._aside)

    def faults(self):
        # An occupied bed would count as a change.
        self.until(lambda: not self.server.players["Hodman"].vitals.bed, 150)
        self.diary.write_last_page()
        idle = [blocks for is_idle, blocks in self.memory if is_idle]
        jobs = self.bot.feature(Jobs).queue.snapshot()
        found = {
            "stall": self.stall,
            "not done": self._not_done(),
            "never queued": {"area level", *self.plans} - {job.title for job in jobs},
            **self.books.faults(),
            "changed in the lobby": self.lobby.changed_since(self._lobby_before),
            "errors": self.diary.errors,
            "memory grew": idle and idle[-1] > MOST_GROWTH * idle[0] and idle,
            "sorted": self._try_the_sorter(),
        }
        self.diary.close()
        return {kind: what for kind, what in found.items() if what}

    def _not_done(self):
        jobs = self.bot.feature(Jobs).queue.snapshot()
        return [f"{job.title}: {job.note or job.state}" for job in jobs if not job.note.startswith("Done")]

    def _try_the_sorter(self):
        """Where the items went, unless each went to its place."""
        corner, (first, second) = self.plans["sorter"][1], night_base.FILTERED
        if any(self.world.block_at(corner.offset(*at)).is_air for at in SORTER):
            return "not tried"
        self.world.stock(corner.offset(0, 4, 1), {second: 9, "flint": 3, first: 12})
        self.wait(20)
        found = [
            count_items(stack for at in cells for stack in self.world.slots(corner.offset(*at)))
            for cells in ([(1, 1, 0), (1, 1, 1)], [(2, 1, 0), (2, 1, 1)], [(3, 3, 1)])
        ]
        return found != [{first: 12}, {second: 9}, {"flint": 3}] and found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("--size", choices=night_base.SIZES, default="small")
    parser.add_argument("--save", choices=PLACES, help="By default the seed chooses.")
    parser.add_argument("--crew", type=int, default=1)
    parser.add_argument("--hours", type=float, default=8)
    parser.add_argument("--diary", help="Where to write all that happened.")
    asked = parser.parse_args()
    diary = asked.diary or Path(tempfile.gettempdir(), f"night-{asked.size}-{asked.seed}.txt")
    with tempfile.TemporaryDirectory() as home:
        os.environ["HODMAN_HOME"] = home
        night = OneNight(asked.seed, diary, size=asked.size, save=asked.save, crew=asked.crew)
        blocks = night_base.count_blocks(night.plans["house"][0])
        print(
            f"Seed {asked.seed}: {blocks:,} blocks at {night.yard} in {night.save}. See {diary}", flush=True
        )
        night.give_orders()
        try:
            night.sleep_through(asked.hours, idles=asked.size == "full")
        finally:
            faults = night.faults()
            print(*(line for line in night.news if "Back at" not in line), sep="\n")
            print(f"Done after {night.done_after} s, {time.process_time():.0f} s of CPU, {dict(night.blows)}")
            for kind, what in faults.items():
                print(f"FAULT {kind}:", f"{len(what)}, {what[:12]}" if isinstance(what, list) else what)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
