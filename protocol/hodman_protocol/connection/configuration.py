"""What the server role sends to configure a client, unless it is given packets to replay."""

import zlib
from collections.abc import Iterator
from functools import lru_cache
from uuid import UUID

from hodman_protocol.adapters.quirks import quirks_of
from hodman_protocol.adapters.synced import as_one_tag, own_registries
from hodman_protocol.connection.base import BRAND, BRAND_CHANNEL
from hodman_protocol.data import load_table
from hodman_protocol.messages import Dimension
from hodman_protocol.versions import GameVersion
from hodman_protocol.wire.codec import Fields, codec_for
from hodman_protocol.wire.packets import Direction, Packet, State
from hodman_protocol.wire.varint import varint

# Nothing is behind it: it is there to see how a client answers.
_RESOURCE_PACK = {
    "uuid": UUID(int=1),
    "url": "http://127.0.0.1/resources.zip",
    "hash": "",
    "forced": True,
    "promptMessage": None,
}


@lru_cache(maxsize=64)
def own_configuration(
    version: GameVersion, dimensions: tuple[Dimension, ...], code_of_conduct: str | None, resource_pack: bool
) -> tuple[Packet, ...]:
    codec = codec_for(version, State.CONFIGURATION, Direction.TO_CLIENT)
    steps = list(_game_data(version, dimensions))
    if code_of_conduct is not None:
        steps.append(("code_of_conduct", {"contents": code_of_conduct}))
    if resource_pack:
        steps += [("resource_pack_send", _RESOURCE_PACK), ("add_resource_pack", _RESOURCE_PACK)]
    packets = []
    for name, fields in steps:
        if name in codec.prefixes:
            payload = codec.encode(name, fields)
            whole = codec.prefixes[name] + payload
            deflated = varint(len(whole)) + zlib.compress(whole, 1)
            packets.append(Packet(State.CONFIGURATION, Direction.TO_CLIENT, name, payload, deflated))
    return tuple(packets)


def _game_data(version: GameVersion, dimensions: tuple[Dimension, ...]) -> Iterator[tuple[str, Fields]]:
    yield "custom_payload", {"channel": BRAND_CHANNEL, "data": BRAND}
    yield "feature_flags", {"features": ["minecraft:vanilla"]}
    if quirks_of(version).sends_registries_apart:
        for kind, entries in own_registries(version, dimensions).items():
            yield (
                "registry_data",
                {"id": kind, "entries": [{"key": key, "value": value} for key, value in entries]},
            )
    else:
        yield "registry_data", {"codec": as_one_tag(version, dimensions)}
    tags = [
        {"tagType": kind, "tags": [{"tagName": name, "entries": ids} for name, ids in members.items()]}
        for kind, members in load_table(version, "synced")["tags"].items()
    ]
    yield "tags", {"tags": tags}
