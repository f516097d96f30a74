"""Whether a round of taking scaffolding down is getting anywhere."""

from __future__ import annotations

import math
from collections import Counter

from hodman_protocol.geometry import BlockPos

_MOST_RETURNS = 3


class Headway:
    """Either side of a wall, each pillar may be the only way to the other."""

    def __init__(self) -> None:
        self.has_stood: set[BlockPos] = set()
        self._standing: set[BlockPos] = set()
        self._least_work = math.inf
        # How often each cell has been filled again since there was less to do than ever.
        self._returns: Counter[BlockPos] = Counter()

    def note(self, standing: set[BlockPos], drops: int) -> None:
        self._returns.update((standing - self._standing) & self.has_stood)
        self._standing = standing
        self.has_stood |= standing
        if (work := len(standing) + drops) < self._least_work:
            self._least_work = work
            self._returns.clear()

    @property
    def is_going_in_circles(self) -> bool:
        return max(self._returns.values(), default=0) >= _MOST_RETURNS
