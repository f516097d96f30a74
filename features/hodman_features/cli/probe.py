"""`hodman probe`"""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import click

from hodman_features.cli.options import Flags, connecting, json_option

if TYPE_CHECKING:
    from hodman import Bot


@click.command()
@click.argument("server", metavar="HOST[:PORT]")
@click.option(
    "--at",
    required=True,
    type=(int, int, int),
    metavar="X Y Z",
    help="The lowest north-west corner of an empty area on solid ground, 5 by 5 and 8 high.",
)
@click.option(
    "--only", multiple=True, metavar="FAMILY", help="Try only this family, such as stairs. Repeatable."
)
@json_option
@connecting
def command(
    server: str, at: tuple[int, int, int], only: tuple[str, ...], as_json: bool, flags: Flags
) -> None:
    """Try every placement rule on a server, in creative mode, and list where it disagrees.

    It takes a few minutes, and takes its blocks away again. The exit status is 1 if there is a disagreement.
    """
    from rich.console import Console
    from rich.progress import Progress

    from hodman_features.probe import ProbeReport, probe
    from hodman_protocol.errors import HodmanError
    from hodman_protocol.geometry import BlockPos

    reports: list[ProbeReport] = []
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("joining", total=None)

        def show(family: str, done: int, total: int) -> None:
            progress.update(bar, description=family, completed=done, total=total)

        async def main(bot: Bot) -> None:
            reports.append(await probe(bot, BlockPos(*at), only=only, on_trial=show))

        flags.bot(server, flags.settings()).run(main)
    if not reports:
        raise HodmanError(f"The probe was stopped. Its blocks may still be near {BlockPos(*at)}.")
    report = reports[0]
    click.echo(json.dumps(report.as_json()) if as_json else "\n".join(report.lines()))
    if report.disagreements or report.left_behind:
        raise SystemExit(1)
