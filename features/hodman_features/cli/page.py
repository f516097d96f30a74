"""`--web`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from hodman_protocol.errors import UsageError

if TYPE_CHECKING:
    from hodman import Bot

web_option = click.option(
    "--web",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help="Serve a page on loopback for watching and steering the bot, and print its link.",
)


def open_page(bot: Bot, port: int) -> None:
    from hodman_features.web import Page

    # This makes the features. The bot does not join until it is run.
    bot.start()
    if bot.is_stopped:
        return
    try:
        link = Page(bot).listen(port)
    except UsageError:
        bot.stop()
        raise
    # Not through the log, which a plugin or a program may send anywhere.
    click.echo(f"The page: {link}", err=True)
