"""What a survey shows, put into words: before a job, during it and at its end."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field

import numpy as np

from hodman.placement import Hindrance
from hodman.world import BlockMap, BlockView, World
from hodman_features.builder.model.furnishing.chores import Furnished
from hodman_features.builder.model.furnishing.pieces import Portal
from hodman_features.builder.model.options import Obstacles
from hodman_features.builder.model.problems import Kind, Problem, Problems, Reason
from hodman_features.builder.model.report import explain_unsafe, name_problems
from hodman_features.builder.model.sifting import Mask, StateTest, gather, pieces, singles
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import LastSeen, Status
from hodman_features.builder.plan import faults
from hodman_features.builder.plan.clearing import plan_clearing
from hodman_features.builder.plan.effort import Effort, measure_effort
from hodman_features.builder.plan.groundwork import Groundwork
from hodman_features.builder.plan.materials import remaining_bill
from hodman_features.builder.plan.readiness import is_framed
from hodman_features.builder.plan.risks import find_risks
from hodman_features.schematics import OUTSIDE
from hodman_protocol.blocks import AIR
from hodman_protocol.geometry import BlockPos
from hodman_protocol.wording import counted, list_items


@dataclass(frozen=True, slots=True, kw_only=True)
class Check:
    """What a job would meet. For `in_the_way` and `spared`, `block` is what stands there now."""

    to_place: int
    correct: int
    # Blocks in cells where the schematic wants another.
    in_the_way: Problems
    # What clearing would break and what it would leave. Both are empty in the other modes.
    to_break: BlockMap
    spared: Problems
    # The blocks that would break, melt or decay with those, outside the job, by name.
    side_effects: Mapping[str, int]
    # Cells of the schematic that would do harm, and so are left unless an owner allows it.
    unsafe: Problems
    unsupported: Problems
    # Cells under which the owner's support block would go.
    supports: tuple[BlockPos, ...]
    # Left out, beyond the world's height, out of view, or made by no click in this game mode.
    impossible: Problems
    bill: Mapping[str, int]
    effort: Effort
    ground: Groundwork | None = None
    furnished: Furnished = field(default_factory=Furnished)
    # In survival, the named, filled and other items that the bot cannot make.
    special: Mapping[str, int] = field(default_factory=dict)
    # And those that it can, at an anvil or a loom.
    to_mark: Mapping[str, int] = field(default_factory=dict)

    @property
    def needs_consent(self) -> bool:
        return bool(self.to_break or self.side_effects)

    def summary(self) -> str:
        parts = [f"{self.to_place:,} to place, {self.correct:,} already right."]
        for title, problems in (
            ("In the way", self.in_the_way),
            ("Never broken", self.spared),
            ("Unsupported", self.unsupported),
            ("Unsafe to place", self.unsafe),
        ):
            if problems:
                parts.append(f"{title}: {_list_blocks(problems)} (first at {problems[0].at}).")
        if self.special:
            parts.append(f"I can't make these, so have them in the chests: {list_items(self.special, 4)}.")
        if self.to_mark:
            marked = list_items(self.to_mark, 4)
            parts.append(f"I need an anvil or a loom for these, unless they are in the chests: {marked}.")
        if self.supports:
            parts.append(f"Adds {counted(len(self.supports), 'support')}.")
        if self.impossible:
            parts.append(f"Cannot do: {_list_blocks(self.impossible)}: {name_problems(self.impossible)}.")
        return " ".join(parts) + self.furnished.foreseen() + explain_unsafe(self.unsafe or self.spared)


@dataclass(frozen=True, slots=True, kw_only=True)
class Verification:
    """For `missing` and `wrong`, `block` is what the schematic wants. For `extra` it is what stands there."""

    total: int
    correct: int
    missing: Problems
    wrong: Problems
    extra: Problems
    left_out: Problems
    furnished: Furnished = field(default_factory=Furnished)

    def summary(self) -> str:
        groups = {"Missing": self.missing, "Wrong": self.wrong, "Extra": self.extra}
        listed = (f" {title}: {_list_blocks(found)}." for title, found in groups.items() if found)
        left = f" Left out: {name_problems(self.left_out)}." if self.left_out else ""
        counts, to_do = self.furnished.counts(), self.furnished.to_do()
        return f"{self.correct:,}/{self.total:,} verified{counts}.{''.join(listed)}{left}{to_do}"


class Finished:
    """The world as it would be once the job is done, but for the cells marked `absent`."""

    def __init__(self, state: BuildState, view: BlockView, absent: Mask | None = None) -> None:
        self.registry = view.registry
        self._state, self._view, self._absent = state, view, absent

    def state_id(self, x: int, y: int, z: int) -> int:
        position = BlockPos(x, y, z)
        wanted = self._state.blueprint.wanted(position)
        if wanted and (self._absent is None or not self._absent[self._state.site.cell_of(position)]):
            return wanted
        return self._view.state_id(x, y, z)


def check(
    state: BuildState, world: World, *, creative: bool, by_command: bool = False
) -> Generator[None, None, Check]:
    site, blueprint, survey, book = state.site, state.blueprint, state.survey, state.blueprint.book
    view = LastSeen(survey, world)
    yield from state.mark_what_to_drain(world, by_command=by_command)
    in_the_way, to_break, spared, side_effects, cleared = yield from plan_clearing(
        state, world, by_hand=not creative, by_command=by_command
    )
    is_broken = to_break.grid != OUTSIDE
    absent = (survey.status == int(Status.WRONG)) & ~is_broken
    for cell in state.ledger.scaffold:
        if cell in site.box and state.guard.is_scaffold(view, cell):
            absent[site.cell_of(cell)] = False
    blocked, finished = int(absent.sum()), Finished(state, view, absent)
    unsupported, supports = [], []
    impossible = yield from faults.left_out(state)
    impossible.extend((yield from faults.unfinished(state, view, Status.UNSEEN, Status.BEYOND_HEIGHT)))

    impossible.extend(
        Problem(cell, site.block_at(cell) or AIR, Reason.NO_RULE, "its frame is not whole")
        for piece in state.furnishing.touches
        if isinstance(piece, Portal) and not piece.is_right and not is_framed(finished, piece)
        for cell in sorted(piece.cells)
    )

    def clicked(index: int) -> int:
        wanted = blueprint.ids[index] if index < len(blueprint.ids) else None
        return wanted if wanted and not book.is_caused(wanted) else 0

    def kind_of(index: int) -> Kind:
        return Kind(world.registry.state(clicked(index)), Reason.NO_RULE)

    has_no_click = StateTest(
        lambda index: (
            clicked(index) and book.why_never(clicked(index), creative=creative) is Hindrance.NO_CLICK
        )
    )
    needs_support = StateTest(lambda index: clicked(index) and book.supports(site.origin, clicked(index)))
    for box in pieces(site):
        where = site.slices_of(box)
        status, indices = survey.status[where], site.grid[where]
        to_do = (status == int(Status.MISSING)) | (status == int(Status.ADJUSTABLE)) | is_broken[where]
        hopeless = to_do & has_no_click(indices)
        yield from gather(impossible, hopeless, box.low, indices, kind_of)
        for position in singles(to_do & ~hopeless & needs_support(indices), box.low):
            if position is None:
                yield
                continue
            wanted = clicked(site.index_at(position))
            if not world.is_loaded(position) or book.has_support(finished, position, wanted):
                continue
            if state.guard.takes_support(finished, position):
                supports.append(position.offset(0, -1, 0))
            else:
                unsupported.append(Problem(position, world.registry.state(wanted), Reason.UNSUPPORTED))
                absent[site.cell_of(position)] = True
        yield
    unsafe, thawed = yield from find_risks(state, world, cleared, absent, is_broken)
    bill = remaining_bill(state)
    if supports and state.options.support is not None:
        bill[state.options.support.name] += len(supports)
    cannot = len(impossible) - impossible.left_out + len(unsupported) + len(unsafe) + blocked
    return Check(
        to_place=blueprint.total - survey.correct - cannot,
        correct=survey.correct,
        in_the_way=in_the_way,
        to_break=to_break,
        spared=spared,
        side_effects=Counter(side_effects) + Counter(ice=len(thawed)),
        unsafe=unsafe,
        unsupported=Problems(unsupported),
        supports=tuple(supports),
        impossible=impossible,
        bill=bill,
        special={} if creative else state.furnishing.special(can_be_made=False),
        to_mark={} if creative else state.furnishing.special(can_be_made=True),
        effort=(yield from measure_effort(state, to_break)),
        furnished=state.furnishing.report(),
    )


def verify(state: BuildState, world: World) -> Generator[None, None, Verification]:
    view = LastSeen(state.survey, world)
    state.signs.read(world)
    unwritten = list(state.signs.problems())
    return Verification(
        total=state.blueprint.total,
        correct=state.survey.correct - len(unwritten),
        missing=(yield from faults.unfinished(state, view, *faults.ABSENT)),
        wrong=Problems((yield from faults.unfinished(state, view, *faults.AMISS)), unwritten),
        extra=(yield from faults.extra_blocks(state, view)),
        left_out=(yield from faults.left_out(state)),
        furnished=state.furnishing.report(),
    )


def why_not_start(state: BuildState, world: World) -> Generator[None, None, str | None]:
    """In `stop` mode, somebody else's block in a cell of the build is a reason."""
    if state.options.obstacles is not Obstacles.STOP:
        return None
    site, guard, view = state.site, state.guard, LastSeen(state.survey, world)
    theirs = state.survey.status == int(Status.WRONG)
    for cell in state.touched(Status.WRONG):
        if cell is None:
            yield
        elif guard.is_scaffold(view, cell) or guard.is_own(view, cell):
            theirs[site.cell_of(cell)] = False
    if not theirs.any():
        return None
    y, z, x = map(int, np.unravel_index(theirs.argmax(), theirs.shape))
    blocks = counted(int(theirs.sum()), "block is", "blocks are")
    return f"{blocks} in the way, the first at {site.origin.offset(x, y, z)}."


def _list_blocks(problems: Problems) -> str:
    names: Counter[str] = Counter()
    for kind, count in problems.counts.items():
        names[kind.block.name] += count
    return list_items(names, most=4)
