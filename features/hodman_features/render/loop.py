"""The one loop for all effects."""

from __future__ import annotations

import logging
import threading
from collections import deque
from collections.abc import Callable, Generator, Mapping, Sequence

from hodman.runtime import TICK_SECONDS, Fiber, Phase, Runtime, Scope
from hodman_features.render.register import Entry, Register
from hodman_features.render.renderable import Renderable, RenderContext, Stroke, Viewer

log = logging.getLogger(__name__)

FAILURES_TO_SUSPEND = 5
_EFFECTS_A_SLICE = 8


class RenderLoop:
    """Each frame is a snapshot of the players, then a pass that sees only that snapshot.

    The pass runs within the tick's budget of work; frames that come due while it lasts are skipped.
    `start`, `stop`, `add`, `remove`, `get` and `size` are safe from any thread.
    """

    def __init__(
        self,
        runtime: Runtime,
        scope: Scope,
        snapshot: Callable[[], Sequence[Viewer]],
        output: Callable[[list[Stroke]], None],
        *,
        period: int = 1,
        view_distance: float = 48.0,
    ) -> None:
        self._runtime = runtime
        self._scope = scope
        self._snapshot = snapshot
        self._output = output
        self._period = max(1, period)
        self._view_distance = view_distance
        self._register = Register()
        self._lock = threading.Lock()
        self._own_thread = threading.get_ident()
        self._to_clean: deque[Renderable] = deque()
        self._is_running = False
        self._frame = 0
        self._pass: Fiber[None] | None = None
        scope.on_close(runtime.every_tick(Phase.RENDER, self._tick))
        scope.on_close(self.stop)

    def start(self) -> None:
        self._is_running = True

    def stop(self) -> None:
        """Stop drawing, and remove and clean up every effect. It may be started again."""
        self._is_running = False
        self.remove_unless(lambda _: False)

    def add(self, effect: Renderable) -> None:
        """It replaces the owner's effect with the same key."""
        distance = effect.view_distance if (effect.view_distance or 0) > 0 else None
        entry = Entry(effect, effect.owner.lower(), effect.key, effect.place, distance or self._view_distance)
        with self._lock:
            for old in self._register.of(entry.owner, entry.key):
                self._register.remove(old)
                if old.effect is not effect:
                    self._to_clean.append(old.effect)
            self._register.add(entry)
        self._clean_up()

    def remove(self, owner: str, key: str | None = None) -> int:
        """One of the owner's effects, or all of them. Gives how many there were."""
        with self._lock:
            entries = self._register.of(owner, key)
            for entry in entries:
                self._register.remove(entry)
                self._to_clean.append(entry.effect)
        self._clean_up()
        return len(entries)

    def remove_unless(self, is_kept: Callable[[str], bool]) -> None:
        """`is_kept` is asked of each owner's name, in lower case."""
        with self._lock:
            owners = self._register.owners()
        for owner in owners:
            if not is_kept(owner):
                self.remove(owner)

    def get(self, owner: str, key: str = "default") -> Renderable | None:
        with self._lock:
            return next((entry.effect for entry in self._register.of(owner, key)), None)

    def size(self) -> int:
        return self._register.size

    def _clean_up(self) -> None:
        while self._to_clean and threading.get_ident() == self._own_thread:
            self._runtime.faults.guard(self._to_clean.popleft().clean_up)

    def _tick(self) -> None:
        self._clean_up()
        if self._is_running and self._runtime.tick % self._period == 0:
            self._frame += 1
            if self._register.size and (self._pass is None or self._pass.done):
                players = {viewer.name.lower(): viewer for viewer in self._snapshot()}
                self._pass = self._scope.spawn(self._runtime.work(self._render(self._frame, players)))

    def _render(self, frame: int, players: Mapping[str, Viewer]) -> Generator[None, None, None]:
        with self._lock:
            entries = self._register.in_range_of(players.values())
        strokes: list[Stroke] = []
        for count, entry in enumerate(entries, 1):
            if not entry.is_gone and entry.failures < FAILURES_TO_SUSPEND:
                try:
                    strokes += self._render_one(entry, frame, players)
                except Exception as error:
                    _count_failure(entry, error)
            if count % _EFFECTS_A_SLICE == 0:
                yield
        if self._is_running:
            self._runtime.faults.guard(self._output, strokes)

    def _render_one(self, entry: Entry, frame: int, players: Mapping[str, Viewer]) -> list[Stroke]:
        effect, owner = entry.effect, players.get(entry.owner)
        anchor = entry.place or owner
        if anchor is None or not effect.active():
            return []
        (x, y, z), limit = anchor.position, entry.distance**2
        viewers = [
            viewer
            for name, viewer in players.items()
            if viewer.dimension == anchor.dimension
            and (effect.audience is None or name in effect.audience)
            and (viewer.position.x - x) ** 2 + (viewer.position.y - y) ** 2 + (viewer.position.z - z) ** 2
            <= limit
        ]
        strokes: list[Stroke] = []
        if viewers:
            seconds = frame * self._period * TICK_SECONDS
            effect.render(RenderContext(frame, seconds, owner, anchor.position, viewers, effect, strokes))
            entry.failures = 0
        return strokes


def _count_failure(entry: Entry, error: Exception) -> None:
    entry.failures += 1
    if not entry.is_reported:
        entry.is_reported = True
        log.error(
            "The effect %r of %s failed, and is suspended if it does so %d frames running: %s",
            entry.key,
            entry.owner or "the bot",
            FAILURES_TO_SUSPEND,
            error,
            exc_info=error,
        )
