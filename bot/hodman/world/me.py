"""The bot's own player."""

import math
from dataclasses import dataclass, field
from uuid import UUID

from hodman.world.entities import STANDING_EYE_HEIGHT
from hodman_protocol.geometry import Look, Vec3
from hodman_protocol.messages import Abilities, Attribute, GameMode

SNEAKING_EYE_HEIGHT = 1.27
FULL_AIR = 300
_ADD, _ADD_SHARE_OF_BASE, _MULTIPLY = range(3)


@dataclass(slots=True, eq=False)
class Me:
    name: str = ""
    uuid: UUID = field(default_factory=lambda: UUID(int=0))
    entity_id: int = -1
    # Alive, placed by the server, and done waiting for the chunk underfoot.
    in_world: bool = False
    position: Vec3 = Vec3(0.0, 0.0, 0.0)
    velocity: Vec3 = Vec3(0.0, 0.0, 0.0)
    look: Look = Look(0.0, 0.0)
    on_ground: bool = False
    flying: bool = False
    # It stays crouched under a low roof with the key let go, and the server goes by the key.
    sneaking: bool = False
    holds_sneak: bool = False
    game_mode: GameMode = GameMode.SURVIVAL
    abilities: Abilities | None = None
    health: float = 20.0
    food: int = 20
    saturation: float = 5.0
    # Ticks of breath, by the bot's own count.
    air: float = 0
    is_under_water: bool = False
    # It is there on purpose: on a path, or keeping its depth.
    is_diving: bool = False
    op_level: int = 0
    attributes: dict[str, Attribute] = field(default_factory=dict)
    # An effect's name to its amplifier, which is its level less one.
    effects: dict[str, int] = field(default_factory=dict)
    # The server's ticks a second, estimated from its clock.
    server_tick_rate: float = 20.0
    # What the hands ask of the legs.
    wants_sneak: bool = False
    is_burning: bool = False
    is_asleep: bool = False
    # A meal or a raised shield slows a client, so the legs press no key meanwhile.
    is_using_item: bool = False
    # Someone at the proxy moves and acts for this player, so the body sends nothing.
    driven: bool = False

    @property
    def eye(self) -> Vec3:
        crouched = self.sneaking and not self.flying
        return self.position.offset(0, SNEAKING_EYE_HEIGHT if crouched else STANDING_EYE_HEIGHT, 0)

    @property
    def is_creative(self) -> bool:
        return self.game_mode is GameMode.CREATIVE

    @property
    def may_fly(self) -> bool:
        # Some servers never send abilities.
        return self.abilities.may_fly if self.abilities else self.is_creative

    @property
    def reach(self) -> float:
        """How far from the eye an ordinary client can click."""
        return self.attribute("block_interaction_range", 5.0 if self.is_creative else 4.5)

    def turn(self, look: Look) -> None:
        """By the shorter way. As with a mouse, the yaw runs on past 180."""
        self.look = Look(self.look.yaw + math.remainder(look.yaw - self.look.yaw, 360), look.pitch)

    def looks(self, look: Look) -> bool:
        return look.pitch == self.look.pitch and abs(math.remainder(look.yaw - self.look.yaw, 360)) < 1e-6

    def attribute(self, name: str, default: float) -> float:
        attribute = self.attributes.get(name)
        if attribute is None:
            return default
        amounts: list[list[float]] = [
            [modifier.amount for modifier in attribute.modifiers if modifier.operation == operation]
            for operation in (_ADD, _ADD_SHARE_OF_BASE, _MULTIPLY)
        ]
        value = (attribute.base + sum(amounts[_ADD])) * (1 + sum(amounts[_ADD_SHARE_OF_BASE]))
        for amount in amounts[_MULTIPLY]:
            value *= 1 + amount
        return value
