"""`hodman record`: join a server, stand still, and capture the connection."""

from __future__ import annotations

import logging
import math
import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hodman_features.cli.options import Flags, connecting
from hodman_features.cli.outputs import check_place
from hodman_protocol.errors import UsageError
from hodman_protocol.wording import counted

if TYPE_CHECKING:
    from hodman import Bot
    from hodman_protocol.transport import Packet

log = logging.getLogger(__name__)

_LOOK_SECONDS = 0.25
_SHOWS_TEXT = re.compile("chat|title|action_bar|disconnect|boss_bar")
_JSON_ESCAPE = re.compile(r'\\u([0-9a-fA-F]{4})|\\(["\\/])')


@click.command("record")
@click.argument("server", metavar="HOST[:PORT]")
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--seconds",
    type=click.FloatRange(min=0),
    default=10.0,
    show_default=True,
    help="How long to stay after spawning. 0 stays until Ctrl-C.",
)
@click.option("--force", is_flag=True, help="Replace OUT if it exists.")
@connecting
def command(server: str, out: Path, seconds: float, force: bool, flags: Flags) -> None:
    """Capture a connection to OUT, for `hodman replay` and for tests.

    Keys, cookies, addresses, passwords and what the bot types are left out. The world round the bot,
    its position, players' names and their chat are in it.
    """
    from hodman_protocol.recording import Recorder
    from hodman_protocol.replacing import move_over

    check_place(out)
    if out.exists() and out.stat().st_size and not force:
        raise UsageError(f"{out} exists already. Choose another name, or add --force.")
    settings = flags.settings()
    settings.server.reconnect = False
    bot = flags.bot(server, settings)
    # An old file is replaced only by a recording that holds something.
    partial = out.with_name(out.name + ".partial")

    async def stay(bot: Bot) -> None:
        recorder.mark("spawned")
        until = bot.runtime.now + (seconds or math.inf)
        while bot.runtime.now < until and not recorder.is_finished:
            await bot.sleep(min(_LOOK_SECONDS, until - bot.runtime.now))

    file = partial.open("wb")
    recorder = Recorder(file, bot.environment.clock.seconds)
    bot.on_packet(lambda packet: None if may_hold_a_password(bot, packet) else recorder.packet_seen(packet))
    try:
        bot.run(stay)
    finally:
        recorder.finish()
        file.close()
        if recorder.packets:
            move_over(partial, out)
            log.info("Recorded %s in %s.", counted(recorder.packets, "packet"), out)
        else:
            partial.unlink()


def may_hold_a_password(bot: Bot, packet: Packet) -> bool:
    """A server may echo a command, whole or in part, and an owner may whisper one."""
    if packet.direction != "toClient" or not _SHOWS_TEXT.search(packet.name):
        return False
    if bot.front_door.waiting_for and "disconnect" not in packet.name:
        return True
    text = bytes(packet.payload).decode(errors="replace")
    unescaped = _JSON_ESCAPE.sub(lambda escape: escape[2] or chr(int(escape[1], 16)), text)
    return any(map(bot.front_door.passwords.may_be_in, (text, unescaped)))
