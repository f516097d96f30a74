"""Other players, mobs and dropped items."""

from hodman_protocol.adapters.base import (
    TO_CLIENT,
    Context,
    Packets,
    finite,
    point,
    reads,
    same_fields,
    writes,
)
from hodman_protocol.adapters.quirks import V1_20_2, V1_21_2, V1_21_9
from hodman_protocol.geometry import Face, Look, Vec3
from hodman_protocol.messages import (
    EntitiesRemoved,
    EntityHurt,
    EntityMoved,
    EntitySpawned,
    EntityStatus,
    EntityTeleported,
    EntityVelocity,
    ItemCollected,
    PlayerDied,
)
from hodman_protocol.registry import MONSTERS
from hodman_protocol.wire.codec import Fields

_HANGING = ("painting", "item_frame", "glow_item_frame")
_MOVE_UNITS = 4096
_VELOCITY_UNITS = 8000
_FASTEST = 3.9
_DEGREES = 360 / 256
_RELATIVE_POSITION = 7

same_fields(TO_CLIENT, "entity_status", EntityStatus, entity_id="entityId", status="entityStatus")
same_fields(
    TO_CLIENT,
    "collect",
    ItemCollected,
    entity_id="collectedEntityId",
    collector_id="collectorEntityId",
    count="pickupItemCount",
)


def _read_angles(fields: Fields) -> Look:
    return Look(fields["yaw"] * _DEGREES, fields["pitch"] * _DEGREES)


def byte_angle(degrees: float) -> int:
    return (round(degrees / _DEGREES) + 128) % 256 - 128


def _write_angles(look: Look) -> Fields:
    yaw, pitch = map(byte_angle, look)
    return {"yaw": yaw, "pitch": pitch, "headPitch": yaw}


def _write_velocity(context: Context, velocity: Vec3) -> Vec3 | Fields:
    if context.protocol >= V1_21_9:
        return velocity
    parts = velocity._asdict().items()
    return {axis: round(max(-_FASTEST, min(_FASTEST, part)) * _VELOCITY_UNITS) for axis, part in parts}


def _note_kind(context: Context, entity_id: int, name: str) -> None:
    kind = context.registry.entities.get(name)
    if kind and (kind.shaping_keys or name in _HANGING):
        context.shaped[entity_id] = kind
    else:
        context.shaped.pop(entity_id, None)
    # A shulker's lid has a message of its own, and a packet gives only one.
    if name in ("player", "sheep") or (name in MONSTERS and name != "shulker"):
        context.fighters[entity_id] = name
    else:
        context.fighters.pop(entity_id, None)


def _facing(look: Look) -> Face:
    return look.horizontal if abs(look.pitch) < 45 else Face.UP if look.pitch < 0 else Face.DOWN


def _forget(context: Context, removal: EntitiesRemoved) -> EntitiesRemoved:
    for entity_id in removal.entity_ids:
        context.shaped.pop(entity_id, None)
        context.fighters.pop(entity_id, None)
    return removal


@reads(TO_CLIENT, "spawn_entity", EntitySpawned)
def _read_spawn(context: Context, fields: Fields) -> EntitySpawned:
    try:
        kind = context.registry.entity_name(fields["type"])
    except KeyError:
        kind = f"unknown:{fields['type']}"
    _note_kind(context, fields["entityId"], kind)
    return EntitySpawned(fields["entityId"], fields["objectUUID"], kind, point(fields), _read_angles(fields))


@reads(TO_CLIENT, "named_entity_spawn", EntitySpawned)
def _read_player_spawn(context: Context, fields: Fields) -> EntitySpawned:
    _note_kind(context, fields["entityId"], "player")
    return EntitySpawned(
        fields["entityId"], fields["playerUUID"], "player", point(fields), _read_angles(fields)
    )


@writes(TO_CLIENT, EntitySpawned)
def _write_spawn(context: Context, spawn: EntitySpawned) -> Packets:
    _note_kind(context, spawn.entity_id, spawn.kind)
    fields = {
        "entityId": spawn.entity_id,
        **dict.fromkeys(("objectUUID", "playerUUID"), spawn.uuid),
        "type": context.registry.entities[spawn.kind].id,
        **spawn.position._asdict(),
        **_write_angles(spawn.look),
        "objectData": _facing(spawn.look) if spawn.kind in _HANGING else 0,
        "velocity": _write_velocity(context, Vec3(0.0, 0.0, 0.0)),
    }
    is_named = spawn.kind == "player" and context.protocol < V1_20_2
    yield "named_entity_spawn" if is_named else "spawn_entity", fields


@reads(TO_CLIENT, "rel_entity_move", EntityMoved)
@reads(TO_CLIENT, "entity_move_look", EntityMoved)
@reads(TO_CLIENT, "entity_look", EntityMoved)
def _read_move(context: Context, fields: Fields) -> EntityMoved:
    delta = None
    if "dX" in fields:
        delta = Vec3(fields["dX"] / _MOVE_UNITS, fields["dY"] / _MOVE_UNITS, fields["dZ"] / _MOVE_UNITS)
    look = _read_angles(fields) if "yaw" in fields else None
    return EntityMoved(fields["entityId"], delta, look, fields["onGround"])


@writes(TO_CLIENT, EntityMoved)
def _write_move(context: Context, move: EntityMoved) -> Packets:
    fields: Fields = {"entityId": move.entity_id, "onGround": move.on_ground}
    fields["dX"], fields["dY"], fields["dZ"] = (round(part * _MOVE_UNITS) for part in move.delta or (0, 0, 0))
    if move.look is None:
        yield "rel_entity_move", fields
    else:
        yield "entity_look" if move.delta is None else "entity_move_look", fields | _write_angles(move.look)
        yield from _turn_head(move.entity_id, move.look)


def _turn_head(entity_id: int, look: Look) -> Packets:
    yield "entity_head_rotation", {"entityId": entity_id, "headYaw": byte_angle(look.yaw)}


@reads(TO_CLIENT, "entity_teleport", EntityTeleported, EntityMoved)
@reads(TO_CLIENT, "sync_entity_position", EntityTeleported)
def _read_teleport(context: Context, fields: Fields) -> EntityTeleported | EntityMoved | None:
    relative = fields.get("flags", 0) & _RELATIVE_POSITION
    if relative == _RELATIVE_POSITION:
        return EntityMoved(fields["entityId"], point(fields), None, fields["onGround"])
    if relative:
        # No message mixes the two. The server soon sends the absolute position anyway.
        return None
    look = Look(*finite(fields["yaw"], fields["pitch"])) if "dx" in fields else _read_angles(fields)
    return EntityTeleported(fields["entityId"], point(fields), look, fields["onGround"])


@writes(TO_CLIENT, EntityTeleported)
def _write_teleport(context: Context, jump: EntityTeleported) -> Packets:
    fields = {"entityId": jump.entity_id, **jump.position._asdict(), "onGround": jump.on_ground}
    if context.protocol >= V1_21_2:
        yield "sync_entity_position", {**fields, "dx": 0.0, "dy": 0.0, "dz": 0.0, **jump.look._asdict()}
    else:
        yield "entity_teleport", fields | _write_angles(jump.look)
    yield from _turn_head(jump.entity_id, jump.look)


@reads(TO_CLIENT, "entity_velocity", EntityVelocity)
def _read_velocity(context: Context, fields: Fields) -> EntityVelocity:
    velocity = fields["velocity"]
    if context.protocol < V1_21_9:
        velocity = Vec3(*(velocity[axis] / _VELOCITY_UNITS for axis in "xyz"))
    return EntityVelocity(fields["entityId"], velocity)


@writes(TO_CLIENT, EntityVelocity)
def _write_push(context: Context, push: EntityVelocity) -> Packets:
    yield "entity_velocity", {"entityId": push.entity_id, "velocity": _write_velocity(context, push.velocity)}


@reads(TO_CLIENT, "damage_event", EntityHurt)
def _read_hurt(context: Context, fields: Fields) -> EntityHurt:
    return EntityHurt(fields["entityId"], fields["sourceCauseId"] - 1 if fields["sourceCauseId"] else None)


@writes(TO_CLIENT, EntityHurt)
def _write_hurt(context: Context, hurt: EntityHurt) -> Packets:
    source = 0 if hurt.attacker_id is None else hurt.attacker_id + 1
    fields = {"sourceTypeId": 0, "sourceCauseId": source, "sourceDirectId": source, "sourcePosition": None}
    yield "damage_event", {"entityId": hurt.entity_id, **fields}


@reads(TO_CLIENT, "entity_destroy", EntitiesRemoved)
def _read_removal(context: Context, fields: Fields) -> EntitiesRemoved:
    return _forget(context, EntitiesRemoved(tuple(fields["entityIds"])))


@writes(TO_CLIENT, EntitiesRemoved)
def _write_removal(context: Context, removal: EntitiesRemoved) -> Packets:
    yield "entity_destroy", {"entityIds": _forget(context, removal).entity_ids}


@reads(TO_CLIENT, "death_combat_event", PlayerDied)
def _read_death(context: Context, fields: Fields) -> PlayerDied:
    return PlayerDied(fields["playerId"], context.read_text(fields["message"]))


@writes(TO_CLIENT, PlayerDied)
def _write_death(context: Context, death: PlayerDied) -> Packets:
    yield "death_combat_event", {"playerId": death.entity_id, "message": context.write_text(death.message)}
