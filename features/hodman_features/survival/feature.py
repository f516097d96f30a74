"""The reflexes. Each takes the body from a job or a command, and gives it back when it is done."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from hodman import (
    Body,
    Bot,
    Died,
    HodmanError,
    Hurt,
    NoPath,
    Priority,
    Vec3,
    on,
    reflex,
)
from hodman.body import IN_VIEW, pick_up_drops
from hodman.inventory import WORN
from hodman.paths import Inside
from hodman.runtime import Phase
from hodman.storage import StorageError, stored
from hodman.world import Entity
from hodman_features.survival.beds import Beds
from hodman_features.survival.danger import nearest_threat, safety
from hodman_features.survival.defence import Defence
from hodman_features.survival.food import FULL, HEALS_FROM, HUNGRY, STARVING, best_food, eat_up_to
from hodman_features.survival.graves import is_flung_from, surroundings
from hodman_features.survival.swimming import come_up, is_short_of_air, keep_ashore
from hodman_protocol.wording import counted

MOST_DEATHS, DEATHS_SECONDS = 3, 600.0
_REFUSED_MEAL_SECONDS = 30.0
_SAFE_FALL = 3.0
_DANGER_SECONDS = 3.0
_WEAK, _REST_SECONDS = 8.0, 30.0
# Drops last five minutes, but only while someone is near them.
_GRAVE_SECONDS = 3600.0
# The slots also look empty just after a join, and just before the news of a death.
_SURELY_EMPTY_TICKS = 100
# While it works, so many items may have become blocks and still show in the slots.
_PLACED_UNSEEN = 4
_GOODBYE_SECONDS = 5.0
# The items scatter and the slots empty up to this long before the news of a death.
_DYING_SECONDS = 2.0
_GRAVES, _SCATTERED = "graves", "scattered"


class _Grave(NamedTuple):
    """It is stored as a list, so fields may be added at the end, with defaults."""

    dimension: str
    position: tuple[float, float, float]
    time: float
    items: int = 0
    # The names of those items, if they are known.
    kinds: Sequence[str] = ()
    # What it wore, by slot.
    armour: Sequence[tuple[int, str]] = ()
    hashed_seed: int | None = None


class Survival(Defence, Beds):
    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._deaths: deque[float] = deque(maxlen=MOST_DEATHS)
        self._is_logging_off = False
        self._next_meal_at = -math.inf
        self._peak, self._fell_at = -math.inf, -math.inf
        self._endangered_at = -math.inf
        self._empty_ticks = 0
        # How many items it last had. The slots are emptied just before the news of a death.
        self._last_carried = 0
        self._carried_at: dict[str, float] = {}
        self._worn_at: dict[tuple[int, str], float] = {}
        self._graves = stored(self.store, _GRAVES, list[_Grave], list[_Grave]())

    def start(self) -> None:
        Defence.start(self)
        Beds.start(self)
        self.scope.enter(self.bot.context.drops.claiming(self._is_from_a_death))
        self.scope.on_close(self.bot.runtime.every_tick(Phase.TICK_END, self._watch))
        self.spawn(keep_ashore(self.bot))

    def unfinished_graves(self) -> list[Vec3]:
        """Deaths that have left items lying. For the built-in features, which can climb and store."""
        here = self.bot.world.dimension.name
        return [Vec3(*at) for dimension, at, _ in self._scattered() if dimension == here]

    @reflex(urgency=95, when=lambda self: is_short_of_air(self.bot))
    async def come_up_for_air(self, body: Body) -> None:
        with body.step("coming up for air"):
            await come_up(self.bot, body)

    @reflex(urgency=91, when=lambda self: self._due_graves() and self.lookout.foes())
    async def defend_on_the_way_back(self, body: Body) -> None:
        await self.defend(body)

    # Above fleeing from a hurt, as drops vanish.
    @reflex(urgency=90, when=lambda self: self._due_graves() and not self._is_logging_off)
    async def recover(self, body: Body) -> None:
        with body.step("collecting my items after a death"):
            while due := self._due_graves():
                self.tell_owners(await self._collect(body, due[0]))
                self._graves.remove(due[0])
                self._keep(_GRAVES, self._graves)

    @reflex(urgency=80, when=lambda self: self.bot.runtime.now - self._endangered_at < _DANGER_SECONDS)
    async def flee(self, body: Body) -> None:
        try:
            with body.step("getting out of danger"), suppress(NoPath):
                await body.legs.go(safety(self.bot.world, self.bot.me.position), "safety")
                await self._rest(body)
        finally:
            self._endangered_at = -math.inf

    @reflex(urgency=20, when=lambda self: self._is_meal_time())
    async def have_a_meal(self, body: Body) -> None:
        with body.step("eating"):
            await body.legs.land()
            if not await eat_up_to(body, HEALS_FROM):
                self._next_meal_at = self.bot.runtime.now + _REFUSED_MEAL_SECONDS

    @on(Hurt)
    def note_danger(self, _: Hurt) -> None:
        if not self.bot.me.driven and self._can_be_left_behind():
            self._endangered_at = self.bot.runtime.now

    @on(Died)
    async def note_death(self, death: Died) -> None:
        now, cause = self.bot.runtime.now, f" ({death.cause})" if death.cause else ""
        place = death.position.block
        if not self.bot.me.driven:
            self._deaths.append(now)
        if self._empty_ticks < _SURELY_EMPTY_TICKS:
            latest = max(self._carried_at.values(), default=0.0)
            kinds = [name for name, time in self._carried_at.items() if latest - time <= _DYING_SECONDS]
            armour = [piece for piece, time in self._worn_at.items() if latest - time <= _DYING_SECONDS]
            seed = self.bot.world.dimension.hashed_seed
            grave = _Grave(death.dimension, death.position, now, self._last_carried, kinds, armour, seed)
            self._graves.append(grave)
            self._keep(_GRAVES, self._graves)
            # A crew mate that passes by must know them for the crew's.
            self.bot.context.drops.own()
        self._last_carried = 0
        if len(self._deaths) == MOST_DEATHS and now - self._deaths[0] <= DEATHS_SECONDS:
            why = f"I am logging off after three deaths in ten minutes, the last at {place}{cause}."
            await self._log_off(why)
        else:
            self.tell_owners(f"Died at {place}{cause}.")

    async def _log_off(self, why: str) -> None:
        bot, self._is_logging_off = self.bot, True
        self.tell_owners(f"Stopped: {why}")
        # The dead cannot whisper.
        await bot.runtime.until(
            lambda: bot.me.in_world and not bot.chat.outbox.queued_replies, _GOODBYE_SECONDS
        )
        bot.stop(HodmanError(why))

    def _watch(self) -> None:
        me, now = self.bot.me, self.bot.runtime.now
        self._empty_ticks = self._empty_ticks + 1 if me.in_world and not any(self.bot.inventory.slots) else 0
        if not me.in_world:
            return
        if total := _total(self.bot):
            self._last_carried = total - (_PLACED_UNSEEN if self.bot.lease.holder else 0)
            slots = self.bot.inventory.slots
            self._carried_at |= {stack.name: now for stack in slots if stack}
            self._worn_at |= {(slot, stack.name): now for slot in WORN if (stack := slots[slot])}
        if me.on_ground and self._peak - me.position.y > _SAFE_FALL:
            self._fell_at = now
        self._peak = me.position.y if me.on_ground else max(self._peak, me.position.y)

    def _keep(self, key: str, value: object) -> None:
        """Drops vanish, so they are fetched even if their place cannot be stored."""
        try:
            self.store[key] = value
        except StorageError as error:
            self.log.warning("%s", error)

    def _due_graves(self) -> list[_Grave]:
        """They wait while the bot is in a lobby, which may have the same dimension's name."""
        here, now = self.bot.world.dimension, self.bot.runtime.now
        return [
            grave
            for grave in self._graves
            if not self.bot.front_door.waiting_for
            if grave.dimension != here.name
            or grave.hashed_seed in (None, here.hashed_seed)
            or now - grave.time >= _GRAVE_SECONDS
        ]

    def _is_from_a_death(self, drop: Entity, seen_at: float) -> bool:
        return any(
            grave.dimension == self.bot.world.dimension.name
            and grave.hashed_seed in (None, self.bot.world.dimension.hashed_seed)
            and seen_at >= grave.time - _DYING_SECONDS
            and is_flung_from(Vec3(*grave.position), drop.position)
            and (not grave.kinds or drop.item is None or drop.item.name in grave.kinds)
            for grave in self._graves
        )

    def _can_be_left_behind(self) -> bool:
        """No distance helps against a fall, burning, hunger or poison, and `defend` sees to a foe."""
        me = self.bot.me
        if self.lookout.has_hurt_me(within=1.0) or self.lookout.foes() or me.is_burning:
            return False
        if nearest_threat(self.bot.world, me.position):
            return True
        has_fallen = self.bot.runtime.now - self._fell_at < 1.5
        return not has_fallen and me.food > 0 and me.effects.keys().isdisjoint(("poison", "wither"))

    async def _rest(self, body: Body) -> None:
        bot, health = self.bot, self.bot.me.health
        if health < _WEAK and not nearest_threat(bot.world, bot.me.position):
            await eat_up_to(body, HEALS_FROM)
            await bot.runtime.until(lambda: not health <= bot.me.health < _WEAK, _REST_SECONDS)

    def _is_meal_time(self) -> bool:
        me, holder = self.bot.me, self.bot.lease.holder
        # A command does not start again when it gets the body back, and an open window means work half done.
        can_wait = self.bot.inventory.window is not None or (holder and holder.priority > Priority.JOB)
        limit = STARVING if can_wait else HEALS_FROM - 1 if me.health < FULL else HUNGRY
        is_hungry = not me.is_creative and me.food <= limit
        return is_hungry and self.bot.runtime.now >= self._next_meal_at and self._food() is not None

    def _food(self) -> str | None:
        return best_food(self.bot.world.registry, self.bot.inventory.plain_counts())

    async def _collect(self, body: Body, death: _Grave) -> str:
        bot, dimension, grave = self.bot, death.dimension, Vec3(*death.position)
        if bot.runtime.now - death.time >= _GRAVE_SECONDS:
            return f"I did not go back for my items at {grave.block}: that death was over an hour ago."
        if bot.world.dimension.name != dimension:
            return f"My items lie at {grave.block} in {dimension}, and I can't get there."
        await bot.sleep(1)
        before = _total(bot)
        try:
            if not bot.world.is_loaded(grave.block) or grave.distance_to(bot.me.position) > 2 * IN_VIEW:
                await body.legs.go(Inside(surroundings(grave, IN_VIEW)), "my items")
                await bot.sleep(1)
        except NoPath:
            return f"I can't get to my items at {grave.block}."

        def is_wanted(drop: Entity) -> bool:
            return is_flung_from(grave, drop.position) and bot.context.drops.is_own(drop)

        while True:
            left = await pick_up_drops(bot.context, body.legs, is_wanted)
            await bot.runtime.ticks(2)
            was_full = not bot.inventory.free_slots
            await _put_on(body, death.armour)
            if not (left and was_full and bot.inventory.free_slots):
                break
        if left:
            self._keep(_SCATTERED, [*self._scattered(), [dimension, list(grave), bot.runtime.now]])
        lost = sum(drop.item.count if drop.item else 1 for drop in left)
        why = "out of my reach" if bot.inventory.free_slots else "too many for my inventory"
        rest = (
            f" {lost:,} {'is' if lost == 1 else 'are'} {why} for now, near {left[0].position.block}."
            if left
            else ""
        )
        if (missing := death.items - _total(bot) - lost) > 0:
            rest += f" Missing: at least {missing:,}, perhaps burnt, vanished or taken."
        return f"Respawned and picked up {counted(max(0, _total(bot) - before), 'item')}.{rest} Carrying on."

    def _scattered(self) -> list[Any]:
        now = self.bot.runtime.now
        places = stored(
            self.store, _SCATTERED, list[tuple[str, tuple[float, float, float], float]], list[Any]()
        )
        return [place for place in places if now - place[2] < DEATHS_SECONDS]


async def _put_on(body: Body, armour: Sequence[tuple[int, str]]) -> None:
    draft = body.windows.draft()
    for slot, name in armour:
        found = (each for each in draft.carried if (stack := draft.slots[each]) and stack.name == name)
        if draft.slots[slot] is None and (source := next(found, None)) is not None:
            draft.transfer(source, [slot])
    await body.windows.carry_out(draft)


def _total(bot: Bot) -> int:
    return sum(stack.count for stack in bot.inventory.slots if stack)
