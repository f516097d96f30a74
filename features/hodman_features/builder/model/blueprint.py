"""A site in one game version's state ids: tables by palette index, so that whole grids are judged at once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hodman.placement import Hindrance, Looks, rulebook_for
from hodman_features.builder.model.problems import Reason
from hodman_features.builder.model.site import Site
from hodman_features.schematics import OUTSIDE, cost, left_out_reason
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos
from hodman_protocol.registry import Registry, Trait

AIR_ID = 0
ANY_HEADING = (1 << len(HORIZONTAL_FACES)) - 1
TABLE_SIZE = 0x10000
FLUIDS = frozenset({"water", "lava", "bubble_column"})

_LEFT_OUT = {Hindrance.NO_ITEM: Reason.NO_ITEM, Hindrance.OPERATOR_ONLY: Reason.RESTRICTED}


class Blueprint:
    """`by_command` keeps the blocks that have no item, as commands can set those.

    `use_up` keeps skipped blocks too, as optional: they are built for as long as their materials last.
    """

    def __init__(
        self, site: Site, registry: Registry, *, by_command: bool = False, use_up: bool = False
    ) -> None:
        self.site = site
        self.registry = registry
        self.book = rulebook_for(registry)
        self._by_command = by_command
        self._use_up = use_up
        self.optional = frozenset(
            index for index, state in enumerate(site.palette) if use_up and self._is_skipped(state)
        )
        judged = [self._judge(state) for state in site.palette]
        # None where nothing is asked of the cell.
        self.ids: list[int | None] = [each if isinstance(each, int) else None for each in judged]
        self.left_out: list[Reason | None] = [each if isinstance(each, Reason) else None for each in judged]
        self.left_out_count = sum(n for n, why in zip(site.counts, self.left_out, strict=True) if why)
        self.total = site.block_count - self.left_out_count
        # Cells of flowing fluid, which never count against a build.
        self.flowing = sum(
            n for n, each in zip(site.counts, self.ids, strict=True) if each and self.is_empty(each)
        )

    def wanted(self, position: BlockPos) -> int | None:
        index = self.site.index_at(position)
        return None if index == OUTSIDE else self.ids[index]

    def block_at(self, position: BlockPos) -> BlockState:
        """With all its properties, which the site's own may lack. Air outside the job, or if unknown."""
        return self.registry.complete(self.site.block_at(position) or AIR) or AIR

    def is_to_place(self, position: BlockPos) -> bool:
        return bool(self.to_place[self.site.index_at(position)])

    def wants_block(self, position: BlockPos) -> bool:
        return self.is_block(self.site.index_at(position))

    def is_block(self, index: int) -> bool:
        """Whether that entry of the palette asks for more than an empty cell."""
        wanted = self.ids[index] if index < len(self.ids) else None
        return wanted is not None and not self.is_empty(wanted)

    def has_same_item(self, index: int, actual: int) -> bool:
        """Whether a click meant for that entry of the palette could have made this state."""
        wanted, registry = self.ids[index] if index < len(self.ids) else None, self.registry
        if wanted is None or actual >= registry.state_count:
            return False
        return registry.block_of(actual).item == registry.block_of(wanted).item

    @cached_property
    def is_weed(self) -> NDArray[np.bool_]:
        """By state id: what stops a click, and yet gives way to any block."""
        weeds = np.zeros(TABLE_SIZE, np.bool_)
        is_seen = self.registry.traits & (Trait.NO_OUTLINE | Trait.WATER | Trait.LAVA).value == 0
        weeds[: len(is_seen)] = self.book.free[: len(is_seen)] & is_seen
        return weeds

    def is_empty(self, state_id: int) -> bool:
        """Air, or a flowing fluid, which comes and goes by itself."""
        return self.book.keys.item(state_id) == self.book.keys.item(AIR_ID)

    def is_outdoors(self, position: BlockPos) -> bool:
        """Whether a flyer could come straight up to the cell from a side of the finished build."""
        y, z, x = self.site.cell_of(position)
        layers = self.site.grid[max(y - 1, 0) : y + 1]
        lines = layers[:, z, :x], layers[:, z, x + 1 :], layers[:, :z, x], layers[:, z + 1 :, x]
        return any(not self.to_place.take(line).any() for line in lines)

    @cached_property
    def costs(self) -> list[Mapping[str, int]]:
        return [{} if each is None else cost(self.registry.state(each), self.registry) for each in self.ids]

    @cached_property
    def headings(self) -> NDArray[np.uint8]:
        """By palette index: the ways that the player may face to place it, as `heading_bits`."""
        table = np.full(TABLE_SIZE, ANY_HEADING, np.uint8)
        for index, each in enumerate(self.ids):
            if each is not None and self.to_place[index] and self.site.counts[index]:
                table[index] = heading_bits(way.looks for way in self.book.ways(each))
        return table

    @cached_property
    def to_place(self) -> NDArray[np.bool_]:
        """By palette index: whether it takes a click of its own."""
        table = np.zeros(TABLE_SIZE, np.bool_)
        table[: len(self.ids)] = [
            each is not None and not state.is_air and not self.book.is_caused(each)
            for each, state in zip(self.ids, self.site.palette, strict=True)
        ]
        return table

    def _judge(self, state: BlockState) -> int | Reason:
        if state.is_air:
            return AIR_ID
        complete = self.registry.complete(state)
        if complete is None:
            return Reason.UNKNOWN
        wanted, skipped = self.registry.state_id(complete), self.site.skipped
        if self._is_skipped(state) and (not self._use_up or state.name in FLUIDS):
            return Reason.SKIPPED
        if skipped & {"water", "water_bucket"} and state.name != "lava":
            wanted = self.book.dry(wanted)
            if wanted == AIR_ID:
                return Reason.SKIPPED
        why = left_out_reason(complete, self.registry)
        if why is not None and not (self._by_command and why == Reason.NO_ITEM):
            return Reason(why)
        if self._by_command or self.book.is_caused(wanted):
            return wanted
        never = self.book.why_never(wanted, creative=True)
        return wanted if never is None else _LEFT_OUT.get(never, wanted)

    def _is_skipped(self, state: BlockState) -> bool:
        if state.name in self.site.skipped or state.name not in self.registry.blocks:
            return state.name in self.site.skipped
        if state.name == "piston_head":
            return ("sticky_piston" if state.get("type") == "sticky" else "piston") in self.site.skipped
        return self.registry.blocks[state.name].item in self.site.skipped


def heading_bits(looks: Iterable[Looks]) -> int:
    """A bit for each way that the player may face, in the order of HORIZONTAL_FACES."""
    headings = frozenset().union(*(each.headings for each in looks))
    return sum(1 << HORIZONTAL_FACES.index(heading) for heading in headings) or ANY_HEADING
