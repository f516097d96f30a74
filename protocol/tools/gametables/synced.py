"""The registries and tags that a server sends to a joining client.

Values are plain JSON: the game reads any numeric tag as a number or a boolean, so NBT types are not kept.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

import nbtlib

from gametables.sources import Sources
from gametables.tags import numbered_tags
from gametables.things import names_by_id
from hodman_protocol.blocks import qualified_name, short_name

# Later captures in minecraft-data are partly copies of older ones.
_LAST_CAPTURED = 767

# A version sends those of these that its data has. Each comes after the ones that it refers to.
_REGISTRIES = (
    *("worldgen/biome", "chat_type", "trim_pattern", "trim_material", "wolf_variant", "wolf_sound_variant"),
    *("pig_variant", "pig_sound_variant", "frog_variant", "cat_variant", "cat_sound_variant", "cow_variant"),
    *("cow_sound_variant", "chicken_variant", "chicken_sound_variant", "zombie_nautilus_variant"),
    *("painting_variant", "damage_type", "banner_pattern", "enchantment", "jukebox_song", "instrument"),
    *("dialog", "world_clock", "timeline", "dimension_type", "sulfur_cube_archetype"),
)
_SERVER_ONLY = {
    "carvers",
    "features",
    "spawners",
    "spawn_costs",
    "creature_spawn_probability",
    "spawn_conditions",
}
# 1.21.6 borrows a later release's data. The game would refuse a song whose sound it does not have.
_TOO_NEW = {771: {"minecraft:lava_chicken", "minecraft:dennis"}}
_CLIMATE = ("has_precipitation", "temperature", "downfall")


def synced_table(sources: Sources, numbered: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """`numbered` has the names by id of the built-in registries that have tags."""
    registries = _captured(sources) if sources.protocol <= _LAST_CAPTURED else _from_data_pack(sources)
    names = {
        **numbered,
        "fluid": ["empty", "flowing_water", "water", "flowing_lava", "lava"],
        "game_event": names_by_id(sources.minestom.find("game_events", "game_event")),
        **{
            short_name(kind): [short_name(name) for name, _ in entries]
            for kind, entries in registries.items()
        },
    }
    tags = {
        qualified_name(kind): {qualified_name(tag): ids for tag, ids in found.items()}
        for kind, members in names.items()
        if (found := numbered_tags(sources, kind, members))
    }
    return {"registries": registries, "tags": tags}


def _captured(sources: Sources) -> dict[str, list[list[Any]]]:
    codec = sources.prismarine("loginPacket")["dimensionCodec"]
    if codec.get("type") != "compound":
        return {
            kind: [[entry["key"], _plain(entry["value"])] for entry in registry["entries"]]
            for kind, registry in codec.items()
        }
    return {
        kind: [
            [entry["name"], entry["element"]]
            for entry in sorted(registry["value"], key=lambda entry: entry["id"])
        ]
        for kind, registry in _plain(codec).items()
    }


def _plain(tag: dict[str, Any]) -> Any:
    """Undo prismarine-nbt's wrapping of every value with its type."""
    kind, value = tag["type"], tag["value"]
    if kind == "compound":
        return {key: _plain(child) for key, child in value.items()}
    if kind == "list":
        return [_plain({"type": value["type"], "value": child}) for child in value["value"]]
    if kind == "long":
        return value[0] << 32 | value[1] & 0xFFFFFFFF
    return float(value) if kind in ("float", "double") else value


def _from_data_pack(sources: Sources) -> dict[str, list[list[Any]]]:
    registries, too_new = {}, _TOO_NEW.get(sources.protocol, set())
    for kind in _REGISTRIES:
        entries = sources.minestom.find(kind, f"{kind.rpartition('/')[2]}s")
        if entries is None and (snbt := sources.minestom.text(f"{kind}s.snbt")):
            entries = nbtlib.parse_nbt(snbt).unpack(json=True)
        if entries:
            registries[qualified_name(kind)] = [
                [name, _for_clients(entries[name])] for name in sorted(entries.keys() - too_new)
            ]
    return registries


def _for_clients(entry: dict[str, Any]) -> dict[str, Any]:
    if "fogColor" in entry:
        # Up to 1.21.10 Minestom keeps biomes in a form of its own.
        colours = {
            re.sub("Color$", "_color", key).replace("Fog", "_fog"): value for key, value in entry.items()
        }
        effects = {key: value for key, value in colours.items() if key.endswith("_color")}
        return {key: entry[key] for key in _CLIMATE} | {"effects": effects}
    return {key: value for key, value in entry.items() if key not in _SERVER_ONLY}
