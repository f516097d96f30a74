"""The reflexes against monsters and fire."""

from __future__ import annotations

import math
from collections import Counter
from contextlib import suppress

from hodman import Body, Bot, Box, Entity, Feature, Ledger, NoPath, Spawned, on, reflex
from hodman.runtime import Phase
from hodman_features.survival.burning import douse, get_out_of_fire, is_in_fire, water_near
from hodman_features.survival.damage import Damaged, DamageWatch
from hodman_features.survival.fighting import Fight
from hodman_features.survival.foes import Lookout
from hodman_features.survival.gaze import avert_eyes
from hodman_features.survival.makeshift import ledger_for, take_back
from hodman_features.survival.refuges import FirmGround, is_perched
from hodman_protocol.messages import EntityHurt
from hodman_protocol.wording import counted, list_items

_ARROW_RANGE, _LOOK_TICKS, _EDGE_NODES = 17.0, 10, 2000
_RETRY_SECONDS, _NO_WATER_SECONDS = 30.0, 2.0


class Defence(Feature):
    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self.lookout = Lookout(bot)
        self._shelter: Ledger | None = None
        # That of the last job. The job itself lets go of it whenever a reflex has the body.
        self._site: Box | None = None
        self._is_exposed = False
        self._not_before = dict.fromkeys(("water", "edge"), -math.inf)

    def start(self) -> None:
        bot, scope = self.bot, self.scope
        self._damage = DamageWatch(bot, scope)
        scope.enter(bot.context.drops.claiming(self._is_from_a_blast))
        scope.on_close(bot.context.on_message(EntityHurt, self.lookout.note_hurt))
        scope.on_close(bot.runtime.every_tick(Phase.AIM, self._look_round))

    @reflex(urgency=96, when=lambda self: is_in_fire(self.bot))
    async def leave_the_fire(self, body: Body) -> None:
        with body.step("getting out of the fire"):
            await get_out_of_fire(body)

    @reflex(urgency=83, when=lambda self: self.bot.me.is_burning and self._has_water_near())
    async def put_myself_out(self, body: Body) -> None:
        self._not_before["water"] = self.bot.runtime.now + _NO_WATER_SECONDS
        with body.step("putting myself out"):
            await douse(body, water_near(self.bot))

    @reflex(urgency=82, when=lambda self: self.lookout.foes())
    async def defend(self, body: Body) -> None:
        assert self._shelter is not None
        with body.step("looking out") as step:
            await Fight(body, self.lookout, self._site, self._shelter, step).run()

    @reflex(urgency=70, when=lambda self: self._is_exposed and self._is_time_for("edge"), notice=20)
    async def come_down(self, body: Body) -> None:
        """A job that builds on foot has come down its scaffolding by the time that this has the body."""
        self._is_exposed, self._not_before["edge"] = False, self.bot.runtime.now + _RETRY_SECONDS
        firm = FirmGround(self.bot.world)
        with body.step("getting back from the edge"), suppress(NoPath):
            if await body.legs.find_path(firm, max_nodes=_EDGE_NODES):
                await body.legs.go(firm, "firm ground")

    @reflex(urgency=60, when=lambda self: self._has_a_shelter_here())
    async def take_down_the_shelter(self, body: Body) -> None:
        assert self._shelter is not None
        with body.step("taking my shelter down"):
            left = await take_back(body, self._shelter)
        for cell in left:
            self._shelter.remove_scaffold(cell)
        if left:
            self.tell_owners(f"I had to leave {counted(len(left), 'block')} of a shelter at {left[0]}.")

    @on(Spawned)
    def find_the_shelter(self, _: Spawned) -> None:
        # A lobby has the same dimension's name.
        self._shelter = ledger_for(self.bot, f"shelter {self.bot.world.dimension.hashed_seed}")

    @on(Damaged)
    def report_damage(self, damage: Damaged) -> None:
        """Endermen move wild blocks all the time."""
        outside = Counter(
            state.name for cell, state in damage.lost.items() if not (self._site and cell in self._site)
        )
        if outside and damage.monster == "creeper":
            where = " outside my latest site" if self._site else ""
            self.tell_owners(
                f"A creeper blew up at {damage.position}. It broke {list_items(outside)}{where}."
            )

    def tell_owners(self, text: str) -> None:
        self.log.warning("%s", text)
        self.bot.chat.notify_owners(text)

    def _look_round(self) -> None:
        bot, lookout = self.bot, self.lookout
        if not bot.me.in_world:
            return
        avert_eyes(bot)
        self._damage.note_creepers()
        self._site = bot.context.drops.site or self._site
        if bot.runtime.tick % _LOOK_TICKS == 0:
            is_aimed_at = any(
                (lookout.shoots(mob) or mob.kind == "phantom") and lookout.distance_to(mob) < _ARROW_RANGE
                for mob in lookout.hunters()
            )
            self._is_exposed = is_aimed_at and is_perched(bot.world, bot.me.position)

    def _is_from_a_blast(self, drop: Entity, seen_at: float) -> bool:
        return self._damage.is_from_a_blast(drop, seen_at, self._site)

    def _has_a_shelter_here(self) -> bool:
        return bool(self._shelter and self._shelter.scaffold) and not self.bot.front_door.waiting_for

    def _is_time_for(self, what: str) -> bool:
        return self.bot.runtime.now >= self._not_before[what]

    def _has_water_near(self) -> bool:
        if not self._is_time_for("water") or self.bot.me.may_fly:
            return False
        if not (is_near := bool(water_near(self.bot))):
            self._not_before["water"] = self.bot.runtime.now + _NO_WATER_SECONDS
        return is_near
