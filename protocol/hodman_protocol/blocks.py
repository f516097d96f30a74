"""A block and its properties, by name, so that it means the same on every version."""

from __future__ import annotations

import re
from collections.abc import Mapping
from types import MappingProxyType

from hodman_protocol.errors import UsageError
from hodman_protocol.geometry import Face

AIR_NAMES = frozenset({"air", "cave_air", "void_air"})

_STATE_TEXT = re.compile(r"\s*([\w.:/-]+)\s*(?:\[(.*)\])?\s*", re.DOTALL)


def short_name(name: str) -> str:
    """Drop the `minecraft:` namespace and keep any other."""
    return name.removeprefix("minecraft:")


def qualified_name(name: str) -> str:
    return name if ":" in name else f"minecraft:{name}"


class BlockState:
    """An immutable block, such as `BlockState("oak_stairs", {"facing": "east"})`.

    `name` has no `minecraft:` prefix. Property values are strings, as the game writes them.
    """

    __slots__ = ("_hash", "_name", "_properties")

    def __init__(self, name: str, properties: Mapping[str, str] | None = None) -> None:
        self._name = short_name(name)
        self._properties = dict(sorted(properties.items())) if properties else {}
        self._hash = hash((self._name, *self._properties.items()))

    @classmethod
    def parse(cls, text: str) -> BlockState:
        """Read the form that commands use: `minecraft:oak_stairs[facing=east,half=top]`."""
        match = _STATE_TEXT.fullmatch(text.lower())
        pairs = [pair.split("=") for pair in (match[2] or "").split(",") if pair.strip()] if match else []
        if match is None or any(len(pair) != 2 for pair in pairs):
            raise UsageError(f"{text[:80]!r} is not a block. Write it like oak_stairs[facing=east].")
        return cls(match[1], {key.strip(): value.strip() for key, value in pairs})

    @property
    def name(self) -> str:
        return self._name

    @property
    def qualified_name(self) -> str:
        return qualified_name(self._name)

    @property
    def properties(self) -> Mapping[str, str]:
        return MappingProxyType(self._properties)

    @property
    def is_air(self) -> bool:
        return self._name in AIR_NAMES

    def get(self, key: str, default: str | None = None) -> str | None:
        return self._properties.get(key, default)

    def with_properties(self, **changes: str) -> BlockState:
        return BlockState(self._name, self._properties | changes)

    def __getitem__(self, key: str) -> str:
        return self._properties[key]

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, BlockState)
            and self._name == other._name
            and self._properties == other._properties
        )

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type[BlockState], tuple[str, dict[str, str]]]:
        # String hashes differ between processes, so the stored one must not travel.
        return BlockState, (self._name, self._properties)

    def __str__(self) -> str:
        listed = ",".join(f"{key}={value}" for key, value in self._properties.items())
        return f"{self._name}[{listed}]" if listed else self._name

    def __repr__(self) -> str:
        return f"<BlockState {self}>"


AIR = BlockState("air")


def chest_partner(chest: BlockState) -> Face | None:
    """The side on which the other half of a double chest is."""
    if not chest.name.endswith("chest") or chest.get("type") not in ("left", "right"):
        return None
    facing = Face.named(chest["facing"])
    return facing.clockwise if chest["type"] == "left" else facing.counterclockwise
