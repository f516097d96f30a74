"""What creepers and endermen do to the blocks round the bot."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from hodman import BlockPos, BlockState, Bot, Box, Entity, Event, Vec3
from hodman.body import IN_VIEW
from hodman.runtime import Scope
from hodman_protocol.messages import Explosion
from hodman_protocol.registry import Trait

_BLAST_RANGE, _ENDERMAN_S_REACH, _PLAYER_S_REACH = 7.0, 4.5, 7.0
# The blocks of a blast come just before or just after the news of it.
_SECONDS = 1.0
_GONE = Trait.AIR | Trait.WATER


@dataclass(frozen=True, slots=True)
class Damaged(Event):
    """A monster has taken blocks out of the world. `lost` is what stood there."""

    monster: str
    position: BlockPos
    lost: Mapping[BlockPos, BlockState]


@dataclass(frozen=True, slots=True)
class Littered(Event):
    """An enderman has set a block down."""

    position: BlockPos
    block: BlockState


class DamageWatch:
    def __init__(self, bot: Bot, scope: Scope) -> None:
        self._bot, self._scope = bot, scope
        self._gone: deque[tuple[float, BlockPos, int]] = deque(maxlen=2048)
        self._blasts: deque[tuple[float, Vec3]] = deque(maxlen=8)
        self._creepers: list[tuple[float, Entity]] = []
        scope.on_close(bot.world.watch(self._block_changed))
        scope.on_close(bot.context.on_message(Explosion, self._hear))

    def note_creepers(self) -> None:
        """Every tick, since one that bursts may be gone before the blast is told."""
        now, entities = self._bot.runtime.now, self._bot.world.entities.values()
        lit = [(now, mob) for mob in entities if mob.is_lit]
        self._creepers = lit + [each for each in self._creepers if now - each[0] < _SECONDS and not lit]

    def is_from_a_blast(self, drop: Entity, seen_at: float, site: Box | None) -> bool:
        """In the site, where what is blown up is the build's."""
        return any(
            abs(seen_at - time) < _SECONDS and site and drop.position.block in site.grown(2)
            for time, centre in self._blasts
            if centre.distance_to(drop.position) < 2 * _BLAST_RANGE
        )

    def _hear(self, blast: Explosion) -> None:
        is_near = blast.centre.distance_to(self._bot.me.position) < 2 * IN_VIEW
        if is_near and any(mob.position.distance_to(blast.centre) < 3 for _, mob in self._creepers):
            self._blasts.append((self._bot.runtime.now, blast.centre))
            self._scope.spawn(self._count(blast.centre))

    async def _count(self, centre: Vec3) -> None:
        bot, heard_at = self._bot, self._bot.runtime.now
        await bot.sleep(_SECONDS)
        lost = {
            cell: bot.world.registry.state(before)
            for time, cell, before in self._gone
            if time > heard_at - _SECONDS and cell.centre.distance_to(centre) < _BLAST_RANGE
        }
        if lost:
            bot.runtime.events.publish(Damaged("creeper", centre.block, lost))

    def _block_changed(self, cell: BlockPos, before: int, after: int) -> None:
        bot, registry = self._bot, self._bot.world.registry
        if max(before, after) >= registry.state_count:
            return
        was, now = registry.state(before), registry.state(after)
        if was.is_air:
            if self._is_an_enderman_s_doing(cell, now):
                bot.runtime.events.publish(Littered(cell, now))
        elif registry.traits.item(after) & _GONE and was.name not in ("water", now.name):
            self._gone.append((bot.runtime.now, cell, before))
            if self._is_an_enderman_s_doing(cell, was):
                bot.runtime.events.publish(Damaged("enderman", cell, {cell: was}))

    def _is_an_enderman_s_doing(self, cell: BlockPos, block: BlockState) -> bool:
        """Nobody else was near enough."""
        bot = self._bot
        if block.name not in bot.world.registry.block_tag("enderman_holdable"):
            return False
        near = [
            each
            for each in bot.world.entities.values()
            if each.position.distance_to(cell.centre) < _PLAYER_S_REACH
        ]
        is_digging = cell in bot.parts.hands.in_flight or bot.me.driven
        return not (is_digging or any(each.kind in ("player", "creeper") for each in near)) and any(
            each.kind == "enderman" and each.position.distance_to(cell.centre) < _ENDERMAN_S_REACH
            for each in near
        )
