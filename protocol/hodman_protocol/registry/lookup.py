"""One version's tables. Each part is read when it is first asked for."""

from __future__ import annotations

import functools
from bisect import bisect_right
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hodman_protocol.blocks import BlockState, short_name
from hodman_protocol.data import read_table
from hodman_protocol.errors import UsageError
from hodman_protocol.geometry import Face
from hodman_protocol.registry.types import (
    SUPPORT_SHIFT,
    BlockType,
    EntityType,
    ItemType,
    Recipe,
    Shape,
    Support,
)
from hodman_protocol.versions import GameVersion
from hodman_protocol.wording import quoted, suggestion

_NOTHING: frozenset[str] = frozenset()


@functools.cache
def registry_for(version: GameVersion) -> Registry:
    return Registry(version)


class Registry:
    """Look-ups by id or name raise KeyError for what this version does not have."""

    def __init__(self, version: GameVersion) -> None:
        self.version = version
        self._states: dict[int, BlockState] = {}
        self._state_ids: dict[BlockState, int] = {}

    def __repr__(self) -> str:
        return f"<Registry {self.version}>"

    def __reduce__(self) -> tuple[Any, tuple[GameVersion]]:
        return registry_for, (self.version,)

    @cached_property
    def blocks(self) -> Mapping[str, BlockType]:
        return {row["name"]: _block_type(row) for row in read_table(self.version, "blocks")}

    @cached_property
    def state_count(self) -> int:
        return self._blocks_in_order[-1].state_ids.stop

    def state(self, state_id: int) -> BlockState:
        state = self._states.get(state_id)
        if state is None:
            block = self.block_of(state_id)
            index = int(state_id) - block.state_ids.start
            state = self._states[int(state_id)] = _nth_state(block.name, block.properties, index)
        return state

    def block_of(self, state_id: int) -> BlockType:
        if not 0 <= state_id < self.state_count:
            raise KeyError(f"Minecraft {self.version} has no block state {state_id}")
        return self._blocks_in_order[bisect_right(self._first_state_ids, state_id) - 1]

    def state_id(self, state: BlockState) -> int:
        """Properties that are missing, or that this version does not have, take their defaults."""
        state_id = self._state_ids.get(state)
        if state_id is None:
            block = self.blocks[state.name]
            index = 0
            for key, values in block.properties.items():
                value = state.get(key)
                index = index * len(values) + values.index(value if value in values else block.default[key])
            state_id = block.state_ids[index]
            # Files can hold any number of odd states, so the cache is bounded.
            if len(self._state_ids) < 2 * self.state_count:
                self._state_ids[state] = state_id
        return state_id

    def block_named(self, block: BlockState | str) -> BlockState:
        """A block that somebody typed, with no defaults filled in. Raises UsageError for a slip in it."""
        state = BlockState.parse(block) if isinstance(block, str) else block
        if (kind := self.blocks.get(state.name)) is None:
            raise UsageError(f"There is no block {quoted(state.name)}.{suggestion(state.name, self.blocks)}")
        for key, value in state.properties.items():
            if value not in kind.properties.get(key, ()):
                raise UsageError(f"{state.name} cannot have {quoted(f'{key}={value}')}.")
        return state

    def complete(self, state: BlockState) -> BlockState | None:
        """The state with exactly this version's properties, or None if it has no such block."""
        return self.state(self.state_id(state)) if state.name in self.blocks else None

    @cached_property
    def traits(self) -> NDArray[np.uint32]:
        """`Trait` flags by state id."""
        traits = np.array(read_table(self.version, "traits"), dtype=np.uint32)
        traits.flags.writeable = False
        return traits

    @cached_property
    def map_colours(self) -> NDArray[np.uint8]:
        """By state id, the index of its colour in `map_palette`. A map looks through those with 0."""
        colours = np.array(read_table(self.version, "map_colours")["states"], dtype=np.uint8)
        colours.flags.writeable = False
        return colours

    @cached_property
    def map_palette(self) -> tuple[int, ...]:
        """0xRRGGBB at the brightest shade, in the order of the game's own numbers."""
        return tuple(read_table(self.version, "map_colours")["palette"])

    def collision(self, state_id: int) -> Shape:
        return self._shapes[0][state_id]

    def outline(self, state_id: int) -> Shape:
        """What a click's ray hits."""
        return self._shapes[1][state_id]

    def shape_offset(self, state_id: int, x: int, z: int) -> tuple[float, float]:
        """How far the shapes of bamboo, dripstone and flowers are shifted along x and z in this column."""
        limit = self.block_of(state_id).max_offset
        if not limit:
            return 0.0, 0.0
        mixed = ((int(x) * 3129871 + 2**31) % 2**32 - 2**31) ^ (int(z) * 116129781)
        seed = (mixed * mixed * 42317861 + mixed * 11) >> 16
        dx, dz = (max(-limit, min(limit, ((bits & 15) / 15 - 0.5) / 2)) for bits in (seed, seed >> 8))
        return dx, dz

    def is_sturdy(self, state_id: int, face: Face, support: Support = "full") -> bool:
        """Whether that face holds what needs all of it, its centre (torches) or its rim (rails)."""
        return bool(self._sturdy[state_id] >> (SUPPORT_SHIFT[support] + face) & 1)

    @cached_property
    def items(self) -> Mapping[str, ItemType]:
        return {
            name: ItemType(name, number, stack_size, durability, block, tuple(food) if food else None)
            for number, (name, stack_size, durability, block, food) in enumerate(
                read_table(self.version, "items")
            )
        }

    def item_name(self, item_id: int) -> str:
        return self._item_names[item_id]

    @cached_property
    def entities(self) -> Mapping[str, EntityType]:
        return {
            name: EntityType(name, number, *facts)
            for number, (name, *facts) in enumerate(read_table(self.version, "entities"))
        }

    def entity_name(self, entity_type_id: int) -> str:
        return self._entity_names[entity_type_id]

    def block_tag(self, name: str) -> frozenset[str]:
        return self._block_tags.get(short_name(name), _NOTHING)

    def item_tag(self, name: str) -> frozenset[str]:
        return self._item_tags.get(short_name(name), _NOTHING)

    @cached_property
    def recipes(self) -> Mapping[str, tuple[Recipe, ...]]:
        """Recipes by their result."""
        table = read_table(self.version, "recipes")
        choices = [None, *map(frozenset, table["choices"])]
        return {
            result: tuple(
                Recipe(station, result, count, tuple(choices[index] for index in slots), width)
                for station, count, width, slots in rows
            )
            for result, rows in table["recipes"].items()
        }

    def names(self, kind: str) -> tuple[str, ...]:
        """A small registry's names by id, with "" for an unused id. Empty where this version has no such ids.

        Kinds: particle, menu, effect, block_entity, attribute, enchantment, component, argument_type.
        Attributes have their modern names, without `generic.` or `player.`.
        """
        return self._names[kind]

    @cached_property
    def _blocks_in_order(self) -> list[BlockType]:
        return list(self.blocks.values())

    @cached_property
    def _first_state_ids(self) -> list[int]:
        return [block.state_ids.start for block in self._blocks_in_order]

    @cached_property
    def _shapes(self) -> tuple[list[Shape], list[Shape]]:
        table = read_table(self.version, "shapes")
        shapes = [tuple(map(tuple, boxes)) for boxes in table["shapes"]]
        return [shapes[index] for index in table["collision"]], [shapes[index] for index in table["outline"]]

    @cached_property
    def _sturdy(self) -> memoryview:
        return np.array(read_table(self.version, "sturdy"), dtype=np.uint32).data

    @cached_property
    def _item_names(self) -> dict[int, str]:
        return dict(enumerate(self.items))

    @cached_property
    def _entity_names(self) -> dict[int, str]:
        return dict(enumerate(self.entities))

    @cached_property
    def _block_tags(self) -> dict[str, frozenset[str]]:
        return self._read_tags("block", list(self.blocks))

    @cached_property
    def _item_tags(self) -> dict[str, frozenset[str]]:
        return self._read_tags("item", list(self.items))

    def _read_tags(self, kind: str, names: list[str]) -> dict[str, frozenset[str]]:
        tags = read_table(self.version, "tags")[kind]
        return {tag: frozenset(names[number] for number in members) for tag, members in tags.items()}

    @cached_property
    def _names(self) -> dict[str, tuple[str, ...]]:
        return {kind: tuple(names) for kind, names in read_table(self.version, "names").items()}


def _block_type(row: dict[str, Any]) -> BlockType:
    properties = {key: tuple(values) for key, values in row.get("properties", ())}
    return BlockType(
        name=row["name"],
        default=_nth_state(row["name"], properties, row.get("default", 0)),
        state_ids=range(row["first"], row["first"] + row.get("states", 1)),
        properties=properties,
        hardness=row["hardness"],
        item=row.get("item"),
        friction=row.get("friction", 0.6),
        speed_factor=row.get("speed_factor", 1.0),
        jump_factor=row.get("jump_factor", 1.0),
        map_colour=row["map_colour"],
        needs_tool=row.get("needs_tool", False),
        drops=tuple(row.get("drops", ())),
        block_entity=row.get("block_entity"),
        max_offset=row.get("max_offset", 0.0),
    )


def _nth_state(name: str, properties: Mapping[str, tuple[str, ...]], index: int) -> BlockState:
    chosen = {}
    for key, values in reversed(list(properties.items())):
        index, position = divmod(index, len(values))
        chosen[key] = values[position]
    return BlockState(name, chosen)
