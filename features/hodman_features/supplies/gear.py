"""Armour, a weapon, a shield and food: the best plain ones that the bot carries or has in its chests."""

from __future__ import annotations

import math
from collections import Counter

from hodman import Body, ItemStack, NeedItems
from hodman.inventory import (
    ARMOUR,
    OFF_HAND,
    PIECES,
    WORN,
    armour_points,
    best_weapon,
    is_ordinary,
    is_usable,
    usable,
)
from hodman_features.supplies.kit import ration
from hodman_features.supplies.sources.chests import Storeroom
from hodman_features.supplies.stores import Stores
from hodman_features.supplies.trip import Trip
from hodman_protocol.registry import MONSTERS

_LOOK_SECONDS, _RETRY_SECONDS, _URGENT_TICKS = 2.0, 120.0, 5
# With fewer it fetches more.
_MEALS = 3


class Gear:
    def __init__(self, stores: Stores) -> None:
        self._stores, self._bot = stores, stores.bot
        self._looks_at, self._is_due = -math.inf, False
        self._dresses_at = -math.inf
        self._has_met_monsters = False
        # What a job has waited for, and so is never worn.
        self._spared: set[str] = set()
        # Items that it went for in vain, with when.
        self._missed_at: dict[str, float] = {}

    def is_due(self) -> bool:
        bot, now = self._bot, self._bot.runtime.now
        if now >= self._looks_at:
            self._looks_at = now + _LOOK_SECONDS
            wait = bot.lease.holder and bot.lease.holder.status.wait
            self._spared.update(wait.items if isinstance(wait, NeedItems) else ())
            self._is_due = self._is_called_for() and bool(self._lacking() or self._changes())
        return self._is_due

    def forget_misses(self) -> None:
        self._missed_at.clear()

    def is_urgent(self) -> bool:
        """A monster is coming, and there is armour in its pockets."""
        bot = self._bot
        if bot.runtime.tick % _URGENT_TICKS or bot.runtime.now < self._dresses_at:
            return False
        is_hunted = any(mob.is_aggressive for mob in bot.world.entities.values())
        return is_hunted and self._is_called_for() and any(self._changes().values())

    async def put_on(self, body: Body) -> None:
        bot, stores = self._bot, self._stores
        await self.dress(body)
        if lacking := self._lacking():
            trip = Trip(stores, Storeroom(bot, body, stores.stock))
            trip.kept = trip.room.carried
            await trip.fetch(lacking)
            await self.dress(body)
        self._missed_at |= dict.fromkeys(
            [*self._lacking(), *filter(None, self._changes().values())], bot.runtime.now
        )
        self._is_due = False

    def _is_called_for(self) -> bool:
        """Not where the sun stands still by day and no monster has shown itself."""
        bot = self._bot
        if not bot.settings.survival.defend or bot.me.may_fly:
            self._stores.gear.clear()
            return False
        self._has_met_monsters |= any(mob.kind in MONSTERS for mob in bot.world.entities.values())
        return self._has_met_monsters or not bot.world.is_endless_day

    def _choices(self, stock: Counter[str]) -> list[ItemStack]:
        now = self._bot.runtime.now
        names = (
            name for name in sorted(stock) if now - self._missed_at.get(name, -math.inf) > _RETRY_SECONDS
        )
        return [ItemStack(name) for name in names if name not in self._spared]

    def _best(self, stock: Counter[str]) -> dict[int, str]:
        """By slot, what of the stock is better than what is there. Something special is never taken off."""
        registry, slots, choices = self._bot.world.registry, self._bot.inventory.slots, self._choices(stock)

        def worth(stack: ItemStack | None) -> tuple[int, int]:
            if stack is None or not self._is_fit(stack):
                return 0, 0
            return armour_points(stack), registry.items[stack.name].durability

        best = {}
        for slot, ending in (*zip(ARMOUR, PIECES, strict=True), (OFF_HAND, "shield")):
            worn = slots[slot]
            piece = max((each for each in choices if each.name.endswith(ending)), key=worth, default=None)
            is_free = worn is None or (is_ordinary(worn) and worn.name.endswith(ending))
            if piece and is_free and worth(piece) > worth(worn):
                best[slot] = piece.name
        return best

    def _is_fit(self, stack: ItemStack) -> bool:
        return is_usable(self._bot.world.registry, stack) and stack.name not in self._spared

    def _lacking(self) -> Counter[str]:
        registry, own, have = self._bot.world.registry, self._bot.inventory.own, self._stores.have()
        carried = [stack for stack in own if stack and stack.name not in self._spared]
        weapon = best_weapon(registry, [*carried, *self._choices(have)], may_sweep=True)
        pockets, spare = (
            usable(registry, own),
            Counter({stack.name: have[stack.name] for stack in self._choices(have)}),
        )
        food = ration(registry, pockets, spare)
        self._stores.gear = food + Counter([weapon.name] if weapon and is_ordinary(weapon) else [])
        lacking = (self._stores.gear + Counter(self._best(have).values())) - pockets
        if any(pockets[item] >= _MEALS for item in food):
            lacking -= food
        return lacking if self._bot.inventory.free_slots else Counter()

    def _changes(self) -> dict[int, str | None]:
        """By slot, what to put there from the bot's pockets. None takes off what is about to break."""
        inventory = self._bot.inventory
        worn_out = {
            slot: None
            for slot in WORN
            if (worn := inventory.slots[slot]) and worn.name.endswith((*PIECES, "shield"))
            if is_ordinary(worn) and not self._is_fit(worn)
        }
        changes = {**worn_out, **self._best(usable(self._bot.world.registry, inventory.own))}
        return {
            slot: name for slot, name in changes.items() if inventory.free_slots or not inventory.slots[slot]
        }

    async def dress(self, body: Body) -> None:
        body.windows.close()
        await body.windows.settle()
        draft = body.windows.draft()
        for slot, name in self._changes().items():
            draft.transfer(slot, draft.carried)
            for source in draft.carried:
                if (stack := draft.slots[source]) and stack.name == name and self._is_fit(stack):
                    draft.transfer(source, [slot])
        if draft.clicks:
            # A server that refuses them must not keep the bot from fighting.
            self._dresses_at = self._bot.runtime.now + _LOOK_SECONDS
        await body.windows.carry_out(draft)
