"""What one client has been shown: chunks, changes to them, and entities."""

from collections.abc import Iterable

from hodman_features.practice.connection.batches import ChunkBatches
from hodman_features.practice.connection.details import furnishing_of
from hodman_features.practice.rules.disguise import disguised_column, uncovered
from hodman_features.practice.state.entities import Drop, Hanging
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.level import Entity
from hodman_features.practice.state.mobs import Mob
from hodman_protocol.geometry import BlockPos, ChunkPos
from hodman_protocol.messages import (
    BlockEntity,
    BlockEntityUpdate,
    BlockUpdates,
    ChunkData,
    ChunkUnloaded,
    DisplayText,
    EntitiesRemoved,
    EntityCondition,
    EntityItem,
    EntityScaled,
    EntitySpawned,
    EntityTeleported,
    PaintingSized,
    ViewCentre,
)


class View:
    def __init__(self, player: PlayerState, batches: ChunkBatches) -> None:
        self._player = player
        self._batches = batches
        self.chunks: set[ChunkPos] = set()
        self._centre: ChunkPos | None = None
        # Furthest first.
        self._waiting: list[ChunkPos] = []
        # The id under which each entity is known, which changes when a player joins again.
        self._entities: dict[Entity, int] = {}
        self._details: dict[Entity, object] = {}
        self._conditions: dict[Entity, EntityCondition] = {}

    def tick(self) -> None:
        player, world = self._player, self._player.world
        if world.unsent_cells or world.unsent_signs or world.unsent_chunks:
            self._send_changes()
        centre = player.position.block.chunk
        if centre != self._centre or self._waiting:
            self._follow(centre)
            self._track([*self._entities, *player.level.entities.values()])
        elif player.level.unsent_entities:
            self._track(player.level.unsent_entities)
        self._show_condition(player)

    def send_cells(self, *cells: BlockPos) -> None:
        world = self._player.world
        for cell in cells:
            self._player.send(BlockUpdates(((cell, world.id_at(*cell)),)))

    def forget_entities(self) -> None:
        """A game that respawns in the same world keeps whatever it is not told to remove."""
        for entity_id in self._entities.values():
            self._player.send(EntitiesRemoved((entity_id,)))
        self._entities.clear()

    def _follow(self, centre: ChunkPos) -> None:
        send = self._player.send
        if centre != self._centre:
            self._centre = centre
            send(ViewCentre(centre))
            reach = range(-self._player.game.rules.view_distance, self._player.game.rules.view_distance + 1)
            wanted = {ChunkPos(centre.x + x, centre.z + z) for x in reach for z in reach}
            wanted = set(filter(self._player.world.is_known, wanted))
            for chunk in sorted(self.chunks - wanted):
                send(ChunkUnloaded(chunk))
            self.chunks &= wanted
            self._waiting = sorted(
                wanted - self.chunks, key=lambda at: (-((at.x - centre.x) ** 2) - (at.z - centre.z) ** 2, at)
            )
        self._batches.send(self._waiting, self._send_chunk)

    def _send_chunk(self, chunk: ChunkPos) -> None:
        world = self._player.world
        self.chunks.add(chunk)
        signs = tuple(
            self._sign(position) for position in (*world.signs, *world.banners) if position.chunk == chunk
        )
        hides = self._player.game.rules.anti_xray
        column = disguised_column(world, chunk) if hides else world.packed_column(chunk)
        self._player.send(ChunkData(chunk, column, signs))

    def _sign(self, position: BlockPos) -> BlockEntity:
        world = self._player.world
        if layers := world.banners.get(position):
            rows = [{"pattern": f"minecraft:{pattern}", "color": colour} for pattern, colour in layers]
            return BlockEntity(position, "banner", {"patterns": rows})
        kind = "hanging_sign" if "hanging" in world.block_at(position).name else "sign"
        return BlockEntity(
            position, kind, world.signs[position].data(as_json=not self._player.game.quirks.text_is_snbt)
        )

    def _send_changes(self) -> None:
        world, send = self._player.world, self._player.send
        for chunk in sorted(world.unsent_chunks & self.chunks):
            self._send_chunk(chunk)
        sections: dict[tuple[int, int, int], list[tuple[BlockPos, int]]] = {}
        shown = uncovered(world, world.unsent_cells) if self._player.game.rules.anti_xray else ()
        for cell in (*world.unsent_cells, *shown):
            sections.setdefault((cell.x >> 4, cell.y >> 4, cell.z >> 4), []).append(
                (cell, world.id_at(*cell))
            )
        for (x, _, z), changes in sections.items():
            if (x, z) in self.chunks:
                send(BlockUpdates(changes))
        for position in sorted(world.unsent_signs):
            if (position in world.signs or position in world.banners) and position.chunk in self.chunks:
                send(BlockEntityUpdate(self._sign(position)))

    def _track(self, entities: Iterable[Entity]) -> None:
        player, send = self._player, self._player.send
        for entity in entities:
            if entity is player:
                continue
            present = player.level.entities.get(entity.entity_id) is entity
            visible = present and entity.position.block.chunk in self.chunks
            if entity in self._entities and not (visible and self._entities[entity] == entity.entity_id):
                self._details.pop(entity, None)
                self._conditions.pop(entity, None)
                send(EntitiesRemoved((self._entities.pop(entity),)))
            if not visible:
                continue
            if entity not in self._entities:
                self._entities[entity] = entity.entity_id
                send(EntitySpawned(entity.entity_id, entity.uuid, entity.kind, entity.position, entity.look))
                if entity.scale != 1:
                    send(EntityScaled(entity.entity_id, entity.scale))
                if isinstance(entity, Hanging) and entity.kind == "painting":
                    send(PaintingSized(entity.entity_id, *entity.canvas, entity.picture))
            elif entity in player.level.unsent_entities and not isinstance(entity, Hanging):
                send(EntityTeleported(entity.entity_id, entity.position, entity.look, entity.on_ground))
            self._show_details(entity)
            if isinstance(entity, PlayerState) or (
                isinstance(entity, Mob) and (entity.is_monster or entity.kind == "sheep")
            ):
                self._show_condition(entity)

    def _show_condition(self, entity: Mob | PlayerState) -> None:
        condition, before = entity.condition, self._conditions.get(entity)
        self._conditions[entity] = condition
        is_usual = before is None and isinstance(entity, PlayerState) and not entity.vitals.bed
        if condition != before and not (is_usual and not condition.is_burning):
            self._player.send(condition)

    def _show_details(self, entity: Entity) -> None:
        furnishing = furnishing_of(entity)
        shown = furnishing or (entity.stack if isinstance(entity, Drop) else entity.text)
        if shown == self._details.get(entity):
            return
        self._details[entity] = shown
        if furnishing is not None:
            self._player.send(furnishing)
        elif isinstance(entity, Drop):
            self._player.send(EntityItem(entity.entity_id, entity.stack))
        else:
            self._player.send(DisplayText(entity.entity_id, entity.text))
