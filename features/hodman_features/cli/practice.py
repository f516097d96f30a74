"""`hodman practice`: the practice server alone, for a bot or a game to join."""

from __future__ import annotations

from pathlib import Path

import click

from hodman_features.cli.options import mobs_option, world_option
from hodman_features.cli.placing import POSITION
from hodman_protocol.versions import NEWEST, version_named


@click.command("practice")
@click.argument("port", type=click.IntRange(0, 65535))
@world_option
@mobs_option
@click.option(
    "--at", type=POSITION, metavar="X Y Z", help="Start near this place. By default, at the save's spawn."
)
@click.option("--survival", is_flag=True, help="Survival mode, with chests of all that the cottage takes.")
@click.option("--game-version", default=NEWEST.name, metavar="V", help=f"The version to speak ({NEWEST}).")
def command(
    port: int,
    world: Path | None,
    at: tuple[int, int, int] | None,
    survival: bool,
    mobs: bool,
    game_version: str,
) -> None:
    """Run the practice server on this computer's PORT, to try `hodman run` and `hodman build` on.

    Everyone is an operator, on flat grass or in a save. Only this computer can join, and nothing is kept.
    """
    version = version_named(game_version)
    from hodman_features.cli.serving import serve_alone
    from hodman_features.saves import Save

    serve_alone(version, port, survival=survival, mobs=mobs, save=Save(world) if world else None, at=at)
