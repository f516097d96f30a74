"""Beds, and the night that passes when everyone is in one."""

from hodman_features.practice.rules import chat, explosions, light
from hodman_features.practice.rules.blocks import breaking
from hodman_features.practice.state.game import Game, PlayerState
from hodman_features.practice.state.kinds import Kind, facing, flag, is_set, kind_of
from hodman_features.practice.state.level import Entity, Level
from hodman_features.practice.state.mobs import Mob
from hodman_features.practice.state.shapes import body, obstacles
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face, Vec3
from hodman_protocol.messages import GameMode, SystemChat
from hodman_protocol.registry import Trait

_TICKS_TO_SKIP, _BLAST_POWER = 100, 5.0
# The game does not class these as monsters, or excuses them while they are calm.
_LET_SLEEP = ("phantom", "slime", "magma_cube", "ghast", "hoglin", "zombified_piglin")


def use_bed(player: PlayerState, clicked: BlockPos) -> None:
    level, state = player.level, player.world.block_at(clicked)
    head = clicked if state["part"] == "head" else clicked.step(facing(state))
    if kind_of(player.world.block_at(head).name) is not Kind.BED or player.vitals.bed:
        return
    if not light.has_sky(player.world):
        breaking.destroy(level, head, drops=False)
        explosions.explode(level, head.centre, _BLAST_POWER)
    elif is_set(state, "occupied") and (villager := _villager_in(level, head)):
        _occupy(level, head, False)
        villager.move(beside(level, head) or villager.position)
    elif why := _why_not(player, head):
        player.note("no sleep", head, reason=why)
        player.send(SystemChat(chat.translated(f"block.minecraft.bed.{why}"), action_bar=True))
    else:
        _occupy(level, head, True)
        player.teleport(head.floor_centre.offset(0, 0.6875, 0))
        lie_down(player, head)


def _villager_in(level: Level, head: BlockPos) -> Entity | None:
    villagers = (each for each in level.entities.values() if each.kind == "villager")
    return next((each for each in villagers if each.position.block == head), None)


def lie_down(player: PlayerState, head: BlockPos) -> None:
    player.vitals.bed, player.vitals.rested_at = (head, player.game.ticks), player.game.ticks
    player.note("sleep", head)
    player.level.unsent_entities[player] = None
    _announce(player.game)


def get_up(player: PlayerState) -> None:
    if player.vitals.bed is None:
        return
    head, player.vitals.bed = player.vitals.bed[0], None
    player.note("wake", head)
    _occupy(player.level, head, False)
    player.teleport(beside(player.level, head) or player.position)
    if light.is_night(player.game.time_of_day):
        _announce(player.game)


def beside(level: Level, head: BlockPos) -> Vec3 | None:
    """Where one gets out of this bed, or respawns by it. None if it is gone."""
    world, state = level.world, level.world.block_at(head)
    if kind_of(state.name) is not Kind.BED:
        return None
    for half in (head, head.step(facing(state).opposite)):
        for cell in map(half.step, HORIZONTAL_FACES):
            if world.offers(cell, Face.DOWN) and not obstacles(world, body(cell.floor_centre, 0.6, 1.8)):
                return cell.floor_centre
    return head.step(Face.UP).floor_centre


def tick(game: Game) -> None:
    if game.is_sun_moving:
        game.time_of_day += 1
    if not (sleepers := [(player, player.vitals.bed) for player in game.online if player.vitals.bed]):
        return
    is_over = sum(game.ticks - since >= _TICKS_TO_SKIP for _, (_, since) in sleepers) >= _needed(game)
    if is_over and game.is_sun_moving:
        game.time_of_day += -game.time_of_day % light.DAY_TICKS
        game.log.add("night skipped")
        game.broadcast(game.time)
    for player, (head, since) in sleepers:
        has_lost_bed = player.session and kind_of(player.world.block_at(head).name) is not Kind.BED
        is_hurt = player.vitals.last_hurt[0] > since
        if is_over or is_hurt or has_lost_bed or not light.is_night(game.time_of_day):
            get_up(player)


def _needed(game: Game) -> int:
    """A visitor counts only while in bed, so that one who stands by keeps nobody awake."""
    counted = [
        player
        for player in game.online
        if (player.session or player.vitals.bed) and player.game_mode is not GameMode.SPECTATOR
        if light.has_sky(player.world)
    ]
    return max(1, -(-len(counted) * game.rules.sleeping_percentage // 100))


def _announce(game: Game) -> None:
    asleep, needed = sum(1 for player in game.online if player.vitals.bed), _needed(game)
    words = ("sleep.skipping_night",) if asleep >= needed else ("sleep.players_sleeping", asleep, needed)
    game.broadcast(SystemChat(chat.translated(*words), action_bar=True))


def _why_not(player: PlayerState, head: BlockPos) -> str | None:
    world, state = player.world, player.world.block_at(head)
    halves = (head, head.step(facing(state).opposite))
    if is_set(state, "occupied"):
        return "occupied"
    if not any(_is_within(player.position, half.floor_centre, 3, 2) for half in halves):
        return "too_far_away"
    if any(world.has(half.step(Face.UP), Trait.CONDUCTS_REDSTONE) for half in halves):
        return "obstructed"
    player.spawn_bed = player.level, head
    if not light.is_night(player.game.time_of_day):
        return "no_sleep"
    monsters = (mob for mob in player.level.entities.values() if isinstance(mob, Mob) and mob.is_monster)
    is_unsafe = any(
        _is_within(mob.position, head.floor_centre, 8, 5) for mob in monsters if mob.kind not in _LET_SLEEP
    )
    return "not_safe" if is_unsafe and not player.is_creative else None


def _is_within(point: Vec3, centre: Vec3, sideways: float, vertically: float) -> bool:
    x, y, z = (abs(a - b) for a, b in zip(point, centre, strict=True))
    return max(x, z) <= sideways and y <= vertically


def _occupy(level: Level, head: BlockPos, is_occupied: bool) -> None:
    world = level.world
    if kind_of((state := world.block_at(head)).name) is Kind.BED:
        for half in (head, head.step(facing(state).opposite)):
            if (part := world.block_at(half)).name == state.name:
                world.set_block(half, part.with_properties(occupied=flag(is_occupied)))
