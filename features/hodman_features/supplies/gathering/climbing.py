"""Gets at what is high in a tree, on pillars of the tree's own logs.

Each is written down as part of the trunk before it is placed. So a pillar that an interruption leaves is
just a tree that is not yet felled.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress

from hodman import BlockPos, Body, Bot, HodmanError, Vec3
from hodman.body import Order
from hodman.foresight import Fate, Foresight
from hodman.placement import Plan
from hodman.tasks import lay_footing
from hodman.terrain import Nature, nature_at
from hodman.world import has_trait, state_in
from hodman_features.supplies.gathering.land import Land, Plot, Stump
from hodman_protocol.geometry import FACES, Face
from hodman_protocol.registry import Trait

_THERE, _SETTLING_SECONDS, _RETRY_SECONDS = 0.1, 1.5, 10.0
_MOST_JUMPS, _MOST_IN_THE_WAY = 3, 10
_INSET, _STRIDE = 0.15, 0.05


def is_on_a_pillar(bot: Bot, stump: Stump) -> bool:
    """On a log of that tree, with no drop under it."""
    floor = bot.me.position.block.step(Face.DOWN)
    is_log = floor in stump.trunk and state_in(bot.world, floor).name == stump.log
    return is_log and has_trait(bot.world, floor.step(Face.DOWN), Trait.FULL_CUBE)


def is_up_a_tree(land: Land) -> bool:
    """With nobody seeing to it."""
    return bool(land.all_plots) and not land.is_felling and bool(_climbed(land))


async def come_down(body: Body, land: Land) -> None:
    for plot, stump in _climbed(land):
        try:
            while await Climber(body, land, plot, stump).step_down():
                pass
        except HodmanError as error:
            if (floor := body.bot.me.position.block.step(Face.DOWN)) not in land.shunned:
                land.shun(floor)
                body.bot.chat.notify_owners(f"Waiting: I am up a tree, and can't come down. {error}")
            # The server may let it dig later.
            await body.bot.sleep(_RETRY_SECONDS)


def _climbed(land: Land) -> list[tuple[Plot, Stump]]:
    stumps = ((plot, stump) for plot in land.plots for stump in plot.stumps)
    return [(plot, stump) for plot, stump in stumps if is_on_a_pillar(land.bot, stump)]


class Climber:
    def __init__(self, body: Body, land: Land, plot: Plot, stump: Stump) -> None:
        self._body, self._bot, self._world, self._me = body, body.bot, body.bot.world, body.bot.me
        self._land, self._plot, self._stump = land, plot, stump

    async def dig_from_here(self, cells: Iterable[BlockPos]) -> bool:
        """Those within reach, and the leaves that hide them. False if it dug none."""
        here, has_dug = self._me.position.block, False
        for cell in cells:
            is_underfoot = cell[::2] == here[::2] and cell.y < here.y
            if not is_underfoot and self._world.state_id(*cell) and self.is_within_reach(cell):
                has_dug |= await self._dig_through_to(cell)
        return has_dug

    def is_within_reach(self, cell: BlockPos) -> bool:
        return self._me.eye.distance_to(self._nearest_point(cell)) <= self._me.reach

    async def step_up(self) -> bool:
        body, me, cell = self._body, self._me, self._me.position.block
        overhead = cell.offset(0, 2, 0)
        await self.dig_from_here([cell, overhead])
        is_clear = not (self._world.state_id(*cell) or self._world.state_id(*overhead))
        if not (is_clear and overhead in self._plot.box and self._bot.inventory.count(self._stump.log)):
            return False
        if cell not in self._stump.trunk:
            self._stump.trunk.append(cell)
            self._land.save()
        for _ in range(_MOST_JUMPS if await self._centre() else 0):
            body.legs.jump()
            await self._lay(cell)
            await self._bot.runtime.until(lambda: me.on_ground, _SETTLING_SECONDS)
            if me.position.block.y > cell.y:
                return True
        return False

    async def step_down(self) -> bool:
        """False at the foot of the pillar."""
        me, floor = self._me, self._me.position.block.step(Face.DOWN)
        if not is_on_a_pillar(self._bot, self._stump):
            return False
        await self._centre()
        await self._body.hands.dig(floor)
        await self._bot.runtime.until(lambda: me.on_ground and me.position.block == floor, _SETTLING_SECONDS)
        return True

    def may_cut(self, cell: BlockPos) -> bool:
        """One of its logs, or foliage whose going changes nothing outside the box and nothing built."""
        world, box = self._world, self._plot.box
        is_log = cell in self._stump.trunk and state_in(world, cell).name == self._stump.log
        if not is_log and (
            cell not in box
            or nature_at(world, cell) not in (Nature.LEAVES, Nature.GROWTH)
            or any(nature_at(world, cell.step(face)) is Nature.MADE for face in FACES)
        ):
            return False
        # The crown was found to be in the box before the first blow.
        return all(
            (effect.at in box or is_log)
            and effect.fate in (Fate.DECAYED, Fate.POPPED)
            and nature_at(world, effect.at) in (Nature.LEAVES, Nature.GROWTH)
            for effect in Foresight(world).dig(cell)
        )

    async def _dig_through_to(self, cell: BlockPos) -> bool:
        for _ in range(_MOST_IN_THE_WAY):
            choices = dict.fromkeys([cell, *self._in_the_way(cell)])
            first = next((each for each in choices if self._can_aim_at(each) and self.may_cut(each)), None)
            if first is None:
                break
            with suppress(HodmanError):
                await self._body.hands.dig(first)
            if first == cell or self._world.state_id(*first):
                break
        return not self._world.state_id(*cell)

    def _in_the_way(self, cell: BlockPos) -> Iterator[BlockPos]:
        eye, here = self._me.eye, self._me.position.block
        for point in (self._nearest_point(cell), cell.centre):
            strides = math.ceil(eye.distance_to(point) / _STRIDE)
            line = (
                Vec3(
                    *(start + (end - start) * number / strides for start, end in zip(eye, point, strict=True))
                )
                for number in range(strides)
            )
            for each in dict.fromkeys(spot.block for spot in line):
                if self._world.state_id(*each) and not (each[::2] == here[::2] and each.y < here.y):
                    yield each

    def _nearest_point(self, cell: BlockPos) -> Vec3:
        pairs = zip(self._me.eye, cell, strict=True)
        return Vec3(*(min(max(at, low + _INSET), low + 1 - _INSET) for at, low in pairs))

    def _can_aim_at(self, cell: BlockPos) -> bool:
        hands = self._body.hands
        plan = hands.plan_for(Order(cell, None))
        return isinstance(plan, Plan) and plan.aim(self._world, hands.viewpoint) is not None

    async def _centre(self) -> bool:
        me, middle = self._me, self._me.position.block.floor_centre
        self._body.legs.shuffle_to(middle)
        return await self._bot.runtime.until(
            lambda: me.on_ground and me.position.distance_to(middle) < _THERE, _SETTLING_SECONDS
        )

    async def _lay(self, cell: BlockPos) -> None:
        registry = self._world.registry
        await lay_footing(self._body, cell, registry.state_id(registry.blocks[self._stump.log].default))
