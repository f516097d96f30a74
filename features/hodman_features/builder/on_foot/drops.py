"""Picks up what dug scaffolding drops, and counts what it cannot."""

from __future__ import annotations

from collections import deque
from itertools import pairwise

from hodman.paths import Near
from hodman_features.builder.workplace import Workplace
from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages import EntitySpawned, ItemCollected

_FALLING_SECONDS = 1.5
_PICKUP_SECONDS = 0.7
_MOST_NODES = 4000


class Drops:
    """A dug block counts as lost until it is picked up."""

    def __init__(self, place: Workplace) -> None:
        self._place, self._board = place, place.board
        self._world, self._me, self._runtime = place.bot.world, place.bot.me, place.bot.runtime
        self._dug: deque[BlockPos] = deque(maxlen=16)
        self._dug_at = -_FALLING_SECONDS
        context, scope = place.bot.context, place.body.scope
        scope.on_close(self._world.watch(self._block_changed))
        scope.on_close(context.on_message(EntitySpawned, self._spawned))
        scope.on_close(context.on_message(ItemCollected, self._collected))

    async def collect(self) -> None:
        """Walk to those that lie on the ground, where the bot can walk back from."""
        me, world, legs, drops = self._me, self._world, self._place.body.legs, self._board.drops
        await self._runtime.until(lambda: not drops, self._dug_at + _FALLING_SECONDS - self._runtime.now)
        tried: set[int] = set()
        while left := [world.entities[each] for each in sorted(drops - tried) if each in world.entities]:
            item = min(left, key=lambda entity: entity.position.distance_to(me.position))
            tried.add(item.id)
            cell = item.position.offset(0, 0.1, 0).block
            path = await legs.find_path(Near(cell), max_nodes=_MOST_NODES)
            path = path or await legs.find_path(Near(cell, 1), max_nodes=_MOST_NODES)
            if path is not None and all(abs(a.y - b.y) <= 1 for a, b in pairwise(path.points)):
                await legs.finish(legs.follow(path))
                await self._runtime.until(lambda: item.id not in drops, _PICKUP_SECONDS)  # noqa: B023

    def _block_changed(self, position: BlockPos, before: int, after: int) -> None:
        free, is_own = self._board.blueprint.book.free, position in self._place.body.hands.in_flight
        is_dug = free[after] and not free[before] and position in self._board.ledger.scaffold
        if is_dug and is_own and not self._me.is_creative:
            self._board.scaffold_lost += 1
            self._dug.append(position)
            self._dug_at = self._runtime.now

    def _spawned(self, entity: EntitySpawned) -> None:
        cell = entity.position.block
        if entity.kind == "item" and (cell in self._dug or cell in self._board.ledger.scaffold):
            self._board.drops.add(entity.entity_id)

    def _collected(self, item: ItemCollected) -> None:
        board = self._board
        if item.entity_id in board.drops and item.collector_id == self._me.entity_id:
            board.drops.discard(item.entity_id)
            board.scaffold_lost = max(0, board.scaffold_lost - item.count)
