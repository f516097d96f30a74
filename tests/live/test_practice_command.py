"""`hodman practice` and `demo --serve`, each in a process of its own on loopback."""

import re
import sys

import pytest


def address_of(server):
    return re.search(r"127\.0\.0\.1:\d+", server.wait_for_line(r"127\.0\.0\.1:\d+"))[0]


@pytest.mark.skipif(sys.platform == "win32", reason="It presses Ctrl-C.")
def test_a_bot_finds_all_that_the_cottage_takes_on_the_survival_server(hodman):
    server = hodman("practice", 0, "--survival")
    bot = hodman("run", address_of(server), "--owner", "YourName")
    bot.wait_for_line("Obeying")

    for order, reply in (
        ("chest add near 12", "Linked"),
        ("load cottage", "365 blocks"),
        ("at 4 64 4", "Box"),
        ("materials missing", "Nothing is short"),
    ):
        bot.type(order)
        bot.wait_for_line(reply)
    server.interrupt()

    assert server.wait(10) == 0
    bot.wait_for_line("Server closed")


def test_a_bot_cannot_end_the_demo_by_taking_its_bots_name(hodman):
    demo = hodman("demo", "--serve", 0)
    address = address_of(demo)
    demo.wait_for_line("Hodman is in overworld")

    bot = hodman("run", address, "--owner", "YourName", "--name", "hodman")

    assert bot.wait() == 3 and "--name" in bot.log
    demo.type("load cottage")
    demo.wait_for_line("365 blocks")
