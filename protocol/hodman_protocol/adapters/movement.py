"""Teleports, moves and keys."""

import math
from dataclasses import replace
from functools import cache

from hodman_protocol.adapters.base import TO_CLIENT, TO_SERVER, Context, Packets, finite, point, reads, writes
from hodman_protocol.adapters.quirks import V1_21_2, V1_21_6
from hodman_protocol.geometry import Look, Vec3
from hodman_protocol.messages import (
    ConfirmTeleport,
    Explosion,
    Input,
    LeaveBed,
    Move,
    Relative,
    SetFlying,
    Teleport,
)
from hodman_protocol.wire.codec import Fields

_STILL = Vec3(0.0, 0.0, 0.0)
_FLYING = 2
# In the order of their bits.
_KEYS = ("forward", "back", "left", "right", "jump", "sneak", "sprint")
# The entity action that presses or releases a key.
_OLD_KEY_ACTIONS = {("sneak", True): 0, ("sneak", False): 1, ("sprint", True): 3, ("sprint", False): 4}
_NEW_KEY_ACTIONS = {("sprint", True): 1, ("sprint", False): 2}
_MOVE_PACKETS = ("flying", "position", "look", "position_look")


@reads(TO_CLIENT, "position", Teleport, vital=True)
def _read_teleport(context: Context, fields: Fields) -> Teleport:
    velocity = Vec3(fields.get("dx", 0.0), fields.get("dy", 0.0), fields.get("dz", 0.0))
    # flying-squid leaves it unset, which its library writes as NaN.
    if not math.isfinite(sum(velocity)):
        velocity = _STILL
    flags = fields["flags"] & 511
    if context.protocol < V1_21_2:
        # These versions keep the velocity along each axis that is relative.
        flags = flags & 31 | (flags & 7) << 5
    look = Look(*finite(fields["yaw"], fields["pitch"]))
    return Teleport(fields["teleportId"], point(fields), look, Relative(flags), velocity)


@writes(TO_CLIENT, Teleport)
def _write_teleport(context: Context, teleport: Teleport) -> Packets:
    dx, dy, dz = teleport.velocity
    flags = teleport.relative & (511 if context.protocol >= V1_21_2 else 31)
    fields = {"teleportId": teleport.teleport_id, "dx": dx, "dy": dy, "dz": dz, "flags": flags}
    yield "position", fields | teleport.position._asdict() | teleport.look._asdict()


@reads(TO_CLIENT, "explosion", Explosion, raw=True)
def _read_explosion(context: Context, payload: bytes) -> Explosion:
    if context.protocol >= V1_21_2:
        fields, _ = context.to_client.decode_through("explosion", "playerKnockback", payload)
        push = fields["playerKnockback"]
        return Explosion(point(push) if push else None, point(fields.get("center", fields)))
    fields, _ = context.to_client.decode_through("explosion", "playerMotionZ", payload)
    push = finite(*(fields[f"playerMotion{axis}"] for axis in "XYZ"))
    return Explosion(Vec3(*push) if any(push) else None, point(fields))


@writes(TO_CLIENT, Explosion)
def _write_explosion(context: Context, explosion: Explosion) -> Packets:
    push = explosion.knockback
    particle = {"type": context.id_of("particle", "explosion"), "data": None}
    sound = {"soundName": "minecraft:entity.generic.explode", "fixedRange": None}
    fields = {
        **explosion.centre._asdict(),
        "center": explosion.centre._asdict(),
        "radius": 0.0,
        "blockCount": 0,
        "affectedBlockOffsets": [],
        **{f"playerMotion{axis}": part for axis, part in zip("XYZ", push or _STILL, strict=True)},
        "playerKnockback": push._asdict() if push else None,
        "block_interaction_type": 0,
        "small_explosion_particle": particle,
        "large_explosion_particle": particle,
        "explosionParticle": particle,
        "sound": {"inline": sound, **sound},
        "blockParticles": [],
    }
    yield "explosion", fields


@reads(TO_SERVER, "teleport_confirm", ConfirmTeleport)
def _read_confirm(context: Context, fields: Fields) -> ConfirmTeleport:
    return ConfirmTeleport(fields["teleportId"])


@writes(TO_SERVER, ConfirmTeleport)
def _write_confirm(context: Context, confirm: ConfirmTeleport) -> Packets:
    yield "teleport_confirm", {"teleportId": confirm.teleport_id}
    if confirm.position is not None:
        yield from _write_move(context, Move(confirm.position, confirm.look, on_ground=False))


@reads(TO_SERVER, "flying", Move)
@reads(TO_SERVER, "position", Move)
@reads(TO_SERVER, "look", Move)
@reads(TO_SERVER, "position_look", Move)
def _read_move(context: Context, fields: Fields) -> Move:
    flags = fields["flags"] if context.protocol >= V1_21_2 else fields["onGround"]
    return Move(
        Vec3(fields["x"], fields["y"], fields["z"]) if "x" in fields else None,
        Look(fields["yaw"], fields["pitch"]) if "yaw" in fields else None,
        bool(flags & 1),
        bool(flags & 2),
    )


@writes(TO_SERVER, Move)
def _write_move(context: Context, move: Move) -> Packets:
    flags = (1 if move.on_ground else 0) | (2 if move.against_wall else 0)
    fields: Fields = {"onGround": move.on_ground, "flags": flags}
    shape = 0
    if move.position is not None:
        fields["x"], fields["y"], fields["z"] = move.position
        shape = 1
    if move.look is not None:
        fields["yaw"], fields["pitch"] = context.look = move.look
        shape |= 2
    yield _MOVE_PACKETS[shape], fields


def _key_actions(context: Context) -> dict[tuple[str, bool], int]:
    return _NEW_KEY_ACTIONS if context.protocol >= V1_21_6 else _OLD_KEY_ACTIONS


def _leaving_bed(context: Context) -> int:
    return 0 if context.protocol >= V1_21_6 else 2


@cache
def _keys_of(bits: int) -> Input:
    return Input(*(bool(bits >> index & 1) for index in range(len(_KEYS))))


def _changed(context: Context, keys: Input) -> Input | None:
    before, context.keys = context.keys, keys
    return keys if keys != before else None


@reads(TO_SERVER, "player_input", Input)
def _read_keys(context: Context, fields: Fields) -> Input | None:
    # As on a vanilla server, the bits for keys that have an entity action do nothing.
    bits = fields["inputs"] & 31 | context.keys.sprint << 6
    bits |= fields["inputs"] & 32 if context.protocol >= V1_21_6 else context.keys.sneak << 5
    return _changed(context, _keys_of(bits))


@reads(TO_SERVER, "entity_action", Input, LeaveBed)
def _read_key_action(context: Context, fields: Fields) -> Input | LeaveBed | None:
    if fields["actionId"] == _leaving_bed(context):
        return LeaveBed()
    for (key, down), action in _key_actions(context).items():
        if action == fields["actionId"]:
            return _changed(context, replace(context.keys, **{key: down}))
    return None


@writes(TO_SERVER, Input)
def _write_keys(context: Context, keys: Input) -> Packets:
    before, context.keys = context.keys, keys
    doubtful, context.doubtful_keys = context.doubtful_keys, _keys_of(0)
    if context.protocol >= V1_21_2:
        yield "player_input", {"inputs": sum(1 << bit for bit, key in enumerate(_KEYS) if getattr(keys, key))}
    for (key, down), action in _key_actions(context).items():
        if getattr(keys, key) == down and (getattr(before, key) != down or getattr(doubtful, key)):
            yield "entity_action", {"entityId": context.entity_id, "actionId": action, "jumpBoost": 0}


@writes(TO_SERVER, LeaveBed)
def _write_leaving_bed(context: Context, message: LeaveBed) -> Packets:
    yield "entity_action", {"entityId": context.entity_id, "actionId": _leaving_bed(context), "jumpBoost": 0}


@reads(TO_SERVER, "abilities", SetFlying)
def _read_flying(context: Context, fields: Fields) -> SetFlying:
    return SetFlying(bool(fields["flags"] & _FLYING))


@writes(TO_SERVER, SetFlying)
def _write_flying(context: Context, message: SetFlying) -> Packets:
    yield "abilities", {"flags": _FLYING if message.flying else 0}
