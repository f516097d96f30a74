"""The legs in a fight: one errand at a time, which is asked for every tick and planned only now and then."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import product

from hodman import BlockPos, Body, Box, Entity
from hodman.paths import Goal
from hodman.world import cells_where
from hodman_features.survival.shield import lower_shield
from hodman_protocol.registry import Trait

REPLAN_TICKS = 10
_SEARCH_NODES, _FAILED_TICKS = 3000, 20
_LEVEL_FOR = 5
# The second is a share of the bot's own pace on rough ground.
_CREEPER_S_BERTH, _CREEPER_S_PACE = 4.0, 0.6
_HEADED_OFF_WITHIN, _LEVELS = range(-10, 11), range(-3, 5)


class Footwork:
    def __init__(self, body: Body) -> None:
        self.errand = ""
        self._bot, self._legs, self._runtime = body.bot, body.legs, body.bot.runtime
        # The tick from which each errand may be planned again.
        self._plans_at: dict[str, int] = {}

    @property
    def is_walking(self) -> bool:
        return self._legs.journey is not None

    def may_plan(self, errand: str) -> bool:
        return self._runtime.tick >= self._plans_at.get(errand, 0)

    def put_off(self, errand: str, ticks: int) -> None:
        self._plans_at[errand] = self._runtime.tick + ticks

    def halt(self) -> None:
        if self.errand:
            self._legs.stop()
            self._plans_at.pop(self.errand, None)
            self.errand = ""

    async def go(
        self,
        errand: str,
        goal: Callable[[], Goal],
        *,
        past: Sequence[Entity] = (),
        replans: bool = False,
        may_jump_down: bool = False,
        most_nodes: int = _SEARCH_NODES,
        longest: float = math.inf,
    ) -> bool:
        """Be on the way there, keeping clear of those that it must get `past`. False if there is no way."""
        legs, is_due = self._legs, self.may_plan(errand)
        if errand == self.errand and (not is_due or (legs.journey and not replans)):
            return True
        if not is_due:
            return False
        lower_shield(self._bot)
        for avoid, reversible in self._searches(past, may_jump_down=may_jump_down):
            path = await legs.find_path(goal(), avoid=avoid, max_nodes=most_nodes, reversible=reversible)
            if path is not None and path.complete and path.length <= longest:
                break
            path = None
        self._plans_at.pop(self.errand, None)
        if path is None:
            patience = _FAILED_TICKS if math.isinf(longest) else REPLAN_TICKS // 2
            self._plans_at[errand], self.errand = self._runtime.tick + patience, ""
            legs.stop()
            return False
        self._plans_at[errand] = self._runtime.tick + (REPLAN_TICKS if replans else 2)
        self.errand = errand
        legs.follow(path)
        return True

    def _searches(self, past: Sequence[Entity], *, may_jump_down: bool) -> list[tuple[set[BlockPos], bool]]:
        """The cells to avoid, and whether there must be a way back, for each search in turn."""
        near = {cell for mob in past for cell in self._cells_round(mob)}
        searches = [(near, True), (near, False)] if may_jump_down else [(near, True)]
        if creepers := [mob for mob in past if mob.kind == "creeper"]:
            # A creeper gains on whoever climbs, as over a row of chests.
            overhead = self._bot.me.position.offset(0, 2.5, 0).block
            level = Box(
                overhead.offset(-_LEVEL_FOR, 0, -_LEVEL_FOR), overhead.offset(_LEVEL_FOR, 0, _LEVEL_FOR)
            )
            ahead = near.union(*map(self._cells_headed_off_by, creepers))
            searches[:0] = [({*ahead, *level, *self._cells_on_furniture()}, True), (ahead, not may_jump_down)]
        return searches

    def _cells_on_furniture(self) -> list[BlockPos]:
        world, here = self._bot.world, self._bot.me.position.block
        near = Box(here, here).grown(_LEVEL_FOR)
        traits = world.registry.traits.take(world.read(near), mode="clip")
        furniture = cells_where(traits & Trait.BLOCK_ENTITY.value != 0, near.low)
        return [cell.offset(0, 1, 0) for cell in furniture if cell[::2] != here[::2]]

    def _cells_headed_off_by(self, creeper: Entity) -> list[BlockPos]:
        """Where it would be near enough to light by the time that the bot got there. Once lit, it stays."""
        here, there = self._bot.me.position[::2], creeper.position[::2]
        berth = min(_CREEPER_S_BERTH, math.dist(here, there) - 0.8)
        pace = 0 if creeper.is_lit else _CREEPER_S_PACE
        x, y, z = creeper.position.block
        return [
            BlockPos(x + dx, y + dy, z + dz)
            for dx, dz in product(_HEADED_OFF_WITHIN, repeat=2)
            if math.dist(at := (x + dx + 0.5, z + dz + 0.5), there) - pace * math.dist(at, here) < berth
            for dy in _LEVELS
        ]

    def _cells_round(self, mob: Entity) -> list[BlockPos]:
        radius = min(
            _CREEPER_S_BERTH if mob.kind == "creeper" else 2.5,
            mob.position.distance_to(self._bot.me.position) - 0.8,
        )
        around = Box(mob.position.block, mob.position.block).grown(max(0, math.ceil(radius)))
        return [cell for cell in around if cell.floor_centre.distance_to(mob.position) < radius]
