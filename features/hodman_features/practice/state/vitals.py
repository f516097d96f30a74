"""A player's health, hunger and breath."""

from dataclasses import dataclass

from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages import Hand

FULL = 20
BREATH_TICKS = 300


@dataclass(slots=True)
class Vitals:
    health: float = float(FULL)
    food: int = FULL
    saturation: float = 5.0
    exhaustion: float = 0.0
    fallen: float = 0.0
    breath: int = BREATH_TICKS
    burns_until: int = 0
    ticks_in_fire: int = 0
    cold: int = 0
    # The tick, and the worst blow since.
    last_hurt: tuple[int, float] = (-FULL, 0.0)
    # The hand, its slot, the food, and the tick at which it is eaten.
    meal: tuple[Hand, int, str, int] | None = None
    # The hand that holds a shield up, or the head of the bed, and since which tick.
    shield: tuple[Hand, int] | None = None
    bed: tuple[BlockPos, int] | None = None
    rested_at: int = 0
    # What the client was last told: health, food, and whether the saturation is gone.
    sent: tuple[float, int, bool] | None = None
