"""A job from its survey to its last look, while the bot holds the body."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator

from hodman import NeedItems
from hodman_features.builder import findings
from hodman_features.builder.harm import may_redo
from hodman_features.builder.options import Obstacles
from hodman_features.builder.progress import BuildPhase
from hodman_features.builder.provisions import can_afford_redo, remaining_bill, restock
from hodman_features.builder.report import Reason, list_items
from hodman_features.builder.survey import Status
from hodman_features.builder.travel import bring_into_view, look_again
from hodman_features.builder.turns import Turn
from hodman_features.builder.worker import Worker

MOST_PASSES = 8
_MOST_ROUNDS = 4
# Long enough for sand to fall, water to flow and what has no support to pop off.
SETTLE_TICKS = 10
LOOK_AGAIN_SECONDS = 10.0
_MOST_REPAIRS = 2
# A server may send a sign's text through a filter before it shows it.
_TEXT_SECONDS = 3.0


class Passes:
    def __init__(self, worker: Worker, enter: Callable[[BuildPhase], None]) -> None:
        self._worker = worker
        self._enter = enter
        self._place = place = worker.place
        self._board, self._agenda = place.board, place.board.agenda
        self._world, self._runtime = place.bot.world, place.bot.runtime

    async def run(self) -> None:
        board = self._board
        if why := await self._runtime.work(findings.why_not_start(board, self._world)):
            board.stopped = why
            return
        for _ in range(_MOST_ROUNDS):
            await self._build_all_it_can()
            while not board.stopped and await self._wait_for_materials():
                await self._build_all_it_can()
            # A walker that was shut in digs its way out, and others may have been at what is out of view.
            setbacks, extra = board.survey.setbacks, self._to_clear()
            await self.pack_up()
            await self._take_last_look()
            if board.stopped or (board.survey.setbacks == setbacks and self._to_clear() <= extra):
                return

    async def pack_up(self) -> None:
        """Take the scaffolding down, collect the drops, store what is left over and end outside the site."""
        await self.tidy()
        await self._place.supply.finish(self._place)
        if not self._worker.access.works_on_the_move:
            # Picking the drops up leads back into the site.
            await self._worker.access.leave()

    async def _take_last_look(self) -> None:
        board = self._board
        self._enter(BuildPhase.VERIFYING)
        await self._runtime.until(lambda: not any(board.lettering.problems()), _TEXT_SECONDS)
        if await look_again(self._place):
            await self._worker.access.leave()

    async def tidy(self) -> None:
        """Take all scaffolding down, whichever run put it up, and end outside the site."""
        self._enter(BuildPhase.TIDYING)
        worker, board = self._worker, self._board
        await worker.rest()
        await worker.access.leave()
        standing = [cell for cell in board.ledger.scaffold if self._place.share.may_remove(cell)]
        worker.chains.abandon()
        if standing and worker.access.works_on_the_move:
            stopped, board.stopped = board.stopped, None
            worker.chains.take_down(sorted(standing, key=lambda cell: (-cell.y, cell)))
            await worker.work(chains_only=True)
            await worker.access.leave()
            board.stopped = stopped

    async def _build_all_it_can(self) -> None:
        share = self._place.share
        await share.halt()
        share.call_in()
        await self._make_passes()
        # What a crew gave up on may only have been for being in each other's way.
        if await share.dismiss(self._worker) and not self._board.stopped and self._is_more_to_do():
            await self._make_passes()
        if self._agenda.late_cacti is not None:
            await self._plant_cacti()

    async def _plant_cacti(self) -> None:
        for _ in range(MOST_PASSES):
            before = self._achieved()
            await self.tidy()
            self._enter(BuildPhase.BUILDING)
            await self._work_through(Turn.CACTUS)
            if self._board.stopped or not self._is_more_to_do() or self._achieved() == before:
                return
            self._agenda.wake_all()

    async def _make_passes(self) -> None:
        board = self._board
        for number in range(MOST_PASSES):
            before = self._achieved()
            self._agenda.wake_all()
            self._worker.chains.patient = number == 0
            await self._pass()
            self._enter(BuildPhase.VERIFYING)
            await self._settle()
            if board.stopped or not self._is_more_to_do():
                return
            if not await self._runtime.work(self._mark_repairs()) and number and self._achieved() == before:
                return

    async def _pass(self) -> None:
        board = self._board
        if board.options.obstacles is Obstacles.CLEAR:
            await self._clear()
        self._enter(BuildPhase.BUILDING)
        board.note_empty_cells()
        for stage in self._agenda.stages:
            await self._work_through(stage)
        await self._finish_signs()

    async def _clear(self) -> None:
        """For as long as that opens a way to more, since building would close it again."""
        board = self._board
        self._enter(BuildPhase.CLEARING)
        await self._runtime.work(board.mark_what_to_drain(self._world))
        while not board.stopped:
            broken = board.broken
            await self._work_through(None)
            is_more = any(why.reason is Reason.UNREACHABLE for why in self._agenda.parked.values())
            if board.broken == broken or not is_more:
                return
            self._agenda.wake_all()

    async def _work_through(self, stage: Turn | None) -> None:
        await self._runtime.work(self._agenda.open(self._world, stage))
        self._place.share.go_on()
        await self._worker.work()
        await self._place.share.halt()

    async def _finish_signs(self) -> None:
        """The back of a sign takes a click of its own, as does a front that was left blank."""
        board = self._board
        await self._write_signs_in_view()
        for cell, *_ in list(board.lettering.problems()):
            is_far_off = not self._world.is_loaded(cell) and board.ledger.last_placed(cell) is not None
            if is_far_off and not board.stopped and await bring_into_view(self._place, cell):
                await self._write_signs_in_view()

    async def _write_signs_in_view(self) -> None:
        site, survey = self._board.site, self._board.survey
        signs = (site.origin.offset(*relative) for relative in sorted(site.schematic.signs))
        self._worker.chains.write(
            cell
            for cell in signs
            if survey.status_at(cell) == Status.RIGHT and self._board.guard.is_own(self._world, cell)
        )
        await self._worker.work(chains_only=True)

    async def _settle(self) -> None:
        due = self._runtime.tick + SETTLE_TICKS
        if not self._is_more_to_do() and self._worker.access.works_on_the_move:
            await self._worker.access.leave()
        await self._runtime.ticks(due - self._runtime.tick)

    def _achieved(self) -> tuple[int, int, int]:
        return self._board.survey.correct, self._board.placed, self._board.broken

    def _is_more_to_do(self) -> bool:
        board = self._board
        return board.survey.correct < board.blueprint.total or bool(self._to_clear())

    def _to_clear(self) -> int:
        board = self._board
        return board.survey.count(Status.EXTRA) if board.options.obstacles is Obstacles.CLEAR else 0

    def _mark_repairs(self) -> Generator[None, None, bool]:
        """List the job's own blocks that their neighbours have since turned wrong."""
        board, marked = self._board, False
        for position in board.touched(Status.WRONG, Status.UNSETTLED):
            if position is None:
                yield
            elif board.guard.is_scaffold(self._world, position):
                board.agenda.redo.add(position)
                marked = marked or board.digs[position] == 0
            elif (
                position not in board.agenda.parked
                and board.placements(position) <= _MOST_REPAIRS
                and board.guard.is_own(self._world, position)
                and may_redo(board, self._world, position)
                and can_afford_redo(self._place, position)
            ):
                if self._place.bot.me.is_creative:
                    board.stamped.add(position)
                board.agenda.redo.add(position)
                marked = True
        return marked

    async def _wait_for_materials(self) -> bool:
        """True once something that was lacking can be had."""
        place, wait = self._place, self._board.options.wait
        if not self.short():
            # A trip for something else may have found what was lacking.
            if lacking := self._agenda.lacking:
                await restock(place, self._worker.access.band, None, None)
            return not lacking <= self._agenda.lacking
        await self.tidy()
        deadline = self._runtime.now + (math.inf if wait is None else wait)
        while True:
            lacking = self._agenda.lacking
            await restock(place, self._worker.access.band, None, None)
            if not lacking <= self._agenda.lacking or not (short := self.short()):
                return bool(lacking)
            if self._runtime.now >= deadline:
                return False
            place.waiting = " ".join((f"need {list_items(short)}.", *place.supply.remarks(place))).rstrip(".")
            with place.body.waiting(NeedItems(short)):
                await self._runtime.sleep(min(LOOK_AGAIN_SECONDS, deadline - self._runtime.now))
            place.waiting = ""

    def short(self) -> dict[str, int]:
        if not self._agenda.lacking:
            return {}
        return dict(self._place.supply.shortfall(self._place, remaining_bill(self._board)))
