"""Whether the server has stalled, by the time that it tells once a second."""

from hodman.runtime import EventBus, Runtime
from hodman.world import Me
from hodman_protocol.messages import WorldTime

_SILENCE_TICKS = 25
# After a stall the server takes all the steps in one tick, and refuses them beyond ten blocks.
_FURTHEST_UNHEARD = 6.0
_LONGEST_HALT_TICKS = 120
# Tellings closer together than this were held up, or are part of a welcome.
_SHORTEST_BEAT_TICKS = 10


class Pulse:
    def __init__(self, runtime: Runtime, me: Me, inbox: EventBus) -> None:
        self._runtime, self._me = runtime, me
        self._heard_tick: int | None = None
        self._heard_at = me.position
        # Some servers seldom tell the time, and their silence means nothing.
        self._is_regular = False
        inbox.subscribe(WorldTime, self._hear)

    @property
    def is_stalled(self) -> bool:
        return self._silent_ticks >= _SILENCE_TICKS

    @property
    def is_outrun(self) -> bool:
        """Whether a walker should wait for the server to catch up."""
        is_waited_for = self._is_regular and self.is_stalled and self._silent_ticks < _LONGEST_HALT_TICKS
        return is_waited_for and self._me.position.distance_to(self._heard_at) > _FURTHEST_UNHEARD

    @property
    def _silent_ticks(self) -> int:
        return 0 if self._heard_tick is None else self._runtime.tick - self._heard_tick

    def _hear(self, _: WorldTime) -> None:
        if self._silent_ticks >= _SHORTEST_BEAT_TICKS:
            self._is_regular = self._silent_ticks < _LONGEST_HALT_TICKS
        self._heard_tick, self._heard_at = self._runtime.tick, self._me.position
