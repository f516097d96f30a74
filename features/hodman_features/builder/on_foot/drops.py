"""The drops of dug scaffolding. Each counts as lost until it is picked up."""

from __future__ import annotations

from collections import deque

from hodman.body.picking_up import pick_up_drops
from hodman.world import Entity
from hodman_features.builder.workplace import Workplace
from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages import EntitySpawned, ItemCollected

_NEAR, _NEAR_NODES = 7.0, 150
# A drop has landed, and can be picked up, after the first. It vanishes after 300.
_LANDED_SECONDS, _OLD_SECONDS = 0.5, 180.0


class DugScaffolding:
    """Lasts until the lease ends. What it leaves lying, the supply fetches."""

    def __init__(self, place: Workplace) -> None:
        self._place, self._bot, self._board = place, place.bot, place.board
        self._dug: deque[BlockPos] = deque(maxlen=16)
        # By entity id, for those that have not been gone for in vain.
        self._fell_at: dict[int, float] = {}
        place.body.scope.on_close(place.bot.world.watch(self._block_changed))
        place.body.scope.on_close(place.bot.context.on_message(EntitySpawned, self._spawned))
        place.body.scope.on_close(place.bot.context.on_message(ItemCollected, self._collected))

    async def pick_up(self, *, far_too: bool = False) -> None:
        """Those a few steps away, which saves a trip later. With `far_too`, all once some are getting old."""
        bot, legs = self._bot, self._place.body.legs
        now, here = bot.runtime.now, bot.me.position
        self._fell_at = {each: at for each, at in self._fell_at.items() if each in bot.world.entities}

        def is_due(drop: Entity) -> bool:
            is_landed = now - self._fell_at.get(drop.id, now) >= _LANDED_SECONDS
            return is_landed and self._place.share.gleans(drop.position.block)

        def is_near(drop: Entity) -> bool:
            return (
                abs(drop.position.y - here.y) < 2 and drop.position.distance_to(here) < _NEAR and is_due(drop)
            )

        if far_too and now - min(self._fell_at.values(), default=now) > _OLD_SECONDS:
            for drop in await pick_up_drops(bot.context, legs, is_due, reversible=True):
                self._fell_at.pop(drop.id, None)
        elif self._fell_at:
            await pick_up_drops(bot.context, legs, is_near, reversible=True, max_nodes=_NEAR_NODES)

    def _block_changed(self, position: BlockPos, before: int, after: int) -> None:
        free = self._board.blueprint.book.free
        is_dug = free[after] and not free[before] and position in self._board.ledger.scaffold
        if is_dug and position in self._place.body.hands.in_flight and not self._bot.me.is_creative:
            self._board.scaffold_lost += 1
            self._dug.append(position)

    def _spawned(self, entity: EntitySpawned) -> None:
        cell = entity.position.block
        if entity.kind == "item" and (cell in self._dug or cell in self._board.ledger.scaffold):
            self._board.drops.add(entity.entity_id)
            self._fell_at[entity.entity_id] = self._bot.runtime.now

    def _collected(self, item: ItemCollected) -> None:
        board = self._board
        if item.entity_id in board.drops and item.collector_id == self._bot.me.entity_id:
            board.drops.discard(item.entity_id)
            # Some servers leave the count out.
            board.scaffold_lost = max(0, board.scaffold_lost - max(1, item.count))
