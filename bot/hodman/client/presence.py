"""The bot's own player: entering worlds, being moved, hurt and killed, and what is owed for each."""

from __future__ import annotations

from collections.abc import Callable

from hodman import events
from hodman.body.context import Context
from hodman.runtime import Phase
from hodman_protocol import messages
from hodman_protocol.geometry import ChunkPos, Look, Vec3
from hodman_protocol.messages import Relative
from hodman_protocol.text import plain_text

_END_CREDITS = 4
_FIRST_OP_STATUS, _LAST_OP_STATUS = 24, 28
# About as long as a player takes over the death screen. It repeats, as a server may ignore an early request.
_RESPAWN_TICKS = 20
# A network's waiting room may have no chunks at all, and chat should work there.
_CHUNK_PATIENCE_TICKS = 200
_STILL = Vec3(0.0, 0.0, 0.0)


class Presence:
    def __init__(self, context: Context, stop_body: Callable[[str], None]) -> None:
        self._context = context
        self._me = context.me
        self._world = context.world
        self._publish = context.runtime.events.publish
        self._stop_body = stop_body
        self._playing = False
        self._placed_at: int | None = None
        self._died_at: int | None = None
        self._death_message = ""
        self._is_death_announced = False
        self._respawned_at: int | None = None
        # The chunks from before that respawn which the server has not sent again.
        self._left_behind: set[ChunkPos] = set()
        self._last_time: tuple[float, int] | None = None
        on = context.on_message
        on(messages.JoinGame, self._join)
        on(messages.Respawn, self._respawn)
        on(messages.StartConfiguration, lambda _: self.leave("the server is moving me"))
        on(messages.ChunkData, self._forget_left_behind)
        on(messages.Teleport, self._teleport)
        on(messages.Health, self._set_health)
        on(messages.PlayerDied, self._note_death)
        on(messages.GameModeChanged, self._set_game_mode)
        on(messages.GameEvent, self._skip_credits)
        on(messages.Abilities, self._set_abilities)
        on(messages.Attributes, self._set_attributes)
        on(messages.EffectAdded, self._add_effect)
        on(messages.EffectRemoved, self._remove_effect)
        on(messages.EntityCondition, self._set_condition)
        on(messages.EntityStatus, self._set_op_level)
        on(messages.EntityVelocity, self._knock_back)
        on(messages.Explosion, self._blow_back)
        on(messages.WorldTime, self._measure_tick_rate)
        context.runtime.every_tick(Phase.EVENTS, self._begin_tick)
        context.runtime.every_tick(Phase.TICK_END, self._end_tick)

    def leave(self, reason: str) -> None:
        """The connection closed, or the server is replacing the world."""
        self._step_out(reason)
        if self._playing:
            self._publish(events.LeftWorld(self._world.dimension.name))
        self._playing = False
        self._world.enter(self._world.registry, self._world.dimension)
        self._world.players.clear()
        self._last_time = None

    def _step_out(self, reason: str) -> None:
        self._me.in_world = False
        self._placed_at = self._died_at = self._respawned_at = None
        self._stop_body(reason)

    def _join(self, join: messages.JoinGame) -> None:
        # Before 1.20.2 a network switches servers with a second JoinGame, and keeps the player list.
        players = dict(self._world.players)
        self.leave("I joined another world")
        self._world.players.update(players)
        self._world.enter(self._world.registry, join.dimension)
        self._playing = True
        self._me.entity_id, self._me.op_level = join.entity_id, 0
        self._me.abilities = None
        self._start_life(join.game_mode)

    def _respawn(self, respawn: messages.Respawn) -> None:
        self._step_out("I respawned")
        self._is_death_announced = False
        if respawn.dimension != self._world.dimension:
            self._publish(events.LeftWorld(self._world.dimension.name))
            self._world.enter(self._world.registry, respawn.dimension)
        self._respawned_at, self._left_behind = self._context.runtime.tick, set(self._world.chunks)
        self._start_life(respawn.game_mode)

    def _forget_left_behind(self, chunk: messages.ChunkData) -> None:
        """Vanilla stops updating a dead player's chunks without unloading them.

        Some respawns keep the chunks, so they go only once the one underfoot comes again.
        """
        since = self._respawned_at
        if since is None or self._context.runtime.tick - since > _CHUNK_PATIENCE_TICKS:
            return
        self._left_behind.discard(chunk.position)
        if chunk.position == self._me.position.block.chunk:
            while self._left_behind:
                self._context.inbox.emit(messages.ChunkUnloaded(self._left_behind.pop()))

    def _start_life(self, game_mode: messages.GameMode) -> None:
        me = self._me
        me.game_mode, me.health, me.velocity = game_mode, 20.0, _STILL
        me.flying = me.sneaking = me.holds_sneak = me.on_ground = me.is_burning = me.is_asleep = False
        me.effects.clear()
        me.attributes.clear()

    def _begin_tick(self) -> None:
        me, tick = self._me, self._context.runtime.tick
        if self._died_at is not None:
            if (tick - self._died_at) % _RESPAWN_TICKS == 0:
                # If it joined dead, the server has by now said where it lies.
                self._announce_death()
                self._context.send(messages.RequestRespawn())
        elif self._placed_at is not None and not me.in_world:
            if (
                not self._world.is_loaded(me.position.block)
                and tick - self._placed_at < _CHUNK_PATIENCE_TICKS
            ):
                return
            me.in_world, self._is_death_announced = True, False
            self._context.transmit(messages.PlayerLoaded())
            self._context.runtime.events.emit(events.Spawned(self._world.dimension.name, me.position))

    def _end_tick(self) -> None:
        if self._playing:
            self._context.send(messages.TickEnd())

    def _teleport(self, teleport: messages.Teleport) -> None:
        me, before = self._me, self._me.position

        def resolve(old: tuple[float, ...], new: tuple[float, ...], first: Relative) -> list[float]:
            return [
                value + (old[axis] if teleport.relative & first << axis else 0)
                for axis, value in enumerate(new)
            ]

        me.position = Vec3(*resolve(me.position, teleport.position, Relative.X))
        me.look = Look(*resolve(me.look, teleport.look, Relative.YAW))
        me.velocity = Vec3(*resolve(me.velocity, teleport.velocity, Relative.VELOCITY_X))
        if self._placed_at is None:
            self._placed_at = self._context.runtime.tick
        self._context.transmit(messages.ConfirmTeleport(teleport.teleport_id, me.position, me.look))
        if me.in_world:
            self._publish(events.Teleported(before, me.position))

    def _set_health(self, health: messages.Health) -> None:
        me, damage = self._me, self._me.health - health.health
        me.health, me.food, me.saturation = health.health, health.food, health.saturation
        if health.health <= 0:
            self._die()
        elif damage > 0 and me.in_world:
            self._publish(events.Hurt(health.health, damage))

    def _note_death(self, death: messages.PlayerDied) -> None:
        if death.entity_id == self._me.entity_id:
            self._death_message = plain_text(death.message)
            self._die()

    def _die(self) -> None:
        if self._died_at is None:
            if self._me.in_world:
                self._announce_death()
            self._step_out("I died")
            self._died_at = self._context.runtime.tick

    def _announce_death(self) -> None:
        """Once for each death, however often the bot joins before it has respawned."""
        if not self._is_death_announced:
            self._publish(events.Died(self._me.position, self._world.dimension.name, self._death_message))
        self._is_death_announced, self._death_message = True, ""

    def _set_game_mode(self, change: messages.GameModeChanged) -> None:
        if change.game_mode is not self._me.game_mode:
            self._me.game_mode = change.game_mode
            self._me.flying &= self._me.may_fly
            self._stop_body("my game mode changed")

    def _skip_credits(self, event: messages.GameEvent) -> None:
        if event.event == _END_CREDITS:
            self._context.send(messages.RequestRespawn())

    def _set_abilities(self, abilities: messages.Abilities) -> None:
        self._me.abilities = abilities
        self._me.flying = abilities.flying

    def _set_attributes(self, update: messages.Attributes) -> None:
        if update.entity_id == self._me.entity_id:
            self._me.attributes.update(update.attributes)

    def _add_effect(self, effect: messages.EffectAdded) -> None:
        if effect.entity_id == self._me.entity_id:
            self._me.effects[effect.effect] = effect.amplifier

    def _remove_effect(self, effect: messages.EffectRemoved) -> None:
        if effect.entity_id == self._me.entity_id:
            self._me.effects.pop(effect.effect, None)

    def _set_condition(self, condition: messages.EntityCondition) -> None:
        me = self._me
        if condition.entity_id == me.entity_id:
            me.is_burning = me.is_burning if condition.is_burning is None else condition.is_burning
            me.is_asleep = me.is_asleep if condition.is_asleep is None else condition.is_asleep

    def _set_op_level(self, status: messages.EntityStatus) -> None:
        if status.entity_id == self._me.entity_id and _FIRST_OP_STATUS <= status.status <= _LAST_OP_STATUS:
            self._me.op_level = status.status - _FIRST_OP_STATUS

    def _knock_back(self, push: messages.EntityVelocity) -> None:
        if push.entity_id == self._me.entity_id:
            self._me.velocity = push.velocity

    def _blow_back(self, explosion: messages.Explosion) -> None:
        if explosion.knockback is not None:
            self._me.velocity = self._me.velocity.offset(*explosion.knockback)

    def _measure_tick_rate(self, time: messages.WorldTime) -> None:
        now = self._context.runtime.now
        if self._last_time is not None:
            seconds, ticks = now - self._last_time[0], time.age - self._last_time[1]
            # Packets that a hiccup bunched together say nothing about the rate.
            if seconds < 0.5:
                return
            if ticks > 0:
                self._me.server_tick_rate += (min(20.0, ticks / seconds) - self._me.server_tick_rate) / 2
        self._last_time = (now, time.age)
