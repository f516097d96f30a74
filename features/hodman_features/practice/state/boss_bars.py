"""A bar that `/bossbar` made."""

from dataclasses import dataclass, field
from uuid import NAMESPACE_OID, uuid5

from hodman_protocol.messages import BossBarShown, Component


@dataclass
class BossBar:
    bar_id: str
    title: Component
    value: int = 0
    maximum: int = 100
    colour: str = "white"
    viewers: set[str] = field(default_factory=set)

    def shown(self) -> BossBarShown:
        progress = min(self.value / self.maximum, 1.0)
        return BossBarShown(uuid5(NAMESPACE_OID, self.bar_id), self.title, progress, self.colour)
