"""Item stacks by name, to and from stacks as they travel.

A component becomes a field of `ItemStack` where there is one. It also goes into `other_data` unless that
field says all that it does, and what is in `other_data` is written back byte for byte.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import msgspec

from hodman_protocol.adapters.base import Context, name_at, parse_json_text
from hodman_protocol.adapters.quirks import V1_20_5, V1_21, V1_21_5
from hodman_protocol.blocks import qualified_name, short_name
from hodman_protocol.errors import ProtocolError
from hodman_protocol.items import COLOURS, UNREADABLE_ITEM, ItemStack
from hodman_protocol.text import plain_text
from hodman_protocol.wire.codec import COMPONENT
from hodman_protocol.wire.nbt import Byte, EncodedNbt, Short, write_nbt
from hodman_protocol.wire.stacks import RawComponent, RawStack

# Components that were kept as bytes, and the names of those removed.
_OtherData = tuple[dict[str, bytes], list[str]]
_MAX_NESTING = 8
_MAX_CONTENTS = 256
# In the order of their ids, from 1.20.5.
_POTIONS = """
    water mundane thick awkward night_vision long_night_vision invisibility long_invisibility leaping
    long_leaping strong_leaping fire_resistance long_fire_resistance swiftness long_swiftness strong_swiftness
    slowness long_slowness strong_slowness turtle_master long_turtle_master strong_turtle_master
    water_breathing long_water_breathing healing strong_healing harming strong_harming poison long_poison
    strong_poison regeneration long_regeneration strong_regeneration strength long_strength strong_strength
    weakness long_weakness luck slow_falling long_slow_falling wind_charged weaving oozing infested
""".split()  # noqa: SIM905
POTIONS = frozenset(_POTIONS)


class _Part(NamedTuple):
    """How one component and one field of `ItemStack` turn into each other."""

    field: str
    read: Callable[[Context, Any, int], Any]
    write: Callable[[Context, Any], Any]


def read_stack(context: Context, raw: RawStack | None, depth: int = 0) -> ItemStack | None:
    if raw is None:
        return None
    try:
        name = context.registry.item_name(raw.item_id)
    except KeyError:
        return ItemStack(UNREADABLE_ITEM, raw.size)
    if not (raw.components or raw.removed):
        return ItemStack(name, raw.size)
    fields, kept = {}, {}
    for component in raw.components:
        part = _parts(context).get(component.name) if depth < _MAX_NESTING else None
        try:
            if part is not None:
                fields[part.field] = value = part.read(context, component.value, depth)
                # An empty field is not written, which only for damage means the same as an empty component.
                is_written = value or part.field == "damage"
                if is_written and _encode(context, component.name, value) == component.data:
                    continue
        except (ProtocolError, LookupError, TypeError, ValueError, AttributeError, OverflowError):
            # Before components, an item's NBT could have any shape.
            pass
        kept[component.name] = component.data
    other = (dict(sorted(kept.items())), sorted(raw.removed))
    return ItemStack(
        name, raw.size, **fields, other_data=msgspec.msgpack.encode(other) if any(other) else b""
    )


def write_stack(context: Context, stack: ItemStack | None) -> RawStack | None:
    if stack is None:
        return None
    kind = context.registry.items.get(stack.name)
    if kind is None:
        raise ValueError(f"{context.version} has no item named {stack.name!r}")
    kept, removed = (
        msgspec.msgpack.decode(stack.other_data, type=_OtherData) if stack.other_data else ({}, [])
    )
    for name, part in _parts(context).items():
        if name not in kept and (value := getattr(stack, part.field)):
            kept[name] = _encode(context, name, value)
    return RawStack(
        kind.id, stack.count, [RawComponent(name, None, data) for name, data in kept.items()], removed
    )


def _parts(context: Context) -> Mapping[str, _Part]:
    if context.protocol >= V1_21_5:
        return _NEWER_COMPONENTS
    return _OLDER_COMPONENTS if context.protocol >= V1_20_5 else _TAGS


def _encode(context: Context, name: str, value: Any) -> bytes:
    value = _parts(context)[name].write(context, value)
    if context.protocol >= V1_20_5:
        return context.to_client.write(COMPONENT + name, value)
    return write_nbt(value, name=name)


def _enchantments(context: Context) -> tuple[str, ...]:
    return (
        context.synced.names("enchantment")
        if context.protocol >= V1_21
        else context.registry.names("enchantment")
    )


def _read_enchantments(context: Context, value: Any, depth: int) -> tuple[tuple[str, int], ...]:
    return tuple((name_at(_enchantments(context), row["id"]), row["level"]) for row in value["enchantments"])


def _write_enchantments(context: Context, levels: tuple[tuple[str, int], ...]) -> Any:
    rows = [{"id": _enchantments(context).index(name), "level": level} for name, level in levels]
    return {"enchantments": rows, "showTooltip": True}


def _read_contents(context: Context, value: Any, depth: int) -> tuple[ItemStack | None, ...]:
    return tuple(read_stack(context, raw, depth + 1) for raw in value["contents"])


def _write_contents(context: Context, contents: tuple[ItemStack | None, ...]) -> Any:
    return {"contents": [write_stack(context, stack) for stack in contents]}


def _read_tagged_contents(context: Context, value: Any, depth: int) -> tuple[ItemStack | None, ...]:
    slots = {}
    for row in value.get("Items", ()):
        name = short_name(row["id"])
        raw = RawStack(context.registry.items[name].id, int(row["Count"]), _entries(row.get("tag", {})))
        slots[int(row["Slot"]) % _MAX_CONTENTS] = read_stack(context, raw, depth + 1)
    return tuple(slots.get(slot) for slot in range(max(slots, default=-1) + 1))


def _entries(tag: Mapping[str, Any]) -> list[RawComponent]:
    # Number widths are lost here. The outer stack notices the difference and keeps its own bytes.
    if rows := tag.get("Enchantments"):
        tag = {**tag, "Enchantments": [{**row, "lvl": Short(row["lvl"])} for row in rows]}
    return [RawComponent(name, value, write_nbt(value, name=name)) for name, value in tag.items()]


def _write_tagged_contents(context: Context, contents: tuple[ItemStack | None, ...]) -> Any:
    rows = []
    for slot, stack in enumerate(contents):
        if stack is not None and (raw := write_stack(context, stack)):
            row: dict[str, Any] = {
                "Slot": Byte(slot),
                "id": qualified_name(stack.name),
                "Count": Byte(stack.count),
            }
            if raw.components:
                row["tag"] = EncodedNbt.compound(component.data for component in raw.components)
            rows.append(row)
    return {"Items": rows}


def _properties(pairs: Any) -> tuple[tuple[str, str], ...]:
    return tuple((str(name), str(value)) for name, value in pairs)


def _write_potion(context: Context, potion: str) -> Any:
    return {"potionId": _POTIONS.index(potion), "customColor": None, "customEffects": [], "customName": None}


def _read_patterns(context: Context, value: Any, depth: int) -> tuple[tuple[str, str], ...]:
    names = context.synced.names("banner_pattern")
    return tuple((names[layer["pattern"]], COLOURS[layer["colorId"]]) for layer in value["layers"])


def _write_patterns(context: Context, patterns: tuple[tuple[str, str], ...]) -> Any:
    layers = [
        {"pattern": context.synced.id_of("banner_pattern", pattern), "colorId": COLOURS.index(colour)}
        for pattern, colour in patterns
    ]
    return {"layers": layers}


_PICTURE_AS_ENTITY = _Part(
    "picture",
    lambda context, value, depth: short_name(value["variant"]),
    lambda context, picture: {"id": "minecraft:painting", "variant": qualified_name(picture)},
)
_DAMAGE = _Part("damage", lambda context, value, depth: int(value), lambda context, damage: damage)
_COMPONENTS = {
    "damage": _DAMAGE,
    "custom_name": _Part(
        "custom_name", lambda context, value, depth: plain_text(value), lambda context, name: name
    ),
    "enchantments": _Part("enchantments", _read_enchantments, _write_enchantments),
    "container": _Part("contents", _read_contents, _write_contents),
    "block_state": _Part(
        "block_state",
        lambda context, value, depth: _properties(row.values() for row in value["properties"]),
        lambda context, pairs: {"properties": [{"name": name, "value": value} for name, value in pairs]},
    ),
    "potion_contents": _Part(
        "potion", lambda context, value, depth: _POTIONS[value["potionId"]], _write_potion
    ),
    "writable_book_content": _Part(
        "pages",
        lambda context, value, depth: tuple(page["content"] for page in value["pages"]),
        lambda context, pages: {"pages": [{"content": page, "filteredContent": None} for page in pages]},
    ),
    "banner_patterns": _Part("patterns", _read_patterns, _write_patterns),
}
_OLDER_COMPONENTS = _COMPONENTS | {"entity_data": _PICTURE_AS_ENTITY}
_NEWER_COMPONENTS = _COMPONENTS | {
    "painting/variant": _Part(
        "picture",
        lambda context, value, depth: context.synced.names("painting_variant")[value],
        lambda context, picture: context.synced.id_of("painting_variant", picture),
    )
}
_TAGS = {
    "Potion": _Part(
        "potion", lambda context, value, depth: short_name(value), lambda context, name: qualified_name(name)
    ),
    "pages": _Part(
        "pages", lambda context, value, depth: tuple(map(str, value)), lambda context, pages: list(pages)
    ),
    "EntityTag": _PICTURE_AS_ENTITY,
    "Damage": _DAMAGE,
    "display": _Part(
        "custom_name",
        lambda context, value, depth: plain_text(parse_json_text(value["Name"])),
        lambda context, name: {"Name": msgspec.json.encode({"text": name}).decode()},
    ),
    "Enchantments": _Part(
        "enchantments",
        lambda context, rows, depth: tuple((short_name(row["id"]), int(row["lvl"])) for row in rows),
        lambda context, levels: [{"id": qualified_name(name), "lvl": Short(level)} for name, level in levels],
    ),
    "BlockEntityTag": _Part("contents", _read_tagged_contents, _write_tagged_contents),
    "BlockStateTag": _Part(
        "block_state",
        lambda context, value, depth: _properties(value.items()),
        lambda context, pairs: dict(pairs),
    ),
}
