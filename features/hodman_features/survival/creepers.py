"""Keeping a creeper from blowing up, and from doing it beside anything that matters."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property, partial

from hodman import Body, Box, Entity, Vec3
from hodman.body import Step
from hodman.tasks import is_in_reach, point_in_sight
from hodman_features.survival.arms import Arms
from hodman_features.survival.foes import ARM_S_LENGTH, Lookout, may_hit
from hodman_features.survival.footwork import Footwork
from hodman_features.survival.refuges import Away, gap_between, valuables
from hodman_features.survival.shield import has_shield

# A creeper's fuse starts within 3 blocks and stops beyond 7, and its blast breaks blocks within 5.
_TOO_CLOSE, _KEPT_OFF, _SPARED, _LED_TO = 2.7, 3.6, 7.0, 13.0
# How far off it tries to get, and the longest way that it can run before the fuse ends.
_OUT_OF_THE_BLAST, _DASH = (8.0, 7.3, 6.0, 4.5), 8.0
# One that is led must neither catch up nor lose interest.
LEAD_FROM, _LEAD_UNTIL = 6.0, 9.0
# Among chests and walls the going is slow, and a blast costs most.
_HEAD_START = 3.0
_DASH_NODES = 400
_TO_GIVE_GROUND_TICKS = 8
# In blocks: how far it keeps from other players to strike, and from where a blow reaches a creeper.
_ELBOW_ROOM, _STRUCK_FROM = 2.0, 3.3


class Creepers:
    def __init__(
        self, body: Body, feet: Footwork, arms: Arms, lookout: Lookout, site: Box | None, step: Step
    ) -> None:
        self._bot, self._me, self._world = body.bot, body.bot.me, body.bot.world
        self._feet, self._arms, self._lookout, self._site, self._step = feet, arms, lookout, site, step
        self._ticks_at_hand = 0
        self._dodged: set[Entity] = set()

    @cached_property
    def _valuables(self) -> list[Vec3]:
        return valuables(self._world, self._me.position, self._site)

    async def keep_off(self, creeper: Entity | None, foes: Sequence[Entity]) -> bool:
        """Asked every tick, about the nearest. False if none is lit or about to be."""
        too_close = self._is_too_close(creeper)
        if lit := next((mob for mob in foes if mob.is_lit or (mob is creeper and too_close)), None):
            await self._dodge(lit, foes)
        elif creeper and self._ticks_at_hand and self._arms.can_knock_back(creeper):
            self._arms.hold_weapon_or_strike(creeper)
        else:
            return False
        return True

    async def lead(self, creeper: Entity, foes: Sequence[Entity]) -> bool:
        """False once a blast would do no harm, or if there is nowhere to lead it."""
        my_gap = gap_between(self._me.position, self._valuables)
        if gap_between(creeper.position, self._valuables) >= _SPARED and my_gap >= _SPARED + 1:
            return False
        self._step.rename("leading a creeper away")
        distance, head_start = self._lookout.distance_to(creeper), _HEAD_START if my_gap < _SPARED else 0
        if distance - head_start > (_LEAD_UNTIL if self._feet.is_walking else LEAD_FROM + 1):
            self._feet.halt()
            return True
        points = [(point, _LED_TO) for point in self._valuables] + [(creeper.position, _LEAD_UNTIL)]
        return await self._feet.go("lead", lambda: Away(self._world, points), past=foes, may_jump_down=True)

    async def make_room(self, creeper: Entity, foes: Sequence[Entity]) -> bool:
        """No blow gets past a player at its elbow. Of two bots the newer goes, or both would go one way."""
        if self._feet.errand.endswith("room") and self._feet.is_walking:
            return True
        beside, distance = self._lookout.players_within(_ELBOW_ROOM), self._lookout.distance_to(creeper)
        if not any(distance < ARM_S_LENGTH or other.id < self._me.entity_id for other in beside):
            return False
        aside = [(creeper.position, distance), *((other.position, _ELBOW_ROOM + 0.5) for other in beside)]
        back = [(creeper.position, _LEAD_UNTIL), *((point, _SPARED + 1) for point in self._valuables)]
        for errand, points in {"plenty of room": back + aside, "room": aside}.items():
            goal = partial(Away, self._world, points)
            if await self._feet.go(errand, goal, past=foes, longest=_DASH, most_nodes=_DASH_NODES):
                return True
        return False

    def _is_too_close(self, creeper: Entity | None) -> bool:
        """Also one that no blow keeps off, with a bank at its back or a fern before it."""
        distance = self._lookout.distance_to(creeper) if creeper else math.inf
        self._ticks_at_hand = self._ticks_at_hand + 1 if distance < _KEPT_OFF else 0
        if creeper and distance < ARM_S_LENGTH and not point_in_sight(self._world, self._me.eye, creeper):
            return True
        return distance < _TOO_CLOSE or self._ticks_at_hand > _TO_GIVE_GROUND_TICKS

    async def _dodge(self, creeper: Entity, foes: Sequence[Entity]) -> None:
        """As far as the fuse allows. Failing that, a shield takes the blast, or blows keep it off."""
        arms = self._arms
        self._step.rename("getting away from a creeper")
        is_running = self._feet.errand.startswith("dodge") and self._feet.is_walking
        if is_running and self._dodged == {mob for mob in foes if mob.is_lit}:
            return
        if not is_running and is_in_reach(self._me, creeper) and arms.can_knock_back(creeper):
            arms.hold_weapon_or_strike(creeper)
            return
        self._feet.halt()
        self._dodged = {mob for mob in foes if mob.is_lit}
        can_guard = arms.may_fight and has_shield(self._bot)
        for distance in _OUT_OF_THE_BLAST:
            would_guard = creeper.is_lit and can_guard and distance < _SPARED
            if would_guard or distance <= self._lookout.distance_to(creeper):
                break
            points = [(mob.position, distance if mob.is_lit or mob is creeper else 3.5) for mob in foes]
            goal = partial(Away, self._world, points)
            if await self._feet.go(
                f"dodge {distance}",
                goal,
                past=foes,
                may_jump_down=True,
                longest=_DASH,
                most_nodes=_DASH_NODES,
            ):
                return
        can_strike = self._lookout.distance_to(creeper) < _STRUCK_FROM and arms.can_knock_back(creeper)
        if can_guard and not can_strike:
            arms.guard(creeper)
        elif arms.may_fight and may_hit(creeper):
            arms.hold_weapon_or_strike(creeper)
