"""What the player's hands do."""

from hodman_protocol.adapters.base import TO_SERVER, Context, Packets, point, reads, writes
from hodman_protocol.geometry import FACES, Face, Look, Vec3
from hodman_protocol.messages import (
    Action,
    Attack,
    Hand,
    PlayerAction,
    Swing,
    UpdateSign,
    UseEntity,
    UseItem,
    UseItemOn,
)
from hodman_protocol.wire.codec import Fields

_ACTIONS = dict(enumerate(Action))
_ACTION_IDS = {action: number for number, action in _ACTIONS.items()}
_HANDS = dict(enumerate(Hand))
_USE, _ATTACK, _USE_AT = range(3)
_LINES = ("text1", "text2", "text3", "text4")


@reads(TO_SERVER, "block_place", UseItemOn)
def _read_use_item_on(context: Context, fields: Fields) -> UseItemOn:
    return UseItemOn(
        fields["location"],
        Face(fields["direction"]),
        Vec3(fields["cursorX"], fields["cursorY"], fields["cursorZ"]),
        fields["sequence"],
        _HANDS[fields["hand"]],
        fields["insideBlock"],
    )


@writes(TO_SERVER, UseItemOn)
def _write_use_item_on(context: Context, click: UseItemOn) -> Packets:
    x, y, z = click.cursor
    fields = {
        "hand": click.hand,
        "location": click.position,
        "direction": click.face,
        "cursorX": x,
        "cursorY": y,
        "cursorZ": z,
        "insideBlock": click.inside,
        "worldBorderHit": False,
        "sequence": click.sequence,
    }
    yield "block_place", fields


@reads(TO_SERVER, "use_item", UseItem)
def _read_use_item(context: Context, fields: Fields) -> UseItem:
    rotation = fields.get("rotation")
    look = Look(rotation["x"], rotation["y"]) if rotation else None
    return UseItem(fields["sequence"], look, _HANDS[fields["hand"]])


@writes(TO_SERVER, UseItem)
def _write_use_item(context: Context, use: UseItem) -> Packets:
    yaw, pitch = use.look or context.look
    yield "use_item", {"hand": use.hand, "sequence": use.sequence, "rotation": {"x": yaw, "y": pitch}}


@reads(TO_SERVER, "block_dig", PlayerAction)
def _read_action(context: Context, fields: Fields) -> PlayerAction | None:
    action = _ACTIONS.get(fields["status"])
    if action is None:
        return None
    return PlayerAction(action, fields["location"], FACES[fields["face"] % 6], fields["sequence"])


@writes(TO_SERVER, PlayerAction)
def _write_action(context: Context, act: PlayerAction) -> Packets:
    status = _ACTION_IDS[act.action]
    yield (
        "block_dig",
        {"status": status, "location": act.position, "face": act.face, "sequence": act.sequence},
    )


@reads(TO_SERVER, "attack", Attack)
def _read_attack(context: Context, fields: Fields) -> Attack:
    return Attack(fields["entityId"])


@writes(TO_SERVER, Attack)
def _write_attack(context: Context, attack: Attack) -> Packets:
    if "attack" in context.to_server.prefixes:
        yield "attack", {"entityId": attack.entity_id}
    else:
        yield "use_entity", {"target": attack.entity_id, "mouse": _ATTACK, "sneaking": attack.sneaking}


@reads(TO_SERVER, "use_entity", Attack, UseEntity)
def _read_use_entity(context: Context, fields: Fields) -> Attack | UseEntity | None:
    target, sneaking = fields["target"], fields["sneaking"]
    if "location" in fields:
        return UseEntity(target, fields["location"], sneaking, _HANDS[fields["hand"]])
    if fields["mouse"] == _USE_AT:
        return UseEntity(target, point(fields), sneaking, _HANDS[fields["hand"]])
    return Attack(target, sneaking) if fields["mouse"] == _ATTACK else None


@writes(TO_SERVER, UseEntity)
def _write_use_entity(context: Context, use: UseEntity) -> Packets:
    fields = {"target": use.entity_id, "sneaking": use.sneaking}
    if "attack" in context.to_server.prefixes:
        yield "use_entity", {**fields, "hand": use.hand, "location": use.point}
    else:
        # Armour stands answer to the first of these, and everything else to the second.
        yield "use_entity", {**fields, "mouse": _USE_AT, "hand": use.hand, **use.point._asdict()}
        yield "use_entity", {**fields, "mouse": _USE, "hand": use.hand}


@reads(TO_SERVER, "arm_animation", Swing)
def _read_swing(context: Context, fields: Fields) -> Swing:
    return Swing(_HANDS[fields["hand"]])


@writes(TO_SERVER, Swing)
def _write_swing(context: Context, swing: Swing) -> Packets:
    yield "arm_animation", {"hand": swing.hand}


@reads(TO_SERVER, "update_sign", UpdateSign)
def _read_sign(context: Context, fields: Fields) -> UpdateSign:
    return UpdateSign(fields["location"], tuple(fields[line] for line in _LINES), fields["isFrontText"])


@writes(TO_SERVER, UpdateSign)
def _write_sign(context: Context, sign: UpdateSign) -> Packets:
    lines = dict(zip(_LINES, (*sign.lines, "", "", "", ""), strict=False))
    yield "update_sign", {"location": sign.position, "isFrontText": sign.front, **lines}
