"""A curve that leads nowhere, as into a villager's cell, is laid against a spare rail at its loose end.

The rails that would pull it straight come out meanwhile. They go back while spares hold it, and the curves
beyond them.
"""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from hodman.foresight import Foresight
from hodman.placement import Plan, Solver, ends_of
from hodman.world import Overlay, World, state_in
from hodman_features.builder.model.blueprint import AIR_ID
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.plan.guide_rails import is_rail, is_rail_to_come
from hodman_features.builder.plan.supports import can_be_caught
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face

_MOST_LIFTS = 4


class CurveGuide(NamedTuple):
    # In the order of placing: each spare rail, after a block for it to lie on if it has none.
    props: dict[BlockPos, BlockState]
    lifts: list[BlockPos]


def find_curve_guide(
    state: BuildState,
    world: World,
    solver: Solver,
    cell: BlockPos,
    scaffold: BlockState | None,
    barred: Container[BlockPos],
) -> CurveGuide | None:
    """None until the rails round it are laid, as one that came later would straighten it again."""
    registry, wanted, sight = world.registry, state.blueprint.wanted(cell) or AIR_ID, Foresight(world)
    ends, beside = _ends_of_a_curve(registry.state(wanted)), list(map(cell.step, HORIZONTAL_FACES))
    props = _spares(world, cell, ends, scaffold)
    if not props or any(is_rail_to_come(state, near) for near in beside):
        return None
    lifts = [near for near in beside if is_rail(state_in(world, near)) and near not in map(cell.step, ends)]
    for other in (lifted.step(side) for lifted in lifts for side in HORIZONTAL_FACES):
        props |= _spares(world, other, _ends_of_a_curve(state_in(world, other)), scaffold)
    if not all(state.guard.is_own(world, each) and state.lifts[each] < _MOST_LIFTS for each in lifts):
        return None
    if any(each in barred or not can_be_caught(each, sight.losses(each)) for each in (*lifts, *props)):
        return None
    clicks = [(each, registry.state_id(block)) for each, block in props.items()]
    clicks += [*((each, AIR_ID) for each in lifts), (cell, wanted)]
    clicks += [(each, world.state_id(*each)) for each in lifts]
    changes: dict[BlockPos, int] = {}
    for each, state_id in clicks:
        has_effects = each in props and any(sight.after(changes).place({each: state_id}))
        if has_effects or (
            state_id and not isinstance(solver.plan(Overlay(world, changes), each, state_id), Plan)
        ):
            return None
        changes = changes | {each: state_id}
    return CurveGuide(props, lifts)


def _ends_of_a_curve(block: BlockState) -> list[Face]:
    ends = ends_of(block["shape"]) if block.name == "rail" else set()
    return sorted(ends) if len({end.axis for end in ends}) == 2 else []


def _spares(
    world: World, curve: BlockPos, ends: list[Face], scaffold: BlockState | None
) -> dict[BlockPos, BlockState]:
    spares = {}
    for end in (end for end in ends if not world.state_id(*curve.step(end))):
        if scaffold and not world.state_id(*(floor := curve.step(end).step(Face.DOWN))):
            spares[floor] = scaffold
        spares[curve.step(end)] = BlockState(
            "rail", {"shape": "east_west" if end.axis == "x" else "north_south"}
        )
    return spares
