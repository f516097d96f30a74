"""What a piston moves and breaks."""

from __future__ import annotations

from hodman.foresight.effects import Fate
from hodman.foresight.ripple import AIR_ID, Ripple
from hodman.placement.families import names_like
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, BlockPos, Face
from hodman_protocol.registry import Trait

_MOST_MOVED = 12
# A sticky piston whose power is gone by then leaves its block behind.
_TRAVEL_TICKS = 2
_STICKY = ("slime_block", "honey_block")
_FIXED = names_like(
    "*obsidian *anvil respawn_anchor reinforced_deepslate piston_head moving_piston lodestone grindstone"
)
_BRITTLE = names_like(
    "*_door *_bed *_leaves *shulker_box *pumpkin jack_o_lantern melon cactus cobweb *cake *_plate moss_block "
    "dragon_egg decorated_pot bamboo *lantern bell *candle *amethyst_bud amethyst_cluster budding_amethyst"
)


def extend(ripple: Ripple, piston: BlockPos, front: Face) -> list[BlockPos]:
    """Gives the cells that blocks were moved to."""
    head = piston.step(front)
    load = _load(ripple, piston, head, front)
    if load is None:
        return []
    ripple.tell(Fate.FILLED, head, "piston_head", piston)
    arrived = _move(ripple, piston, *load, front)
    ripple.put(head, ripple.registry.state_id(BlockState("piston_head", {"facing": front.label})))
    ripple.change(piston, extended="true")
    ripple.began[piston] = ripple.tick
    return arrived


def retract(ripple: Ripple, piston: BlockPos, front: Face) -> list[BlockPos]:
    head, first = piston.step(front), piston.step(front, 2)
    ripple.change(piston, extended="false")
    if ripple.at(head).name != "piston_head":
        return []
    ripple.tell(Fate.PUSHED, head, "piston_head", piston)
    ripple.put(head, AIR_ID)
    lets_go = piston in ripple.began and ripple.tick - ripple.began.pop(piston) <= _TRAVEL_TICKS
    pulls = ripple.at(piston).name == "sticky_piston" and not lets_go and _can_be_dragged(ripple, first)
    load = _load(ripple, piston, first, front.opposite) if pulls else None
    return _move(ripple, piston, *load, front.opposite) if load else []


def _load(
    ripple: Ripple, piston: BlockPos, first: BlockPos, way: Face
) -> tuple[list[BlockPos], list[BlockPos]] | None:
    """The cells that move and those that break, or None if the piston is stuck."""
    moving: list[BlockPos] = []
    broken, waiting = [], [first]
    while waiting:
        cell = waiting.pop()
        state = ripple.at(cell)
        if state.is_air or cell in moving or cell in broken:
            continue
        if _is_brittle(ripple, cell):
            broken.append(cell)
            continue
        if cell == piston or _is_fixed(ripple, cell) or len(moving) == _MOST_MOVED:
            return None
        moving.append(cell)
        waiting.append(cell.step(way))
        for near in map(cell.step, FACES if state.name in _STICKY else ()):
            repels = ripple.at(near).name in _STICKY and ripple.at(near).name != state.name
            if near != piston and not repels and _can_be_dragged(ripple, near):
                waiting.append(near)
    return moving, broken


def _move(
    ripple: Ripple, piston: BlockPos, moving: list[BlockPos], broken: list[BlockPos], way: Face
) -> list[BlockPos]:
    for cell in broken:
        ripple.tell(Fate.POPPED, cell, ripple.at(cell).name, piston)
    after = dict.fromkeys(broken + moving, AIR_ID) | {
        cell.step(way): ripple.state_id(*cell) for cell in moving
    }
    for cell in moving:
        # Whether it is lit hangs on the order of updates within the tick, which is how a duper works.
        if ripple.at(cell).name == "tnt":
            ripple.tell(Fate.EXPLODED, cell, "tnt", piston)
        ripple.tell(Fate.PUSHED, cell, ripple.at(cell).name, piston)
        ripple.tell(Fate.FILLED, cell.step(way), ripple.at(cell).name, piston)
    for cell, state_id in after.items():
        ripple.put(cell, state_id)
    return [cell.step(way) for cell in moving]


def _can_be_dragged(ripple: Ripple, cell: BlockPos) -> bool:
    is_slippery = ripple.at(cell).name.endswith("glazed_terracotta")
    return not (ripple.at(cell).is_air or is_slippery or _is_brittle(ripple, cell) or _is_fixed(ripple, cell))


def _is_brittle(ripple: Ripple, cell: BlockPos) -> bool:
    name = ripple.at(cell).name
    if name.endswith(("rail", "carpet", "_trapdoor", "sea_lantern", "_rod")):
        return False
    return bool(_BRITTLE.match(name)) or not ripple.has(cell, Trait.SOLID)


def _is_fixed(ripple: Ripple, cell: BlockPos) -> bool:
    state = ripple.at(cell)
    return (
        ripple.registry.blocks[state.name].hardness < 0
        or ripple.has(cell, Trait.BLOCK_ENTITY)
        or state.get("extended") == "true"
        or bool(_FIXED.match(state.name))
    )
