"""Water and lava: where they run, what they wash away, and what they leave dry."""

from __future__ import annotations

import functools
from collections import deque
from typing import NamedTuple, TypeAlias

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
_SIDES = tuple(face.vector[::2] for face in HORIZONTAL_FACES)
_FACING, _DOWN = tuple(HORIZONTAL_FACES.index(face.opposite) for face in HORIZONTAL_FACES), len(_SIDES)
_Cell: TypeAlias = tuple[int, int, int]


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
        _fill(ripple, cell, fluid)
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
    sides, registry = _ways_on(ripple, cell, name), ripple.registry
    if fluid.is_source and name == "water":
        for near in map(cell.step, HORIZONTAL_FACES):
            if _can_be_waterlogged(registry, ripple.state_id(*near)) and _is_between_sources(ripple, near):
                ripple.tell(Fate.FLOODED, near, name, cell)
                ripple.change(near, waterlogged="true")
    if dry := [near for near in sides if fluid_of(registry, ripple.state_id(*near)) is None]:
        sight = 4 if _loss(ripple, name) == 1 else 2
        slopes = {near: _steps_to_a_drop(ripple, near, name, sight) for near in sides}
        for way in dry:
            if slopes[way] == min(slopes.values()):
                _run_into(ripple, BlockPos(*way), cell, name)


@functools.cache
def _can_be_waterlogged(registry: Registry, state_id: int) -> bool:
    return state_id < registry.state_count and registry.state(state_id).get("waterlogged") == "false"


def _is_between_sources(ripple: Ripple, cell: BlockPos) -> bool:
    """On sides that the block in the cell leaves open."""
    registry, inlets = ripple.registry, 0
    for side, is_shut in enumerate(_vessel(registry, ripple.state_id(*cell)).shut[:_DOWN]):
        fluid, _, shut = _vessel(registry, ripple.state_id(*cell.step(HORIZONTAL_FACES[side])))
        inlets += fluid == Fluid("water", _FULL, True) and not (is_shut or shut[_FACING[side]])
    return inlets >= 2 and _fed(ripple, cell, "water") == Fluid("water", _FULL, True)


def _run_into(ripple: Ripple, cell: BlockPos, inlet: BlockPos, name: str) -> None:
    fluid = _fed(ripple, cell, name)
    if fluid is None or cell.y < ripple.min_y:
        return
    ripple.tell(Fate.FLOODED, cell, name, inlet)
    if not (there := ripple.at(cell)).is_air:
        ripple.tell(Fate.POPPED, cell, there.name, inlet)
    _fill(ripple, cell, fluid)
    if name == "lava":
        fire.kindle(ripple, cell)


def _fill(ripple: Ripple, cell: BlockPos, fluid: Fluid | None) -> None:
    if (state_id := _state_of(ripple.registry, fluid)) != ripple.state_id(*cell):
        ripple.last_flow = ripple.tick
        ripple.put(cell, state_id, keeps_notes=not (fluid and fluid.is_source))


def _fed(ripple: Ripple, cell: BlockPos, name: str) -> Fluid | None:
    """What the neighbours keep up in a cell."""
    registry, (x, y, z), amount, sources = ripple.registry, cell, 0, 0
    for side, (dx, dz) in enumerate(_SIDES):
        fluid, _, shut = _vessel(registry, ripple.state_id(x + dx, y, z + dz))
        if fluid and fluid.name == name and not shut[_FACING[side]]:
            amount, sources = max(amount, fluid.amount), sources + fluid.is_source
    if name == "water" and sources >= 2:
        below = cell.step(Face.DOWN)
        if ripple.has(below, Trait.SOLID) or fluid_in(ripple, below) == Fluid(name, _FULL, True):
            return Fluid(name, _FULL, True)
    fluid, _, shut = _vessel(registry, ripple.state_id(x, y + 1, z))
    if fluid and fluid.name == name and not shut[_DOWN]:
        return Fluid(name, _FULL, False, True)
    amount -= _loss(ripple, name)
    return Fluid(name, amount, False) if amount > 0 else None


class _Vessel(NamedTuple):
    fluid: Fluid | None
    lets_in: bool
    # For each of the four sides and then the bottom. A closed side of a waterlogged block lets no water out.
    shut: tuple[bool, ...]


@functools.cache
def _vessel(registry: Registry, state_id: int) -> _Vessel:
    """Worked out once, as a flood asks about its cells many thousand times."""
    is_cube = state_id >= registry.state_count or bool(registry.traits.item(state_id) & Trait.FULL_CUBE)
    shut = tuple(is_cube or registry.is_sturdy(state_id, face) for face in (*HORIZONTAL_FACES, Face.DOWN))
    return _Vessel(fluid_of(registry, state_id), lets_fluid_in(registry, state_id), shut)


def _ways_on(ripple: Ripple, cell: _Cell, name: str) -> list[_Cell]:
    """The cells beside it that the fluid could pass into."""
    registry, (x, y, z), ways = ripple.registry, cell, []
    shut = _vessel(registry, ripple.state_id(x, y, z)).shut
    for side, (dx, dz) in enumerate(_SIDES):
        fluid, lets_in, _ = _vessel(registry, ripple.state_id(x + dx, y, z + dz))
        if lets_in and not shut[side] and not (fluid and fluid.is_source and fluid.name == name):
            ways.append((x + dx, y, z + dz))
    return ways


def _is_hole(ripple: Ripple, cell: _Cell) -> bool:
    registry, (x, y, z) = ripple.registry, cell
    is_open = _vessel(registry, ripple.state_id(x, y - 1, z)).lets_in
    return is_open and not _vessel(registry, ripple.state_id(x, y, z)).shut[_DOWN]


def _steps_to_a_drop(ripple: Ripple, cell: _Cell, name: str, sight: int) -> int:
    notes = ripple.notes
    steps: int | None = notes.get((cell, name, sight))
    if steps is None:
        if (cell, name) not in notes:
            notes[cell, name] = None if _is_hole(ripple, cell) else _ways_on(ripple, cell, name)
        onward = notes[cell, name]
        steps = 0 if onward is None else _FAR
        for near in onward if onward and sight else ():
            steps = min(steps, _steps_to_a_drop(ripple, near, name, sight - 1) + 1)
        notes[cell, name, sight] = steps
    return steps


def _count_sources(ripple: Ripple, cell: BlockPos, name: str) -> int:
    return sum(fluid_in(ripple, cell.step(face)) == Fluid(name, _FULL, True) for face in HORIZONTAL_FACES)


def _loss(ripple: Ripple, name: str) -> int:
    return 1 if name == "water" or ripple.is_hot else 2


@functools.cache
def _state_of(registry: Registry, fluid: Fluid | None) -> int:
    if fluid is None:
        return AIR_ID
    level = _FULL if fluid.is_falling else _FULL - fluid.amount
    return registry.state_id(BlockState(fluid.name, {"level": str(level)}))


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
