"""A door hinges on the side with more full blocks. For the other side, some of those come out for a while."""

from __future__ import annotations

from collections.abc import Container
from itertools import combinations

from hodman.foresight import Foresight
from hodman.placement import Plan, Solver
from hodman.world import Overlay, World
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.plan.borrowing import goes_back, may_come_out
from hodman_protocol.geometry import BlockPos, Face


def find_frame(
    state: BuildState, world: World, solver: Solver, cell: BlockPos, wanted: int, staying: Container[BlockPos]
) -> tuple[BlockPos, ...]:
    """The fewest of the job's own blocks that will do, or none."""
    door, sight = world.registry.state(wanted), Foresight(world)
    if "hinge" not in door.properties:
        return ()
    side = Face.named(door["facing"]).clockwise
    frame = [
        near
        for near in (cell.step(face).step(Face.UP, up) for up in (1, 0) for face in (side, side.opposite))
        if near not in staying
        and may_come_out(state, world, sight, near)
        and goes_back(state, near, world.state_id(*near))
    ]
    for out in (*combinations(frame, 1), *combinations(frame, 2)):
        if isinstance(solver.plan(Overlay(world, dict.fromkeys(out, 0)), cell, wanted), Plan):
            return out
    return ()
