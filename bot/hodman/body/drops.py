"""Whose each dropped item is.

The server names no owner, so a drop is the bot's only if it was seen to fall out of a block that the bot
broke, or that broke because of that. All else is somebody's, and what the bot picks up of it is noted, to be
handed back.
"""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import contextmanager, suppress
from typing import Any
from uuid import UUID

from hodman.body.breakage import CLICK_SECONDS, Breakage
from hodman.body.heaps import Heaps
from hodman.body.sightings import MEMORY_SECONDS, SAME_MOMENT, LastDig, Own, Sighting, Tally
from hodman.inventory import Find, Inventory, mark_of
from hodman.runtime import EventBus, Phase, Runtime
from hodman.storage import StorageError, stored
from hodman.world import Entity, Me, World
from hodman_protocol import messages
from hodman_protocol.geometry import BlockPos, Box, Vec3

# Every server shows dropped items from this near.
IN_VIEW = 16
# What is not shown even from this near has merged or vanished.
_PLAINLY_IN_VIEW = 10
_GIFT_SECONDS, _GIFT_RANGE, _MOST_STACKS_THROWN = 10.0, 6.0, 2
# A player picks up within 1.425 sideways, and a walk strays from the middles of its cells.
_WIDE_BERTH = 1.8
_ALMOST_IN_HAND = 4.0
_MOST_LOSSES = 10_000
_SHOWN_SECONDS = 0.3
_FINDS, _DIGS = "finds", "digs"
_DIGGING = (messages.Action.START_DIGGING, messages.Action.FINISH_DIGGING)


class DropBook:
    def __init__(
        self,
        runtime: Runtime,
        world: World,
        me: Me,
        inventory: Inventory,
        inbox: EventBus,
        may_give: Callable[[str], bool],
    ) -> None:
        self.tally = Tally()
        # Whatever falls out of a block in here is the bot's, whoever or whatever broke it.
        self.site: Box | None = None
        self.may_give = may_give
        # What fell before this time is to be fetched now, as the bot is about to be called away.
        self.due_before = -math.inf
        self._world, self._me, self._runtime = world, me, runtime
        self._inventory = inventory
        self._claims: list[Callable[[Entity, float], bool]] = []
        self._store: MutableMapping[str, Any] = {}
        # Its keys are kept here too, so that an idle bot never reads the database.
        self._stored: set[str] = set()
        self._sightings: dict[int, Sighting] = {}
        self._first_seen: dict[UUID, float] = {}
        self._fresh: deque[Sighting] = deque(maxlen=256)
        self._heaps = Heaps(runtime, self._sightings, self._others_in)
        self._breakage = Breakage(runtime, world)
        self._thrown_back_at = -math.inf
        self._taking: tuple[Box, set[str]] | None = None
        world.watch(self._block_changed)
        runtime.every_tick(Phase.EVENTS, self._tick)
        inbox.subscribe(messages.JoinGame, lambda _: self._breakage.note_join())
        inbox.subscribe(messages.EntitySpawned, self._spawned)
        inbox.subscribe(messages.EntityItem, self._named)
        inbox.subscribe(messages.ItemCollected, self._collected)
        inbox.subscribe(messages.EntitiesRemoved, self._removed)

    def keep_in(self, store: MutableMapping[str, Any]) -> None:
        """So that all this outlasts the process."""
        self._stored = store.keys() - {_FINDS, _DIGS}
        self._store, self._breakage.last_digs = store, stored(store, _DIGS, list[LastDig], [])
        self._inventory.finds = stored(store, _FINDS, list[Find], [])
        for key in self._stored:
            with suppress(ValueError):
                if own := stored(store, key, Own, None):
                    self.tally.lying[UUID(key)] = own

    def share_with(self, mate: DropBook) -> None:
        mate.tally.lying |= self.tally.lying
        self.tally, self._breakage.clicked = mate.tally, mate._breakage.clicked

    @contextmanager
    def claiming(self, is_own: Callable[[Entity, float], bool]) -> Iterator[None]:
        """For drops that are its own for another reason. `is_own` is told when each was first seen."""
        self._claims.append(is_own)
        try:
            yield
        finally:
            self._claims.remove(is_own)

    def is_own(self, drop: Entity) -> bool:
        if drop.uuid in self.tally.lying or drop.uuid in self.tally.gone:
            return True
        seen_at = self._first_seen.get(drop.uuid, self._runtime.now)
        if is_claimed := drop.kind == "item" and any(claim(drop, seen_at) for claim in self._claims):
            self.adopt(drop)
        return is_claimed

    def own(self) -> list[Entity]:
        """Those in view."""
        return [drop for drop in self._in_view() if self.is_own(drop)]

    def own_out_of_view(self) -> dict[UUID, Own]:
        seen, here = {drop.uuid for drop in self._in_view()}, self._world.dimension.name
        return {
            uuid: own for uuid, own in self.tally.lying.items() if uuid not in seen and own.dimension == here
        }

    def fell_at(self, drop: Entity) -> float:
        own = self.tally.lying.get(drop.uuid)
        return own.fell_at if own else self._first_seen.get(drop.uuid, self._runtime.now)

    def came_from(self, drop: Entity) -> BlockPos | None:
        """The cell in which it came into view, unless somebody was seen to throw it."""
        sighting = self._sightings.get(drop.id)
        return sighting.start.block if sighting and not sighting.thrower else None

    def adopt(self, drop: Entity) -> None:
        if drop.uuid not in self.tally.lying:
            fell_at = self._first_seen.get(drop.uuid, self._runtime.now)
            self._write(drop.uuid, Own(self._world.dimension.name, drop.position, fell_at))

    @contextmanager
    def taking_all_in(self, box: Box) -> Iterator[set[str]]:
        """What is picked up there meanwhile, or was in passing, is the bot's. Gives their names."""
        finds, here = self._inventory.finds, self._world.dimension.name
        found = [find for find in finds if find.dimension == here and Vec3(*find.position).block in box]
        self._keep_finds([find for find in finds if find not in found])
        self._taking = box, {find.name for find in found}
        try:
            yield self._taking[1]
        finally:
            self._taking = None

    def give_up(self, uuid: UUID) -> None:
        """It is not where it was. Should it turn up, it is still the bot's."""
        self._save(str(uuid), None)
        if own := self.tally.lying.pop(uuid, None):
            self.tally.gone[uuid] = self._runtime.now, own

    def take_losses(self) -> Counter[str]:
        """What has been destroyed or has vanished before the bot's eyes since the last call."""
        losses: Counter[str] = Counter()
        while self.tally.lost:
            _, stack = self.tally.lost.popitem()
            losses[stack.name] += stack.count
        return losses

    def cells_to_avoid(self) -> set[BlockPos]:
        """Where a body would pick up somebody else's drop."""
        cells: set[BlockPos] = set()
        for drop in self._in_view():
            if not (self.is_own(drop) or self._is_to_be_taken(drop)):
                x, y, z = drop.position
                low = BlockPos(
                    math.ceil(x - _WIDE_BERTH - 0.5), math.floor(y), math.ceil(z - _WIDE_BERTH - 0.5)
                )
                cells.update(Box(low, drop.position.offset(_WIDE_BERTH - 0.5, 0, _WIDE_BERTH - 0.5).block))
        return cells

    def may_hold_finds(self) -> bool:
        """Also if somebody's drop lies so near that the news of picking it up could be on its way."""
        here = self._me.position
        near = (drop for drop in self._in_view() if drop.position.distance_to(here) <= _ALMOST_IN_HAND)
        return bool(self._inventory.finds) or not all(map(self.is_own, near))

    def note_handing_back(self, find: Find, number: int) -> None:
        """So many of it are thrown in this tick."""
        self._thrown_back_at, finds = self._runtime.now, list(self._inventory.finds)
        finds.remove(find)
        self._keep_finds([find._replace(number=find.number - number), *finds])

    def note_sent(self, message: messages.Message) -> None:
        if isinstance(message, messages.UseItemOn):
            self._breakage.note_click(message.position, message.position.step(message.face))
        elif isinstance(message, messages.PlayerAction) and message.action in _DIGGING:
            self._breakage.note_click(message.position)
            block = self._world.block_at(message.position)
            if block is not None and not self._me.is_creative:
                self._breakage.note_dig(message.position, block.name)
                self._save(_DIGS, self._breakage.last_digs)

    def _in_view(self) -> list[Entity]:
        entities = self._world.entities
        return [each.drop for each in self._sightings.values() if entities.get(each.drop.id) is each.drop]

    def _write(self, uuid: UUID, own: Own) -> None:
        self.tally.gone.pop(uuid, None)
        self.tally.lost.pop(uuid, None)
        self.tally.lying[uuid] = own
        self._save(str(uuid), own)
        self._stored.add(str(uuid))

    def _keep_finds(self, finds: list[Find]) -> None:
        self._inventory.finds = [find for find in finds if find.number > 0]
        self._save(_FINDS, self._inventory.finds)

    def _save(self, key: str, value: object | None) -> None:
        """What is in memory serves until a restart. A job says so if the disk is full."""
        with suppress(StorageError):
            if value is None:
                self._store.pop(key, None)
            else:
                self._store[key] = value

    def _tick(self) -> None:
        if self._runtime.tick % 200:
            return
        now, tally = self._runtime.now, self.tally
        self._breakage.forget_the_old()
        for uuid in [uuid for uuid, own in tally.lying.items() if now - own.fell_at > MEMORY_SECONDS]:
            self.give_up(uuid)
        for uuid, own in self.own_out_of_view().items() if self._me.in_world else ():
            if self._me.position.distance_to(Vec3(*own.position)) <= _PLAINLY_IN_VIEW:
                self.give_up(uuid)
        tally.lost = dict(list(tally.lost.items())[-_MOST_LOSSES:])
        tally.gone = {uuid: gone for uuid, gone in tally.gone.items() if now - gone[0] < MEMORY_SECONDS / 12}
        for gone in self._sightings.keys() - {drop.id for drop in self._in_view()}:
            del self._sightings[gone]
        self._first_seen = {uuid: at for uuid, at in self._first_seen.items() if now - at < MEMORY_SECONDS}
        stale = self._stored - set(map(str, tally.lying))
        self._stored -= stale
        for key in stale:
            self._save(key, None)

    def _block_changed(self, cell: BlockPos, before: int, after: int) -> None:
        is_on_site = self.site is not None and cell in self.site
        if self._breakage.note_change(cell, before, after, is_on_site=is_on_site):
            for sighting in reversed(self._fresh):
                if self._runtime.now - sighting.time > SAME_MOMENT:
                    break
                if self._breakage.may_have_dropped(cell, sighting):
                    self.adopt(sighting.drop)

    def _spawned(self, spawned: messages.EntitySpawned) -> None:
        if spawned.kind != "item" or (drop := self._world.entities.get(spawned.entity_id)) is None:
            return
        now, start = self._runtime.now, drop.position
        self._sightings[drop.id] = sighting = Sighting(drop, start, now)
        if gone := self.tally.gone.get(drop.uuid):
            self._write(drop.uuid, gone[1])
        if drop.uuid in self._first_seen:
            return
        self._first_seen[drop.uuid] = now
        self._fresh.append(sighting)
        is_from_my_hand = sighting.was_thrown_from(self._me.eye)
        if is_from_my_hand and now - self._thrown_back_at <= CLICK_SECONDS:
            sighting.thrower = self._me.name
        elif self._breakage.has_just_dropped(sighting):
            self.adopt(drop)
        # Two players can stand in one spot, and the bot seldom lets anything fall.
        elif thrower := self._player_who_threw(sighting):
            sighting.thrower = self._world.players.get(thrower.uuid, "")
        elif is_from_my_hand and not self._me.driven:
            self.adopt(drop)

    def _player_who_threw(self, sighting: Sighting) -> Entity | None:
        if sighting.start.distance_to(self._me.position) > _GIFT_RANGE:
            return None
        players = (each for each in self._world.entities.values() if each.kind == "player")
        return next((each for each in players if sighting.was_thrown_from(each.eye)), None)

    def _named(self, item: messages.EntityItem) -> None:
        if (sighting := self._sightings.get(item.entity_id)) is None or item.stack is None:
            return
        before, sighting.count = sighting.count, item.stack.count
        if not before and self._fell_out_of_a_dig(sighting, item.stack.name):
            self.adopt(sighting.drop)
        if 0 < before < sighting.count:
            is_by_a_dig = self._breakage.has_just_broken_by(sighting.drop.position)
            others = self._heaps.others_after_growth(
                sighting, sighting.count - before, is_by_a_dig=is_by_a_dig
            )
            self._note_share(sighting, others)
        elif sighting.count < before:
            self._note_remainder(sighting, before - sighting.count)
        elif not before:
            self._note_early_mergers()

    def _fell_out_of_a_dig(self, sighting: Sighting, name: str) -> bool:
        is_new = self._first_seen.get(sighting.drop.uuid) == sighting.time
        if is_new and self._breakage.has_dropped_unseen(sighting, name):
            return True
        return self._breakage.has_dropped_late(sighting, name, self._fresh)

    def _note_early_mergers(self) -> None:
        for gone, heap, others in self._heaps.early_mergers():
            self.tally.lost.pop(gone.drop.uuid, None)
            self._note_share(heap, others)

    def _note_share(self, heap: Sighting, others: int) -> None:
        if others < heap.count:
            self.adopt(heap.drop)
            if (own := self.tally.lying[heap.drop.uuid]).out_of < heap.count:
                self._write(heap.drop.uuid, own._replace(others=others, out_of=heap.count))

    def _others_in(self, drop: Entity, count: int) -> int:
        if not self.is_own(drop):
            return count
        return min(count, (self.tally.lying.get(drop.uuid) or self.tally.gone[drop.uuid][1]).others)

    def _collected(self, item: messages.ItemCollected) -> None:
        sighting, me = self._sightings.get(item.entity_id), self._me
        if sighting is None:
            return
        sighting.is_collected = True
        if self._taking and sighting.drop.item and self._is_to_be_taken(sighting.drop):
            self._taking[1].add(sighting.drop.item.name)
        elif item.collector_id == me.entity_id and not (me.driven or self._is_gift(sighting)):
            self._note_find(sighting, item.count)

    def _is_to_be_taken(self, drop: Entity) -> bool:
        return self._taking is not None and drop.position.block in self._taking[0]

    def _note_find(self, sighting: Sighting, count: int) -> None:
        drop, stack, here = sighting.drop, sighting.drop.item, self._world.dimension.name
        # Some servers leave the count out.
        if stack and (number := self._others_in(drop, count or stack.count)):
            find = Find(
                stack.name, number, mark_of(stack), here, drop.position, sighting.thrower == self._me.name
            )
            self._keep_finds([*self._inventory.finds, find])

    def _note_remainder(self, sighting: Sighting, taken: int) -> None:
        """A hopper or a player had room for only some. The server may say that the player took all."""
        drop, finds, was_collected = sighting.drop, self._inventory.finds, sighting.is_collected
        sighting.is_collected = False
        if was_collected and finds and finds[-1].is_like(drop.item) and finds[-1].position == drop.position:
            self._keep_finds([*finds[:-1], finds[-1]._replace(number=min(finds[-1].number, taken))])
        if (own := self.tally.lying.get(drop.uuid)) and own.out_of != sighting.count:
            # What a hopper takes counts as the bot's own, so that it keeps nothing of anybody else's.
            others = max(0, own.others - taken) if was_collected else min(own.others, sighting.count)
            self._write(drop.uuid, own._replace(others=others, out_of=sighting.count))

    def _is_gift(self, sighting: Sighting) -> bool:
        """Tossed to the bot by someone who may command it. A death throws many stacks at once."""
        thrower, time = sighting.thrower, sighting.time
        if not thrower or self._runtime.now - time > _GIFT_SECONDS or not self.may_give(thrower):
            return False
        at_once = sum(each.thrower == thrower and abs(each.time - time) < 0.05 for each in self._fresh)
        return at_once <= _MOST_STACKS_THROWN

    def _removed(self, removed: messages.EntitiesRemoved) -> None:
        for sighting in filter(None, (self._sightings.pop(each, None) for each in removed.entity_ids)):
            drop = sighting.drop
            if drop.position.distance_to(self._me.position) <= IN_VIEW:
                self.give_up(drop.uuid)
                if not sighting.is_collected:
                    self._note_vanishing(sighting)
            # Merged or only out of sight, it is found by going for the drop beside it.
            elif any(
                sighting.can_merge_with(each) and self.is_own(each.drop) for each in self._sightings.values()
            ):
                self.give_up(drop.uuid)
            elif own := self.tally.lying.get(drop.uuid):
                self._write(drop.uuid, own._replace(position=drop.position))

    def _note_vanishing(self, sighting: Sighting) -> None:
        drop = sighting.drop
        may_have_merged = any(map(sighting.can_merge_with, self._sightings.values()))
        # /give shows its item flying from the hand of whoever gets it, for a tick.
        is_for_show = self._runtime.now - sighting.time < _SHOWN_SECONDS and sighting.was_thrown_from(
            self._me.eye
        )
        is_no_loss = may_have_merged or is_for_show or self._me.is_creative
        if drop.item and drop.uuid in self.tally.gone and not is_no_loss:
            self.tally.lost[drop.uuid] = drop.item
        self._heaps.note_vanishing(sighting)
        self._note_early_mergers()
