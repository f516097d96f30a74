"""`hodman run`."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hodman_features.cli.options import Flags, connecting, crew_option
from hodman_features.cli.page import open_page, web_option
from hodman_features.cli.terminal import attach_terminal
from hodman_protocol.errors import UsageError

if TYPE_CHECKING:
    from hodman import Bot

log = logging.getLogger(__name__)

_PORT = click.IntRange(0, 65535)


@click.command("run")
@click.argument("server", metavar="HOST[:PORT]")
@click.option("--owner", "owners", multiple=True, metavar="NAME", help="A player who may use every command.")
@click.option(
    "--schematics",
    "folders",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="A folder of schematics, in place of the game's own.",
)
@click.option(
    "--chat-format", metavar="TEMPLATE", help="How chat looks where it is plain text: '<{name}> {text}'."
)
@click.option("--proxy", type=_PORT, metavar="PORT", help="Join this port with your game to play as the bot.")
@click.option(
    "--relay", type=_PORT, metavar="PORT", help="Join this port to play as yourself, with holograms."
)
@web_option
@crew_option
@connecting
def command(
    server: str,
    owners: tuple[str, ...],
    folders: tuple[Path, ...],
    chat_format: str | None,
    proxy: int | None,
    relay: int | None,
    web: int | None,
    crew: int | None,
    flags: Flags,
) -> None:
    """Stay online, and obey whispers, `!` commands in chat, and this terminal. Type `help` to begin."""
    from hodman import Joined
    from hodman.feature import discover_features
    from hodman.home import Home

    settings = flags.settings()
    settings.chat.owners = _checked(owners or settings.chat.owners)
    settings.chat.format = settings.chat.format if chat_format is None else chat_format
    settings.schematics.folders = tuple(map(str, folders)) or settings.schematics.folders
    features = discover_features(Home.locate().features, settings.features.disabled)
    team = flags.crew(server, settings, features, crew)
    bot = team.leader if team else flags.bot(server, settings, features)
    attach_terminal(bot)
    if proxy is not None or relay is not None:
        _open_ports(bot, proxy, relay)
    if web is not None:
        open_page(bot, web)
    bot.on(Joined)(
        lambda joined: log.info("Joined as %s, on Minecraft %s.", bot.me.name, joined.game_version)
    )
    log.info("Joining %s.", bot.address)
    (team or bot).run(_stay)


def _open_ports(bot: Bot, proxy: int | None, relay: int | None) -> None:
    from hodman_features.proxy import Proxy

    # This makes the features. The bot does not join until it is run.
    bot.start()
    if bot.is_stopped:
        return
    try:
        feature = bot.feature(Proxy)
        if feature is None:
            raise UsageError(
                "--proxy and --relay need the feature `proxy`. Take it out of features.disabled."
            )
        if proxy is not None:
            feature.open_proxy(proxy)
        if relay is not None:
            feature.open_relay(relay)
    except UsageError:
        bot.stop()
        raise


def _checked(owners: tuple[str, ...]) -> tuple[str, ...]:
    import re

    from hodman.chat import PLAYER_NAME

    if not owners:
        raise UsageError("Say whom to obey: --owner NAME, or owners under [chat] in hodman.toml.")
    for owner in owners:
        if not re.fullmatch(PLAYER_NAME, owner):
            raise UsageError(f"{owner[:40]!r} is not a player's name. Give --owner once for each owner.")
    return owners


async def _stay(bot: Bot) -> None:
    prefix, code = bot.settings.chat.prefix, bot.chat.hearing.pairing_code
    log.info(
        "Obeying %s. Whisper `help`, say `%shelp` in chat, or type it here.",
        ", ".join(bot.chat.roster.owners),
        prefix,
    )
    log.info("If I do not answer in the game, whisper `pair %s` to teach me this server's chat format.", code)
    await bot.stopped()
