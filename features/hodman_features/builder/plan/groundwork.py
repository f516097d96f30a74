"""Fits a site to the ground: how much of its box is dug, what goes with that, and what it stands on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Generator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from hodman.foresight import other_half
from hodman.terrain import Nature, nature_at, nature_of, tree_at
from hodman.world import BlockMap, Overlay, World, state_in
from hodman_features.builder.model.options import Obstacles
from hodman_features.builder.model.sifting import Mask, StateTest, mask_of, pieces
from hodman_features.builder.model.site import Site, positions_in
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import Status, Survey
from hodman_features.builder.plan.fallout import Fallout, find_fallout
from hodman_features.builder.plan.footprint import Footprint
from hodman_features.builder.plan.hindsight import Hindsight
from hodman_features.schematics import OUTSIDE
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import FACES, BlockPos, Box, Face
from hodman_protocol.registry import Registry
from hodman_protocol.wording import counted, list_items

DEEPEST_FOUNDATION = 64
_SOIL = BlockState("dirt")
_ALIVE = (Nature.LOG, Nature.LEAVES, Nature.GROWTH)


@dataclass(frozen=True, kw_only=True)
class Groundwork:
    """`site` has the cells outside the schematic that the job empties or fills as well."""

    site: Site
    # Of the lowest layer: its columns, and those of them that have no ground under them and get none.
    columns: int = 0
    hanging_at: Collection[BlockPos] = ()
    foundation: int = 0
    trees: int = 0
    # The blocks that go and are not the schematic's, by name.
    beyond: Mapping[str, int] = field(default_factory=dict)
    stranded: Collection[BlockPos] = ()

    @property
    def hanging(self) -> int:
        return len(self.hanging_at)

    def describe_beyond(self) -> str:
        """It reads on from "That includes"."""
        trees = f"{counted(self.trees, 'tree')}, which I fell whole" if self.trees else ""
        beyond = (
            f"{list_items(self.beyond, 3)} nearby, which would float, fall or decay" if self.beyond else ""
        )
        return ", and ".join(filter(None, (trees, beyond)))

    def warnings(self, *, remedy: str) -> str:
        parts = [f"The foundation takes {counted(self.foundation, 'block')}."] if self.foundation else []
        if self.hanging:
            why = "with no ground in reach" if self.foundation else f"in the air or water ({remedy})"
            parts.append(f"{self.hanging:,} of {counted(self.columns, 'column')} would hang {why}.")
        if self.stranded:
            parts.append(f"What is built on the ground at {min(self.stranded)} would be left floating.")
        return " ".join(parts)


def plan_groundwork(
    state: BuildState, world: World, *, is_building: bool
) -> Generator[None, None, Groundwork]:
    """A box of earthworks is no building: it has no footprint, and cannot hang."""
    site, options = state.site, state.options
    is_clearing = options.obstacles.clears
    looks_back = (is_clearing and options.only is None) or options.foundation is not None
    view = Hindsight(state, world, looks_back=looks_back)
    footprint, scope, doorsteps = Footprint(site), None, list[BlockPos]()
    if options.obstacles is Obstacles.TIGHT:
        columns = footprint.columns()
        yield
        doorsteps = list(footprint.doorsteps(columns))
        scope = columns | (yield from mask_of(site, doorsteps))
        for cell in footprint.wells(columns):
            scope[site.cell_of(cell)] = cell in doorsteps
        doorsteps = [cell for cell in doorsteps if site.block_at(cell) is None]
    footing, hanging, count = dict[BlockPos, BlockState](), list[BlockPos](), 0
    if is_building:
        footing, hanging, count = yield from _underpin(state, view, footprint)
    fallout = Fallout(set(), 0, [])
    narrowed = site if scope is None else replace(site, scope=scope)
    if options.only is not None and is_clearing:
        fallout = Fallout((yield from _agreed_beyond(narrowed, options.only, view.registry)), 0, [])
    elif is_clearing:
        also = [cell for cell in doorsteps if nature_at(view, cell) not in (Nature.OPEN, Nature.MADE)]
        also += [cell for cell in footing if not state.blueprint.book.free[view.state_id(*cell)]]
        also += yield from _leaves_in_gaps(site, view)
        also += yield from _rest_of_tall_plants(state, view)
        dug = yield from _to_dig(state, view, scope)
        is_taken = footprint.has_block if site.part else lambda _: False
        fallout = yield from find_fallout(narrowed, view, dug, also, is_taken)
    beyond = fallout.cells.difference(footing)
    return Groundwork(
        site=_with_more(narrowed, beyond, footing),
        columns=count,
        hanging_at=hanging,
        foundation=len(footing),
        trees=fallout.trees,
        beyond=Counter(state_in(view, cell).name for cell in beyond.difference(doorsteps)),
        stranded=fallout.stranded,
    )


def _to_dig(state: BuildState, view: Hindsight, scope: Mask | None) -> Generator[None, None, Mask]:
    survey, site = state.survey, state.site
    if view.differs:
        survey = Survey(state.blueprint)
        yield from survey.read_all(view)
    dug, is_plain = np.zeros(site.grid.shape, np.bool_), StateTest(state.guard.is_plain)
    for box in pieces(site):
        where = site.slices_of(box)
        status = survey.status[where]
        if (goes := (status == int(Status.WRONG)) | (status == int(Status.EXTRA))).any():
            dug[where] = goes & is_plain(survey.found[where]) & (True if scope is None else scope[where])
            yield
    return dug


def _leaves_in_gaps(site: Site, view: Hindsight) -> Generator[None, None, list[BlockPos]]:
    """Wild ones against the build, in cells that its file leaves as they are. They would hide the work."""
    cells: list[BlockPos] = []
    is_leaves = StateTest(lambda state_id: nature_of(view.registry, state_id) is Nature.LEAVES)
    for box in pieces(site):
        if (is_gap := site.schematic.grid[site.slices_of(box)] == OUTSIDE).any():
            for cell in positions_in(is_gap & is_leaves(view.read(box)), box.low):
                if not all((site.block_at(cell.step(face)) or AIR).is_air for face in FACES):
                    cells.append(cell)
            yield
    return cells


def _rest_of_tall_plants(state: BuildState, view: Hindsight) -> Generator[None, None, list[BlockPos]]:
    """The halves outside the job of the wild ones that it builds over."""
    site, registry, cells = state.site, view.registry, list[BlockPos]()
    is_tall = StateTest(
        lambda state_id: (
            nature_of(registry, state_id) is Nature.GROWTH and registry.state(state_id).get("half")
        )
    )
    for box in pieces(site):
        where = site.slices_of(box)
        is_built_over = is_tall(state.survey.found[where]) & state.blueprint.to_place.take(site.grid[where])
        for cell in positions_in(is_built_over, box.low):
            side = other_half(state_in(view, cell))
            if side is not None and site.block_at(other := cell.step(side)) is None:
                cells += [other] * (nature_at(view, other) is Nature.GROWTH)
        yield
    return cells


def _agreed_beyond(
    site: Site, agreed: Mapping[BlockPos, BlockState], registry: Registry
) -> Generator[None, None, set[BlockPos]]:
    """The rest of a tree is known by the owner's yes, even when its crown is gone."""
    if not agreed:
        return set()
    blocks = agreed if isinstance(agreed, BlockMap) else BlockMap.of(agreed)
    height, length, width = blocks.grid.shape
    beyond, box = blocks.grid != OUTSIDE, Box.sized(blocks.low, (width, height, length))
    yield

    def is_alive(index: int) -> bool:
        known = registry.complete(blocks.palette[index]) if index != OUTSIDE else None
        return known is not None and nature_of(registry, registry.state_id(known)) in _ALIVE

    if shared := box.overlap(site.box):
        here, there = box.slices_of(shared), site.slices_of(shared)
        beyond[here] &= site.grid[there] == OUTSIDE
        # Ground in layers that have been left out of the job since is left alone.
        if site.layers is not None:
            beyond[here] &= StateTest(is_alive)(blocks.grid[here])
    return set(positions_in(beyond, box.low))


def _underpin(
    state: BuildState, view: Hindsight, footprint: Footprint
) -> Generator[None, None, tuple[dict[BlockPos, BlockState], list[BlockPos], int]]:
    """The blocks of the foundation, the tops of the gaps that are left, and how many columns there are."""
    site, base = state.site, footprint.base
    floor = footprint.blocks(base) & (site.grid[base] != OUTSIDE)
    y = site.origin.y + base - 1
    under = view.read(Box(site.box.low._replace(y=y), site.box.high._replace(y=y)))[0]
    over_nothing = floor & StateTest(lambda state_id: _gives_way(view.registry, state_id))(under)
    if (block := state.options.foundation) is None:
        return {}, positions_in(over_nothing[None], site.origin._replace(y=y)), int(floor.sum())
    book, ids = state.blueprint.book, state.blueprint.ids
    needs_ground = StateTest(
        lambda index: (
            index < len(ids) and BlockPos(0, -1, 0) in book.supports(BlockPos(0, 0, 0), ids[index] or 0)
        )
    )
    is_log = StateTest(lambda state_id: nature_of(view.registry, state_id) is Nature.LOG)
    carried = (over_nothing | (floor & is_log(under))) & (footprint.bearing() | needs_ground(site.grid[base]))
    cells, hanging = dict[BlockPos, BlockState](), []
    for top in positions_in(carried[None], site.origin._replace(y=y)):
        leg = _leg_from(view, top)
        cells |= dict.fromkeys(leg or (), _SOIL if _needs_soil(state, view, top, block) else block)
        hanging += [top] * (leg is None)
        yield
    if state.options.obstacles.clears:
        is_ground = StateTest(lambda state_id: nature_of(view.registry, state_id) is Nature.GROUND)
        beds = floor & needs_ground(site.grid[base]) & is_ground(under) & ~carried
        for top in positions_in(beds[None], site.origin._replace(y=y)):
            if _needs_soil(state, view, top, state_in(view, top)):
                cells[top] = _SOIL
            yield
    return cells, hanging, int(floor.sum())


def _needs_soil(state: BuildState, view: Hindsight, cell: BlockPos, instead_of: BlockState) -> bool:
    """Whether the build has a plant over that cell which would grow on dirt, and not on that block."""
    plant = cell.step(Face.UP)

    def stays_on(block: BlockState) -> bool:
        ground = Overlay(view, {cell: view.registry.state_id(block)})
        return state.blueprint.book.has_support(ground, plant, state.blueprint.wanted(plant) or 0)

    return stays_on(_SOIL) and not stays_on(instead_of)


def _leg_from(view: Hindsight, cell: BlockPos) -> list[BlockPos] | None:
    """None if there is no ground within reach."""
    leg: list[BlockPos] = []
    while _gives_way(view.registry, view.state_id(*cell)) or tree_at(view, cell):
        if len(leg) == DEEPEST_FOUNDATION or cell.y < view.min_y:
            return None
        leg.append(cell)
        cell = cell.step(Face.DOWN)
    return leg


def _gives_way(registry: Registry, state_id: int) -> bool:
    nature = nature_of(registry, state_id)
    is_drift = nature is Nature.GROUND and registry.state(state_id).name == "powder_snow"
    return is_drift or nature in (Nature.OPEN, Nature.GROWTH, Nature.LEAVES)


def _with_more(site: Site, emptied: Collection[BlockPos], footing: Mapping[BlockPos, BlockState]) -> Site:
    if not (emptied or footing):
        return site
    corners = np.array([site.box.low, site.box.high, *emptied, *footing])
    box = Box(BlockPos(*corners.min(axis=0).tolist()), BlockPos(*corners.max(axis=0).tolist()))
    (width, height, length), plot = box.size, box.slices_of(site.box)
    grid = np.full((height, length, width), OUTSIDE, np.uint16)
    scope = np.zeros(grid.shape, np.bool_)
    grid[plot], scope[plot] = site.schematic.grid, site.grid != OUTSIDE
    blocks = list(dict.fromkeys(footing.values()))
    groups = ([cell for cell, each in footing.items() if each == block] for block in blocks)
    for index, cells in enumerate((emptied, *groups), len(site.palette)):
        x, y, z = (np.array(list(cells), np.intp).reshape(-1, 3) - box.low).T
        grid[y, z, x], scope[y, z, x] = index, True
    moved = site.schematic.shifted(site.origin.offset(*(-along for along in box.low)))
    schematic = replace(moved, palette=(*site.palette, AIR, *blocks), grid=grid)
    return Site(schematic, box.low, skipped=site.skipped, scope=scope, within=site)
