"""What a dropper or a dispenser does when it is powered."""

from hodman_features.practice.rules.blocks import hoppers
from hodman_features.practice.rules.blocks.containers import parts_at, put_one
from hodman_features.practice.state.contents import shrunk
from hodman_features.practice.state.entities import Drop, LitTnt
from hodman_features.practice.state.kinds import facing, fluid_state
from hodman_features.practice.state.level import Level
from hodman_protocol.blocks import AIR
from hodman_protocol.geometry import BlockPos, Face, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Trait

# These stay in a dispenser. What they would do to a mob, a crop or a hive is not played out.
_KEPT = ("bone_meal", "shears", "flint_and_steel", "brush")


def fire(level: Level, position: BlockPos) -> None:
    world = level.world
    state = world.block_at(position)
    if state.name not in ("dropper", "dispenser"):
        return
    way, slots = facing(state), world.slots(position)
    if not (filled := [(slot, stack) for slot, stack in enumerate(slots) if stack]):
        return
    slot, stack = level.game.random.choice(filled)
    front = position.step(way)
    if state.name == "dropper" and (takers := parts_at(level, front)):
        if put_one(world, takers, stack, way.opposite):
            slots[slot] = shrunk(stack)
            hoppers.notice(level, front)
    else:
        acts = _dispense if state.name == "dispenser" else _throw
        slots[slot] = acts(level, position, way, stack)
        if slots[slot] != stack:
            level.game.log.add("throw", position=position, block=state, reason=f"1 {stack.name}")
    hoppers.notice(level, position)


def _dispense(level: Level, position: BlockPos, way: Face, stack: ItemStack) -> ItemStack | None:
    """Gives what is left in the slot."""
    world, front = level.world, position.step(way)
    there = world.block_at(front)
    is_free = world.spans(front) and world.has(front, Trait.AIR | Trait.REPLACEABLE)
    if stack.name in ("water_bucket", "lava_bucket", "powder_snow_bucket") and is_free:
        poured = stack.name.removesuffix("_bucket")
        level.set(front, world.default(poured) if poured == "powder_snow" else fluid_state(poured))
        return ItemStack("bucket")
    is_scoopable = there.name == "powder_snow" or there in (fluid_state("water"), fluid_state("lava"))
    if stack == ItemStack("bucket") and is_scoopable:
        level.set(front, AIR)
        return ItemStack(f"{there.name}_bucket")
    if stack.name.endswith("shulker_box") and is_free:
        opens = Face.UP if not world.has(front.step(Face.DOWN), Trait.AIR) else way
        level.set(front, world.default(stack.name).with_properties(facing=opens.label))
        world.slots(front)[: len(stack.contents)] = stack.contents
        world.containers[front].custom_name = stack.custom_name
        hoppers.notice(level, front)
        return None
    if stack.name == "tnt":
        level.add(LitTnt(level, front.floor_centre))
        return shrunk(stack)
    return stack if stack.name.endswith((*_KEPT, "shulker_box")) else _throw(level, position, way, stack)


def _throw(level: Level, position: BlockPos, way: Face, stack: ItemStack) -> ItemStack | None:
    x, y, z = way.vector
    start = position.centre.offset(x * 0.7, y * 0.7 - 0.125, z * 0.7)
    level.add(Drop(level, start, stack.with_count(1), Vec3(x * 0.25, 0.2, z * 0.25), delay=0))
    return shrunk(stack)
