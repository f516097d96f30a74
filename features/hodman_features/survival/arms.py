"""The weapon and the shield in a fight."""

from __future__ import annotations

import math
from collections.abc import Sequence

from hodman import Body, Entity
from hodman.body import Step
from hodman.tasks import is_charged, point_in_sight, try_a_blow
from hodman_features.survival.foes import Lookout, may_hit
from hodman_features.survival.footwork import Footwork
from hodman_features.survival.shield import has_shield, lower_shield, raise_shield
from hodman_features.survival.standoff import STANDOFF_TICKS, Standoff
from hodman_protocol.wording import with_article

# A bow is drawn for 20 ticks, a shield takes 5 to come up, and an arrow flies a block and a half in one.
_GUARD_FROM_TICKS, _ARROW_SPEED = 10, 1.4
# A crossbow is fired 20 to 40 ticks after it was loaded.
_HELD_LOADED_TICKS = 41
# It tries for so long to knock a monster back, once in so many ticks.
_KNOCKING_TICKS, _KNOCKS_EVERY_TICKS = 6, 20
# A player so near, in blocks, is in the way of any blow.
_JOSTLED = 0.8


class Arms:
    def __init__(self, body: Body, feet: Footwork, lookout: Lookout, standoff: Standoff, step: Step) -> None:
        self._body, self._bot, self._feet, self._lookout = body, body.bot, feet, lookout
        self._standoff, self._step = standoff, step
        # A fuse that is lit earns a new try.
        self._knocking_since = dict.fromkeys((False, True), -math.inf)
        # For each archer, the first and the last tick at which its bow was seen drawn.
        self._draws: dict[Entity, tuple[int, int]] = {}

    @property
    def may_fight(self) -> bool:
        return self._bot.settings.survival.defend

    def can_knock_back(self, mob: Entity) -> bool:
        """At once, and so it is worth the two ticks that turning to it takes."""
        is_allowed = self.may_fight and may_hit(mob) and is_charged(self._body.parts, mob)
        is_allowed = is_allowed and not self._lookout.players_within(_JOSTLED)
        tick = self._bot.runtime.tick
        if not (is_allowed and point_in_sight(self._bot.world, self._bot.me.eye, mob)):
            return False
        if tick - self._knocking_since[mob.is_lit] > _KNOCKS_EVERY_TICKS:
            self._knocking_since[mob.is_lit] = tick
        return tick - self._knocking_since[mob.is_lit] < _KNOCKING_TICKS

    def hold_weapon_or_strike(self, foe: Entity, *, turning: bool = True) -> None:
        if turning:
            self._feet.halt()
        if not lower_shield(self._bot) and try_a_blow(self._body.parts, foe, turning=turning):
            self._standoff.note_gain(foe)

    def about_to_hit(self, foes: Sequence[Entity]) -> Entity | None:
        """The archer whose arrow a shield should be up for."""
        tick, found = self._bot.runtime.tick, None
        for mob in foes if has_shield(self._bot) else ():
            first, last = self._draws.get(mob, (-100, -100))
            if mob.is_using_item:
                first, last = self._draws[mob] = first if last >= tick - 2 else tick, tick
            flight = self._lookout.distance_to(mob) / _ARROW_SPEED + 3
            if mob.kind == "pillager":
                # It loads again while its last bolt is in the air.
                is_due = (
                    _GUARD_FROM_TICKS <= tick - last <= _HELD_LOADED_TICKS + flight or tick - first <= flight
                )
            else:
                is_due = first + _GUARD_FROM_TICKS <= tick <= min(last + flight, first + STANDOFF_TICKS)
            if is_due:
                found = found or mob
        return found

    def guard(self, foe: Entity) -> None:
        self._step.rename(f"holding my shield against {with_article(foe.kind)}")
        self._feet.halt()
        raise_shield(self._bot, foe.position.offset(0, 1, 0))
