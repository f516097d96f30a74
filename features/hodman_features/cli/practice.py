"""`hodman practice`: the practice server alone, for a bot or a game to join."""

from __future__ import annotations

import click

from hodman_protocol.versions import NEWEST, version_named


@click.command("practice")
@click.argument("port", type=click.IntRange(0, 65535))
@click.option("--survival", is_flag=True, help="Survival mode, with chests of all that the cottage takes.")
@click.option("--game-version", default=NEWEST.name, metavar="V", help=f"The version to speak ({NEWEST}).")
def command(port: int, survival: bool, game_version: str) -> None:
    """Run the practice server on this computer's PORT, to try `hodman run` and `hodman build` on.

    It is a flat world in which everyone is an operator. Only this computer can join, and nothing is kept.
    """
    version = version_named(game_version)
    from hodman_features.cli.serving import serve_alone

    serve_alone(version, port, survival=survival)
