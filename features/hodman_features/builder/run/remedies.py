"""Finds the steps that a chain needs in front of one that cannot be taken yet."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from hodman.body import Order, cells_touching
from hodman.foresight import Foresight
from hodman.placement import Hindrance, Plan, is_rail
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.model.survey import Status
from hodman_features.builder.model.turns import Turn, turn_of
from hodman_features.builder.plan.breakers import Need
from hodman_features.builder.plan.coral import water_to_come, why_not_watered
from hodman_features.builder.plan.door_frames import find_frame
from hodman_features.builder.plan.guide_rails import GuideFinder
from hodman_features.builder.plan.openings import OpeningFinder
from hodman_features.builder.plan.safe_way import First, Plug
from hodman_features.builder.plan.supports import Prop, SupportFinder, can_be_caught
from hodman_features.builder.run.chains import Chain, Kind, Step, cells_of
from hodman_features.builder.run.clicks import Answer, Clicks
from hodman_features.builder.run.precautions import NO_PLUG, Precautions
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Face
from hodman_protocol.registry import Trait
from hodman_protocol.wording import counted

# A hanging block waits for its ceiling sooner than have more temporary blocks than this.
_PATIENT_PROPS = 2
_LIVE = (Turn.MOVER, Turn.WATCHER)
_MOST_OPENINGS = 3
_BENT = Why(Reason.NO_RULE, Hindrance.NEIGHBOURS.value)
_LANDING_SECONDS, _ROLL = 0.7, 3.0


class Remedies:
    """`chains` are all that are under way, whose cells are left alone."""

    def __init__(
        self, place: Workplace, clicks: Clicks, precautions: Precautions, chains: Sequence[Chain]
    ) -> None:
        self._place, self._clicks, self._precautions, self._chains = place, clicks, precautions, chains
        self._state, self._book, self._world = place.state, place.state.blueprint.book, place.bot.world
        self._openings: Counter[BlockPos] = Counter()

    async def add(self, chain: Chain, order: Order, answer: Answer, *, patient: bool) -> Why | None:
        """Put what the first step needs in front of it, or else say why it cannot be done."""
        if isinstance(answer, Why | Plan):
            return answer if isinstance(answer, Why) else None
        is_new = (order.position, answer) not in chain.tried
        chain.tried.add((order.position, answer))
        if isinstance(answer, First | Plug):
            return self._add_precaution(chain, answer, is_new)
        if isinstance(answer, Need):
            await self._add_breakers(chain)
            return None
        if not isinstance(answer, Hindrance):
            if not is_new:
                return Why(Reason.UNSTABLE, "it keeps changing")
            why, missing = await self._precautions.take(order, answer, chain.failed)
            chain.steps.extendleft(Step(Kind.PLUG, *plug) for plug in missing)
            return why
        if answer is Hindrance.UNLOADED:
            return Why(Reason.NOT_LOADED)
        if order.wanted is None:
            return Why(Reason.PROTECTED if answer is Hindrance.UNBREAKABLE else Reason.UNREACHABLE)
        match answer:
            case Hindrance.UNSUPPORTED:
                found = is_new and self._add_supports(chain, order.position, order.wanted, patient)
                return None if found else Why(Reason.UNSUPPORTED)
            case Hindrance.OCCUPIED | Hindrance.NO_ROOM:
                cells = self._book.cells(order.position, order.wanted)
                if is_new and self._add_removals(chain, cells):
                    return None
                taken = (cell for cell in cells if not self._book.free[self._world.state_id(*cell)])
                block = self._world.block_at(next(taken, order.position))
                return Why(Reason.IN_THE_WAY, block.name if block else "")
            # In a live circuit a temporary block could carry power.
            case Hindrance.NO_FACE if turn_of(self._book, order.wanted) in _LIVE and self._clicks.stamp(
                order
            ):
                chain.tried.discard((order.position, answer))
                return None
            case Hindrance.NO_FACE if is_new:
                return await self._add_props(chain, order, order.wanted, patient)
            case Hindrance.NEIGHBOURS if is_new and self._is_a_rail_by_hand(order.wanted):
                return await self._add_guides(chain, order.position)
            case Hindrance.NEIGHBOURS if is_new and self._lift_frame(chain, order.position, order.wanted):
                return None
            case Hindrance.NO_FACE | Hindrance.NEIGHBOURS | Hindrance.NO_CLICK if self._clicks.stamp(order):
                chain.tried.discard((order.position, Hindrance.NO_FACE))
                return None
        return Why(Reason.UNREACHABLE if answer is Hindrance.NO_FACE else Reason.NO_RULE, answer.value)

    def may_open(self, position: BlockPos) -> bool:
        """In creative the item sets the state, from any side."""
        state = self._state
        is_to_place = state.survey.status_at(position) == Status.MISSING and not state.order.clearing
        return (
            is_to_place and not self._place.bot.me.is_creative and self._openings[position] < _MOST_OPENINGS
        )

    async def add_opening(self, chain: Chain, *, patient: bool) -> bool:
        """For a first step that is out of reach. False if no few blocks, put up or taken out, would help."""
        place, position = self._place, chain.steps[0].position
        if (wanted := self._state.order.goal(self._world, position)) is None:
            return False
        self._openings[position] += 1
        block = place.supply.scaffold(place)
        search = OpeningFinder(
            self._state,
            self._world,
            place.body.hands.solver,
            place.bot.me.reach,
            staying={*chain.failed, *self._openings, *cells_of(self._chains)},
        ).find(
            position,
            wanted,
            self._finder(position, wanted) if block else None,
            # In a house it may only have been put off, as not worth a climb yet.
            unless_in_sight=patient and not self._state.has_moving_parts,
        )
        if (opening := await place.bot.runtime.work(search)) is None:
            return False
        self._prop_up_in_a_gap(chain, opening.lifts, opening.props, block)
        return True

    async def add_water(self, chain: Chain, order: Order) -> Why | None:
        """Coral that cannot go after its water has it poured straight away, with no trip in between."""
        place, state, position = self._place, self._state, order.position
        wet = water_to_come(state, self._world, position, order.wanted) if order.wanted else []
        if not wet or (position, wet[0]) in chain.tried:
            return None
        if self._clicks.awaits_water(order):
            return Why(Reason.UNSUPPORTED)
        if why := why_not_watered(state, self._world, position, wet[0]):
            return why
        items = [
            item for cell in (position, wet[0]) for item in state.blueprint.costs[state.site.index_at(cell)]
        ]
        if not place.bot.me.is_creative and not all(map(place.bot.inventory.count, items)):
            place.body.hands.offer([])
            await place.fetch([(item, 1) for item in items])
            if lacking := [item for item in items if not place.bot.inventory.count(item)]:
                return Why(Reason.NO_MATERIAL, lacking[0])
        chain.tried.add((position, wet[0]))
        chain.surround((), [Step(Kind.WET, wet[0])])
        return None

    async def pick_up(self, lifted: BlockPos) -> None:
        """The block is needed again in a moment, and by then its drop could be walled in."""
        bot, place = self._place.bot, self._place
        if bot.me.is_creative:
            return
        place.body.hands.offer([])
        await bot.sleep(_LANDING_SECONDS)
        item = self._book.item(self._state.blueprint.wanted(lifted) or 0)
        for drop in list(bot.context.drops.own()):
            is_it = (
                drop.item and drop.item.name == item and math.dist(drop.position[::2], lifted[::2]) < _ROLL
            )
            if is_it and await place.access.climb_to(cells_touching(drop.position)):
                await bot.runtime.until(lambda: drop.id not in bot.world.entities, _LANDING_SECONDS)  # noqa: B023

    def see_to_the_drop(self, prop: BlockPos) -> None:
        """A temporary block whose drop has to be caught is dug as carefully as any other block."""
        if prop in self._state.props and not self._place.bot.me.is_creative:
            losses = Foresight(self._world).losses(prop)
            if losses and can_be_caught(prop, losses):
                self._state.props.discard(prop)

    def _add_precaution(self, chain: Chain, first: First | Plug, is_new: bool) -> Why | None:
        cell = first.cell
        if cell in chain.failed:
            return chain.failed[cell]
        block = self._precautions.block_for(first) if isinstance(first, Plug) else None
        if not is_new or (isinstance(first, First) and any(step.position == cell for step in chain.steps)):
            chain.failed[cell] = Why(Reason.UNSTABLE, "it keeps coming back")
        elif isinstance(first, Plug) and block is None:
            chain.failed[cell] = NO_PLUG
        else:
            chain.precautions.add(cell)
            chain.steps.appendleft(Step(Kind.SITE if block is None else Kind.PLUG, cell, block))
        return None

    async def _add_breakers(self, chain: Chain) -> None:
        breakers = await self._clicks.caution.find_breakers(chain.steps[0].position, chain.failed)
        self._clicks.forget(chain.steps[0].position)
        self._lift(chain, *breakers)

    def _lift(self, chain: Chain, out: Sequence[BlockPos], back: Sequence[BlockPos]) -> None:
        self._state.lifts.update(out)
        chain.surround((Step(Kind.LIFT, cell) for cell in out), (Step(Kind.SITE, cell) for cell in back))

    def _is_a_rail_by_hand(self, wanted: int) -> bool:
        return is_rail(self._world.registry.state(wanted)) and not self._place.bot.me.is_creative

    async def _add_guides(self, chain: Chain, position: BlockPos) -> Why | None:
        place, state = self._place, self._state
        barred, block = cells_of(self._chains) | state.clicked, place.supply.scaffold(place)
        finder = GuideFinder(state, self._world, place.body.hands.solver, block, barred)
        own_kind, why = state.blueprint.block_at(position).name, _BENT
        # The bot carries its own kind anyway. Only a plain rail curves, and only that carries no power.
        for kind in dict.fromkeys((own_kind, "rail", "powered_rail")):
            if (guides := await place.bot.runtime.work(finder.find(position, kind))) is None:
                continue
            spares = sum(map(is_rail, guides.props.values()))
            if not await self._has_rails(kind, spares + (kind == own_kind)):
                lack = f"it is laid against {counted(spares, 'spare ' + kind)}, beyond the bill"
                why = Why(Reason.NO_MATERIAL, lack) if why is _BENT else why
                continue
            out = [Step(Kind.LIFT, cell) for cell in (*guides.gaps, *guides.lifts)]
            props = [Step(Kind.PROP, *prop) for prop in guides.props.items()]
            removals = [Step(Kind.REMOVE, cell) for cell in reversed(guides.props)]
            relaid, closed = (
                [Step(Kind.SITE, cell) for cell in each] for each in (guides.lifts, guides.gaps)
            )
            chain.surround(out + props, relaid + removals + closed)
            state.props.update(guides.props)
            state.lifts.update(step.position for step in out)
            return None
        return why

    async def _has_rails(self, kind: str, count: int) -> bool:
        """The spares of the last one may still lie where they were dug."""
        if self._place.shortfall({kind: count}):
            await self._place.access.fetch_drops()
        return not self._place.shortfall({kind: count})

    def _lift_frame(self, chain: Chain, door: BlockPos, wanted: int) -> bool:
        if self._place.bot.me.is_creative:
            return False
        solver, staying = self._place.body.hands.solver, {*chain.failed, *cells_of(self._chains)}
        frame = find_frame(self._state, self._world, solver, door, wanted, staying)
        self._lift(chain, frame, frame[::-1])
        return bool(frame)

    def _add_removals(self, chain: Chain, cells: Iterable[BlockPos]) -> bool:
        state = self._state
        removals = [
            Step(Kind.REMOVE, cell)
            for cell in cells
            if state.guard.is_scaffold(self._world, cell)
            and cell not in state.props
            and self._place.claims.may_remove(cell)
        ]
        chain.steps.extendleft(removals)
        return bool(removals)

    def _add_supports(self, chain: Chain, position: BlockPos, wanted: int, patient: bool) -> bool:
        state, supports = self._state, self._book.supports(position, wanted)
        busy = cells_of(self._chains)
        awaited = [cell for cell in supports if state.order.is_awaited(cell) and cell not in busy]
        if patient and awaited == [position.step(Face.UP)] and not self._flies_indoors(position):
            # A ceiling out of turn costs a climb or temporary blocks of its own.
            return False
        chain.steps.extendleft(Step(Kind.SITE, cell) for cell in awaited)
        # With nothing to take its place, scaffolding in the only support may as well stay.
        is_futile = (
            len(supports) == 1
            and state.options.support is None
            and not state.blueprint.is_to_place(*supports)
        )
        if (not is_futile and self._add_removals(chain, supports)) or awaited:
            return True
        below, block = position.step(Face.DOWN), state.options.support
        if block is None or below not in supports or not state.guard.takes_support(self._world, position):
            return False
        chain.steps.appendleft(Step(Kind.SUPPORT, below, block))
        return True

    async def _add_props(self, chain: Chain, order: Order, wanted: int, patient: bool) -> Why | None:
        position = order.position
        anchors = self._clicks.shafts.anchors(position) or self._book.anchors(position, wanted)
        row = await self._place.bot.runtime.work(self._finder(position, wanted).row(anchors))
        # A row of hoppers is laid from its far end, so that none needs a temporary block.
        is_the_only_way = len(anchors) == 1 and not self._clicks.shafts.waits(anchors[0], position)
        temporary = [prop.position for prop in row or () if prop.temporary]
        # There may be nowhere to stand from which to catch its drop, and then it would have to stay.
        is_risky = not self._place.bot.me.is_creative and any(map(Foresight(self._world).losses, temporary))
        if (row is None or is_the_only_way or is_risky) and (own := self._anchor_to_come(chain, anchors)):
            chain.tried.discard((position, Hindrance.NO_FACE))
            return self._add_precaution(chain, First(own), is_new=True)
        most = 0 if self._place.bot.me.may_fly and not self._flies_indoors(position) else _PATIENT_PROPS
        if patient and len(temporary) > most and self._can_wait(position, wanted, anchors):
            return Why(Reason.UNSUPPORTED)
        block = self._place.supply.scaffold(self._place) if temporary else None
        if row is None or (temporary and block is None):
            if self._clicks.stamp(order):
                chain.tried.discard((position, Hindrance.NO_FACE))
                return None
            if row is None:
                return Why(Reason.UNREACHABLE, "nothing to place it against")
            return Why(Reason.NO_MATERIAL, "it needs a temporary block to be placed against")
        self._prop_up(chain, row, block)
        return None

    def _anchor_to_come(self, chain: Chain, anchors: Iterable[BlockPos]) -> BlockPos | None:
        """A block of the build that a walker places out of turn where no temporary one may go."""
        order, position, busy = self._state.order, chain.steps[0].position, cells_of(self._chains)
        for cell in () if self._place.bot.me.is_creative else anchors:
            is_new = cell not in order.parked and (position, First(cell)) not in chain.tried
            if is_new and order.is_awaited(cell) and cell not in busy:
                chain.tried.add((position, First(cell)))
                return cell
        return None

    def _finder(self, position: BlockPos, wanted: int) -> SupportFinder:
        state, is_creative = self._state, self._place.bot.me.is_creative
        cells = self._book.cells(position, wanted)
        barred = cells_of(self._chains) | state.props | state.clicked | cells.keys()
        barred.update(self._clicks.shafts.cells(position))

        def may_go_early(cell: BlockPos) -> bool:
            return state.order.is_awaited(cell) and (is_creative or not self._clicks.shafts.would_hide(cell))

        return SupportFinder(
            self._world,
            state.blueprint,
            may_go_early,
            barred,
            drops=not is_creative,
            is_a_hole=self._place.access.is_a_hole,
            serves=cells,
        )

    def _prop_up(self, chain: Chain, row: Sequence[Prop], block: BlockState | None) -> None:
        temporary = [prop.position for prop in row if prop.temporary]
        removals = (Step(Kind.REMOVE, cell) for cell in reversed(temporary))
        chain.surround((_step_for(prop, block) for prop in row), removals)
        self._state.props.update(temporary)

    def _prop_up_in_a_gap(
        self, chain: Chain, gap: Sequence[BlockPos], row: Sequence[Prop], block: BlockState | None
    ) -> None:
        """The temporary blocks go up and come down while the gap is open."""
        self._lift(chain, gap, gap[::-1])
        lifts = [chain.steps.popleft() for _ in gap]
        self._prop_up(chain, row, block)
        chain.steps.extendleft(reversed(lifts))

    def _flies_indoors(self, position: BlockPos) -> bool:
        """There the ceiling that a cell waits for could be the block that closes the room."""
        return (
            self._place.bot.me.may_fly
            and position in self._state.site.box
            and not self._state.blueprint.is_outdoors(position)
        )

    def _can_wait(self, position: BlockPos, wanted: int, anchors: Iterable[BlockPos]) -> bool:
        above = position.step(Face.UP)
        is_cube = self._world.registry.traits.item(wanted) & int(Trait.FULL_CUBE)
        if is_cube or above not in anchors or not self._state.order.is_awaited(above):
            return False
        # What rests on this cell will never come first.
        return position not in self._book.supports(above, self._state.blueprint.wanted(above) or 0)


def _step_for(prop: Prop, block: BlockState | None) -> Step:
    return Step(Kind.PROP, prop.position, block) if prop.temporary else Step(Kind.SITE, prop.position)
