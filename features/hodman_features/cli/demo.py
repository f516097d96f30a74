"""`hodman demo`: a rehearsal on the embedded practice server, with no network and no account."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import Any

import click

from hodman_features.cli import logs
from hodman_features.cli.options import (
    FILE,
    Flags,
    config_option,
    crew_option,
    json_option,
    mobs_option,
    pace_option,
    world_option,
)
from hodman_features.cli.outputs import check_output
from hodman_features.cli.page import web_option
from hodman_features.cli.placing import at_option, placing_options
from hodman_protocol.errors import UsageError
from hodman_protocol.versions import NEWEST, version_named


@click.command("demo")
@click.argument("file", type=FILE, required=False)
@world_option
@mobs_option
@at_option(required=False)
@placing_options
@click.option("--survival", is_flag=True, help="Build on foot, from chests of materials, tools and food.")
@click.option(
    "--gather",
    type=click.IntRange(min=1),
    metavar="RADIUS",
    help="In survival, start with nothing but food, and gather the rest so far round the site.",
)
@click.option("--save", type=FILE, metavar="OUT.litematic", help="Write what stands in the server's world.")
@click.option("--picture", type=FILE, metavar="OUT.png", help="Draw what stands in the server's world.")
@click.option(
    "--game-version", default=NEWEST.name, metavar="V", help=f"The version to rehearse on ({NEWEST})."
)
@click.option(
    "--serve",
    "port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help="Run in real time on loopback, so that a player can join and give commands.",
)
@web_option
@crew_option
@pace_option
@config_option
@json_option
def command(
    file: Path | None,
    world: Path | None,
    at: tuple[int, int, int] | None,
    survival: bool,
    mobs: bool,
    gather: int | None,
    save: Path | None,
    picture: Path | None,
    game_version: str,
    port: int | None,
    web: int | None,
    crew: int | None,
    pace: str | None,
    config: Path | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Build FILE, or the bundled cottage, on the practice server in simulated time."""
    from hodman_features.cli.building import exit_status, print_report, progress_display
    from hodman_features.cli.demo_ground import beside_spawn
    from hodman_features.cli.demo_run import DemoRun
    from hodman_features.cli.request import Request, require_height
    from hodman_features.practice import Rules
    from hodman_features.saves import Save
    from hodman_features.schematics import Limits, cottage, read_schematic, write_litematic, write_png
    from hodman_protocol.registry import registry_for

    check_output(save, ".litematic", file)
    check_output(picture, ".png", file)
    if web is not None and port is None:
        raise UsageError("--web goes with --serve PORT, as a rehearsal is over in moments.")
    version = version_named(game_version)
    settings = Flags(game_version=game_version, pace=pace, config=config).settings()
    # Those commands are for the user's own server.
    settings.server.on_join = ()
    schematic = read_schematic(file, limits=Limits.from_settings(settings.schematics)) if file else cottage()
    saved = Save(world) if world else None
    request = Request(at=at or beside_spawn(schematic), wait=0, **choices)
    if port is not None:
        from hodman_features.cli.serving import serve

        if save or picture or as_json:
            raise UsageError("--serve makes no report, so it goes without --save, --picture and --json.")
        if gather or request != Request(at=request.at, wait=0):
            raise UsageError(
                "With --serve you place the build in chat, so of those options only --at applies."
            )
        return serve(
            schematic,
            version,
            settings,
            port,
            survival=survival,
            mobs=mobs,
            bots=crew or 1,
            save=saved,
            at=at,
            web=web,
        )
    if saved and at is None:
        raise UsageError(
            "Say where in the save to build, with --at X Y Z. F3 in the game shows where you stand."
        )
    request.check(schematic, settings)
    logs.be_quiet()
    if gather and not saved:
        logging.getLogger(__name__).warning("The lawn has no trees or sand to gather. Give --world SAVE.")
    registry = registry_for(version)
    site, options = request.site(schematic, registry), request.options(settings, registry)
    if at and not saved:
        require_height(site.box, Rules().dimension)
    rules = Rules().at_nightfall() if mobs else None
    demo = DemoRun(
        site,
        version,
        settings,
        rules=rules,
        save=saved,
        options=options,
        survival=survival or bool(gather),
        bots=crew or 1,
        gather=gather,
    )
    with progress_display(schematic.name) as show:
        report = demo.build(options, show)
    if save is not None:
        write_litematic(demo.standing(), save)
    if picture is not None:
        write_png(demo.picture(), picture)
    print_report(report, as_json=as_json, harm=demo.harm())
    raise SystemExit(exit_status(report))
