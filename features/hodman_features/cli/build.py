"""`hodman build`: join, build, verify, leave."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import click

from hodman_features.cli import logs
from hodman_features.cli.options import FILE, Flags, connecting, crew_option, json_option
from hodman_features.cli.placing import POSITION, at_option, placing_options


@click.command("build")
@click.argument("file", type=FILE)
@click.option("--server", required=True, metavar="HOST[:PORT]", help="The server to join.")
@at_option(required=True)
@placing_options
@click.option(
    "--chest", "chests", type=POSITION, multiple=True, metavar="X Y Z", help="Take materials from here."
)
@click.option(
    "--wait",
    type=click.FloatRange(0),
    default=60.0,
    metavar="SECONDS",
    help="How long to wait for missing materials (60).",
)
@click.option("--override", is_flag=True, help="Use /fill and /setblock. The bot must be an operator.")
@crew_option
@json_option
@connecting
def command(
    flags: Flags, server: str, file: Path, crew: int | None, as_json: bool, **choices: object
) -> None:
    """Join a server, build FILE there block by block, verify it and leave.

    Running the same command again carries on where it stopped.
    """
    from hodman_features.builder import Report
    from hodman_features.cli.building import exit_status, print_report
    from hodman_features.cli.request import Request, carry_out
    from hodman_features.schematics import Limits, read_schematic
    from hodman_features.supplies import Supplies
    from hodman_features.survival import Survival

    settings = flags.settings()
    request = Request(**choices)  # type: ignore[arg-type]
    schematic = read_schematic(file, limits=Limits.from_settings(settings.schematics))
    request.check(schematic, settings)
    reports: list[Report] = []
    work = partial(carry_out, request, schematic, reports.append)
    logs.be_quiet()
    features = Supplies, Survival
    try:
        if team := flags.crew(server, settings, features, crew):
            team.run(partial(work, crew=team))
        else:
            flags.bot(server, settings, features).run(work)
    finally:
        for report in reports:
            print_report(report, as_json=as_json)
    raise SystemExit(exit_status(reports[0]) if reports else 1)
