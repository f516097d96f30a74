"""`hodman mapart`: a picture as a schematic, with a preview of its map and its bill."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from hodman_features.cli.options import FILE, Flags, config_option, json_option
from hodman_features.cli.outputs import check_output
from hodman_protocol.blocks import short_name
from hodman_protocol.versions import NEWEST, version_named


@click.command("mapart")
@click.argument("source", metavar="PICTURE", type=FILE)
@click.argument("out", metavar="OUT.litematic", type=FILE)
@click.option("--maps", default="1x1", metavar="WxH", help="How many maps across and down (1x1).")
@click.option(
    "--style",
    type=click.Choice(["flat", "staircase"], case_sensitive=False),
    default="flat",
    help="A staircase has three shades of each colour (flat).",
)
@click.option(
    "--palette",
    type=click.Choice(["carpet", "blocks"], case_sensitive=False),
    help="By default carpet if flat, and else blocks.",
)
@click.option("--dither/--no-dither", default=True, help="Mix colours to give those between (on).")
@click.option(
    "--fit",
    type=click.Choice(["crop", "fit", "stretch"], case_sensitive=False),
    default="crop",
    help="Fill the maps and cut the edges, show all with ground beside it, or distort it (crop).",
)
@click.option("--precious", is_flag=True, help="Also use blocks of gold, lapis, emerald, redstone and such.")
@click.option("--support", default="cobblestone", metavar="BLOCK", help="Or none (cobblestone).")
@click.option(
    "--max-height", type=click.IntRange(3, 384), default=192, metavar="N", help="Of a staircase (192)."
)
@click.option("--picture", type=FILE, metavar="PREVIEW.png", help="Write what the maps will show.")
@click.option("--game-version", default=NEWEST.name, metavar="V", help=f"Whose blocks to use ({NEWEST}).")
@config_option
@json_option
def command(
    source: Path,
    out: Path,
    maps: str,
    support: str,
    picture: Path | None,
    game_version: str,
    config: Path | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Turn PICTURE into map art, and print what it takes to build."""
    from hodman_features.cli.inspect import describe
    from hodman_features.mapart import MapOptions, convert, image_of, parse_maps, read_picture
    from hodman_features.schematics import Limits, Report, write_litematic, write_png
    from hodman_protocol.registry import registry_for

    check_output(out, ".litematic", source, "picture")
    check_output(picture, ".png", source, "picture")
    support = short_name(support.lower())
    options = MapOptions(parse_maps(maps), support=None if support == "none" else support, **choices)
    registry = registry_for(version_named(game_version))
    limits = Limits.from_settings(Flags(config=config).settings().schematics)
    image = read_picture(source, options.pixels, options.fit, limits)
    art = convert(image, options, registry, limits, out.stem)
    write_litematic(art.schematic, out)
    if picture is not None:
        write_png(image_of(art.preview, registry), picture)
    report = Report.of(replace(art.schematic, format="litematic"), registry)
    if as_json:
        click.echo(json.dumps(report.as_json() | {"maps": options.maps}))
    else:
        click.echo("\n".join(describe(report)))
        click.echo("\nIts northmost row lies off the map, and shades the first. To place it, say: here map")
