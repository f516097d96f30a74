"""One encounter with monsters. Each tick it looks at them anew, and does the most pressing thing."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial

from hodman import BlockPos, Body, Box, Entity, Ledger, Vec3
from hodman.paths import Goal, Near
from hodman.placement import is_in_sight
from hodman.tasks import is_charged, is_in_reach, try_a_blow
from hodman_features.survival.foes import Lookout, can_beat, hostiles_near, may_hit
from hodman_features.survival.food import FULL, can_heal, eat_up_to
from hodman_features.survival.makeshift import wall_in, walls_for
from hodman_features.survival.refuges import (
    Away,
    FirmGround,
    gap_between,
    height_above_ground,
    is_perched,
    valuables,
)
from hodman_features.survival.shield import has_shield, lower_shield, raise_shield
from hodman_protocol.wording import with_article

# A creeper's fuse starts within 3 blocks and stops beyond 7, and its blast breaks blocks within 5.
_TOO_CLOSE, _KEPT_OFF, _SPARED, _LED_TO = 2.7, 3.6, 7.0, 13.0
# How far off it tries to get, and the longest way that it can run before the fuse ends.
_OUT_OF_THE_BLAST, _DASH = (8.0, 6.0, 4.5), 8.0
# One that is led must neither catch up nor lose interest.
_LEAD_FROM, _LEAD_UNTIL = 6.0, 9.0
_OUT_OF_RANGE, _CLEAR_OF_OTHERS, _ARM_S_LENGTH = 20.0, 10.0, 4.5
_SEARCH_NODES, _DASH_NODES, _REPLAN_TICKS, _FAILED_TICKS = 3000, 400, 10, 20
# A bow is drawn for 20 ticks, a shield takes 5 to come up, and an arrow flies a block and a half in one.
_GUARD_FROM_TICKS, _ARROW_SPEED = 10, 1.4
_STANDOFF_TICKS, _IDLE_TICKS, _KNOCKING_TICKS = 80, 25, 6
_HEALED, _DEADLY_FALL, _TIME_TO_EAT = 18.0, 8, 12.0
_REST_SECONDS, _SHELTER_SECONDS, _OUTWAIT_SECONDS = 40.0, 180.0, 100.0
_FORGOTTEN_FROM, _FAR_NODES = 35.0, 12_000


class Fight:
    def __init__(self, body: Body, lookout: Lookout, site: Box | None, shelter: Ledger) -> None:
        self._body, self._bot, self._lookout = body, body.bot, lookout
        self._me, self._world, self._runtime = body.bot.me, body.bot.world, body.bot.runtime
        self._site, self._shelter = site, shelter
        self._retreats, self._knocking_since = 0, -_FAILED_TICKS - 1
        self._has_begun = False
        self._dodged: set[Entity] = set()
        # What the legs are about, and the tick from which each errand may be planned again.
        self._errand = ""
        self._plans_at: dict[str, int] = {}
        # For each archer, the first and the last tick at which its bow was seen drawn.
        self._draws: dict[Entity, tuple[int, int]] = {}
        # The foe in hand, the nearest that it has been, and the tick at which the fight last got anywhere.
        self._standoff: tuple[Entity | None, float, int] = (None, math.inf, 0)

    async def run(self) -> None:
        with self._body.step("looking out") as self._step:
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
        lit = next((mob for mob in foes if mob.is_lit or (mob is creeper and apart(mob) < _TOO_CLOSE)), None)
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
            self._is_a_standoff(creeper, has_gained=self._body.legs.journey is not None)
        else:
            self._has_begun = True
            await self._take_on(foe)

    def _can_knock_back(self, mob: Entity) -> bool:
        """At once, and so it is worth the two ticks that turning to it takes."""
        is_allowed = self._may_fight and may_hit(mob) and is_charged(self._body.parts, mob)
        tick = self._runtime.tick
        if not (
            is_allowed and is_in_sight(self._world, self._me.eye, mob.position.offset(0, mob.height * 0.8, 0))
        ):
            return False
        if tick - self._knocking_since > _FAILED_TICKS:
            self._knocking_since = tick
        return tick - self._knocking_since < _KNOCKING_TICKS

    async def _take_on(self, foe: Entity) -> None:
        """It lets come what will come, and so stays near its work."""
        self._step.rename(f"fighting {with_article(foe.kind)}")
        shoots, distance = self._lookout.shoots(foe), self._lookout.distance_to(foe)
        is_shy = self._runtime.tick - self._standoff[2] > _IDLE_TICKS and self._standoff[0] is foe
        has_struck = False
        if (shoots and not is_in_reach(self._me, foe)) or (is_shy and foe.kind not in ("creeper", "phantom")):
            self._hold_weapon_or_strike(foe, turning=False)
            is_going = await self._go("charge", lambda: Near(foe.position.block, 1.5), replans=True)
            if shoots and not is_going:
                await self._give_up_on(foe)
                return
        elif distance < _ARM_S_LENGTH or not await self._step_back_from_the_edge():
            has_struck = self._hold_weapon_or_strike(foe)
        if self._is_a_standoff(foe, has_gained=has_struck) and shoots:
            await self._give_up_on(foe)

    def _hold_weapon_or_strike(self, foe: Entity, *, turning: bool = True) -> bool:
        if turning:
            self._halt()
        if lower_shield(self._bot):
            return False
        return try_a_blow(self._body.parts, foe, turning=turning)

    async def _give_up_on(self, archer: Entity) -> None:
        """On a perch, it leaves getting down to the job, which has scaffolding to do it with."""
        if not is_perched(self._world, self._me.position):
            if self._lookout.has_hurt_me(archer):
                await self._retreat([archer])
            self._lookout.ignore(archer)
        elif not await self._step_back_from_the_edge():
            is_deadly = height_above_ground(self._world, self._me.position) >= _DEADLY_FALL
            if not (is_deadly and has_shield(self._bot)) or self._is_a_standoff(archer, has_gained=False):
                self._lookout.ignore(archer)

    async def _step_back_from_the_edge(self) -> bool:
        if self._errand == "edge" and self._body.legs.journey:
            return True
        is_due = self._runtime.tick >= self._plans_at.get("edge", 0)
        if is_due and not is_perched(self._world, self._me.position):
            self._plans_at["edge"] = self._runtime.tick + _REPLAN_TICKS
            return False
        return await self._go("edge", lambda: FirmGround(self._world), most_nodes=60)

    def _is_a_standoff(self, foe: Entity, *, has_gained: bool) -> bool:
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
        self._halt()
        raise_shield(self._bot, foe.position.offset(0, 1, 0))

    async def _dodge(self, creeper: Entity, foes: Sequence[Entity]) -> None:
        """As far as the fuse allows. Failing that, a shield takes the blast, or blows keep it off."""
        self._step.rename("getting away from a creeper")
        is_running = self._errand.startswith("dodge") and self._body.legs.journey is not None
        if is_running and self._dodged == {mob for mob in foes if mob.is_lit}:
            return
        if not is_running and is_in_reach(self._me, creeper) and self._can_knock_back(creeper):
            self._hold_weapon_or_strike(creeper)
            return
        self._halt()
        self._dodged = {mob for mob in foes if mob.is_lit}
        for distance in _OUT_OF_THE_BLAST:
            has_a_shield = self._may_fight and has_shield(self._bot)
            if distance <= self._lookout.distance_to(creeper) or (has_a_shield and distance < _SPARED):
                break
            points = [(mob.position, distance if mob.is_lit or mob is creeper else 3.5) for mob in foes]
            goal = partial(Away, self._world, points)
            if await self._go(
                f"dodge {distance}",
                goal,
                past=foes,
                may_jump_down=True,
                longest=_DASH,
                most_nodes=_DASH_NODES,
            ):
                return
        if self._may_fight and has_shield(self._bot):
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
        distance, is_walking = self._lookout.distance_to(creeper), self._body.legs.journey is not None
        if distance > (_LEAD_UNTIL if is_walking else _LEAD_FROM + 1):
            self._halt()
            return True
        points = [(point, _LED_TO) for point in self._valuables] + [(creeper.position, _LEAD_UNTIL)]
        return await self._go("lead", lambda: Away(self._world, points), past=foes, may_jump_down=True)

    async def _retreat(self, foes: Sequence[Entity]) -> None:
        """Monsters that follow it all the same, it walls out."""
        bot, foe = self._bot, foes[0]
        self._step.rename(f"getting away from {with_article(foe.kind)}")
        lower_shield(bot)
        if is_in_reach(self._me, foe) and self._can_knock_back(foe):
            self._hold_weapon_or_strike(foe)
            return
        self._has_begun, has_time = False, self._lookout.distance_to(foe) > _ARM_S_LENGTH
        if has_time and all(map(self._lookout.shoots, foes)) and await self._outwait(foes):
            return
        is_run_down = self._retreats >= (1 if self._me.health < _HEALED else 2)
        if is_run_down and has_time and await self._take_shelter():
            return
        points = [(mob.position, _CLEAR_OF_OTHERS) for mob in hostiles_near(bot, 2 * _OUT_OF_RANGE)]
        for share in (1, 0.5):
            goal = partial(
                Away, self._world, [*points, *((mob.position, _OUT_OF_RANGE * share) for mob in foes)]
            )
            if await self._go(f"retreat {share}", goal, past=foes, may_jump_down=True):
                self._retreats += 1
                await self._runtime.until(self._has_run_far_enough, _REST_SECONDS)
                await self._rest()
                self._standoff = None, math.inf, 0
                return
            points = []
        if not (has_time and await self._take_shelter()):
            if self._may_fight and may_hit(foe):
                await self._take_on(foe)
            else:
                self._is_a_standoff(foe, has_gained=False)

    async def _outwait(self, archers: Sequence[Entity]) -> bool:
        """Archers that hold the site stay for good, unless every player is so far off that they vanish."""
        goal = partial(Away, self._world, [(mob.position, _FORGOTTEN_FROM) for mob in archers])
        is_due = self._runtime.tick >= self._plans_at.get("outwait", 0) and self._lookout.is_kept_away()
        if not (is_due and await self._go("outwait", goal, past=archers, most_nodes=_FAR_NODES)):
            self._plans_at["outwait"] = self._runtime.tick + _STANDOFF_TICKS
            return False
        await self._runtime.until(self._has_run_far_enough, _REST_SECONDS)
        self._step.rename(f"waiting for {with_article(archers[0].kind)} to go away")
        await self._rest()
        await self._runtime.until(
            lambda: self._lookout.foes() or not any(mob.id in self._world.entities for mob in archers),
            _OUTWAIT_SECONDS,
        )
        return True

    def _has_run_far_enough(self) -> bool:
        """Or has met a creeper on the way."""
        return self._body.legs.journey is None or any(mob.is_lit for mob in self._lookout.foes())

    def _is_healing(self) -> bool:
        return self._me.health < _HEALED and can_heal(self._bot)

    async def _rest(self) -> None:
        """Until it has healed, and whatever followed it has come or lost interest."""
        lookout, deadline = self._lookout, self._runtime.now + _REST_SECONDS
        while self._runtime.now < deadline and not lookout.foes(is_engaged=True):
            nearest = min(map(lookout.distance_to, lookout.hunters()), default=math.inf)
            if not self._is_healing() and nearest > _OUT_OF_RANGE + 10:
                return
            self._step.rename("getting my strength back")
            if self._is_healing() and nearest > _TIME_TO_EAT:
                await eat_up_to(self._body, FULL, most=1)
            await self._runtime.ticks(2)

    async def _take_shelter(self) -> bool:
        """It stays until it has healed and could face what is outside."""
        bot = self._bot
        if not self._may_fight or (walls := walls_for(bot)) is None:
            return False
        self._step.rename("walling myself in")
        self._halt()
        self._retreats = 0
        if not await wall_in(self._body, self._shelter, walls):
            return False
        self._step.rename("healing behind walls")
        began = self._runtime.now
        while self._runtime.now - began < _SHELTER_SECONDS:
            if self._me.health < FULL:
                await eat_up_to(self._body, FULL, most=1)
            await bot.sleep(0.5)
            outside = sorted(hostiles_near(bot, _CLEAR_OF_OTHERS), key=self._lookout.distance_to)
            is_mined = any(
                mob.kind == "creeper" and self._lookout.distance_to(mob) < _SPARED for mob in outside
            )
            is_safe = not outside or (not is_mined and can_beat(bot, outside))
            if self._lookout.has_hurt_me(within=0.5) or (is_safe and not self._is_healing()):
                break
        self._standoff = None, math.inf, 0
        for mob in self._lookout.hunters():
            self._lookout.ignore(mob)
        return True

    def _halt(self) -> None:
        if self._errand:
            self._body.legs.stop()
            self._plans_at.pop(self._errand, None)
            self._errand = ""

    async def _go(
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
        legs, is_due = self._body.legs, self._runtime.tick >= self._plans_at.get(errand, 0)
        if errand == self._errand and (not is_due or (legs.journey and not replans)):
            return True
        if not is_due:
            return False
        lower_shield(self._bot)
        avoid = {cell for mob in past for cell in self._cells_round(mob)}
        path = await legs.find_path(goal(), avoid=avoid, max_nodes=most_nodes, reversible=True)
        if may_jump_down and (path is None or not path.complete or path.length > longest):
            path = await legs.find_path(goal(), avoid=avoid, max_nodes=most_nodes)
        self._plans_at.pop(self._errand, None)
        if path is None or not path.complete or path.length > longest:
            patience = _FAILED_TICKS if math.isinf(longest) else _REPLAN_TICKS // 2
            self._plans_at[errand], self._errand = self._runtime.tick + patience, ""
            legs.stop()
            return False
        self._plans_at[errand] = self._runtime.tick + (_REPLAN_TICKS if replans else 2)
        self._errand = errand
        legs.follow(path)
        return True

    def _cells_round(self, mob: Entity) -> list[BlockPos]:
        radius = min(4 if mob.kind == "creeper" else 2.5, self._lookout.distance_to(mob) - 0.8)
        around = Box(mob.position.block, mob.position.block).grown(max(0, math.ceil(radius)))
        return [cell for cell in around if cell.floor_centre.distance_to(mob.position) < radius]
