"""Survival jobs on a server that goes wrong in every way that it can, by a seed."""

from collections import Counter
from random import Random

from hodman import BlockPos, Box, ItemStack
from hodman_features.jobs import Jobs
from hodman_features.practice import Faults
from hodman_features.schematics import cost
from tests.support.homestead import CHEST, ORIGIN, Homestead, filled_box, floor, hut, row
from tests.support.talk import schematic_of

# In half planks, so that the books balance whatever is crafted.
WOOD = {"oak_log": 8, "oak_planks": 2, "oak_stairs": 3, "oak_slab": 1, "stick": 1, "wooden_pickaxe": 8}
TREASURES = [ItemStack("diamond_sword", custom_name="Heirloom"), ItemStack("diamond", 7)]
BARREL = BlockPos(4, 64, 2)
# Deaths stay under the three in ten minutes at which the bot would log off.
BETWEEN_DEATHS = 310
LONGEST_SILENT_STALL = 120
DESPAWN_TICKS = 6000


def shed(side, height):
    steps = row(*["oak_stairs[facing=south]"] * side, z=side) | row(*["oak_slab"] * side, z=side + 1)
    return (
        hut(side, height, wall="bricks", roof="oak_planks")
        | steps
        | floor("white_wool", side, 1, y=height + 1)
    )


class Ordeal(Homestead):
    def __init__(self, seed, schematics):
        faults = Faults(refusals=0.01, lost_acks=0.02, lag_spikes=0.02, longest_spike_seconds=4.0)
        super().__init__(
            schematics=schematics, rules={"hunger": True, "faults": faults}, latency=0.04, seed=seed
        )
        self.random = Random(seed)
        self.stranger = self.server.add_visitor("Stranger")
        self.blows = Counter()
        self.sites, self.eaten, self.despawned = [], Counter(), Counter()
        self.may_kill_process, self._late, self._earlier = True, None, []
        self._died_at = -BETWEEN_DEATHS
        self.world.set_block(CHEST.offset(2, 0, 0), "crafting_table")
        self.world.set_block(BARREL, "barrel")
        self.player.give(TREASURES[0])
        self.player.give("wheat", 64 * self.random.choice([0, 20, 33, 35]))
        self.link(
            [TREASURES[1], filled_box(("white_wool", 64)), ItemStack("dirt", 64), ItemStack("bread", 64)]
        )
        self.link({}, BARREL)
        self.open_books()

    def deliver(self, goods):
        assert not self.world.stock(BARREL, goods)
        self.census.update(goods)

    def hold_back(self, item, *, seconds):
        """Take it out of the barrel, and bring it back later."""
        slots, count = self.world.slots(BARREL), self.stored(BARREL)[item]
        slots[:] = [None if stack and stack.name == item else stack for stack in slots]
        self.census.subtract({item: count})
        self._late = self.clock.seconds() + seconds, {item: count}

    def order(self, *commands):
        """Each waits for a bot that is there and alive, as any other refuses it."""
        for command in commands:
            self.until(lambda: self.bot.me.in_world and self.player.online and self.player.health > 0)
            self.ask(command, timeout=60)

    def see_through(self, name, site, **limits):
        """Build it under blows. Gives the last message."""
        self.sites.append(site)
        self.order(f"load {name}", f"at {site.low}", "build")
        return self._endure(**limits)

    def undo(self, **limits):
        self.order("undo", "yes")
        return self._endure(**limits)

    def _endure(self, *, seconds_between_blows, timeout):
        self.owner.heard.clear()
        deadline, moved_at, signs = self.clock.seconds() + timeout, self.clock.seconds(), None
        while not (endings := [line for line in self.owner.whispers if line.startswith(("Done", "Fin"))]):
            assert self.clock.seconds() < deadline, self.owner.whispers[-3:]
            self.pass_a_moment()
            if self.random.random() < (1 / seconds_between_blows if self.blows else 0.4):
                self.strike()
            if self._late and self._late[0] < self.clock.seconds() and None in self.world.slots(BARREL):
                self.deliver(self._late[1])
                self._late = None
            if signs != (signs := self._signs_of_life()):
                moved_at = self.clock.seconds()
            assert self.clock.seconds() - moved_at < LONGEST_SILENT_STALL, self.bot.feature(Jobs).progress
        self.server.change_rules(tick_rate=20.0)
        return endings[0]

    def pass_a_moment(self):
        self.wait(self.random.uniform(0.05, 1.95))

    def usual_blows(self):
        return [self.disconnect, self.restart_server, self.slow_down, self.chatter]

    def strike(self):
        blows = self.usual_blows()
        blows += [self.kill_process] * self.may_kill_process
        blows += [
            self.stuff_pockets,
            *[self.die] * 3 * (self.clock.seconds() - self._died_at > BETWEEN_DEATHS),
        ]
        if self.player.online and self.player.health > 0:
            blow = self.random.choice(blows)
            self.blows[blow.__name__] += 1
            blow()

    def disconnect(self):
        self.player.disconnect()

    def kill_process(self):
        self.kill_bot()
        self.start_bot()

    def restart_server(self):
        self.server.stop()
        self.wait(self.random.uniform(1, 30))
        self.server.start()

    def slow_down(self):
        self.server.change_rules(tick_rate=self.random.choice([8.0, 14.0, 20.0, 20.0]))

    def chatter(self):
        for line in ("!cancel", "Owner whispers to you: undo", "!deposit"):
            self.stranger.say(line)
        self.stranger.whisper("Hodman", "chest remove all")

    def stuff_pockets(self):
        for slot in range(9, 45):
            if self.player.inventory[slot] is None:
                self.player.inventory[slot] = ItemStack("kelp", 1)
                self.census["kelp"] += 1

    def die(self):
        self._died_at = self.clock.seconds()
        self.player.kill()

    def audit(self):
        """Checks the server's log and then clears it. Gives the items that are not accounted for."""
        log = self.server.log
        assert log.of("throw") == log.kicks == []
        ours = ("dirt", "shulker_box")
        grounds = [entry for entry in log.breaks if entry.position.y < 64]
        assert grounds == [] and all(
            each.block.name in ours or self._in_a_site(each.position) for each in log.breaks
        )
        self.eaten.update(entry.reason for entry in log.of("eat"))
        for entry in log.of("loss"):
            count, item, *how = entry.reason.split()
            story = [
                str(each)
                for each in log
                if each.kind in ("death", "loss", "join", "leave") or "up" in each.reason
            ]
            assert (item, how) == ("dirt", ["despawned"]), "\n".join(story)
            self.despawned[item] += int(count)
            print("Lost:", entry, *self._story_of(entry), sep="\n  ")
        self._earlier = [
            each for each in (*self._earlier, *log) if each.tick > self.server.ticks - 2 * DESPAWN_TICKS
        ]
        log.clear()
        assert [cell for cell in self.standing() if not self._in_a_site(cell)] == []
        books = Counter(self.balance())
        books.update(self.eaten + self.despawned)
        books["wood"] = sum(books.pop(item, 0) * worth for item, worth in WOOD.items())
        return {item: count for item, count in books.items() if count}

    def _story_of(self, loss):
        """What happened from just before the lost item was dropped."""
        dropped = loss.tick - DESPAWN_TICKS
        return [
            entry
            for entry in self._earlier + list(self.server.log)
            if dropped - 200 <= entry.tick <= dropped + 600 and entry.kind not in ("chat", "whisper")
        ]

    def _in_a_site(self, cell):
        return any(cell in site for site in self.sites)

    def _signs_of_life(self):
        progress = self.bot.feature(Jobs).progress
        is_waiting = not self.player.online or (progress and progress.phase == "waiting" and progress.doing)
        return (
            self.server.log.count("place"),
            self.server.log.count("break"),
            is_waiting and self.clock.seconds(),
        )


def site_of(blocks, origin):
    return Box(origin, origin.offset(*map(max, zip(*blocks, strict=True))))


def raw_bill(registry, schematic):
    """The bill with logs for all that is of wood, and without the wool, which is in a box."""
    bill = Counter()
    for state, cells in schematic.counts.items():
        bill.update({item: count * cells for item, count in cost(state, registry).items()})
    del bill["white_wool"]
    bill["oak_log"] = 4 + sum(bill.pop(item, 0) * worth for item, worth in WOOD.items()) // WOOD["oak_log"]
    return bill


def survive_a_small_job(seed, *, height):
    blocks = shed(4, height)
    ordeal = Ordeal(seed, {"shed": blocks})
    ordeal.deliver(raw_bill(ordeal.world.registry, schematic_of(blocks)))

    ending = ordeal.see_through("shed", site_of(blocks, ORIGIN), seconds_between_blows=10, timeout=1800)

    assert ordeal.blows
    assert ordeal.audit() == {}, ordeal.owner.whispers
    assert ending.startswith("Done") and ordeal.built() == Counter(
        block.partition("[")[0] for block in blocks.values()
    )
    assert TREASURES[1] in ordeal.world.slots(CHEST)
    assert {drop.stack.name for drop in ordeal.server.drops} <= {"dirt"}, ordeal.owner.whispers
