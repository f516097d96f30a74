"""Putting up frames, paintings, armour stands, carts and boats, and what clicks and blows do to them."""

import math

from hodman_features.practice.rules import buckets, checks, hangings, opening
from hodman_features.practice.rules.blocks import breaking, hoppers
from hodman_features.practice.rules.spending import spend
from hodman_features.practice.state.entities import Hanging
from hodman_features.practice.state.furniture import Stand, Vehicle, carts_at
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.kinds import Kind, flag, kind_of
from hodman_features.practice.state.level import Entity, Level
from hodman_features.practice.state.log import Refused
from hodman_features.practice.state.shapes import grown, obstacles, overlaps
from hodman_features.practice.state.windows.window import Window
from hodman_protocol.adapters.synced import paintings_of
from hodman_protocol.geometry import BlockPos, Face, Look, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import Hand, UseItemOn
from hodman_protocol.registry import Trait

_FRAMES = ("item_frame", "glow_item_frame")
_ONLY_IN_CREATIVE = ("earth", "wind", "water", "fire")
_WORN_ON = {2: ("_boots",), 3: ("_leggings",), 4: ("_chestplate", "elytra")}
_WORN_ON[5] = ("_helmet", "_head", "_skull", "carved_pumpkin")
_SECOND_BLOW_TICKS = 5
# A vehicle breaks past this much damage, and mends by one a tick.
_TOUGHNESS, _DAMAGE_SCALE = 40, 10


def put_up(player: PlayerState, click: UseItemOn, stack: ItemStack) -> bool:
    """False if the item makes no entity by a click on a block."""
    entity: Entity
    if stack.name in (*_FRAMES, "painting"):
        entity = _hanging(player, click, stack)
    elif stack.name == "armor_stand":
        entity = _stand(player, click)
    elif stack.name.endswith("minecart"):
        rail = player.world.block_at(click.position)
        if kind_of(rail.name) is not Kind.RAIL:
            raise Refused("no rail")
        height = 1 / 16 + rail["shape"].startswith("ascending") / 2
        entity = Vehicle(
            player.level, stack.name, click.position.floor_centre.offset(0, height, 0), stack.name
        )
    else:
        return False
    _add(player, click.hand, entity)
    return True


def launch(player: PlayerState, hand: Hand, item: str) -> None:
    kinds = player.world.registry.entities
    kind = item if item in kinds else "chest_boat" if "chest" in item else "boat"
    boat = Vehicle(player.level, kind, buckets.aim(player, at_sources=True).point, item)
    boat.look = Look(player.look.yaw, 0.0)
    _check_room(boat)
    _add(player, hand, boat)


def use(player: PlayerState, target: Entity, hand: Hand) -> None:
    stack, cell = player.inventory[player.slot_of(hand)], target.position.block
    if isinstance(target, Hanging) and target.kind in _FRAMES:
        checks.check_claim(player, cell)
        if target.item is not None:
            target.turn = (target.turn + 1) % 8
        elif stack is not None:
            target.item = stack.with_count(1)
            spend(player, hand)
        player.level.signal(cell)
    elif isinstance(target, Stand) and stack is not None:
        checks.check_claim(player, cell)
        # It has no arms, so it takes nothing but armour.
        slot = next((slot for slot, endings in _WORN_ON.items() if stack.name.endswith(endings)), None)
        if slot is not None and (target.worn[slot] is None or stack.count == 1):
            before, target.worn[slot] = target.worn[slot], stack.with_count(1)
            spend(player, hand)
            if before is not None:
                player.keep(before)
    elif isinstance(target, Vehicle) and target.load.slots:
        # Without a sneak, a click on a boat seats the player.
        if target.kind.endswith("minecart") or player.sneaking:
            menu = "hopper" if target.kind == "hopper_minecart" else "generic_9x3"
            window = Window(player, menu, [target.load.slots], [])
            window.read_at.append(cell)
            opening.show(player, window, cell, target.kind)
    else:
        return
    player.level.unsent_entities[target] = None


def hit(player: PlayerState, target: Hanging | Stand | Vehicle, damage: float) -> None:
    """In creative it breaks at once, and only a vehicle's load is dropped."""
    level, cell, now = player.level, target.position.block, player.game.ticks
    checks.check_claim(player, cell)
    when, before = target.last_hurt
    target.last_hurt = now, max(0.0, before - (now - when)) + damage * _DAMAGE_SCALE
    drops: list[ItemStack | None]
    if isinstance(target, Hanging) and target.item is not None:
        drops, target.item, target.turn = [target.item], None, 0
        level.unsent_entities[target] = None
    elif isinstance(target, Hanging):
        drops = [ItemStack(hangings.HANGING[target.kind])]
        target.remove()
    elif isinstance(target, Stand) and (player.is_creative or now - when <= _SECOND_BLOW_TICKS):
        drops = [ItemStack(target.kind), *target.worn]
        target.remove()
    elif isinstance(target, Vehicle) and (player.is_creative or target.last_hurt[1] > _TOUGHNESS):
        drops = [ItemStack(target.item)]
        target.remove()
        for stack in filter(None, target.load.slots):
            breaking.spill(level, cell, stack)
        _weigh_on_rail(level, cell)
    else:
        return
    level.signal(cell)
    for stack in filter(None, () if player.is_creative else drops):
        breaking.spill(level, cell, stack)


def _add(player: PlayerState, hand: Hand, entity: Entity) -> None:
    level, cell = player.level, entity.position.block
    checks.check_building(player, cell)
    spend(player, hand)
    level.add(entity)
    player.note("put up", cell, reason=entity.kind)
    if entity.kind.endswith("minecart"):
        level.carts.setdefault(cell, []).append(entity)
        _weigh_on_rail(level, cell)


def _weigh_on_rail(level: Level, cell: BlockPos) -> None:
    if (rail := level.world.block_at(cell)).name == "detector_rail":
        level.set(cell, rail.with_properties(powered=flag(bool(carts_at(level, cell)))))
    hoppers.notice(level, cell)


def _free_cell(player: PlayerState, click: UseItemOn) -> BlockPos:
    is_replaced = player.world.has(click.position, Trait.REPLACEABLE)
    return click.position if is_replaced else click.position.step(click.face)


def _stand(player: PlayerState, click: UseItemOn) -> Stand:
    if click.face is Face.DOWN:
        raise Refused("support")
    cell = _free_cell(player, click)
    stand = Stand(player.level, cell.floor_centre)
    _check_room(stand)
    # It sinks to the top of a slab or a carpet.
    floors = obstacles(
        player.world, (cell.x + 0.25, cell.y - 1, cell.z + 0.25, cell.x + 0.75, cell.y, cell.z + 0.75)
    )
    stand.move(cell.floor_centre._replace(y=max((box[4] for box in floors), default=float(cell.y))))
    stand.look = Look(math.floor((player.look.yaw - 180 + 22.5) / 45) * 45 % 360, 0.0)
    return stand


def _check_room(entity: Entity) -> None:
    level, room = entity.level, grown(entity.bounds, -1e-4, -1e-4)
    if obstacles(level.world, room):
        raise Refused("occupied")
    for other in level.entities.values():
        is_in_the_way = other.obstructs or (isinstance(entity, Stand) and other.kind == "item")
        if is_in_the_way and overlaps(other.bounds, room):
            raise Refused(f"obstructed by {other.kind}")


def _hanging(player: PlayerState, click: UseItemOn, stack: ItemStack) -> Hanging:
    cell, level = click.position.step(click.face), player.level
    hanging = Hanging(level, stack.name, Vec3(*map(float, cell)))
    hanging.look = Look.towards(click.position.centre, cell.centre)

    def fits(canvas: tuple[int, int]) -> bool:
        hanging.canvas = canvas
        others = (each for each in level.ticking if isinstance(each, Hanging) and each.facing is click.face)
        return hangings.is_held(hanging) and not any(overlaps(each.bounds, hanging.bounds) for each in others)

    if stack.name == "painting":
        sizes = paintings_of(player.world.registry.version)
        usual = [name for name in sizes if name not in _ONLY_IN_CREATIVE and fits(sizes[name])]
        if not usual or not click.face.is_horizontal:
            raise Refused("support")
        largest = max(math.prod(sizes[name]) for name in usual)
        chosen = player.game.random.choice([name for name in usual if math.prod(sizes[name]) == largest])
        hanging.picture = stack.picture if stack.picture and stack.picture in sizes else chosen
        hanging.canvas = sizes[hanging.picture]
    if not fits(hanging.canvas):
        raise Refused("support")
    return hanging
