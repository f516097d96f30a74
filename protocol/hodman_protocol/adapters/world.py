"""Chunks, blocks and block entities."""

import struct
from collections import defaultdict
from functools import cache

from hodman_protocol.adapters.base import (
    TO_CLIENT,
    Context,
    Packets,
    finite,
    reads,
    salvages,
    same_fields,
    writes,
)
from hodman_protocol.adapters.quirks import V1_21_5, V1_21_11, V26_1
from hodman_protocol.blocks import qualified_name
from hodman_protocol.errors import ProtocolError
from hodman_protocol.geometry import BlockPos, ChunkPos
from hodman_protocol.messages import (
    BlockAck,
    BlockEntity,
    BlockEntityUpdate,
    BlockUpdates,
    ChunkData,
    ChunkUnloaded,
    SignEditorOpened,
    SpawnPoint,
    ViewCentre,
    WorldBorder,
)
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import GameVersion
from hodman_protocol.wire.codec import Fields
from hodman_protocol.wire.nbt import skip_nbt
from hodman_protocol.wire.palettes import SectionFormat, read_sections
from hodman_protocol.wire.primitives import check_length, read_bytes
from hodman_protocol.wire.varint import read_varint

_COLUMN = struct.Struct(">ii")
_FARTHEST_BORDER = 29_999_984
# With no light data a client shows full daylight.
_NO_LIGHT: Fields = {
    **dict.fromkeys(("skyLightMask", "blockLightMask", "emptySkyLightMask", "emptyBlockLightMask"), ()),
    "skyLight": (),
    "blockLight": (),
}

same_fields(TO_CLIENT, "acknowledge_player_digging", BlockAck, sequence="sequenceId")
same_fields(TO_CLIENT, "open_sign_entity", SignEditorOpened, position="location", front="isFrontText")


@cache
def section_format(version: GameVersion) -> SectionFormat:
    return SectionFormat(
        registry_for(version).state_count,
        counts_longs=version.protocol < V1_21_5,
        counts_fluids=version.protocol >= V26_1,
    )


def _skip_heightmaps(context: Context, payload: bytes, at: int) -> int:
    if context.protocol < V1_21_5:
        return skip_nbt(payload, at, named=context.has_named_nbt)
    count, at = read_varint(payload, at)
    if count > 16:
        raise ProtocolError(f"it claims {count} heightmaps")
    for _ in range(count):
        longs, at = read_varint(payload, at + 1)
        check_length(longs * 8, payload, at)
        at += longs * 8
    return at


@reads(TO_CLIENT, "map_chunk", ChunkData, ChunkUnloaded, raw=True)
def _read_chunk(context: Context, payload: bytes) -> ChunkData:
    # By hand, because heightmaps and light are most of the packet and nothing reads them.
    x, z = _COLUMN.unpack_from(payload)
    data, at = read_bytes(payload, _skip_heightmaps(context, payload, _COLUMN.size), [])
    sections = read_sections(data, context.dimension.height >> 4, section_format(context.version))
    rows = context.to_client.read_array("chunkBlockEntity", payload, at)[0] if payload[at] else ()
    entities = (
        _block_entity(context, BlockPos(x << 4 | row["x"], row["y"], z << 4 | row["z"]), row["type"], row)
        for row in rows
    )
    return ChunkData(ChunkPos(x, z), sections, tuple(entities))


@salvages("map_chunk")
def _forget_chunk(context: Context, payload: bytes) -> ChunkUnloaded:
    return ChunkUnloaded(ChunkPos(*_COLUMN.unpack_from(payload)))


@writes(TO_CLIENT, ChunkData)
def _write_chunk(context: Context, chunk: ChunkData) -> Packets:
    form, biome = section_format(context.version), context.synced.plain_biome
    fields = {
        "x": chunk.position.x,
        "z": chunk.position.z,
        "heightmaps": {},
        "chunkData": b"".join(section.encode(form, biome) for section in chunk.sections),
        "blockEntities": [
            {
                **entity.position._asdict(),
                "type": context.id_of("block_entity", entity.kind),
                "nbtData": entity.data,
            }
            for entity in chunk.block_entities
        ],
    }
    yield "map_chunk", fields | _NO_LIGHT


def _block_entity(context: Context, position: BlockPos, kind: int, fields: Fields) -> BlockEntity:
    data = fields["nbtData"]
    return BlockEntity(
        position, context.name_of("block_entity", kind), data if isinstance(data, dict) else {}
    )


@reads(TO_CLIENT, "tile_entity_data", BlockEntityUpdate)
def _read_block_entity(context: Context, fields: Fields) -> BlockEntityUpdate:
    return BlockEntityUpdate(_block_entity(context, fields["location"], fields["action"], fields))


@writes(TO_CLIENT, BlockEntityUpdate)
def _write_block_entity(context: Context, update: BlockEntityUpdate) -> Packets:
    entity = update.entity
    kind = context.id_of("block_entity", entity.kind)
    yield "tile_entity_data", {"location": entity.position, "action": kind, "nbtData": entity.data}


@reads(TO_CLIENT, "unload_chunk", ChunkUnloaded, vital=True)
def _read_unload(context: Context, fields: Fields) -> ChunkUnloaded:
    return ChunkUnloaded(ChunkPos(fields["chunkX"], fields["chunkZ"]))


@writes(TO_CLIENT, ChunkUnloaded)
def _write_unload(context: Context, message: ChunkUnloaded) -> Packets:
    yield "unload_chunk", {"chunkX": message.position.x, "chunkZ": message.position.z}


@reads(TO_CLIENT, "update_view_position", ViewCentre)
def _read_centre(context: Context, fields: Fields) -> ViewCentre:
    return ViewCentre(ChunkPos(fields["chunkX"], fields["chunkZ"]))


@writes(TO_CLIENT, ViewCentre)
def _write_centre(context: Context, message: ViewCentre) -> Packets:
    yield "update_view_position", {"chunkX": message.position.x, "chunkZ": message.position.z}


def _check_states(context: Context, lowest: int, highest: int) -> None:
    if lowest < 0 or highest >= context.registry.state_count:
        raise ProtocolError("it holds a block that this version of the game does not have")


@reads(TO_CLIENT, "block_change", BlockUpdates, ChunkUnloaded)
def _read_block(context: Context, fields: Fields) -> BlockUpdates:
    state = fields["type"]
    _check_states(context, state, state)
    return BlockUpdates(((fields["location"], state),))


@salvages("block_change")
def _forget_block(context: Context, payload: bytes) -> ChunkUnloaded:
    return ChunkUnloaded(context.to_client.read("position", payload)[0].chunk)


@reads(TO_CLIENT, "multi_block_change", BlockUpdates, ChunkUnloaded)
def _read_blocks(context: Context, fields: Fields) -> BlockUpdates | None:
    section, records = fields["chunkCoordinates"], fields["records"]
    if not records:
        return None
    _check_states(context, min(records) >> 12, max(records) >> 12)
    x, y, z = section["x"] << 4, section["y"] << 4, section["z"] << 4
    return BlockUpdates(
        tuple(
            [
                (BlockPos(x | cell >> 8 & 15, y | cell & 15, z | cell >> 4 & 15), cell >> 12)
                for cell in records
            ]
        )
    )


@salvages("multi_block_change")
def _forget_blocks(context: Context, payload: bytes) -> ChunkUnloaded:
    fields, _ = context.to_client.decode_through("multi_block_change", "chunkCoordinates", payload)
    return ChunkUnloaded(ChunkPos(fields["chunkCoordinates"]["x"], fields["chunkCoordinates"]["z"]))


@writes(TO_CLIENT, BlockUpdates)
def _write_blocks(context: Context, updates: BlockUpdates) -> Packets:
    if len(updates.changes) == 1:
        position, state = updates.changes[0]
        yield "block_change", {"location": position, "type": state}
        return
    sections = defaultdict(list)
    for (x, y, z), state in updates.changes:
        sections[x >> 4, y >> 4, z >> 4].append(int(state) << 12 | (x & 15) << 8 | (z & 15) << 4 | y & 15)
    for (x, y, z), records in sections.items():
        yield "multi_block_change", {"chunkCoordinates": {"x": x, "y": y, "z": z}, "records": records}


@reads(TO_CLIENT, "spawn_position", SpawnPoint)
def _read_spawn_point(context: Context, fields: Fields) -> SpawnPoint:
    return SpawnPoint(fields.get("globalPos", fields)["location"])


@writes(TO_CLIENT, SpawnPoint)
def _write_spawn_point(context: Context, spawn: SpawnPoint) -> Packets:
    place = {"dimensionName": qualified_name(context.dimension.name), "location": spawn.position}
    yield "spawn_position", {**place, "globalPos": place, **dict.fromkeys(("angle", "yaw", "pitch"), 0.0)}


def _border_units_a_tick(context: Context) -> int:
    """A border's move was timed in milliseconds before it was timed in ticks."""
    return 1 if context.protocol >= V1_21_11 else 50


@reads(TO_CLIENT, "initialize_world_border", WorldBorder)
@reads(TO_CLIENT, "world_border_center", WorldBorder)
@reads(TO_CLIENT, "world_border_size", WorldBorder)
@reads(TO_CLIENT, "world_border_lerp_size", WorldBorder)
def _read_border(context: Context, fields: Fields) -> WorldBorder:
    finite(*fields.values())
    centre = (fields["x"], fields["z"]) if "x" in fields else None
    if (ticks := fields.get("speed", 0) // _border_units_a_tick(context)) > 0:
        return WorldBorder(centre, fields["oldDiameter"], fields["newDiameter"], ticks)
    return WorldBorder(centre, fields.get("newDiameter", fields.get("diameter")))


@writes(TO_CLIENT, WorldBorder)
def _write_border(context: Context, border: WorldBorder) -> Packets:
    fields: Fields = {
        **dict(zip("xz", border.centre or (), strict=False)),
        **dict.fromkeys(("diameter", "oldDiameter"), border.diameter),
        "newDiameter": border.diameter if border.target is None else border.target,
        "speed": border.ticks * _border_units_a_tick(context),
        "portalTeleportBoundary": _FARTHEST_BORDER,
        "warningBlocks": 5,
        "warningTime": 15,
    }
    if border.centre is not None:
        yield "world_border_center" if border.diameter is None else "initialize_world_border", fields
    elif border.diameter is not None:
        yield "world_border_size" if border.target is None else "world_border_lerp_size", fields
