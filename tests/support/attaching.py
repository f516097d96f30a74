"""`hodman run` with its proxy and relay on an outside server, and mineflayer as the owner's game."""

import re

from hodman_features.schematics import write_litematic
from hodman_protocol.geometry import BlockPos, Box
from tests.live.rigs.process import wait_until
from tests.support.talk import schematic_of

WALL = {(x, y, 0): "stone" if (x + y) % 2 else "oak_planks" for x in range(16) for y in range(5)}
SIZE = (16, 5, 1)


def ports_of(bot):
    """The proxy's and the relay's, once the bot has joined."""
    lines = [bot.wait_for_line(f"The {what} is on") for what in ("proxy", "relay")]
    bot.wait_for_line("Obeying")
    return [int(re.search(r":(\d+)\. Join", line)[1]) for line in lines]


class Site:
    def __init__(self, server, hodman, home, join, *options):
        (home / "schematics").mkdir(parents=True, exist_ok=True)
        write_litematic(schematic_of(WALL), home / "schematics" / "wall.litematic")
        self.server = server
        ports = ("--proxy", 0, "--relay", 0)
        self.bot = hodman("run", server.address, "--owner", "Owner", "--pace", "careful", *ports, *options)
        self.proxy, self.relay = ports_of(self.bot)
        # Node is slow to start, and a build would be over by then.
        self.game = join(self.proxy, "Owner")
        self._detach()
        self.origin = BlockPos(3, server.ground, 3)
        for line, reply in (("load wall", "80 blocks"), (f"at {self.origin}", "Box")):
            self.tell(line, reply)

    @property
    def box(self):
        return Box.sized(self.origin, SIZE)

    def tell(self, line, reply):
        self.bot.type(line)
        return self.bot.wait_for_line(reply)

    def standing(self, judge=None, box=None):
        blocks = (judge or self.server).blocks(box or self.box)
        return {at: block.name for at, block in blocks.items() if not block.is_air}

    def build_a_little(self):
        self.tell("build", "Building")
        wait_until(lambda: len(self.standing()) >= 3)

    def is_finished(self):
        return self.standing() == {self.origin.offset(*at): name for at, name in WALL.items()}

    def sees_hologram(self, game):
        """Fails unless particles come that run the length of the box."""
        game.take_particles()
        points = []

        def is_outlined():
            points.extend(each["at"] for each in game.take_particles() if each["name"] == "dust")
            (x, _, z), margin = self.origin, 0.1
            on_it = [point[0] for point in points if z - margin <= point[2] <= z + 1 + margin]
            return on_it and min(on_it) < x + 1 and max(on_it) > x + SIZE[0] - 1

        return wait_until(is_outlined, what=lambda: f"the hologram, among {len(points)} particles")

    def move_with_wand(self, game, south):
        game.hold("stick")
        first = BlockPos(0, self.server.ground - 1, 0)
        game.use_block(first)
        game.wait_for_message("Anchor at")
        game.use_block(first.offset(0, 0, south))
        self.origin = self.origin.offset(0, 0, south)
        game.wait_for_message(f"Box {self.origin}")

    def attach(self):
        self.game.rejoin(self.proxy)
        self.bot.wait_for_line("Owner has attached, and is driving")
        return self.game

    def attach_in_mid_build(self):
        """One round. A build cannot be moved under its job, so the job is cancelled first."""
        self.build_a_little()
        game = self.attach()
        around = self.box.grown(3)
        wait_until(lambda: self.standing(game, around) == self.standing(box=around))
        assert 3 <= len(self.standing()) < len(WALL)
        assert self.sees_hologram(game)
        game.chat("!cancel")
        game.wait_for_message("(?i)stopped|cancel")
        self.move_with_wand(game, south=2)
        assert self.sees_hologram(game)
        assert game.farewell() is None
        self._detach()

    def build_through_the_relay(self):
        game = self.game
        game.rejoin(self.relay)
        assert {"Hodman", "Owner"} <= set(self.server.players())
        assert self.sees_hologram(game)
        self.move_with_wand(game, south=2)
        self.tell("set pace normal", "normal")
        game.chat("!build")
        game.wait_for_message(r"Done\. 80/80")
        assert self.is_finished()
        wait_until(lambda: self.standing(game) == self.standing())

    def assert_never_dropped(self):
        assert "Hodman" in self.server.players()
        assert not re.search("Not connected|Traceback|failed|cannot keep", self.bot.log)

    def _detach(self):
        self.game.leave()
        self.bot.wait_for_line("game has left")
