"""Health, hunger, hazards and death."""

from __future__ import annotations

import math
from functools import cache
from typing import TYPE_CHECKING

from hodman_features.practice.blocks.kinds import Kind, kind_of
from hodman_features.practice.entities import Drop
from hodman_features.practice.shapes import cells_of, grown
from hodman_features.practice.windows import opening
from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.messages import EntityStatus, Hand, Health, PlayerDied
from hodman_protocol.registry import Registry, Trait

if TYPE_CHECKING:
    from hodman_features.practice.player import Player

FULL = 20
_MEAL_TICKS = 32
_MEAL_ENDED = 9
_BREATH_TICKS = 300
_SOFT_LANDINGS = {"hay_block": 0.2, "honey_block": 0.2, "slime_block": 0.0}
_TOUCH_DAMAGE = {
    "lava": (4, "lava"),
    "fire": (1, "inFire"),
    "soul_fire": (2, "inFire"),
    "cactus": (1, "cactus"),
    "sweet_berry_bush": (1, "sweetBerryBush"),
    "campfire": (1, "inFire"),
    "soul_campfire": (2, "inFire"),
}
_LAVA_BURN_TICKS, _FIRE_BURN_TICKS, _TICKS_TO_CATCH_FIRE, _TICKS_TO_FREEZE = 300, 160, 20, 140
_ARMOUR = slice(5, 9)


@cache
def _felt_states(registry: Registry) -> dict[int, str]:
    """What each state is felt as, for those that hurt, chill or put out a fire."""
    felt = dict.fromkeys((registry.traits & Trait.WATER.value).nonzero()[0].tolist(), "water")
    for name in (*_TOUCH_DAMAGE, "powder_snow"):
        for state_id in registry.blocks[name].state_ids:
            state = registry.state(state_id)
            if state.get("lit") != "false" and (name, state.get("age")) != ("sweet_berry_bush", "0"):
                felt[state_id] = name
    return felt


class Vitals:
    def __init__(self, player: Player) -> None:
        self._player = player
        self.revive()

    def revive(self) -> None:
        self.health = float(FULL)
        self.food = FULL
        self.saturation = 5.0
        self.fallen = 0.0
        self._exhaustion = 0.0
        self._breath = _BREATH_TICKS
        self._burns_until = self._ticks_in_fire = self._cold = 0
        self._last_hurt = (-FULL, 0.0)
        self._meal: tuple[Hand, int, str, int] | None = None
        self._sent: tuple[float, int, bool] | None = None

    def tick(self) -> None:
        ticks = self._player.game.ticks
        if self.health > 0:
            if self._meal:
                self._chew(*self._meal)
            if not self._player.may_fly:
                self._touch(ticks)
                # These last, so looking twice a second is enough.
                if ticks % 10 == 0:
                    self._feel_surroundings()
                    self._digest(ticks)
        if self._sent != (self.health, self.food, not self.saturation):
            self.send()

    def send(self) -> None:
        self._sent = (self.health, self.food, not self.saturation)
        self._player.send(Health(self.health, self.food, self.saturation))

    def tire(self, exhaustion: float) -> None:
        if self._player.game.rules.hunger and not self._player.may_fly:
            self._exhaustion += exhaustion

    def start_meal(self, hand: Hand, name: str) -> None:
        player = self._player
        if self._meal is None and (self.food < FULL or player.is_creative or "golden_apple" in name):
            self._meal = (hand, player.slot_of(hand), name, player.game.ticks + _MEAL_TICKS)

    def stop_meal(self) -> None:
        self._meal = None

    def fall(self, descent: float, landed: bool) -> None:
        player, world = self._player, self._player.world
        feet = player.position.block
        if (
            player.may_fly
            or world.has(feet, Trait.WATER | Trait.CLIMBABLE)
            or world.block_at(feet).name in ("cobweb", "powder_snow")
        ):
            self.fallen = 0.0
            return
        self.fallen += max(descent, 0.0)
        if landed and self.fallen:
            fallen, self.fallen = self.fallen, 0.0
            self._land(player.position.offset(0, -0.2, 0).block, fallen)

    def hurt(self, amount: float, cause: str) -> None:
        player = self._player
        if player.may_fly or self.health <= 0:
            return
        when, worst = self._last_hurt
        if player.game.ticks - when < 10:
            self._last_hurt, amount = (when, max(worst, amount)), amount - worst
        else:
            self._last_hurt = (player.game.ticks, amount)
        if amount <= 0:
            return
        player.note("damage", player.position.block, reason=f"{amount:g} {cause}")
        self.tire(0.1)
        if amount < self.health:
            self.health -= amount
        else:
            self.die(cause)

    def die(self, cause: str) -> None:
        player = self._player
        if self.health <= 0:
            return
        self.health, self._meal = 0.0, None
        player.note("death", player.position.block, reason=cause)
        opening.close(player)
        if not player.game.rules.keep_inventory:
            self._scatter()
        message = {"translate": f"death.attack.{cause}", "with": [player.name]}
        player.send(PlayerDied(player.entity_id, message))
        self.send()

    def _scatter(self) -> None:
        player, random = self._player, self._player.game.random
        for stack in filter(None, player.inventory[1:]):
            angle, speed = random.uniform(0, math.tau), random.uniform(0, 0.5)
            velocity = Vec3(math.sin(angle) * speed, 0.2, math.cos(angle) * speed)
            player.level.add(Drop(player.level, player.eye.offset(0, -0.3, 0), stack, velocity, delay=40))
        player.inventory[:] = [None] * len(player.inventory)

    def _land(self, ground: BlockPos, fallen: float) -> None:
        player = self._player
        state = player.world.block_at(ground)
        if state.name == "farmland" and player.game.random.random() < fallen - 0.5:
            player.note("pop", ground, state, "trampled")
            player.level.set(ground, player.world.default("dirt"))
            player.teleport(Vec3(player.position.x, ground.y + 1, player.position.z))
        if kind_of(state.name) is Kind.BED:
            fallen /= 2
        damage = math.ceil((fallen - 3) * _SOFT_LANDINGS.get(state.name, 1.0) - 1e-6)
        if damage > 0:
            self.hurt(damage, "fall")

    def _chew(self, hand: Hand, slot: int, name: str, done_at: int) -> None:
        player = self._player
        stack, food = player.inventory[slot], player.world.registry.items[name].food
        if food is None or stack is None or stack.name != name or player.slot_of(hand) != slot:
            self._meal = None
        elif player.game.ticks >= done_at:
            self._meal = None
            self.food = min(FULL, self.food + food[0])
            self.saturation = min(self.food, self.saturation + food[1])
            player.note("eat", reason=name)
            player.spend(hand, leaving="bowl" if name.endswith(("_stew", "_soup")) else None)
            player.send(EntityStatus(player.entity_id, _MEAL_ENDED))

    def _touch(self, ticks: int) -> None:
        player, world = self._player, self._player.world
        felt = _felt_states(world.registry)
        cells = cells_of(grown(player.bounds, -0.001, -0.001))
        touched = {felt[state_id] for cell in cells if (state_id := world.id_at(*cell)) in felt}
        for name in sorted(touched & _TOUCH_DAMAGE.keys()):
            self.hurt(*_TOUCH_DAMAGE[name])
        self._ticks_in_fire = self._ticks_in_fire + 1 if touched & {"fire", "soul_fire"} else 0
        if touched & {"water", "powder_snow"}:
            self._burns_until = 0
        elif "lava" in touched:
            self._burns_until = ticks + _LAVA_BURN_TICKS
        elif self._ticks_in_fire >= _TICKS_TO_CATCH_FIRE:
            self._burns_until = max(self._burns_until, ticks + _FIRE_BURN_TICKS)
        if ticks < self._burns_until and ticks % 20 == 0:
            self.hurt(1, "onFire")
        freezes = "powder_snow" in touched and not any(
            worn and worn.name.startswith("leather_") for worn in player.inventory[_ARMOUR]
        )
        self._cold = min(_TICKS_TO_FREEZE, self._cold + 1) if freezes else max(0, self._cold - 2)
        if self._cold == _TICKS_TO_FREEZE and ticks % 40 == 0:
            self.hurt(1, "freeze")

    def _feel_surroundings(self) -> None:
        player, world = self._player, self._player.world
        under = world.block_at(player.position.offset(0, -0.2, 0).block)
        if under.name == "magma_block" and player.on_ground and not player.sneaking:
            self.hurt(1, "hotFloor")
        if world.has(player.eye.block, Trait.CONDUCTS_REDSTONE):
            self.hurt(1, "inWall")
        if player.position.y < world.min_y - 64:
            self.hurt(4, "outOfWorld")
        submerged = world.has(player.eye.block, Trait.WATER)
        self._breath = min(_BREATH_TICKS, self._breath + (-10 if submerged else 40))
        if self._breath <= -20:
            self._breath = 0
            self.hurt(2, "drown")

    def _digest(self, ticks: int) -> None:
        if not self._player.game.rules.hunger:
            if ticks % 20 == 0:
                self.health = min(FULL, self.health + 1)
            return
        while self._exhaustion > 4:
            self._exhaustion -= 4
            if self.saturation > 0:
                self.saturation = max(self.saturation - 1, 0.0)
            else:
                self.food = max(self.food - 1, 0)
        well_fed = self.food == FULL and self.saturation > 0
        if self.health < FULL and (well_fed or (self.food >= 18 and ticks % 80 == 0)):
            self.health = min(FULL, self.health + 1)
            self.tire(6)
        elif self.food == 0 and ticks % 80 == 0 and self.health > 1:
            self.hurt(1, "starve")
