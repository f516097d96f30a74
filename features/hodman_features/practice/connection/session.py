"""One client's connection: it enters the world, and each message goes to the part that judges it."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from hodman_features.practice.connection.digging import Digging
from hodman_features.practice.connection.fighting import Fighting
from hodman_features.practice.connection.hands import Hands
from hodman_features.practice.connection.line import Line
from hodman_features.practice.connection.motion import Motion
from hodman_features.practice.connection.speech import Speech
from hodman_features.practice.connection.view import View
from hodman_features.practice.rules import chat, items, presence, sleeping, vitals
from hodman_features.practice.state.game import STANDING, PlayerState
from hodman_features.practice.state.level import Level
from hodman_features.practice.state.log import Refused
from hodman_features.practice.state.vitals import Vitals
from hodman_protocol import messages as m
from hodman_protocol.geometry import ChunkPos, Vec3
from hodman_protocol.transport import Ending, Link
from hodman_protocol.wire.packets import Direction, Packet

_LOADING_TICKS = 60
_PACKET_WINDOW_SECONDS = 7
_CHUNKS_FOLLOW = 13
_SPEECH = (m.SendChat, m.SendCommand, m.AcknowledgeChat, m.StartChatSession)
_DIGGING = (m.Action.START_DIGGING, m.Action.ABORT_DIGGING, m.Action.FINISH_DIGGING)


class Session(Line):
    def __init__(self, player: PlayerState, link: Link) -> None:
        super().__init__(player, link)
        self.motion = Motion(self)
        self.speech = Speech(self)
        self._hands = Hands(self, self.motion)
        self._digging = Digging(self)
        self._fighting = Fighting(self)
        self._arrivals: deque[float] = deque()
        self._held_back: deque[tuple[float, m.Message]] = deque()
        self._handlers: dict[type[m.Message], Callable[[Any], object]] = {
            m.ConfirmTeleport: self.motion.confirm,
            m.Move: self.motion.move,
            m.Input: self.motion.press,
            m.TickEnd: self.motion.end_tick,
            m.SetFlying: self._fly,
            m.LeaveBed: lambda _: sleeping.get_up(player),
            m.PlayerLoaded: self._finish_loading,
            m.RequestRespawn: self._respawn,
            m.UseItemOn: self._hands.use_on_block,
            m.UseItem: self._hands.use_item,
            m.UpdateSign: self._hands.write_sign,
            m.PlayerAction: self._act,
            m.Attack: self._fighting.attack,
            m.UseEntity: self._fighting.use,
            m.Swing: self._fighting.swing,
            m.SelectSlot: partial(items.select, player),
            m.SetCreativeSlot: partial(items.conjure, player),
            m.ClickWindow: partial(items.click, player),
            m.ClickButton: partial(items.press, player),
            m.ToggleSlot: partial(items.toggle, player),
            m.NameItem: partial(items.name, player),
            m.CloseWindow: partial(items.close, player),
            **dict.fromkeys(_SPEECH, self.speech.hear),
        }

    @property
    def chunks(self) -> set[ChunkPos]:
        return self.view.chunks

    def send(self, message: m.Message) -> None:
        self.motion.overhear(message)
        self.link.send(message)

    def send_teleport(self) -> None:
        self.motion.send_teleport()

    def push(self, velocity: Vec3) -> None:
        self.motion.push(velocity)

    def track_signature(self, signature: bytes) -> None:
        self.speech.track(signature)

    def wants(self, message_type: type[m.Message]) -> bool:
        return message_type in self._handlers

    def packet_seen(self, packet: Packet) -> None:
        if packet.direction is not Direction.TO_SERVER:
            return
        if packet.name == "chunk_batch_received":
            self._batches.hear_answer(packet.payload)
        if (limit := self.game.rules.packet_limit) is None:
            return
        now = self.game.clock.seconds()
        self._arrivals.append(now)
        while self._arrivals[0] <= now - _PACKET_WINDOW_SECONDS:
            self._arrivals.popleft()
        if len(self._arrivals) > limit * _PACKET_WINDOW_SECONDS:
            self.kick(chat.translated("disconnect.exceeded_packet_rate"))

    def message_received(self, message: m.Message) -> None:
        self._held_back.append((self.game.clock.seconds(), message))
        if not self.game.is_stalled:
            self.catch_up()

    def closed(self, ending: Ending) -> None:
        self.end()

    def reentered(self) -> None:
        self.enter()

    def catch_up(self) -> None:
        while self._held_back:
            self.arrived_at, message = self._held_back.popleft()
            if not self._is_playing or type(message) not in self._handlers:
                continue
            try:
                self._handlers[type(message)](message)
            except Refused as refusal:
                self.player.note("refusal", getattr(message, "position", None), reason=str(refusal))

    def enter(self) -> None:
        player, game = self.player, self.game
        player.entity_id = next(game.entity_ids)
        player.session, self._is_playing = self, True
        self._batches = self._new_batches()
        self.speech.forget_signatures()
        player.vitals.shield = None
        join = m.JoinGame(
            player.entity_id, player.world.dimension, player.game_mode, game.rules.view_distance
        )
        player.send(replace(join, enforces_secure_chat=game.rules.chat_authority is not None))
        presence.admit(player)
        self._start_in_world()

    def change_level(self, level: Level, *, reconfigure: bool, is_reborn: bool = False) -> None:
        """The caller has already put the player's position in the new level."""
        player = self.player
        if reconfigure:
            presence.dismiss(player)
            self._digging.forget()
            player.level, self._is_playing = level, False
            player.send(m.StartConfiguration())
            return
        player.remove()
        player.level = level
        level.add(player)
        player.send(m.Respawn(level.world.dimension, player.game_mode))
        self._start_in_world(is_reborn=is_reborn)

    def send_world(self) -> None:
        if self._is_playing:
            self.view.tick()

    def tick(self) -> None:
        if not self._is_playing:
            return
        if self._ack is not None:
            if not self.game.chance(self.game.rules.faults.lost_acks):
                self.player.send(m.BlockAck(self._ack))
            self._ack = None
        self.speech.tick()
        self._digging.tick()
        self._fighting.tick()
        vitals.tick(self.player)
        items.tick(self.player)
        self.motion.tick()

    def _start_in_world(self, *, is_reborn: bool = False) -> None:
        player = self.player
        self.view = View(player, self._batches)
        self._loaded_at = self.game.ticks + _LOADING_TICKS * self.game.quirks.waits_for_player_loaded
        self.motion.let_go_of_keys()
        player.height = STANDING
        player.window = player.own_window
        player.send_abilities()
        if not is_reborn:
            player.send(m.HeldSlotChanged(player.held_slot))
        player.send_permissions()
        self.motion.send_teleport()
        player.send(self.game.time)
        player.send(m.SpawnPoint(self.game.spawn.block))
        player.send(m.GameEvent(_CHUNKS_FOLLOW))
        player.own_window.send_all()
        vitals.send(player)
        for bar in self.game.boss_bars.values():
            if player.name in bar.viewers:
                player.send(bar.shown())

    def _finish_loading(self, message: m.PlayerLoaded) -> None:
        self._loaded_at = 0

    def _respawn(self, message: m.RequestRespawn) -> None:
        player = self.player
        if player.health <= 0:
            player.vitals = Vitals(rested_at=self.game.ticks)
            player.flying = False
            by_the_bed = player.spawn_bed and sleeping.beside(*player.spawn_bed)
            level = player.spawn_bed[0] if player.spawn_bed and by_the_bed else self.game.home
            player.move(by_the_bed or self.game.spawn)
            # Vanilla's new player holds the first slot, and the client is not told.
            player.held_slot = player.held_slot if self.game.rules.keep_inventory else 0
            self.view.forget_entities()
            self.change_level(level, reconfigure=False, is_reborn=True)

    def _fly(self, message: m.SetFlying) -> None:
        self.player.flying = message.flying and self.player.may_fly

    def _act(self, message: m.PlayerAction) -> None:
        if message.action in _DIGGING:
            self._digging.act(message)
        elif self.is_loaded:
            self.player.vitals.shield = None
            items.handle_held(self.player, message.action)
