"""Tags, with the tags inside them resolved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gametables.sources import Sources
from hodman_protocol.blocks import short_name


def resolved_tags(sources: Sources, kind: str) -> dict[str, list[str]]:
    """Each tag of a registry, such as "block" or "worldgen/biome", with its members' names."""
    older = "gameplay" if kind == "game_event" else kind
    files = (f"tags/{kind}", f"tags/{older}_tags", f"tags/{kind.rpartition('/')[2]}")
    tags = sources.minestom.find(*files) or {}
    if kind == "worldgen/biome" and sources.protocol == 766:
        # Wolf variants refer to these, and this version's data lacks them.
        tags = sources.minestom_of(767).find(*files)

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
