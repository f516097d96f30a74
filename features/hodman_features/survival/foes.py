"""Which monsters are after the bot, and whether it can beat them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from hodman import Bot, Entity, Vec3
from hodman.inventory import ARMOUR, armour_points, best_weapon, blow_of, charge_ticks
from hodman.placement import is_in_sight
from hodman_features.survival.shield import has_shield
from hodman_protocol.messages import EntityHurt
from hodman_protocol.registry import HOSTILE, MONSTERS


class _Figures(NamedTuple):
    health: float = 20
    # Half-hearts a second, on Normal.
    harm: float = 3
    # The share of its blows that land while it is being knocked back.
    lands: float = 0.2


_ARCHER = _Figures(20, 1.1, 1)
_ARCHERS = {
    **dict.fromkeys(("skeleton", "stray", "bogged", "parched", "pillager"), _ARCHER),
    "witch": _Figures(26, 2, 1),
    "blaze": _Figures(20, 3, 1),
}
_FIGURES = {
    **_ARCHERS,
    **dict.fromkeys(("spider", "cave_spider"), _Figures(16, 2, 0.5)),
    **dict.fromkeys(("silverfish", "endermite"), _Figures(8, 2, 0.5)),
    **dict.fromkeys(("wither_skeleton", "piglin"), _Figures(20, 8, 0.4)),
    **dict.fromkeys(("hoglin", "zoglin", "enderman"), _Figures(40, 7, 0.6)),
    "vindicator": _Figures(24, 13, 0.5),
    "creeper": _Figures(20, 0.5, 0.5),
    "phantom": _Figures(20, 0.3, 1),
}
# These are too strong, cannot be got at, or call their kin.
_NEVER_FOUGHT = frozenset(
    {
        *("warden", "wither", "ravager", "creaking", "piglin_brute", "evoker", "zombified_piglin"),
        *("ghast", "guardian", "elder_guardian", "shulker", "breeze", "piglin"),
    }
)
# The server does not say when these attack.
_SILENT = frozenset({"phantom", "slime", "magma_cube", "vex", "warden"})
# Nor these, but they attack whom they see from afar. One that is shut into a farm sees nobody.
_ATTACK_ON_SIGHT = frozenset({"witch", "blaze"})
# The server's word that a mob attacks lapses after each swing or leap, and while a crossbow is held loaded.
_ANGER_SECONDS = 3.0
# From further off than this, a monster leaves time to do something else first.
ARM_S_LENGTH = 4.5
_ARROW_RANGE, _CREEPER_RANGE, _MELEE_RANGE, _AT_HAND = 18.0, 11.0, 6.5, 4.0
# A foe that has been taken on counts from this much further off.
_ENGAGED, _MOVED_ON = 3.0, 3.0
_MOST_RETREATS, _LATELY_SECONDS = 4, 60.0
_GRUDGE_SECONDS, _IGNORED_SECONDS = 8.0, 20.0
# How far it looks ahead in a fight, and the health that it means to keep to get away with.
_FORESIGHT_SECONDS, _RESERVE = 6.0, 6.0
_UPON, _CLOSING_SPEED = 3.0, 2.5
_LANDS_IN_A_CROWD, _PAST_A_SHIELD = 0.55, 0.4


class Lookout:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._retreated_at: list[float] = []
        # By entity id.
        self._hurt_at: dict[int, float] = {}
        self._angry_at: dict[int, float] = {}
        self._ignored: dict[int, tuple[float, Vec3]] = {}

    def note_hurt(self, hurt: EntityHurt) -> None:
        bot, now = self._bot, self._bot.runtime.now
        attacker = bot.world.entities.get(-1 if hurt.attacker_id is None else hurt.attacker_id)
        if hurt.entity_id == bot.me.entity_id and attacker and attacker.kind in MONSTERS:
            self._hurt_at = {id: at for id, at in self._hurt_at.items() if now - at < _GRUDGE_SECONDS}
            self._hurt_at[attacker.id] = now
            self._ignored.pop(attacker.id, None)

    def has_hurt_me(self, mob: Entity | None = None, within: float = _GRUDGE_SECONDS) -> bool:
        """That monster, or any."""
        times = self._hurt_at.values() if mob is None else [self._hurt_at.get(mob.id, -math.inf)]
        return any(self._bot.runtime.now - at < within for at in times)

    def ignore(self, mob: Entity) -> None:
        """Neither can get at the other. It counts again once it hurts the bot, moves on, is near or lit."""
        now = self._bot.runtime.now
        self._ignored = {id: facts for id, facts in self._ignored.items() if facts[0] > now}
        self._ignored[mob.id] = now + _IGNORED_SECONDS, mob.position

    def is_kept_away(self) -> bool:
        """Asked at each retreat: whether there have been so many that the work gets nowhere."""
        now = self._bot.runtime.now
        self._retreated_at = [*(at for at in self._retreated_at if now - at < _LATELY_SECONDS), now]
        return len(self._retreated_at) >= _MOST_RETREATS

    def hunters(self) -> list[Entity]:
        """Every monster that is going for somebody, nearest first."""
        me, now, mobs = self._bot.me, self._bot.runtime.now, self._bot.world.entities.values()
        if me.may_fly or me.driven:
            return []
        self._angry_at = {id: at for id, at in self._angry_at.items() if now - at < _ANGER_SECONDS}
        self._angry_at.update((mob.id, now) for mob in mobs if self._shows_anger(mob))
        found = [
            mob
            for mob in mobs
            if mob.id in self._angry_at or (mob.id in self._hurt_at and self.has_hurt_me(mob))
        ]
        return sorted(found, key=self.distance_to)

    def foes(self, *, is_engaged: bool = False) -> list[Entity]:
        """Those of the hunters that are near enough to matter."""
        return [mob for mob in self.hunters() if self._matters(mob, _ENGAGED * is_engaged)]

    def distance_to(self, mob: Entity) -> float:
        return mob.position.distance_to(self._bot.me.position)

    def players_within(self, distance: float) -> list[Entity]:
        players = (each for each in self._bot.world.entities.values() if each.kind == "player")
        return [each for each in players if self.distance_to(each) < distance]

    def shoots(self, mob: Entity) -> bool:
        """As a drowned with a trident does, which nothing else tells from the rest."""
        is_thrower = mob.kind == "drowned" and self.distance_to(mob) > _AT_HAND and self.has_hurt_me(mob)
        return mob.kind in _ARCHERS or is_thrower

    def _shows_anger(self, mob: Entity) -> bool:
        """A creeper stops being aggressive as its fuse lights, and a pillager only loads its crossbow."""
        if mob.kind in _ATTACK_ON_SIGHT:
            is_near = not mob.is_named and self.distance_to(mob) < _ARROW_RANGE
            return is_near and is_in_sight(self._bot.world, self._bot.me.eye, mob.position.offset(0, 1.5, 0))
        is_loading = mob.is_using_item and mob.kind == "pillager"
        return mob.is_aggressive or mob.is_lit or is_loading or mob.kind in _SILENT

    def _matters(self, mob: Entity, margin: float) -> bool:
        distance, rise = self.distance_to(mob), mob.position.y - self._bot.me.position.y
        if mob.is_lit:
            return distance < _CREEPER_RANGE + margin
        until, where = self._ignored.get(mob.id, (0.0, mob.position))
        if until > self._bot.runtime.now and where.distance_to(mob.position) < _MOVED_ON:
            return distance < (_AT_HAND if mob.kind == "creeper" else 2.5)
        if self.shoots(mob):
            return distance < _ARROW_RANGE + margin
        # A creeper jumps down any fall that it survives.
        can_come = mob.kind == "phantom" or (mob.kind == "creeper" and rise > 0)
        if abs(rise) >= 3 + margin and not can_come:
            return distance < _AT_HAND
        return distance < (_CREEPER_RANGE if mob.kind == "creeper" else _MELEE_RANGE) + margin


def may_hit(mob: Entity) -> bool:
    return mob.kind in MONSTERS and mob.kind not in _NEVER_FOUGHT and not mob.is_named


def hostiles_near(bot: Bot, within: float) -> list[Entity]:
    """Whether or not they have noticed the bot."""
    mobs = (mob for mob in bot.world.entities.values() if mob.kind in HOSTILE or mob.is_aggressive)
    return [mob for mob in mobs if mob.position.distance_to(bot.me.position) < within]


def can_beat(bot: Bot, foes: Sequence[Entity], *, has_begun: bool = False) -> bool:
    """Whether it could stand the next few seconds of fighting them in this order.

    Once it `has_begun` it looks less far ahead, or it would never see a fight through. With one of them
    upon it, running costs blows as well.
    """
    if not all(map(may_hit, foes)):
        return False
    me, weapon = bot.me, best_weapon(bot.world.registry, bot.inventory.own, may_sweep=True)
    points = sum(armour_points(bot.inventory.slots[slot]) for slot in ARMOUR)
    is_beset = any(mob.kind != "creeper" and mob.position.distance_to(me.position) < _UPON for mob in foes)
    horizon = _FORESIGHT_SECONDS / 2 if is_beset or has_begun else _FORESIGHT_SECONDS
    seconds = harm = 0.0
    for mob in foes:
        figures = _FIGURES.get(mob.kind, _Figures())
        apart = max(0.0, mob.position.distance_to(me.position) - _UPON) / _CLOSING_SPEED
        blows = math.ceil((mob.health or figures.health) / blow_of(weapon))
        waits, began = max(0.0, seconds - apart), max(seconds, apart)
        seconds = began + (blows - 0.5) * (charge_ticks(weapon) + 2) / 20
        if mob.kind in _ARCHERS:
            exposure = min(seconds, horizon) * (_PAST_A_SHIELD if has_shield(bot) else 1)
        else:
            lands = max(figures.lands, _LANDS_IN_A_CROWD if mob.height < 1 else 0)
            exposure = min(waits, horizon) * _LANDS_IN_A_CROWD + min(seconds - began, horizon) * lands
        harm += figures.harm * exposure * (1 - 0.04 * max(points - figures.harm / 2, points / 5))
    return me.health - harm >= (_RESERVE / 2 if is_beset else _RESERVE)
