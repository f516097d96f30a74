"""`hodman config`."""

from pathlib import Path

import click

from hodman.home import Home
from hodman_features.cli.options import Flags, config_option


@click.command("config")
@config_option
def command(config: Path | None) -> None:
    """Write a commented hodman.toml if there is none, check it, and show where hodman keeps its files."""
    from hodman.config import default_text
    from hodman.files import replace_file
    from hodman_features.builder import BuildOptions
    from hodman_protocol.registry import registry_for
    from hodman_protocol.versions import NEWEST

    file, home = Flags(config=config).config_file, Home.locate()
    if not file.path.exists():
        replace_file(file.path, default_text().encode())
    BuildOptions.from_settings(file.load().build, registry_for(NEWEST), wait=None)
    click.echo(f"Settings:    {file.path} (valid)")
    click.echo(f"Schematics:  {home.schematics}")
    click.echo(f"Multiblocks: {home.multiblocks}")
    click.echo(f"Plugins:     {home.features}")
    click.echo(f"Database:    {home.database}")
