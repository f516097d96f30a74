"""When a rail has to wait for another, and when no click alone gives it and its neighbours their shapes."""

from __future__ import annotations

from collections.abc import Container

from hodman.placement import Hindrance, Plan, Scene, bent_by, ends_of, is_rail
from hodman.world import World, state_in
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import Status
from hodman_features.builder.plan.safe_way import First
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face


def way_to_lay(
    state: BuildState, world: World, plan: Plan, failed: Container[BlockPos]
) -> First | Hindrance | None:
    cell, rail = plan.position, world.registry.state(plan.expected)
    if not is_rail(rail) or is_rail(state_in(world, cell)) or cell in state.stamped:
        return None
    for foot in _feet_of_a_loose_slope(state, cell):
        # Laid later, it would flatten the slope again.
        if _is_to_come(state, foot) and foot not in failed and not _feet_of_a_loose_slope(state, foot):
            return First(foot)
    bent = bent_by(rail, Scene(world, cell))
    spoilt = {at: new for at, new in bent.items() if has_its_shape(state, at, state_in(world, at))}
    is_for_good = any(
        not has_its_shape(state, at, new)
        and not any(near != cell and _is_to_come(state, near) for near in _cells_beside(at))
        for at, new in {cell: rail, **spoilt}.items()
    )
    return Hindrance.NEIGHBOURS if is_for_good else None


def has_its_shape(state: BuildState, cell: BlockPos, rail: BlockState) -> bool:
    wanted = state.blueprint.block_at(cell)
    return wanted.name == rail.name and wanted["shape"] == rail["shape"]


def is_yet_to_rise(state: BuildState, cell: BlockPos, rail: BlockState) -> bool:
    """Whether it lies flat under a rail that is to come, which will raise it into the file's slope."""
    wanted = state.blueprint.block_at(cell)["shape"]
    tops = (cell.step(end).step(Face.UP) for end in ends_of(rail["shape"]) if wanted == _slope_to(end))
    return any(_is_to_come(state, top) for top in tops)


def loose_ends(state: BuildState, cell: BlockPos) -> dict[BlockPos, Face]:
    """The cells that the file's rail leads to, where the file has none."""
    rail = state.blueprint.block_at(cell)
    shape = rail["shape"] if is_rail(rail) else None
    ends = {
        cell.step(end).step(Face.UP, int(shape == _slope_to(end))): end
        for end in (sorted(ends_of(shape)) if shape else ())
    }
    return {at: end for at, end in ends.items() if not is_rail(state.site.block_at(at) or AIR)}


def _slope_to(side: Face) -> str:
    return f"ascending_{side.label}"


def _feet_of_a_loose_slope(state: BuildState, cell: BlockPos) -> list[BlockPos]:
    feet = (cell.step(end.opposite) for at, end in loose_ends(state, cell).items() if at.y > cell.y)
    return [each for foot in feet for each in (foot, foot.step(Face.DOWN))]


def _cells_beside(cell: BlockPos) -> list[BlockPos]:
    return [cell.step(side).step(Face.UP, up) for side in HORIZONTAL_FACES for up in (0, 1, -1)]


def _is_to_come(state: BuildState, cell: BlockPos) -> bool:
    is_awaited = state.order.is_awaited(cell) and cell not in state.order.parked
    is_missing = is_awaited and state.survey.status_at(cell) == Status.MISSING
    return is_missing and is_rail(state.site.block_at(cell) or AIR)
