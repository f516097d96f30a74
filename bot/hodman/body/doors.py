"""Opens the doors and gates on a path, and puts them back as they were."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from hodman.body.context import Context
from hodman.body.journey import Journey
from hodman.paths.checks import is_door, shut_door
from hodman.runtime import Fiber, Scope
from hodman_protocol.errors import HodmanError
from hodman_protocol.geometry import BlockPos

UseBlock = Callable[[BlockPos], Awaitable[object]]

# From the middle of the door's cell, along either axis.
_CLEAR_OF_LEAF, _NEAR = 0.85, 2.6
_SWING_SECONDS = 3.0


class Doors:
    def __init__(self, context: Context) -> None:
        self._context = context
        # Each door that was swung, and its `open` before that.
        self._swung: dict[BlockPos, str | None] = {}
        self._task: Fiber[None] | None = None
        self._last: BlockPos | None = None
        self._scope = Scope()

    @property
    def is_busy(self) -> bool:
        return self._task is not None and not self._task.done

    def is_seeing_to(self, cell: BlockPos, journey: Journey | None) -> bool:
        doors = [
            *(self._swung if journey and not journey.done else ()),
            *([self._last] if self.is_busy else ()),
        ]
        return any(door and door[::2] == cell[::2] and abs(door.y - cell.y) <= 1 for door in doors)

    def reset(self) -> None:
        if self._task is not None:
            self._task.cancel()

    def attend(self, journey: Journey, use: UseBlock | None) -> bool:
        """Start on a door if one needs it. True while the body must wait."""
        if self.is_busy or use is None:
            return self.is_busy
        door = self._left_behind(journey) if self._swung else None
        if door is not None:
            self._task = self._scope.spawn(self._swing(door, use, None))
        elif (door := self._in_the_way(journey)) is not None:
            self._swung.setdefault(door, self._openness(door))
            self._task = self._scope.spawn(self._swing(door, use, journey))
        return self.is_busy

    def _in_the_way(self, journey: Journey) -> BlockPos | None:
        door = None if journey.done else shut_door(self._context.world, journey.origin, journey.target)
        if door is None:
            return None
        return door if self._gap(door) < (_NEAR if door == journey.target.block else 0.5) else None

    def _left_behind(self, journey: Journey) -> BlockPos | None:
        for door, before in list(self._swung.items()):
            gap = self._gap(door)
            if gap < _CLEAR_OF_LEAF or journey.target.block == door:
                continue
            del self._swung[door]
            if gap < _NEAR and self._openness(door) not in (before, None):
                return door
        return None

    async def _swing(self, door: BlockPos, use: UseBlock, journey: Journey | None) -> None:
        self._last = door
        before, me, runtime = self._openness(door), self._context.me, self._context.runtime
        await runtime.until(lambda: abs(me.velocity.x) + abs(me.velocity.z) < 0.05, 1.0)
        try:
            await use(door)
            swung = await runtime.until(lambda: self._openness(door) != before, _SWING_SECONDS)
        except HodmanError:
            swung = False
        if journey is not None and not swung:
            journey.end(f"the door at {door} will not open")

    def _openness(self, door: BlockPos) -> str | None:
        world = self._context.world
        return world.registry.state(world.state_id(*door))["open"] if is_door(world, door) else None

    def _gap(self, door: BlockPos) -> float:
        x, y, z = self._context.me.position
        return max(abs(x - door.x - 0.5), abs(z - door.z - 0.5), abs(y - door.y) - 1.5)
