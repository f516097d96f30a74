"""The tick, and the ways to wait for one."""

from collections.abc import Callable, Generator
from enum import IntEnum, auto
from functools import partial
from random import Random
from typing import Any, TypeVar

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IDelayedCall, IReactorTime

from hodman.runtime.budget import WorkBudget
from hodman.runtime.bus import EventBus, Undo
from hodman.runtime.faults import FaultLog
from hodman.runtime.workers import Workers, inline_workers

TICK_SECONDS = 0.05

_Result = TypeVar("_Result")


class Phase(IntEnum):
    """The whole order of a tick."""

    EVENTS = auto()
    TASKS = auto()
    # Clicks go out before the move, as the server judges them by the position that it already has.
    HANDS = auto()
    PHYSICS = auto()
    AIM = auto()
    MOVEMENT = auto()
    TICK_END = auto()
    RENDER = auto()
    WORK = auto()


class Runtime:
    def __init__(
        self, clock: IReactorTime, *, workers: Workers = inline_workers, random: Random | None = None
    ):
        self.clock = clock
        self.random = random or Random()
        self.tick = 0
        self.faults = FaultLog(clock.seconds)
        self.events = EventBus(self.faults)
        self._workers = workers
        self._budget = WorkBudget()
        self._waiters: list[tuple[Callable[[], object], Deferred[None]]] = []
        self._steps: list[tuple[Phase, Callable[[], object]]] = []
        self._timer: IDelayedCall | None = None
        self._due = 0.0
        self.every_tick(Phase.EVENTS, self.events.deliver)
        self.every_tick(Phase.TASKS, self._wake_waiters)
        self.every_tick(Phase.WORK, self._budget.spend)

    @property
    def now(self) -> float:
        return self.clock.seconds()

    def start(self) -> None:
        if self._timer is None:
            self._due = self.now
            self._schedule()

    def stop(self) -> None:
        if self._timer is not None and self._timer.active():
            self._timer.cancel()
        self._timer = None

    def every_tick(self, phase: Phase, step: Callable[[], object]) -> Undo:
        entry = (phase, step)
        self._steps = sorted([*self._steps, entry], key=lambda entry: entry[0])

        def remove() -> None:
            self._steps = [other for other in self._steps if other is not entry]

        return remove

    async def ticks(self, count: int = 1) -> None:
        due = self.tick + count
        await self._wait(lambda: self.tick >= due)

    async def sleep(self, seconds: float) -> None:
        due = self.now + seconds - 1e-6
        await self._wait(lambda: self.now >= due)

    async def until(self, predicate: Callable[[], object], timeout: float) -> bool:
        """Wait until it holds, looking once a tick. False if `timeout` seconds passed first."""
        due = self.now + timeout - 1e-6
        while not predicate():
            if self.now >= due:
                return False
            await self._wait(lambda: self.now >= due or predicate())
        return True

    async def work(self, steps: Generator[Any, None, _Result]) -> _Result:
        """Run a generator that yields about every half millisecond, within each tick's budget."""
        return await self._budget.run(steps)

    async def in_thread(self, function: Callable[..., _Result], *arguments: Any) -> _Result:
        """Give it copies only: the world goes on changing."""
        result: _Result = await self._workers(partial(function, *arguments))
        return result

    def _wait(self, is_ready: Callable[[], object]) -> Deferred[None]:
        waiter: Deferred[None] = Deferred()
        self._waiters.append((is_ready, waiter))
        return waiter

    def _wake_waiters(self) -> None:
        waiters, self._waiters = self._waiters, []
        for is_ready, waiter in waiters:
            if waiter.called:
                continue
            try:
                ready = is_ready()
            except Exception as error:
                waiter.errback(error)
                continue
            if ready:
                waiter.callback(None)
            else:
                self._waiters.append((is_ready, waiter))

    def _schedule(self) -> None:
        # A late tick is not made up for: a burst of moves looks like cheating.
        now = self.now
        self._due += TICK_SECONDS
        if not now <= self._due <= now + 2 * TICK_SECONDS:
            self._due = now + TICK_SECONDS
        self._timer = self.clock.callLater(self._due - now, self._run_tick)

    def _run_tick(self) -> None:
        self._schedule()
        self.tick += 1
        for _, step in self._steps:
            if self._timer is None:
                return
            self.faults.guard(step)
