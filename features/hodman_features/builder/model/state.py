"""The state of one job, which a crew shares. It is never stored: resuming is a survey."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Generator, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hodman import Ledger
from hodman.placement import Match
from hodman.tasks import Purpose
from hodman.world import World
from hodman_features.builder.model.blueprint import Blueprint
from hodman_features.builder.model.draining import find_what_to_drain
from hodman_features.builder.model.furnishing.pieces import FIRING
from hodman_features.builder.model.furnishing.state import Furnishing
from hodman_features.builder.model.guard import Guard
from hodman_features.builder.model.options import BuildOptions, Obstacles
from hodman_features.builder.model.order import BuildOrder
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.model.progress import FetchMeter, RateMeter
from hodman_features.builder.model.sifting import mask_of, pieces, singles
from hodman_features.builder.model.signs import SignTexts
from hodman_features.builder.model.site import Site
from hodman_features.builder.model.survey import LastSeen, Status, Survey
from hodman_features.builder.model.turns import Turn
from hodman_features.builder.model.waters import Waters, find_waters
from hodman_protocol.geometry import FACES, BlockPos, Box, ChunkPos, Vec3
from hodman_protocol.registry import Registry

MOST_TRIES = 3
_MOST_RELAPSES = 8
_IN_SIGHT = 16


class BuildState:
    def __init__(
        self,
        site: Site,
        options: BuildOptions,
        ledger: Ledger,
        registry: Registry,
        *,
        by_command: bool = False,
        use_up: bool = False,
        can_fly: bool = True,
        purpose: Purpose | None = None,
    ) -> None:
        self.site = site
        self.options = options
        self.ledger = ledger
        # What the log calls every action, if not by what it does.
        self.purpose = purpose
        self.blueprint = Blueprint(site, registry, by_command=by_command, use_up=use_up)
        self.survey = Survey(self.blueprint, ledger.left_in)
        self.signs = SignTexts(self.survey)
        self.furnishing = Furnishing(site.design, options.contents, registry, ledger)
        self.order = BuildOrder(self.survey, can_fly=can_fly)
        self.guard = Guard(self.blueprint, options, ledger, undoing=purpose is Purpose.UNDO)
        self.meter, self.fetching = RateMeter(), FetchMeter()
        self.placed = self.broken = self.misplaced = self.supports = 0
        # Tries are never given back, which is why every run ends.
        self.refusals: Counter[BlockPos] = Counter()
        self.digs: Counter[BlockPos] = Counter()
        # How often a block that was right has been taken out for a moment, which costs it no try.
        self.lifts: Counter[BlockPos] = Counter()
        self.refusals_in_a_row = 0
        # How often a cell has needed work again, as where a piston runs to and fro.
        self._relapses: Counter[BlockPos] = Counter()
        self._placements = np.zeros(site.grid.shape, np.uint8)
        # Cells whose state comes from the creative item, as no click there gives it.
        self.stamped: set[BlockPos] = set()
        # Cells with a click under way, and temporary blocks in use, by any bot.
        self.clicked: set[BlockPos] = set()
        self.props: set[BlockPos] = set()
        # Cells that got their block ahead of its turn, to stop a fluid.
        self.plugged: set[BlockPos] = set()
        self.waters = Waters()
        # Cells that get a plain block to take their water away.
        self.fillings: set[BlockPos] = set()
        # Those of `clicked` that will need another click.
        self.begun: set[BlockPos] = set()
        # Scaffolding whose drops were not picked up, and the items that it drops.
        self.scaffold_lost = 0
        self.scaffold_drops: set[str] = set()
        # Sentences for the last message.
        self.remarks: set[str] = set()
        self._was_empty: NDArray[np.bool_] | None = None
        self.stopped: str | None = None
        self.is_cancelled = False
        # For each cell that was put off as it would set pistons off, those pistons.
        self.would_move: dict[BlockPos, list[BlockPos]] = {}
        # Whether all else stands, so that those pistons may take up their own position.
        self.is_starting = False
        # The counts of cells right and to clear when all that could be built stood, until the last look.
        self.blocks_when_built: tuple[int, int] | None = None
        # Whether the site is lit for the work and its dark floors are counted, and whether it has been lit.
        self.minds_the_dark, self.is_lit = True, False

    def placements(self, position: BlockPos) -> int:
        return self._placements.item(self.site.cell_of(position)) if position in self.site.box else 0

    @cached_property
    def has_moving_parts(self) -> bool:
        """Whether a stray pulse could move a block or an item."""
        return Turn.MOVER in self.order.stages or any(each.name in FIRING for each in self.furnishing.stores)

    @cached_property
    def has_tnt(self) -> bool:
        return any(block.name == "tnt" for block in self.site.palette)

    def has_tries_left(self, position: BlockPos) -> bool:
        return self.placements(position) - self.lifts[position] < MOST_TRIES

    def count_foundation(self) -> int:
        """Its blocks that stand."""
        if self.site.within is None:
            return 0
        is_foundation = (self.site.grid > len(self.site.within.palette)) & (
            self.site.grid < len(self.site.palette)
        )
        return int(np.count_nonzero(self.survey.status[is_foundation] == int(Status.RIGHT)))

    def was_empty(self, position: BlockPos) -> bool:
        """Whether it is a cell of the site that had no block when building began."""
        if position not in self.site.box:
            return False
        cell = self.site.cell_of(position)
        before = self.blueprint.book.free[self.survey.found.item(cell)]
        return bool(before if self._was_empty is None else self._was_empty[cell])

    def note_empty_cells(self) -> None:
        if self._was_empty is None:
            self._was_empty = self.blueprint.book.free.take(self.survey.found)

    def was_placed(self, box: Box) -> NDArray[np.bool_]:
        return self._placements[self.site.slices_of(box)] > 0

    def touched(self, *statuses: Status) -> Iterator[BlockPos | None]:
        """Such cells that this job has been at, in any run, with None wherever a slice of work ends."""
        for box in pieces(self.site):
            if (such := np.isin(self.survey.status[self.site.slices_of(box)], statuses)).any():
                logged = np.zeros_like(such)
                for cell in (*self.ledger.left_in(box), *self.ledger.scaffold):
                    if cell in box:
                        logged[cell.y - box.low.y, cell.z - box.low.z, cell.x - box.low.x] = True
                yield from singles(such & logged, box.low)
                yield None

    def count_placement(self, position: BlockPos, now: float) -> None:
        if position not in self.site.box:
            return
        before = self.placements(position)
        self._placements[self.site.cell_of(position)] = min(before + 1, 255)
        if not before:
            self.placed += 1
            self.meter.count(now)

    def is_half_made(self, position: BlockPos, state: int) -> bool:
        wanted, book = self.blueprint.wanted(position), self.blueprint.book
        return wanted is not None and book.compare(book.dry(wanted), state) is Match.ADJUSTABLE

    @property
    def holding_back(self) -> set[BlockPos]:
        """The cells that have a block, and yet are not to be built over."""
        return self.props | self.begun | self.furnishing.gathered

    def beside_props(self, near: Vec3) -> set[BlockPos]:
        """Blocks here could hide a temporary one before it is dug."""
        return {prop.step(face) for prop in self.props if math.dist(prop, near) < _IN_SIGHT for face in FACES}

    def why_worn_out(self, world: World, position: BlockPos, *, digging: bool) -> Why | None:
        """Whether the cell has had all its tries."""
        if digging:
            is_endless = self.digs[position] > 4 * MOST_TRIES
            return Why(Reason.UNSTABLE, "it keeps coming back") if is_endless else None
        is_spent = not self.has_tries_left(position) and position not in self.ledger.scaffold
        return (
            Why(Reason.UNSTABLE) if is_spent and self.blueprint.book.free[world.state_id(*position)] else None
        )

    def mark_what_to_drain(self, world: World, *, by_command: bool = False) -> Generator[None, None, None]:
        """Also what is to be done from the water, which commands have no need of."""
        view, clears = LastSeen(self.survey, world), self.options.obstacles is Obstacles.CLEAR

        def may_take(cell: BlockPos) -> bool:
            return self.guard.why_not_cleared(view, cell) is None

        waters = yield from find_waters(
            self.survey, view, may_take if clears else None, keeps_banks=self.purpose is not Purpose.UNDO
        )
        self.remarks.difference_update(self.waters.remarks)
        self.waters = Waters(banks=waters.banks, lakes=waters.lakes) if by_command else waters
        self.remarks.update(self.waters.remarks)
        if clears:
            marked = yield from find_what_to_drain(self.survey, view, self.options, self.waters)
            banks = yield from mask_of(self.site, waters.banks)
            yield from self.survey.drain(marked, banks, world)

    def read_all(self, world: World) -> Generator[None, None, None]:
        yield from self.survey.read_all(world)
        self.signs.read(world)
        yield from self.order.relist(world)

    def read_chunk(self, world: World, chunk: ChunkPos) -> None:
        for box in self.survey.slabs(chunk):
            self.survey.read(world, box)
            self.order.list_box(world, box)
        self.signs.read(world, (entity.position for entity in world.block_entities(chunk)))

    def block_changed(self, world: World, position: BlockPos, actual: int) -> None:
        if position in self.site.box:
            was_listed = self.order.has_task(position)
            self.survey.update(position, actual)
            self.signs.read(world, [position])
            self.order.list_cell(world, position)
            if self.order.has_task(position) and not was_listed:
                self._relapses[position] += 1
                if self._relapses[position] > _MOST_RELAPSES:
                    self.order.park(world, position, Why(Reason.UNSTABLE, "it keeps changing"))
            if self.survey.status_at(position) == Status.RIGHT:
                self.refusals.pop(position, None)
        self.order.wake_beside(world, position)
