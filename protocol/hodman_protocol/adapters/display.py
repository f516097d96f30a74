"""Particles, boss bars, and the two kinds of entity metadata that have messages."""

from functools import cache

from hodman_protocol.adapters.base import TO_CLIENT, Context, Packets, point, reads, salvages, writes
from hodman_protocol.adapters.items import read_stack, write_stack
from hodman_protocol.adapters.quirks import V1_20_2, V1_20_5
from hodman_protocol.geometry import Vec3
from hodman_protocol.items import UNREADABLE_ITEM, ItemStack
from hodman_protocol.messages import BossBarRemoved, BossBarShown, DisplayText, EntityItem, Particles
from hodman_protocol.wire.codec import Codec, Fields
from hodman_protocol.wire.varint import read_varint

_BAR_COLOURS = ("pink", "blue", "red", "green", "yellow", "purple", "white")
_ADD_BAR, _REMOVE_BAR = 0, 1
_ITEM_KEY = 8
_FACE_THE_VIEWER = 3
_CHANNELS = {"red": 16, "green": 8, "blue": 0}
_BLOCK_PARTICLES = ("block", "block_marker", "falling_dust", "dust_pillar", "block_crumble")


@reads(TO_CLIENT, "world_particles", Particles)
def _read_particles(context: Context, fields: Fields) -> Particles:
    if context.protocol >= V1_20_5:
        kind, data = fields["particle"]["type"], fields["particle"]["data"]
        speed, count = fields["velocityOffset"], fields["amount"]
    else:
        kind, data, speed, count = (
            fields[key] for key in ("particleId", "data", "particleData", "particles")
        )
    name = context.name_of("particle", kind)
    colour, scale, state_id = 0xFFFFFF, 1.0, 0
    if name == "dust":
        scale = data["scale"]
        if "color" in data:
            colour = data["color"] & 0xFFFFFF
        else:
            colour = sum((round(data[key] * 255) & 255) << shift for key, shift in _CHANNELS.items())
    elif name in _BLOCK_PARTICLES:
        state_id = data if isinstance(data, int) else data["blockState"]
    spread = Vec3(fields["offsetX"], fields["offsetY"], fields["offsetZ"])
    return Particles(
        name, point(fields), colour, scale, state_id, spread, speed, count, fields["longDistance"]
    )


@writes(TO_CLIENT, Particles)
def _write_particles(context: Context, particles: Particles) -> Packets:
    data: Fields | int = {
        "color": particles.colour & 0xFFFFFF,
        **{key: (particles.colour >> shift & 255) / 255 for key, shift in _CHANNELS.items()},
        "scale": particles.scale,
        "blockState": particles.block_state_id,
    }
    if particles.particle in _BLOCK_PARTICLES and context.protocol >= V1_20_5:
        data = particles.block_state_id
    kind = context.id_of("particle", particles.particle)
    fields = {
        **dict.fromkeys(("longDistance", "alwaysShow"), particles.force),
        **particles.position._asdict(),
        **{f"offset{axis}": part for axis, part in zip("XYZ", particles.spread, strict=True)},
        **dict.fromkeys(("particleData", "velocityOffset"), particles.speed),
        **dict.fromkeys(("particles", "amount"), particles.count),
        "particleId": kind,
        "data": data,
        "particle": {"type": kind, "data": data},
    }
    yield "world_particles", fields


@reads(TO_CLIENT, "boss_bar", BossBarShown, BossBarRemoved)
def _read_bar(context: Context, fields: Fields) -> BossBarShown | BossBarRemoved | None:
    if fields["action"] == _ADD_BAR:
        title = context.read_text(fields["title"])
        return BossBarShown(fields["entityUUID"], title, fields["health"], _BAR_COLOURS[fields["color"]])
    return BossBarRemoved(fields["entityUUID"]) if fields["action"] == _REMOVE_BAR else None


@writes(TO_CLIENT, BossBarShown)
def _write_bar(context: Context, bar: BossBarShown) -> Packets:
    fields = {
        "entityUUID": bar.bar_id,
        "action": _ADD_BAR,
        "title": context.write_text(bar.title),
        "health": bar.progress,
        "color": _BAR_COLOURS.index(bar.colour),
        "dividers": 0,
        "flags": 0,
    }
    yield "boss_bar", fields


@writes(TO_CLIENT, BossBarRemoved)
def _write_bar_removed(context: Context, bar: BossBarRemoved) -> Packets:
    yield "boss_bar", {"entityUUID": bar.bar_id, "action": _REMOVE_BAR}


@cache
def _metadata_types(codec: Codec) -> dict[str, int]:
    mapping = codec.schema.mapping(codec.field_type("entity_metadata", "metadata", "type")) or {}
    return {name: number for number, name in mapping.items()}


def _display_keys(context: Context) -> tuple[int, int]:
    """A text display's keys for its billboard and its text."""
    return (15, 23) if context.protocol >= V1_20_2 else (14, 22)


@reads(TO_CLIENT, "entity_metadata", EntityItem, DisplayText, raw=True)
def _read_metadata(context: Context, payload: bytes) -> EntityItem | DisplayText | None:
    types = _metadata_types(context.to_client)
    item, text = (_ITEM_KEY, types["item_stack"]), (_display_keys(context)[1], types["component"])
    # Nearly all metadata is about mobs, and this skips it undecoded.
    if bytes(item) not in payload and bytes(text) not in payload:
        return None
    fields = context.to_client.decode("entity_metadata", payload)
    for entry in fields["metadata"]:
        if (entry["key"], entry["type"]) == item:
            return EntityItem(fields["entityId"], read_stack(context, entry["value"]))
        if (entry["key"], entry["type"]) == text:
            return DisplayText(fields["entityId"], context.read_text(entry["value"]))
    return None


@salvages("entity_metadata")
def _forget_item(context: Context, payload: bytes) -> EntityItem | None:
    entity_id, at = read_varint(payload, 0)
    item = bytes((_ITEM_KEY, _metadata_types(context.to_client)["item_stack"]))
    return EntityItem(entity_id, ItemStack(UNREADABLE_ITEM)) if payload.startswith(item, at) else None


def _metadata(context: Context, entity_id: int, *entries: tuple[int, str, object]) -> Packets:
    types = _metadata_types(context.to_client)
    rows = [{"key": key, "type": types[kind], "value": value} for key, kind, value in entries]
    yield "entity_metadata", {"entityId": entity_id, "metadata": rows}


@writes(TO_CLIENT, EntityItem)
def _write_item(context: Context, item: EntityItem) -> Packets:
    return _metadata(context, item.entity_id, (_ITEM_KEY, "item_stack", write_stack(context, item.stack)))


@writes(TO_CLIENT, DisplayText)
def _write_display(context: Context, display: DisplayText) -> Packets:
    billboard, text = _display_keys(context)
    entries = (billboard, "byte", _FACE_THE_VIEWER), (text, "component", context.write_text(display.text))
    return _metadata(context, display.entity_id, *entries)
