"""The proxy under mineflayer, over and over, and on each version that an outside server speaks."""

import math
import re

import pytest

from tests.live.rigs.fixtures import *  # noqa: F403
from tests.live.rigs.process import wait_until
from tests.support.attaching import Site, ports_of


def test_twenty_attaches_in_mid_build_never_drop_the_bot(outside_server, join, hodman, home):
    site = Site(outside_server(), hodman, home, join)
    for _ in range(20):
        site.attach_in_mid_build()

    site.build_through_the_relay()
    site.assert_never_dropped()


@pytest.mark.parametrize("version", ["1.20.1", "1.20.2", "1.20.4", "1.20.6", "1.21.1", "1.21.3"])
def test_older_versions(flying_squid, join, hodman, home, version):
    site = Site(flying_squid(version), hodman, home, join)
    site.attach_in_mid_build()

    site.build_through_the_relay()
    site.assert_never_dropped()


def test_mineflayer_walks_as_the_bot_and_then_watches_it_finish(minestom, join, hodman, home):
    site = Site(minestom(operators=["Hodman"]), hodman, home, join)
    site.build_a_little()
    game = site.attach()

    game.chat(f"/tp -4.5 {site.server.ground} -4.5")
    wait_until(lambda: math.dist(game.position(), (-4.5, site.server.ground, -4.5)) < 0.1)
    goal = game.position().offset(-5, 0, 0)
    game.move(goal)
    wait_until(lambda: math.dist(site.server.players()["Hodman"].position, goal) < 0.1)
    site.tell("set pace normal", "normal")
    game.chat("!spectate")
    site.bot.wait_for_line(r"Done\. 80/80")

    assert site.is_finished() and game.evaluate("return bot.game.gameMode") == "spectator"
    wait_until(lambda: site.standing(game) == site.standing())
    site.assert_never_dropped()


@pytest.mark.parametrize("version", ["1.21.5", "1.21.6", "1.21.8", "1.21.10", "26.1"])
def test_mineflayer_on_the_versions_that_only_the_practice_server_speaks(join, hodman, version):
    demo = hodman("demo", "--serve", 0, "--game-version", version)
    address = re.search(r"127\.0\.0\.1:\d+", demo.wait_for_line("Join 127"))[0]
    bot = hodman("run", address, "--name", "Hodman2", "--owner", "Owner", "--proxy", 0, "--relay", 0)
    proxy, relay = ports_of(bot)
    game = join(proxy, "Owner")

    assert game.evaluate("return bot.username") == "Hodman2" and game.block((0, 63, 0)).name == "grass_block"
    for line, reply in (
        ("!spectate", "is watching"),
        ("!drive", "You are driving"),
        ("hello", "Hodman2.*hello"),
    ):
        game.chat(line)
        game.wait_for_message(reply)
    game.leave()
    game.rejoin(relay)
    game.chat("hello")
    game.wait_for_message("Owner.*hello")

    assert not re.search("Not connected|Traceback|cannot keep", bot.log)
