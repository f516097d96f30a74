"""A rail turns towards a lone one beside it, unless a spare at one of its ends keeps it straight."""

from __future__ import annotations

from collections.abc import Container

from hodman.foresight import Foresight
from hodman.placement import Plan, Solver, ends_of
from hodman.world import Overlay, World
from hodman_features.builder.plan.supports import can_be_caught
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos


def find_guide_rail(
    world: World, solver: Solver, cell: BlockPos, wanted: int, barred: Container[BlockPos]
) -> tuple[BlockPos, BlockState] | None:
    """It is of the same kind, which the bot carries anyway."""
    rail, sight = world.registry.state(wanted), Foresight(world)
    for end in sorted(ends_of(rail["shape"])) if rail.name.endswith("rail") else ():
        guide = BlockState(rail.name, {"shape": "east_west" if end.axis == "x" else "north_south"})
        at, state_id = cell.step(end), world.registry.state_id(guide)
        if (
            at not in barred
            and not world.state_id(*at)
            and isinstance(solver.plan(world, at, state_id), Plan)
            and isinstance(solver.plan(Overlay(world, {at: state_id}), cell, wanted), Plan)
            and next(iter(sight.place({at: state_id})), None) is None
            and can_be_caught(at, sight.losses(at))
        ):
            return at, guide
    return None
