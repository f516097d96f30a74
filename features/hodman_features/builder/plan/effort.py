"""How long a job will take. The rates are fitted to rehearsals; docs/benchmarks.md says how well."""

from __future__ import annotations

import math
from collections.abc import Generator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hodman.inventory import best_tool, fit_for
from hodman.placement import Digger, progress_per_tick
from hodman.runtime import TICK_SECONDS
from hodman.world import BlockMap
from hodman_features.builder.model.sifting import StateTest
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import Status
from hodman_features.builder.model.turns import Turn, turn_of
from hodman_features.schematics import OUTSIDE
from hodman_protocol.blocks import BlockState
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Registry, Trait

# So many layers can be reached from the ground.
_IN_REACH = 4
_FLAT = 2
# After a dig that takes time, the game makes a player wait this long.
_TICKS_BETWEEN_DIGS = 5


class Effort(NamedTuple):
    """Counts of cells, of which one may be in several. The same fields hold the seconds that each takes."""

    jobs: float = 1
    placed: float = 0
    # No whole block, or one that has to be placed from a certain side.
    shaped: float = 0
    high: float = 0
    # Power, pistons and fluids, which wait for their turn.
    late: float = 0
    wet: float = 0
    dug: float = 0
    # Placed in a floor or a picture, and counted here only.
    flat: float = 0

    def seconds(self, *, creative: bool, pace: str) -> float:
        """Without the time that the tools take."""
        rates = _FLYING if creative else _ON_FOOT
        usual = sum(count * rate for count, rate in zip(self, rates, strict=True))
        return usual + (self.placed + self.flat + creative * self.dug) * _PACES[pace][not creative]


_FLYING = Effort(jobs=2.5, placed=0.05, shaped=0.025, high=0.01, late=0.3, wet=0.05, dug=0.07, flat=0.05)
_ON_FOOT = Effort(jobs=9, placed=0.15, shaped=0.15, high=0.07, late=0.5, wet=0.4, dug=0.38, flat=0.1)
# What a pace adds to each click, flying and on foot.
_PACES = {"careful": (0.15, 0.12), "normal": (0.0, 0.0), "max": (-0.02, 0.0)}


def measure_effort(state: BuildState, to_break: BlockMap) -> Generator[None, None, Effort]:
    site, survey, blueprint = state.site, state.survey, state.blueprint
    registry, ids = blueprint.registry, blueprint.ids

    def is_shaped(index: int) -> bool:
        wanted = ids[index] if blueprint.to_place[index] else None
        return wanted is not None and (
            not registry.traits.item(wanted) & Trait.FULL_CUBE
            or not {"facing", "axis"}.isdisjoint(registry.block_of(wanted).properties)
        )

    shaped, is_flat = StateTest(is_shaped), site.design.box.size[1] <= _FLAT
    late = StateTest(
        lambda index: (
            blueprint.to_place[index] and turn_of(blueprint.book, ids[index] or 0) is not Turn.ORDINARY
        )
    )
    wet = StateTest(lambda found: found < registry.state_count and registry.traits.item(found) & Trait.WATER)
    base, totals = site.design.origin.y - site.origin.y, np.zeros(len(Effort._fields) - 1, np.int64)
    for y, layer in enumerate(site.grid):
        dug = to_break.grid[y] != OUTSIDE
        placed = blueprint.to_place.take(layer) & (dug | (survey.status[y] == int(Status.MISSING)))
        is_high = y >= base + _IN_REACH
        kinds = not is_flat, shaped(layer) & (not is_flat), is_high, late(layer), wet(survey.found[y])
        totals += [*(np.count_nonzero(placed & kind) for kind in kinds), dug.sum(), placed.sum() * is_flat]
        yield
    return Effort(1, *totals.tolist())


def digging_seconds(
    registry: Registry, blocks: Mapping[BlockState, int], tools: Sequence[ItemStack | None]
) -> float:
    ticks = 0
    for state, count in blocks.items():
        if block := registry.blocks.get(state.name):
            share = progress_per_tick(
                registry, block, Digger(tool=best_tool(registry, block, fit_for(state, tools)))
            )
            if 0 < share < 1 and state.name not in ("water", "lava"):
                ticks += count * (math.ceil(1 / share) + _TICKS_BETWEEN_DIGS)
    return ticks * TICK_SECONDS
