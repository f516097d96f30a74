"""A job from its survey to its last look, while the bot holds the body."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass

from hodman import NeedItems
from hodman.tasks import Purpose
from hodman_features.builder.model.options import Obstacles
from hodman_features.builder.model.problems import Reason
from hodman_features.builder.model.progress import BuildPhase
from hodman_features.builder.model.survey import Status
from hodman_features.builder.model.turns import Turn
from hodman_features.builder.plan import findings
from hodman_features.builder.plan.dormancy import LIFTED, pistons_to_lift
from hodman_features.builder.plan.harm import may_redo
from hodman_features.builder.plan.lanes import Lane, level_lanes
from hodman_features.builder.plan.materials import remaining_bill
from hodman_features.builder.run.lamps import light_the_site, take_the_torches_back
from hodman_features.builder.run.loiterers import Loiterers
from hodman_features.builder.run.supply import can_afford_redo, load_up, restock
from hodman_features.builder.run.travel import bring_into_view, look_again
from hodman_features.builder.run.water.waterworks import Waterworks
from hodman_features.builder.run.worker import Worker
from hodman_protocol.blocks import chest_partner
from hodman_protocol.geometry import BlockPos
from hodman_protocol.wording import list_items

MOST_PASSES = 8
_MOST_ROUNDS = 4
# Long enough for sand to fall, water to flow and what has no support to pop off.
SETTLE_TICKS = 10
LOOK_AGAIN_SECONDS = 10.0
_MOST_REPAIRS = 2
# A server may send a sign's text through a filter before it shows it.
_TEXT_SECONDS = 3.0


@dataclass(frozen=True)
class NeedMaterials(NeedItems):
    # What is short, and why it cannot be had.
    why: str


class Passes:
    def __init__(self, worker: Worker, enter: Callable[[BuildPhase], None]) -> None:
        self._worker = worker
        self._enter = enter
        self._place = place = worker.place
        self._state, self._build_order = place.state, place.state.order
        self._world, self._runtime = place.bot.world, place.bot.runtime
        self._loiterers = Loiterers(place)

    async def run(self) -> None:
        state = self._state
        if why := await self._runtime.work(findings.why_not_start(state, self._world)):
            state.stopped = why
            return
        await light_the_site(self._place)
        for number in range(_MOST_ROUNDS):
            before = self._standing()
            await self._see_to_the_blocks()
            # A walker that was shut in digs its way out, and others may have been at what is out of view.
            setbacks, extra = state.survey.setbacks, self._to_clear()
            is_in_the_way = self._is_in_its_own_way()
            if await self._worker.furnisher.finish() and not state.stopped:
                await self._build_all_it_can()
            await self._tidy_and_close_doorways()
            await self._put_things_away()
            await self._take_last_look()
            state.blocks_when_built = None
            is_settled = state.survey.setbacks == setbacks and self._to_clear() <= extra
            is_settled &= not self._loiterers.has_one_left()
            # The parts of a machine that runs come and go, and each round climbs to all that was left.
            is_futile = number and self._standing() == before
            if state.stopped or is_futile or (is_settled and not is_in_the_way):
                return

    async def _see_to_the_blocks(self) -> None:
        """After a meal in the furnishing, each cell that was given up would else be climbed to again."""
        state = self._state
        if state.blocks_when_built == self._blocks():
            self._enter(BuildPhase.VERIFYING)
            return
        await self._build_all_it_can()
        await self._build_as_it_becomes_possible()
        await self._start_up()
        self._worker.furnisher.note_built()
        state.blocks_when_built = None if self._is_in_its_own_way() else self._blocks()

    def _is_in_its_own_way(self) -> bool:
        """As down a hole with one cell left to fill, until it has climbed out."""
        return self._place.bot.me.position.block in self._build_order.parked

    def _blocks(self) -> tuple[int, int]:
        return self._state.survey.correct, self._to_clear()

    async def pack_up(self) -> None:
        """Take the scaffolding down, collect the drops, store what is left over and end outside the site."""
        await self.tidy()
        await self._put_things_away()

    async def _tidy_and_close_doorways(self) -> None:
        """While the bot still carries what came out of them."""
        lifts = self._state.lifts.total()
        await self.tidy()
        if self._state.lifts.total() > lifts and not self._state.stopped:
            await self._build_all_it_can()
            await self.tidy()

    async def _put_things_away(self) -> None:
        await take_the_torches_back(self._place)
        await self._worker.store_leftovers()
        # Picking the drops up leads back into the site.
        await self._worker.access.leave()

    async def _take_last_look(self) -> None:
        state = self._state
        self._enter(BuildPhase.VERIFYING)
        await self._runtime.until(lambda: not any(state.signs.problems()), _TEXT_SECONDS)
        if await look_again(self._place):
            await self._worker.access.leave()
        state.furnishing.look(self._world, self._place.bot.me.eye)

    async def tidy(self) -> None:
        """Take all scaffolding down, whichever run put it up, and end outside the site."""
        self._enter(BuildPhase.TIDYING)
        worker, state = self._worker, self._state
        await worker.rest()
        await Waterworks(self._place, worker.click_log).tidy()
        await worker.access.leave()
        standing = worker.steering.scaffolding_to_dig()
        worker.prerequisites.abandon()
        if standing:
            stopped, state.stopped = state.stopped, None
            worker.prerequisites.take_down(standing)
            await worker.work(chains_only=True)
            await worker.access.leave()
            state.stopped = stopped

    async def _build_all_it_can(self) -> None:
        team = self._worker.team
        await team.halt()
        team.call_in()
        await self._make_passes()
        # What a crew gave up on may only have been for being in each other's way.
        if await team.dismiss(self._worker) and not self._state.stopped and self._is_more_to_do():
            await self._make_passes()
        if self._build_order.late_cacti is not None:
            await self._plant_cacti()

    async def _build_as_it_becomes_possible(self) -> None:
        while not self._state.stopped and (
            await self._loiterers.wait_for_one_to_leave() or await self._wait_for_materials()
        ):
            await self._build_all_it_can()

    async def _start_up(self) -> None:
        """Where power waits for pistons that are in place, they come out until the circuit is whole."""
        state, order, lifted = self._state, self._build_order, set[BlockPos]()
        while not state.stopped and (pistons := pistons_to_lift(state, self._world) - lifted):
            lifted |= pistons
            for cell in pistons:
                order.park(self._world, cell, LIFTED)
            await self._worker.lift(sorted(pistons))
            await self._make_passes()
        for cell in lifted:
            order.park(self._world, cell, LIFTED, sleep=True)
        if lifted and not state.stopped:
            # In survival that picks up the pistons that were dug.
            await self.pack_up()
            await self._make_passes()
            await self._build_as_it_becomes_possible()
        if not state.stopped and any(why.reason is Reason.TOO_SOON for why in order.parked.values()):
            state.is_starting = True
            await self._make_passes()

    async def _plant_cacti(self) -> None:
        for _ in range(MOST_PASSES):
            before = self._achieved()
            await self.tidy()
            self._enter(BuildPhase.BUILDING)
            await self._work_through(Turn.CACTUS)
            if self._state.stopped or not self._is_more_to_do() or self._achieved() == before:
                return
            self._build_order.wake_all()

    async def _make_passes(self) -> None:
        state = self._state
        for number in range(MOST_PASSES):
            before = self._achieved()
            self._build_order.wake_all()
            self._worker.prerequisites.patient = number == 0
            await self._pass()
            self._enter(BuildPhase.VERIFYING)
            await self._settle()
            if state.stopped or not self._is_more_to_do():
                return
            if not await self._runtime.work(self._mark_repairs()) and number and self._achieved() == before:
                return

    async def _pass(self) -> None:
        state = self._state
        self._enter(BuildPhase.BUILDING)
        await self._worker.furnisher.begin()
        await Waterworks(self._place, self._worker.click_log).run()
        if state.options.obstacles is Obstacles.CLEAR:
            await self._clear()
        self._enter(BuildPhase.BUILDING)
        state.note_empty_cells()
        for lane in self._lanes():
            await self._work_through(Turn.ORDINARY, lane)
            # Later it would have to be climbed to all over again.
            if state.ledger.scaffold and not state.stopped:
                await self.tidy()
                self._enter(BuildPhase.BUILDING)
        for stage in self._build_order.stages:
            await self._work_through(stage)
        await self._finish_signs()

    def _lanes(self) -> Iterable[Lane]:
        if sheet := self._worker.clicks.sheet:
            return sheet.lanes()
        me = self._place.bot.me
        is_for_lanes = self._place.claims.is_alone and not me.is_creative
        return level_lanes(self._state, me.position.block) if is_for_lanes else ()

    async def _clear(self) -> None:
        """For as long as that opens a way to more, since building would close it again."""
        state = self._state
        self._enter(BuildPhase.CLEARING)
        while not state.stopped:
            broken = state.broken
            await self._work_through(None)
            is_more = any(why.reason is Reason.UNREACHABLE for why in self._build_order.parked.values())
            if state.broken == broken or not is_more:
                return
            self._build_order.wake_all()

    async def _work_through(self, stage: Turn | None, lane: Lane | None = None) -> None:
        await self._runtime.work(self._build_order.open(self._world, stage, lane.box if lane else None))
        self._worker.team.go_on()
        # A load that ran out half way up a ramp would cost the climb twice.
        if lane and lane.load and self._build_order.remaining and not self._state.stopped:
            await load_up(self._place, self._worker.access.band, lane.load)
        await self._worker.work()
        await self._worker.team.halt()

    async def _finish_signs(self) -> None:
        """The back of a sign takes a click of its own, as does a front that was left blank."""
        state = self._state
        await self._write_signs_in_view()
        for cell, *_ in list(state.signs.problems()):
            is_far_off = not self._world.is_loaded(cell) and state.ledger.last_placed(cell) is not None
            if is_far_off and not state.stopped and await bring_into_view(self._place, cell):
                await self._write_signs_in_view()

    async def _write_signs_in_view(self) -> None:
        site, survey = self._state.site, self._state.survey
        signs = (site.origin.offset(*relative) for relative in sorted(site.schematic.signs))
        self._worker.prerequisites.write(
            cell
            for cell in signs
            if survey.status_at(cell) == Status.RIGHT and self._state.guard.is_own(self._world, cell)
        )
        await self._worker.work(chains_only=True)

    async def _settle(self) -> None:
        due = self._runtime.tick + SETTLE_TICKS
        if not self._is_more_to_do():
            await self._worker.steering.start_to_leave()
        await self._runtime.ticks(due - self._runtime.tick)

    def _achieved(self) -> tuple[int, int, int]:
        return self._state.survey.correct, self._state.placed, self._state.broken

    def _standing(self) -> tuple[int, ...]:
        """It changes with each click for the build, and whenever more or less of that is right."""
        state, clicks = self._state, self._state.ledger.recorded
        pieces = sum(each.is_right for each in state.furnishing.pieces)
        return clicks.total() - clicks[Purpose.SCAFFOLD], state.survey.correct, self._to_clear(), pieces

    def _is_more_to_do(self) -> bool:
        state = self._state
        return state.survey.correct < state.blueprint.total or bool(self._to_clear())

    def _to_clear(self) -> int:
        state = self._state
        return state.survey.count(Status.EXTRA) if state.options.obstacles is Obstacles.CLEAR else 0

    def _mark_repairs(self) -> Generator[None, None, bool]:
        """List the job's own blocks that their neighbours have since turned wrong."""
        state, marked = self._state, False
        for position in state.touched(Status.WRONG, Status.UNSETTLED):
            if position is None:
                yield
            elif state.guard.is_scaffold(self._world, position):
                state.order.redo.add(position)
                marked = marked or state.digs[position] == 0
            elif (
                position not in state.order.parked
                and state.placements(position) <= _MOST_REPAIRS
                and state.guard.is_own(self._world, position)
                and may_redo(state, self._world, position)
                and can_afford_redo(self._place, position)
                and not self._is_unpaired_for_good(position)
            ):
                if self._place.bot.me.is_creative:
                    state.stamped.add(position)
                state.order.redo.add(position)
                marked = True
        return marked

    def _is_unpaired_for_good(self, position: BlockPos) -> bool:
        """Where a server pairs only the second half of a chest, no click joins the first to it."""
        wanted = self._state.site.block_at(position)
        if self._place.bot.me.is_creative or wanted is None or (side := chest_partner(wanted)) is None:
            return False
        other = self._world.block_at(position.step(side))
        is_unsettled = self._state.survey.status_at(position) == Status.UNSETTLED
        return is_unsettled and other is not None and chest_partner(other) is side.opposite

    async def _wait_for_materials(self) -> bool:
        """True once something that was lacking can be had."""
        place, wait = self._place, self._state.options.wait
        if not self.short():
            # A trip for something else may have found what was lacking.
            if lacking := self._build_order.lacking:
                await restock(place, self._worker.access.band, None, None)
            return not lacking <= self._build_order.lacking
        setbacks = self._state.survey.setbacks
        await self.tidy()
        deadline = self._runtime.now + (math.inf if wait is None else wait)
        while True:
            lacking = self._build_order.lacking
            await restock(place, self._worker.access.band, None, None)
            # A doorway for a drop is closed before any waiting.
            if self._state.survey.setbacks > setbacks:
                return True
            if not lacking <= self._build_order.lacking or not (short := self.short()):
                return bool(lacking)
            if self._runtime.now >= deadline:
                return False
            why = " ".join((f"need {list_items(short)}.", *place.supply.remarks(place))).rstrip(".")
            with place.body.waiting(NeedMaterials(short, why)):
                await self._runtime.sleep(min(LOOK_AGAIN_SECONDS, deadline - self._runtime.now))

    def short(self) -> dict[str, int]:
        if not self._build_order.lacking:
            return {}
        short = self._place.shortfall(remaining_bill(self._state))
        # The pool that an undo counted on may have run dry, and nobody keeps a chest of water for that.
        is_undoing = self._state.purpose is Purpose.UNDO
        return {item: count for item, count in short.items() if not (is_undoing and item.endswith("_bucket"))}
