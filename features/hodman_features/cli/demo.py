"""`hodman demo`: a rehearsal on the embedded practice server, with no network and no account."""

from __future__ import annotations

from pathlib import Path

import click

from hodman_features.cli import logs
from hodman_features.cli.options import Flags, config_option, crew_option, json_option, pace_option
from hodman_protocol.errors import UsageError
from hodman_protocol.versions import NEWEST, version_named

_FILE = click.Path(path_type=Path, readable=False)


@click.command("demo")
@click.argument("file", type=_FILE, required=False)
@click.option("--survival", is_flag=True, help="Build on foot, from chests of materials, tools and food.")
@click.option("--save", type=_FILE, metavar="OUT.litematic", help="Write what stands in the server's world.")
@click.option("--picture", type=_FILE, metavar="OUT.png", help="Draw what stands in the server's world.")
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
@crew_option
@pace_option
@config_option
@json_option
def command(
    file: Path | None,
    survival: bool,
    save: Path | None,
    picture: Path | None,
    game_version: str,
    port: int | None,
    crew: int | None,
    pace: str | None,
    config: Path | None,
    as_json: bool,
) -> None:
    """Build FILE, or the bundled cottage, on the practice server in simulated time."""
    from hodman_features.builder import BuildOptions
    from hodman_features.cli.building import exit_status, print_report, progress_display
    from hodman_features.cli.demo_run import DemoRun
    from hodman_features.schematics import Limits, cottage, draw, read_schematic, write_litematic

    _check_output(save, ".litematic", file)
    _check_output(picture, ".png", file)
    version = version_named(game_version)
    settings = Flags(game_version=game_version, pace=pace, config=config).settings()
    # Those commands are for the user's own server.
    settings.server.on_join = ()
    schematic = read_schematic(file, limits=Limits.from_settings(settings.schematics)) if file else cottage()
    if port is not None:
        from hodman_features.cli.serving import serve

        if save or picture or as_json:
            raise UsageError("--serve makes no report, so it goes without --save, --picture and --json.")
        return serve(schematic, version, settings, port, survival=survival, bots=crew or 1)
    logs.be_quiet()
    demo = DemoRun(schematic, version, settings, survival=survival, bots=crew or 1)
    options = BuildOptions.from_settings(settings.build, demo.registry, wait=0)
    with progress_display(schematic.name) as show:
        report = demo.build(options, show)
    if save is not None:
        write_litematic(demo.standing(), save)
    if picture is not None:
        draw(demo.standing(), demo.registry, picture)
    print_report(report, as_json=as_json)
    raise SystemExit(exit_status(report))


def _check_output(path: Path | None, suffix: str, source: Path | None) -> None:
    """Before the work, so that a slip costs neither the wait nor a file."""
    if path is None:
        return
    if path.suffix.lower() != suffix:
        raise UsageError(f"The name {path} must end in {suffix}.")
    if not path.parent.is_dir() or path.is_dir():
        raise UsageError(f"Cannot write {path}: name a file in a folder that exists.")
    if source is not None and source.exists() and path.exists() and path.samefile(source):
        raise UsageError(f"{path} is the schematic itself. Choose another name.")
