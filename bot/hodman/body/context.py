"""What every part of the body works with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from hodman.body.drops import DropBook
from hodman.body.pulse import Pulse
from hodman.body.stride import Stride
from hodman.config import Settings
from hodman.inventory import Inventory
from hodman.runtime import EventBus, Runtime, Undo
from hodman.world import Me, World
from hodman_protocol.adapters.quirks import Quirks, quirks_of
from hodman_protocol.messages import (
    ClickWindow,
    JoinGame,
    Message,
    Respawn,
    SelectSlot,
    SetCreativeSlot,
    Swing,
    UseItem,
)

_Message = TypeVar("_Message", bound=Message)


@dataclass
class Context:
    runtime: Runtime
    world: World
    me: Me
    inventory: Inventory
    settings: Settings
    # The server's messages, as they arrive. The mirrors subscribed first, so they are up to date.
    inbox: EventBus
    transmit: Callable[[Message], None]
    sequence: int = 0
    # The tick of the last swing or change of item, from which a blow charges.
    arm_moved_at: int = 0

    def __post_init__(self) -> None:
        self.stride = Stride(self.me)
        self.pulse = Pulse(self.runtime, self.me, self.inbox)
        self.drops = DropBook(self.runtime, self.world, self.me, self.inventory, self.inbox, self._is_owner)
        self._dimension = ""
        self.on_message(JoinGame, self._enter)
        self.on_message(Respawn, self._enter)

    @property
    def quirks(self) -> Quirks:
        return quirks_of(self.world.registry.version)

    def send(self, message: Message) -> None:
        if not self.me.driven:
            self.drops.note_sent(message)
            self.transmit(message)
            if isinstance(message, UseItem):
                self.stride.fix_look()
            elif isinstance(message, Swing | SelectSlot | ClickWindow | SetCreativeSlot):
                self.arm_moved_at = self.runtime.tick

    def _is_owner(self, name: str) -> bool:
        return name.lower() in map(str.lower, self.settings.chat.owners)

    def on_message(self, kind: type[_Message], handler: Callable[[_Message], object]) -> Undo:
        return self.inbox.subscribe(kind, handler)

    def next_sequence(self) -> int:
        """The number for a click or a dig. As a client's does, it starts at 1 in each new world."""
        self.sequence += 1
        return self.sequence

    def _enter(self, entry: JoinGame | Respawn) -> None:
        if isinstance(entry, JoinGame) or entry.dimension.name != self._dimension:
            self.sequence, self._dimension = 0, entry.dimension.name
