"""The tables of items and entities, and the small registries."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import nbtlib

from gametables.sources import Downloads, Sources
from hodman_protocol.blocks import qualified_name, short_name
from hodman_protocol.versions import NEWEST, SUPPORTED

# Neither package lists the menus.
_MENUS = (
    *(f"generic_9x{rows}" for rows in range(1, 7)),
    *("generic_3x3", "crafter_3x3", "anvil", "beacon", "blast_furnace", "brewing_stand", "crafting"),
    *("enchantment", "furnace", "grindstone", "hopper", "lectern", "loom", "merchant", "shulker_box"),
    *("smithing", "smoker", "cartography_table", "stonecutter"),
)
_SHAPING_KEYS = ("baby", "size", "client_flags", "attach_face", "peek")
_CUBES = ("slime", "magma_cube", "sulfur_cube")
_SPOKEN = (
    *("argument.", "build.", "chat.", "command.", "commands.", "container.", "death.", "disconnect."),
    *("entity.minecraft.", "gameMode.", "multiplayer.", "permissions."),
)


def names_by_id(entries: Mapping[str, Any] | list[dict[str, Any]]) -> list[str]:
    pairs = [(entry["name"], entry) for entry in entries] if isinstance(entries, list) else entries.items()
    names = {entry["id"]: short_name(name) for name, entry in pairs}
    return [names.get(number, "") for number in range(max(names) + 1)]


def item_table(sources: Sources) -> list[list[Any]]:
    items = sources.minestom.find("items", "item")
    names = names_by_id(items if sources.minestom_is_exact else sources.prismarine("items"))
    return [_item_row(name, items[qualified_name(name)]) for name in names]


def _item_row(name: str, item: dict[str, Any]) -> list[Any]:
    def component(key: str, default: Any = None) -> Any:
        value = item.get("components", {}).get(qualified_name(key), default)
        # Up to 1.21.4 the values are SNBT.
        return nbtlib.parse_nbt(value).unpack() if isinstance(value, str) else value

    food = None
    if modern := component("food"):
        food = [modern["nutrition"], round(modern["saturation"], 2)]
    elif old := item.get("foodProperties"):
        food = [old["nutrition"], round(2 * old["nutrition"] * old["saturationModifier"], 2)]
    block = short_name(item.get("correspondingBlock", "air"))
    return [
        name,
        component("max_stack_size", item.get("maxStackSize", 64)),
        component("max_damage", item.get("maxDamage", 0)),
        None if block == "air" else block,
        food,
    ]


def entity_table(sources: Sources) -> list[list[Any]]:
    entities = sources.minestom.find("entities", "entity_type")
    metadata = {entity["name"]: entity["metadataKeys"] for entity in sources.prismarine("entities")}
    rows = []
    for name in names_by_id(entities):
        width, height = (entities[qualified_name(name)][side] for side in ("width", "height"))
        keys = {key: index for index, key in enumerate(metadata.get(name, ())) if key in _SHAPING_KEYS}
        if name not in _CUBES:
            keys.pop("size", None)
        elif sources.protocol >= 776:
            # They can be babies now, and two keys for that come first. Their size alone gives their box.
            keys = {"size": 18}
        elif sources.protocol < 766:
            # The game listed a box that it scaled by 0.255 for each step of size.
            width, height = round(width * 0.255, 4), round(height * 0.255, 4)
        rows.append([name, width, height, keys])
    return rows


def name_tables(sources: Sources, protocol: dict[str, Any]) -> dict[str, list[str]]:
    data = sources.minestom
    # Effects are numbered from 1 in 1.20.1 only.
    effects = sources.minestom_of(765) if sources.protocol == 764 else data
    block_entities = {
        block["blockEntity"]["namespace"]: block["blockEntity"]
        for block in data.find("blocks", "block").values()
        if "blockEntity" in block
    }
    attributes = names_by_id(data.find("attributes", "attribute")) if sources.protocol >= 766 else []
    components = protocol["types"].get("SlotComponentType", ["mapper", {"mappings": {}}])[1]["mappings"]
    return {
        "argument_type": names_by_id(data.find("command_arguments")),
        "attribute": [re.sub(r"^\w+\.", "", name) for name in attributes],
        "block_entity": names_by_id(block_entities),
        "component": [components[number] for number in sorted(components, key=int)],
        "effect": names_by_id(effects.find("potion_effects", "potion_effect", "mob_effect")),
        "enchantment": _enchantments(sources),
        "menu": [menu for menu in _MENUS if menu != "crafter_3x3" or sources.protocol >= 765],
        "particle": names_by_id(data.find("particles", "particle", "particle_type")),
    }


def _enchantments(sources: Sources) -> list[str]:
    """From 1.21 a server sends its own list, and a vanilla server's is in alphabetical order."""
    data = sources.minestom
    if sources.protocol < 767:
        return names_by_id(data.find("enchantments"))
    return sorted(
        map(short_name, data.find("enchantment") or nbtlib.parse_nbt(data.text("enchantments.snbt")))
    )


def language_table(downloads: Downloads) -> dict[str, str]:
    """The English for what servers say in kicks, chat and command feedback, on any version."""
    oldest, newest = (
        Sources(version, downloads).prismarine("language") for version in (SUPPORTED[0], NEWEST)
    )
    return {key: text for key, text in sorted((oldest | newest).items()) if key.startswith(_SPOKEN)}
