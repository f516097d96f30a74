"""Taking a job back: itself a job, whose schematic is what stood there before."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from hodman import Bot, Ledger
from hodman.placement import Match, rulebook_for
from hodman.tasks import Purpose
from hodman.world import World
from hodman_features.builder.model.burial import buried
from hodman_features.builder.model.options import BuildOptions, Obstacles
from hodman_features.builder.model.report import Report
from hodman_features.builder.model.site import Site
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.plan.refilling import Refill, open_to_water, plan_refill
from hodman_features.builder.run.build import Build
from hodman_features.builder.run.supply import Carried
from hodman_features.builder.run.workplace import Supply
from hodman_features.schematics import OUTSIDE, Schematic
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import Registry
from hodman_protocol.wording import counted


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

    @property
    def removes(self) -> int:
        return sum(not left.is_air for _, left in self.cells.values())

    @property
    def restores(self) -> int:
        return sum(not first.is_air for first, _ in self.cells.values())

    def build(self, options: BuildOptions | None = None, *, supply: Supply | None = None) -> Build:
        """The job that does it. Of `options` it keeps all but what to clear and the support."""
        kept = options or BuildOptions()
        options = BuildOptions(
            obstacles=Obstacles.CLEAR,
            only={cell: left for cell, (_, left) in self.cells.items()},
            allowed=kept.allowed,
            scaffold=kept.scaffold,
            protected=kept.protected,
            wait=kept.wait,
        )
        refill = self._refill(supply or Carried())
        site = _site_of(refill.blocks, self.extent)
        state = BuildState(
            site,
            options,
            self.ledger,
            self.bot.world.registry,
            can_fly=self.bot.me.is_creative,
            purpose=Purpose.UNDO,
        )
        build = _Undoing(self.bot, site, options, self.ledger, supply=supply, state=state)
        spots = counted(
            len(self.changed), "spot that has changed since stays", "spots that have changed since stay"
        )
        build.notes = (*refill.notes, *[f"{spots}."] * bool(self.changed))
        return build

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
    notes: tuple[str, ...]

    def report(self) -> Report:
        report = super().report()
        return replace(report, notes=(*self.notes, *report.notes))


async def plan_undo(bot: Bot, ledger: Ledger) -> Undo:
    """Cells out of view are taken to be unchanged for now. Each is looked at again before it is broken."""
    cells, changed, changes = {}, [], ledger.changes(but=Purpose.UNDO)
    # An undo logs each dig as it begins, so only the world can say how far an interrupted one got.
    for count, (cell, (first, left)) in enumerate(changes.items(), 1):
        # What only flowed there comes back by itself, or came from the job's own pour.
        first = AIR if first.name in ("water", "lava") and first.get("level", "0") != "0" else first
        found = bot.world.block_at(cell)
        if (
            found is None
            or _is_still(left, found, bot.world.registry)
            or (_may_be_disguised(bot.world, cell, found) and ledger.last_placed(cell) == left)
        ):
            cells[cell] = first, left
        elif _is_still(first, found, bot.world.registry):
            continue
        elif found.is_air and ledger.last_placed(cell) != left:
            cells[cell] = first, AIR
        elif not _is_filled_in(ledger.last_placed(cell), left, found):
            changed.append(cell)
        elif first.is_air:
            # An interrupted undo has plugged a fluid there.
            cells[cell] = first, found
        if count % 1000 == 0:
            await bot.runtime.ticks()
    touched = np.array(list(changes) or [bot.me.position.block])
    extent = Box(BlockPos(*touched.min(axis=0).tolist()), BlockPos(*touched.max(axis=0).tolist()))
    return Undo(bot, ledger, cells, tuple(changed), extent)


def _is_filled_in(last: BlockState | None, left: BlockState, found: BlockState) -> bool:
    """By an earlier undo, with what it had."""
    return last is not None and last != left and last.name == found.name


def _may_be_disguised(world: World, cell: BlockPos, found: BlockState) -> bool:
    return not found.is_air and bool(buried(world.registry, world.read(Box(cell, cell).grown(1))).all())


def _is_still(block: BlockState, found: BlockState, registry: Registry) -> bool:
    """A door that was opened, a chest that joined another and a rail that turned are the same blocks."""
    if block.name not in registry.blocks:
        return False
    match = rulebook_for(registry).compare(registry.state_id(block), registry.state_id(found))
    is_adjusted = match is not Match.WRONG or block.name.endswith(("chest", "rail"))
    return match is Match.RIGHT or (found.name == block.name and is_adjusted)


def _site_of(blocks: Mapping[BlockPos, BlockState], extent: Box) -> Site:
    width, height, length = extent.size
    palette = {AIR: 0}
    grid = np.full((height, length, width), OUTSIDE, np.uint16)
    x, y, z = (np.array(list(blocks), np.int64).reshape(-1, 3) - extent.low).T
    grid[y, z, x] = [palette.setdefault(state, len(palette)) for state in blocks.values()]
    return Site(Schematic.from_grid(tuple(palette), grid, name="undo"), extent.low)
