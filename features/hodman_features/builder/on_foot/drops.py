"""Counts the scaffolding that was dug and not picked up. The supply fetches the drops that can be got at."""

from __future__ import annotations

from collections import deque

from hodman_features.builder.workplace import Workplace
from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages import EntitySpawned, ItemCollected


def count_lost_scaffold(place: Workplace) -> None:
    """Until the lease ends. A dug block counts as lost until it is picked up."""
    bot, board, hands = place.bot, place.board, place.body.hands
    dug: deque[BlockPos] = deque(maxlen=16)

    def block_changed(position: BlockPos, before: int, after: int) -> None:
        free = board.blueprint.book.free
        is_dug = free[after] and not free[before] and position in board.ledger.scaffold
        if is_dug and position in hands.in_flight and not bot.me.is_creative:
            board.scaffold_lost += 1
            dug.append(position)

    def spawned(entity: EntitySpawned) -> None:
        cell = entity.position.block
        if entity.kind == "item" and (cell in dug or cell in board.ledger.scaffold):
            board.drops.add(entity.entity_id)

    def collected(item: ItemCollected) -> None:
        if item.entity_id in board.drops and item.collector_id == bot.me.entity_id:
            board.drops.discard(item.entity_id)
            # Some servers leave the count out.
            board.scaffold_lost = max(0, board.scaffold_lost - max(1, item.count))

    place.body.scope.on_close(bot.world.watch(block_changed))
    place.body.scope.on_close(bot.context.on_message(EntitySpawned, spawned))
    place.body.scope.on_close(bot.context.on_message(ItemCollected, collected))
