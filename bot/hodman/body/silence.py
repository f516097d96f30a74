"""Digs on a server that leaves them to the client's prediction, and sends neither the block nor an ack."""

from __future__ import annotations

from hodman.world import World
from hodman_protocol.geometry import BlockPos

# Any server that acks has done so by then.
_ACK_TICKS = 10


class SilentDigs:
    """The game's client keeps its prediction until an ack comes, and so does this."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.reset()

    def reset(self) -> None:
        self._has_acked = False
        self._first_answer: int | None = None
        self._unanswered: set[BlockPos] = set()
        # Each cell that is taken to be dug, with the state id that the server last gave it.
        self._assumed: dict[BlockPos, int] = {}

    def is_likely(self, position: BlockPos, tick: int) -> bool:
        """It has answered other clicks without an ack, or has ignored this dig before."""
        answers_without_acks = self._first_answer is not None and tick - self._first_answer >= _ACK_TICKS
        return not self._has_acked and (answers_without_acks or position in self._unanswered)

    def assume(self, position: BlockPos, state_id: int) -> None:
        if (before := self._world.set_state_id(position, state_id)) is not None:
            self._assumed[position] = before

    def answered(self, tick: int) -> None:
        self._first_answer = self._first_answer or tick

    def timed_out(self, position: BlockPos) -> None:
        if not self._has_acked:
            self._unanswered.add(position)

    def updated(self, position: BlockPos) -> None:
        self._assumed.pop(position, None)

    def acked(self) -> None:
        self._has_acked = True
        while self._assumed:
            self._world.set_state_id(*self._assumed.popitem())
