"""The packet layouts: minecraft-data's, and on top of its newest, what later versions changed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from gametables.corrections import correct
from gametables.sources import Sources
from gametables.things import names_by_id


def protocol_table(sources: Sources) -> dict[str, Any]:
    protocol: dict[str, Any] = sources.prismarine("protocol")
    if sources.protocol >= 776:
        _update_to_776(protocol, sources)
    correct(protocol, sources.protocol)
    return protocol


def _update_to_776(protocol: dict[str, Any], sources: Sources) -> None:
    """Found by comparing the sources of Minestom for 26.1.2 and for 26.2. No packet id moved."""
    types, play = protocol["types"], protocol["play"]["toClient"]["types"]
    protocol["login"]["toClient"]["types"]["packet_success"][1].append(_field("sessionId", "UUID"))
    play["packet_login"][1].insert(-1, _field("onlineMode", "bool"))
    protocol["play"]["toServer"]["types"]["packet_spectate_entity"][1] = [_field("entityId", "optvarint")]

    for team in play["packet_teams"][1][2]["type"][1]["fields"].values():
        fields = {field["name"]: field for field in team[1]} | {
            "formatting": _field("formatting", ["option", "varint"])
        }
        order = ("name", "prefix", "suffix", "nameTagVisibility", "collisionRule", "formatting", "flags")
        team[1] = [fields[name] for name in order]

    components = list(types["SlotComponentType"][1]["mappings"].values())
    components.insert(components.index("lock"), "sulfur_cube_content")
    types["SlotComponentType"][1]["mappings"] = _numbered(components)
    types["SlotComponent"][1][1]["type"][1]["fields"]["sulfur_cube_content"] = "ItemStackTemplate"

    particle_type, particle_data = (field["type"][1] for field in types["Particle"][1])
    particle_type["mappings"] = _numbered(names_by_id(sources.minestom.find("particle_type")))
    plume = ["container", [_field("waterBlocks", "i32")]]
    burst = ["container", [_field("waterBlocks", "i32"), _field("burstImpulseBase", "f32")]]
    particle_data["fields"] |= {
        "geyser": plume,
        "geyser_plume": plume,
        "geyser_base": burst,
        "geyser_poof": burst,
    }

    for node in _dicts_in(types["command_node"]):
        if "minecraft:color" in node:
            node["minecraft:team_color"] = node.pop("minecraft:color")
        node |= {key: "minecraft:team_color" for key, value in node.items() if value == "minecraft:color"}


def _field(name: str, kind: Any) -> dict[str, Any]:
    return {"name": name, "type": kind}


def _numbered(names: Sequence[str]) -> dict[str, str]:
    return {str(number): name for number, name in enumerate(names)}


def _dicts_in(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for child in value:
            yield from _dicts_in(child)
