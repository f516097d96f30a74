"""Entering and leaving a world, and the player's own condition."""

import math
from typing import Any
from uuid import NAMESPACE_OID, UUID, uuid5

from hodman_protocol.adapters.base import (
    TO_CLIENT,
    TO_SERVER,
    Context,
    Packets,
    finite,
    reads,
    same_fields,
    writes,
)
from hodman_protocol.adapters.quirks import V1_20_2, V1_20_5, V1_21, V1_21_2
from hodman_protocol.blocks import qualified_name, short_name
from hodman_protocol.messages import (
    Abilities,
    Attribute,
    AttributeModifier,
    Attributes,
    Dimension,
    EffectAdded,
    EffectRemoved,
    Experience,
    GameEvent,
    GameMode,
    GameModeChanged,
    Health,
    Input,
    JoinGame,
    PlayerEntry,
    PlayerLoaded,
    PlayersRemoved,
    PlayersUpdated,
    RequestRespawn,
    Respawn,
    TickEnd,
    WorldTime,
)
from hodman_protocol.wire.codec import Fields

_CHANGE_GAME_MODE = 3
_ADD_PLAYER, _UPDATE_GAME_MODE, _UPDATE_LISTED = 1, 4, 8
_SHOW_PARTICLES_AND_ICON = 6
_OLD_ATTRIBUTES = frozenset(
    {
        *("armor", "armor_toughness", "attack_damage", "attack_knockback", "attack_speed", "flying_speed"),
        *("follow_range", "knockback_resistance", "luck", "max_health", "movement_speed"),
    }
)
# Modifiers had UUIDs before they had names. Physics has to know this one.
_SPRINTING = UUID("662a6b8d-da3e-4c1c-8813-96ea6097278d")

same_fields(TO_CLIENT, "experience", Experience, bar="experienceBar", level="level", total="totalExperience")
same_fields(TO_SERVER, "player_loaded", PlayerLoaded)
same_fields(TO_SERVER, "tick_end", TickEnd)


def _game_mode(number: float) -> GameMode:
    return GameMode(int(number)) if 0 <= number <= 3 else GameMode.SURVIVAL


def _read_world(context: Context, fields: Fields) -> tuple[Dimension, GameMode]:
    world = fields.get("worldState", fields)
    kind = world["worldType"] if "worldType" in world else world["dimension"]
    name = short_name(world["worldName"] if "worldName" in world else world["name"])
    context.dimension = context.synced.dimension(kind, name, world["hashedSeed"])
    # The server may make a new player, who holds no keys.
    context.keys = Input()
    return context.dimension, _game_mode(world["gameMode"] if "gameMode" in world else world["gamemode"])


def _write_world(context: Context, dimension: Dimension, game_mode: GameMode) -> Fields:
    kind = context.synced.dimension_id(dimension)
    context.dimension, context.keys, context.clock = dimension, Input(), None
    world = {
        "dimension": kind if context.protocol >= V1_20_5 else qualified_name(dimension.kind),
        "worldType": qualified_name(dimension.kind),
        **dict.fromkeys(("name", "worldName"), qualified_name(dimension.name)),
        "hashedSeed": dimension.hashed_seed,
        **dict.fromkeys(("gameMode", "gamemode"), game_mode),
        "previousGameMode": -1,
        "previousGamemode": 255,
        "isDebug": False,
        "isFlat": True,
        "death": None,
        "portalCooldown": 0,
        "seaLevel": 63,
    }
    return {**world, "worldState": world}


@reads(TO_CLIENT, "login", JoinGame, vital=True)
def _read_join(context: Context, fields: Fields) -> JoinGame:
    context.shaped.clear()
    context.fighters.clear()
    if "dimensionCodec" in fields:
        context.synced.read_all(fields["dimensionCodec"])
    context.entity_id = fields["entityId"]
    dimension, game_mode = _read_world(context, fields)
    secure = fields.get("enforcesSecureChat", False)
    return JoinGame(
        context.entity_id, dimension, game_mode, fields["viewDistance"], fields["isHardcore"], secure
    )


@writes(TO_CLIENT, JoinGame)
def _write_join(context: Context, join: JoinGame) -> Packets:
    context.entity_id, context.chat_count = join.entity_id, 0
    fields = {
        **_write_world(context, join.dimension, join.game_mode),
        "entityId": join.entity_id,
        "isHardcore": join.hardcore,
        "worldNames": [qualified_name(join.dimension.name)],
        "dimensionCodec": context.synced.as_one_tag() if context.protocol < V1_20_2 else None,
        "maxPlayers": 20,
        "viewDistance": join.view_distance,
        "simulationDistance": join.view_distance,
        "reducedDebugInfo": False,
        "enableRespawnScreen": True,
        "doLimitedCrafting": False,
        "onlineMode": context.online_mode,
        "enforcesSecureChat": join.enforces_secure_chat,
    }
    yield "login", fields


@reads(TO_CLIENT, "respawn", Respawn, vital=True)
def _read_respawn(context: Context, fields: Fields) -> Respawn:
    if context.keys != Input():
        context.doubtful_keys = context.keys
    left = context.dimension
    respawn = Respawn(*_read_world(context, fields))
    if respawn.dimension != left:
        context.shaped.clear()
        context.fighters.clear()
    return respawn


@writes(TO_CLIENT, Respawn)
def _write_respawn(context: Context, respawn: Respawn) -> Packets:
    yield "respawn", {**_write_world(context, respawn.dimension, respawn.game_mode), "copyMetadata": 0}


@reads(TO_CLIENT, "game_state_change", GameModeChanged, GameEvent)
def _read_event(context: Context, fields: Fields) -> GameModeChanged | GameEvent:
    event, value = fields["reason"], fields["gameMode"]
    return GameModeChanged(_game_mode(value)) if event == _CHANGE_GAME_MODE else GameEvent(event, value)


@writes(TO_CLIENT, GameModeChanged)
def _write_game_mode(context: Context, change: GameModeChanged) -> Packets:
    yield "game_state_change", {"reason": _CHANGE_GAME_MODE, "gameMode": change.game_mode}


@writes(TO_CLIENT, GameEvent)
def _write_event(context: Context, event: GameEvent) -> Packets:
    codec = context.to_client
    known = codec.schema.mapping(codec.field_type("game_state_change", "reason"))
    if known is None or event.event in known:
        yield "game_state_change", {"reason": event.event, "gameMode": event.value}


@reads(TO_CLIENT, "abilities", Abilities)
def _read_abilities(context: Context, fields: Fields) -> Abilities:
    invulnerable, flying, may_fly, instant = (bool(fields["flags"] >> bit & 1) for bit in range(4))
    return Abilities(
        invulnerable, flying, may_fly, instant, *finite(fields["flyingSpeed"], fields["walkingSpeed"])
    )


@writes(TO_CLIENT, Abilities)
def _write_abilities(context: Context, can: Abilities) -> Packets:
    flags = can.invulnerable | can.flying << 1 | can.may_fly << 2 | can.instant_build << 3
    yield "abilities", {"flags": flags, "flyingSpeed": can.flying_speed, "walkingSpeed": can.walking_speed}


@reads(TO_CLIENT, "update_health", Health)
def _read_health(context: Context, fields: Fields) -> Health:
    # flying-squid leaves the saturation unset, which its library writes as NaN.
    saturation = fields["foodSaturation"] if math.isfinite(fields["foodSaturation"]) else 0.0
    return Health(finite(fields["health"])[0], fields["food"], saturation)


@writes(TO_CLIENT, Health)
def _write_health(context: Context, body: Health) -> Packets:
    yield "update_health", {"health": body.health, "food": body.food, "foodSaturation": body.saturation}


def _time_at(clock: WorldTime, age: int) -> WorldTime:
    return WorldTime(age, clock.time_of_day + math.floor((age - clock.age) * clock.rate), clock.rate)


@reads(TO_CLIENT, "update_time", WorldTime)
def _read_time(context: Context, fields: Fields) -> WorldTime:
    age = fields["age"]
    if "time" in fields:
        # Before there was a flag, a negative time meant that the sun stands still.
        return WorldTime(age, abs(fields["time"]), float(fields.get("tickDayTime", fields["time"] >= 0)))
    for clock in fields["clockUpdates"]:
        if clock["id"] == context.synced.overworld_clock:
            context.clock = WorldTime(age, clock["totalTicks"], *finite(clock["rate"]))
    return _time_at(context.clock or WorldTime(age, 0), age)


@writes(TO_CLIENT, WorldTime)
def _write_time(context: Context, time: WorldTime) -> Packets:
    clocks = []
    if context.clock is None or _time_at(context.clock, time.age) != time:
        context.clock = time
        which = context.synced.overworld_clock
        clocks.append({"id": which, "totalTicks": time.time_of_day, "partialTick": 0, "rate": time.rate})
    signed = time.time_of_day if time.rate or context.protocol >= V1_21_2 else -time.time_of_day or -1
    yield (
        "update_time",
        {"age": time.age, "time": signed, "tickDayTime": time.rate > 0, "clockUpdates": clocks},
    )


@reads(TO_CLIENT, "player_info", PlayersUpdated)
def _read_players(context: Context, fields: Fields) -> PlayersUpdated:
    entries = (
        PlayerEntry(
            row["uuid"],
            row["player"] and row["player"]["name"],
            None if row["gamemode"] is None else _game_mode(row["gamemode"]),
            # The game lists nobody until it is told to.
            None if row["listed"] is None and not row["player"] else bool(row["listed"]),
        )
        for row in fields["data"]
    )
    return PlayersUpdated(tuple(entries))


@writes(TO_CLIENT, PlayersUpdated)
def _write_players(context: Context, update: PlayersUpdated) -> Packets:
    # One packet says the same things about each of its players.
    groups: dict[int, list[Fields]] = {}
    for entry in update.entries:
        action = 0 if entry.name is None else _ADD_PLAYER | _UPDATE_LISTED
        action |= 0 if entry.game_mode is None else _UPDATE_GAME_MODE
        action |= 0 if entry.listed is None else _UPDATE_LISTED
        listed = int(entry.listed is not False)
        profile: Fields = {"name": entry.name, "properties": []}
        row = {"uuid": entry.uuid, "player": profile, "gamemode": entry.game_mode, "listed": listed}
        groups.setdefault(action, []).append(row)
    for action, rows in groups.items():
        yield "player_info", {"action": action, "data": rows}


@reads(TO_CLIENT, "player_remove", PlayersRemoved)
def _read_players_removed(context: Context, fields: Fields) -> PlayersRemoved:
    return PlayersRemoved(tuple(fields["players"]))


@writes(TO_CLIENT, PlayersRemoved)
def _write_players_removed(context: Context, removal: PlayersRemoved) -> Packets:
    yield "player_remove", {"players": removal.uuids}


def _read_modifier(row: Fields) -> AttributeModifier:
    name = "sprinting" if row["uuid"] == _SPRINTING else short_name(str(row["uuid"]))
    return AttributeModifier(name, finite(row["amount"])[0], row["operation"])


def _write_modifier(context: Context, modifier: AttributeModifier) -> Fields:
    key: Any = qualified_name(modifier.name)
    if context.protocol < V1_21:
        try:
            key = _SPRINTING if modifier.name == "sprinting" else UUID(modifier.name)
        except ValueError:
            key = uuid5(NAMESPACE_OID, modifier.name)
    return {"uuid": key, "amount": modifier.amount, "operation": modifier.operation}


@reads(TO_CLIENT, "entity_update_attributes", Attributes)
def _read_attributes(context: Context, fields: Fields) -> Attributes:
    attributes = {}
    for row in fields["properties"]:
        name = short_name(row["name"]) if "name" in row else context.name_of("attribute", row["key"])
        modifiers = tuple(map(_read_modifier, row["modifiers"]))
        attributes[name.rpartition(".")[2]] = Attribute(finite(row["value"])[0], modifiers)
    return Attributes(fields["entityId"], attributes)


@writes(TO_CLIENT, Attributes)
def _write_attributes(context: Context, update: Attributes) -> Packets:
    numbered = context.protocol >= V1_20_5
    rows = [
        {
            "name": f"minecraft:generic.{name}",
            "key": numbered and context.id_of("attribute", name),
            "value": attribute.base,
            "modifiers": [_write_modifier(context, modifier) for modifier in attribute.modifiers],
        }
        for name, attribute in update.attributes.items()
        if name in (context.registry.names("attribute") if numbered else _OLD_ATTRIBUTES)
    ]
    yield "entity_update_attributes", {"entityId": update.entity_id, "properties": rows}


@reads(TO_CLIENT, "entity_effect", EffectAdded)
def _read_effect(context: Context, fields: Fields) -> EffectAdded:
    effect = context.name_of("effect", fields["effectId"])
    return EffectAdded(fields["entityId"], effect, fields["amplifier"], fields["duration"])


@writes(TO_CLIENT, EffectAdded)
def _write_effect(context: Context, effect: EffectAdded) -> Packets:
    fields = {
        "entityId": effect.entity_id,
        "effectId": context.id_of("effect", effect.effect),
        "amplifier": effect.amplifier,
        "duration": effect.ticks,
        **dict.fromkeys(("hideParticles", "flags"), _SHOW_PARTICLES_AND_ICON),
        "factorCodec": None,
    }
    yield "entity_effect", fields


@reads(TO_CLIENT, "remove_entity_effect", EffectRemoved)
def _read_effect_removed(context: Context, fields: Fields) -> EffectRemoved:
    return EffectRemoved(fields["entityId"], context.name_of("effect", fields["effectId"]))


@writes(TO_CLIENT, EffectRemoved)
def _write_effect_removed(context: Context, effect: EffectRemoved) -> Packets:
    effect_id = context.id_of("effect", effect.effect)
    yield "remove_entity_effect", {"entityId": effect.entity_id, "effectId": effect_id}


@reads(TO_SERVER, "client_command", RequestRespawn)
def _read_client_command(context: Context, fields: Fields) -> RequestRespawn | None:
    return RequestRespawn() if fields["actionId"] == 0 else None


@writes(TO_SERVER, RequestRespawn)
def _write_respawn_request(context: Context, request: RequestRespawn) -> Packets:
    yield "client_command", {"actionId": 0}
