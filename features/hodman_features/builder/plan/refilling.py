"""What an undo puts back in survival, where digging gave dirt for grass and nothing at all for glass."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Mapping
from typing import NamedTuple

from hodman.foresight import fluid_of, is_ice
from hodman.world import BlockView
from hodman_features.schematics import cost
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos
from hodman_protocol.registry import Registry, Trait
from hodman_protocol.wording import list_items

# The last resort for ore, whose drop is no block, and for ground whose drop has run out.
_RUBBLE = ("cobblestone", "cobbled_deepslate", "netherrack", "dirt")
_WATER = BlockState("water", {"level": "0"})


class Refill(NamedTuple):
    blocks: dict[BlockPos, BlockState]
    # By the name of what was there: how many got something else, and how many stay empty.
    replaced: Counter[str]
    left_out: Counter[str]

    @property
    def notes(self) -> list[str]:
        return [
            *([f"I filled in with spoil for {list_items(self.replaced, 3)}."] if self.replaced else []),
            *([f"I could not put back {list_items(self.left_out, 3)}."] if self.left_out else []),
        ]


def plan_refill(
    registry: Registry,
    firsts: Mapping[BlockPos, BlockState],
    obtainable: Callable[[Counter[str]], Counter[str]],
    flooding: Container[BlockPos] = (),
) -> Refill:
    """`obtainable` says how much of a bill can be had. The very blocks go furthest up, where they show.

    Water comes back by itself into the cells of `flooding`.
    """
    sea = {cell: _WATER for cell, first in firsts.items() if first == _WATER and cell in flooding}
    firsts = {cell: first for cell, first in firsts.items() if cell not in sea}
    counts = Counter(firsts.values())
    choices = {state: _choices(registry, state) for state in counts}
    prices = {each: _price(registry, each) for options in choices.values() for each in options if each}
    bill: Counter[str] = Counter()
    for state, cells in counts.items():
        for each in filter(None, choices[state]):
            bill.update({item: count * cells for item, count in prices[each].items()})
    budget, refill = obtainable(bill), Refill({}, Counter(), Counter())
    waiting = sorted(firsts, key=lambda cell: -cell.y)
    for rank in range(max(map(len, choices.values()), default=0)):
        for cell in waiting:
            options = choices[firsts[cell]]
            if rank < len(options) and (block := options[rank]) and prices[block] <= budget:
                budget -= prices[block]
                refill.blocks[cell] = block
        waiting = [cell for cell in waiting if cell not in refill.blocks]
    for cell in waiting:
        refill.blocks[cell] = firsts[cell] if _is_worth_a_wait(registry, firsts[cell]) else AIR
    for cell, block in refill.blocks.items():
        if block.name != (name := firsts[cell].name):
            (refill.left_out if block.is_air else refill.replaced)[name] += 1
        if block.is_air and cell in flooding:
            sea[cell] = _WATER
    refill.blocks.update(sea)
    return refill


def open_to_water(view: BlockView, firsts: Mapping[BlockPos, BlockState]) -> set[BlockPos]:
    """The cells that held water or ice, and through others of their kind join water that is still there."""
    registry = view.registry

    def is_wet(state_id: int) -> bool:
        return (fluid := fluid_of(registry, state_id)) is not None and fluid[::2] == ("water", True)

    ids = {first: registry.state_id(first) for first in set(firsts.values()) if first.name in registry.blocks}
    were_wet = {first for first, each in ids.items() if is_wet(each) or is_ice(registry, each)}
    left = {cell for cell, first in firsts.items() if first in were_wet}
    found = [
        cell
        for cell in left
        if sum(
            near not in firsts and is_wet(view.state_id(*near)) for near in map(cell.step, HORIZONTAL_FACES)
        )
        >= 2
    ]
    left.difference_update(found)
    for cell in found:
        joined = left.intersection(map(cell.step, FACES))
        left -= joined
        found += joined
    return set(found)


def _choices(registry: Registry, state: BlockState) -> list[BlockState | None]:
    """Best first. With gaps, so that no cell takes as its last resort what another is owed."""
    if (block := registry.blocks.get(state.name)) is None:
        return [state]
    dry = state.with_properties(waterlogged="false") if state.get("waterlogged") == "true" else None
    drops = (registry.items[item].block or "" for item in block.drops if item != block.item)
    dug = next((registry.blocks[name].default for name in drops if _is_cube(registry, name)), None)
    is_ground = state.name.endswith("_ore") or (dug is not None and dug.name in _RUBBLE)
    return [state, dry, dug, *(registry.blocks[name].default for name in _RUBBLE if is_ground)]


def _price(registry: Registry, state: BlockState) -> Counter[str]:
    """The log names whichever half of a door or a tall plant was clicked."""
    if state.get("half") == "upper":
        state = state.with_properties(half="lower")
    return Counter(cost(state, registry))


def _is_worth_a_wait(registry: Registry, state: BlockState) -> bool:
    """A whole block that the bot dug up as itself, and that has been taken from the chests since."""
    block = registry.blocks[state.name]
    return _is_cube(registry, state.name) and block.item in block.drops


def _is_cube(registry: Registry, name: str) -> bool:
    block = registry.blocks.get(name)
    return block is not None and bool(
        registry.traits.item(registry.state_id(block.default)) & Trait.FULL_CUBE
    )
