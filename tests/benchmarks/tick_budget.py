"""Where a job's ticks go. Each tick counts once, for the first of `KINDS` that is true of it."""

import gc
import inspect
import time
from collections import Counter
from dataclasses import dataclass, field

from hodman.body.digs import REST_TICKS
from hodman.runtime import Phase
from hodman_features.builder import Build
from hodman_features.cli.demo_run import DemoRun

KINDS = ("fetching", "scaffolding", "digging", "clicking", "moving", "waiting")
# By the class or method that the job is waiting in.
_FETCHING = ("ChestSupply.",)
_SCAFFOLDING = (
    "ScaffoldRemover.",
    "DugScaffolding.",
    "RouteFollower.make",
    "Sweeper.",
    "Navigator._build_lift",
)
_STANDING = 0.01


@dataclass
class Budget:
    ticks: Counter = field(default_factory=Counter)
    # How often the legs came to the end of their way, and how many temporary blocks were placed.
    stops: int = 0
    scaffolding: int = 0
    # In the bot's own ticks.
    cpu_seconds: float = 0.0
    longest_tick: float = 0.0

    def __add__(self, other):
        return Budget(
            self.ticks + other.ticks,
            self.stops + other.stops,
            self.scaffolding + other.scaffolding,
            self.cpu_seconds + other.cpu_seconds,
            max(self.longest_tick, other.longest_tick),
        )

    def describe(self, placed):
        total, placed = max(self.ticks.total(), 1), max(placed, 1)
        shares = ", ".join(f"{kind} {self.ticks[kind] / total:.0%}" for kind in KINDS)
        return (
            f"{shares}; {placed / max(self.stops, 1):.1f} blocks a stop; "
            f"{self.scaffolding / placed:.3f} scaffolding and "
            f"{1000 * self.cpu_seconds / placed:.1f} ms of CPU a block; "
            f"longest tick {1000 * self.longest_tick:.0f} ms"
        )


class Stopwatch:
    """Fills `budget` while `job`, the coroutine of a build's `run`, goes on."""

    def __init__(self, build, job):
        self.budget, bot = Budget(), build.bot
        self._bot, self._job, self._ledger = bot, job, build.state.ledger
        self._legs, self._hands = bot.parts.legs, bot.parts.hands
        self._began, self._was_under_way, self._dug_at = 0.0, False, -REST_TICKS
        self._position, self._sequence = bot.me.position, bot.context.sequence
        bot.runtime.every_tick(Phase.EVENTS, self._begin_tick)
        bot.runtime.every_tick(Phase.WORK, self._end_tick)
        bot.world.watch(self._block_changed)
        # As the program does, which keeps all that was imported out of a tick's collections.
        gc.freeze()

    def _begin_tick(self):
        self._began = time.process_time()

    def _end_tick(self):
        budget, bot, cost = self.budget, self._bot, time.process_time() - self._began
        budget.cpu_seconds += cost
        budget.longest_tick = max(budget.longest_tick, cost)
        budget.ticks[self.kind()] += 1
        is_under_way = self._legs.journey is not None
        budget.stops += self._was_under_way and not is_under_way
        self._was_under_way = is_under_way
        self._position, self._sequence = bot.me.position, bot.context.sequence

    def kind(self):
        bot, waits = self._bot, list(awaiting(self._job))
        if any(name.startswith(_FETCHING) for name in waits):
            return "fetching"
        dig = self._hands._clicker.dig
        cells = [dig.order.position] if dig else list(self._hands.in_flight)
        is_on_scaffolding = bool(cells) and all(cell in self._ledger.scaffold for cell in cells)
        if is_on_scaffolding or any(name.startswith(_SCAFFOLDING) for name in waits):
            return "scaffolding"
        self._dug_at = bot.runtime.tick if dig else self._dug_at
        # The game makes a player pause after each dig that took time.
        if bot.runtime.tick - self._dug_at <= REST_TICKS + 1:
            return "digging"
        if bot.context.sequence != self._sequence:
            return "clicking"
        return "moving" if bot.me.position.distance_to(self._position) > _STANDING else "waiting"

    def _block_changed(self, position, before, after):
        free = self._hands.solver.book.free
        self.budget.scaffolding += bool(
            free[before] and not free[after] and position in self._ledger.scaffold
        )


class TimedRun(DemoRun):
    """After one bot's `build`, `stopwatch` has its budget. `state` is the job's, from its start."""

    def follow(self, bot, work, each_second=lambda: None):
        if work.cr_code is Build.run.__code__:
            build = inspect.getcoroutinelocals(work)["self"]
            self.state, self.stopwatch = build.state, Stopwatch(build, work)
        return super().follow(bot, work, each_second)


def awaiting(coroutine):
    """The names of the coroutines that it is waiting in, the outermost first."""
    while hasattr(coroutine, "cr_code"):
        yield coroutine.cr_code.co_qualname
        coroutine = coroutine.cr_await
