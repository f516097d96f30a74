"""Eight hours of game time: sheds are built, waited for and undone on a server that keeps going wrong.

HODMAN_SOAK_SEED picks another sequence of faults, and HODMAN_SOAK_HOURS another length.
"""

import gc
import itertools
import logging
import os

from hodman import BlockPos
from hodman_features.jobs import Jobs
from hodman_features.proxy import Proxy
from hodman_features.schematics import cost
from tests.support.homestead import CHEST
from tests.support.ordeal import BARREL, TREASURES, Ordeal, raw_bill, shed, site_of
from tests.support.proxied import Game
from tests.support.talk import schematic_of

HOURS = float(os.environ.get("HODMAN_SOAK_HOURS", "8"))
SEED = int(os.environ.get("HODMAN_SOAK_SEED", "1"))
SHEDS = {"low": shed(6, 3), "tall": shed(4, 7), "wide": shed(9, 2)}
ORIGINS = [BlockPos(10, 64, 10), BlockPos(-24, 64, 14), BlockPos(30, 64, -40), BlockPos(-12, 64, -22)]
KIT = {"bread": 32, "dirt": 64, "iron_pickaxe": 1, "iron_axe": 1}


NOISE = (
    "!stop",
    "<Owner> !undo",
    "[Owner -> me] cancel",
    "Owner whispers to you: quit",
    "!yes",
    "é 🧱 " * 40,
)


class CrowdedOrdeal(Ordeal):
    """With floods of chat, and an owner's game that attaches and stays through whatever blows come next."""

    game = None

    def start_bot(self):
        features = (*self.features, Proxy)
        self.bot = self.make_bot(owners=["Owner", "Guest"], features=features, settings=self.settings)
        self.bot.start()
        self.proxy = self.network.listen(self.bot.feature(Proxy).proxy_factory())
        self.run(self.bot.spawned())
        self.wait(2)

    def usual_blows(self):
        may_attach = self.game is None and self.bot.me.in_world
        return [*super().usual_blows(), self.flood, *[self.attach] * 2 * may_attach]

    def kill_process(self):
        """Whispers that are still queued die with the process, and this test waits for a job's last one."""
        if self.bot.feature(Jobs).queue.active:
            super().kill_process()

    def flood(self):
        for _ in range(150):
            self.stranger.say(self.random.choice(NOISE))
            self.stranger.whisper("Hodman", self.random.choice(("cancel", "help", "pair 123456")))
            self.server.announce(self.random.choice(NOISE))
        for question in ("status", "materials missing", "inv", "chest list") * 3:
            self.owner.whisper("Hodman", question)

    def attach(self):
        self.game = Game(self, self.proxy, "Guest")
        self.game.say(self.random.choice(("!spectate", "!status", "hello")))
        self._leaves_at = self.clock.seconds() + self.random.uniform(1, 90)

    def detach(self):
        if self.game is not None:
            self.game.leave()
            self.game = None

    def pass_a_moment(self):
        super().pass_a_moment()
        if self.game is not None and self.clock.seconds() > self._leaves_at:
            self.detach()

    def audit(self):
        self.detach()
        assert self.stranger.whispers == []
        return super().audit()


def top_up(ordeal, blocks):
    """As an owner would: cart the rubbish and the worn tools away, and bring what the next shed needs."""
    for slots in (ordeal.world.slots(BARREL), ordeal.world.slots(CHEST), ordeal.player.inventory):
        for index, stack in enumerate(slots):
            if stack and not stack.contents and stack not in TREASURES:
                slots[index] = None
                ordeal.census.subtract({stack.name: stack.count})
    ordeal.deliver(raw_bill(ordeal.world.registry, schematic_of(blocks)) | KIT | {"white_wool": 9})


def live_objects(ordeal):
    for player in ordeal.server.players.values():
        player.heard.clear()
    gc.collect()
    return len(gc.get_objects())


def demolish(ordeal):
    """As its owner might, keeping the materials."""
    for cell, state in ordeal.standing().items():
        ordeal.census.subtract(cost(state, ordeal.world.registry))
        ordeal.world.set_block(cell, "air")


def test_eight_hours_of_jobs_lose_nothing_and_never_stall(caplog):
    # Or pytest's record of the warnings would look like a leak.
    caplog.set_level(logging.ERROR, logger="hodman")
    ordeal, objects, limits = CrowdedOrdeal(SEED, SHEDS), [], {"seconds_between_blows": 90, "timeout": 3600}
    for number, name, origin in zip(itertools.count(1), itertools.cycle(SHEDS), itertools.cycle(ORIGINS)):
        if (hours := ordeal.clock.seconds() / 3600) >= HOURS:
            break
        # One process must last through the second half, or a leak would not show.
        ordeal.may_kill_process = hours < HOURS / 2
        top_up(ordeal, SHEDS[name])
        if number % 2 == 0:
            ordeal.hold_back("oak_log", seconds=ordeal.random.uniform(120, 900))

        ending = ordeal.see_through(name, site_of(SHEDS[name], origin), **limits)
        assert ending.startswith("Done") and ordeal.built().total() == len(SHEDS[name]), ending
        assert ordeal.audit() == {}

        if number % 5 == 0:
            ending = ordeal.undo(**limits)
            assert ordeal.standing() == {}, ending
            assert ordeal.audit() == {}
        demolish(ordeal)

        objects += [] if ordeal.may_kill_process else [live_objects(ordeal)]
        print(
            f"{hours:.1f} h: job {number}, {dict(ordeal.blows)}, lost {dict(ordeal.despawned)}", objects[-1:]
        )

    assert ordeal.blows["attach"] and ordeal.blows["flood"]
    assert objects[-1] < 1.1 * objects[0]
