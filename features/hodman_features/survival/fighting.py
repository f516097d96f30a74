"""One encounter with monsters. Each tick it looks at them anew, and does the most pressing thing."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property, partial

from hodman import Body, Box, Entity, Ledger, Vec3
from hodman.body import Step
from hodman.paths import Near
from hodman.tasks import is_charged, is_in_reach, point_in_sight, try_a_blow
from hodman.world import has_trait
from hodman_features.survival.foes import ARM_S_LENGTH, Lookout, can_beat, may_hit
from hodman_features.survival.footwork import REPLAN_TICKS, Footwork
from hodman_features.survival.refuges import (
    Away,
    FirmGround,
    gap_between,
    height_above_ground,
    is_perched,
    valuables,
)
from hodman_features.survival.retreating import Retreat
from hodman_features.survival.shield import has_shield, lower_shield, raise_shield
from hodman_protocol.registry import Trait
from hodman_protocol.wording import with_article

# A creeper's fuse starts within 3 blocks and stops beyond 7, and its blast breaks blocks within 5.
_TOO_CLOSE, _KEPT_OFF, _SPARED, _LED_TO = 2.7, 3.6, 7.0, 13.0
# How far off it tries to get, and the longest way that it can run before the fuse ends.
_OUT_OF_THE_BLAST, _DASH = (8.0, 7.3, 6.0, 4.5), 8.0
# One that is led must neither catch up nor lose interest.
_LEAD_FROM, _LEAD_UNTIL = 6.0, 9.0
# Among chests and walls the going is slow, and a blast costs most.
_HEAD_START = 3.0
_DASH_NODES, _EDGE_NODES = 400, 60
# A bow is drawn for 20 ticks, a shield takes 5 to come up, and an arrow flies a block and a half in one.
_GUARD_FROM_TICKS, _ARROW_SPEED = 10, 1.4
_STANDOFF_TICKS, _IDLE_TICKS = 80, 25
# It tries for so long to knock a monster back, once in so many ticks.
_KNOCKING_TICKS, _KNOCKS_EVERY_TICKS = 6, 20
_TO_GIVE_GROUND_TICKS = 8
_DEADLY_FALL = 8
_JOSTLED, _ELBOW_ROOM, _STRUCK_FROM = 0.8, 2.0, 3.3


class Fight:
    def __init__(self, body: Body, lookout: Lookout, site: Box | None, shelter: Ledger, step: Step) -> None:
        self._body, self._bot, self._lookout = body, body.bot, lookout
        self._me, self._world, self._runtime = body.bot.me, body.bot.world, body.bot.runtime
        self._site, self._step, self._feet = site, step, Footwork(body)
        self._way_out = Retreat(body, self._feet, lookout, shelter, step)
        # A fuse that is lit earns a new try.
        self._knocking_since = dict.fromkeys((False, True), -math.inf)
        self._has_begun, self._ticks_at_hand = False, 0
        self._dodged: set[Entity] = set()
        # For each archer, the first and the last tick at which its bow was seen drawn.
        self._draws: dict[Entity, tuple[int, int]] = {}
        # The foe in hand, the nearest that it has been, and the tick at which the fight last got anywhere.
        self._standoff: tuple[Entity | None, float, int] = (None, math.inf, 0)

    async def run(self) -> None:
        try:
            while foes := self._lookout.foes(is_engaged=True):
                await self._answer(foes)
                await self._runtime.ticks()
        finally:
            lower_shield(self._bot)

    @cached_property
    def _valuables(self) -> list[Vec3]:
        return valuables(self._world, self._me.position, self._site)

    @property
    def _may_fight(self) -> bool:
        return self._bot.settings.survival.defend

    async def _answer(self, foes: Sequence[Entity]) -> None:
        apart, foe = self._lookout.distance_to, foes[0]
        creeper = next((mob for mob in foes if mob.kind == "creeper"), None)
        too_close = self._is_too_close(creeper)
        lit = next((mob for mob in foes if mob.is_lit or (mob is creeper and too_close)), None)
        archer = self._about_to_hit(foes)
        if lit:
            await self._dodge(lit, foes)
        elif creeper and apart(creeper) < _KEPT_OFF and self._can_knock_back(creeper):
            self._hold_weapon_or_strike(creeper)
        elif not (self._may_fight and can_beat(self._bot, foes, has_begun=self._has_begun)):
            await self._retreat(foes)
        elif archer and not (is_in_reach(self._me, foe) and not self._lookout.shoots(foe)):
            self._guard(archer)
        elif creeper and (creeper is foe or apart(creeper) < _LEAD_FROM) and await self._lead(creeper, foes):
            self._is_a_standoff(creeper, has_gained=self._feet.is_walking)
        elif not (creeper is foe and await self._make_room(foe, foes)):
            self._has_begun = True
            await self._take_on(foe)

    def _is_too_close(self, creeper: Entity | None) -> bool:
        """Also one that no blow keeps off, with a bank at its back or a fern before it."""
        distance = self._lookout.distance_to(creeper) if creeper else math.inf
        self._ticks_at_hand = self._ticks_at_hand + 1 if distance < _KEPT_OFF else 0
        if creeper and distance < ARM_S_LENGTH and not point_in_sight(self._world, self._me.eye, creeper):
            return True
        return distance < _TOO_CLOSE or self._ticks_at_hand > _TO_GIVE_GROUND_TICKS

    def _can_knock_back(self, mob: Entity) -> bool:
        """At once, and so it is worth the two ticks that turning to it takes."""
        is_allowed = self._may_fight and may_hit(mob) and is_charged(self._body.parts, mob)
        is_allowed = is_allowed and not self._players_within(_JOSTLED)
        tick = self._runtime.tick
        if not (is_allowed and point_in_sight(self._world, self._me.eye, mob)):
            return False
        if tick - self._knocking_since[mob.is_lit] > _KNOCKS_EVERY_TICKS:
            self._knocking_since[mob.is_lit] = tick
        return tick - self._knocking_since[mob.is_lit] < _KNOCKING_TICKS

    async def _take_on(self, foe: Entity) -> None:
        """It lets come what will come, and so stays near its work."""
        self._step.rename(f"fighting {with_article(foe.kind)}")
        shoots, distance = self._lookout.shoots(foe), self._lookout.distance_to(foe)
        is_shy = self._runtime.tick - self._standoff[2] > _IDLE_TICKS and self._standoff[0] is foe
        if (shoots and not is_in_reach(self._me, foe)) or (is_shy and foe.kind not in ("creeper", "phantom")):
            self._hold_weapon_or_strike(foe, turning=False)
            # In the water the bot is slow, and has no warning of a trident.
            is_going = not (shoots and has_trait(self._world, foe.position.block, Trait.WATER)) and (
                await self._feet.go("charge", lambda: Near(foe.position.block, 1.5), replans=True)
            )
            if shoots and not is_going:
                await self._give_up_on(foe)
                return
        elif distance < ARM_S_LENGTH or not await self._step_back_from_the_edge():
            self._hold_weapon_or_strike(foe)
        if self._is_a_standoff(foe) and shoots:
            await self._give_up_on(foe)

    def _hold_weapon_or_strike(self, foe: Entity, *, turning: bool = True) -> None:
        if turning:
            self._feet.halt()
        if not lower_shield(self._bot) and try_a_blow(self._body.parts, foe, turning=turning):
            self._standoff = foe, self._lookout.distance_to(foe), self._runtime.tick

    async def _give_up_on(self, archer: Entity) -> None:
        """On a perch, it leaves getting down to the job, which has scaffolding to do it with."""
        if not is_perched(self._world, self._me.position):
            if self._lookout.has_hurt_me(archer):
                lower_shield(self._bot)
                await self._way_out.get_away([archer])
            self._lookout.ignore(archer)
        elif not await self._step_back_from_the_edge():
            is_deadly = height_above_ground(self._world, self._me.position) >= _DEADLY_FALL
            if not (is_deadly and has_shield(self._bot)) or self._is_a_standoff(archer):
                self._lookout.ignore(archer)

    async def _step_back_from_the_edge(self) -> bool:
        if self._feet.errand == "edge" and self._feet.is_walking:
            return True
        is_due = self._feet.may_plan("edge")
        if is_due and not is_perched(self._world, self._me.position):
            self._feet.put_off("edge", REPLAN_TICKS)
            return False
        return await self._feet.go("edge", lambda: FirmGround(self._world), most_nodes=_EDGE_NODES)

    def _is_a_standoff(self, foe: Entity, *, has_gained: bool = False) -> bool:
        """A foe that comes no nearer and cannot be hit is left alone."""
        known, nearest, since = self._standoff
        distance, tick = self._lookout.distance_to(foe), self._runtime.tick
        if foe is not known or has_gained or distance < nearest - 0.2:
            self._standoff = foe, distance, tick
        elif tick - since > _STANDOFF_TICKS:
            self._lookout.ignore(foe)
            return True
        return False

    def _about_to_hit(self, foes: Sequence[Entity]) -> Entity | None:
        """The archer whose arrow a shield should be up for."""
        tick, found = self._runtime.tick, None
        for mob in foes if has_shield(self._bot) else ():
            first, last = self._draws.get(mob, (0, -100))
            if mob.is_using_item:
                first, last = self._draws[mob] = first if last >= tick - 2 else tick, tick
            flight = self._lookout.distance_to(mob) / _ARROW_SPEED + 3
            if first + _GUARD_FROM_TICKS <= tick <= min(last + flight, first + _STANDOFF_TICKS):
                found = found or mob
        return found

    def _guard(self, foe: Entity) -> None:
        self._step.rename(f"holding my shield against {with_article(foe.kind)}")
        self._feet.halt()
        raise_shield(self._bot, foe.position.offset(0, 1, 0))

    async def _dodge(self, creeper: Entity, foes: Sequence[Entity]) -> None:
        """As far as the fuse allows. Failing that, a shield takes the blast, or blows keep it off."""
        self._step.rename("getting away from a creeper")
        is_running = self._feet.errand.startswith("dodge") and self._feet.is_walking
        if is_running and self._dodged == {mob for mob in foes if mob.is_lit}:
            return
        if not is_running and is_in_reach(self._me, creeper) and self._can_knock_back(creeper):
            self._hold_weapon_or_strike(creeper)
            return
        self._feet.halt()
        self._dodged = {mob for mob in foes if mob.is_lit}
        for distance in _OUT_OF_THE_BLAST:
            would_guard = creeper.is_lit and self._may_fight and has_shield(self._bot)
            if distance <= self._lookout.distance_to(creeper) or (would_guard and distance < _SPARED):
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
        can_strike = self._lookout.distance_to(creeper) < _STRUCK_FROM and self._can_knock_back(creeper)
        if self._may_fight and has_shield(self._bot) and not can_strike:
            self._guard(creeper)
        elif self._may_fight and may_hit(creeper):
            self._hold_weapon_or_strike(creeper)

    async def _lead(self, creeper: Entity, foes: Sequence[Entity]) -> bool:
        """False once a blast would do no harm, or if there is nowhere to lead it."""
        if gap_between(creeper.position, self._valuables) >= _SPARED and (
            gap_between(self._me.position, self._valuables) >= _SPARED + 1
        ):
            return False
        self._step.rename("leading a creeper away")
        distance, is_walking = self._lookout.distance_to(creeper), self._feet.is_walking
        head_start = _HEAD_START if gap_between(self._me.position, self._valuables) < _SPARED else 0
        if distance - head_start > (_LEAD_UNTIL if is_walking else _LEAD_FROM + 1):
            self._feet.halt()
            return True
        points = [(point, _LED_TO) for point in self._valuables] + [(creeper.position, _LEAD_UNTIL)]
        return await self._feet.go("lead", lambda: Away(self._world, points), past=foes, may_jump_down=True)

    async def _make_room(self, creeper: Entity, foes: Sequence[Entity]) -> bool:
        """No blow gets past a player at its elbow. Of two bots the newer goes, or both would go one way."""
        if self._feet.errand.endswith("room") and self._feet.is_walking:
            return True
        beside, distance = self._players_within(_ELBOW_ROOM), self._lookout.distance_to(creeper)
        if not any(distance < ARM_S_LENGTH or other.id < self._me.entity_id for other in beside):
            return False
        aside = [(creeper.position, distance), *((other.position, _ELBOW_ROOM + 0.5) for other in beside)]
        back = [(creeper.position, _LEAD_UNTIL), *((point, _SPARED + 1) for point in self._valuables)]
        for errand, points in {"plenty of room": back + aside, "room": aside}.items():
            goal = partial(Away, self._world, points)
            if await self._feet.go(errand, goal, past=foes, longest=_DASH, most_nodes=_DASH_NODES):
                return True
        return False

    def _players_within(self, distance: float) -> list[Entity]:
        near = (each for each in self._world.entities.values() if self._lookout.distance_to(each) < distance)
        return [each for each in near if each.kind == "player"]

    async def _retreat(self, foes: Sequence[Entity]) -> None:
        """A blow for a head start, if one is ready. Cornered, it fights."""
        foe, self._has_begun = foes[0], False
        self._step.rename(f"getting away from {with_article(foe.kind)}")
        lower_shield(self._bot)
        if is_in_reach(self._me, foe) and self._can_knock_back(foe):
            self._hold_weapon_or_strike(foe)
        elif await self._way_out.get_away(foes):
            self._standoff = None, math.inf, 0
        elif self._may_fight and may_hit(foe):
            await self._take_on(foe)
        else:
            self._is_a_standoff(foe)
