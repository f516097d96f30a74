"""The registries that a server sends: world heights, chat types and enchantments are known only from them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from hodman_protocol.adapters.quirks import V1_20_5, V1_21
from hodman_protocol.blocks import qualified_name, short_name
from hodman_protocol.data import load_table
from hodman_protocol.errors import ProtocolError
from hodman_protocol.messages import Dimension
from hodman_protocol.registry import Registry
from hodman_protocol.versions import GameVersion
from hodman_protocol.wire.codec import codec_for
from hodman_protocol.wire.nbt import EncodedNbt, write_nbt
from hodman_protocol.wire.packets import Direction, State

# Each entry's qualified name and its value, in the order of their ids.
Entries: TypeAlias = Sequence[Sequence[Any]]

_READ = frozenset(
    {"dimension_type", "chat_type", "enchantment", "worldgen/biome", "world_clock"}
    | {"painting_variant", "banner_pattern"}
)
_DIMENSION_TYPES = "minecraft:dimension_type"
_WATER_EVAPORATES = "minecraft:gameplay/water_evaporates"
_HEIGHT_LIMIT = 2032
# Before 1.21 the paintings are built in. In the order of their ids.
_BUILT_IN_PAINTINGS = {
    name: size
    for size, names in (
        ((1, 1), "kebab aztec alban aztec2 bomb plant wasteland"),
        ((2, 1), "pool courbet sea sunset creebet"),
        ((1, 2), "wanderer graham"),
        ((2, 2), "match bust stage void skull_and_roses wither"),
        ((4, 2), "fighters"),
        ((4, 4), "pointer pigscene burning_skull"),
        ((4, 3), "skeleton"),
        ((2, 2), "earth wind water fire"),
        ((4, 3), "donkey_kong"),
    )
    for name in names.split()
}


@lru_cache(maxsize=16)
def paintings_of(version: GameVersion) -> Mapping[str, tuple[int, int]]:
    """The game's own pictures, with their width and height in blocks."""
    return {name: size for name, size in SyncedRegistries(version).paintings() if size}


@lru_cache(maxsize=16)
def enchantments_of(registry: Registry) -> frozenset[str]:
    """The game's own."""
    return frozenset(SyncedRegistries(registry.version).names("enchantment") or registry.names("enchantment"))


def _by_name(entries: Entries) -> dict[str, Any]:
    return {entry[0]: entry[1] for entry in entries}


@lru_cache(maxsize=64)
def own_registries(version: GameVersion, dimensions: tuple[Dimension, ...] = ()) -> Mapping[str, Entries]:
    """What the server role sends: the game's own, with a dimension type for each of `dimensions`."""
    registries: dict[str, Entries] = load_table(version, "synced")["registries"]
    kinds = _by_name(registries[_DIMENSION_TYPES])
    for dimension in dimensions:
        name = qualified_name(dimension.kind)
        kind = kinds.get(name, kinds["minecraft:overworld"])
        kind = kind | {
            "min_y": dimension.min_y,
            "height": dimension.height,
            "logical_height": dimension.height,
        }
        if "ultrawarm" in kind:
            kind["ultrawarm"] = dimension.evaporates_water
        else:
            kind["attributes"] = kind.get("attributes", {}) | {_WATER_EVAPORATES: dimension.evaporates_water}
        kinds[name] = kind
    return registries | {_DIMENSION_TYPES: list(kinds.items())}


@lru_cache(maxsize=64)
def as_one_tag(version: GameVersion, dimensions: tuple[Dimension, ...]) -> EncodedNbt:
    """The form that registries take up to 1.20.4."""
    compound = {
        kind: {
            "type": kind,
            "value": [
                {"name": name, "id": number, "element": value} for number, (name, value) in enumerate(entries)
            ],
        }
        for kind, entries in own_registries(version, dimensions).items()
    }
    return EncodedNbt(write_nbt(compound, name=None))


class SyncedRegistries:
    """One connection's. A registry that has not been sent is taken to be the game's own."""

    def __init__(self, version: GameVersion) -> None:
        self._version = version
        self._codec = codec_for(version, State.CONFIGURATION, Direction.TO_CLIENT)
        # The server role's own dimensions.
        self.dimensions: tuple[Dimension, ...] = ()
        self._unread: dict[str, bytes] = {}
        self._entries: dict[str, Entries] = {}
        self._names: dict[str, tuple[str, ...]] = {}

    def hear(self, payload: bytes) -> None:
        """Take a registry_data packet."""
        if self._version.protocol < V1_20_5:
            self.read_all(self._codec.decode("registry_data", payload)["codec"])
        elif (kind := short_name(self._codec.read("string", payload)[0])) in _READ:
            self._unread[kind] = payload
            self._names.pop(kind, None)

    def read_all(self, compound: Mapping[str, Any]) -> None:
        self._names.clear()
        for kind, registry in compound.items():
            if short_name(kind) in _READ:
                rows = sorted(registry["value"], key=lambda row: row["id"])
                self._entries[short_name(kind)] = [(row["name"], row["element"]) for row in rows]

    def as_one_tag(self) -> EncodedNbt:
        return as_one_tag(self._version, self.dimensions)

    def names(self, kind: str) -> tuple[str, ...]:
        if kind not in self._names:
            self._names[kind] = tuple(short_name(entry[0]) for entry in self._registry(kind))
        return self._names[kind]

    def id_of(self, kind: str, name: str) -> int:
        if name not in self.names(kind):
            raise ValueError(f"the server has no {kind} named {name!r}")
        return self.names(kind).index(name)

    @property
    def plain_biome(self) -> int:
        return self._id_or_first("worldgen/biome", "plains")

    @property
    def overworld_clock(self) -> int:
        return self._id_or_first("world_clock", "overworld")

    def paintings(self) -> list[tuple[str, tuple[int, int] | None]]:
        """Names and sizes by variant id. A size is None if neither the server nor the game says."""
        if self._version.protocol < V1_21:
            return list(_BUILT_IN_PAINTINGS.items())
        own = _by_name(own_registries(self._version)["minecraft:painting_variant"])
        variants = (
            value or own.get(qualified_name(name)) for name, value in self._registry("painting_variant")
        )
        sizes = ((int(each["width"]), int(each["height"])) if each else None for each in variants)
        return list(zip(self.names("painting_variant"), sizes, strict=True))

    def dimension(self, kind: int | str, name: str, hashed_seed: int) -> Dimension:
        """`kind` is a dimension type's id or its name."""
        kinds = self.names("dimension_type")
        number = kind if isinstance(kind, int) else self.id_of("dimension_type", short_name(kind))
        if not 0 <= number < len(kinds):
            raise ProtocolError(f"it names dimension type {number}, which the server never described")
        value = self._registry("dimension_type")[number][1]
        if value is None:
            value = _by_name(own_registries(self._version)[_DIMENSION_TYPES])[qualified_name(kinds[number])]
        min_y, height = int(value["min_y"]), int(value["height"])
        if min_y % 16 or height % 16 or not -_HEIGHT_LIMIT <= min_y < min_y + height <= _HEIGHT_LIMIT:
            raise ProtocolError(f"it describes an impossible world, {height} high from y={min_y}")
        evaporates = value.get("ultrawarm") or value.get("attributes", {}).get(_WATER_EVAPORATES)
        return Dimension(name, kinds[number], min_y, height, hashed_seed, bool(evaporates))

    def dimension_id(self, dimension: Dimension) -> int:
        described = self.dimension(dimension.kind, dimension.name, dimension.hashed_seed)
        if (described.min_y, described.height) != (dimension.min_y, dimension.height):
            raise ValueError(f"{dimension} is not among the server's dimensions")
        return self.id_of("dimension_type", dimension.kind)

    def _id_or_first(self, kind: str, name: str) -> int:
        return self.id_of(kind, name) if name in self.names(kind) else 0

    def _registry(self, kind: str) -> Entries:
        if payload := self._unread.pop(kind, None):
            rows = self._codec.decode("registry_data", payload)["entries"]
            self._entries[kind] = [(row["key"], row["value"]) for row in rows]
        if kind in self._entries:
            return self._entries[kind]
        return own_registries(self._version, self.dimensions).get(qualified_name(kind), ())
