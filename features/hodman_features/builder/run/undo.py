"""Taking a job back: itself a job, whose schematic is what stood there before."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from hodman import Bot, Ledger
from hodman.tasks import Purpose
from hodman_features.builder.model.furnishing.keepsakes import Keepsake, Keepsakes
from hodman_features.builder.model.options import BuildOptions, Obstacles
from hodman_features.builder.model.report import Report
from hodman_features.builder.model.site import Site
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import Status
from hodman_features.builder.plan.refilling import Refill, open_to_water, plan_refill
from hodman_features.builder.plan.reversal import plan_reversal
from hodman_features.builder.run.build import Build
from hodman_features.builder.run.supply import Carried
from hodman_features.builder.run.workplace import Supply
from hodman_features.schematics import OUTSIDE, Filling, Furnishings, Schematic
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.wording import counted

_MOST_ROUNDS = 4


@dataclass(frozen=True)
class Undo:
    """What an undo would do, to be shown before the owner says yes."""

    bot: Bot
    ledger: Ledger
    # For each cell: what was there first, and what the job left.
    cells: Mapping[BlockPos, tuple[BlockState, BlockState]]
    # Cells that somebody has changed since, which stay as they are.
    changed: tuple[BlockPos, ...]
    # Round all that the job changed, undone or not, as what an interrupted undo dug still lies there.
    extent: Box
    # The text and contents that are to go back.
    keepsakes: Mapping[BlockPos, Keepsake] = field(default_factory=dict)

    @property
    def removes(self) -> int:
        return sum(not left.is_air for _, left in self.cells.values())

    @property
    def restores(self) -> int:
        cleared = {cell for cell, (first, _) in self.cells.items() if not first.is_air}
        return len(cleared | self.keepsakes.keys())

    def build(self, options: BuildOptions | None = None, *, supply: Supply | None = None) -> Build:
        """The job that does it. Of `options` it keeps all but what to clear and the support."""
        return _Undoing(self, options or BuildOptions(), supply)

    def _plan(self, kept: BuildOptions, supply: Supply) -> tuple[BuildState, tuple[str, ...]]:
        """With the notes for the report."""
        options = BuildOptions(
            obstacles=Obstacles.CLEAR,
            only={cell: left for cell, (_, left) in self.cells.items()},
            allowed=kept.allowed,
            scaffold=kept.scaffold,
            protected=kept.protected,
            wait=kept.wait,
            contents=Filling.ALL,
        )
        refill, world = self._refill(supply), self.bot.world
        standing = {cell: world.block_at(cell) or each.block for cell, each in self.keepsakes.items()}
        state = BuildState(
            _site_of(standing | refill.blocks, self.keepsakes, self.extent),
            options,
            self.ledger,
            world.registry,
            can_fly=self.bot.me.is_creative,
            purpose=Purpose.UNDO,
        )
        spots = counted(
            len(self.changed), "spot that has changed since stays", "spots that have changed since stay"
        )
        return state, (*refill.notes, *[f"{spots}."] * bool(self.changed))

    def _refill(self, supply: Supply) -> Refill:
        bot, registry = self.bot, self.bot.world.registry
        firsts = {cell: first for cell, (first, _) in self.cells.items()}
        if bot.me.is_creative:
            return Refill(firsts, Counter(), Counter())
        coming = Counter(
            item
            for _, left in self.cells.values()
            if left.name in registry.blocks
            for item in registry.blocks[left.name].drops[:1]
        )
        for drop in bot.context.drops.own():
            coming.update({drop.item.name: drop.item.count} if drop.item else {})
        return plan_refill(
            registry,
            firsts,
            lambda bill: supply.obtainable(bot, bill - coming) + coming,
            open_to_water(bot.world, firsts),
        )


class _Undoing(Build):
    def __init__(self, undo: Undo, options: BuildOptions, supply: Supply | None) -> None:
        self._undo, self._kept = undo, options
        state, self._remarks = undo._plan(options, supply or Carried())
        super().__init__(undo.bot, state.site, state.options, undo.ledger, supply=supply, state=state)

    async def run(self) -> Report:
        """Pistons that lose their power move blocks, which another round then goes after."""
        report = await super().run()
        self._note_what_is_back()
        for _ in range(_MOST_ROUNDS):
            undo, before = await plan_undo(self.bot, self._undo.ledger), self.state
            if before.stopped or not self._has_moved(undo):
                break
            self._undo, (self.state, remarks) = undo, undo._plan(self._kept, self._supply)
            self._remarks = tuple(dict.fromkeys((*self._remarks, *remarks)))
            self.state.placed, self.state.broken = before.placed, before.broken
            self.state.scaffold_lost, self.state.remarks = before.scaffold_lost, before.remarks
            report = await super().run()
            self._note_what_is_back()
        return report

    def report(self) -> Report:
        report = super().report()
        return replace(report, notes=(*self._remarks, *report.notes))

    def _has_moved(self, now: Undo) -> bool:
        known, world = self._undo.cells, self.bot.world
        return any(
            world.is_loaded(cell) and not left.is_air and left.name != known.get(cell, (AIR, AIR))[1].name
            for cell, (_, left) in now.cells.items()
        )

    def _note_what_is_back(self) -> None:
        state = self.state
        amiss = {each.at for each in state.furnishing.report().undone}
        amiss.update(each.at for each in state.signs.problems())
        back = (cell for cell in self._undo.keepsakes if state.survey.status_at(cell) == Status.RIGHT)
        Keepsakes(state.ledger).note_returned(self.bot.runtime.now, set(back) - amiss)


async def plan_undo(bot: Bot, ledger: Ledger) -> Undo:
    cells, changed, touched = await bot.runtime.work(plan_reversal(bot.world, ledger))
    # One that still stands was emptied by a job that got no further, or put back by an undo that did not.
    keepsakes = {
        cell: each
        for cell, each in Keepsakes(ledger).owed().items()
        if cell not in changed
        if each.block.name == (cells[cell][0] if cell in cells else bot.world.block_at(cell) or AIR).name
    }
    corners = np.array([*touched, *keepsakes] or [bot.me.position.block])
    extent = Box(BlockPos(*corners.min(axis=0).tolist()), BlockPos(*corners.max(axis=0).tolist()))
    return Undo(bot, ledger, cells, tuple(changed), extent, keepsakes)


def _site_of(
    blocks: Mapping[BlockPos, BlockState], keepsakes: Mapping[BlockPos, Keepsake], extent: Box
) -> Site:
    width, height, length = extent.size
    palette = {AIR: 0}
    grid = np.full((height, length, width), OUTSIDE, np.uint16)
    x, y, z = (np.array(list(blocks), np.int64).reshape(-1, 3) - extent.low).T
    grid[y, z, x] = [palette.setdefault(state, len(palette)) for state in blocks.values()]
    kept = [(cell, each) for cell, each in keepsakes.items() if blocks[cell].name == each.block.name]
    schematic = replace(
        Schematic.from_grid(tuple(palette), grid, name="undo"),
        signs={cell: each.text for cell, each in kept if each.text},
        furnishings=Furnishings(
            {cell: each.contents for cell, each in kept if each.contents},
            inks={cell: each.inks for cell, each in kept if each.inks},
        ),
    )
    return Site(schematic.shifted(BlockPos(*(-part for part in extent.low))), extent.low)
