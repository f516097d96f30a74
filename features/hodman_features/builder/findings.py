"""What a survey shows, put into words: before a job, during it and at its end."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from hodman.placement import Reason as Hindrance
from hodman.world import World
from hodman_features.builder.blueprint import TABLE_SIZE
from hodman_features.builder.board import Board
from hodman_features.builder.ledger import Purpose
from hodman_features.builder.options import Obstacles
from hodman_features.builder.provisions import remaining_bill
from hodman_features.builder.report import Problem, Reason, Why, list_items, name_problems
from hodman_features.builder.site import positions_in
from hodman_features.builder.survey import Status
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import FACES, BlockPos

_CELLS_A_SLICE = 32
_UNFINISHED = (
    Status.MISSING, Status.WRONG, Status.ADJUSTABLE, Status.UNSETTLED, Status.UNSEEN, Status.BEYOND_HEIGHT,
)  # fmt: skip


@dataclass(frozen=True, slots=True, kw_only=True)
class Check:
    """What a job would meet. For `in_the_way` and `spared`, `block` is what stands there now."""

    to_place: int
    correct: int
    # Blocks in cells where the schematic wants another.
    in_the_way: tuple[Problem, ...]
    # What clearing would break and what it would leave. Both are empty in the other modes.
    to_break: Mapping[BlockPos, BlockState]
    spared: tuple[Problem, ...]
    unsupported: tuple[Problem, ...]
    # Cells under which the owner's support block would go.
    supports: tuple[BlockPos, ...]
    # Left out, beyond the world's height, out of view, or made by no click in this game mode.
    impossible: tuple[Problem, ...]
    bill: Mapping[str, int]

    def summary(self) -> str:
        parts = [f"{self.to_place:,} to place, {self.correct:,} already right."]
        for title, problems in (
            ("In the way", self.in_the_way),
            ("Never broken", self.spared),
            ("Unsupported", self.unsupported),
        ):
            if problems:
                parts.append(f"{title}: {_list_blocks(problems)} (first at {problems[0].at}).")
        if self.supports:
            parts.append(f"Adds {len(self.supports):,} supports.")
        if self.impossible:
            parts.append(f"Cannot do: {_list_blocks(self.impossible)}: {name_problems(self.impossible)}.")
        return " ".join(parts)


@dataclass(frozen=True, slots=True, kw_only=True)
class Verification:
    """For `missing` and `wrong`, `block` is what the schematic wants. For `extra` it is what stands there."""

    total: int
    correct: int
    missing: tuple[Problem, ...]
    wrong: tuple[Problem, ...]
    extra: tuple[Problem, ...]
    left_out: tuple[Problem, ...]

    def summary(self) -> str:
        groups = {"Missing": self.missing, "Wrong": self.wrong, "Extra": self.extra}
        listed = (f" {title}: {_list_blocks(found)}." for title, found in groups.items() if found)
        left = f" Left out: {name_problems(self.left_out)}." if self.left_out else ""
        return f"{self.correct:,}/{self.total:,} verified.{''.join(listed)}{left}"


class Finished:
    """The world as it would be once the job is done."""

    def __init__(self, board: Board, world: World, blocked: set[BlockPos]) -> None:
        self.registry = world.registry
        self._board, self._world, self._blocked = board, world, blocked

    def state_id(self, x: int, y: int, z: int) -> int:
        position = BlockPos(x, y, z)
        wanted = self._board.blueprint.wanted(position)
        if wanted and position not in self._blocked:
            return wanted
        return self._world.state_id(x, y, z)


def check(board: Board, world: World, *, creative: bool) -> Generator[None, None, Check]:
    blueprint, survey, book = board.blueprint, board.survey, board.blueprint.book
    obstacles = yield from _obstacles(board, world)
    in_the_way = [each for each in obstacles if survey.status_at(each.at) == Status.WRONG]
    to_break, spared = yield from _sort_obstacles(board, world, obstacles)
    blocked = {each.at for each in in_the_way} - {each.at for each in to_break}
    absent = set(blocked)
    view = Finished(board, world, absent)
    unsupported, supports = [], []
    impossible = [*left_out(board), *_problems(board, world, (Status.UNSEEN, Status.BEYOND_HEIGHT))]
    to_do = [*survey.cells(Status.MISSING, Status.ADJUSTABLE), *(each.at for each in to_break)]
    for position in _sliced(to_do):
        if position is None:
            yield
        elif (wanted := blueprint.wanted(position)) and not book.is_caused(wanted):
            block = world.registry.state(wanted)
            if book.why_never(wanted, creative=creative) is Hindrance.NO_CLICK:
                impossible.append(Problem(position, block, Reason.NO_RULE))
            elif world.is_loaded(position) and not book.has_support(view, position, wanted):
                if board.guard.takes_support(view, position):
                    supports.append(position.offset(0, -1, 0))
                else:
                    unsupported.append(Problem(position, block, Reason.UNSUPPORTED))
                    absent.add(position)
    bill = remaining_bill(board)
    if supports and board.options.support is not None:
        bill[board.options.support.name] += len(supports)
    cannot = sum(not each.reason.is_left_out for each in impossible) + len(unsupported) + len(blocked)
    return Check(
        to_place=blueprint.total - survey.correct - cannot,
        correct=survey.correct,
        in_the_way=tuple(in_the_way),
        to_break={each.at: each.block for each in to_break},
        spared=tuple(spared),
        unsupported=tuple(unsupported),
        supports=tuple(supports),
        impossible=tuple(impossible),
        bill=bill,
    )


def verify(board: Board, world: World) -> Verification:
    absent = (Status.MISSING, Status.UNSEEN, Status.BEYOND_HEIGHT)
    board.lettering.read(world)
    unwritten = list(board.lettering.problems())
    return Verification(
        total=board.blueprint.total,
        correct=board.survey.correct - len(unwritten),
        missing=tuple(_problems(board, world, absent)),
        wrong=(*_problems(board, world, (Status.WRONG, Status.ADJUSTABLE, Status.UNSETTLED)), *unwritten),
        extra=tuple(extra_blocks(board, world)),
        left_out=tuple(left_out(board)),
    )


def why_not_start(board: Board, world: World) -> str | None:
    """In `stop` mode, somebody else's block in a cell of the build is a reason."""
    guard = board.guard
    wrong = board.survey.cells(Status.WRONG) if board.options.obstacles is Obstacles.STOP else []
    cells = [cell for cell in wrong if not (guard.is_scaffold(world, cell) or guard.is_own(world, cell))]
    blocks = "block is" if len(cells) == 1 else "blocks are"
    return f"{len(cells):,} {blocks} in the way, the first at {cells[0]}." if cells else None


def _sort_obstacles(
    board: Board, world: World, obstacles: Iterable[Problem]
) -> Generator[None, None, tuple[list[Problem], list[Problem]]]:
    """Those that clearing would break, and those that it would leave."""
    to_break, spared = [], []
    for count, each in enumerate(obstacles if board.options.obstacles is Obstacles.CLEAR else ()):
        if why := board.why_not_cleared(world, each.at):
            spared.append(Problem(each.at, each.block, *why))
        else:
            to_break.append(each)
        if count % 8 == 0:
            yield
    return to_break, spared


def exceptions(board: Board, world: World) -> list[Problem]:
    """Every cell of the schematic that does not stand right, with the reason."""
    problems = [*_problems(board, world, _UNFINISHED), *board.lettering.problems(), *left_out(board)]
    if board.purpose is Purpose.UNDO:
        problems += extra_blocks(board, world)
    return problems + [Problem(at, block, Reason.SCAFFOLD) for at, block in board.ledger.scaffold.items()]


def extra_blocks(board: Board, world: World) -> Iterator[Problem]:
    for position in board.survey.cells(Status.EXTRA):
        why = board.agenda.parked.get(position, Why(Reason.NOT_CLEARED))
        yield Problem(position, world.block_at(position) or AIR, *why)


def left_out(board: Board) -> Iterator[Problem]:
    site, reasons = board.site, board.blueprint.left_out
    if not board.blueprint.left_out_count:
        return
    is_left_out = np.zeros(TABLE_SIZE, np.bool_)
    is_left_out[: len(reasons)] = [reason is not None for reason in reasons]
    for y, layer in enumerate(site.grid):
        for position in positions_in(is_left_out[layer][None], site.origin.offset(0, y, 0)):
            index = site.index_at(position)
            yield Problem(position, site.palette[index], reasons[index] or Reason.SKIPPED)


def _obstacles(board: Board, world: World) -> Generator[None, None, list[Problem]]:
    statuses = (Status.WRONG, Status.EXTRA) if board.options.obstacles is Obstacles.CLEAR else (Status.WRONG,)
    found = []
    for position in _sliced(board.survey.cells(*statuses)):
        if position is None:
            yield
        elif not board.guard.is_scaffold(world, position):
            found.append(Problem(position, world.block_at(position) or AIR, Reason.IN_THE_WAY))
    return found


def _problems(board: Board, world: World, statuses: Iterable[Status]) -> Iterator[Problem]:
    for position in board.survey.cells(*statuses):
        if board.blueprint.wants_block(position):
            block = board.site.block_at(position) or AIR
            yield Problem(position, block, *_why(board, world, position))


def _why(board: Board, world: World, position: BlockPos) -> Why:
    status, parked = board.survey.status_at(position), board.agenda.parked.get(position)
    if status in (Status.UNSEEN, Status.BEYOND_HEIGHT):
        return Why(Reason.NOT_LOADED if status == Status.UNSEEN else Reason.OUT_OF_WORLD)
    if board.site.index_at(position) in board.blueprint.optional:
        return Why(Reason.SKIPPED)
    if parked is not None:
        return parked
    found: BlockState | None = world.block_at(position)
    if status == Status.UNSETTLED or (status == Status.WRONG and board.guard.is_own(world, position)):
        return Why(Reason.MISPLACED, f"it is {found}" if found else "")
    if status == Status.WRONG and found and board.placements(position):
        return Why(Reason.UNSTABLE, f"{found.name} is there now")
    if status == Status.WRONG:
        return Why(Reason.IN_THE_WAY, found.name if found else "")
    index = board.site.index_at(position)
    if not board.blueprint.to_place[index]:
        return _why_not_caused(board, world, position)
    return Why(Reason.NO_MATERIAL if index in board.agenda.lacking else Reason.NOT_BUILT)


def _why_not_caused(board: Board, world: World, position: BlockPos) -> Why:
    """An upper half shares the fate of the lower one."""
    for cell in map(position.step, FACES):
        cause = board.blueprint.wanted(cell)
        is_cause = cause and position in board.blueprint.book.cells(cell, cause)
        if is_cause and board.survey.status_at(cell) != Status.RIGHT:
            return _why(board, world, cell)
    return Why(Reason.NOT_CAUSED, "another block should have made it")


def _sliced(cells: Iterable[BlockPos]) -> Iterator[BlockPos | None]:
    """With None wherever a slice of work ends."""
    for count, cell in enumerate(cells, 1):
        yield cell
        if count % _CELLS_A_SLICE == 0:
            yield None


def _list_blocks(problems: Iterable[Problem]) -> str:
    return list_items(Counter(problem.block.name for problem in problems), most=4)
