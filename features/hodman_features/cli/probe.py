"""`hodman probe`"""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hodman_features.cli.options import Flags, connecting, json_option
from hodman_features.cli.outputs import check_place
from hodman_features.cli.placing import POSITION
from hodman_protocol.errors import HodmanError, UsageError

if TYPE_CHECKING:
    from hodman import Bot


@click.command()
@click.argument("server", metavar="HOST[:PORT]")
@click.option(
    "--at",
    required=True,
    type=POSITION,
    metavar="X Y Z",
    help="The lowest north-west corner of an empty area on solid ground, 5 by 5 and 8 high.",
)
@click.option(
    "--only", multiple=True, metavar="WHAT", help="Try only this, such as stairs or walking. Repeatable."
)
@click.option(
    "--report",
    "file",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the findings for a bug report, with no address, name, chat, token or coordinate.",
)
@json_option
@connecting
def command(
    server: str,
    at: tuple[int, int, int],
    only: tuple[str, ...],
    file: Path | None,
    as_json: bool,
    flags: Flags,
) -> None:
    """Try placing, walking, digging, a chest, a craft and a whisper on a server, and list where it disagrees.

    It tries what the bot may do there, which is most for an operator in creative mode. That takes a few
    minutes, and it cleans up. The exit status is 1 if there is a disagreement.
    """
    from rich.console import Console
    from rich.progress import Progress

    from hodman.files import replace_file
    from hodman_features.probe import ProbeReport, probe
    from hodman_protocol.geometry import BlockPos

    _check_output(file)
    reports: list[ProbeReport] = []
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("joining", total=None)

        def show(family: str, done: int, total: int) -> None:
            progress.update(bar, description=family, completed=done, total=total)

        async def main(bot: Bot) -> None:
            reports.append(ProbeReport(str(bot.world.registry.version)))
            await probe(bot, BlockPos(*at), only=only, on_trial=show, report=reports[0])

        try:
            flags.bot(server, flags.settings()).run(main)
        finally:
            # A kick in mid-trial is worth reporting too.
            if file is not None and reports:
                replace_file(file, json.dumps(reports[0].for_strangers(), indent=2).encode() + b"\n")
    if not reports or reports[0].cut_short_at:
        raise HodmanError(f"The probe was stopped. Its blocks may still be near {BlockPos(*at)}.")
    report = reports[0]
    click.echo(json.dumps(report.as_json()) if as_json else "\n".join(report.lines()))
    if not report.is_clean:
        raise SystemExit(1)


def _check_output(file: Path | None) -> None:
    """Before the work, so that a slip costs neither the wait nor a file."""
    from hodman_features.probe import FORMAT

    if file is None:
        return
    check_place(file)
    if file.exists():
        with file.open("rb") as old:
            if (start := old.read(64)) and FORMAT.encode() not in start:
                raise UsageError(f"{file} exists, and is not an earlier report. Choose another name.")
