"""The practice server, as tests and the demo drive it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from twisted.internet.interfaces import IDelayedCall, IReactorTime

from hodman_features.practice.connection.session import Session
from hodman_features.practice.players import Player, Visitor
from hodman_features.practice.rules import chat, opening, sleeping, ticking
from hodman_features.practice.rules.blocks.updates import react
from hodman_features.practice.rules.hangings import HANGING
from hodman_features.practice.rules.mobs import living
from hodman_features.practice.state.boss_bars import BossBar
from hodman_features.practice.state.contents import count_items
from hodman_features.practice.state.entities import STILL, Drop, Hanging, drops_in
from hodman_features.practice.state.furniture import Stand, Vehicle
from hodman_features.practice.state.game import Game
from hodman_features.practice.state.level import Entity, Level
from hodman_features.practice.state.log import Log
from hodman_features.practice.state.mobs import Mob, species_of
from hodman_features.practice.state.setup import Rules
from hodman_features.practice.state.world import World
from hodman_protocol.blocks import BlockState
from hodman_protocol.errors import UsageError
from hodman_protocol.geometry import BlockPos, ChunkPos, Face, Look, Vec3
from hodman_protocol.identity import Profile
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import Component, Dimension
from hodman_protocol.transport import Link, ServerFactory, ServerOptions
from hodman_protocol.versions import GameVersion


class PracticeServer:
    """A strict server for one version. Give `factory` to a simulated network or a loopback port."""

    def __init__(
        self, version: GameVersion, clock: IReactorTime, *, rules: Rules | None = None, seed: int = 0
    ) -> None:
        self.version = version
        self._clock = clock
        self._game = Game(version, clock, rules or Rules(), seed, react)
        self._players: dict[str, Player] = {}
        self._next_tick: IDelayedCall | None = None
        self._due_at = 0.0
        self._banned: set[str] = set()
        options = ServerOptions(motd="hodman's practice server", admit=self._refusal)
        self.factory = ServerFactory(version, clock, self.accept, options=options)
        self._apply_rules()

    @property
    def rules(self) -> Rules:
        return self._game.rules

    @property
    def world(self) -> World:
        return self._game.home.world

    @property
    def ground_y(self) -> int:
        return self.world.ground_y

    @property
    def log(self) -> Log:
        return self._game.log

    @property
    def ticks(self) -> int:
        return self._game.ticks

    @property
    def time_of_day(self) -> int:
        """It runs on past 24,000, so that it also counts the days."""
        return self._game.time_of_day

    @property
    def players(self) -> Mapping[str, Player]:
        """All who have joined or are expected, whether or not they are online."""
        return self._players

    @property
    def drops(self) -> list[Drop]:
        return [drop for level in self._game.levels for drop in drops_in(level)]

    @property
    def entities(self) -> list[Entity]:
        """Mobs and displays: all but players and dropped items."""
        everything = (entity for level in self._game.levels for entity in level.entities.values())
        return [entity for entity in everything if not isinstance(entity, Player | Drop)]

    @property
    def forced_chunks(self) -> frozenset[ChunkPos]:
        return frozenset(chunk for level in self._game.levels for chunk in level.forced_chunks)

    @property
    def boss_bars(self) -> Mapping[str, BossBar]:
        return self._game.boss_bars

    def start(self) -> None:
        """Start ticking and admitting players. After a `stop`, the world is as it was left."""
        if self._next_tick is None:
            self._game.is_stalled = False
            self._due_at = self._clock.seconds()
            self._schedule_tick()

    def stop(self) -> None:
        if self._next_tick is not None and self._next_tick.active():
            self._next_tick.cancel()
        self._next_tick = None
        for session in self._sessions():
            session.dismiss(chat.translated("multiplayer.disconnect.server_shutdown"))
        self.factory.close_all()

    def change_rules(self, **changes: Any) -> None:
        self._game.change_rules(changes)
        self._game.time_of_day = changes.get("day_time", self._game.time_of_day)
        self._apply_rules()

    def stall(self, seconds: float) -> None:
        """A lag spike: no tick runs, and what clients send is handled all at once afterwards."""
        if self._next_tick is not None and self._next_tick.active():
            self._next_tick.cancel()
            self._game.is_stalled = True
            self._due_at = self._clock.seconds() + seconds
            self._schedule_tick()

    def player(self, name: str) -> Player:
        """This player, who need not have joined yet: what is set now is what they will find."""
        if name not in self._players:
            self._players[name] = Player(self._game, name)
        return self._players[name]

    def add_visitor(self, name: str, position: Vec3 | None = None) -> Visitor:
        """They stand a few blocks from the spawn unless `position` is given."""
        if self._game.find(name):
            raise UsageError(f"{name} is already online.")
        visitor = self._players[name] = Visitor(self._game, name)
        visitor.move(position or self._game.spawn.offset(-3, 0, -3))
        visitor.join()
        return visitor

    def ban(self, name: str) -> None:
        self._banned.add(name.lower())
        if isinstance(player := self._game.find(name), Player):
            player.kick(chat.translated("multiplayer.disconnect.banned"))

    def announce(self, content: Component) -> None:
        """Send system text to everybody."""
        for player in self._game.online:
            chat.tell(player, content)

    def add_world(self, dimension: Dimension, *, ground_y: int = 64) -> World:
        """Another flat world. Add one with a new `kind` before anybody joins."""
        level = self._game.add_level(dimension, ground_y)
        self._apply_rules()
        return level.world

    def send_to(
        self, name: str, world: World, position: Vec3 | None = None, *, reconfigure: bool = False
    ) -> None:
        """Move a player as a portal does or, with `reconfigure`, as a network switches servers."""
        player, level = self.players[name], self._level(world)
        opening.close(player)
        sleeping.get_up(player)
        player.move(position or Vec3(0.5, float(world.ground_y), 0.5))
        if player.session:
            player.session.change_level(level, reconfigure=reconfigure)
            return
        player.remove()
        player.level = level
        if player.online:
            level.add(player)

    def update_block(self, position: BlockPos, state: BlockState | str) -> None:
        """Set a block and let the world react, which `world.set_block` does not."""
        self._game.home.set(position, BlockState.parse(state) if isinstance(state, str) else state)

    def disturb(self, position: BlockPos) -> None:
        """Let a block that was set exactly look at all its neighbours: it may flow, fall or pop off."""
        self._game.home.disturb(position)

    def spawn_mob(
        self, kind: str, position: Vec3 | BlockPos, *, scale: float = 1.0, named: bool = False
    ) -> Entity:
        """With `Rules(mobs=True)` it comes alive, and never vanishes by itself."""
        if kind not in self._game.registry.entities:
            raise UsageError(f"There is no entity {kind!r} in {self.version}.")
        level, feet = self._game.home, _standing(position)
        entity: Entity
        if species := species_of(kind):
            entity = mob = Mob(level, kind, feet, species)
            mob.is_named = named
        else:
            entity = (Hanging if kind in HANGING else Entity)(level, kind, feet)
        entity.resize(scale)
        return self._game.home.add(entity)

    def hang(
        self,
        kind: str,
        cell: BlockPos,
        facing: Face,
        item: ItemStack | None = None,
        *,
        size: tuple[int, int] = (1, 1),
    ) -> Hanging:
        """Put an item frame or a painting in a cell, on the block behind it. A painting has a `size`."""
        if kind not in HANGING:
            raise UsageError(f"A {kind} does not hang. These do: {', '.join(HANGING)}.")
        hanging = Hanging(self._game.home, kind, Vec3(*map(float, cell)))
        hanging.look, hanging.item = Look.towards(cell.centre, cell.step(facing).centre), item
        hanging.canvas = size
        return self._game.home.add(hanging)

    def drop_item(self, stack: ItemStack, position: Vec3 | BlockPos) -> Drop:
        return self._game.home.add(Drop(self._game.home, _standing(position), stack, STILL, delay=10))

    def census(self) -> Counter[str]:
        """Every item that is carried, stored, framed or lying about, by name. Placed blocks are not items."""
        total = count_items(drop.stack for drop in self.drops)
        total += count_items(entity.item for entity in self.entities if isinstance(entity, Hanging))
        for entity in self.entities:
            if isinstance(entity, Stand | Vehicle):
                total += count_items(entity.worn if isinstance(entity, Stand) else entity.load.slots)
        for player in self.players.values():
            total += player.items() + count_items(player.ender_chest)
        for level in self._game.levels:
            for container in level.world.containers.values():
                total += count_items(container.slots)
        return total

    def accept(self, link: Link) -> Session:
        """Take in a client that has reached the play state."""
        name = link.profile.name
        if isinstance(known := self.players.get(name), Visitor):
            known.leave()
            del self._players[name]
        player = self.player(name)
        if player.session:
            player.session.kick_for("duplicate_login")
        player.uuid = link.profile.uuid
        session = Session(player, link)
        session.enter()
        return session

    def _refusal(self, profile: Profile) -> Component | None:
        if self._next_tick is None:
            return chat.translated("multiplayer.disconnect.server_shutdown")
        return (
            chat.translated("multiplayer.disconnect.banned") if profile.name.lower() in self._banned else None
        )

    def _apply_rules(self) -> None:
        dimensions = tuple(level.world.dimension for level in self._game.levels)
        self.factory.options = replace(
            self.factory.options, dimensions=dimensions, resource_pack=self.rules.resource_pack
        )

    def _level(self, world: World) -> Level:
        return next(level for level in self._game.levels if level.world is world)

    def _sessions(self) -> list[Session]:
        return [player.session for player in self.players.values() if player.session]

    def _schedule_tick(self) -> None:
        now = self._clock.seconds()
        self._due_at = max(self._due_at + 1 / self.rules.tick_rate, now)
        self._next_tick = self._clock.callLater(self._due_at - now, self._tick)

    def _tick(self) -> None:
        # Scheduled first, so that an error in one tick does not end them all.
        self._schedule_tick()
        game = self._game
        if game.is_stalled:
            game.is_stalled = False
            for session in self._sessions():
                session.catch_up()
        self._play()
        if game.ticks % 20 == 0:
            self._inject_faults()

    def _play(self) -> None:
        """Blocks change, players hear of it, and only then are their clicks acknowledged."""
        game = self._game
        game.ticks += 1
        sessions = [player.session for player in game.online if isinstance(player.session, Session)]
        for level in game.levels:
            ticking.tick(level)
        sleeping.tick(game)
        if game.rules.mobs:
            living.tick(game)
        for session in sessions:
            session.send_world()
        for level in game.levels:
            level.forget_unsent()
        for session in sessions:
            session.tick()
        if game.ticks % 20 == 0:
            game.broadcast(game.time)

    def _inject_faults(self) -> None:
        game, faults = self._game, self.rules.faults
        for player in self._players.values():
            if player.session and game.chance(faults.disconnects):
                player.disconnect()
        if game.chance(faults.lag_spikes):
            self.stall(game.random.uniform(0, faults.longest_spike_seconds))


def _standing(position: Vec3 | BlockPos) -> Vec3:
    return position.floor_centre if isinstance(position, BlockPos) else position
