"""Regenerate `hodman_protocol/data` from registry packages. Needs npm and Maven on the first run."""

from __future__ import annotations

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import click

from gametables.blocks import block_tables
from gametables.packets import protocol_table
from gametables.recipes import recipe_table
from gametables.sources import Downloads, Sources
from gametables.synced import synced_table
from gametables.tags import numbered_tags
from gametables.things import entity_table, item_table, language_table, name_tables
from hodman_protocol.versions import NEWEST, SUPPORTED, version_named

_PROTOCOL = Path(__file__).resolve().parents[1]
_FOLDER = click.Path(file_okay=False, path_type=Path)


def tables_of(sources: Sources) -> dict[str, Any]:
    tables = block_tables(sources)
    tables["protocol"] = protocol_table(sources)
    tables["items"] = item_table(sources)
    tables["entities"] = entity_table(sources)
    tables["names"] = name_tables(sources, tables["protocol"])
    numbered = {
        "block": [row["name"] for row in tables["blocks"]],
        "item": [row[0] for row in tables["items"]],
        "entity_type": [row[0] for row in tables["entities"]],
    }
    tables["tags"] = {kind: numbered_tags(sources, kind, numbered[kind]) for kind in ("block", "item")}
    tables["synced"] = synced_table(sources, numbered)
    tables["recipes"] = recipe_table(sources, numbered["item"])
    if sources.version == NEWEST:
        tables["language"] = language_table(sources.downloads)
    return tables


def archive_of(tables: dict[str, Any]) -> bytes:
    """The same tables give the same bytes: members are sorted, and carry no date or system."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for kind in sorted(tables):
            member = zipfile.ZipInfo(f"{kind}.json")
            member.create_system = 3
            archive.writestr(member, json.dumps(tables[kind], separators=(",", ":")), zipfile.ZIP_DEFLATED, 9)
    return buffer.getvalue()


@click.command(help=__doc__)
@click.argument("versions", nargs=-1)
@click.option("--cache", type=_FOLDER, default=_PROTOCOL.parent / ".cache" / "tables", help="For downloads.")
@click.option("--output", type=_FOLDER, default=_PROTOCOL / "hodman_protocol" / "data")
def main(versions: tuple[str, ...], cache: Path, output: Path) -> None:
    downloads = Downloads(cache)
    output.mkdir(parents=True, exist_ok=True)
    for version in map(version_named, versions) if versions else SUPPORTED:
        content = archive_of(tables_of(Sources(version, downloads)))
        partial = output / f"{version.protocol}.partial"
        partial.write_bytes(content)
        partial.replace(partial.with_suffix(".zip"))
        click.echo(f"{version}: {len(content) // 1024} KB")


if __name__ == "__main__":
    main()
