"""The stacks that a click predicts from 1.21.5: an item, a count, and a CRC-32C of each component.

The hash is of the component's data form, which is only known here for the common ones. The others get
zero, and the server answers a wrong hash by sending that slot again.
"""

import struct
from collections.abc import Iterable
from functools import cache

from hodman_protocol.adapters.base import Context
from hodman_protocol.adapters.items import read_stack, write_stack
from hodman_protocol.blocks import qualified_name
from hodman_protocol.items import ItemStack
from hodman_protocol.wire.codec import COMPONENT, Codec, Fields
from hodman_protocol.wire.stacks import RawComponent, RawStack

_MAP_START, _MAP_END, _INT, _STRING = 2, 3, 8, 12
_CASTAGNOLI = 0x82F63B78
_INTEGERS = ("damage", "max_damage", "max_stack_size", "repair_cost", "map_id", "map_color", "dyed_color")


def read_hashed(context: Context, fields: Fields | None) -> ItemStack | None:
    return read_stack(context, RawStack(fields["itemId"], fields["itemCount"])) if fields else None


def write_hashed(context: Context, stack: ItemStack | None) -> Fields | None:
    raw = write_stack(context, stack)
    if raw is None:
        return None
    ids = _component_ids(context.to_client)
    return {
        "itemId": raw.item_id,
        "itemCount": raw.size,
        "components": [
            {
                "type": ids[component.name],
                "hash": int.from_bytes(_hash(context, component), "little", signed=True),
            }
            for component in raw.components
        ],
        "removeComponents": [{"type": ids[name]} for name in raw.removed],
    }


def _hash(context: Context, component: RawComponent) -> bytes:
    value, _ = context.to_client.read(COMPONENT + component.name, component.data)
    if component.name in _INTEGERS:
        return _of_integer(value)
    if component.name in ("custom_name", "item_name"):
        # Text with no style has a string as its data form, however it was sent.
        is_bare = isinstance(value, dict) and value.keys() - {"type"} == {"text"}
        text = value["text"] if is_bare else value
        if isinstance(text, str):
            return _of_string(text)
    if component.name == "block_state":
        return _of_map((row["name"], _of_string(row["value"])) for row in value["properties"])
    if component.name in ("enchantments", "stored_enchantments"):
        names = dict(enumerate(context.synced.names("enchantment")))
        rows = value["enchantments"]
        return _of_map((qualified_name(names.get(row["id"], "")), _of_integer(row["level"])) for row in rows)
    return bytes(4)


def _of_integer(value: int) -> bytes:
    return crc32c(struct.pack("<Bi", _INT, value))


def _of_string(text: str) -> bytes:
    units = text.encode("utf-16-le", "surrogatepass")
    return crc32c(struct.pack("<Bi", _STRING, len(units) // 2) + units)


def _of_map(entries: Iterable[tuple[str, bytes]]) -> bytes:
    # Entries are ordered by their keys' hashes, as unsigned numbers.
    pairs = sorted(((_of_string(key), value) for key, value in entries), key=lambda pair: pair[0][::-1])
    return crc32c(bytes([_MAP_START, *b"".join(key + value for key, value in pairs), _MAP_END]))


def crc32c(data: bytes) -> bytes:
    """The checksum, lowest byte first."""
    table = _crc_table()
    crc = 0xFFFFFFFF
    for byte in data:
        crc = table[(crc ^ byte) & 255] ^ crc >> 8
    return (crc ^ 0xFFFFFFFF).to_bytes(4, "little")


@cache
def _crc_table() -> list[int]:
    table = list(range(256))
    for _ in range(8):
        table = [entry >> 1 ^ (_CASTAGNOLI if entry & 1 else 0) for entry in table]
    return table


@cache
def _component_ids(codec: Codec) -> dict[str, int]:
    return {name: number for number, name in (codec.schema.mapping("SlotComponentType") or {}).items()}
