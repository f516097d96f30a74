"""What every judge of a client needs of its connection: the view, acks and kicks."""

from hodman_features.practice.connection.batches import ChunkBatches
from hodman_features.practice.connection.view import View
from hodman_features.practice.rules import chat, opening, presence, sleeping
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.log import Refused
from hodman_protocol.messages import Component, Disconnect
from hodman_protocol.text import plain_text, translation_key
from hodman_protocol.transport import Link


class Line:
    def __init__(self, player: PlayerState, link: Link) -> None:
        self.player = player
        self.link = link
        self.game = player.game
        self._batches = self._new_batches()
        self.view = View(player, self._batches)
        self.arrived_at = 0.0
        self._is_playing = False
        self._loaded_at = 0
        self._ack: int | None = None

    @property
    def is_loaded(self) -> bool:
        return self.game.ticks >= self._loaded_at

    @property
    def _is_current(self) -> bool:
        current: object = self.player.session
        return current is self

    def end(self) -> None:
        if self._is_current:
            self._is_playing = False
            self.player.session = None
            sleeping.get_up(self.player)
            opening.close(self.player)
            presence.dismiss(self.player)

    def kick(self, reason: Component) -> None:
        if self._is_current:
            self.player.note("kick", reason=translation_key(reason) or plain_text(reason))
            self.dismiss(reason)

    def dismiss(self, reason: Component) -> None:
        self.end()
        self.link.send(Disconnect(reason))

    def kick_for(self, key: str) -> None:
        self.kick(chat.translated(f"multiplayer.disconnect.{key}"))

    def acknowledge(self, sequence: int) -> None:
        if not self.is_loaded:
            raise Refused("not loaded")
        if sequence < 0:
            self.kick("Invalid sequence number")
            raise Refused("sequence")
        self._ack = max(sequence, self._ack or 0)

    def _new_batches(self) -> ChunkBatches:
        # Batches came in the same release as the configuration state.
        return ChunkBatches(self.link if self.game.quirks.has_configuration else None)
