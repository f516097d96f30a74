"""The entity metadata that has messages: a drop's item, a display's text, and what changes a box."""

from dataclasses import replace
from functools import cache
from typing import Any

from hodman_protocol.adapters.base import TO_CLIENT, Context, Packets, reads, salvages, writes
from hodman_protocol.adapters.conditions import condition_in, entries_for
from hodman_protocol.adapters.items import read_stack, write_stack
from hodman_protocol.adapters.quirks import V1_20_2, V1_20_5, V1_21, V1_21_6
from hodman_protocol.geometry import Face
from hodman_protocol.items import UNREADABLE_ITEM, ItemStack
from hodman_protocol.messages import (
    DisplayText,
    EntityCondition,
    EntityItem,
    EntityScaled,
    FrameChanged,
    Message,
    PaintingSized,
    ShulkerMoved,
    StandEquipped,
)
from hodman_protocol.wire.codec import Codec
from hodman_protocol.wire.varint import read_varint

_ITEM_KEY = 8
_FACE_THE_VIEWER = 3
_SMALL_STAND, _MARKER_STAND = 1, 16
_HALF = 0.5
_LARGEST_SLIME, _LARGEST_PAINTING = 127, 16
_SHAPING_TYPES = {
    "baby": "boolean",
    "size": "int",
    "client_flags": "byte",
    "attach_face": "direction",
    "peek": "byte",
}


@cache
def _metadata_types(codec: Codec) -> dict[str, int]:
    mapping = codec.schema.mapping(codec.field_type("entity_metadata", "metadata", "type")) or {}
    return {name: number for number, name in mapping.items()}


def _display_keys(context: Context) -> tuple[int, int]:
    """A text display's keys for its billboard and its text."""
    return (15, 23) if context.protocol >= V1_20_2 else (14, 22)


@reads(
    TO_CLIENT,
    "entity_metadata",
    EntityCondition,
    EntityItem,
    DisplayText,
    EntityScaled,
    FrameChanged,
    PaintingSized,
    ShulkerMoved,
    raw=True,
)
def _read_metadata(context: Context, payload: bytes) -> Message | None:
    entity_id = read_varint(payload, 0)[0]
    if entity_id in context.fighters or entity_id == context.entity_id:
        return _read_condition(context, entity_id, payload)
    if entity_id in context.shaped:
        kind = context.shaped[entity_id].name
        if kind.endswith("item_frame"):
            return _read_frame(context, entity_id, payload)
        return (_read_painting if kind == "painting" else _read_shape)(context, entity_id, payload)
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


def _read_condition(context: Context, entity_id: int, payload: bytes) -> Message | None:
    names = {number: name for name, number in _metadata_types(context.to_client).items()}
    entries = context.to_client.decode("entity_metadata", payload)["metadata"]
    values = {(entry["key"], names[entry["type"]]): entry["value"] for entry in entries}
    condition = condition_in(context, entity_id, context.fighters.get(entity_id, "player"), values)
    shape = _read_shape(context, entity_id, payload) if entity_id in context.shaped else None
    if condition and isinstance(shape, EntityScaled):
        return replace(condition, scale=shape.scale)
    return condition or shape


@writes(TO_CLIENT, EntityCondition)
def _write_condition(context: Context, condition: EntityCondition) -> Packets:
    return _metadata(context, condition.entity_id, *entries_for(context, condition))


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


def _first_variant(context: Context) -> int:
    """The schema of 1.20.5 takes the game's plain id for the later form, which counts from one."""
    return -1 if V1_20_5 <= context.protocol < V1_21 else 0


def _read_painting(context: Context, entity_id: int, payload: bytes) -> PaintingSized | None:
    kind = _metadata_types(context.to_client)["painting_variant"]
    for entry in context.to_client.decode("entity_metadata", payload)["metadata"]:
        if entry["type"] == kind:
            paintings = dict(enumerate(context.synced.paintings(), _first_variant(context)))
            variant = entry["value"]
            own = None if isinstance(variant, int) else variant["inline"]
            picture, size = ("", (own["width"], own["height"])) if own else paintings.get(variant, ("", None))
            if size and all(1 <= side <= _LARGEST_PAINTING for side in size):
                return PaintingSized(entity_id, size[0], size[1], picture)
    return None


@writes(TO_CLIENT, PaintingSized)
def _write_painting(context: Context, painting: PaintingSized) -> Packets:
    paintings = enumerate(context.synced.paintings(), _first_variant(context))
    variants = {size: number for number, (name, size) in paintings if painting.picture in ("", name)}
    if (variant := variants.get((painting.width, painting.height))) is None:
        raise ValueError(f"{context.version} has no painting of {painting.width} by {painting.height}")
    return _metadata(context, painting.entity_id, (_shown_key(context), "painting_variant", variant))


def _shown_key(context: Context) -> int:
    """Of a painting's picture or a frame's item. The frame's turn comes next."""
    return 9 if context.protocol >= V1_21_6 else 8


def _read_frame(context: Context, entity_id: int, payload: bytes) -> FrameChanged | None:
    types, key = _metadata_types(context.to_client), _shown_key(context)
    entries = context.to_client.decode("entity_metadata", payload)["metadata"]
    values = {(entry["key"], entry["type"]): entry["value"] for entry in entries}
    item, turn = (key, types["item_stack"]), values.get((key + 1, types["int"]))
    if item not in values and turn is None:
        return None
    return FrameChanged(entity_id, item in values, read_stack(context, values.get(item)), turn)


@writes(TO_CLIENT, FrameChanged)
def _write_frame(context: Context, frame: FrameChanged) -> Packets:
    key = _shown_key(context)
    item = [(key, "item_stack", write_stack(context, frame.stack))] if frame.has_item else []
    turn = [] if frame.turn is None else [(key + 1, "int", frame.turn)]
    return _metadata(context, frame.entity_id, *item, *turn)


@reads(TO_CLIENT, "entity_equipment", StandEquipped, raw=True)
def _read_equipment(context: Context, payload: bytes) -> StandEquipped | None:
    entity_id = read_varint(payload, 0)[0]
    if entity_id not in context.shaped or context.shaped[entity_id].name != "armor_stand":
        return None
    rows = context.to_client.decode("entity_equipment", payload)["equipments"]
    return StandEquipped(entity_id, tuple((row["slot"], read_stack(context, row["item"])) for row in rows))


@writes(TO_CLIENT, StandEquipped)
def _write_equipment(context: Context, stand: StandEquipped) -> Packets:
    rows = [{"slot": slot, "item": write_stack(context, stack)} for slot, stack in stand.slots]
    yield "entity_equipment", {"entityId": stand.entity_id, "equipments": rows}


def _read_shape(context: Context, entity_id: int, payload: bytes) -> EntityScaled | ShulkerMoved | None:
    types = _metadata_types(context.to_client)
    names = {
        (key, types[_SHAPING_TYPES[name]]): name
        for name, key in context.shaped[entity_id].shaping_keys.items()
    }
    if not any(bytes(heading) in payload for heading in names):
        return None
    values: dict[str, Any] = {
        names[heading]: entry["value"]
        for entry in context.to_client.decode("entity_metadata", payload)["metadata"]
        if (heading := (entry["key"], entry["type"])) in names
    }
    match values:
        case {"client_flags": flags}:
            return EntityScaled(
                entity_id, 0.0 if flags & _MARKER_STAND else _HALF if flags & _SMALL_STAND else 1.0
            )
        case {"size": size}:
            return EntityScaled(entity_id, float(min(max(size, 1), _LARGEST_SLIME)))
        case {"baby": is_baby}:
            return EntityScaled(entity_id, _HALF if is_baby else 1.0)
    attached = Face(values["attach_face"]) if "attach_face" in values else None
    return ShulkerMoved(entity_id, attached, values.get("peek")) if values else None


def _write_shape(context: Context, entity_id: int, **values: object) -> Packets:
    """Those of the values that this kind of entity has."""
    keys = context.shaped[entity_id].shaping_keys if entity_id in context.shaped else {}
    entries = [
        (key, _SHAPING_TYPES[name], values[name])
        for name, key in keys.items()
        if values.get(name) is not None
    ]
    return _metadata(context, entity_id, *entries) if entries else ()


@writes(TO_CLIENT, EntityScaled)
def _write_scale(context: Context, scaled: EntityScaled) -> Packets:
    scale = scaled.scale
    flags = _MARKER_STAND if scale == 0 else _SMALL_STAND if scale < 1 else 0
    return _write_shape(context, scaled.entity_id, baby=scale < 1, size=int(scale), client_flags=flags)


@writes(TO_CLIENT, ShulkerMoved)
def _write_shulker(context: Context, shulker: ShulkerMoved) -> Packets:
    return _write_shape(context, shulker.entity_id, attach_face=shulker.attached, peek=shulker.peek)
