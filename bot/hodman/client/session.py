"""Joins the server, feeds its messages to the bot, and joins again when that is welcome."""

from __future__ import annotations

import logging
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from twisted.internet.defer import Deferred

from hodman import events
from hodman.body.context import Context
from hodman.chat.outbox import Outbox
from hodman.client.accounts import Account
from hodman.client.environment import Environment
from hodman.client.front_door import FrontDoor
from hodman.client.presence import Presence
from hodman.client.retry import FIRST_DELAY_SECONDS, STEADY_SECONDS, may_retry, retry_delay
from hodman.feature.packets import Wires
from hodman.runtime import Scope
from hodman_protocol.errors import JoinError
from hodman_protocol.identity import Identity
from hodman_protocol.messages import JoinGame, Message, StartConfiguration
from hodman_protocol.registry import registry_for
from hodman_protocol.signing import ChatSession
from hodman_protocol.text import plain_text
from hodman_protocol.transport import (
    Address,
    ConnectOptions,
    Direction,
    Ending,
    EndingKind,
    JoinFailed,
    Link,
    Packet,
    connect,
    server_status,
)
from hodman_protocol.versions import GameVersion

log = logging.getLogger(__name__)

_MOST_TRANSFERS_IN_A_ROW = 8
# The channel's name, and then the brand's length as a VarInt.
_BRAND = re.compile(rb"\x0fminecraft:brand[\x80-\xff]*.(.{0,256})", re.DOTALL)


class Session:
    """The transport's listener for one connection after another."""

    def __init__(
        self,
        address: Address,
        account: Account,
        version: GameVersion | None,
        context: Context,
        environment: Environment,
        presence: Presence,
        outbox: Outbox,
        front_door: FrontDoor,
    ) -> None:
        self.link: Link | None = None
        # The software that the server last said it runs.
        self.brand = ""
        self.packet_hooks: list[Callable[[Packet], object]] = []
        self.wires = Wires(context.runtime.faults)
        # For a crew: its logins are spaced, and a helper that is turned away at first tries again.
        self.take_turn: Callable[[], Awaitable[None]] | None = None
        self.retries_first_join = False
        self._address = address
        self._account = account
        self._fixed_version = version
        # What refusals have asked for, by the address and the version that its status gave.
        self._releases: dict[tuple[Address, GameVersion], GameVersion] = {}
        self._context = context
        self._environment = environment
        self._presence = presence
        self._outbox = outbox
        self._front_door = front_door
        self._cookies: dict[str, bytes] = {}
        self._ended: Deferred[Ending] = Deferred()
        self._signing = Scope()
        self._has_played = False
        context.on_message(JoinGame, self._enter_play)
        context.on_message(StartConfiguration, self._leave_play)
        for kind in ChatSession.HEARS:
            context.on_message(kind, self._acknowledge)

    async def stay_online(self) -> None:
        """Returns only by raising JoinError: the first join failed, or the bot is not to come back."""
        runtime, failures = self._context.runtime, 0
        while True:
            started = runtime.now
            self._front_door.approach()
            try:
                ending = await self._play()
            except JoinError as error:
                if not self._is_welcome or not getattr(error, "is_temporary", True):
                    raise
                ending = (
                    error.ending if isinstance(error, JoinFailed) else Ending(EndingKind.LOST, str(error))
                )
            last_words = self._front_door.why_give_up(ending)
            ending = replace(ending, text=self._front_door.passwords.hide(ending.text))
            reconnects = self._is_welcome and self._context.settings.server.reconnect and not last_words
            will_retry = reconnects and may_retry(ending, failures)
            runtime.events.deliver()
            runtime.events.emit(events.Disconnected(ending.text, will_retry))
            if not will_retry:
                raise JoinError(
                    last_words or _with_advice(f"Disconnected from {self._address}: {ending.text}", ending)
                )
            failures = 0 if runtime.now - started > STEADY_SECONDS else failures
            delay = retry_delay(failures, runtime.random)
            failures += 1
            log.warning("Not connected: %s Trying again in %.0f s.", ending.text.rstrip(".") + ".", delay)
            await runtime.sleep(delay)

    def send(self, message: Message) -> None:
        if self.link is not None:
            self.link.send(message)

    def close(self) -> None:
        if self.link is not None:
            self.link.close()

    def wants(self, message_type: type[Message]) -> bool:
        return self._context.inbox.is_wanted(message_type)

    def message_received(self, message: Message) -> None:
        self._context.inbox.emit(message)

    def packet_seen(self, packet: Packet) -> None:
        if packet.name == "custom_payload" and packet.direction is Direction.TO_CLIENT:
            found = _BRAND.match(packet.payload)
            self.brand = plain_text(found[1].decode(errors="replace")) if found else self.brand
        for hook in self.packet_hooks:
            self._context.runtime.faults.guard(hook, packet)

    def closed(self, ending: Ending) -> None:
        self.link = None
        self._signing.close()
        self._outbox.attach(None)
        self._presence.leave("I was disconnected")
        if not self._ended.called:
            self._ended.callback(ending)

    @property
    def _is_welcome(self) -> bool:
        return self._has_played or self.retries_first_join

    async def _play(self) -> Ending:
        address, is_transfer = self._address, False
        for _ in range(_MOST_TRANSFERS_IN_A_ROW):
            ending = await self._play_in_its_release(address, is_transfer)
            if ending.transfer_to is None:
                return ending
            address, is_transfer = ending.transfer_to, True
            log.info("The server is sending me to %s.", address)
        return Ending(EndingKind.LOST, "The servers keep passing me on.")

    async def _play_in_its_release(self, address: Address, is_transfer: bool) -> Ending:
        """A network's proxy claims any release, but the refusal by one of its servers names the true one."""
        identity = await self._account.identity()
        claimed = self._fixed_version or await self._ask_version(address)
        version, tried = self._releases.get((address, claimed), claimed), set[GameVersion]()
        while True:
            tried.add(version)
            failure = None
            try:
                ending = await self._play_at(address, identity, version, is_transfer)
            except JoinFailed as error:
                ending, failure = (
                    error.ending,
                    JoinFailed(_with_advice(str(error), error.ending), error.ending),
                )
            if self._fixed_version or ending.release is None or ending.release in tried:
                if failure is not None:
                    raise failure
                return ending
            version = self._releases[address, claimed] = ending.release
            log.info("The server asks for Minecraft %s, so I join again as that.", version)
            await self._context.runtime.sleep(FIRST_DELAY_SECONDS)

    async def _ask_version(self, address: Address) -> GameVersion:
        environment = self._environment
        status = await server_status(address, connector=environment.connector, clock=environment.clock)
        if status.hides_release and not self._has_played:
            log.warning(
                "%s is a network that hides its servers' release, so I try %s. If they run an older one "
                "behind ViaVersion, name it with --game-version.",
                address,
                status.version,
            )
        return status.version

    async def _play_at(
        self, address: Address, identity: Identity, version: GameVersion, is_transfer: bool
    ) -> Ending:
        clock, connector = self._environment.clock, self._environment.connector
        world, me, settings = self._context.world, self._context.me, self._context.settings.server
        world.enter(registry_for(version), world.dimension)
        options = ConnectOptions(
            view_distance=settings.view_distance,
            accept_code_of_conduct=settings.accept_code_of_conduct,
            cookies=self._cookies,
            transferred=is_transfer,
        )
        if self.take_turn is not None:
            await self.take_turn()
        self._ended = Deferred()
        self.link = await connect(
            address, identity, self, version=version, connector=connector, clock=clock, options=options
        )
        self.wires.tap(self.link, "bot")
        me.name, me.uuid = self.link.profile.name, self.link.profile.uuid
        self._outbox.attach(ChatSession(version, me.uuid, now=clock.seconds, random=self._environment.random))
        return await self._ended

    def _enter_play(self, _join: JoinGame) -> None:
        version = self._context.world.registry.version
        self._context.runtime.events.publish(events.Joined(version.name, self._has_played))
        self._has_played = True

    def _leave_play(self, _start: StartConfiguration) -> None:
        self._signing.close()

    def _acknowledge(self, message: Message) -> None:
        session = self._outbox.session
        if session is None:
            return
        for owed in session.hear(message):
            self.send(owed)
        if isinstance(message, JoinGame):
            self._signing.close()
            self._signing = Scope()
            self._signing.spawn(self._keep_signing(session))

    async def _keep_signing(self, session: ChatSession) -> None:
        identity = await self._account.identity()
        # An offline-mode server gives the account another UUID, and would kick for its key.
        if self._context.me.uuid == identity.profile.uuid:
            sleep = self._context.runtime.sleep
            await session.renew_keys(identity, hold_chat=self._hold_chat, send=self.send, sleep=sleep)

    def _hold_chat(self, is_held: bool) -> None:
        self._outbox.is_held = is_held


def _with_advice(text: str, ending: Ending) -> str:
    return f"{text.rstrip('.')}. {ending.advice}" if ending.advice else text
