"""The cells of a schematic that would do harm where it is placed, found before anything is built."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from hodman.foresight import Fate, Foresight, brightness, is_lively
from hodman.world import BlockView, World
from hodman_features.builder.model.blueprint import AIR_ID
from hodman_features.builder.model.problems import Problem, Problems, Reason
from hodman_features.builder.model.sifting import Mask, StateTest, beside, pieces, singles
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import LastSeen, Status
from hodman_features.builder.model.turns import Turn, turn_of
from hodman_features.builder.plan.harm import Harm, why_unsafe
from hodman_protocol.geometry import BlockPos


class Risks(NamedTuple):
    unsafe: Problems
    # The ice of a lake that the build's lights would melt.
    thawed: set[BlockPos]


class _Rising:
    """The site once it is cleared and its ordinary blocks stand. `changes` has the others, as they come."""

    def __init__(self, state: BuildState, cleared: BlockView, to_build: Mask) -> None:
        self.registry = cleared.registry
        self.changes: dict[tuple[int, int, int], int] = {}
        self.pending: BlockPos | None = None
        self._site, self._blueprint, self._view = state.site, state.blueprint, cleared
        self._to_build = to_build

    def state_id(self, x: int, y: int, z: int) -> int:
        if (changed := self.changes.get((x, y, z))) is not None:
            return changed
        if (cell := BlockPos(x, y, z)) in self._site.box:
            where = self._site.cell_of(cell)
            if self._to_build.item(where) and cell != self.pending:
                book, wanted = self._blueprint.book, self._blueprint.wanted(cell) or AIR_ID
                dry = book.dry(wanted)
                is_late = turn_of(book, dry) is not Turn.ORDINARY or book.keys.item(dry) == AIR_ID
                if not is_late and self.registry.block_of(dry).name != "piston_head":
                    return dry
        return self._view.state_id(x, y, z)


class _Foreseen(Harm):
    def __init__(self, state: BuildState, sight: Foresight, to_build: Mask) -> None:
        super().__init__(state, sight, is_clearing=False)
        self._to_build = to_build

    def is_ours(self, cell: BlockPos) -> bool:
        site = self.state.site
        return (cell in site.box and bool(self._to_build[site.cell_of(cell)])) or super().is_ours(cell)


def find_risks(
    state: BuildState, world: World, cleared: BlockView, absent: Mask, is_broken: Mask
) -> Generator[None, None, Risks]:
    """`absent` marks the cells that will not be built, and `is_broken` those that clearing empties."""
    site, blueprint, view = state.site, state.blueprint, LastSeen(state.survey, world)
    to_build = ~absent & (is_broken | np.isin(state.survey.status, (Status.MISSING, Status.ADJUSTABLE)))
    rising = _Rising(state, cleared, to_build)
    harm, unsafe = _Foreseen(state, Foresight(world, rising), to_build), []
    cells, thawed = [], set[BlockPos]()
    for cell in _suspects(state, view, to_build, is_broken):
        if cell is None:
            yield
        else:
            cells.append((turn_of(blueprint.book, blueprint.wanted(cell) or AIR_ID), cell.y, cell))
    for count, (turn, _, cell) in enumerate(sorted(cells), 1):
        wanted = blueprint.wanted(cell) or AIR_ID
        rising.pending = cell
        forecast = harm.foresee_placing(blueprint.book.cells(cell, _as_placed(state, wanted)))
        yield from harm.ponder(forecast, digging=False)
        effect = harm.of(forecast, digging=False)
        if effect is None:
            thawed.update(each.at for each in forecast if harm.thaws_a_lake(each))
        if effect is None and turn is not Turn.ORDINARY:
            rising.changes.update(forecast.changes)  # type: ignore[arg-type]
        # Water that waits for a block beside it is only early.
        elif effect and not (effect.fate is Fate.FLOODED and harm.is_ours(effect.at)):
            why = why_unsafe(cell, effect, digging=False)
            if why.reason is Reason.UNSAFE:
                unsafe.append(Problem(cell, world.registry.state(wanted), *why))
                to_build[site.cell_of(cell)] = False
        if count % 4 == 0:
            yield
    return Risks(Problems(unsafe), thawed)


def _as_placed(build_state: BuildState, wanted: int) -> int:
    state = build_state.blueprint.registry.state(wanted)
    is_out = state.get("extended") == "true"
    return (
        build_state.blueprint.registry.state_id(state.with_properties(extended="false")) if is_out else wanted
    )


def _suspects(
    build_state: BuildState, view: LastSeen, to_build: Mask, is_broken: Mask
) -> Iterator[BlockPos | None]:
    """Power, pistons, fluids and lights, and whatever goes beside something that was there and can react."""
    site, blueprint = build_state.site, build_state.blueprint
    book, registry = blueprint.book, view.registry
    is_late = StateTest(
        lambda index: (
            blueprint.to_place[index]
            and (
                turn_of(book, wanted := blueprint.ids[index] or AIR_ID) is not Turn.ORDINARY
                or registry.block_of(wanted).name.endswith(("rail", "sponge"))
                or brightness(registry, wanted)
            )
        )
    )
    can_react = StateTest(
        lambda state: is_lively(registry, state) and state != registry.blocks["water"].state_ids[0]
    )
    for box in pieces(site):
        where = site.slices_of(box)
        if (mask := to_build[where] & blueprint.to_place.take(site.grid[where])).any():
            around = can_react(view.read(box.grown(1))).copy()
            around[1:-1, 1:-1, 1:-1] &= ~is_broken[where]
            yield from singles(mask & (is_late(site.grid[where]) | beside(around)), box.low)
        yield None
