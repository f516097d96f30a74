"""Goes to a marked box and comes to carry more of one item."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from hodman import BlockPos, Body, Box, HodmanError
from hodman.body import IN_VIEW
from hodman.foresight import Fate, Foresight, fluid_in
from hodman.inventory import tool_lacking
from hodman.paths import Near
from hodman.terrain import Nature, Tree, nature_at
from hodman.world import state_in
from hodman_features.supplies.availability import BUCKET
from hodman_features.supplies.drops import pick_up_own
from hodman_features.supplies.gathering.felling import Woodcutter
from hodman_features.supplies.gathering.land import Land, Plot
from hodman_features.supplies.gathering.quarry import Cut, next_cut
from hodman_features.supplies.gathering.shearing import flock_in, shear
from hodman_features.supplies.gathering.survey import LAVA, RIPE, Survey
from hodman_features.supplies.sources.water import scoop
from hodman_protocol.geometry import Face

# What one tree or one cut may bring besides.
SLOTS_FOR_SPOIL = 2
_DROP_TICKS = 10
_A_HANDFUL, _NEXT_DOOR = 8, 4.0
_ENTRANCES_TRIED, _LARGEST_QUARRY = 40, 600
_MOST_FAILURES = 24
_IN_VIEW = 24
# In blocks of walking: a log that is not needed, and a tree that has to be climbed.
_A_SPARE_LOG, _A_CLIMB = 2.0, 16.0
# From the foot of a trunk the hands reach this many logs.
_FROM_THE_GROUND = 7
# In blocks of walking, as digging afloat is 25 times as slow.
_UNDER_WATER = 60.0


# How many more are wanted. It is none once the room or the tool has run out, or the box is unmarked.
Lacking = Callable[[], int]


async def go_to(body: Body, land: Land, plot: Plot) -> None:
    bot = body.bot
    body.windows.close()
    if bot.me.position.block not in plot.box.grown(_IN_VIEW // 2) or land.is_unseen(plot):
        with body.step("walking to where I may gather"):
            await body.legs.go(Near(plot.box.middle, _IN_VIEW + plot.box.size[1] / 2), f"{plot.box}")
            await bot.runtime.until(lambda: not land.is_unseen(plot), 5)


class Gatherer:
    def __init__(self, body: Body, land: Land, plot: Plot) -> None:
        self._body, self._bot, self._world = body, body.bot, body.bot.world
        self._land, self._plot = land, plot
        self.woodcutter = Woodcutter(body, land, plot)

    async def gather(self, item: str, lacking: Lacking) -> None:
        """Or until the box has no more, or the tool for it is worn out."""
        failures = 0
        while lacking() and failures < _MOST_FAILURES:
            survey, shunned = self._land.look_at(self._plot), len(self._land.shunned)
            if not await self._take_some(item, survey, lacking):
                break
            failures = failures + 1 if len(self._land.shunned) > shunned else 0
        self._land.look_at(self._plot)

    async def pick_up(self) -> None:
        bot = self._bot
        await bot.runtime.ticks(_DROP_TICKS)
        await pick_up_own(self._body, lambda drop: drop.position.distance_to(bot.me.position) < IN_VIEW)

    async def _take_some(self, item: str, survey: Survey, lacking: Lacking) -> bool:
        if trees := survey.trees.get(item):
            needed = lacking()
            tree = min(trees, key=lambda each: self._toil(each, needed))
            try:
                await self.woodcutter.fell(tree)
            except HodmanError:
                for root in tree.roots:
                    self._land.shun(root)
            return True
        if item.endswith("_wool"):
            return await self._shear(item)
        if item == LAVA:
            return await self._scoop(self._land.seen.intersection(survey.ores[LAVA]))
        if item == "cobblestone":
            return await self._quarry(survey, lacking)
        floors = [floor for quarry in self._plot.quarries for floor in quarry]
        near_the_steps = {cell for floor in floors for cell in Box(floor, floor).grown(1)}
        supports = {floor.step(Face.DOWN) for floor in floors}
        return await self._pick(
            item,
            [
                *(cell for cell in survey.soils.get(item, ()) if cell not in near_the_steps),
                *survey.plants.get(item, ()),
                *(self._land.seen.intersection(survey.ores.get(item, ())) - supports),
            ],
            lacking,
        )

    async def _shear(self, wool: str) -> bool:
        shunned, flock = self._land.shunned, flock_in(self._world, self._plot.box).get(wool, ())
        untried = (sheep for sheep in flock if sheep.position.block not in shunned)
        if (
            sheep := min(untried, key=lambda each: self._distance(each.position.block), default=None)
        ) is None:
            return False
        try:
            await shear(self._body, sheep)
            await self.pick_up()
        except HodmanError:
            self._land.shun(sheep.position.block)
        return True

    async def _scoop(self, sources: Iterable[BlockPos]) -> bool:
        """No stream that it feeds may dry up outside the box."""
        cell = min(sources, key=self._distance, default=None)
        if cell is None or not self._bot.inventory.count(BUCKET):
            return False
        effects = Foresight(self._world).place({cell: 0})
        is_harmless = all(each.at in self._plot.box and each.fate is not Fate.UNFORESEEN for each in effects)
        if not (is_harmless and await scoop(self._body, [cell], BUCKET)):
            self._land.shun(cell)
        return True

    async def _pick(self, item: str, cells: list[BlockPos], lacking: Lacking) -> bool:
        """A handful that lie together. False if there is nothing that it could dig."""
        if not cells or self._lacks_tool([first := min(cells, key=self._trouble)]):
            return False
        alike = (cell for cell in cells if self._is_sunken(cell) is self._is_sunken(first))
        handful = sorted(alike, key=lambda cell: cell.centre.distance_to(first.centre))[:_A_HANDFUL]
        for cell in handful:
            if (
                cell.centre.distance_to(first.centre) > _NEXT_DOOR
                or not lacking()
                or self._lacks_tool([cell])
            ):
                break
            name, before = state_in(self._world, cell).name, self._bot.inventory.count(item)
            try:
                await self._dig(cell)
                await self.pick_up()
                if name in RIPE:
                    await self._body.place(cell, name)
            except HodmanError:
                self._land.shun(cell)
                continue
            # The next drop from there would be as hard to fetch.
            if self._bot.inventory.count(item) <= before and self._is_any_lying(item):
                for each in handful:
                    self._land.shun(each)
                break
        return True

    async def _quarry(self, survey: Survey, lacking: Lacking) -> bool:
        quarries = self._plot.quarries
        if not (quarries and self._next_cut(quarries[-1], survey)) and not self._open_quarry(survey):
            return False
        floors = quarries[-1]
        while lacking() and (cut := self._next_cut(floors, survey)):
            if self._lacks_tool(cut.cells):
                return False
            try:
                await self._body.walk_to(cut.start)
                for cell in cut.cells:
                    if self._world.state_id(*cell):
                        await self._dig(cell)
                await self._body.walk_to(cut.end)
            except HodmanError:
                self._land.shun(cut.end)
                break
            finally:
                # Also if a reflex calls the bot away before it has stepped in.
                if not any(self._world.state_id(*cell) for cell in cut.cells):
                    floors.append(cut.end)
                    self._land.save()
            await self.pick_up()
        return True

    def _open_quarry(self, survey: Survey) -> bool:
        self._land.note_dead_end(self._plot)
        if "cobblestone" not in self._land.yields_of(self._plot):
            return False
        old = [floor for quarry in self._plot.quarries for floor in quarry]
        places = sorted((cell.step(Face.UP) for cell in survey.soils.get("dirt", ())), key=self._distance)
        fresh = (
            cell for cell in places if all(cell.centre.distance_to(each.centre) > _NEXT_DOOR for each in old)
        )
        for entrance, _ in zip(fresh, range(_ENTRANCES_TRIED), strict=False):
            if self._next_cut([entrance], survey):
                self._plot.quarries.append([entrance])
                return True
        return False

    def _next_cut(self, floors: list[BlockPos], survey: Survey) -> Cut | None:
        kept = {floor.step(Face.DOWN) for quarry in self._plot.quarries for floor in quarry}

        def may_dig(cell: BlockPos) -> bool:
            return survey.is_wild(cell) and cell not in kept and not self._is_too_hard(cell)

        if len(floors) >= _LARGEST_QUARRY:
            return None
        return next_cut(self._world, floors, self._bot.me.position, may_dig, self._land.shunned)

    async def _dig(self, cell: BlockPos) -> None:
        """Only a wild plant on it may go with it, and only the hole itself may fill with water."""
        for effect in Foresight(self._world).dig(cell):
            is_plant = effect.fate is Fate.POPPED and nature_at(self._world, effect.at) is Nature.GROWTH
            if effect.at not in self._plot.box or not (
                is_plant or (effect.at == cell and effect.fate is not Fate.UNFORESEEN)
            ):
                raise HodmanError(f"Digging at {cell} would {effect}.")
        await self._body.dig(cell)

    def _lacks_tool(self, cells: Iterable[BlockPos]) -> bool:
        registry, carried = self._world.registry, self._bot.inventory.own
        blocks = (registry.block_of(self._world.state_id(*cell)) for cell in cells)
        return any(tool_lacking(registry, block, carried) for block in blocks)

    def _is_too_hard(self, cell: BlockPos) -> bool:
        """An ore that wants a better pickaxe than stone does is gone round, as is snow with no shovel."""
        return state_in(self._world, cell).name.endswith(("_ore", "snow")) and self._lacks_tool([cell])

    def _is_any_lying(self, item: str) -> bool:
        return any(drop.item and drop.item.name == item for drop in self._bot.context.drops.own())

    def _is_sunken(self, cell: BlockPos) -> bool:
        return fluid_in(self._world, cell.step(Face.UP)) is not None

    def _toil(self, tree: Tree, needed: int) -> float:
        climb = _A_CLIMB * (len(tree.logs) > _FROM_THE_GROUND)
        return self._distance(min(tree.roots)) + _A_SPARE_LOG * max(0, len(tree.logs) - needed) + climb

    def _trouble(self, cell: BlockPos) -> float:
        return self._distance(cell) + _UNDER_WATER * self._is_sunken(cell)

    def _distance(self, cell: BlockPos) -> float:
        return cell.centre.distance_to(self._bot.me.position)
