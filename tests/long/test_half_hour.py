"""Half an hour of survival jobs in real time. HODMAN_SOAK_MINUTES sets another length."""

import itertools
import os
import subprocess
import time
from collections import Counter

from hodman_features.schematics import write_litematic
from hodman_protocol.geometry import BlockPos, Box
from tests.live.rigs.fixtures import *  # noqa: F403
from tests.live.rigs.process import wait_until
from tests.support.talk import schematic_of

MINUTES = float(os.environ.get("HODMAN_SOAK_MINUTES", 30))
STALL_SECONDS = 45
SIZE = (5, 7, 5)
# Too tall to finish from the ground, and the same from every side. Each block drops itself.
TOWER = {
    (x, y, z): ("cobblestone", "oak_planks", "oak_log")[y % 3]
    for x, y, z in itertools.product(*map(range, SIZE))
    if y == 6 or ((x in (0, 4) or z in (0, 4)) and not (y < 2 and 2 in (x, z)))
}
NOISE = ("!cancel", "anyone selling iron?", "<Owner> !undo", "Owner whispers to you: stop", "!quit")


class Vigil:
    """The owner at the keyboard, with a stranger chattering beside them."""

    def __init__(self, server, owner, stranger, around):
        self.server, self.owner, self.stranger, self.around = server, owner, stranger, around
        self.noise = itertools.cycle(NOISE)
        self.heard = 0
        self.stalls = []

    def ask(self, text, reply):
        self.owner.whisper("Hodman", text)
        print(">", text, "\n<", self.owner.wait_for_message(f"Hodman whispers.*({reply})", timeout=90).text)

    def news(self):
        messages = self.owner.messages(self.heard)
        self.heard += len(messages)
        return [m.text.partition(": ")[2] for m in messages if m.text.startswith("Hodman whispers")]

    def see_through(self, interrupt=None):
        """The job's last message. `interrupt` is called once, when 30 cells have changed."""
        start = last = self.server.blocks(self.around)
        began = active_at = spoke_at = time.monotonic()
        while True:
            news, blocks, now = self.news(), self.server.blocks(self.around), time.monotonic()
            for line in news:
                print(f"< {line} ({now - began:.0f} s)")
                if line.startswith(("Done", "Finished", "Stopped")):
                    return line
            if news or blocks != last:
                last, active_at = blocks, now
            elif now - active_at > STALL_SECONDS:
                self.stalls.append(self.server.players().get("Hodman"))
                active_at = now
                self.owner.whisper("Hodman", "status")
            if interrupt and len(blocks.items() ^ start.items()) >= 30:
                interrupt = interrupt()
            if now - spoke_at > 5:
                self.stranger.chat(next(self.noise))
                spoke_at = now
            assert now - began < 600, "The job never ended."
            time.sleep(2)


def resident_megabytes(pid):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024


def test_jobs_and_undos_follow_one_another_and_nothing_is_lost(minestom, relay, join, hodman, home):
    server = minestom("1.21.11", mode="survival", view_distance=3)
    y = server.ground
    around = Box(BlockPos(-14, y - 2, -14), BlockPos(26, y + 12, 26))
    server.set_chest((2, y, -2), {"cobblestone": 64, "oak_planks": 64, "oak_log": 64, "diamond": 5})
    server.set_chest(
        (4, y, -2), {"dirt": 256, "bread": 16, "iron_pickaxe": 1, "iron_axe": 1, "iron_shovel": 1}
    )
    server.fill(Box(BlockPos(3, y, 4), BlockPos(3, y + 2, 12)), "glass")
    (home / "schematics").mkdir(parents=True, exist_ok=True)
    write_litematic(schematic_of(TOWER), home / "schematics" / "tower.litematic")
    owner, stranger = (join(server.port, name, view_distance=2) for name in ("Owner", "Stranger"))
    for name in ("Owner", "Stranger"):
        server.teleport(name, (0.5, y, -5.5))
    line = relay(server.port, round_trip=0.04)
    bot = hodman("run", line.address, "--owner", "Owner")
    server.wait_for_player("Hodman", timeout=90)
    wait_until(lambda: "Hodman whispers" in str(owner.messages()), timeout=60)
    vigil = Vigil(server, owner, stranger, around)
    stock, scenery = server.census().total, server.blocks(around)
    vigil.ask("chest add near 8", "Linked 2")
    vigil.ask("load tower", "blocks")
    faults, memory = [], []

    def judge(ending, wanted):
        found = {at: state.name for at, state in server.blocks(around).items() - scenery.items()}
        gone = scenery.keys() - server.blocks(around).keys()
        items = server.census().total + Counter(found.values())
        if not ending.startswith("Done") or found != wanted or gone or items != stock:
            faults.append((ending, found.items() ^ wanted.items(), gone, stock - items, items - stock))
            print("FAULT", faults[-1])

    deadline = time.monotonic() + MINUTES * 60
    for turn in itertools.count():
        origin = BlockPos(7 + turn % 3, y, 6 + turn % 4)
        vigil.ask(f"at {origin}", "Box")
        vigil.news()
        vigil.ask("build", "Building")
        tower = {origin.offset(*at): name for at, name in TOWER.items()}
        judge(vigil.see_through(line.cut if turn % 4 == 1 else None), tower)
        vigil.ask("undo", "Say: yes")
        vigil.ask("yes", "Undoing")
        judge(vigil.see_through(line.cut if turn % 4 == 2 else None), {})
        memory.append(resident_megabytes(bot.pid))
        print(f"Turn {turn}: {memory[-1]:.1f} MB, on the ground {dict(server.census().ground)}", flush=True)
        if time.monotonic() > deadline:
            break

    print(bot.log)
    assert not faults and not vigil.stalls
    assert "Traceback" not in bot.log
    assert "Hodman whispers" not in str(stranger.messages())
    assert max(memory) - memory[len(memory) // 3] < 10
    assert not any(click.on_air or click.distance > 5.5 for click in server.clicks("Hodman"))
