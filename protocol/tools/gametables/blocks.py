"""The tables of blocks and of their states."""

from __future__ import annotations

import itertools
import json
from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gametables.shapes import CUBE, centred, parse_shape, sturdy_faces
from gametables.sources import MinestomData, Sources
from gametables.tags import resolved_tags
from hodman_protocol.blocks import BlockState, qualified_name, short_name
from hodman_protocol.geometry import Face
from hodman_protocol.registry.types import SUPPORT_SHIFT, Shape, Trait

# The oldest data that says which of a block's states are solid.
_FULLER_DATA = 769
# The oldest that says which blocks need a tool. In 1.21.4 lanterns, iron doors and others lost the need.
_TOOL_DATA = 767
_RENAMED = {"grass": "short_grass"}
_ALWAYS_WET = {"water", "bubble_column", "kelp", "kelp_plant", "seagrass", "tall_seagrass"}
_FALL_TOO = {"suspicious_sand", "suspicious_gravel"}
_USUAL = {"default": 0, "states": 1, "friction": 0.6, "speed_factor": 1.0, "jump_factor": 1.0}


@dataclass(frozen=True)
class Layout:
    """How a block's states are numbered."""

    name: str
    first: int
    default: int
    properties: dict[str, list[str]]

    def states(self) -> list[BlockState]:
        combinations = itertools.product(*self.properties.values())
        return [
            BlockState(self.name, dict(zip(self.properties, values, strict=True))) for values in combinations
        ]


def block_layouts(sources: Sources) -> list[Layout]:
    if sources.minestom_is_exact:
        layouts = [_minestom_layout(*entry) for entry in sources.minestom.find("blocks", "block").items()]
    else:
        layouts = [_prismarine_layout(block) for block in sources.prismarine("blocks")]
    return sorted(layouts, key=lambda layout: layout.first)


def _minestom_layout(name: str, block: dict[str, Any]) -> Layout:
    ids = {BlockState.parse(name + key): state["stateId"] for key, state in block["states"].items()}
    first = min(ids.values())
    properties: dict[str, list[str]] = {}
    for state in sorted(ids, key=ids.__getitem__):
        for key, value in state.properties.items():
            if value not in properties.setdefault(key, []):
                properties[key].append(value)
    layout = Layout(short_name(name), first, block["defaultStateId"], properties)
    if [ids[state] for state in layout.states()] != list(range(first, first + len(ids))):
        raise ValueError(f"The states of {name} are not numbered in the order of its properties.")
    return layout


def _prismarine_layout(block: dict[str, Any]) -> Layout:
    properties = {state["name"]: state.get("values", ["true", "false"]) for state in block["states"]}
    return Layout(block["name"], block["minStateId"], block["defaultState"], properties)


class _Facts:
    """A block's entry in one jar, which may be of another version and so have other properties."""

    def __init__(self, data: MinestomData, name: str) -> None:
        blocks = data.find("blocks", "block")
        self.block: dict[str, Any] = (
            blocks.get(qualified_name(name)) or blocks[qualified_name(_RENAMED[name])]
        )
        self._states = {BlockState.parse(name + key): state for key, state in self.block["states"].items()}
        self._default = next(
            state for state, facts in self._states.items() if facts["stateId"] == self.block["defaultStateId"]
        )

    def of(self, state: BlockState) -> Mapping[str, Any]:
        shared = {key: state.get(key) or value for key, value in self._default.properties.items()}
        return ChainMap(self._states.get(BlockState(state.name, shared), {}), self.block)


def block_tables(sources: Sources) -> dict[str, Any]:
    tags = resolved_tags(sources, "block")
    colours = {colour["id"]: colour["color"] for colour in sources.minestom.find("map_colors")}
    fuller_data = sources.minestom_of(max(sources.protocol, _FULLER_DATA))
    tool_data = sources.minestom_of(max(sources.protocol, _TOOL_DATA))
    rows, traits, sturdy, collisions, outlines = [], [], [], [], []
    map_colours = []
    shapes: dict[Shape, int] = {}
    for layout in block_layouts(sources):
        facts, fuller = _Facts(sources.minestom, layout.name), _Facts(fuller_data, layout.name)
        states = layout.states()
        block = fuller.block | facts.block
        block["requiresTool"] = _Facts(tool_data, layout.name).block["requiresTool"]
        rows.append(_block_row(sources, layout, len(states), block, colours))
        for state in states:
            own, later = facts.of(state), fuller.of(state)
            collision, outline = parse_shape(own["collisionShape"]), parse_shape(own["shape"])
            if _is_shifted(own):
                collision, outline = centred(collision), centred(outline)
            collisions.append(shapes.setdefault(collision, len(shapes)))
            outlines.append(shapes.setdefault(outline, len(shapes)))
            traits.append(_traits(state, own, later, tags))
            sturdy.append(_sturdy(state, collision, outline, tags))
            map_colours.append(own["mapColorId"])
    return {
        "blocks": rows,
        "traits": traits,
        "sturdy": sturdy,
        "map_colours": {"palette": [colours[number] for number in sorted(colours)], "states": map_colours},
        "shapes": {"shapes": list(shapes), "collision": collisions, "outline": outlines},
    }


def _is_shifted(block: Mapping[str, Any]) -> bool:
    """Grass is drawn shifted too, but its shape stays in the middle."""
    outline = parse_shape(block["shape"])
    return bool(block.get("maxHorizontalOffset")) and centred(outline) != outline


def _block_row(
    sources: Sources, layout: Layout, states: int, block: dict[str, Any], colours: dict[int, int]
) -> dict[str, Any]:
    item = short_name(block.get("correspondingItem", "air"))
    optional = {
        "default": layout.default - layout.first,
        "states": states,
        "properties": list(layout.properties.items()),
        "item": None if item == "air" else item,
        "friction": block["friction"],
        "speed_factor": block.get("speedFactor", 1.0),
        "jump_factor": block.get("jumpFactor", 1.0),
        "needs_tool": block["requiresTool"],
        "drops": _drops(sources, layout.name, item),
        "block_entity": short_name(block.get("blockEntity", {}).get("namespace", "")),
        "max_offset": _is_shifted(block) and block["maxHorizontalOffset"],
    }
    return {
        "name": layout.name,
        "first": layout.first,
        "hardness": block["hardness"],
        "map_colour": colours[block["mapColorId"]],
    } | {key: value for key, value in optional.items() if value and value != _USUAL.get(key)}


def _drops(sources: Sources, name: str, item: str) -> list[str]:
    tables = sources.minestom.find("loot_tables/block_loot_tables")
    # Wall torches, signs and the like share the standing block's table.
    table = tables.get(qualified_name(name)) or tables.get(qualified_name(item), {})
    return list(dict.fromkeys(_certain_loot(table)))


def _certain_loot(node: dict[str, Any]) -> Iterator[str]:
    for condition in node.get("conditions", ()):
        needs = ("silk_touch", "shears", "random_chance", "table_bonus")
        if condition["condition"] != "minecraft:inverted" and any(
            need in json.dumps(condition) for need in needs
        ):
            return
    if node.get("type") == "minecraft:item":
        yield short_name(node["name"])
    for key in ("pools", "entries", "children"):
        for child in node.get(key, ()):
            yield from _certain_loot(child)
            if key == "children" and _always_chosen(child):
                break


def _always_chosen(alternative: dict[str, Any]) -> bool:
    """Whether a plain tool never gets past this alternative. Inverted conditions all say "no silk touch"."""
    return all(each["condition"] == "minecraft:inverted" for each in alternative.get("conditions", ()))


def _traits(
    state: BlockState, own: Mapping[str, Any], later: Mapping[str, Any], tags: Mapping[str, list[str]]
) -> int:
    collision = parse_shape(own["collisionShape"])
    holds = {
        Trait.AIR: state.is_air,
        Trait.REPLACEABLE: own.get("replaceable") and state.get("layers", "1") == "1",
        Trait.FULL_CUBE: collision == CUBE,
        Trait.NO_COLLISION: not collision,
        Trait.NO_OUTLINE: not parse_shape(own["shape"]),
        Trait.SOLID: later["solid"],
        Trait.WATER: state.name in _ALWAYS_WET or state.get("waterlogged") == "true",
        Trait.LAVA: state.name == "lava",
        Trait.CLIMBABLE: state.name in tags["climbable"],
        Trait.GRAVITY: own.get("gravity") or state.name in _FALL_TOO,
        Trait.BLOCK_ENTITY: "blockEntity" in own,
        Trait.OFFSET: _is_shifted(own),
        Trait.CONDUCTS_REDSTONE: later["redstoneConductor"],
        Trait.SIGNAL_SOURCE: later.get("signalSource"),
    }
    return sum(trait.value for trait, held in holds.items() if held)


def _sturdy(state: BlockState, collision: Shape, outline: Shape, tags: Mapping[str, list[str]]) -> int:
    """Support follows the collision shape, but for the few blocks that declare a shape of their own."""
    if state.name in tags["leaves"] or state.name == "chorus_flower":
        return 0
    if state.name in ("soul_sand", "mud", "snow") or state.name.endswith("hanging_sign"):
        return sturdy_faces(outline if state.name not in ("soul_sand", "mud") else CUBE)
    if state.name in tags["fence_gates"]:
        return sturdy_faces(collision) & 1 << (SUPPORT_SHIFT["centre"] + Face.UP)
    return sturdy_faces(collision)
