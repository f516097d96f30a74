"""Applies the server's messages about blocks, entities and the player list to the mirror."""

from hodman.events import BlockChange, BlocksChanged, ChunkDropped, ChunkLoaded, PlayerJoined, PlayerLeft
from hodman.runtime import EventBus
from hodman.world.entities import Entity
from hodman.world.mirror import World
from hodman.world.sky import DAY_TICKS
from hodman_protocol import messages

_DIED = 3
_RAIN_LEVEL, _THUNDER_LEVEL = 7, 8
_CONDITIONS = ("health", "is_named", "is_burning", "is_asleep", "is_using_item", "is_aggressive", "is_lit")
_FLEECE = ("colour", "is_sheared")
_TICKS_BETWEEN_TIMES = 20


class WorldTracker:
    def __init__(self, world: World, inbox: EventBus, events: EventBus) -> None:
        self._world = world
        self._events = events
        inbox.subscribe(messages.ChunkData, self._load_chunk)
        inbox.subscribe(messages.ChunkUnloaded, self._drop_chunk)
        inbox.subscribe(messages.BlockUpdates, self._update_blocks)
        inbox.subscribe(messages.BlockEntityUpdate, lambda update: world.set_block_entity(update.entity))
        inbox.subscribe(messages.EntitySpawned, self._add_entity)
        inbox.subscribe(messages.EntityMoved, self._move_entity)
        inbox.subscribe(messages.EntityTeleported, self._teleport_entity)
        inbox.subscribe(messages.EntityItem, self._name_item)
        inbox.subscribe(messages.EntityScaled, self._scale_entity)
        inbox.subscribe(messages.EntityCondition, self._change_condition)
        inbox.subscribe(messages.WorldTime, self._set_time)
        inbox.subscribe(messages.GameEvent, self._set_weather)
        inbox.subscribe(messages.PaintingSized, self._size_painting)
        inbox.subscribe(messages.FrameChanged, self._change_frame)
        inbox.subscribe(messages.StandEquipped, self._equip_stand)
        inbox.subscribe(messages.ShulkerMoved, self._move_shulker)
        inbox.subscribe(messages.WorldBorder, lambda news: world.border.change(news))
        inbox.subscribe(messages.WorldTime, lambda _: world.border.pass_time(_TICKS_BETWEEN_TIMES))
        inbox.subscribe(messages.EntitiesRemoved, self._remove_entities)
        inbox.subscribe(messages.EntityStatus, self._note_death)
        inbox.subscribe(messages.PlayersUpdated, self._list_players)
        inbox.subscribe(messages.PlayersRemoved, self._unlist_players)

    def _load_chunk(self, chunk: messages.ChunkData) -> None:
        self._world.load_chunk(chunk)
        self._events.publish(ChunkLoaded(chunk.position))

    def _drop_chunk(self, chunk: messages.ChunkUnloaded) -> None:
        if self._world.drop_chunk(chunk.position):
            self._events.publish(ChunkDropped(chunk.position))

    def _update_blocks(self, updates: messages.BlockUpdates) -> None:
        registry = self._world.registry
        changed = []
        for position, after in updates.changes:
            if not 0 <= after < registry.state_count:
                # A block that this version does not have: better unknown than wrong.
                self._drop_chunk(messages.ChunkUnloaded(position.chunk))
            elif (before := self._world.set_state_id(position, after)) is not None:
                changed.append((position, before, after))
        if changed and self._events.is_wanted(BlocksChanged):
            changes = tuple(
                BlockChange(position, registry.state(before), registry.state(after))
                for position, before, after in changed
                if before < registry.state_count
            )
            self._events.publish(BlocksChanged(changes))

    def _add_entity(self, spawned: messages.EntitySpawned) -> None:
        entity = Entity(spawned.entity_id, spawned.uuid, spawned.kind, spawned.position, spawned.look)
        if kind := self._world.registry.entities.get(spawned.kind):
            entity.width, entity.height = kind.width, kind.height
        self._world.entities[entity.id] = entity
        self._world.solids.pop(entity.id, None)
        if entity.is_solid:
            self._world.solids[entity.id] = entity

    def _scale_entity(self, scaled: messages.EntityScaled) -> None:
        entity = self._world.entities.get(scaled.entity_id)
        if entity and (kind := self._world.registry.entities.get(entity.kind)):
            entity.width, entity.height = kind.width * scaled.scale, kind.height * scaled.scale

    def _change_condition(self, condition: messages.EntityCondition) -> None:
        if entity := self._world.entities.get(condition.entity_id):
            for name in (*_CONDITIONS, *_FLEECE):
                if (value := getattr(condition, name)) is not None:
                    setattr(entity, name, value)
        if condition.scale is not None:
            self._scale_entity(messages.EntityScaled(condition.entity_id, condition.scale))

    def _set_time(self, time: messages.WorldTime) -> None:
        sky = self._world.sky
        sky.time_of_day, sky.is_sun_moving = time.time_of_day % DAY_TICKS, time.rate > 0

    def _set_weather(self, event: messages.GameEvent) -> None:
        level = event.value if 0 <= event.value <= 1 else 0.0
        if event.event == _RAIN_LEVEL:
            self._world.sky.rain = level
        elif event.event == _THUNDER_LEVEL:
            self._world.sky.thunder = level

    def _size_painting(self, sized: messages.PaintingSized) -> None:
        if entity := self._world.entities.get(sized.entity_id):
            entity.canvas, entity.picture = (sized.width, sized.height), sized.picture

    def _change_frame(self, changed: messages.FrameChanged) -> None:
        if entity := self._world.entities.get(changed.entity_id):
            entity.item = changed.stack if changed.has_item else entity.item
            entity.turn = entity.turn if changed.turn is None else changed.turn

    def _equip_stand(self, equipped: messages.StandEquipped) -> None:
        if entity := self._world.entities.get(equipped.entity_id):
            entity.worn = {
                slot: stack for slot, stack in (entity.worn | dict(equipped.slots)).items() if stack
            }

    def _move_shulker(self, moved: messages.ShulkerMoved) -> None:
        if entity := self._world.entities.get(moved.entity_id):
            entity.attached = entity.attached if moved.attached is None else moved.attached
            entity.peek = entity.peek if moved.peek is None else moved.peek

    def _move_entity(self, moved: messages.EntityMoved) -> None:
        if entity := self._world.entities.get(moved.entity_id):
            if moved.delta is not None:
                entity.position = entity.position.offset(*moved.delta)
            if moved.look is not None:
                entity.look = moved.look

    def _teleport_entity(self, teleported: messages.EntityTeleported) -> None:
        if entity := self._world.entities.get(teleported.entity_id):
            entity.position, entity.look = teleported.position, teleported.look

    def _name_item(self, item: messages.EntityItem) -> None:
        entity = self._world.entities.get(item.entity_id)
        if entity and entity.kind == "item":
            entity.item = item.stack

    def _remove_entities(self, removed: messages.EntitiesRemoved) -> None:
        for entity_id in removed.entity_ids:
            self._world.entities.pop(entity_id, None)
            self._world.solids.pop(entity_id, None)

    def _note_death(self, news: messages.EntityStatus) -> None:
        """The server removes a mob only a second later, once it has keeled over."""
        entity = self._world.entities.get(news.entity_id)
        if news.status == _DIED and entity is not None and entity.kind != "player":
            self._remove_entities(messages.EntitiesRemoved((entity.id,)))

    def _list_players(self, update: messages.PlayersUpdated) -> None:
        for entry in update.entries:
            if entry.name is not None:
                if entry.uuid not in self._world.players:
                    self._events.publish(PlayerJoined(entry.uuid, entry.name))
                self._world.players[entry.uuid] = entry.name

    def _unlist_players(self, removed: messages.PlayersRemoved) -> None:
        for uuid in removed.uuids:
            if (name := self._world.players.pop(uuid, None)) is not None:
                self._events.publish(PlayerLeft(uuid, name))
