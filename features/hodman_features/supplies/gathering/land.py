"""The marked boxes, what the bot knows of them, and the work that it has begun in them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import MutableMapping
from typing import Any

import msgspec

from hodman import BlockPos, Bot, Box
from hodman.placement import is_in_sight
from hodman.storage import stored
from hodman.world import World, state_in
from hodman_features.supplies.gathering.shearing import WOOL_A_SHEEP, flock_in
from hodman_features.supplies.gathering.survey import Survey
from hodman_protocol.geometry import FACES

MOST_CELLS = 2_000_000
_FRESH_SECONDS, _SHUNNED_SECONDS = 60.0, 1200.0
_ORE_RANGE = 16
# Room for scaffolding, and for the crown of a tree.
_ROUND_A_SITE = 2
_MOST_DEAD_ENDS = 6


class Stump(msgspec.Struct):
    """A tree from its first blow until a sapling stands in its place."""

    log: str
    # Its logs, and the cells of the pillars that it is climbed on. It is empty once all are down.
    trunk: list[BlockPos]
    # Where the saplings go.
    roots: list[BlockPos] = []

    def __post_init__(self) -> None:
        self.roots = self.roots or self.trunk[:1]

    def standing(self, world: World) -> list[BlockPos]:
        return [cell for cell in self.trunk if state_in(world, cell).name == self.log]


class Plot(msgspec.Struct):
    dimension: str
    box: Box
    stumps: list[Stump] = []
    # Each is the places to stand in one quarry. Only the last is still dug.
    quarries: list[list[BlockPos]] = []


class Land:
    def __init__(self, bot: Bot, notes: MutableMapping[str, Any]) -> None:
        self.bot, self._notes = bot, notes
        self.all_plots = stored(notes, "gathering areas", list[Plot], list[Plot]())
        # While it is, the bot may be up a tree on purpose.
        self.is_felling = False
        # The ores and the lava that have been in the bot's sight.
        self.seen: set[BlockPos] = set()
        self._shunned: dict[BlockPos, float] = {}
        self._dead_ends: Counter[Box] = Counter()
        self._surveys: dict[Box, tuple[float, Survey, Counter[str]]] = {}

    @property
    def plots(self) -> list[Plot]:
        return [plot for plot in self.all_plots if plot.dimension == self.bot.world.dimension.name]

    @property
    def shunned(self) -> set[BlockPos]:
        now = self.bot.runtime.now
        return {cell for cell, since in self._shunned.items() if now - since < _SHUNNED_SECONDS}

    def mark(self, box: Box) -> Plot:
        self._shunned.clear()
        self._dead_ends.clear()
        if (plot := next((each for each in self.plots if each.box == box), None)) is None:
            self.all_plots.append(plot := Plot(self.bot.world.dimension.name, box))
        self.save()
        return plot

    def unmark(self, plot: Plot) -> None:
        self.all_plots.remove(plot)
        self.save()

    def save(self) -> None:
        self._notes["gathering areas"] = msgspec.to_builtins(self.all_plots)

    def shun(self, cell: BlockPos) -> None:
        self._shunned[cell] = self.bot.runtime.now

    def note_dead_end(self, plot: Plot) -> None:
        self._dead_ends[plot.box] += 1

    def is_unseen(self, plot: Plot) -> bool:
        return plot.box not in self._surveys and not self._is_in_view(plot)

    def look_at(self, plot: Plot) -> Survey:
        bot, site = self.bot, self.bot.context.drops.site
        spared = [site.grown(_ROUND_A_SITE)] if site else []
        survey = Survey(bot.world, plot.box, spared, shunned := self.shunned)
        self.seen.update(cell for cells in survey.ores.values() for cell in cells if self._can_see(cell))
        yields = survey.yields()
        yields.update({item: len(self.seen.intersection(cells)) for item, cells in survey.ores.items()})
        flock = flock_in(bot.world, plot.box)
        for wool, sheep in flock.items():
            yields[wool] = WOOL_A_SHEEP * sum(each.position.block not in shunned for each in sheep)
        if self._dead_ends[plot.box] >= _MOST_DEAD_ENDS:
            del yields["cobblestone"]
        self._surveys[plot.box] = bot.runtime.now, survey, +yields
        return survey

    def yields_of(self, plot: Plot) -> Counter[str]:
        """As when it was last in view."""
        surveyed_at, *_ = self._surveys.get(plot.box, (-math.inf,))
        if self.bot.runtime.now - surveyed_at > _FRESH_SECONDS and self._is_in_view(plot):
            self.look_at(plot)
        return self._surveys[plot.box][2] if plot.box in self._surveys else Counter()

    def is_snowed_over(self) -> bool:
        surveys = [self._surveys[plot.box][1] for plot in self.plots if plot.box in self._surveys]
        return bool(surveys) and all(survey.is_snowed_over for survey in surveys)

    def yields(self) -> Counter[str]:
        return sum(map(self.yields_of, self.plots), Counter[str]())

    def _is_in_view(self, plot: Plot) -> bool:
        return self.bot.world.is_loaded(plot.box.middle)

    def _can_see(self, cell: BlockPos) -> bool:
        world, eye = self.bot.world, self.bot.me.eye
        faces = (cell.centre.offset(*(0.55 * part for part in face.vector)) for face in FACES)
        return eye.distance_to(cell.centre) <= _ORE_RANGE and any(
            not world.state_id(*point.block) and is_in_sight(world, eye, point) for point in faces
        )
