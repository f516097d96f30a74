"""`hodman inspect`: what a schematic holds, and what it takes to build."""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hodman_features.cli.options import FILE, Flags, config_option, json_option
from hodman_protocol.errors import UsageError
from hodman_protocol.versions import NEWEST, version_named
from hodman_protocol.wording import counted

if TYPE_CHECKING:
    from hodman_features.schematics import Report


@click.command("inspect")
@click.argument("file", type=FILE)
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print the materials as CSV, for a spreadsheet.")
@click.option("--raw", is_flag=True, help="List the materials as they are found, before any crafting.")
@click.option("--picture", type=FILE, metavar="OUT.png", help="Draw the build.")
@click.option("--game-version", default=NEWEST.name, metavar="V", help=f"Whose blocks to use ({NEWEST}).")
@click.option(
    "--contents",
    type=click.Choice(["working", "all", "none"], case_sensitive=False),
    help="Whose contents to count: a machine's working containers (the default), all or none.",
)
@config_option
def command(
    file: Path,
    as_json: bool,
    as_csv: bool,
    raw: bool,
    picture: Path | None,
    game_version: str,
    contents: str | None,
    config: Path | None,
) -> None:
    """Show a schematic's size, its materials and what cannot be built."""
    from hodman_features.schematics import Filling, Limits, Report, draw, read_schematic
    from hodman_protocol.registry import registry_for

    if as_json and as_csv:
        raise UsageError("Choose one of --json and --csv.")
    if picture is not None and picture.suffix.lower() != ".png":
        # This also keeps a slip of the hand from overwriting a schematic.
        raise UsageError("The picture is a PNG, so its name must end in .png.")
    registry = registry_for(version_named(game_version))
    settings = Flags(config=config).settings()
    schematic = read_schematic(file, limits=Limits.from_settings(settings.schematics))
    if picture is not None:
        draw(schematic, registry, picture)
    report = Report.of(schematic, registry, Filling(contents or settings.build.contents))
    if raw:
        from hodman_features.supplies import raw_bill

        bill = {each.name: each.count for each in report.materials}
        report = report.with_materials(raw_bill(registry, bill), registry)
    if as_json:
        click.echo(json.dumps(report.as_json()))
    elif as_csv:
        # As bytes, or Windows would double each line's carriage return.
        click.echo(report.as_csv().encode(), nl=False)
    else:
        encoding = sys.stdout.encoding or "utf-8"
        click.echo("\n".join(describe(report, raw=raw)).encode(encoding, "replace").decode(encoding))


def describe(report: Report, *, raw: bool = False) -> Iterator[str]:
    schematic = report.schematic
    width, height, length = schematic.size
    yield f"{schematic.name} ({schematic.format}, {counted(schematic.regions, 'region')})"
    yield f"{width} wide, {height} high, {length} long: {counted(schematic.block_count, 'block')}"
    left_out = sum(each.count for each in report.omissions) - report.unknown
    yield (
        f"{report.billed:,} placed from the materials + {sum(each.count for each in report.caused):,} "
        f"caused by others + {left_out:,} left out + {report.unknown:,} unknown"
    )
    if report.materials:
        yield f"\n{'Raw materials' if raw else 'Materials'} for Minecraft {report.game_version}"
        rows = [(m.name, m.count, m.boxes, m.stacks, m.loose) for m in report.materials]
        yield from _table(("item", "total", "shulker boxes", "+ stacks", "+ items"), rows)
        items = counted(sum(material.count for material in report.materials), "item")
        boxes = counted(report.boxes, "shulker box", "shulker boxes")
        yield f"{items} in {counted(report.slots, 'slot')}, or {boxes}"
    for title, blocks in (("Caused by others", report.caused), ("Left out", report.omissions)):
        if blocks:
            yield f"\n{title}"
            yield from _table(("block", "cells"), [(f"{o.name} ({o.reason})", o.count) for o in blocks])
    if report.furnished:
        yield f"\nThe materials include {report.furnished}"
    if report.special:
        yield from _table(("of those, special", "total"), report.special)
    if report.fitting.for_the_owner:
        yield "\nLeft to you, by place from the lowest north-west corner"
        lines = Counter(f"{each.kind} at {each.cell}: {why}" for each, why in report.fitting.for_the_owner)
        yield from (f"  {f'{count} ' * (count > 1)}{line}" for line, count in sorted(lines.items()))
    if report.not_built:
        yield f"\nNot built: {report.not_built}"


def _table(headings: Sequence[str], rows: Sequence[Sequence[str | int]]) -> Iterator[str]:
    cells = [
        headings,
        *([f"{c:,}" if isinstance(c, int) and c else str(c or "") for c in row] for row in rows),
    ]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    for name, *numbers in cells:
        yield "  ".join(["", name.ljust(first), *map(str.rjust, numbers, widths)]).rstrip()
