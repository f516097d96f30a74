"""Judges a client's moves, and sets it back when one could not have happened."""

import math

from hodman_features.practice.connection.key_check import KeyCheck
from hodman_features.practice.connection.line import Line
from hodman_features.practice.rules import vitals
from hodman_features.practice.rules.barriers import barriers_for
from hodman_features.practice.rules.gait import STEP_HEIGHT
from hodman_features.practice.state.game import CROUCHING, STANDING, SWIMMING
from hodman_features.practice.state.shapes import (
    Bounds,
    body,
    cells_of,
    grown,
    obstacles,
    overlaps,
    shifted,
    slide,
    swept,
)
from hodman_protocol.geometry import Vec3
from hodman_protocol.messages import (
    Abilities,
    BlockUpdates,
    ChunkData,
    ConfirmTeleport,
    EntityVelocity,
    Explosion,
    GameMode,
    Health,
    Input,
    Message,
    Move,
    Teleport,
    TickEnd,
    WorldBorder,
)
from hodman_protocol.registry import Trait

_WORLD_EDGE = 3e7
_MOST_FLOATING_TICKS = 80
# The longest steps that keys can make in one tick, sideways and upwards, with a little to spare.
_FLYING_LIMITS = (1.12, 0.8)
_WALKING_LIMITS = (1.0, 1.05)
_TOO_HUNGRY_TO_SPRINT = 6
_BEARS_ON_MOVES = (BlockUpdates, ChunkData, EntityVelocity, Explosion, Abilities)


class Motion:
    def __init__(self, line: Line) -> None:
        self._line = line
        self._player = line.player
        self._teleport_id = 0
        self._teleported_at: int | None = None
        self._tick_start = self._player.position
        self._moves_this_tick = 0
        self._is_floating = False
        self._floating_ticks = 0
        self._pushed_until = 0
        self._told_of_hunger_at: int | None = None
        self._keys = KeyCheck(self._player)
        self._has_just_confirmed = False
        self._barriers: list[Bounds] = []
        self._border: float | None = None

    @property
    def awaits_teleport(self) -> bool:
        return self._teleported_at is not None

    def send_teleport(self) -> None:
        player = self._player
        self._teleport_id += 1
        self._teleported_at = player.game.ticks
        self._tick_start = player.position
        # A client forgets the border with each new world, and each begins with a teleport.
        self._show_border()
        player.send(Teleport(self._teleport_id, player.position, player.look))

    def push(self, velocity: Vec3) -> None:
        self._pushed_until = self._player.game.ticks + 60
        self._player.send(EntityVelocity(self._player.entity_id, velocity))

    def confirm(self, message: ConfirmTeleport) -> None:
        if message.teleport_id != self._teleport_id:
            return
        if self._teleported_at is None:
            self._line.kick_for("invalid_player_movement")
            return
        self._keys.round_trip = self._player.game.ticks - self._teleported_at
        self._keys.restart()
        self._teleported_at, self._has_just_confirmed = None, True

    def press(self, keys: Input) -> None:
        if self._line.is_loaded:
            self._player.sneaking, self._player.sprinting = keys.sneak, keys.sprint
            self._keys.press(keys)

    def let_go_of_keys(self) -> None:
        """A player starts in each world with none held."""
        self._player.sneaking = self._player.sprinting = False
        self._keys.press(Input())

    def end_tick(self, _: TickEnd) -> None:
        self._keys.end_tick()

    def overhear(self, message: Message) -> None:
        """Each message that goes to the client."""
        if isinstance(message, _BEARS_ON_MOVES):
            self._keys.note(message)
        elif isinstance(message, Health):
            if message.food > _TOO_HUNGRY_TO_SPRINT:
                self._told_of_hunger_at = None
            elif self._told_of_hunger_at is None:
                self._told_of_hunger_at = self._player.game.ticks

    def move(self, message: Move) -> None:
        player = self._player
        if not all(map(math.isfinite, (*(message.position or ()), *(message.look or ())))):
            self._line.kick_for("invalid_player_movement")
        elif self._teleported_at is not None:
            if player.game.ticks - self._teleported_at > 20:
                self.send_teleport()
        elif self._line.is_loaded and player.health > 0:
            if message.look is not None:
                player.turn(message.look)
            target = message.position or player.position
            target = Vec3(*(max(-_WORLD_EDGE, min(_WORLD_EDGE, part)) for part in target))
            # The answer to a teleport is no tick's move.
            is_echo = self._has_just_confirmed and target == player.position
            self._step(target, message.on_ground, is_ticked=message.position is not None and not is_echo)
        self._has_just_confirmed = False

    def tick(self) -> None:
        player = self._player
        self._tick_start, self._moves_this_tick = player.position, 0
        player.head_yaw = player.look.yaw
        self._take_pose()
        if self._border != player.game.rules.border:
            self._show_border()
        self._floating_ticks = self._floating_ticks + 1 if self._is_floating and player.health > 0 else 0
        if self._floating_ticks > _MOST_FLOATING_TICKS:
            self._line.kick_for("flying")

    def _step(self, target: Vec3, on_ground: bool, *, is_ticked: bool) -> None:
        player = self._player
        start = player.position
        delta = Vec3(target.x - start.x, target.y - start.y, target.z - start.z)
        self._moves_this_tick += 1
        self._find_barriers()
        reason = self._fault(target, delta) if target != start else None
        if reason or (is_ticked and not self._fits_keys(target, on_ground)):
            player.note("setback", target.block, reason=reason or "not by whole keys")
            self.send_teleport()
            return
        if target != start:
            player.move(target)
            if player.sprinting and on_ground:
                vitals.tire(player, 0.1 * math.hypot(delta.x, delta.z))
            if player.on_ground and not on_ground and delta.y > 0:
                vitals.tire(player, 0.2 if player.sprinting else 0.05)
        player.on_ground = on_ground
        grounded = player.may_fly or player.game.rules.allow_flight or delta.y < -0.03125
        self._is_floating = not grounded and self._has_only_air_near()
        vitals.fall(player, -delta.y, on_ground)

    def _fault(self, target: Vec3, delta: Vec3) -> str | None:
        player = self._player
        anti_cheat = player.game.rules.anti_cheat
        packets = self._moves_this_tick if self._moves_this_tick <= 5 else 1
        if target.distance_to(self._tick_start) ** 2 > 100 * packets:
            return "moved too quickly"
        if player.game_mode is GameMode.SPECTATOR:
            return None
        if anti_cheat and player.game.ticks >= self._pushed_until:
            sideways, upwards = _FLYING_LIMITS if player.may_fly else _WALKING_LIMITS
            if math.hypot(delta.x, delta.z) > sideways or delta.y > upwards:
                return "faster than a player"
        if anti_cheat and player.sprinting and not player.may_fly and self._knows_it_is_hungry():
            return "sprinting while hungry"
        box = player.bounds
        area = grown(swept(box, *delta), 0, STEP_HEIGHT)
        walls = obstacles(player.world, area, standing_at=None if player.sneaking else player.position.y)
        walls += [barrier for barrier in self._barriers if overlaps(barrier, area)]
        before, after = grown(box, -1e-5, -1e-5), grown(shifted(box, *delta), -1e-5, -1e-5)
        if any(overlaps(wall, after) and not overlaps(wall, before) for wall in walls):
            return "inside a block"
        if (
            not walls
            or (player.is_creative and not anti_cheat)
            or any(overlaps(wall, before) for wall in walls)
        ):
            return None
        if all(_missed(delta, way, anti_cheat) for way in _ways(box, delta, walls)):
            return "moved wrongly"
        return None

    def _knows_it_is_hungry(self) -> bool:
        return self._told_of_hunger_at is not None and self._told_of_hunger_at < self._keys.heard_by

    def _show_border(self) -> None:
        side = self._player.game.rules.border
        if side or self._border:
            self._player.send(WorldBorder((0.0, 0.0), side or 2 * _WORLD_EDGE))
        self._border = side

    def _find_barriers(self) -> None:
        barriers = barriers_for(self._player)
        if barriers != self._barriers:
            for changed in set(barriers).symmetric_difference(self._barriers):
                self._keys.note(changed)
            self._barriers = barriers

    def _fits_keys(self, target: Vec3, on_ground: bool) -> bool:
        if self._player.flying or not self._player.game.rules.anti_cheat:
            self._keys.skip()
            return True
        return self._keys.allows(target, on_ground, self._barriers)

    def _has_only_air_near(self) -> bool:
        world = self._player.world
        near = swept(grown(self._player.bounds, 0.0625, 0.0625), 0, -0.55, 0)
        return all(world.traits[world.id_at(*cell)] & Trait.AIR.value for cell in cells_of(near))

    def _take_pose(self) -> None:
        player = self._player
        wanted = CROUCHING if player.sneaking and not player.flying else STANDING
        if player.sprinting and not player.flying and player.world.has(player.eye.block, Trait.WATER):
            wanted = SWIMMING
        if wanted == player.height:
            return
        for height in (wanted, CROUCHING, SWIMMING):
            if height <= player.height or not obstacles(
                player.world, body(player.position, player.width, height)
            ):
                player.height = height
                return


def _ways(box: Bounds, delta: Vec3, walls: list[Bounds]) -> list[Vec3]:
    """Where a step ends, taken straight and taken over a ledge."""
    rise = slide(box, Vec3(0.0, max(STEP_HEIGHT, delta.y), 0.0), walls).y
    over = slide(shifted(box, 0, rise, 0), Vec3(delta.x, 0.0, delta.z), walls)
    down = slide(shifted(box, over.x, rise, over.z), Vec3(0.0, delta.y - rise, 0.0), walls).y
    return [slide(box, delta, walls), Vec3(over.x, rise + down, over.z)]


def _missed(claimed: Vec3, replayed: Vec3, vertically_too: bool) -> bool:
    through_floor = vertically_too and abs(claimed.y - replayed.y) > 1
    return through_floor or math.hypot(claimed.x - replayed.x, claimed.z - replayed.z) > 0.25
