"""A container as hoppers and comparators meet it: a double chest, the slots of one side, or a cart."""

from collections.abc import Sequence
from typing import NamedTuple

from hodman_features.practice.state.contents import FURNACES, Container, shrunk
from hodman_features.practice.state.furniture import carts_at
from hodman_features.practice.state.kinds import Kind, chest_partner, kind_of
from hodman_features.practice.state.level import Level
from hodman_features.practice.state.windows.furnace import FUEL, INPUT, OUTPUT, burn_ticks
from hodman_features.practice.state.world import World
from hodman_protocol.geometry import BlockPos, Face
from hodman_protocol.items import ItemStack

_BOTTLES = ("potion", "splash_potion", "lingering_potion", "glass_bottle")
_INGREDIENT, _POWDER = 3, 4
_BREWED = frozenset(
    {
        "nether_wart",
        "redstone",
        "glowstone_dust",
        "fermented_spider_eye",
        "gunpowder",
        "dragon_breath",
        "sugar",
    }
    | {"rabbit_foot", "glistering_melon_slice", "spider_eye", "pufferfish", "magma_cream", "golden_carrot"}
    | {"blaze_powder", "ghast_tear", "turtle_helmet", "phantom_membrane", "breeze_rod", "slime_block"}
    | {"stone", "cobweb"}
)


class Part(NamedTuple):
    cell: BlockPos
    name: str
    held: Container


def blocks_at(world: World, cell: BlockPos) -> list[Part]:
    if cell not in world.containers:
        return []
    state, cells = world.block_at(cell), [cell]
    side = chest_partner(state) if kind_of(state.name) is Kind.CHEST else None
    if side is not None and world.block_at(cell.step(side)).name == state.name:
        cells.insert(0 if state["type"] == "left" else 1, cell.step(side))
    return [Part(each, state.name, world.containers[each]) for each in cells]


def carts_in(level: Level, cell: BlockPos) -> list[Part]:
    return [Part(cell, cart.kind, cart.load) for cart in carts_at(level, cell) if cart.load.slots]


def parts_at(level: Level, cell: BlockPos) -> list[Part]:
    """For a hopper, which cannot get at a lectern's book."""
    return [part for part in blocks_at(level.world, cell) if part.name != "lectern"] or carts_in(level, cell)


def fullness(world: World, parts: Sequence[Part]) -> int:
    """What a comparator reads."""
    if parts[0].name == "crafter":
        return len(parts[0].held.disabled) + sum(map(bool, parts[0].held.slots))
    if parts[0].name == "lectern":
        book, page = parts[0].held.slots[0], parts[0].held.page
        return 0 if book is None else 1 + 14 * page // (len(book.pages) - 1) if len(book.pages) > 1 else 15
    slots = [stack for part in parts for stack in part.held.slots]
    share = sum(stack.count / world.stack_size(stack) for stack in filter(None, slots))
    return int(1 + 14 * share / len(slots)) if share else 0


def pass_one(
    world: World, givers: Sequence[Part], takers: Sequence[Part], way: Face
) -> tuple[Part, Part] | None:
    """Move the first item that has somewhere to go. Gives where from and where to."""
    for giver in givers:
        for slot in _outlets(giver):
            if (stack := giver.held.slots[slot]) and (taker := put_one(world, takers, stack, way.opposite)):
                giver.held.slots[slot] = shrunk(stack)
                return giver, taker
    return None


def put_one(world: World, takers: Sequence[Part], stack: ItemStack, side: Face) -> Part | None:
    """Into the first slot that has room, even if a later one holds its like."""
    limit = world.stack_size(stack)
    for taker in takers:
        for slot in _inlets(world, taker, stack, side):
            held = taker.held.slots[slot]
            if held is None or (held.count < limit and held.stacks_with(stack)):
                taker.held.slots[slot] = stack.with_count(1 + (held.count if held else 0))
                return taker
    return None


def _outlets(part: Part) -> Sequence[int]:
    if part.name in FURNACES:
        return [OUTPUT]
    return range(_INGREDIENT if part.name == "brewing_stand" else len(part.held.slots))


def _inlets(world: World, part: Part, stack: ItemStack, side: Face) -> Sequence[int]:
    slots = part.held.slots
    if part.name in FURNACES:
        return [INPUT] if side is Face.UP else [FUEL] * bool(burn_ticks(world.registry, stack))
    if part.name == "brewing_stand" and side is Face.UP:
        return [_INGREDIENT] * (stack.name in _BREWED)
    if part.name == "brewing_stand":
        free = [slot for slot in range(_INGREDIENT) if slots[slot] is None]
        return free if stack.name in _BOTTLES else [_POWDER] * (stack.name == "blaze_powder")
    if part.name.endswith("shulker_box") and stack.name.endswith("shulker_box"):
        return []
    return [slot for slot in range(len(slots)) if slot not in part.held.disabled]
