"""What adapters share: the facts that one connection has learnt, and the tables that they enter."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

from hodman_protocol.adapters.quirks import V1_20_2, V1_20_3
from hodman_protocol.adapters.synced import SyncedRegistries
from hodman_protocol.errors import ProtocolError
from hodman_protocol.geometry import Look, Vec3
from hodman_protocol.messages import Component, Dimension, Input, Message, WorldTime
from hodman_protocol.registry import EntityType, registry_for
from hodman_protocol.versions import GameVersion
from hodman_protocol.wire.codec import Fields, codec_for
from hodman_protocol.wire.limits import LimitError
from hodman_protocol.wire.packets import Direction, State

TO_CLIENT, TO_SERVER = Direction.TO_CLIENT, Direction.TO_SERVER

# The packets that carry one message: each one's name, and its fields or its finished payload.
Packets: TypeAlias = Iterable[tuple[str, Fields | bytes]]

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Context:
    """One end of one connection. Both ends keep the same facts, one by reading and the other by writing."""

    def __init__(self, version: GameVersion) -> None:
        self.version = version
        self.protocol = version.protocol
        self.has_named_nbt = version.protocol < V1_20_2
        self.registry = registry_for(version)
        self.to_client = codec_for(version, State.PLAY, TO_CLIENT)
        self.to_server = codec_for(version, State.PLAY, TO_SERVER)
        self.synced = SyncedRegistries(version)
        self.dimension = Dimension()
        self.entity_id = 0
        self.online_mode = False
        self.keys = Input()
        # Keys that were down at a respawn. A server keeps them across dimensions, but not across a death.
        self.doubtful_keys = Input()
        self.look = Look(0.0, 0.0)
        self.chat_count = 0
        # The last time that came with a clock. From 26.1 the packets between say only the world's age.
        self.clock: WorldTime | None = None
        # The entities whose metadata can change their box, and those that hang, by id.
        self.shaped: dict[int, EntityType] = {}
        # The kinds of the monsters, sheep and players in view, by id.
        self.fighters: dict[int, str] = {}

    def read_text(self, value: Any) -> Component:
        return value if value is None or self.protocol >= V1_20_3 else parse_json_text(value)

    def write_text(self, component: Component) -> Any:
        return component if component is None or self.protocol >= V1_20_3 else json.dumps(component)

    def name_of(self, kind: str, number: int) -> str:
        return name_at(self.registry.names(kind), number)

    def id_of(self, kind: str, name: str) -> int:
        try:
            return self.registry.names(kind).index(name)
        except ValueError:
            raise ValueError(f"{self.version} has no {kind} named {name!r}") from None


class Reading(NamedTuple):
    function: Callable[[Context, Any], Message | None]
    produces: tuple[type[Message], ...]
    # The function takes the payload instead of its fields.
    raw: bool
    # The connection cannot go on without it, so it is read even if nobody listens, and a fault is fatal.
    vital: bool


READERS: dict[Direction, dict[str, Reading]] = {TO_CLIENT: {}, TO_SERVER: {}}
WRITERS: dict[Direction, dict[type[Message], Callable[[Context, Any], Packets]]] = {
    TO_CLIENT: {},
    TO_SERVER: {},
}
# For a packet that could not be read: the message that marks what it carried as unknown.
SALVAGERS: dict[str, Callable[[Context, bytes], Message | None]] = {}


def reads(
    direction: Direction, name: str, *produces: type[Message], raw: bool = False, vital: bool = False
) -> Callable[[_Function], _Function]:
    return _entering(READERS[direction], name, lambda function: Reading(function, produces, raw, vital))


def writes(direction: Direction, kind: type[Message]) -> Callable[[_Function], _Function]:
    return _entering(WRITERS[direction], kind, lambda function: function)


def salvages(name: str) -> Callable[[_Function], _Function]:
    return _entering(SALVAGERS, name, lambda function: function)


def _entering(
    table: dict[Any, Any], key: Any, entry: Callable[[Any], Any]
) -> Callable[[_Function], _Function]:
    def enter(function: _Function) -> _Function:
        table[key] = entry(function)
        return function

    return enter


def same_fields(direction: Direction, name: str, kind: type[Message], **names: str) -> None:
    """Adapt a message that only renames a packet's fields. `names` follow the message's order."""
    pairs = tuple(names.items())
    fields_in_order = tuple(names.values())

    @reads(direction, name, kind)
    def read(context: Context, fields: Fields) -> Message:
        return kind(*[fields[field] for field in fields_in_order])

    @writes(direction, kind)
    def write(context: Context, message: Message) -> Packets:
        codec = context.to_client if direction is TO_CLIENT else context.to_server
        if name in codec.prefixes:
            yield name, {field: getattr(message, attribute) for attribute, field in pairs}


def parse_json_text(text: str) -> Component:
    try:
        component = json.loads(text)
    except RecursionError:
        raise LimitError("its text is nested too deeply") from None
    except ValueError:
        return text
    return "" if component is None else component


def name_at(names: Sequence[str], number: int) -> str:
    """Modded servers add to registries, and what they add should not cost the whole packet."""
    return names[number] if 0 <= number < len(names) else f"unknown:{number}"


def point(fields: Fields) -> Vec3:
    return Vec3(*finite(fields["x"], fields["y"], fields["z"]))


def finite(*numbers: float) -> tuple[float, ...]:
    if not math.isfinite(sum(numbers)):
        raise ProtocolError("it holds a number that is not finite")
    return numbers
