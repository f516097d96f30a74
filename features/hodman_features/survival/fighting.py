"""One encounter with monsters. Each tick it looks at them anew, and does the most pressing thing."""

from __future__ import annotations

from collections.abc import Sequence

from hodman import Body, Box, Entity, Ledger
from hodman.body import Step
from hodman.paths import Near
from hodman.tasks import is_in_reach
from hodman.world import has_trait
from hodman_features.survival.arms import Arms
from hodman_features.survival.creepers import LEAD_FROM, Creepers
from hodman_features.survival.foes import ARM_S_LENGTH, Lookout, can_beat, may_hit
from hodman_features.survival.footwork import REPLAN_TICKS, Footwork
from hodman_features.survival.refuges import FirmGround, height_above_ground, is_perched
from hodman_features.survival.retreating import Retreat
from hodman_features.survival.shield import has_shield, lower_shield
from hodman_features.survival.standoff import Standoff
from hodman_protocol.registry import Trait
from hodman_protocol.wording import with_article

_EDGE_NODES = 60
_DEADLY_FALL = 8


class Fight:
    def __init__(self, body: Body, lookout: Lookout, site: Box | None, shelter: Ledger, step: Step) -> None:
        self._bot, self._me, self._world = body.bot, body.bot.me, body.bot.world
        self._lookout, self._step, self._feet = lookout, step, Footwork(body)
        self._standoff = Standoff(body.bot.runtime, lookout)
        self._arms = Arms(body, self._feet, lookout, self._standoff, step)
        self._creepers = Creepers(body, self._feet, self._arms, lookout, site, step)
        self._way_out = Retreat(body, self._feet, lookout, shelter, step)
        self._has_begun = False

    async def run(self) -> None:
        try:
            while foes := self._lookout.foes(is_engaged=True):
                await self._answer(foes)
                await self._bot.runtime.ticks()
        finally:
            lower_shield(self._bot)

    async def _answer(self, foes: Sequence[Entity]) -> None:
        foe, archer = foes[0], self._arms.about_to_hit(foes)
        creeper = next((mob for mob in foes if mob.kind == "creeper"), None)
        if await self._creepers.keep_off(creeper, foes):
            return
        if not (self._arms.may_fight and can_beat(self._bot, foes, has_begun=self._has_begun)):
            await self._retreat(foes)
        elif archer and not (is_in_reach(self._me, foe) and not self._lookout.shoots(foe)):
            self._arms.guard(archer)
        elif not (creeper and await self._draw_off(creeper, foes)):
            self._has_begun = True
            await self._take_on(foe)

    async def _draw_off(self, creeper: Entity, foes: Sequence[Entity]) -> bool:
        """To where it can be struck with no harm. False if it is there, or another foe comes first."""
        is_nearest = creeper is foes[0]
        is_due = is_nearest or self._lookout.distance_to(creeper) < LEAD_FROM
        if not (is_due and await self._creepers.lead(creeper, foes)):
            return is_nearest and await self._creepers.make_room(creeper, foes)
        if self._feet.is_walking:
            self._standoff.note_gain(creeper)
        else:
            self._standoff.calls_off(creeper)
        return True

    async def _take_on(self, foe: Entity) -> None:
        """It lets come what will come, and so stays near its work."""
        self._step.rename(f"fighting {with_article(foe.kind)}")
        shoots, distance = self._lookout.shoots(foe), self._lookout.distance_to(foe)
        is_shy = self._standoff.is_hanging_back(foe) and foe.kind not in ("creeper", "phantom")
        if is_shy or (shoots and not is_in_reach(self._me, foe)):
            self._arms.hold_weapon_or_strike(foe, turning=False)
            # In the water the bot is slow, and has no warning of a trident.
            is_going = not (shoots and has_trait(self._world, foe.position.block, Trait.WATER)) and (
                await self._feet.go("charge", lambda: Near(foe.position.block, 1.5), replans=True)
            )
            if shoots and not is_going:
                await self._give_up_on(foe)
                return
        elif distance < ARM_S_LENGTH or not await self._step_back_from_the_edge():
            self._arms.hold_weapon_or_strike(foe)
        if self._standoff.calls_off(foe) and shoots:
            await self._give_up_on(foe)

    async def _give_up_on(self, archer: Entity) -> None:
        """On a perch, it leaves getting down to the job, which has scaffolding to do it with."""
        if not is_perched(self._world, self._me.position):
            if self._lookout.has_hurt_me(archer):
                lower_shield(self._bot)
                await self._way_out.get_away([archer])
            self._lookout.ignore(archer)
        elif not await self._step_back_from_the_edge():
            is_deadly = height_above_ground(self._world, self._me.position) >= _DEADLY_FALL
            if not (is_deadly and has_shield(self._bot)) or self._standoff.calls_off(archer):
                self._lookout.ignore(archer)

    async def _step_back_from_the_edge(self) -> bool:
        if self._feet.errand == "edge" and self._feet.is_walking:
            return True
        is_due = self._feet.may_plan("edge")
        if is_due and not is_perched(self._world, self._me.position):
            self._feet.put_off("edge", REPLAN_TICKS)
            return False
        return await self._feet.go("edge", lambda: FirmGround(self._world), most_nodes=_EDGE_NODES)

    async def _retreat(self, foes: Sequence[Entity]) -> None:
        """A blow for a head start, if one is ready. Cornered, it fights."""
        foe, self._has_begun = foes[0], False
        self._step.rename(f"getting away from {with_article(foe.kind)}")
        lower_shield(self._bot)
        if is_in_reach(self._me, foe) and self._arms.can_knock_back(foe):
            self._arms.hold_weapon_or_strike(foe)
        elif await self._way_out.get_away(foes):
            self._standoff.forget()
        elif self._arms.may_fight and may_hit(foe):
            await self._take_on(foe)
        else:
            self._standoff.calls_off(foe)
