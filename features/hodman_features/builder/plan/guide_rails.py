"""Spare rails that give another its shape.

A rail turns towards a lone one beside it, unless a spare at one of its ends keeps it straight. A slope rises
only towards a rail, so one that leads nowhere needs a spare at its top.
"""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from hodman.foresight import Foresight
from hodman.placement import Hindrance, Plan, Solver, ends_of
from hodman.world import Overlay, World
from hodman_features.builder.model.blueprint import AIR_ID
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.plan.borrowing import goes_back, may_come_out
from hodman_features.builder.plan.safe_way import First
from hodman_features.builder.plan.supports import can_be_caught
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos, Face


class GuideRail(NamedTuple):
    at: BlockPos
    block: BlockState
    # Whether a block of the job's has to come out of that cell meanwhile.
    is_taken: bool


def way_to_slope(state: BuildState, plan: Plan, failed: Container[BlockPos]) -> First | Hindrance | None:
    """A slope that leads nowhere goes after the rail at its foot, which would flatten it again."""
    cell, is_a_rail = plan.position, is_rail(state.blueprint.registry.state(plan.expected))
    if not is_a_rail or (rise := _loose_rise(state, cell)) is None or cell in state.stamped:
        return None
    for foot in (level := cell.step(rise.opposite), level.step(Face.DOWN)):
        if is_rail_to_come(state, foot) and foot not in failed and _loose_rise(state, foot) is None:
            return First(foot)
    return None if _is_a_slope(state, plan) else Hindrance.NEIGHBOURS


def find_guide_rail(
    state: BuildState, world: World, solver: Solver, cell: BlockPos, barred: Container[BlockPos]
) -> GuideRail | None:
    """It is of the same kind, which the bot carries anyway."""
    registry, rail, sight = world.registry, state.blueprint.block_at(cell), Foresight(world)
    if not is_rail(rail):
        return None
    rise = _loose_rise(state, cell)
    for end in [rise] if rise else sorted(ends_of(rail["shape"])):
        guide = BlockState(rail.name, {"shape": "east_west" if end.axis == "x" else "north_south"})
        at, spare = cell.step(end).step(Face.UP, int(rise is not None)), registry.state_id(guide)
        there, emptied = world.state_id(*at), {at: AIR_ID}
        if at in barred or (
            there and not (rise and may_come_out(state, world, sight, at) and goes_back(state, at, there))
        ):
            continue
        guided = solver.plan(Overlay(world, {at: spare}), cell, registry.state_id(rail))
        if (
            isinstance(solver.plan(Overlay(world, emptied), at, spare), Plan)
            and isinstance(guided, Plan)
            and (rise is None or _is_a_slope(state, guided))
            and next(iter(sight.after(emptied).place({at: spare})), None) is None
            and can_be_caught(at, sight.losses(at))
        ):
            return GuideRail(at, guide, bool(there))
    return None


def is_rail(block: BlockState) -> bool:
    return block.name.endswith("rail")


def is_rail_to_come(state: BuildState, cell: BlockPos) -> bool:
    is_awaited = state.order.is_awaited(cell) and cell not in state.order.parked
    return is_awaited and is_rail(state.site.block_at(cell) or AIR)


def _loose_rise(state: BuildState, cell: BlockPos) -> Face | None:
    """The side towards which the file has the rail rise, if it has no rail up there."""
    block = state.blueprint.block_at(cell)
    if not (is_rail(block) and block["shape"].startswith("ascending_")):
        return None
    rise = Face.named(block["shape"].removeprefix("ascending_"))
    return None if is_rail(state.blueprint.block_at(cell.step(rise).step(Face.UP))) else rise


def _is_a_slope(state: BuildState, plan: Plan) -> bool:
    return state.blueprint.registry.state(plan.expected)["shape"].startswith("ascending_")
