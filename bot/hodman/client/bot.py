"""One account on one server, across reconnects."""

from __future__ import annotations

import inspect
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Mapping
from contextlib import ExitStack, asynccontextmanager
from functools import wraps
from typing import Any, TypeVar, overload

from twisted.internet.defer import Deferred

from hodman.body.context import Context
from hodman.body.lease import Lease, Priority
from hodman.body.parts import Parts
from hodman.body.status import BodyTaken, Status, listed
from hodman.chat.channel import Chat
from hodman.client.accounts import Account
from hodman.client.environment import Environment
from hodman.client.front_door import FrontDoor
from hodman.client.held_slot import HeldSlot
from hodman.client.password_home import PasswordHome
from hodman.client.presence import Presence
from hodman.client.program import run_reactor
from hodman.client.session import Session
from hodman.config import ConfigFile, Settings
from hodman.config.passwords import takes_a_password
from hodman.events import Event, Joined
from hodman.feature import Feature, FeatureHost
from hodman.feature.host import finish
from hodman.feature.packets import End, Leg, Packet as PluginPacket, Wanted
from hodman.home import Home
from hodman.inventory import Inventory
from hodman.runtime import EventBus, Fiber, LeaseLost, Runtime, Scope, Undo, current_fiber
from hodman.storage import Database, StorageError, Store
from hodman.tasks.body import Body
from hodman.world import Me, World
from hodman.world.tracking import WorldTracker
from hodman_protocol.errors import JoinError, UsageError
from hodman_protocol.geometry import Box
from hodman_protocol.identity import Identity
from hodman_protocol.messages import Message
from hodman_protocol.registry import registry_for
from hodman_protocol.transport import Address, Packet
from hodman_protocol.versions import NEWEST, version_named

_Event = TypeVar("_Event", bound=Event)
_Feature = TypeVar("_Feature", bound=Feature)
_Handler = TypeVar("_Handler", bound=Callable[[PluginPacket], object])
_Result = TypeVar("_Result")

SPAWN_SECONDS = 120.0
_SURROUNDINGS_SECONDS = 2.0


class Bot:
    """A player that a program controls.

    `name` joins an offline-mode server, and `account` names a sign-in from `hodman login`. What is not given
    comes from hodman.toml. The keywords after `features` are for tests and the built-in features.
    """

    def __init__(
        self,
        address: str | Address,
        *,
        name: str | None = None,
        account: str | None = None,
        game_version: str | None = None,
        owners: Iterable[str] = (),
        features: Iterable[type[Feature]] = (),
        settings: Settings | None = None,
        home: Home | None = None,
        database: Database | None = None,
        identity: Identity | None = None,
        environment: Environment | None = None,
    ) -> None:
        self.address = Address.parse(address) if isinstance(address, str) else address
        self.home = home or Home.locate()
        self.config_file = None if settings else ConfigFile(self.home.config_file)
        self.settings = self.config_file.load() if self.config_file else settings or Settings()
        self.settings.chat.owners = tuple(owners) or self.settings.chat.owners
        chosen_version = game_version or self.settings.server.game_version
        version = version_named(chosen_version) if chosen_version else None
        self.environment = environment = environment or Environment.real()
        if name or account:
            self.settings.account.name = name or self.settings.account.name
            self.settings.account.login = account or ""
        self.account = Account(self.settings, self.home, environment, identity)
        self._owns_database = database is None
        self.database = database or Database(self.home.database)

        self.runtime = Runtime(environment.clock, workers=environment.workers, random=environment.random)
        self.scope = Scope()
        inbox = EventBus(self.runtime.faults)
        self.world = World(registry_for(version or NEWEST))
        self.me = Me(self.account.name)
        self.world.locate = lambda: self.me.position
        self.inventory = Inventory(inbox)
        WorldTracker(self.world, inbox, self.runtime.events)
        self.context = context = Context(
            self.runtime,
            self.world,
            self.me,
            self.inventory,
            self.settings,
            inbox,
            self._transmit,
        )
        self.lease = Lease(self.runtime, self.me, lambda: self.parts.reset())
        presence = Presence(context, self.lease.revoke)
        self._held_slot = HeldSlot(context)
        self.parts = Parts(context)
        self.chat = Chat(context, Store(self.database, "hodman.chat", self.server_key))
        self.front_door = FrontDoor(context, self.chat.outbox, self.scope, self.stop)
        self.session: Session = Session(
            self.address,
            self.account,
            version,
            context,
            environment,
            presence,
            self.chat.outbox,
            self.front_door,
        )
        self._feature_kinds = tuple(features)
        self._features = FeatureHost(self)
        self._error: Exception | None = None
        self._stop_waiters: list[Deferred[None]] = []
        self._started = self.is_stopped = False

    @property
    def server_key(self) -> str:
        """What stored data is filed under."""
        return f"{self.address.host.lower()}:{self.address.port}"

    def run(self, main: Callable[[Bot], Coroutine[Any, Any, object]] | None = None) -> None:
        """Join, and block until `stop()`, Ctrl-C, or the end of `main`, which starts after the spawn."""
        run_reactor(self.environment.clock, self.play(main), self.stop)

    async def play(self, main: Callable[[Bot], Coroutine[Any, Any, object]] | None = None) -> None:
        """As `run`, for a program whose reactor is already running."""
        self.start()
        if main is not None:
            self.scope.spawn(self._play_main(main), on_error=self.stop)
        await self.stopped()

    def start(self) -> None:
        if not self._started:
            self._started = True
            self.runtime.start()
            try:
                self._keep_password_at_home()
                self._features.load(self._feature_kinds)
            except (StorageError, UsageError) as error:
                self.stop(error)
                return
            self.scope.spawn(self.session.stay_online(), on_error=self.stop)

    def stop(self, error: Exception | None = None) -> None:
        """Stop the features and leave the server. `error` is raised in whoever awaits `stopped`."""
        if self.is_stopped:
            return
        self.is_stopped, self._error = True, error
        self._features.stop()
        self.scope.close()
        self.parts.reset()
        self.chat.outbox.flush_before_leaving()
        self.session.close()
        self.runtime.stop()
        if self._owns_database:
            self.database.close()
        while self._stop_waiters:
            self._stop_waiters.pop().callback(None)

    async def stopped(self) -> None:
        """Raises JoinError if it stopped because it could not join, or was told not to come back."""
        if not self.is_stopped:
            waiter: Deferred[None] = Deferred(self._stop_waiters.remove)
            self._stop_waiters.append(waiter)
            await waiter
        if self._error is not None:
            raise self._error

    async def spawned(self) -> None:
        """Wait until the bot has run `on_join`, stands in a world and sees round itself.

        Raises JoinError if it stops first.
        """
        if not self.is_stopped:
            waiting = self.scope.spawn(self._arrive())
            done: Deferred[None] = Deferred()
            waiting.when_done(lambda: None if done.called else done.callback(None))
            await done
        if self.is_stopped or not waiting.result:
            why = self.front_door.waiting_for if self.me.in_world else None
            raise self._error or JoinError(
                f"Gave up on {self.address}: {why}"
                if why
                else f"{self.address} did not put the bot in a world."
            )

    def on(self, kind: type[_Event]) -> Callable[[Callable[[_Event], _Result]], Callable[[_Event], _Result]]:
        """Decorate a function, plain or `async`, to have it called with each event of this class."""

        def subscribe(handler: Callable[[_Event], _Result]) -> Callable[[_Event], _Result]:
            @wraps(handler)
            def call(event: _Event) -> None:
                if inspect.isawaitable(result := handler(event)):
                    self.spawn(finish(result))

            self.runtime.events.subscribe(kind, call)
            return handler

        return subscribe

    @overload
    def on_packet(
        self, hook: str, *, leg: Leg = ..., to: End | None = ...
    ) -> Callable[[_Handler], _Handler]: ...

    @overload
    def on_packet(self, hook: Callable[[Packet], object]) -> Undo: ...

    def on_packet(self, hook: Any, *, leg: Leg = "bot", to: End | None = None) -> Any:
        """With a name, a script's `@on_packet`. A function instead sees every raw packet: unstable."""
        if not isinstance(hook, str):
            self.session.packet_hooks.append(hook)
            return lambda: self.session.packet_hooks.remove(hook)

        def add(handler: _Handler) -> _Handler:
            self.session.wires.add(Wanted(hook, leg, to), handler)
            return handler

        return add

    def send_packet(
        self, name: str, fields: Mapping[str, Any], *, leg: Leg = "bot", player: str | None = None
    ) -> None:
        """To the server or, on the "game" leg, to games on the proxy and the relay. No handler sees it."""
        self.session.wires.send(name, fields, leg, player)

    @asynccontextmanager
    async def control(self, priority: Priority = Priority.COMMAND) -> AsyncIterator[Body]:
        """Borrow the body. LeaseLost is raised in the block if something more urgent takes it."""
        async with self.lease.hold(priority) as claim:
            yield Body(self, claim)

    async def perform(
        self,
        task: Callable[[Body], Awaitable[_Result]],
        priority: Priority = Priority.JOB,
        *,
        status: Status | None = None,
    ) -> _Result:
        """`await task(body)`, from its start again whenever the body was lost and is free once more.

        LeaseLost is raised only if it is told to stop, or a command replaces a command.
        """
        status, holder = status or Status(), self.lease.holder
        is_nested = holder is not None and holder.fiber is current_fiber()
        with ExitStack() as waiting:
            while True:
                try:
                    async with self.lease.hold(priority, status=status) as claim:
                        waiting.close()
                        return await task(Body(self, claim))
                except LeaseLost as lost:
                    if lost.for_good or is_nested:
                        raise
                    waiting.enter_context(listed(status.waits, BodyTaken(lost.reason)))
                    await self.runtime.until(lambda: self.lease.holder is None, math.inf)

    def feature(self, kind: type[_Feature]) -> _Feature | None:
        """The running feature of this class."""
        return self._features.find(kind)

    def spawn(self, coroutine: Coroutine[Any, Any, _Result]) -> Fiber[_Result]:
        """Run it in the background until it ends or the bot stops."""
        return self.scope.spawn(coroutine)

    def sleep(self, seconds: float) -> Awaitable[None]:
        return self.runtime.sleep(seconds)

    def _keep_password_at_home(self) -> None:
        if self.config_file is not None and any(map(takes_a_password, self.settings.server.on_join)):
            home = PasswordHome(self.database, self.config_file.path, self.address.host)
            home.check()
            self.runtime.events.subscribe(Joined, lambda _: home.settle())

    def _transmit(self, message: Message) -> None:
        if self._held_slot.lets_out(message):
            self.session.send(message)

    async def _arrive(self) -> bool:
        def is_in() -> bool:
            return self.me.in_world and self.front_door.waiting_for is None

        def sees_around() -> bool:
            here = self.me.position.block
            return self.world.is_all_loaded(Box(here, here).grown(16))

        if not await self.runtime.until(is_in, SPAWN_SECONDS):
            return False
        await self.runtime.until(sees_around, _SURROUNDINGS_SECONDS)
        return True

    async def _play_main(self, main: Callable[[Bot], Coroutine[Any, Any, object]]) -> None:
        await self.spawned()
        await main(self)
        self.stop()
