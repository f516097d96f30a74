"""Which of an act's effects a job may have. Everything else is harm."""

from __future__ import annotations

from collections.abc import Container, Generator, Iterable, Mapping

from hodman.foresight import (
    Effect,
    Fate,
    Forecast,
    Foresight,
    Loss,
    fluid_in,
    fluid_of,
    lets_fluid_in,
    other_half,
)
from hodman.tasks import Purpose
from hodman.world import World, state_in
from hodman_features.builder.model.blueprint import AIR_ID
from hodman_features.builder.model.draining import is_watertight
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import Status
from hodman_features.builder.plan.dormancy import primed_by
from hodman_protocol.geometry import BlockPos, Face
from hodman_protocol.wording import with_article

_NEVER = (Fate.EXPLODED, Fate.KNOCKED_DOWN)
_MOVES = (Fate.FILLED, Fate.BURIED)


class Harm:
    """`staying` are the cells that were to be cleared and have been given up."""

    def __init__(
        self, state: BuildState, sight: Foresight, *, is_clearing: bool, staying: Container[BlockPos] = ()
    ) -> None:
        self.state, self.sight, self.view = state, sight, sight.view
        self.is_clearing = is_clearing
        self.is_undoing = state.purpose is Purpose.UNDO
        self._blueprint, self._staying = state.blueprint, staying

    def foresee_placing(self, cells: Mapping[BlockPos, int]) -> Forecast:
        scaffold = self.state.ledger.scaffold
        # Scaffolding comes down again, so it holds nothing in.
        is_held = scaffold and any(fluid_of(self.view.registry, state) for state in cells.values())
        sight = self.sight.after(dict.fromkeys(scaffold, AIR_ID)) if is_held else self.sight
        return sight.place(cells, primed=primed_by(self.state, cells))

    def of(self, forecast: Forecast, *, digging: bool, allowing: bool = True) -> Effect | None:
        """The first effect that the job may not have. `allowing` counts what an owner has allowed."""
        return self._first(forecast.act, forecast, digging=digging, allowing=allowing)

    def ponder(self, forecast: Forecast, *, digging: bool) -> Generator[None, None, None]:
        """Work it out in slices, as far as a verdict needs. A machine's pulse is followed to its end."""
        judged_at = 0
        for _ in forecast.work_out():
            if forecast.effort > 4 * judged_at and not self.state.has_moving_parts:
                judged_at = forecast.effort
                if self._first(forecast.act, forecast.so_far(), digging=digging, allowing=True):
                    return
            yield

    def _first(
        self, act: Mapping[BlockPos, int], effects: Iterable[Effect], *, digging: bool, allowing: bool
    ) -> Effect | None:
        allowed = self.state.options.allowed if allowing else frozenset()
        is_allowed = not allowed.isdisjoint(act)
        pours = not digging and any(fluid_of(self.view.registry, state) for state in act.values())
        arrived: set[BlockPos] = set()
        for effect in effects:
            fate, at, name, by, _ = effect
            is_flood = fate is Fate.FLOODED
            if fate in _NEVER or (is_flood and pours and self._awaits_a_block(at)):
                return effect
            if is_flood and digging and name == "lava" and not self._belongs(name, at):
                return effect
            # The question counted the source, and its runoff cannot stay without it.
            if fate is Fate.DRIED and any(map(self._is_a_source_to_go, act)):
                continue
            is_allowed = is_allowed or by in allowed
            if fate is Fate.UNFORESEEN and (not is_allowed or self.state.has_tnt):
                return effect
            if not (is_allowed or self._is_harmless(effect, arrived, digging=digging, pours=pours)):
                return effect
            if fate in _MOVES:
                arrived.add(at)
        return None

    def goes(self, cell: BlockPos) -> bool:
        """Whether clearing is still to break the block there."""
        return (
            self.is_clearing
            and self.state.survey.status_at(cell) in (Status.WRONG, Status.EXTRA)
            and cell not in self._staying
            and self.state.guard.why_not_cleared(self.view, cell) is None
        )

    def is_ours(self, cell: BlockPos) -> bool:
        """Whether the job put the block there. An undo's are those that it takes away or has put back."""
        if self.is_undoing and self.state.survey.status_at(cell) != Status.RIGHT:
            return self.goes(cell)
        return self.state.guard.is_own(self.view, cell)

    def _is_harmless(self, effect: Effect, arrived: set[BlockPos], *, digging: bool, pours: bool) -> bool:
        fate, at, name, _, _ = effect
        is_inside = self.state.site.encloses(at)
        match fate:
            case Fate.PULSED | Fate.MELTED:
                return True
            case Fate.FLOODED if digging:
                return self._may_fill_with_water(at, effect.by) or self._belongs(name, at)
            case Fate.FLOODED:
                return is_inside and (pours or name == "water" or self._belongs(name, at))
            case Fate.DRIED:
                return is_inside or self.is_undoing
            case Fate.FILLED | Fate.BURIED | Fate.KINDLED:
                return is_inside
            # Leaves and the like that the schematic has waterlogged are dry only for a while.
            case Fate.BURNT:
                wanted = self._blueprint.wanted(at)
                return wanted is not None and self._blueprint.book.dry(wanted) not in (wanted, AIR_ID)
            case Fate.PUSHED | Fate.POWERED | Fate.POPPED if self._was_pushed_there(at, effect):
                return True
            # The question before clearing counts them.
            case Fate.DECAYED if self.is_clearing:
                return True
            case Fate.SPOILT if self.thaws_a_lake(effect):
                return True
            case Fate.POWERED | Fate.BENT if self.state.survey.status_at(at) in _AS_DESIGNED:
                return True
            # The job's own blocks may go with a dig or a piston, and are then placed again.
            case Fate.POPPED | Fate.SPOILT if not (digging or arrived) and self.is_ours(at):
                return self._is_plant(at) or name in ("farmland", "dirt_path")
        return at in arrived or self.may_lose(at)

    def thaws_a_lake(self, effect: Effect) -> bool:
        """A lamp on a frozen lake melts a hole in it. The question before clearing counts that too."""
        is_thaw = effect.fate is Fate.SPOILT and effect.name == "ice" and not self.is_undoing
        return (
            is_thaw
            and self.state.options.obstacles.clears
            and not self._blueprint.wants_block(effect.at)
            and state_in(self.view, effect.at.step(Face.DOWN)).name == "water"
        )

    def may_lose(self, cell: BlockPos) -> bool:
        side = other_half(state_in(self.view, cell))
        if self.is_ours(cell) or (side is not None and self.is_ours(cell.step(side))):
            return True
        is_new = self.view.state_id(*cell) == AIR_ID and self.state.site.encloses(cell)
        return is_new or self._is_plant(cell) or self.goes(cell)

    def _is_a_source_to_go(self, cell: BlockPos) -> bool:
        fluid = fluid_in(self.view, cell)
        return fluid is not None and fluid.is_source and self.goes(cell)

    def _was_pushed_there(self, cell: BlockPos, effect: Effect) -> bool:
        """What a machine's pistons have moved about in the site while it was being built is the job's own."""
        is_moved = effect.fate is not Fate.POPPED or effect.name == "piston_head"
        return is_moved and not self.is_clearing and self.state.was_empty(cell)

    def _is_plant(self, cell: BlockPos) -> bool:
        """Grass or snow in a cell of the job, which any block is simply placed over."""
        is_free = self._blueprint.book.free[self.view.state_id(*cell)]
        return bool(is_free) and self._blueprint.wanted(cell) is not None and not fluid_in(self.view, cell)

    def _awaits_a_block(self, cell: BlockPos) -> bool:
        """Whether the schematic has a block there that is placed dry, whichever job is to place it."""
        site, book = self.state.site, self._blueprint.book
        if cell not in site.box:
            return False
        index = site.schematic.grid.item(site.cell_of(cell))
        wanted = self._blueprint.ids[index] if index < len(self._blueprint.ids) else None
        is_late = wanted is not None and book.dies_dry(wanted)
        return (
            bool(wanted) and not is_late and book.dry(wanted or 0) != AIR_ID and not self._wanted_fluid(cell)
        )

    def _may_fill_with_water(self, cell: BlockPos, inlet: BlockPos) -> bool:
        """Whether a block is coming there that water will not wash away, and a plug would be no better."""
        if not self.is_clearing:
            return self.state.site.encloses(cell)
        wanted = self._blueprint.wanted(cell)
        is_coming = wanted is not None and not lets_fluid_in(self.view.registry, wanted)
        # On a lake's bed a plug would bury what is to be dug under it. A stream would change its course.
        fluid = fluid_in(self.view, inlet)
        is_a_bed = inlet.y > cell.y and (not fluid or fluid.is_source or self.goes(cell.step(Face.DOWN)))
        return is_coming and (is_a_bed or not is_watertight(self._blueprint, cell))

    def _belongs(self, fluid: str, cell: BlockPos) -> bool:
        """Whether the schematic has it there, or a temporary block has taken its place."""
        return self._wanted_fluid(cell) == fluid or cell in self.state.ledger.scaffold

    def _wanted_fluid(self, cell: BlockPos) -> str | None:
        block = self.state.site.block_at(cell)
        return block.name if block and block.name in ("water", "lava") else None


_AS_DESIGNED = (Status.RIGHT, Status.ADJUSTABLE, Status.UNSETTLED, Status.MISSING)


def may_redo(state: BuildState, world: World, cell: BlockPos) -> bool:
    """Whether one of the job's own blocks can simply be dug, at no cost to anything but the build."""
    sight = Foresight(world)
    return Harm(state, sight, is_clearing=False).of(sight.dig(cell), digging=True) is None


def why_unsafe(cell: BlockPos, harm: Effect | Loss, *, digging: bool = True) -> Why:
    fate, name = (harm.fate, harm.name) if isinstance(harm, Effect) else (None, "")
    if fate is Fate.KNOCKED_DOWN:
        return Why(Reason.BLOCKED, f"by {with_article(name)}")
    if fate is Fate.EXPLODED:
        remedy = "Take the power or the flame away, and say: resume"
    elif digging and fate is Fate.FLOODED and name == "lava":
        remedy = "Drain that, or move the build"
    else:
        remedy = f"To permit that, say: allow {cell}"
    return Why(Reason.UNSAFE, f"{'digging there' if digging else 'it'} would {harm}. {remedy}")
