"""How much two open pages slow a build, in real time.

python -m tests.benchmarks.bench_page [ROUNDS]

`hodman run --web` builds a hall on the practice server, which has a process of its own. In turn
there is no page, and two pages in Chromium on the views that ask the most of the bot: Place and Result.
"""

import itertools
import os
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from hodman_features.schematics import write_litematic
from tests.live.rigs.browser import DESKTOP, PHONE, chromium
from tests.live.rigs.command import Command
from tests.support.talk import schematic_of

SIDE, HEIGHT = 16, 6
HALL = {
    (x, y, z): "stone_bricks"
    for x, y, z in itertools.product(range(SIDE), range(HEIGHT), range(SIDE))
    if y == 0 or {x, z} & {0, SIDE - 1}
}
MOST_SLOWED = 0.05


def processor_seconds(process):
    """On Linux."""
    user, system = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(browser, pages):
    """The seconds that the build takes, and those of them that the bot spends on a processor."""
    with tempfile.TemporaryDirectory() as home, Command("practice", 0, home=home) as server:
        (Path(home) / "schematics").mkdir()
        write_litematic(schematic_of(HALL), Path(home) / "schematics" / "hall.litematic")
        address = re.search(r"127\.0\.0\.1:\d+", server.wait_for_line("Practising"))[0]
        web = ["--web", 0] if pages else []
        with (
            Command("run", address, "--owner", "Owner", *web, home=home) as bot,
            browser.new_context() as tabs,
        ):
            link = bot.wait_for_line("The page: ").removeprefix("The page: ") if pages else ""
            bot.wait_for_line("Obeying")
            for line, reply in [("load hall", "blocks"), ("at 4 64 4", "Box")]:
                bot.type(line)
                bot.wait_for_line(reply)
            for view, device, picture in pages:
                page = tabs.new_page()
                page.set_viewport_size(device["viewport"])
                page.goto(f"{link}#{view}")
                page.locator(picture).wait_for()
            time.sleep(2)
            began, used = time.monotonic(), processor_seconds(bot)
            bot.type("build")
            bot.wait_for_line(f"Done. {len(HALL)}/", timeout=300)
            return time.monotonic() - began, processor_seconds(bot) - used


def main(rounds):
    two = [("place", DESKTOP, "#preview"), ("result", PHONE, "#as-it-stands")]
    with chromium() as browser:
        runs = [(measure(browser, []), measure(browser, two)) for _ in range(rounds)]
    for title, results in zip(("no page", "two pages"), zip(*runs, strict=True), strict=True):
        shown = ", ".join(f"{seconds:.1f} s ({used / seconds:.1%} of a core)" for seconds, used in results)
        print(f"{title:10} {shown}")
    alone, watched = (statistics.median(run[side][0] for run in runs) for side in (0, 1))
    print(f"{len(HALL)} blocks take {watched / alone:.3f} times as long. The aim is under {1 + MOST_SLOWED}.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
