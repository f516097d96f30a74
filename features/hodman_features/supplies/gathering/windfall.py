"""What lies round a tree that is being felled, on the ground or caught in its crown."""

from __future__ import annotations

import math
from collections.abc import Collection
from contextlib import AbstractContextManager

from hodman import BlockPos, Body, Box, Entity
from hodman.terrain import Nature, nature_at
from hodman_features.supplies.drops import pick_up_own
from hodman_features.supplies.gathering.land import Stump
from hodman_features.supplies.gathering.survey import MUSHROOMS

# By then the server has said where a drop has landed.
LANDING_SECONDS = 1.25
# Mushrooms pop off where the light gets in.
_SHED = ("_sapling", "stick", "apple", *MUSHROOMS)
_WORTH_A_CLIMB = ("_log", "_sapling")
_ROUND_A_TREE, _UNDER_THE_CROWN = 12, 5
_IN_PASSING = 3.0
_CORNERS = (-0.125, 0.125)


class Windfall:
    def __init__(self, body: Body, stump: Stump) -> None:
        self._body, self._world, self._stump = body, body.bot.world, stump
        self._book, self._runtime = body.bot.context.drops, body.bot.runtime
        root, top = stump.roots[0], max((log.y for log in stump.trunk), default=stump.roots[0].y)
        crown = Box(root, root._replace(y=top)).grown(_UNDER_THE_CROWN)
        leaves = self._world.registry.block_tag("leaves")
        self._shedding = set(self._world.find_in(crown, [*leaves, *MUSHROOMS]))
        self._lay_there = {drop.uuid for drop in self._world.entities.values()}

    def claimed(self) -> AbstractContextManager[None]:
        """What the bot walks over before `pick_up` would else be thrown back as somebody's."""

        def is_shed_nearby(drop: Entity, _: float) -> bool:
            return drop.position.distance_to(self._body.bot.me.position) < _IN_PASSING and self._is_shed(drop)

        return self._book.claiming(is_shed_nearby)

    def lying(self) -> list[Entity]:
        """The bot's logs and saplings."""
        near = (drop for drop in self._book.own() if self._distance(drop) <= _ROUND_A_TREE)
        return [drop for drop in near if drop.item and drop.item.name.endswith(_WORTH_A_CLIMB)]

    def count(self, item: str) -> int:
        return sum(drop.item.count for drop in self.lying() if drop.item and drop.item.name == item)

    def perches(self) -> list[BlockPos]:
        """The leaves and logs that they lie on."""
        return self._perches_of(self.lying())

    def is_on_the_ground(self, drop: Entity) -> bool:
        return drop.id in self._world.entities and not self._perches_of([drop])

    async def let_land(self) -> None:
        def have_landed() -> bool:
            return all(
                self._runtime.now - self._book.fell_at(drop) >= LANDING_SECONDS for drop in self.lying()
            )

        await self._runtime.ticks(2)
        await self._runtime.until(have_landed, LANDING_SECONDS)

    async def pick_up(self) -> None:
        """With what the crown sheds as it decays."""
        await self.let_land()
        for drop in self._world.entities.values():
            if self._is_shed(drop) and self.is_on_the_ground(drop):
                self._book.adopt(drop)
        await pick_up_own(
            self._body, lambda drop: self._distance(drop) <= _ROUND_A_TREE and self.is_on_the_ground(drop)
        )

    def _is_shed(self, drop: Entity) -> bool:
        """Whether it came out of leaves or a mushroom that have gone since the work began."""
        if drop.uuid in self._lay_there or not (drop.item and drop.item.is_plain):
            return False
        cell = self._book.came_from(drop)
        is_out_of_one = cell is not None and cell in self._shedding and not self._world.state_id(*cell)
        return is_out_of_one and drop.item.name.endswith(_SHED)

    def _perches_of(self, drops: Collection[Entity]) -> list[BlockPos]:
        under = (
            drop.position.offset(x, -0.05, z).block for drop in drops for x in _CORNERS for z in _CORNERS
        )
        world, logs = self._world, self._stump.standing(self._world)
        return [
            cell for cell in dict.fromkeys(under) if cell in logs or nature_at(world, cell) is Nature.LEAVES
        ]

    def _distance(self, drop: Entity) -> float:
        return math.dist(drop.position[::2], self._stump.roots[0][::2])
