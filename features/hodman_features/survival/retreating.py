"""Getting away from monsters that the bot cannot beat: by running, by waiting far off, or behind walls."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial

from hodman import Body, Entity, Ledger
from hodman.body import Step
from hodman.paths import Goal
from hodman_features.survival.foes import ARM_S_LENGTH, Lookout, can_beat, hostiles_near
from hodman_features.survival.food import FULL, can_heal, eat_up_to
from hodman_features.survival.footwork import Footwork
from hodman_features.survival.makeshift import trampled_by, wall_in, walls_for
from hodman_features.survival.refuges import Away, BareGround
from hodman_protocol.wording import list_items, with_article

_OUT_OF_RANGE, _CLEAR_OF_OTHERS, _BLAST_RANGE, _TIME_TO_EAT = 20.0, 10.0, 7.0, 12.0
_FORGOTTEN_FROM, _FAR_NODES, _RETRY_TICKS = 35.0, 12_000, 80
_HEALED = 18.0
_REST_SECONDS, _SHELTER_SECONDS, _OUTWAIT_SECONDS = 40.0, 180.0, 100.0


class Retreat:
    def __init__(self, body: Body, feet: Footwork, lookout: Lookout, shelter: Ledger, step: Step) -> None:
        self._body, self._bot, self._feet, self._lookout = body, body.bot, feet, lookout
        self._me, self._world, self._runtime = body.bot.me, body.bot.world, body.bot.runtime
        self._shelter, self._step = shelter, step
        self._retreats = 0

    async def get_away(self, foes: Sequence[Entity]) -> bool:
        """Monsters that follow it all the same, it walls out. False if it is cornered."""
        has_time = self._lookout.distance_to(foes[0]) > ARM_S_LENGTH
        if has_time and all(map(self._lookout.shoots, foes)) and await self._outwait(foes):
            return True
        is_run_down = self._retreats >= (1 if self._me.health < _HEALED else 2)
        if is_run_down and has_time and await self._take_shelter(is_cornered=False):
            return True
        others = [(mob.position, _CLEAR_OF_OTHERS) for mob in hostiles_near(self._bot, 2 * _OUT_OF_RANGE)]
        far = [*others, *((mob.position, _OUT_OF_RANGE) for mob in foes)]
        refuges: dict[str, Callable[[], Goal]] = {
            "bare ground": partial(BareGround, Away(self._world, far)),
            "far off": partial(Away, self._world, far),
            "not so far": partial(Away, self._world, [(mob.position, _OUT_OF_RANGE / 2) for mob in foes]),
        }
        if not is_run_down:
            del refuges["bare ground"]
        for name, goal in refuges.items():
            if await self._feet.go(f"retreat to {name}", goal, past=foes, may_jump_down=True):
                self._retreats += 1
                await self._runtime.until(self._has_run_far_enough, _REST_SECONDS)
                await self._rest()
                return True
        return has_time and await self._take_shelter(is_cornered=True)

    async def _outwait(self, archers: Sequence[Entity]) -> bool:
        """Archers that hold the site stay for good, unless every player is so far off that they vanish."""
        goal = partial(Away, self._world, [(mob.position, _FORGOTTEN_FROM) for mob in archers])
        is_due = self._feet.may_plan("outwait") and self._lookout.is_kept_away()
        if not (is_due and await self._feet.go("outwait", goal, past=archers, most_nodes=_FAR_NODES)):
            self._feet.put_off("outwait", _RETRY_TICKS)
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
        return not self._feet.is_walking or any(mob.is_lit for mob in self._lookout.foes())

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

    async def _take_shelter(self, *, is_cornered: bool) -> bool:
        """It stays until it has healed and could face what is outside."""
        bot = self._bot
        if not bot.settings.survival.defend or (walls := walls_for(bot)) is None:
            return False
        if trampled := trampled_by(self._world, walls):
            if not is_cornered:
                return False
            where = self._me.position.block
            bot.chat.notify_owners(f"I am cornered at {where}. My shelter replaces {list_items(trampled)}.")
        self._step.rename("walling myself in")
        self._feet.halt()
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
                mob.kind == "creeper" and self._lookout.distance_to(mob) < _BLAST_RANGE for mob in outside
            )
            is_safe = not outside or (not is_mined and can_beat(bot, outside))
            if self._lookout.has_hurt_me(within=0.5) or (is_safe and not self._is_healing()):
                break
        for mob in self._lookout.hunters():
            self._lookout.ignore(mob)
        return True
