"""Water and lava: where they run, what they wash away, and what they leave dry."""

from __future__ import annotations

import functools
from collections import deque
from typing import NamedTuple

from hodman.foresight import fire
from hodman.foresight.effects import Fate
from hodman.foresight.ripple import AIR_ID, Ripple, Rule
from hodman.placement.families import names_like
from hodman.world import BlockView
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.registry import Registry, Trait

_FULL = 8
_FAR = 99
_SPONGE_STEPS, _SPONGE_CELLS = 6, 64
_HOLDS_BACK = names_like("*_door *_sign ladder sugar_cane bubble_column *_portal end_gateway structure_void")
_OPEN_FLUIDS = ("water", "lava")


class Fluid(NamedTuple):
    name: str
    # From 1 to 8.
    amount: int
    is_source: bool
    is_falling: bool = False


@functools.cache
def fluid_of(registry: Registry, state_id: int) -> Fluid | None:
    if state_id >= registry.state_count or not registry.traits.item(state_id) & (Trait.WATER | Trait.LAVA):
        return None
    state = registry.state(state_id)
    if state.name not in _OPEN_FLUIDS:
        return Fluid("water", _FULL, True)
    level = int(state["level"])
    return Fluid(state.name, _FULL - level if level < _FULL else _FULL, level == 0, level >= _FULL)


def fluid_in(view: BlockView, cell: BlockPos) -> Fluid | None:
    return fluid_of(view.registry, view.state_id(*cell))


@functools.cache
def lets_fluid_in(registry: Registry, state_id: int) -> bool:
    """Air, a fluid, or a block that running fluid washes away."""
    if state_id >= registry.state_count:
        return False
    state, traits = registry.state(state_id), registry.traits.item(state_id)
    if state.name in _OPEN_FLUIDS or state.name in ("cobweb", "bamboo_sapling"):
        return True
    if "waterlogged" in state.properties or traits & Trait.WATER or _HOLDS_BACK.match(state.name):
        return False
    return not traits & Trait.SOLID


def is_water_plant(name: str) -> bool:
    return name in ("kelp", "kelp_plant", "seagrass", "tall_seagrass")


def rules_for(registry: Registry, state_id: int, *, is_hot: bool) -> list[Rule]:
    if registry.block_of(state_id).name == "sponge":
        return [Rule(_soak)]
    fluid = fluid_of(registry, state_id)
    if fluid is None:
        return []
    return [Rule(_flow, 5)] if fluid.name == "water" else [Rule(_quench), Rule(_flow, 10 if is_hot else 30)]


def sources_of(view: BlockView, cell: BlockPos, most: int = 256) -> list[BlockPos]:
    """The sources that feed the fluid in a cell, the nearest first."""
    found, seen, waiting = [], {cell}, deque([cell])
    while waiting and len(seen) < most:
        fluid = fluid_in(view, here := waiting.popleft())
        if fluid is not None and fluid.is_source:
            found.append(here)
        elif fluid is not None:
            for face in (Face.UP, *HORIZONTAL_FACES):
                other = fluid_in(view, near := here.step(face))
                is_upstream = other and (face is Face.UP or other.amount > fluid.amount)
                if is_upstream and near not in seen:
                    seen.add(near)
                    waiting.append(near)
    return found


def _flow(ripple: Ripple, cell: BlockPos) -> None:
    fluid = fluid_in(ripple, cell)
    if fluid is not None and not fluid.is_source:
        name, fluid = fluid.name, _fed(ripple, cell, fluid.name)
        if fluid is None:
            ripple.tell(Fate.DRIED, cell, name)
        ripple.put(cell, _state_of(ripple, fluid), is_flow=not (fluid and fluid.is_source))
    if fluid is not None:
        _spread(ripple, cell, fluid)


def _spread(ripple: Ripple, cell: BlockPos, fluid: Fluid) -> None:
    name, below = fluid.name, cell.step(Face.DOWN)
    if _is_hole(ripple, cell):
        under = fluid_in(ripple, below)
        if under is None:
            _run_into(ripple, below, cell, name)
        elif under.name != name and name == "lava":
            ripple.tell(Fate.SPOILT, below, under.name, cell)
            ripple.put(below, ripple.id_of("stone"))
        if not fluid.is_source or (under is None and _count_sources(ripple, cell, name) < 3):
            return
    if fluid.amount <= _loss(ripple, name):
        return
    sides = [cell.step(face) for face in HORIZONTAL_FACES if _passes(ripple, cell, face, name)]
    if any(fluid_in(ripple, near) is None for near in sides):
        sight = 4 if _loss(ripple, name) == 1 else 2
        slopes = [_steps_to_a_drop(ripple, near, name, sight) for near in sides]
        for near, slope in zip(sides, slopes, strict=True):
            if slope == min(slopes) and fluid_in(ripple, near) is None:
                _run_into(ripple, near, cell, name)


def _run_into(ripple: Ripple, cell: BlockPos, inlet: BlockPos, name: str) -> None:
    fluid = _fed(ripple, cell, name)
    if fluid is None or cell.y < ripple.min_y:
        return
    ripple.tell(Fate.FLOODED, cell, name, inlet)
    if not (there := ripple.at(cell)).is_air:
        ripple.tell(Fate.POPPED, cell, there.name, inlet)
    ripple.put(cell, _state_of(ripple, fluid), is_flow=not fluid.is_source)
    if name == "lava":
        fire.kindle(ripple, cell)


def _fed(ripple: Ripple, cell: BlockPos, name: str) -> Fluid | None:
    """What the neighbours keep up in a cell."""
    beside = [fluid for face in HORIZONTAL_FACES if (fluid := _comes_from(ripple, cell, face, name))]
    if name == "water" and sum(fluid.is_source for fluid in beside) >= 2:
        below = cell.step(Face.DOWN)
        if ripple.has(below, Trait.SOLID) or fluid_in(ripple, below) == Fluid(name, _FULL, True):
            return Fluid(name, _FULL, True)
    if _comes_from(ripple, cell, Face.UP, name):
        return Fluid(name, _FULL, False, True)
    amount = max((fluid.amount for fluid in beside), default=0) - _loss(ripple, name)
    return Fluid(name, amount, False) if amount > 0 else None


def _comes_from(ripple: Ripple, cell: BlockPos, face: Face, name: str) -> Fluid | None:
    near = cell.step(face)
    fluid = fluid_in(ripple, near)
    return fluid if fluid and fluid.name == name and not _is_shut(ripple, near, face.opposite) else None


def _is_shut(ripple: Ripple, cell: BlockPos, face: Face) -> bool:
    """The closed side of a waterlogged block lets none of its water out."""
    state_id = ripple.state_id(*cell)
    return ripple.registry.is_sturdy(state_id, face) or ripple.has(cell, Trait.FULL_CUBE)


def _passes(ripple: Ripple, cell: BlockPos, face: Face, name: str) -> bool:
    state_id = ripple.state_id(*cell.step(face))
    if not lets_fluid_in(ripple.registry, state_id) or _is_shut(ripple, cell, face):
        return False
    return fluid_of(ripple.registry, state_id) != Fluid(name, _FULL, True)


def _is_hole(ripple: Ripple, cell: BlockPos) -> bool:
    below = ripple.state_id(cell.x, cell.y - 1, cell.z)
    return lets_fluid_in(ripple.registry, below) and not _is_shut(ripple, cell, Face.DOWN)


def _steps_to_a_drop(ripple: Ripple, cell: BlockPos, name: str, sight: int) -> int:
    steps = ripple.notes.get((cell, name, sight))
    if steps is None:
        if _is_hole(ripple, cell):
            steps = 0
        else:
            onward = (
                cell.step(face) for face in HORIZONTAL_FACES if sight and _passes(ripple, cell, face, name)
            )
            steps = min(
                (_steps_to_a_drop(ripple, near, name, sight - 1) + 1 for near in onward), default=_FAR
            )
        steps = ripple.notes[cell, name, sight] = min(steps, _FAR)
    return steps


def _count_sources(ripple: Ripple, cell: BlockPos, name: str) -> int:
    return sum(fluid_in(ripple, cell.step(face)) == Fluid(name, _FULL, True) for face in HORIZONTAL_FACES)


def _loss(ripple: Ripple, name: str) -> int:
    return 1 if name == "water" or ripple.is_hot else 2


def _state_of(ripple: Ripple, fluid: Fluid | None) -> int:
    if fluid is None:
        return AIR_ID
    level = _FULL if fluid.is_falling else _FULL - fluid.amount
    return ripple.registry.state_id(BlockState(fluid.name, {"level": str(level)}))


def _quench(ripple: Ripple, cell: BlockPos) -> None:
    for near in map(cell.step, (Face.UP, *HORIZONTAL_FACES)):
        if ripple.has(near, Trait.WATER):
            ripple.tell(Fate.SPOILT, cell, "lava", near)
            ripple.put(cell, ripple.id_of("obsidian" if ripple.at(cell)["level"] == "0" else "cobblestone"))
            return


def _soak(ripple: Ripple, sponge: BlockPos) -> None:
    steps, waiting = {sponge: 0}, deque([sponge])
    while waiting and len(steps) <= _SPONGE_CELLS:
        here = waiting.popleft()
        for near in map(here.step, FACES if steps[here] < _SPONGE_STEPS else ()):
            if near not in steps and ripple.has(near, Trait.WATER):
                steps[near] = steps[here] + 1
                waiting.append(near)
    for cell in list(steps)[1:]:
        ripple.tell(Fate.DRIED, cell, "water", sponge)
        if "waterlogged" in ripple.at(cell).properties:
            ripple.change(cell, waterlogged="false")
        else:
            ripple.put(cell, AIR_ID)
    if len(steps) > 1:
        ripple.put(sponge, ripple.id_of("wet_sponge"))
