"""A mineflayer player completes and breaks structures beside `hodman run`, on Minestom."""

import json
import re
import time

from hodman_protocol.geometry import BlockPos
from tests.support.multiblocks import beacon

HOOK = {"grid": [["0G", " B"]], "mapping": {"0": "lapis_block", "G": "gold_block", "B": "bricks"}}


def test_the_owner_hears_of_each_change_once_and_soon(minestom, join, hodman, home):
    server = minestom()
    (home / "multiblocks").mkdir(parents=True)
    (home / "multiblocks" / "hook.json").write_text(json.dumps(HOOK))
    owner, guest = join(server.port, "Owner"), join(server.port, "Guest")
    top, lapis = BlockPos(3, server.ground + 1, 0), BlockPos(-2, server.ground, 0)
    gold, bricks = lapis.offset(0, 0, 1), lapis.offset(-1, 0, 1)
    server.set_blocks({at: block for at, block in beacon(top).items() if at != top})
    server.set_blocks({lapis: "lapis_block", bricks: "bricks"})

    def start_bot():
        bot = hodman("run", server.address, "--owner", "Owner")
        bot.wait_for_line(r"pair \d+")
        return bot

    def expect(action, pattern):
        started = time.monotonic()
        action()
        owner.wait_for_message(pattern)
        print(f"{pattern}: {time.monotonic() - started:.2f} s")

    bot = start_bot()
    for name in ("beacon", "hook"):
        owner.whisper("Hodman", f"watch {name}")
        owner.wait_for_message(f"Watching {name}")
    expect(lambda: guest.place(top, "beacon"), f"beacon_1 formed at {top}")
    expect(lambda: guest.place(gold, "gold_block"), rf"hook formed at {lapis} \(rotated 90\)")
    expect(lambda: guest.dig(top.offset(-1, -1, 0)), "beacon_1 broken .* iron_block went")

    bot.kill()
    start_bot()
    owner.whisper("Hodman", "find hook")
    owner.wait_for_message("1 match")
    expect(lambda: guest.dig(bricks), f"hook broken .* bricks went from {bricks}")

    news = [found[0] for each in owner.messages() if (found := re.search(r"\w+ (formed|broken)", each.text))]
    assert news == ["beacon_1 formed", "hook formed", "beacon_1 broken", "hook broken"]
