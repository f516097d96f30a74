"""Fells a tree from inside its trunk, fetches down what lodges in the leaves, and replants it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from hodman import BlockPos, Body, Box, HodmanError, NoPath
from hodman.paths import AnyOf
from hodman.terrain import Nature, Tree, leaves_orphaned_by, nature_at
from hodman.world import has_trait, state_in
from hodman_features.supplies.gathering.climbing import Climber, is_on_a_pillar
from hodman_features.supplies.gathering.land import Land, Plot, Stump
from hodman_features.supplies.gathering.survey import sapling_of
from hodman_features.supplies.gathering.windfall import LANDING_SECONDS, Windfall
from hodman_protocol.geometry import HORIZONTAL_FACES, Face
from hodman_protocol.registry import Trait

_SEARCH_NODES = 30_000
# One leaf in twenty has a sapling, and one in forty of a jungle tree's.
_LEAVES_A_SAPLING, _SHAKEN, _HIGHEST_LEAF = 160, 8, 5
_THROUGH_LEAVES, _IN_VIEW = 4, 12
_MOST_CLIMBS, _CLIMBS_A_SPOT = 16, 2
# Drops last five minutes, and a log takes so long to dig by hand.
_LONGEST_CLIMB, _SECONDS_A_STEP = 200.0, 4.0
# How far to the side a pillar serves.
_ARM = 4.3
_FOLIAGE = (Nature.LEAVES, Nature.GROWTH)


class Woodcutter:
    def __init__(self, body: Body, land: Land, plot: Plot) -> None:
        self._body, self._bot, self._world = body, body.bot, body.bot.world
        self._land, self._plot = land, plot

    async def fell(self, tree: Tree) -> None:
        """It strikes no blow until it stands beside the tree."""
        root = min(tree.roots, key=lambda cell: cell.centre.distance_to(self._bot.me.position))
        if not all(cell in self._plot.box for cell in tree.leaves(self._world)):
            raise HodmanError(f"The tree at {root} reaches out of the box.")
        roots = [root, *sorted(tree.roots - {root})]
        stump = Stump(state_in(self._world, root).name, sorted(tree.logs, key=lambda log: log.y), roots)
        felling = Felling(self._body, self._land, self._plot, stump)
        with felling.windfall.claimed():
            await felling.go_beside(root)
        self._plot.stumps.append(stump)
        self._land.save()
        await felling.run()

    async def finish(self) -> None:
        """The trees that were left half felled, and the stumps for which there is now a sapling."""
        for stump in list(self._plot.stumps):
            is_due = stump.trunk or self._bot.inventory.count(sapling_of(stump.log))
            if is_due and stump.roots[0] not in self._land.shunned:
                try:
                    await Felling(self._body, self._land, self._plot, stump).run()
                except HodmanError:
                    self._land.shun(stump.roots[0])


class Felling:
    """Of one tree."""

    def __init__(self, body: Body, land: Land, plot: Plot, stump: Stump) -> None:
        self._body, self._bot, self._world, self._me = body, body.bot, body.bot.world, body.bot.me
        self._land, self._plot, self._stump, self._root = land, plot, stump, stump.roots[0]
        self._climber, self._sapling = Climber(body, land, plot, stump), sapling_of(stump.log)
        self._climbs: Counter[BlockPos] = Counter()

    @cached_property
    def windfall(self) -> Windfall:
        """First asked for when the tree is in view, and no leaf has been cut."""
        return Windfall(self._body, self._stump)

    async def run(self) -> None:
        stump = self._stump
        # Out of view it would seem to be down.
        if not self._world.is_loaded(self._root):
            await self._body.walk_to(self._root, within=_IN_VIEW)
        self._land.is_felling = True
        try:
            if stump.trunk:
                with self._body.step(f"felling the tree at {self._root}"), self.windfall.claimed():
                    await self._bring_all_down()
                    await self._shake_from_the_ground()
                    await self._bring_all_down()
        finally:
            self._land.is_felling = False
        if left := stump.standing(self._world):
            raise HodmanError(f"I can't get at the log at {left[0]}.")
        stump.trunk = []
        for root in self._bare_roots():
            if self._bot.inventory.count(self._sapling):
                await self._body.place(root, self._sapling)
        if not self._bare_roots():
            self._plot.stumps.remove(stump)
        self._land.save()

    async def go_beside(self, cell: BlockPos) -> None:
        """Through the leaves, if they hang to the ground."""
        legs = self._body.legs
        for furthest in (1, _THROUGH_LEAVES):
            beside = AnyOf(
                [
                    cell.offset(face.vector[0] * far, up, face.vector[2] * far)
                    for face in HORIZONTAL_FACES
                    for far in range(1, furthest + 1)
                    for up in (0, -1, 1)
                ]
            )
            if await legs.find_path(beside, max_nodes=_SEARCH_NODES, reversible=True):
                await legs.go(beside, f"the tree at {self._root}")
                here = self._me.position.block
                way = Box.between(here, cell)
                await self._cut_leaves(Box(way.low, way.high.offset(0, 1 + (here.y != cell.y), 0)))
                return
        raise NoPath(f"I can't get to the tree at {self._root}.")

    async def _bring_all_down(self) -> None:
        """The logs, and what has lodged in the leaves."""
        while self._climbs.total() < _MOST_CLIMBS and (base := self._next_base()):
            if not await self._stand_on(base) or await self._climb():
                self._climbs[base] += 1
            await self.windfall.pick_up()
        for drop in filter(self.windfall.is_on_the_ground, self.windfall.lying()):
            with suppress(NoPath):
                await self.go_beside(drop.position.block)
            await self.windfall.pick_up()

    async def _stand_on(self, base: BlockPos) -> bool:
        legs, goal = self._body.legs, AnyOf([base])
        with suppress(HodmanError):
            is_open = not any(has_trait(self._world, base.offset(0, up, 0), Trait.FULL_CUBE) for up in (0, 1))
            if not (is_open and await legs.find_path(goal, max_nodes=_SEARCH_NODES, reversible=True)):
                await self.go_beside(base)
                is_level = self._me.position.block.y == base.y
                await self._climber.dig_from_here(base.offset(0, up, 0) for up in range(3 - is_level))
            await legs.go(goal, f"the tree at {self._root}")
        return self._me.position.block == base

    async def _climb(self) -> bool:
        """It digs from the top down, so that each log lands on the next. False if it had to break off."""
        climber, runtime, ground = self._climber, self._bot.runtime, self._me.position.y
        began = runtime.now

        def has_time() -> bool:
            return runtime.now - began + _SECONDS_A_STEP * (self._me.position.y - ground) < _LONGEST_CLIMB

        await self._go_up_for(self._targets)
        has_shaken = False
        while True:
            while await self._dig_all_in_reach(with_logs=has_time()):
                pass
            if not has_shaken and has_time():
                has_shaken = True
                await self._shake_from_here()
                await self._go_up_for(self._leaves_to_shake)
                continue
            if has_time():
                await self._shake_from_here()
            await self._dig_all_in_reach(with_logs=False)
            if not await climber.step_down():
                return has_time()

    async def _go_up_for(self, targets: Callable[[], list[BlockPos]]) -> None:
        """Until all of them that this pillar serves are within reach."""
        climber, bot, log = self._climber, self._bot, self._stump.log

        def is_too_high(cell: BlockPos) -> bool:
            here = self._me.position.block
            is_served = cell.y > here.y + 1 and math.dist(cell[::2], here[::2]) <= _ARM
            return is_served and not climber.is_within_reach(cell)

        while any(map(is_too_high, targets())):
            await climber.dig_from_here([self._me.position.block.offset(0, 2, 0)])
            if not bot.inventory.count(log):
                await self._dig_all_in_reach(with_logs=True)
            await bot.runtime.until(lambda: bool(bot.inventory.count(log)), LANDING_SECONDS)
            if not await climber.step_up():
                return

    async def _dig_all_in_reach(self, *, with_logs: bool) -> bool:
        """Those below its feet wait until it has come down to them."""
        feet = self._me.position.block
        lowest = feet.y if is_on_a_pillar(self._bot, self._stump) else -math.inf
        logs = [log for log in self._stump.standing(self._world) if with_logs and log.y >= lowest]
        # Overhead the lowest is in the way of the rest.
        logs.sort(key=lambda log: (log[::2] != feet[::2], log.y if log[::2] == feet[::2] else -log.y))
        has_dug = await self._climber.dig_from_here(logs)
        await self.windfall.let_land()
        return await self._climber.dig_from_here(self.windfall.perches()) or has_dug

    def _targets(self) -> list[BlockPos]:
        return [*self._stump.standing(self._world), *self.windfall.perches()]

    def _next_base(self) -> BlockPos | None:
        """Where a pillar could start that gets at something. The trunk's own place is best."""
        for target in (*self._targets(), *self._leaves_to_shake()):
            ring = sorted(
                Box(target.offset(-2, 0, -2), target.offset(2, 0, 2)), key=lambda c: math.dist(c, target)
            )
            roots = [root for root in self._stump.roots if math.dist(root[::2], target[::2]) <= _ARM]
            fresh = [root for root in roots[:1] if not self._climbs[root] or root[::2] == target[::2]]
            spots = (*fresh, *filter(None, map(self._ground_under, ring)))
            if bases := [spot for spot in spots if self._climbs[spot] < _CLIMBS_A_SPOT]:
                return min(bases, key=self._climbs.__getitem__)
        return None

    def _ground_under(self, cell: BlockPos) -> BlockPos | None:
        """If there is nothing but air and tree between."""
        world, site = self._world, self._bot.context.drops.site
        while cell in self._plot.box and not (site and cell in site):
            if not (
                state_in(world, cell).is_air
                or nature_at(world, cell) in _FOLIAGE
                or cell in self._stump.trunk
            ):
                return None
            if nature_at(world, below := cell.step(Face.DOWN)) is Nature.GROUND:
                return cell if has_trait(world, below, Trait.FULL_CUBE) else None
            cell = below
        return None

    async def _cut_leaves(self, box: Box) -> None:
        leaves = (cell for cell in box if nature_at(self._world, cell) is Nature.LEAVES)
        await self._climber.dig_from_here(
            sorted(leaves, key=lambda cell: cell.centre.distance_to(self._me.eye))
        )

    async def _shake_from_here(self) -> None:
        for cell in self._leaves_to_shake():
            if self._climber.is_within_reach(cell) and self._is_short_of_saplings():
                await self._climber.dig_from_here([cell])

    def _leaves_to_shake(self) -> list[BlockPos]:
        """Those that would decay anyway. The lowest come first, so that nothing is caught up there."""
        crown = self._crown if self._is_short_of_saplings() else ()
        leaves = (cell for cell in crown if state_in(self._world, cell).name == self._leaves)
        return sorted(leaves, key=lambda cell: (cell.y, cell.centre.distance_to(self._me.eye)))

    @cached_property
    def _crown(self) -> set[BlockPos]:
        return leaves_orphaned_by(self._world, self._stump.trunk, self._stump.trunk)

    async def _shake_from_the_ground(self) -> None:
        """Its neighbours' leaves, if its own crown had too few."""
        if not self._is_short_of_saplings():
            return
        world, root = self._world, self._root
        near = Box(root.offset(-_SHAKEN, -2, -_SHAKEN), root.offset(_SHAKEN, _HIGHEST_LEAF, _SHAKEN))
        leaves = world.find_in(near, [self._leaves])
        leaves.sort(key=lambda cell: (cell.y, cell.centre.distance_to(root.centre)))
        for cell in leaves[: _LEAVES_A_SAPLING * len(self._stump.roots)]:
            if self._is_short_of_saplings() and self._climber.may_cut(cell):
                with suppress(HodmanError):
                    await self._body.dig(cell)
        await self.windfall.pick_up()

    @property
    def _leaves(self) -> str:
        return self._stump.log.replace("_log", "_leaves")

    def _is_short_of_saplings(self) -> bool:
        """For all the stumps of its kind."""
        roots = (root for each in self._plot.stumps if each.log == self._stump.log for root in each.roots)
        owed = sum(state_in(self._world, root).name != self._sapling for root in roots)
        return self._bot.inventory.count(self._sapling) + self.windfall.count(self._sapling) < owed

    def _bare_roots(self) -> list[BlockPos]:
        return [
            root for root in self._stump.roots if nature_at(self._world, root) in (Nature.OPEN, Nature.GROWTH)
        ]
