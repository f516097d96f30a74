"""Live coral dies within seconds unless there is water beside it."""

from __future__ import annotations

from hodman.foresight import Foresight
from hodman.world import BlockView, World, has_trait
from hodman_features.builder.model.problems import Why
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.plan.harm import Harm, why_unsafe
from hodman_protocol.geometry import FACES, BlockPos
from hodman_protocol.registry import Trait


def water_to_come(state: BuildState, view: BlockView, cell: BlockPos, wanted: int) -> list[BlockPos]:
    """For coral that would be dry there as things are: the cells beside it that are to have water."""
    book, around = state.blueprint.book, [cell.step(face) for face in FACES]
    if not book.dies_dry(wanted) or any(has_trait(view, near, Trait.WATER) for near in around):
        return []
    coming = {near: state.blueprint.wanted(near) or 0 for near in around if state.order.is_awaited(near)}
    return [near for near, each in coming.items() if book.dry(each) != each]


def must_wait(state: BuildState, view: BlockView, cell: BlockPos, wanted: int) -> bool:
    """For its water, unless that would run out through the coral's cell, or rests on the coral."""
    blueprint, book = state.blueprint, state.blueprint.book
    if not (wet := water_to_come(state, view, cell, wanted)):
        return False
    is_held = all(
        near.y > cell.y or blueprint.wants_block(near) or not book.free[view.state_id(*near)]
        for near in map(cell.step, FACES)
    )
    blocks = {near: book.dry(blueprint.wanted(near) or 0) for near in wet}
    return is_held and any(cell not in book.supports(near, dry) for near, dry in blocks.items())


def why_not_watered(state: BuildState, world: World, cell: BlockPos, wet: BlockPos) -> Why | None:
    """Why the water could not be poured straight after the coral."""
    harm = Harm(state, Foresight(world), is_clearing=False)
    forecast = harm.foresee_placing({each: state.blueprint.wanted(each) or 0 for each in (cell, wet)})
    effect = harm.of(forecast, digging=False)
    return None if effect is None else why_unsafe(wet, effect, digging=False)
