"""`bed` and `sleep`, and going to bed at night."""

from __future__ import annotations

import math
import re

from hodman import (
    BlockPos,
    Body,
    Bot,
    Box,
    Caller,
    CommandError,
    Feature,
    HodmanError,
    Priority,
    Role,
    command,
    reflex,
)
from hodman.body import Order
from hodman.foresight import other_half
from hodman.paths import AnyOf
from hodman.placement import Plan, Viewpoint
from hodman.storage import stored
from hodman.world import has_sky
from hodman_protocol.messages import LeaveBed, SystemChat
from hodman_protocol.registry import MONSTERS
from hodman_protocol.text import plain_text, translation_key

_FURTHEST, _IN_VIEW, _IN_THE_BED = 160.0, 12, 1.3
# The server wants a sleeper within 3 sideways and 2 vertically, and no monster within 8 and 5.
_BESIDE, _UNSAFE_SIDEWAYS, _UNSAFE_VERTICALLY = 2, 8, 5
_KEEP_AWAKE = MONSTERS - {"phantom", "slime", "magma_cube", "ghast", "shulker", "hoglin", "zombified_piglin"}
# The night is skipped after five seconds, if it is going to be.
_ALONE_SECONDS, _WITH_OTHERS_SECONDS, _LYING_DOWN_SECONDS = 7.0, 120.0, 2.0
# Monsters spawn half a minute after a bed can be used.
_FRESH_SECONDS, _TIDYING_SECONDS = 20.0, 25.0
_RETRY_SECONDS, _MOST_TRIES = 20.0, 3
_REFUSALS = {
    "not_safe": "There are monsters near my bed.",
    "no_sleep": "It is not night.",
    "obstructed": "There is no room over my bed.",
    "occupied": "Somebody is in my bed.",
    "too_far_away": "I can't get near enough to my bed.",
}

# A dimension, x, y and z.
_Bed = tuple[str, int, int, int]


class Beds(Feature):
    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._bed: _Bed | None = stored(self.store, "bed", _Bed, None)
        # A lobby has the same dimension's name.
        self._seed: int | None = stored(self.store, "seed", int, None)
        # Who said `sleep`.
        self._sent_by: str | None = None
        self._others_asleep = 0
        self._tries_left, self._next_try_at = _MOST_TRIES, -math.inf
        self._refusal = ""
        self._dusk: float | None = None
        # The count of sleepers may come before the news that the bot is one of them.
        self._is_lying_down = False

    def start(self) -> None:
        self.scope.on_close(self.bot.context.on_message(SystemChat, self._hear))

    @command
    def bed_add(self, caller: Caller, at: BlockPos | None = None) -> str:
        """Link the bed that you look at, or the one at x y z. I sleep there at night."""
        world, cell = self.bot.world, at or caller.looking_at
        if cell is None:
            raise CommandError("I can't see what you look at. Come closer, or give x y z.")
        if not has_sky(world.dimension):
            raise CommandError(f"A bed would explode in {world.dimension.name}, so I use none here.")
        if (block := world.block_at(cell)) and not block.name.endswith("_bed"):
            raise CommandError(f"There is {block.name} at {cell}, not a bed.")
        self._bed = (world.dimension.name, *cell)
        self._seed = self.store["seed"] = world.dimension.hashed_seed
        self.store["bed"], self._tries_left, self._next_try_at = list(self._bed), _MOST_TRIES, -math.inf
        unseen = "" if block else ", which I can't see from here"
        return f"Linked the bed at {cell}{unseen}. I sleep there at night, and wake there after a death."

    @command
    def bed_remove(self) -> str:
        """Unlink my bed."""
        if self._bed is None:
            raise CommandError("No bed is linked.")
        self._bed = None
        del self.store["bed"]
        return "Unlinked my bed."

    @command(role=Role.FRIEND)
    async def sleep(self, caller: Caller) -> str:
        """Go to my bed now, and stay there until the morning."""
        if self._bed is None:
            raise CommandError("No bed is linked. Look at one and say: bed add")
        if why := self._why_no_bed():
            raise CommandError(why)
        if not self.bot.world.sky.is_night:
            raise CommandError("Nobody can sleep by day.")
        self._sent_by = caller.name
        if (holder := self.bot.lease.holder) and holder.priority is Priority.COMMAND:
            async with self.bot.control():
                pass
        return "I am in bed." if self.bot.me.is_asleep else "Going to bed."

    @reflex(urgency=30, when=lambda self: self._is_bedtime(), notice=60)
    async def go_to_bed(self, body: Body) -> None:
        bot = self.bot
        try:
            with body.step("going to bed") as step:
                await self._lie_down(body)
                self._tries_left = 0
                step.rename("sleeping")
                await self._stay_in_bed()
        except HodmanError as error:
            self._tries_left, self._next_try_at = self._tries_left - 1, bot.runtime.now + _RETRY_SECONDS
            for name in (
                [self._sent_by] if self._sent_by else () if self._tries_left else bot.settings.chat.owners
            ):
                bot.chat.notify(name, f"I can't sleep. {error}")
            self._sent_by = None
        finally:
            self._is_lying_down = False
            if bot.me.is_asleep and bot.me.in_world:
                bot.context.send(LeaveBed())
        await bot.runtime.until(lambda: not bot.me.is_asleep, _LYING_DOWN_SECONDS)
        await bot.runtime.ticks(2)

    @property
    def _cell(self) -> BlockPos:
        assert self._bed is not None
        return BlockPos(*self._bed[1:])

    def _why_no_bed(self) -> str | None:
        world = self.bot.world
        if self._bed is None or self._bed[0] != world.dimension.name or not has_sky(world.dimension):
            return f"I have no bed in {world.dimension.name}."
        if self.bot.front_door.waiting_for or self._seed not in (None, world.dimension.hashed_seed):
            return "My bed is in another world."
        is_far = self._cell.centre.distance_to(self.bot.me.position) > _FURTHEST
        return f"My bed at {self._cell} is too far off." if is_far else None

    def _is_bedtime(self) -> bool:
        if self._bed is None:
            return False
        if not self.bot.world.sky.is_night:
            self._tries_left, self._others_asleep, self._sent_by = _MOST_TRIES, 0, None
            self._dusk = None
            return False
        is_due = self._tries_left > 0 and self.bot.runtime.now >= self._next_try_at
        if self._why_no_bed():
            return False
        return self._sent_by is not None or (is_due and not (self._has_drops_to_fetch() or self._is_unsafe()))

    def _has_drops_to_fetch(self) -> bool:
        """A job gets a moment for those that the night could outlast."""
        drops, now = self.bot.context.drops, self.bot.runtime.now
        if self._dusk is None:
            self._dusk, drops.due_before = now, now - _FRESH_SECONDS
        are_old = any(own.fell_at < drops.due_before for own in drops.tally.lying.values())
        return are_old and self.bot.lease.holder is not None and now - self._dusk < _TIDYING_SECONDS

    def _is_unsafe(self) -> bool:
        x, y, z = self._cell.floor_centre
        return not self.bot.me.is_creative and any(
            max(abs(mob.position.x - x), abs(mob.position.z - z)) <= _UNSAFE_SIDEWAYS
            and abs(mob.position.y - y) <= _UNSAFE_VERTICALLY
            for mob in self.bot.world.entities.values()
            if mob.kind in _KEEP_AWAKE
        )

    async def _lie_down(self, body: Body) -> None:
        bot, cell = self.bot, self._cell
        if not bot.world.is_loaded(cell):
            await body.walk_to(cell, within=_IN_VIEW)
        if (bed := bot.world.block_at(cell)) is None or not bed.name.endswith("_bed"):
            raise HodmanError(f"The bed at {cell} is gone.")
        is_taken = bed["occupied"] == "true"
        if is_taken and not self._holds_a_villager():
            raise HodmanError(f"Somebody is in the bed at {cell}.")
        halves = [cell, *(cell.step(side) for side in [other_half(bed)] if side is not None)]
        stances = {stance: half for half in halves for stance in self._stances(body, half)}
        if not stances:
            raise HodmanError(f"I can't get at the bed at {cell}.")
        await body.legs.go(AnyOf(stances), f"the bed at {cell}")
        await bot.runtime.ticks(3)
        half = stances.get(bot.me.position.offset(0, 0.1, 0).block, cell)
        if is_taken and self._holds_a_villager():
            # The first click only wakes it.
            await body.use(half)
        self._refusal, self._is_lying_down = "", True
        if not bot.me.is_asleep:
            await body.use(half)
        await bot.runtime.until(lambda: bot.me.is_asleep or self._refusal, _LYING_DOWN_SECONDS)
        if not bot.me.is_asleep:
            raise HodmanError(self._refusal or f"The server would not let me into the bed at {cell}.")

    def _holds_a_villager(self) -> bool:
        entities, bed = self.bot.world.entities.values(), self._cell.centre
        return any(
            each.kind == "villager" and each.position.distance_to(bed) < _IN_THE_BED for each in entities
        )

    def _stances(self, body: Body, half: BlockPos) -> list[BlockPos]:
        plan, me = body.hands.plan_for(Order(half, None, use=True)), self.bot.me
        around = Box(half.offset(-_BESIDE, -1, -_BESIDE), half.offset(_BESIDE, 1, _BESIDE))
        return [
            cell
            for cell in around
            if isinstance(plan, Plan)
            and plan.aim(self.bot.world, Viewpoint(cell.floor_centre, me.reach, False))
        ]

    async def _stay_in_bed(self) -> None:
        """While others stay up, lying there gains nothing but a rest from phantoms."""
        bot, began = self.bot, self.bot.runtime.now

        def has_had_enough() -> bool:
            longest = _WITH_OTHERS_SECONDS if self._others_asleep else _ALONE_SECONDS
            is_to_stay = self._sent_by and bot.world.sky.is_sun_moving
            is_woken = not bot.me.is_asleep or bot.lease.has_a_command_waiting
            return is_woken or (not is_to_stay and bot.runtime.now - began > longest)

        try:
            await bot.runtime.until(has_had_enough, math.inf)
        finally:
            self._sent_by = None

    def _hear(self, chat: SystemChat) -> None:
        key = translation_key(chat.content) or ""
        if key == "sleep.players_sleeping" and (count := re.search(r"\d{1,6}", plain_text(chat.content))):
            others = int(count[0]) - self._is_lying_down
            if others > self._others_asleep:
                self._tries_left, self._next_try_at = _MOST_TRIES, -math.inf
            self._others_asleep = max(others, 0)
        elif key.startswith("block.minecraft.bed."):
            self._refusal = _REFUSALS.get(key.rpartition(".")[2], "")
