"""Mobs, what each kind is like, and what they shoot."""

from __future__ import annotations

from collections import deque
from enum import Enum, auto
from typing import NamedTuple

from hodman_features.practice.state.entities import STILL, Falling
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.level import Entity, Level
from hodman_protocol.geometry import Vec3
from hodman_protocol.messages import EntityCondition
from hodman_protocol.registry import MONSTERS


class Attack(Enum):
    NONE = auto()
    MELEE = auto()
    BOW = auto()
    CROSSBOW = auto()
    TRIDENT = auto()
    BLAST = auto()
    SWOOP = auto()


class Species(NamedTuple):
    health: float
    # The movement speed attribute.
    speed: float
    attack: Attack = Attack.NONE
    damage: float = 0
    follows: float = 16
    armour: int = 0
    burns: bool = False


_ZOMBIE = Species(20, 0.23, Attack.MELEE, 3, 35, armour=2, burns=True)
_SKELETON = Species(20, 0.25, Attack.BOW, burns=True)
_SPIDER = Species(16, 0.3, Attack.MELEE, 2)
_SPECIES = {
    **dict.fromkeys(("zombie", "drowned", "zombie_villager"), _ZOMBIE),
    **dict.fromkeys(("skeleton", "stray", "bogged"), _SKELETON),
    "parched": _SKELETON._replace(burns=False),
    "pillager": Species(24, 0.35, Attack.CROSSBOW),
    "spider": _SPIDER,
    "cave_spider": _SPIDER._replace(health=12),
    "creeper": Species(20, 0.25, Attack.BLAST),
    "enderman": Species(40, 0.3, Attack.MELEE, 7, 64),
    "phantom": Species(20, 0.0, Attack.SWOOP, 2, 64, burns=True),
    "cow": Species(10, 0.2),
    "pig": Species(10, 0.25),
    "sheep": Species(8, 0.23),
    "chicken": Species(4, 0.25),
    "villager": Species(20, 0.25),
    "wolf": Species(8, 0.3),
    "cat": Species(10, 0.3),
}

# The game's goals for these never set the flag.
_NEVER_AGGRESSIVE = frozenset({"pillager", "witch", "blaze", "ghast", "guardian", "phantom", "slime"})


def species_of(kind: str) -> Species | None:
    """A monster with no rules of its own behaves as a husk does."""
    return _SPECIES.get(kind, _ZOMBIE._replace(burns=False) if kind in MONSTERS - {"shulker"} else None)


class Mob(Falling):
    """Unless the rules have `mobs`, it stands where it is put."""

    is_ticked = False

    def __init__(self, level: Level, kind: str, position: Vec3, species: Species) -> None:
        super().__init__(level, kind, position)
        now = level.game.ticks
        self.species = species
        self.on_ground = True
        self.is_named = False
        # A sheep's fleece.
        self.colour, self.is_sheared = "white", False
        # It spawned by itself, and so may vanish.
        self.is_wild = False
        self.target: PlayerState | None = None
        self.route: deque[Vec3] = deque()
        self.is_flung = False
        self.fuse = self.stared_at = 0
        self.is_lit = self.is_drawing = self.is_loaded = self.looks_calm = False
        self.carried: int | None = None
        # Ticks: of its last and its next turn, and of what it last did or will next do.
        self.acted_at = self.acts_at = self.felt_at = self.near_at = now
        self.looks_at = self.plans_at = self.strikes_at = self.saw_at = now
        self.burns_until = self.calm_until = now
        # Where it has just been, which is where a client that lags still sees it.
        self.trail: deque[tuple[int, Vec3]] = deque(maxlen=8)

    @property
    def health(self) -> float:
        return self.species.health - self.damage_taken

    @property
    def is_monster(self) -> bool:
        return self.species.attack is not Attack.NONE

    @property
    def eye(self) -> Vec3:
        return self.position.offset(0, 2.55 if self.kind == "enderman" else self.height * 0.85, 0)

    @property
    def condition(self) -> EntityCondition:
        if self.kind == "sheep":
            return EntityCondition(self.entity_id, colour=self.colour, is_sheared=self.is_sheared)
        return EntityCondition(
            self.entity_id,
            health=float(self.health),
            is_burning=self.burns_until > self.level.game.ticks,
            is_named=self.is_named,
            is_using_item=self.is_drawing,
            is_aggressive=self.target is not None
            and not self.looks_calm
            and self.kind not in _NEVER_AGGRESSIVE,
            is_lit=self.is_lit if self.kind == "creeper" else None,
        )

    def move(self, position: Vec3) -> None:
        self.trail.append((self.level.game.ticks, self.position))
        super().move(position)

    def show(self) -> None:
        self.level.unsent_entities[self] = None

    def fling(self, velocity: Vec3 = STILL) -> None:
        """It is gravity's until it lands."""
        self.velocity, self.is_flung, self.acts_at = velocity, True, self.level.game.ticks
        self.route.clear()


class Missile(Entity):
    """An arrow or a trident in flight."""

    is_ticked = True

    def __init__(self, shooter: Mob, kind: str, velocity: Vec3) -> None:
        super().__init__(shooter.level, kind, shooter.eye.offset(0, -0.1, 0))
        self.shooter, self.velocity = shooter, velocity

    @property
    def obstructs(self) -> bool:
        return False
