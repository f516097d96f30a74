"""What one cell may hold, by name, and the state ids that this comes to in a version of the game."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any, TypeAlias

import numpy as np

from hodman.placement import Match, compare, rulebook_for
from hodman_features.multiblock.orientation import Orientation, turn_properties
from hodman_features.schematics import adapt_state, left_out_reason
from hodman_protocol.blocks import AIR_NAMES, BlockState, short_name
from hodman_protocol.errors import UsageError
from hodman_protocol.registry import BlockType, Registry
from hodman_protocol.wording import quoted, suggestion

Blocks: TypeAlias = str | BlockState | Sequence[str | BlockState]

_ANY_BLOCK = "*"
_OPTION = re.compile(r"\s*(\*|#?[\w.:/-]+)\s*(\[.*\])?\s*", re.DOTALL)
# Using a build is not damaging it.
_CHANGED_BY_USE = ("open", "powered", "lit")
_PASSING = frozenset({"piston_head", "moving_piston", "fire", "soul_fire"})


class DefinitionError(UsageError):
    """A multiblock's definition cannot be used."""


@dataclass(frozen=True)
class Piece:
    """Any of `options`, whose names are blocks, `#tags` or `*`. Make one with `piece`."""

    options: tuple[BlockState, ...]
    nbt: Mapping[str, Any] | None = field(default=None, hash=False)
    # From a schematic: what the world does to the block by itself does not count.
    as_built: bool = False

    def __str__(self) -> str:
        names = [option.name if self.as_built else str(option) for option in self.options]
        listed = " or ".join(names[:2]) + (" or the like" if len(names) > 2 else "")
        return f"{listed} with the right data" if self.nbt else listed


def piece(
    blocks: Blocks | Piece,
    *,
    properties: Mapping[str, str | int | bool] | None = None,
    nbt: Mapping[str, Any] | None = None,
) -> Piece:
    """A block such as "furnace[lit=true]", a tag such as "#logs", "*" for any block, or a list of those.

    Properties that are not named do not matter. The block entity's data must contain all of `nbt`.
    """
    if isinstance(blocks, Piece):
        return piece(blocks.options, properties=properties, nbt=nbt or blocks.nbt)
    listed = [blocks] if isinstance(blocks, str | BlockState) else list(blocks)
    if not listed:
        raise DefinitionError("The list of blocks is empty.")
    shared = {key.lower(): str(value).lower() for key, value in (properties or {}).items()}
    return Piece(tuple(_option(each).with_properties(**shared) for each in listed), nbt or None)


def turned(wanted: Piece, orientation: Orientation) -> Piece:
    return replace(
        wanted,
        options=tuple(
            BlockState(option.name, turn_properties(orientation, option.properties))
            if option.properties
            else option
            for option in wanted.options
        ),
    )


def check_names(wanted: Piece, registry: Registry) -> None:
    """Raises DefinitionError for a block, tag or property that this version does not have."""
    for option in wanted.options:
        if option.name.startswith("#") and not _blocks(option.name, registry):
            raise DefinitionError(f"There is no block tag {quoted(option.name)}.")
        if not _blocks(option.name, registry):
            near = suggestion(option.name, registry.blocks)
            raise DefinitionError(f"There is no block {quoted(option.name)}.{near}")
        for key, value in option.properties.items():
            if not _named_ids(BlockState(option.name, {key: value}), registry):
                raise DefinitionError(f"{option.name} cannot have {quoted(f'{key}={value}')}.")


def ids_of(wanted: Piece, registry: Registry) -> frozenset[int] | None:
    """None for a block of a schematic that no player could build, or that comes and goes."""
    if not wanted.as_built:
        return frozenset().union(*(_named_ids(option, registry) for option in wanted.options))
    state = wanted.options[0]
    if state.name in _PASSING or left_out_reason(state, registry):
        return None
    rulebook = rulebook_for(registry)
    state_id = registry.state_id(state)
    return None if rulebook.form(state_id).is_air else _built_ids(int(rulebook.keys[state_id]), registry)


def ids_in_any_state(pieces: Iterable[Piece], registry: Registry) -> frozenset[int]:
    options = (BlockState(option.name) for each in pieces for option in each.options)
    return frozenset().union(*(_named_ids(option, registry) for option in options))


def holds_data(wanted: object, actual: object) -> bool:
    """As the game compares NBT: a compound may have more keys, and a list more items, in any order."""
    if isinstance(actual, np.ndarray):
        return isinstance(wanted, list) and wanted == actual.tolist()
    if isinstance(wanted, Mapping):
        return isinstance(actual, Mapping) and all(
            key in actual and holds_data(value, actual[key]) for key, value in wanted.items()
        )
    if isinstance(wanted, list):
        if not isinstance(actual, list) or not wanted:
            return actual == wanted
        return all(any(holds_data(item, other) for other in actual) for item in wanted)
    if isinstance(wanted, float) and isinstance(actual, float):
        # The data may hold it in single precision.
        return abs(wanted - actual) <= 1e-6 * abs(wanted)
    return wanted == actual


def _option(block: str | BlockState) -> BlockState:
    if isinstance(block, BlockState):
        return block
    match = _OPTION.fullmatch(block.lower()) if isinstance(block, str) else None
    if match is None:
        raise DefinitionError(f"{quoted(str(block))} is not a block. Write it like oak_stairs[facing=east].")
    try:
        properties = BlockState.parse(f"block{match[2] or ''}").properties
    except UsageError:
        raise DefinitionError(f"Write the properties of {quoted(block)} like [facing=east].") from None
    name = match[1]
    return BlockState(f"#{short_name(name[1:])}" if name.startswith("#") else name, properties)


def _blocks(name: str, registry: Registry) -> list[BlockType]:
    names: Iterable[str]
    if name == _ANY_BLOCK:
        names = registry.blocks
    elif name.startswith("#"):
        names = registry.block_tag(name[1:])
    else:
        names = AIR_NAMES if name == "air" else [adapt_state(BlockState(name), registry).name]
    return [registry.blocks[each] for each in names if each in registry.blocks]


@lru_cache(4096)
def _named_ids(option: BlockState, registry: Registry) -> frozenset[int]:
    ids: list[int] = []
    for block in _blocks(option.name, registry):
        if all(value in block.properties.get(key, ()) for key, value in option.properties.items()):
            offsets = [0]
            for key, values in block.properties.items():
                allowed = [index for index, value in enumerate(values) if option.get(key, value) == value]
                offsets = [offset * len(values) + index for offset in offsets for index in allowed]
            ids.extend(block.state_ids[offset] for offset in offsets)
    return frozenset(ids)


@lru_cache(4096)
def _built_ids(wanted: int, registry: Registry) -> frozenset[int]:
    rulebook, state = rulebook_for(registry), registry.state(wanted)
    in_use = {key: state[key] for key in _CHANGED_BY_USE if key in state.properties}
    kin = [each for name in _kin(state.name, registry) for each in registry.blocks[name].state_ids]
    right = [
        key
        for key in {wanted, *rulebook.keys[kin].tolist()}
        if key == wanted
        or rulebook.compare(wanted, registry.state_id(registry.state(key).with_properties(**in_use)))
        is Match.RIGHT
    ]
    return frozenset(np.flatnonzero(np.isin(rulebook.keys, right)).tolist())


@cache
def _kin(name: str, registry: Registry) -> list[str]:
    """The blocks that this one can become by itself: by weathering, by growing, or under spreading grass."""
    state = registry.blocks[name].default
    family = rulebook_for(registry).family(registry.state_id(state))
    return [
        other
        for other in registry.blocks
        if other == name
        or compare(family, state, BlockState(other, state.properties), free=False) is Match.RIGHT
    ]
