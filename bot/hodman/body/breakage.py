"""The blocks that the bot has just broken, or that broke because of that, and what falls out of them."""

from __future__ import annotations

import math
from collections.abc import Iterable

from hodman.body.sightings import JUST_AFTER, MEMORY_SECONDS, MERGING, SAME_MOMENT, LastDig, Sighting
from hodman.runtime import Runtime
from hodman.world import World
from hodman_protocol.geometry import FACES, BlockPos, Box, Vec3
from hodman_protocol.registry import Trait

# How long after a click its block may break.
CLICK_SECONDS = 10.0
_ROLLING = 3.0
_LAST_DIGS = 4


class Breakage:
    def __init__(self, runtime: Runtime, world: World) -> None:
        self.last_digs: list[LastDig] = []
        # The cells that the bot or its crew clicked, with when.
        self.clicked: dict[BlockPos, float] = {}
        self._runtime, self._world = runtime, world
        # Those changed by that, and those whose drops are the bot's.
        self._stirred: dict[BlockPos, float] = {}
        self._broken: dict[BlockPos, float] = {}
        # The digs before the last join, with the time of the join.
        self._unwitnessed: list[LastDig] = []

    def note_click(self, *cells: BlockPos) -> None:
        self.clicked.update(dict.fromkeys(cells, self._runtime.now))

    def note_dig(self, cell: BlockPos, block: str) -> None:
        kind = self._world.registry.blocks[block]
        dig = LastDig(self._world.dimension.name, cell, self._runtime.now, [kind.item, *kind.drops])
        self.last_digs = [*self.last_digs[1 - _LAST_DIGS :], dig]

    def note_join(self) -> None:
        """The last digs before the line went dead may have dropped something unseen."""
        now = self._runtime.now
        self._unwitnessed = [
            dig._replace(time=now) for dig in self.last_digs if now - dig.time < MEMORY_SECONDS
        ]

    def note_change(self, cell: BlockPos, before: int, after: int, *, is_on_site: bool) -> bool:
        """Whether a block has broken whose drops are the bot's."""
        registry = self._world.registry
        if not (self.clicked or self._stirred or is_on_site) or before >= registry.state_count:
            return False
        if registry.block_of(before) is registry.block_of(after):
            return False
        now, stirred = self._runtime.now, self._stirred
        if now - self.clicked.get(cell, -math.inf) <= CLICK_SECONDS or any(
            now - stirred.get(cell.step(face), -math.inf) <= SAME_MOMENT for face in FACES
        ):
            stirred[cell] = now
        elif not is_on_site:
            return False
        if has_broken := not registry.traits.item(before) & Trait.AIR.value:
            self._broken[cell] = now
        return has_broken

    def forget_the_old(self) -> None:
        now = self._runtime.now
        for cells in (self.clicked, self._stirred, self._broken):
            for cell in [cell for cell, time in cells.items() if now - time > CLICK_SECONDS]:
                del cells[cell]

    def may_have_dropped(self, cell: BlockPos, sighting: Sighting) -> bool:
        """What was seen before the click only lay on the block."""
        is_later = sighting.time >= self.clicked.get(cell, -math.inf)
        return is_later and sighting.fell_out_of(cell) and not sighting.thrower

    def has_just_dropped(self, sighting: Sighting) -> bool:
        now, start = self._runtime.now, sighting.start.block
        return any(
            now - self._broken.get(cell, -math.inf) <= JUST_AFTER and sighting.fell_out_of(cell)
            for cell in Box(start, start).grown(1)
        )

    def has_dropped_late(self, sighting: Sighting, name: str, fresh: Iterable[Sighting]) -> bool:
        """On a server that lags: the first drop out of a dug cell, if it is what that block gives."""
        for dig in self.last_digs if not sighting.thrower else ():
            cell = BlockPos(*dig.cell)
            if name in dig.names and cell in self._broken and sighting.fell_out_of(cell):
                since = (each for each in fresh if each.time >= dig.time and each.fell_out_of(cell))
                return next(since, None) is sighting
        return False

    def has_dropped_unseen(self, sighting: Sighting, name: str) -> bool:
        x, y, z = sighting.start
        return any(
            name in names
            and dimension == self._world.dimension.name
            and 0 <= sighting.time - joined_at <= CLICK_SECONDS
            and math.hypot(x - cell[0] - 0.5, z - cell[2] - 0.5) <= _ROLLING
            and y <= cell[1] + _ROLLING
            for dimension, cell, joined_at, names in self._unwitnessed
        )

    def has_just_broken_by(self, point: Vec3) -> bool:
        now = self._runtime.now
        return any(
            now - time <= SAME_MOMENT and cell.centre.distance_to(point) <= MERGING
            for cell, time in self._broken.items()
        )
