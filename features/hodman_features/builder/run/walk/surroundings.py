"""Reads the job as the planners need it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from functools import partial
from itertools import filterfalse, repeat

import numpy as np

from hodman.foresight import Loss, Peril
from hodman.paths import body_cells
from hodman.terrain import Nature, nature_at
from hodman.world import has_trait
from hodman_features.builder.model.survey import Status
from hodman_features.builder.run.walk.finished import FinishedSite
from hodman_features.builder.run.walk.perils import Perils
from hodman_features.builder.run.walk.route import Route
from hodman_features.builder.run.walk.terrain import (
    GROWTH,
    ScaffoldTerrain,
    Situation,
    lets_pass,
    roof_heights,
)
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Box, Face
from hodman_protocol.registry import Trait

# A box this small costs too little to be worth cutting down.
_SMALL = 30_000
# Margins to try first, sideways and vertically, if the whole site is so many times as large.
_NEARBY = ((8, 7, 2), (22, 16, 4))
_FAR, _FAR_BELOW = 140, 64
_MOST_MISHAPS = 5
_DEEPEST_CAVE = 16
# What is further off sideways belongs to another part of the build.
SAME_CLIMB = 14
# A larger site is explored only once scaffolding stands, so that its first block is not held up.
_QUICKLY_EXPLORED = 100_000
# Scaffolding seldom stands further from the site.
_BESIDE = 4
_BESIDE_OTHERS_DROPS = 40
_A_STOREY, _OVER_THE_GROUND, _OVER_A_ROOF = 3, 0.15, 0.4


class Surroundings:
    def __init__(self, place: Workplace) -> None:
        self.place = place
        self.world, self.me, self.state = place.bot.world, place.bot.me, place.state
        self.site = place.site.box
        self.finished = FinishedSite(place)
        # Stands in for scaffolding that is only planned.
        self.cube = self.world.registry.state_id(BlockState("stone"))
        self.perils = Perils(self.world, self.cube)
        # Where scaffolding could not be placed, and where the legs did not get to.
        self.refused: set[BlockPos] = set()
        self.shunned: set[BlockPos] = set()
        self._refusals: Counter[BlockPos] = Counter()
        self._stumbles: Counter[BlockPos] = Counter()
        self._layings: Counter[BlockPos] = Counter()
        self._progress = 0
        self._sorted_at, self._standing, self._far_off = (-1, -1), set[BlockPos](), list[BlockPos]()
        # How far down a way out may have to lead.
        self._lowest_y = max(min(self.site.low.y, self.me.position.block.y), self.site.low.y - _FAR_BELOW)
        # The level that the bot has to be able to get back to: that of its chests, or where it set out.
        self.ground_y = min((chest.y for chest in place.options.protected), default=self._level_under_me())
        # While this is set, every way out leads to these cells: the floor of a pit that is being left tidy.
        self.refuge: frozenset[BlockPos] = frozenset()

    def _level_under_me(self) -> int:
        """A meal or a restart high on the build does not make a pit of the ground round it."""
        here, around = self.me.position.block, self.site.grown(_BESIDE)
        if here not in around or here.y <= self.site.low.y:
            return here.y
        (west, _, north), (east, _, south) = around.low, around.high
        corners = ((x, z) for x in (west, east) for z in (north, south))
        heights = range(here.y, self.site.low.y, -1)
        return max(
            next((y for y in heights if self._is_ground(BlockPos(x, y - 1, z))), self.site.low.y)
            for x, z in corners
        )

    def _is_ground(self, cell: BlockPos) -> bool:
        return nature_at(self.world, cell) is Nature.GROUND and cell not in self.state.ledger.scaffold

    @property
    def scaffold(self) -> set[BlockPos]:
        """What stands, and may be dug by this bot. The builder's props are its own to take down."""
        self._sort_the_ledger()
        return set(filter(self.place.claims.may_remove, self._standing - self.state.props))

    @property
    def scaffold_out_of_view(self) -> set[BlockPos]:
        self._sort_the_ledger()
        return set(filter(self.place.claims.may_remove, self._far_off))

    def _sort_the_ledger(self) -> None:
        """Once for each change, as every stop asks."""
        ledger = self.state.ledger
        if self._sorted_at != (revisions := (self.world.revision, ledger.scaffold_revision)):
            self._sorted_at = revisions
            self._standing = set(filter(partial(self.state.guard.is_scaffold, self.world), ledger.scaffold))
            self._far_off = list(filterfalse(self.world.is_loaded, ledger.scaffold.keys() - self._standing))

    @property
    def workings(self) -> Box:
        """Where the floor of a sunken site has opened into a cave, its pit goes on below it."""
        near, is_sunken = self.site.grown(1), self.site.low.y < self.ground_y - 1
        return Box(near.low.offset(0, -_DEEPEST_CAVE * is_sunken, 0), near.high)

    @property
    def underfoot(self) -> set[BlockPos]:
        feet = self.me.position.offset(0, -0.01, 0)
        return {cell for cell in body_cells(feet) if cell.y <= feet.y and self.world.state_id(*cell)}

    def note_refusal(self, cell: BlockPos) -> None:
        self._refusals[cell] += 1
        if self._refusals[cell] > 1:
            self.refused.add(cell)

    def note_laying(self, cell: BlockPos) -> None:
        """Scaffolding that goes up and down in one cell, with nothing built meanwhile, is of no use there."""
        progress = self.state.placed + self.state.broken
        if progress != self._progress:
            self._progress = progress
            self._layings.clear()
        self._layings[cell] += 1

    def note_stumble(self, cell: BlockPos) -> None:
        self._stumbles[cell] += 1
        if self._stumbles[cell] > 1 and cell != self.me.position.block:
            self.shunned.add(cell)

    def forget_mishaps(self) -> bool:
        """What made the bot stumble may be gone. False if there is nothing that it may try again."""
        again = {cell for cell in self.shunned if self._stumbles[cell] < _MOST_MISHAPS}
        retries = {cell for cell in self.refused if self._refusals[cell] < _MOST_MISHAPS}
        self.shunned -= again
        self.refused -= retries
        return bool(again or retries)

    def situation(
        self, after: Route | None = None, changes: Mapping[BlockPos, int] | None = None
    ) -> Situation:
        """As things are, or will be at the end of a route and with some more changes."""
        built, dug = (after.built, after.dug) if after else ([], [])
        assumed = {**dict.fromkeys(dug, 0), **dict.fromkeys(built, self.cube), **(changes or {})}
        state, claims = self.state, self.place.claims
        passing = state.props | (claims.others_scaffold() - self.underfoot)
        futile = {cell for cell, count in self._layings.items() if count >= _MOST_MISHAPS}
        return Situation(
            scaffold=self.scaffold.difference(assumed).union(built).difference(changes or ()),
            changes=assumed,
            shunned=self.shunned.union(cell for cell in passing if self.world.state_id(*cell)).difference(
                assumed
            ),
            reserved=self.refused | futile | passing | state.clicked | claims.others_room(),
            ground_y=self.ground_y - 1,
            late=state.order.late_cacti,
        )

    def bare(self) -> Situation:
        """As things will be without the scaffolding."""
        return self.situation(changes=dict.fromkeys(self.scaffold, 0))

    def terrain(self, box: Box, situation: Situation) -> Generator[None, None, ScaffoldTerrain]:
        terrain = ScaffoldTerrain(self.world, self.state.survey, self.perils, box, situation)
        for count, _ in enumerate(terrain.connect()):
            yield from repeat(None, terrain.size // _SMALL or not count % 3)
        if not (self.state.order.clearing or self.me.is_creative):
            yield from self.finished.explore() if self.site.volume < _QUICKLY_EXPLORED else ()
            dead_ends = self.finished.dead_ends(box)
            dead_ends[: max(self.ground_y - 1 - box.low.y, 0)] = False
            terrain.charge_for_holes(dead_ends.reshape(-1))
        if near_drops := self.place.bot.context.drops.cells_to_avoid():
            terrain.tolls = terrain.tolls + terrain.marked(near_drops) * np.uint8(_BESIDE_OTHERS_DROPS)
        return terrain

    def boxes(self, first: BlockPos, second: BlockPos) -> Iterator[Box]:
        """Boxes to search between two cells, each wider than the last."""
        core = Box.between(first, second)
        lowest_y = min([self._lowest_y, *(cell.y for cell in self.refuge)])
        site = self.site.overlap(core.grown(_FAR)) or core
        low = BlockPos(*map(min, site.low.offset(-6, -3, -6), core.low.offset(-6, -5, -6)))
        high = BlockPos(*map(max, site.high.offset(6, 0, 6), core.high.offset(6, 0, 6)))
        top = max(min(high.y, core.high.y + 10), min(self.ground_y, core.high.y + _FAR_BELOW))
        whole = Box(low._replace(y=min(low.y, lowest_y - 3)), high._replace(y=top + 8))
        for sideways, vertical, least_saving in _NEARBY:
            low = core.low.offset(-sideways, -vertical, -sideways)
            near = Box(low, core.high.offset(sideways, vertical + 1, sideways))
            if whole.volume > max(_SMALL, least_saving * near.volume):
                yield near
        yield whole
        yield Box(whole.low.offset(-12, -8, -12), whole.high.offset(12, 4, 12))

    def is_overgrown(self) -> bool:
        """Whether snow or plants take up all the ground beside the site."""
        low, high = self.site.low.offset(-1, 0, -1), self.site.high.offset(1, 0, 1)
        ring = [BlockPos(x, low.y, z) for x in range(low.x, high.x + 1) for z in (low.z, high.z)]
        ring += [BlockPos(x, low.y, z) for z in range(low.z, high.z + 1) for x in (low.x, high.x)]
        names = {block.name for cell in ring if (block := self.world.block_at(cell))}
        return "air" not in names and not names.isdisjoint(GROWTH)

    def top_of_work(self, cell: BlockPos) -> int:
        """The highest layer with a block still to place, in the columns that one climb there would serve."""
        low, high = self.site.low, self.site.high
        around = Box(cell._replace(y=low.y), cell._replace(y=high.y)).grown(SAME_CLIMB)
        if (part := self.site.overlap(around)) is None:
            return low.y
        is_missing = self.state.survey.status[self.place.site.slices_of(part)] == int(Status.MISSING)
        return part.low.y + int(np.flatnonzero(is_missing.any(axis=(1, 2))).max(initial=0))

    def wanted(self, cell: BlockPos) -> int | None:
        """None where the work is digging."""
        is_dug = self.state.order.clearing or cell in self.state.ledger.scaffold
        return None if is_dug else self.state.blueprint.wanted(cell)

    def will_be_shut_in(self, cell: BlockPos) -> bool:
        """Whether the build will leave no way to the cell, or only one down a hole. A pit is no hole."""
        beside = (cell, *map(cell.step, HORIZONTAL_FACES))
        places = [each.offset(0, dy, 0) for each in beside for dy in (0, -1)]
        if cell not in self.site or any(map(self.finished.can_be_walked_out_of, places)):
            return False
        if any(map(self.finished.is_open_to_outside, places)):
            return cell.y >= self.ground_y - 1
        y, z, x = self.place.site.cell_of(cell)
        return bool(y < roof_heights(self.state.blueprint)[z, x])

    def losses(self, cell: BlockPos) -> list[Loss]:
        """What could take the drop of scaffolding there, unless the bot caught it."""
        losses = self.perils.sight.losses_once_dug(cell)
        if not (losses or self.state.order.clearing or self.me.is_creative) and self.will_be_shut_in(cell):
            return [Loss(Peril.HOLE, cell, (0, 0))]
        return losses

    def landing(self, cell: BlockPos) -> BlockPos:
        """Where its drop comes to rest if it falls straight, once the scaffolding under it is gone too."""
        scaffold, lowest = self.state.ledger.scaffold, self.ground_y - _FAR_BELOW
        while (below := cell.step(Face.DOWN)).y > lowest and (
            below in scaffold or has_trait(self.world, below, Trait.NO_COLLISION)
        ):
            cell = below
        return cell

    def chance_of_a_climb(self, cell: BlockPos) -> float:
        """That the drop of a bridge there comes to rest where the bot has to climb for it, roughly."""
        landing = self.landing(cell)
        if landing.y <= self.ground_y - _A_STOREY or self.will_be_shut_in(landing):
            return 1.0
        return _OVER_THE_GROUND if landing.y <= self.ground_y + _A_STOREY else _OVER_A_ROOF

    def needs_clear(self, route: Route) -> set[BlockPos]:
        """The route's room, but for the cells where the build wants something that can be walked through."""
        feet = {step.cell for step in route.steps}
        return {cell for cell in route.room if not self._stays_passable(cell, at_feet=cell in feet)}

    def _stays_passable(self, cell: BlockPos, *, at_feet: bool) -> bool:
        state = self.state
        if cell not in self.site or state.survey.status_at(cell) not in (Status.MISSING, Status.ADJUSTABLE):
            return False
        wanted = state.blueprint.wanted(cell)
        return wanted is not None and lets_pass(self.world.registry, wanted, at_feet=at_feet)
