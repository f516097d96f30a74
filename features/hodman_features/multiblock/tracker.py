"""Keeps one world's multiblocks true to the mirror, as blocks change and chunks come and go."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from dataclasses import replace

from hodman import BlockChange, BlockPos, ChunkPos
from hodman.config import MultiblockSettings
from hodman.runtime import Runtime, Scope
from hodman.world import World
from hodman_features.multiblock.manager import Instance, Manager
from hodman_features.multiblock.matches import Match, Matcher
from hodman_features.multiblock.matching import scan_chunk
from hodman_features.multiblock.rechecks import Rechecks

# Beyond this many cells read in a tick, scanning the chunks in the background is cheaper.
_READS_A_TICK = 12_000
# Of one name, in one stay. More than that is part of the landscape.
_MOST_DISCOVERED = 2000


class Tracker:
    """One serves one stay in a world, and ends with `scope`."""

    def __init__(
        self,
        runtime: Runtime,
        scope: Scope,
        world: World,
        settings: MultiblockSettings,
        manager: Manager,
        matchers: Mapping[str, Matcher],
    ) -> None:
        self.manager = manager
        self.scope = scope
        self.rechecks = Rechecks(runtime, scope, world, settings, self._matcher_in_sight)
        self._runtime = runtime
        self._world = world
        self._matchers = matchers
        # What each cell that changed in this tick held before.
        self._before: dict[BlockPos, int] = {}
        self._unscanned: dict[ChunkPos, None] = {}
        # Chunks that hold an anchor. What stands there may reach into a chunk that comes later.
        self._anchored: set[ChunkPos] = set()
        self._is_scanning = False
        self._discovered: Counter[str] = Counter()

    def is_too_common(self, name: str) -> bool:
        """Whether chunks are no longer scanned for it."""
        return self._discovered[name] >= _MOST_DISCOVERED

    def block_changed(self, position: BlockPos, before: int) -> None:
        self._before.setdefault(position, before)

    def chunk_loaded(self, chunk: ChunkPos) -> None:
        for instance in self.manager.in_chunk(chunk):
            instance.revision += 1
            self.rechecks.ask(instance, at_once=True)
        self._rescan_around(chunk)

    def chunk_dropped(self, chunk: ChunkPos) -> None:
        self._anchored.discard(chunk)
        for instance in self.manager.in_chunk(chunk):
            instance.revision += 1

    def take_up(self, name: str) -> None:
        """Its matcher has become ready."""
        del self._discovered[name]
        for instance in self.manager.named(name):
            self.manager.reshape(instance, instance.match)
            self.rechecks.ask(instance, at_once=True)
        self._unscanned.update(dict.fromkeys(map(ChunkPos._make, self._world.chunks)))

    def step(self) -> None:
        self.follow_changes()
        for instance, match in self.rechecks.take_results():
            if instance in self.manager:
                self._settle(instance, match, {})
        self.rechecks.start_due()
        if self._unscanned and not self._is_scanning:
            self._is_scanning = True
            self.scope.spawn(self._scan_pending())

    def follow_changes(self) -> None:
        if not self._before:
            return
        changed, self._before = self._before, {}
        touched: dict[Instance, dict[BlockPos, int]] = {}
        for position, before in changed.items():
            for instance in self.manager.touching(position):
                matcher = self._matchers.get(instance.name)
                if matcher and matcher.matters(instance.match, position, before, self._state(position)):
                    touched.setdefault(instance, {})[position] = before
        for instance, causes in touched.items():
            instance.revision += 1
            if instance in self.manager and (matcher := self._matchers.get(instance.name)):
                self._settle(instance, matcher.judge(self._world, instance.match), causes)
        self._look_for_new(changed)

    def survey(self, matchers: Sequence[Matcher]) -> Generator[None, None, None]:
        """Scan every loaded chunk for these."""
        for chunk in list(self._world.chunks):
            yield from self._scan(matchers, ChunkPos(*chunk))
            yield

    def _look_for_new(self, changed: Mapping[BlockPos, int]) -> None:
        reads_left, left_over = _READS_A_TICK, set()
        matchers = list(self._matchers.values())
        for position, before in changed.items():
            state = self._state(position)
            for matcher in matchers:
                cost = matcher.cost(state)
                if state in matcher.anchors:
                    self._anchored.add(position.chunk)
                if cost > reads_left:
                    left_over.add(position.chunk)
                elif cost:
                    reads_left -= cost
                    for match in matcher.completed_by(self._world, position):
                        self._adopt(match, {position: before})
                if state in matcher.controllers:
                    self._adopt_controller(matcher, position)
        for chunk in sorted(left_over):
            self._rescan_around(chunk)

    def _adopt_controller(self, matcher: Matcher, position: BlockPos) -> None:
        if not any(
            each.name == matcher.name
            and (each.position == position or (each.formed and position in each.box))
            for each in self.manager.touching(position)
        ):
            self.manager.add(Instance.at(matcher.name, position))

    def _adopt(self, match: Match, causes: Mapping[BlockPos, int]) -> None:
        instance = self.manager.get_at(match.position, name=match.name)
        if (instance is None or not instance.formed) and not self.manager.twin_of(match):
            if instance is None:
                self.manager.add(instance := Instance(match))
            self._settle(instance, match, causes)

    def _settle(self, instance: Instance, match: Match | None, causes: Mapping[BlockPos, int]) -> None:
        manager = self.manager
        if match is None:
            instance.match = replace(instance.match, lacking=(), unseen=False)
            manager.update_formed(instance, False, changes=self._changes(instance, causes))
            manager.remove_at(instance.position, name=instance.name)
        elif match.complete and manager.twin_of(match, besides=instance):
            manager.remove_at(instance.position, name=instance.name)
        elif match.complete or match.missing:
            manager.reshape(instance, match)
            if instance.formed != match.complete:
                manager.update_formed(instance, match.complete, changes=self._changes(instance, causes))

    def _changes(self, instance: Instance, causes: Mapping[BlockPos, int]) -> list[BlockChange]:
        """The likeliest culprits first: cells that are now wrong, and blocks that went."""
        state, wrong = self._world.registry.state, {lack.position for lack in instance.match.lacking}
        changes = [
            BlockChange(position, state(before), after)
            for position, before in causes.items()
            if (after := self._world.block_at(position)) is not None and before != self._state(position)
        ]
        return sorted(changes, key=lambda change: (change.position not in wrong, change.before.is_air))

    def _rescan_around(self, chunk: ChunkPos) -> None:
        span = (max((matcher.reach for matcher in self._matchers.values()), default=0) + 15) >> 4
        self._unscanned[chunk] = None
        for other in self._anchored:
            if abs(other.x - chunk.x) <= span and abs(other.z - chunk.z) <= span:
                self._unscanned[other] = None

    async def _scan_pending(self) -> None:
        try:
            await self._runtime.work(self._drain())
        finally:
            self._is_scanning = False

    def _drain(self) -> Generator[None, None, None]:
        while self._unscanned:
            del self._unscanned[chunk := next(iter(self._unscanned))]
            yield from self._scan(list(self._matchers.values()), chunk)
            yield

    def _scan(self, matchers: Sequence[Matcher], chunk: ChunkPos) -> Generator[None, None, None]:
        matchers = [matcher for matcher in matchers if not self.is_too_common(matcher.name)]
        ready = {matcher.name: matcher for matcher in matchers}
        for match in scan_chunk(self._world, matchers, chunk):
            if self.scope.closed:
                return
            self._anchored.add(chunk)
            # A definition can be replaced while its scan is paused.
            if match is not None and self._matchers.get(match.name) is ready[match.name]:
                self._discovered[match.name] += not self.manager.contains_at(match.position, name=match.name)
                self._adopt(match, {})
            yield

    def _matcher_in_sight(self, instance: Instance) -> Matcher | None:
        chunks = self._world.chunks
        if instance in self.manager and any(chunk in chunks for chunk in instance.region.chunks()):
            return self._matchers.get(instance.name)
        return None

    def _state(self, position: BlockPos) -> int:
        return self._world.state_id(*position)
