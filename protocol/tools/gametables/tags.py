"""Tags, with the tags inside them resolved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gametables.sources import Sources
from hodman_protocol.blocks import short_name

# The oldest data with the tags of biomes and of the other synced registries.
_ALL_TAGS = 767


def resolved_tags(sources: Sources, kind: str) -> dict[str, list[str]]:
    """Each tag of a registry, such as "block" or "worldgen/biome", with its members' names."""
    files = (f"tags/{kind}", f"tags/{kind}_tags", f"tags/{kind.rpartition('/')[2]}")
    tags = (
        sources.minestom.find(*files)
        or sources.minestom_of(max(sources.protocol, _ALL_TAGS)).find(*files)
        or {}
    )

    def members(tag: str) -> Iterator[str]:
        for value in tags[tag]["values"]:
            name = value if isinstance(value, str) else value["id"]
            yield from members(name[1:]) if name.startswith("#") else [short_name(name)]

    return {short_name(tag): list(dict.fromkeys(members(tag))) for tag in sorted(tags)}


def numbered_tags(sources: Sources, kind: str, names: Sequence[str]) -> dict[str, list[int]]:
    ids = {name: number for number, name in enumerate(names)}
    return {
        tag: sorted(ids[member] for member in members if member in ids)
        for tag, members in resolved_tags(sources, kind).items()
    }
