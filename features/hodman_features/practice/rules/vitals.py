"""Health, hunger, hazards and death."""

import math
from functools import cache

from hodman_features.practice.rules import armour, opening
from hodman_features.practice.rules.breath import breathe
from hodman_features.practice.rules.spending import spend
from hodman_features.practice.state.entities import Drop
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.kinds import Kind, kind_of
from hodman_features.practice.state.shapes import cells_of, grown
from hodman_features.practice.state.vitals import FULL
from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.messages import EntityStatus, Hand, Health, PlayerDied
from hodman_protocol.registry import Registry, Trait

_MEAL_TICKS = 32
_MEAL_ENDED = 9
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


def tick(player: PlayerState) -> None:
    vitals = player.vitals
    ticks = player.game.ticks
    if vitals.health > 0:
        if vitals.meal:
            _chew(player, *vitals.meal)
        if not player.may_fly:
            _touch(player, ticks)
            if breathe(player):
                hurt(player, 2, "drown")
            # These last, so looking twice a second is enough.
            if ticks % 10 == 0:
                _feel_surroundings(player)
                _digest(player, ticks)
    if vitals.sent != (vitals.health, vitals.food, not vitals.saturation):
        send(player)


def send(player: PlayerState) -> None:
    vitals = player.vitals
    vitals.sent = (vitals.health, vitals.food, not vitals.saturation)
    player.send(Health(vitals.health, vitals.food, vitals.saturation))


def tire(player: PlayerState, exhaustion: float) -> None:
    if player.game.rules.hunger and not player.may_fly:
        player.vitals.exhaustion += exhaustion


def start_meal(player: PlayerState, hand: Hand, name: str) -> None:
    vitals = player.vitals
    if vitals.meal is None and (vitals.food < FULL or player.is_creative or "golden_apple" in name):
        vitals.meal = (hand, player.slot_of(hand), name, player.game.ticks + _MEAL_TICKS)


def stop_meal(player: PlayerState) -> None:
    player.vitals.meal = None


def fall(player: PlayerState, descent: float, landed: bool) -> None:
    vitals = player.vitals
    world = player.world
    feet = player.position.block
    if (
        player.may_fly
        or world.has(feet, Trait.WATER | Trait.CLIMBABLE)
        or world.block_at(feet).name in ("cobweb", "powder_snow")
    ):
        vitals.fallen = 0.0
        return
    vitals.fallen += max(descent, 0.0)
    if landed and vitals.fallen:
        fallen, vitals.fallen = vitals.fallen, 0.0
        _land(player, player.position.offset(0, -0.2, 0).block, fallen)


def hurt(
    player: PlayerState, amount: float, cause: str, *, knockback: Vec3 | None = None, by: str | None = None
) -> None:
    if knockback is not None and player.session:
        player.session.push(knockback)
    vitals = player.vitals
    if player.may_fly or vitals.health <= 0:
        return
    when, worst = vitals.last_hurt
    if player.game.ticks - when < 10:
        vitals.last_hurt, amount = (when, max(worst, amount)), amount - worst
    else:
        vitals.last_hurt = (player.game.ticks, amount)
    if amount <= 0:
        return
    amount = armour.absorb(player, amount, cause)
    player.note("damage", player.position.block, reason=f"{amount:g} {cause}")
    tire(player, 0.1)
    if amount < vitals.health:
        vitals.health -= amount
    else:
        die(player, cause, by)


def die(player: PlayerState, cause: str, by: str | None = None) -> None:
    vitals = player.vitals
    if vitals.health <= 0:
        return
    vitals.health, vitals.meal = 0.0, None
    player.note("death", player.position.block, reason=cause)
    opening.close(player)
    if not player.game.rules.keep_inventory:
        _scatter(player)
    message = {"translate": f"death.attack.{cause}", "with": [player.name, *filter(None, [by])]}
    player.send(PlayerDied(player.entity_id, message))
    send(player)


def _scatter(player: PlayerState) -> None:
    random = player.game.random
    for stack in filter(None, player.inventory[1:]):
        angle, speed = random.uniform(0, math.tau), random.uniform(0, 0.5)
        velocity = Vec3(math.sin(angle) * speed, 0.2, math.cos(angle) * speed)
        player.level.add(Drop(player.level, player.eye.offset(0, -0.3, 0), stack, velocity, delay=40))
    player.inventory[:] = [None] * len(player.inventory)


def _land(player: PlayerState, ground: BlockPos, fallen: float) -> None:
    state = player.world.block_at(ground)
    if state.name == "farmland" and player.game.random.random() < fallen - 0.5:
        player.note("pop", ground, state, "trampled")
        player.level.set(ground, player.world.default("dirt"))
        player.teleport(Vec3(player.position.x, ground.y + 1, player.position.z))
    if kind_of(state.name) is Kind.BED:
        fallen /= 2
    damage = math.ceil((fallen - 3) * _SOFT_LANDINGS.get(state.name, 1.0) - 1e-6)
    if damage > 0:
        hurt(player, damage, "fall")


def _chew(player: PlayerState, hand: Hand, slot: int, name: str, done_at: int) -> None:
    vitals = player.vitals
    stack, food = player.inventory[slot], player.world.registry.items[name].food
    if food is None or stack is None or stack.name != name or player.slot_of(hand) != slot:
        vitals.meal = None
    elif player.game.ticks >= done_at:
        vitals.meal = None
        vitals.food = min(FULL, vitals.food + food[0])
        vitals.saturation = min(vitals.food, vitals.saturation + food[1])
        player.note("eat", reason=name)
        spend(player, hand, leaving="bowl" if name.endswith(("_stew", "_soup")) else None)
        player.send(EntityStatus(player.entity_id, _MEAL_ENDED))


def _touch(player: PlayerState, ticks: int) -> None:
    vitals = player.vitals
    world = player.world
    felt = _felt_states(world.registry)
    cells = cells_of(grown(player.bounds, -0.001, -0.001))
    touched = {felt[state_id] for cell in cells if (state_id := world.id_at(*cell)) in felt}
    for name in sorted(touched & _TOUCH_DAMAGE.keys()):
        hurt(player, *_TOUCH_DAMAGE[name])
    vitals.ticks_in_fire = vitals.ticks_in_fire + 1 if touched & {"fire", "soul_fire"} else 0
    if touched & {"water", "powder_snow"}:
        vitals.burns_until = 0
    elif "lava" in touched:
        vitals.burns_until = ticks + _LAVA_BURN_TICKS
    elif vitals.ticks_in_fire >= _TICKS_TO_CATCH_FIRE:
        vitals.burns_until = max(vitals.burns_until, ticks + _FIRE_BURN_TICKS)
    if ticks < vitals.burns_until and ticks % 20 == 0:
        hurt(player, 1, "onFire")
    freezes = "powder_snow" in touched and not any(
        worn and worn.name.startswith("leather_") for worn in player.inventory[_ARMOUR]
    )
    vitals.cold = min(_TICKS_TO_FREEZE, vitals.cold + 1) if freezes else max(0, vitals.cold - 2)
    if vitals.cold == _TICKS_TO_FREEZE and ticks % 40 == 0:
        hurt(player, 1, "freeze")


def _feel_surroundings(player: PlayerState) -> None:
    world = player.world
    under = world.block_at(player.position.offset(0, -0.2, 0).block)
    if under.name == "magma_block" and player.on_ground and not player.sneaking:
        hurt(player, 1, "hotFloor")
    if world.has(player.eye.block, Trait.CONDUCTS_REDSTONE):
        hurt(player, 1, "inWall")
    if player.position.y < world.min_y - 64:
        hurt(player, 4, "outOfWorld")


def _digest(player: PlayerState, ticks: int) -> None:
    vitals = player.vitals
    if not player.game.rules.hunger:
        if ticks % 20 == 0:
            vitals.health = min(FULL, vitals.health + 1)
        return
    while vitals.exhaustion > 4:
        vitals.exhaustion -= 4
        if vitals.saturation > 0:
            vitals.saturation = max(vitals.saturation - 1, 0.0)
        else:
            vitals.food = max(vitals.food - 1, 0)
    well_fed = vitals.food == FULL and vitals.saturation > 0
    if vitals.health < FULL and (well_fed or (vitals.food >= 18 and ticks % 80 == 0)):
        vitals.health = min(FULL, vitals.health + 1)
        tire(player, 6)
    elif vitals.food == 0 and ticks % 80 == 0 and vitals.health > 1:
        hurt(player, 1, "starve")
