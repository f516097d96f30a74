"""Items as files hold them: with a tag up to 1.20.4, and with components since."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from nbtlib import Byte, Short

from hodman_features.schematics.errors import printable
from hodman_features.schematics.furnishings import UNCOPIED, Patterns, Slots
from hodman_features.schematics.layout import Compound, optional
from hodman_features.schematics.legacy.flattening import HEADS, flatten
from hodman_features.schematics.legacy.numbers import KNOWN, NAMES, decode
from hodman_features.schematics.signs import NBT_TEXT, plain_line
from hodman_protocol.blocks import qualified_name, short_name
from hodman_protocol.items import COLOURS, ItemStack

COMPONENTS_FROM = 3837
# From 1.21.5 a component's enchantments are no longer under "levels".
_BARE_LEVELS = NBT_TEXT
_MOST_SLOTS, _DEEPEST, _LONGEST_NAME = 54, 4, 200
_MOST_PAGES, _LONGEST_PAGE, _MOST_LAYERS = 100, 1024, 16
# An anvil leaves the repair cost, and nobody can tell it.
_UNDERSTOOD = frozenset(
    {"Damage", "display", "Enchantments", "BlockEntityTag", "Potion", "pages", "RepairCost"}
    | {"damage", "custom_name", "enchantments", "container", "potion_contents", "repair_cost"}
    | {"writable_book_content"}
)
# The creative menu writes this under an item that was copied with its contents.
_COPIED = "(+NBT)"
# In 1.12 the damage of anything else told its colour or its kind.
_WEARS = re.compile(
    r".*(_sword|axe|_shovel|_hoe|_helmet|_chestplate|_leggings|_boots|bow|shears|_steel|shield)"
)
# By damage: the items of 1.12 that were not named and numbered as their blocks were.
_OLD_KINDS = {
    "bed": tuple(f"{colour}_bed" for colour in COLOURS),
    "skull": HEADS,
    "anvil": ("anvil", "chipped_anvil", "damaged_anvil"),
    "melon": ("melon_slice",),
}
_OLD_PATTERNS = dict(
    pair.split(">")
    for pair in """
    b>base bl>square_bottom_left br>square_bottom_right tl>square_top_left tr>square_top_right
    bs>stripe_bottom ts>stripe_top ls>stripe_left rs>stripe_right cs>stripe_center ms>stripe_middle
    drs>stripe_downright dls>stripe_downleft ss>small_stripes cr>cross sc>straight_cross bt>triangle_bottom
    tt>triangle_top bts>triangles_bottom tts>triangles_top ld>diagonal_left rd>diagonal_up_right
    lud>diagonal_up_left rud>diagonal_right mc>circle mr>rhombus vh>half_vertical hh>half_horizontal
    vhr>half_vertical_right hhb>half_horizontal_bottom bo>border cbo>curly_border gra>gradient
    gru>gradient_up bri>bricks glb>globe cre>creeper sku>skull flo>flower moj>mojang pig>piglin
    """.split()  # noqa: SIM905
)


class StackReader:
    """A file's repeated items are one object, so each is read once."""

    def __init__(self, data_version: int) -> None:
        self._data_version = data_version
        self._known: dict[int, tuple[object, ItemStack | None]] = {}

    def slots(self, rows: Iterable[Any], depth: int = 0) -> Slots:
        found: dict[int, ItemStack] = {}
        for row in rows:
            if isinstance(row, dict):
                slot, stack = (
                    optional(row, "Slot", optional(row, "slot", 0)),
                    self.stack(row.get("item", row), depth),
                )
                found |= {slot: stack} if stack and 0 <= slot < _MOST_SLOTS else {}
        return tuple(found.get(slot) for slot in range(max(found, default=-1) + 1))

    def stack(self, item: Any, depth: int = 0) -> ItemStack | None:
        if id(item) not in self._known:
            self._known[id(item)] = item, self._read(item, depth) if isinstance(item, dict) else None
        return self._known[id(item)][1]

    def _read(self, item: Compound, depth: int) -> ItemStack | None:
        number, count = item.get("id"), optional(item, "Count", optional(item, "count", 1))
        name = NAMES.get(number, f"legacy:{number}") if isinstance(number, int) else name_in(item, "id")
        if name in ("", "air") or count < 1:
            return None
        parts: Compound = optional(item, "components", {}) or optional(item, "tag", {})
        parts = {short_name(key): value for key, value in parts.items()}
        damage, is_odd = optional(parts, "Damage", optional(parts, "damage", 0)), False
        if "Damage" in item:
            name, damage, is_odd = _from_1_12(name, optional(item, "Damage", 0))
        display: Compound = optional(parts, "display", {})
        block: Compound = optional(parts, "BlockEntityTag", {})
        brew = parts.get("potion_contents")
        rows: list[Any] = optional(parts, "container", []) or optional(block, "Items", [])
        contents = self.slots(rows, depth + 1) if depth < _DEEPEST else ()
        lore: list[Any] = optional(display, "Lore", [])
        is_odd = is_odd or bool(
            parts.keys() - _UNDERSTOOD
            or display.keys() - {"Name", "Lore"}
            or any(plain_line(line, self._data_version) != _COPIED for line in lore)
            or block.keys() - {"Items", "id", "CustomName", "x", "y", "z"}
            or (isinstance(brew, dict) and brew.keys() - {"potion"})
            or (rows and depth >= _DEEPEST)
            or any(inner and inner.other_data for inner in contents)
        )
        title = plain_line(parts.get("custom_name", display.get("Name", "")), self._data_version)
        potion = name_in(brew, "potion") if isinstance(brew, dict) else name_in(parts, "potion_contents")
        return ItemStack(
            name,
            count,
            damage=max(damage, 0),
            custom_name=printable(title, _LONGEST_NAME) or None,
            enchantments=_enchantments(parts),
            contents=contents,
            potion=potion or name_in(parts, "Potion") or None,
            pages=_pages(parts),
            other_data=UNCOPIED if is_odd else b"",
        )


def name_in(compound: Compound, key: str) -> str:
    return _name(optional(compound, key, ""))


def _name(text: str) -> str:
    return printable(short_name(text), _LONGEST_NAME)


def read_patterns(banner: Compound, *, is_legacy: bool = False) -> Patterns:
    rows: list[Any] = optional(banner, "patterns", []) or optional(banner, "Patterns", [])
    layers = []
    for row in (row for row in rows[:_MOST_LAYERS] if isinstance(row, dict)):
        code, number = name_in(row, "Pattern"), optional(row, "Color", 0) & 15
        # Before 1.13 they were numbered as dyes, which ran the other way.
        colour = name_in(row, "color") or COLOURS[15 - number if is_legacy else number]
        layers.append((name_in(row, "pattern") or _OLD_PATTERNS.get(code, code), colour))
    return tuple(layers)


def write_patterns(patterns: Patterns, data_version: int) -> dict[str, Any]:
    if data_version >= COMPONENTS_FROM:
        return {"patterns": [{"pattern": qualified_name(name), "color": colour} for name, colour in patterns]}
    codes = {name: code for code, name in _OLD_PATTERNS.items()}
    known = ((name, colour) for name, colour in patterns if colour in COLOURS)
    return {
        "Patterns": [{"Pattern": codes.get(name, name), "Color": COLOURS.index(hue)} for name, hue in known]
    }


def write_slots(slots: Sequence[ItemStack | None], data_version: int) -> list[dict[str, Any]]:
    return [
        {"Slot": Byte(slot), **write_stack(stack, data_version)} for slot, stack in enumerate(slots) if stack
    ]


def write_stack(stack: ItemStack, data_version: int) -> dict[str, Any]:
    """What hodman does not understand of it is left out."""
    title = stack.custom_name
    if title is not None and data_version < NBT_TEXT:
        title = json.dumps({"text": title})
    levels = {qualified_name(name): level for name, level in stack.enchantments}
    potion = stack.potion and qualified_name(stack.potion)
    parts: dict[str, Any]
    if data_version < COMPONENTS_FROM:
        parts = {
            "Damage": stack.damage,
            "display": title and {"Name": title},
            "Enchantments": [{"id": name, "lvl": Short(level)} for name, level in levels.items()],
            "BlockEntityTag": stack.contents and {"Items": write_slots(stack.contents, data_version)},
            "Potion": potion,
            "pages": list(stack.pages),
        }
        tag = {key: value for key, value in parts.items() if value}
        count = Byte(min(stack.count, 127))
        return {"id": qualified_name(stack.name), "Count": count} | ({"tag": tag} if tag else {})
    inside = enumerate(stack.contents)
    parts = {
        "damage": stack.damage,
        "custom_name": title,
        "enchantments": levels and (levels if data_version >= _BARE_LEVELS else {"levels": levels}),
        "container": [
            {"slot": slot, "item": write_stack(each, data_version)} for slot, each in inside if each
        ],
        "potion_contents": potion and {"potion": potion},
        "writable_book_content": stack.pages and {"pages": [{"raw": page} for page in stack.pages]},
    }
    given = {qualified_name(key): value for key, value in parts.items() if value}
    return {"id": qualified_name(stack.name), "count": stack.count} | ({"components": given} if given else {})


def _from_1_12(name: str, damage: int) -> tuple[str, int, bool]:
    """Its name and damage today, and whether the damage said something that is lost."""
    if kinds := _OLD_KINDS.get(name):
        return kinds[damage % len(kinds)], 0, False
    if name in KNOWN:
        return flatten(decode(name, damage & 15)).name, 0, False
    return (name, damage, False) if _WEARS.fullmatch(name) else (name, 0, damage != 0)


def _enchantments(parts: Compound) -> tuple[tuple[str, int], ...]:
    given: Compound = optional(parts, "enchantments", {})
    rows: list[Any] = optional(parts, "Enchantments", [])
    levels = {name_in(row, "id"): row.get("lvl") for row in rows if isinstance(row, dict)}
    levels |= {_name(name): level for name, level in optional(given, "levels", dict(given)).items()}
    return tuple(
        (name, min(level, 255)) for name, level in levels.items() if isinstance(level, int) and level > 0
    )


def _pages(parts: Compound) -> tuple[str, ...]:
    pages: list[Any] = optional(optional(parts, "writable_book_content", dict(parts)), "pages", [])
    texts = (page.get("raw") if isinstance(page, dict) else page for page in pages[:_MOST_PAGES])
    return tuple(
        text.encode("utf-8", "replace").decode()[:_LONGEST_PAGE] for text in texts if isinstance(text, str)
    )
