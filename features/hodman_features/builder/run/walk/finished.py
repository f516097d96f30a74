"""The site as it will be, to tell what can be left for later."""

from __future__ import annotations

from collections.abc import Generator

import numpy as np
from numpy.typing import NDArray

from hodman.paths import Airspace, Mask, opens_by_hand
from hodman_features.builder.model.blueprint import TABLE_SIZE
from hodman_features.builder.model.sifting import StateTest
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import Trait

_MARGIN = 3
_KEPT = 0xFFFF


class FinishedSite:
    """The world with the build complete, its doors open, and neither scaffolding nor late cacti."""

    def __init__(self, place: Workplace) -> None:
        self.registry = registry = place.bot.world.registry
        self._world, self._site, self._ledger = place.bot.world, place.site, place.ledger
        self._build_order, traits = place.state.order, registry.traits
        self._falls = StateTest(lambda each: each < len(traits) and traits.item(each) & int(Trait.GRAVITY))
        self._box = place.site.box.grown(_MARGIN)
        self._open_to_outside: Mask | None = None
        self._open_on_foot: Mask | None = None
        self._was_clearing = False
        ids = place.state.blueprint.ids
        self._wanted = np.full(TABLE_SIZE, _KEPT, np.uint16)
        self._wanted[: len(ids)] = [each or _KEPT for each in ids]
        self._passable = self._wanted.copy()
        self._passable[
            [index for index, each in enumerate(ids) if each and opens_by_hand(registry.state(each))]
        ] = 0

    def explore(self) -> Generator[None, None, None]:
        """Until this has been done, no cell counts as open to the outside."""
        if self._open_to_outside is None or self._was_clearing > self._build_order.clearing:
            self._was_clearing = self._build_order.clearing
            airspace = Airspace(self, self._box)
            self._open_on_foot = yield from airspace.flood(on_foot=True)
            self._open_to_outside = yield from airspace.flood()

    def is_open_to_outside(self, feet: BlockPos) -> bool:
        return self._is_in(self._open_to_outside, feet)

    def can_be_walked_out_of(self, feet: BlockPos) -> bool:
        """With no pillar that has to stay behind."""
        return self._is_in(self._open_on_foot, feet)

    def dead_ends(self, box: Box) -> Mask:
        """The cells of the site in that box that cannot be walked out of, as [y, z, x]."""
        mask = np.zeros((box.size[1], box.size[2], box.size[0]), np.bool_)
        if self._open_on_foot is not None and (part := box.overlap(self._site.box)):
            mask[box.slices_of(part)] = ~self._open_on_foot[self._box.slices_of(part)]
        return mask

    def _is_in(self, mask: Mask | None, feet: BlockPos) -> bool:
        low = self._box.low
        return mask is not None and feet in self._box and mask[feet.y - low.y, feet.z - low.z, feet.x - low.x]

    def state_id(self, x: int, y: int, z: int) -> int:
        cell = BlockPos(x, y, z)
        wanted: int = self._wanted.item(self._site.index_at(cell))
        if wanted != _KEPT:
            return wanted
        return 0 if cell in self._ledger.scaffold else self._world.state_id(x, y, z)

    def read(self, box: Box) -> NDArray[np.uint16]:
        state_ids = self._world.read(box)
        for cell in self._ledger.scaffold:
            if cell in box:
                state_ids[box.slices_of(Box(cell, cell))] = 0
        if part := box.overlap(self._site.box):
            wanted = self._passable.take(self._site.grid[self._site.slices_of(part)])
            np.copyto(state_ids[box.slices_of(part)], wanted, where=wanted != _KEPT)
            if (late := self._build_order.late_cacti) is not None:
                state_ids[box.slices_of(part)][late[self._site.slices_of(part)]] = 0
        # Sand that the schematic leaves in mid-air is never placed.
        state_ids[1:][self._falls(state_ids[1:]) & (state_ids[:-1] == 0)] = 0
        return state_ids
