"""The feature's life and its Python API: definitions, managers, controllers and events."""

from __future__ import annotations

from collections.abc import Sequence

from hodman import BlockChange, BlockPos, Bot, Box, ChunkDropped, ChunkLoaded, Feature, on
from hodman.runtime import Phase
from hodman.storage import StorageError
from hodman_features.multiblock.builtin import built_in
from hodman_features.multiblock.definition import Definition
from hodman_features.multiblock.events import Controller, MultiblockBroken, MultiblockFormed
from hodman_features.multiblock.manager import Instance, Manager
from hodman_features.multiblock.matches import Match, Matcher
from hodman_features.multiblock.matching import matcher_for, search
from hodman_features.multiblock.pieces import DefinitionError
from hodman_features.multiblock.records import Records
from hodman_features.multiblock.tracker import Tracker
from hodman_protocol.messages import BlockEntityUpdate, Dimension
from hodman_protocol.registry import Registry

_SAVE_AGAIN_SECONDS = 60.0


class MultiblocksCore(Feature):
    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._records = Records(bot.database, bot.server_key)
        self._keeper = _Keeper(self)
        self._definitions: dict[str, Definition] = {}
        self._controllers: dict[str, list[Controller]] = {}
        self._managers: dict[tuple[str, int], Manager] = {}
        self._matchers: dict[str, Matcher] = {}
        # Why a definition has no matcher on this server.
        self._unusable: dict[str, str] = {}
        self._registry: Registry | None = None
        self._dimension: Dimension | None = None
        self._tracker: Tracker | None = None
        self._save_again_at = 0.0
        for definition in built_in():
            self._definitions[definition.name] = definition

    def start(self) -> None:
        self.scope.on_close(self.bot.world.watch(self._block_changed))
        self.scope.on_close(self.bot.context.on_message(BlockEntityUpdate, self._data_changed))
        self.scope.on_close(self.bot.runtime.every_tick(Phase.TASKS, self._step))

    def stop(self) -> None:
        self._records.flush()

    def define(self, definition: Definition, *, controller: Controller | None = None) -> None:
        """Track it from now on, in place of any of the same name."""
        self._undefine(definition.name)
        self._definitions[definition.name] = definition
        if controller is not None:
            self.add_controller(definition.name, controller)
        if self._registry is not None:
            self.spawn(self._prepare(definition, self._registry))

    def definition(self, name: str) -> Definition | None:
        return self._definitions.get(name)

    def add_controller(self, name: str, controller: Controller) -> None:
        self._controllers.setdefault(name, []).append(controller)

    def manager(self, dimension: str | None = None) -> Manager:
        """That of the world that the bot is in, or of another dimension with the same seed."""
        here = self.bot.world.dimension
        key = (dimension or here.name).removeprefix("minecraft:"), here.hashed_seed
        if key not in self._managers:
            self._managers[key] = Manager(*key, self._keeper, self._records.load(*key))
        return self._managers[key]

    async def search(
        self, *definitions: Definition, around: BlockPos | None = None, radius: int = 64
    ) -> list[Match]:
        """Matches and then near misses in the loaded chunks, each nearest first. `radius` is on the map."""
        world, runtime = self.bot.world, self.bot.runtime
        matchers: list[Matcher] = []
        for each in definitions:
            ready = self._matchers.get(each.name) if each is self.definition(each.name) else None
            if ready is None:
                ready = await runtime.in_thread(matcher_for, each, world.registry)
            matchers.append(ready)
        return await runtime.work(search(world, matchers, around or self.bot.me.position.block, radius))

    def watchers(self, name: str) -> tuple[str, ...]:
        return ()

    @on(ChunkLoaded)
    def _chunk_loaded(self, event: ChunkLoaded) -> None:
        if tracker := self._current():
            tracker.chunk_loaded(event.position)

    @on(ChunkDropped)
    def _chunk_dropped(self, event: ChunkDropped) -> None:
        if tracker := self._current():
            tracker.chunk_dropped(event.position)

    def _block_changed(self, position: BlockPos, before: int, after: int) -> None:
        if self._tracker is not None and self._dimension is self.bot.world.dimension:
            self._tracker.block_changed(position, before)

    def _data_changed(self, update: BlockEntityUpdate) -> None:
        if any(matcher.reads_data for matcher in self._matchers.values()):
            state = self.bot.world.state_id(*update.entity.position)
            self._block_changed(update.entity.position, state, state)

    def _step(self) -> None:
        if tracker := self._current():
            tracker.step()
        self._save_instances()

    def _save_instances(self) -> None:
        """A locked database holds up the tick for seconds, so it is not asked again at once."""
        if self.bot.runtime.now < self._save_again_at:
            return
        try:
            self._records.flush()
        except StorageError as error:
            self._save_again_at = self.bot.runtime.now + _SAVE_AGAIN_SECONDS
            self.log.warning("The multiblocks are not stored yet. %s", error)

    def _current(self) -> Tracker | None:
        """The tracker of the world that the mirror holds. A lobby has another seed, and so another."""
        world = self.bot.world
        if self._tracker is not None and (self._dimension is not world.dimension or not world.chunks):
            self._tracker.scope.close()
            self._tracker = None
        if self._tracker is None and world.chunks:
            self._dimension = world.dimension
            if self._registry is not world.registry:
                self._registry = world.registry
                self._matchers.clear()
                self._unusable.clear()
                for definition in list(self._definitions.values()):
                    self.spawn(self._prepare(definition, world.registry))
            settings = self.bot.settings.multiblocks
            self._tracker = Tracker(
                self.bot.runtime, self.scope.child(), world, settings, self.manager(), self._matchers
            )
            for name in self._matchers:
                self._tracker.take_up(name)
        return self._tracker

    async def _prepare(self, definition: Definition, registry: Registry) -> None:
        name = definition.name
        try:
            matcher = await self.bot.runtime.in_thread(matcher_for, definition, registry)
        except DefinitionError as error:
            self.log.warning("%s", error)
            self._unusable[name] = str(error)
            return
        if self._definitions.get(name) is definition and self._registry is registry:
            # What was stored of an older definition would be taken for damage.
            if self._records.redefine(name, definition.fingerprint):
                self._forget_instances(name)
            self._matchers[name] = matcher
            if self._tracker is not None:
                self._tracker.take_up(name)

    def _undefine(self, name: str) -> None:
        for table in (self._definitions, self._matchers, self._unusable):
            table.pop(name, None)
        for instance in self._tracker.manager.named(name) if self._tracker else ():
            instance.revision += 1

    def _forget_instances(self, name: str) -> None:
        for manager in self._managers.values():
            for instance in manager.named(name):
                manager.remove_at(instance.position, name=name)


class _Keeper:
    def __init__(self, core: MultiblocksCore) -> None:
        self._core = core

    def region_of(self, match: Match) -> Box:
        matcher = self._core._matchers.get(match.name)
        return matcher.region(match) if matcher else match.box

    def store(self, manager: Manager, instance: Instance) -> None:
        self._core._records.mark(manager, instance)
        if (tracker := self._core._tracker) is not None and tracker.manager is manager:
            tracker.rechecks.ask(instance)

    def announce(self, manager: Manager, instance: Instance, changes: Sequence[BlockChange]) -> None:
        runtime, match, formed = self._core.bot.runtime, instance.match, instance.formed
        where = manager.dimension, match.position, match.box, match.orientation
        kind = MultiblockFormed if formed else MultiblockBroken
        watchers = self._core.watchers(match.name)
        runtime.events.publish(kind(match.name, *where, watchers, tuple(changes), match.lacking))
        for controller in self._core._controllers.get(match.name, ()):
            runtime.faults.guard(controller.on_formed if formed else controller.on_unformed, instance)
