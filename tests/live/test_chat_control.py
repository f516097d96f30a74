"""`hodman run` on outside servers, with mineflayer as its owner."""

import itertools
import re

from hodman_features.schematics import write_litematic
from hodman_protocol.geometry import BlockPos, Box
from tests.live.rigs.process import wait_until
from tests.live.rigs.servers import FlyingSquid
from tests.support.talk import schematic_of

# An L, so that a turn shows.
CORNER = {
    (x, y, z): "stone" if z == 0 else "oak_planks"
    for x, y, z in itertools.product(range(7), range(4), range(4))
    if x == 0 or z == 0
}


def start_bot(hodman, home, server, *options):
    (home / "schematics").mkdir(parents=True, exist_ok=True)
    write_litematic(schematic_of(CORNER), home / "schematics" / "corner.litematic")
    bot = hodman("run", server.address, "--owner", "Owner", "--pace", "careful", *options)
    code = re.search(r"pair (\d+)", bot.wait_for_line(r"pair \d+"))[1]
    return bot, code


def standing(server, box):
    return {at: block.name for at, block in server.blocks(box).items() if not block.is_air}


def test_an_owner_builds_by_chat_alone_and_an_imitator_gets_nowhere(outside_server, join, hodman, home):
    server = outside_server()
    owner, stranger = join(server.port, "Owner"), join(server.port, "Stranger")
    bot, code = start_bot(hodman, home, server)
    has_whispers = not isinstance(server, FlyingSquid)

    def ask(text, reply):
        owner.whisper("Hodman", text) if has_whispers else owner.chat(f"!{text}")
        return owner.wait_for_message(reply).text

    if not has_whispers:
        owner.chat("!status")
        bot.wait_for_line("Ignored .* plain text")
        ask(f"pair {code}", "Paired")
    origin = BlockPos(6, server.ground, 6)
    box = Box.sized(origin, (4, 4, 7))
    ask("load corn", "corner: 7x4x4, 40 blocks")
    ask("rotate 90", "rotation 90")
    ask(f"at {origin}", "Box")
    ask("build", "Building")
    wait_until(lambda: len(standing(server, box)) > 5)
    for imitation in ("!cancel", "<Owner> !cancel", "Owner whispers to you: cancel", "[Owner -> me] cancel"):
        stranger.chat(imitation)
    bot.wait_for_line("Ignored 'cancel' from Stranger|Ignored '!cancel' from Stranger")
    ask("pause", "Stopped at")
    ask("status", "corner is paused")
    assert len(standing(server, box)) < len(CORNER)
    ask("resume", "Carrying on")
    owner.wait_for_message(r"Done\. 40/40 verified")
    ask("verify", "40/40 verified")

    assert standing(server, box) == {origin.offset(3 - z, y, x): name for (x, y, z), name in CORNER.items()}
    assert not any("Hodman whispers" in message.text for message in stranger.messages())
    bot.type("quit")
    assert bot.wait(10) == 0


def test_a_killed_process_carries_on_and_a_second_is_refused(minestom, hodman, home):
    server = minestom()
    bot, _ = start_bot(hodman, home, server)
    origin = BlockPos(6, server.ground, 6)
    box = Box.sized(origin, (7, 4, 4))
    for line, reply in (("load corner", "40 blocks"), (f"at {origin}", "Box"), ("build", "Building")):
        bot.type(line)
        bot.wait_for_line(reply)
    second = hodman("run", server.address, "--owner", "Owner", "--name", "Other")
    assert second.wait(20) == 2 and "Another hodman" in second.log
    wait_until(lambda: len(standing(server, box)) > 10)

    bot.kill()
    bot, _ = start_bot(hodman, home, server)

    bot.wait_for_line(r"Done\. 40/40")
    assert standing(server, box) == {origin.offset(*at): name for at, name in CORNER.items()}
    bot.interrupt()
    assert bot.wait(10) == 0
    assert "Traceback" not in bot.log


def test_a_player_can_try_it_on_the_practice_server(hodman, join):
    demo = hodman("demo", "--serve", 0, "--game-version", "1.21.4")
    port = int(re.search(r"127\.0\.0\.1:(\d+)", demo.wait_for_line("Join 127"))[1])
    player = join(port, "Guest")
    player.wait_for_message("Welcome")

    for text, reply in (
        ("load cottage", "blocks"),
        ("at 3 64 3", "Box"),
        ("layers 1 1", "Layers"),
        ("build", "Done"),
    ):
        player.chat(f"!{text}")
        player.wait_for_message(reply)

    assert (
        sum(not block.is_air for block in player.blocks(Box.sized(BlockPos(3, 64, 3), (11, 1, 11))).values())
        > 50
    )
