"""What every part of the body works with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from hodman.body.drops import DropBook
from hodman.body.stride import Stride
from hodman.config import Settings
from hodman.inventory import Inventory
from hodman.runtime import EventBus, Runtime, Undo
from hodman.world import Me, World
from hodman_protocol.adapters.quirks import Quirks, quirks_of
from hodman_protocol.messages import Message, UseItem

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

    def __post_init__(self) -> None:
        self.stride = Stride(self.me)
        self.drops = DropBook(self)

    @property
    def quirks(self) -> Quirks:
        return quirks_of(self.world.registry.version)

    def send(self, message: Message) -> None:
        if not self.me.driven:
            self.drops.note_sent(message)
            self.transmit(message)
            if isinstance(message, UseItem):
                self.stride.fix_look()

    def on_message(self, kind: type[_Message], handler: Callable[[_Message], object]) -> Undo:
        return self.inbox.subscribe(kind, handler)

    def next_sequence(self) -> int:
        """The number for a click or a dig. It only ever rises, across connections too."""
        self.sequence += 1
        return self.sequence
