"""How a walker gives a rail a shape that its neighbours would not.

A rail keeps a curve or a slope that leads nowhere until another joins it. So it is laid against spares at
its loose ends, and the rails that would pull it out of shape come out meanwhile. The search tries the plain
way, and adds a spare or a lift for each rail that would end up wrong.
"""

from __future__ import annotations

import heapq
from collections.abc import Container, Generator, Iterator
from functools import cache
from typing import NamedTuple

from hodman.foresight import Fate, Foresight
from hodman.placement import (
    STRAIGHT,
    Plan,
    Scene,
    Solver,
    bent_by,
    ends_of,
    is_rail,
    rails_beside,
    shapes_as_laid,
)
from hodman.world import Overlay, World, state_in
from hodman_features.builder.model.blueprint import AIR_ID
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.plan.borrowing import goes_back, has_lifts_left, may_come_out
from hodman_features.builder.plan.rail_order import has_its_shape, is_yet_to_rise, loose_ends
from hodman_features.builder.plan.supports import can_be_caught
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Face

_MOST_TRIALS = 120
# In lifts or spares: what each rail that ends up wrong is likely to take.
_A_FAULT = 1.5


class Guides(NamedTuple):
    # Other blocks of the job's that are where a spare has to lie.
    gaps: list[BlockPos]
    # In the order of placing: each spare rail, after a block for it to lie on if it has none.
    props: dict[BlockPos, BlockState]
    # The rails that come out first, and go back in this order after the new one.
    lifts: list[BlockPos]


class _Trial(NamedTuple):
    lifts: tuple[BlockPos, ...] = ()
    spares: tuple[tuple[BlockPos, Face], ...] = ()


class GuideFinder:
    """Valid while the world stays as it is. Nothing is placed or dug in a `barred` cell."""

    def __init__(
        self,
        state: BuildState,
        world: World,
        solver: Solver,
        scaffold: BlockState | None,
        barred: Container[BlockPos],
    ) -> None:
        self._state, self._world, self._solver, self._barred = state, world, solver, barred
        self._registry, self._scaffold, self._sight = world.registry, scaffold, Foresight(world)
        self._can_lift, self._takes_a_spare = cache(self._may_lift), cache(self._has_room_for_a_spare)

    def find(self, cell: BlockPos, kind: str) -> Generator[None, None, Guides | None]:
        """`kind` is that of the spares."""
        waiting, seen = [(0.0, _Trial())], {_Trial()}
        for _ in range(_MOST_TRIALS):
            if not waiting:
                break
            trial = heapq.heappop(waiting)[1]
            guides, clicks, faults = self._rehearse(cell, trial, kind)
            if not faults and self._are_harmless(clicks, guides):
                return guides
            for better in self._mends(cell, trial, faults):
                if better not in seen:
                    seen.add(better)
                    effort = len(better.lifts) + len(better.spares) + _A_FAULT * len(faults)
                    heapq.heappush(waiting, (effort, better))
            yield
        return None

    def _rehearse(
        self, cell: BlockPos, trial: _Trial, kind: str
    ) -> tuple[Guides, list[dict[BlockPos, int]], list[BlockPos]]:
        """With what each click changes, and the rails that end up wrong."""
        world, registry = self._world, self._registry
        guides = Guides([at for at, _ in trial.spares if world.state_id(*at)], {}, list(trial.lifts))
        clicks = [{each: AIR_ID} for each in (*guides.gaps, *guides.lifts)]
        changes = {at: AIR_ID for click in clicks for at in click}
        view = Overlay(world, changes)

        def click(at: BlockPos, block: BlockState) -> None:
            bent = bent_by(block, Scene(view, at)) if is_rail(block) else {}
            clicks.append({each: registry.state_id(new) for each, new in {at: block, **bent}.items()})
            changes.update(clicks[-1])

        def as_laid(at: BlockPos, name: str, wanted: str) -> BlockState:
            shapes = shapes_as_laid(name, Scene(view, at))
            shape = max(
                shapes,
                key=lambda each: (each == wanted, ends_of(each) & ends_of(wanted) != set()),
            )
            return BlockState(name, {"shape": shape})

        for at, end in trial.spares:
            if self._scaffold and not view.state_id(*(floor := at.step(Face.DOWN))):
                guides.props[floor] = self._scaffold
                click(floor, self._scaffold)
            guides.props[at] = as_laid(at, kind, STRAIGHT[end.axis])
            click(at, guides.props[at])
        laid = (cell, *trial.lifts)
        for at in laid:
            wanted = self._state.blueprint.block_at(at)
            click(at, as_laid(at, wanted.name, wanted["shape"]))
        counted = (at for at in changes if at in laid or (at not in guides.props and self._is_to_keep(at)))
        return guides, clicks, [at for at in counted if not self._is_right(at, state_in(view, at), laid)]

    def _is_to_keep(self, cell: BlockPos) -> bool:
        """One of the job's that is wrong already has its own turn to come."""
        is_own = self._state.guard.is_own(self._world, cell)
        return not is_own or has_its_shape(self._state, cell, state_in(self._world, cell))

    def _is_right(self, cell: BlockPos, rail: BlockState, laid: Container[BlockPos]) -> bool:
        if cell in laid:
            return has_its_shape(self._state, cell, rail) or is_yet_to_rise(self._state, cell, rail)
        return rail["shape"] == state_in(self._world, cell)["shape"]

    def _mends(self, cell: BlockPos, trial: _Trial, faults: list[BlockPos]) -> Iterator[_Trial]:
        for fault in faults:
            for spare in loose_ends(self._state, fault).items():
                if spare[0] not in dict(trial.spares) and self._takes_a_spare(spare[0]):
                    yield trial._replace(spares=(*trial.spares, spare))
            for near in (fault, *rails_beside(Scene(self._world, fault))):
                if near != cell and near not in trial.lifts and self._can_lift(near):
                    yield trial._replace(lifts=(*trial.lifts, near))

    def _may_lift(self, cell: BlockPos) -> bool:
        state, rail = self._state, state_in(self._world, cell)
        return (
            cell not in self._barred
            and (state.site.block_at(cell) or rail).name == rail.name
            and has_lifts_left(state, cell)
            and state.guard.is_own(self._world, cell)
            and can_be_caught(cell, self._sight.losses(cell))
        )

    def _has_room_for_a_spare(self, cell: BlockPos) -> bool:
        state, world, sight = self._state, self._world, self._sight
        there, floor = world.state_id(*cell), cell.step(Face.DOWN)
        if there and not (may_come_out(state, world, sight, cell) and goes_back(state, cell, there)):
            return False
        needed = [cell] if world.state_id(*floor) else [cell, floor]
        return all(each not in self._barred and can_be_caught(each, sight.losses(each)) for each in needed)

    def _are_harmless(self, clicks: list[dict[BlockPos, int]], guides: Guides) -> bool:
        """Whether each can be made, and a spare does nothing but bend rails."""
        changes: dict[BlockPos, int] = {}
        for click in clicks:
            at, state_id = next(iter(click.items()))
            if state_id and not isinstance(
                self._solver.plan(Overlay(self._world, changes), at, state_id), Plan
            ):
                return False
            effects = (
                self._sight.after(changes).place({at: state_id}) if at in guides.props and state_id else ()
            )
            if any(each.fate is not Fate.BENT for each in effects):
                return False
            changes = changes | click
        return True
