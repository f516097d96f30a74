"""Fells a tree from inside its trunk, and plants a sapling in its place."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress

from hodman import BlockPos, Body, Box, HodmanError, NoPath
from hodman.paths import AnyOf
from hodman.terrain import Nature, leaves_orphaned_by, nature_at
from hodman.world import state_in
from hodman_features.supplies.gathering.land import Land, Plot, Stump
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES

_SEARCH_NODES = 30_000
_LEAVES_BETWEEN_LOOKS = 10
# One leaf in twenty has a sapling.
_MOST_LEAVES, _SHAKEN, _HIGHEST_LEAF = 120, 8, 5
_OF_LEAVES = ("_sapling", "stick", "apple")


class Woodcutter:
    def __init__(self, body: Body, land: Land, plot: Plot, pick_up: Callable[[], Awaitable[None]]) -> None:
        self._body, self._bot, self._world = body, body.bot, body.bot.world
        self._land, self._plot, self._pick_up = land, plot, pick_up

    async def fell(self, trunk: list[BlockPos]) -> None:
        """It strikes no blow until it stands beside the tree."""
        root, legs = trunk[0], self._body.legs
        beside = AnyOf([root.step(face).offset(0, up, 0) for face in HORIZONTAL_FACES for up in (0, -1)])
        if not await legs.find_path(beside, max_nodes=_SEARCH_NODES, reversible=True):
            raise NoPath(f"I can't get to the tree at {root}.")
        await legs.go(beside, f"the tree at {root}")
        self._plot.stumps.append(stump := Stump(state_in(self._world, root).name, trunk))
        self._land.save()
        await self._bring_down(stump)

    async def finish(self) -> None:
        """The trees that were left half felled, and the stumps for which there is now a sapling."""
        for stump in list(self._plot.stumps):
            if stump.trunk[0] not in self._land.shunned and (
                self._standing(stump) or self._has_sapling(stump)
            ):
                try:
                    await self._bring_down(stump)
                except HodmanError:
                    self._land.shun(stump.trunk[0])

    async def _bring_down(self, stump: Stump) -> None:
        body, root = self._body, stump.trunk[0]
        for log in self._standing(stump):
            # Up there each drop falls on the bot, wherever else it might have gone.
            if is_overhead := log.y > root.y + 1:
                await body.walk_to(root)
            await body.dig(log, anyway=is_overhead)
        await self._pick_up()
        await self._find_sapling(stump)
        if self._has_sapling(stump) and nature_at(self._world, root) in (Nature.OPEN, Nature.GROWTH):
            await body.place(root, _sapling_of(stump))
        if nature_at(self._world, root) not in (Nature.OPEN, Nature.GROWTH):
            self._plot.stumps.remove(stump)
            self._land.save()

    async def _find_sapling(self, stump: Stump) -> None:
        leaves = [] if self._has_sapling(stump, for_all=True) else self._leaves_to_shake(stump)
        for number, cell in enumerate(leaves, 1):
            if self._has_sapling(stump, for_all=True):
                break
            if nature_at(self._world, cell) is Nature.LEAVES and self._bears_nothing(cell):
                with suppress(HodmanError):
                    await self._body.dig(cell)
            if number % _LEAVES_BETWEEN_LOOKS == 0:
                await self._pick_up_windfall(stump.trunk[0])
        await self._pick_up_windfall(stump.trunk[0])

    def _leaves_to_shake(self, stump: Stump) -> list[BlockPos]:
        """First those that would decay anyway, and the lowest first, so that nothing is caught up there."""
        world, root = self._world, stump.trunk[0]
        orphans = leaves_orphaned_by(world, stump.trunk, stump.trunk)
        near = Box(root.offset(-_SHAKEN, -2, -_SHAKEN), root.offset(_SHAKEN, _HIGHEST_LEAF, _SHAKEN))
        leaves = world.find_in(near, [stump.log.replace("_log", "_leaves")])
        # The leaves that hang on a dug one must be in the box too.
        leaves = [
            cell
            for cell in leaves
            if all(
                cell.offset(side, 0, side) in self._plot.box
                for side in ((0,) if cell in orphans else (-3, 3))
            )
        ]
        leaves.sort(key=lambda cell: (cell not in orphans, cell.y, cell.centre.distance_to(root.centre)))
        return leaves[:_MOST_LEAVES]

    def _bears_nothing(self, leaf: BlockPos) -> bool:
        return all(nature_at(self._world, leaf.step(face)) is not Nature.MADE for face in FACES)

    async def _pick_up_windfall(self, root: BlockPos) -> None:
        """With what the crown drops as it decays."""
        for drop in self._world.entities.values():
            is_under_the_crown = max(abs(drop.position.x - root.x), abs(drop.position.z - root.z)) <= 4
            if (
                drop.item
                and drop.item.is_plain
                and drop.item.name.endswith(_OF_LEAVES)
                and is_under_the_crown
            ):
                self._bot.context.drops.adopt(drop)
        await self._pick_up()

    def _standing(self, stump: Stump) -> list[BlockPos]:
        return [cell for cell in stump.trunk if state_in(self._world, cell).name == stump.log]

    def _has_sapling(self, stump: Stump, *, for_all: bool = False) -> bool:
        owed = sum(each.log == stump.log for each in self._plot.stumps) if for_all else 1
        return self._bot.inventory.count(_sapling_of(stump)) >= owed


def _sapling_of(stump: Stump) -> str:
    return stump.log.replace("_log", "_sapling")
