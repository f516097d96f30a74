"""Long forecasts, kept so that one which is asked for again goes on from where it had got to."""

from __future__ import annotations

from collections.abc import Hashable

from hodman.foresight.ripple import Ripple

_MOST_KEPT, _WORTH_KEEPING = 32, 30


class Memory:
    def __init__(self) -> None:
        self._kept: dict[Hashable, Ripple] = {}

    def recall(self, fresh: Ripple) -> Ripple:
        """One that began in the same way and has read nothing that has changed since, if there is one."""
        if not fresh.is_stirred:
            return fresh
        start = tuple(fresh.changes.items()), tuple(fresh.effects), fresh.primed, fresh.is_hot
        kept = self._kept.pop(start, None)
        if kept is None or kept.updates < _WORTH_KEEPING or not kept.before.carry_over(fresh.before):
            kept = fresh
        if len(self._kept) > 2 * _MOST_KEPT:
            long = [each for each in self._kept.items() if each[1].updates >= _WORTH_KEEPING]
            self._kept = dict(long[-_MOST_KEPT:])
        self._kept[start] = kept
        return kept
