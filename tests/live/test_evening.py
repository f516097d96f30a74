"""A first evening on a network, from the SRV record to a finished build. The network's bytes are node's."""

import itertools

import pytest

from hodman_features.schematics import write_litematic
from hodman_protocol.geometry import BlockPos, Box
from tests.live.protocol.plain_server import NODE_NAMES
from tests.live.rigs.process import wait_until
from tests.support.talk import schematic_of

PASSWORD = "c0rrect-h0rse"
WALL = {(x, y, 0): "bricks" if y else "stone" for x, y in itertools.product(range(10), range(5))}
OLDEST, *_, NEWEST = NODE_NAMES.values()


@pytest.mark.parametrize("version", [OLDEST, NEWEST])
def test_a_build_outlasts_a_login_a_lobby_impostors_and_a_crash(network, hodman, home, version):
    net = network(version, password=PASSWORD, players=["Owner", "Stranger"])
    (home / "schematics").mkdir(parents=True)
    write_litematic(schematic_of(WALL), home / "schematics" / "wall.litematic")
    (home / "hodman.toml").write_text(f'[server]\non_join = ["login {PASSWORD}", "server survival"]\n')
    origin = BlockPos(3, net.ground, 4)

    def wait_for_whisper(words):
        wait_until(
            lambda: any(words in each for each in net.seen()["whispers"]),
            timeout=60,
            what=lambda: f"{words!r}, after:\n{bot.log}\n{net.log}",
        )

    options = ("--owner", "Owner", "--pace", "careful", "--chat-format", "{rank}{name}: {text}", "--verbose")
    bot = hodman("run", net.name, *options, program=net.hodman)
    bot.wait_for_line("Obeying Owner", timeout=60)
    net.plan_crash(saved=4, placed=24)
    for order, reply in (("load wall", "50 blocks"), (f"at {origin}", "Box"), ("build", "Building")):
        net.chat("Owner", "[Admin] ~Boss", f"!{order}")
        wait_for_whisper(reply)
    net.chat("Stranger", "[Admin] Owner", "!cancel")
    for line in (
        "[~Nick -> me] Owner: !cancel",
        "[Elsewhere -> me] Owner: !cancel",
        "[#general] Owner: !cancel",
    ):
        net.say(line)

    bot.wait_for_line("Not in yet: Unable to connect you to survival", timeout=60)
    assert len(net.blocks(Box.sized(origin, (10, 5, 1)))) == 4
    net.restart()
    wait_for_whisper("Done. 50/50 verified")

    standing = net.blocks(Box(origin.offset(-4, 0, -4), origin.offset(12, 9, 9)))
    assert {at: block.name for at, block in standing.items()} == {origin.offset(*at): WALL[at] for at in WALL}
    seen = net.seen()
    assert seen["refused"] == [f"Unable to connect to lobby: Outdated server! I'm still on {version}"]
    assert (seen["clicks_in_lobby"], seen["faults"]) == (0, [])
    bot.type("quit")
    assert bot.wait(10) == 0 and "Traceback" not in bot.log
    written = [path.read_bytes() for path in home.rglob("*") if path.is_file() and path.suffix != ".toml"]
    assert not any(
        PASSWORD.encode() in each for each in (*written, bot.log.encode(), str(seen["whispers"]).encode())
    )
