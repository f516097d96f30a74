"""Periodic checks of known multiblocks, on snapshots and off the reactor's thread."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

from hodman.config import MultiblockSettings
from hodman.runtime import Runtime, Scope
from hodman.world import World
from hodman_features.multiblock.manager import Instance
from hodman_features.multiblock.matches import Match, Matcher, Snapshot

# Snapshots are taken in the tick, so their size is rationed as well as their number.
_CELLS_A_TICK = 400_000
_CELLS_A_TICK_OF_REST = 20_000


@dataclass(frozen=True, slots=True)
class _Check:
    matcher: Matcher
    snapshot: Snapshot
    known: Match


class Rechecks:
    """Whichever has been due longest goes first. One serves one stay in a world, and ends with `scope`.

    `matcher_of` gives None for an instance that is gone or out of sight, which then rests until `ask`.
    """

    def __init__(
        self,
        runtime: Runtime,
        scope: Scope,
        world: World,
        settings: MultiblockSettings,
        matcher_of: Callable[[Instance], Matcher | None],
    ) -> None:
        self._runtime = runtime
        self._scope = scope
        self._world = world
        self._settings = settings
        self._matcher_of = matcher_of
        self._queue: list[tuple[int, int, Instance]] = []
        self._due: dict[Instance, int] = {}
        self._order = count()
        # The revision that each check under way was started at.
        self._running: dict[Instance, int] = {}
        self._busy_threads = 0
        self._results: list[tuple[Instance, Match | None]] = []

    def ask(self, instance: Instance, *, at_once: bool = False) -> None:
        if self._matcher_of(instance) is not None:
            self._plan(instance, self._runtime.tick + (0 if at_once else self._rest(instance)))

    def _rest(self, instance: Instance) -> int:
        interval = self._settings.formed_ticks if instance.formed else self._settings.unformed_ticks
        return max(interval, instance.region.volume // _CELLS_A_TICK_OF_REST)

    def take_results(self) -> list[tuple[Instance, Match | None]]:
        """Those that nothing has overtaken. Call it after this tick's changes have been counted."""
        results, self._results = self._results, []
        return [(each, match) for each, match in results if self._running.pop(each) == each.revision]

    def start_due(self) -> None:
        free = self._settings.threads - self._busy_threads
        batch: list[tuple[Instance, _Check]] = []
        cells, now = 0, self._runtime.tick
        while free > 0 and len(batch) < self._settings.checks_a_tick and cells < _CELLS_A_TICK:
            if not self._queue or self._queue[0][0] > now:
                break
            due, _, instance = heapq.heappop(self._queue)
            if self._due.get(instance) != due:
                continue
            del self._due[instance]
            if instance in self._running:
                self._plan(instance, now + 1)
            elif matcher := self._matcher_of(instance):
                snapshot = Snapshot(self._world, instance.region, with_data=matcher.reads_data)
                batch.append((instance, _Check(matcher, snapshot, instance.match)))
                cells += instance.region.volume
                self._running[instance] = instance.revision
                self._plan(instance, now + self._rest(instance))
        for first in range(min(free, len(batch))):
            self._scope.spawn(self._run(dict(batch[first::free])))

    def _plan(self, instance: Instance, due: int) -> None:
        if due < self._due.get(instance, due + 1):
            self._due[instance] = due
            heapq.heappush(self._queue, (due, next(self._order), instance))

    async def _run(self, checks: dict[Instance, _Check]) -> None:
        self._busy_threads += 1
        try:
            matches = await self._runtime.in_thread(self._judge, tuple(checks.values()))
        except Exception as error:
            self._runtime.faults.report("A check of multiblocks", error)
            for instance in checks:
                del self._running[instance]
        else:
            self._results.extend(zip(checks, matches, strict=True))
        finally:
            self._busy_threads -= 1

    def _judge(self, checks: Sequence[_Check]) -> list[Match | None]:
        # Stopping early lets the process end without waiting for the rest.
        return [each.matcher.judge(each.snapshot, each.known) for each in checks if not self._scope.closed]
