"""Access on foot."""

from __future__ import annotations

import contextlib
import math
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import takewhile
from uuid import UUID

from hodman.paths import Goal, Inside, NoPath, Path, body_cells
from hodman.placement import Plan
from hodman.runtime import Fiber
from hodman_features.builder.model.problems import Reason
from hodman_features.builder.run.access import StopRequest
from hodman_features.builder.run.travel import bring_into_view
from hodman_features.builder.run.walk.digging import ScaffoldDigger
from hodman_features.builder.run.walk.doorways import Doorways
from hodman_features.builder.run.walk.drops import DugScaffolding
from hodman_features.builder.run.walk.exposure import Exposure
from hodman_features.builder.run.walk.navigator import Navigator
from hodman_features.builder.run.walk.overhangs import dig_down_beside
from hodman_features.builder.run.walk.pits import Pits
from hodman_features.builder.run.walk.removal import ScaffoldRemover
from hodman_features.builder.run.walk.route import Move, Route, Step
from hodman_features.builder.run.walk.stances import Stance, Work
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_features.builder.run.walk.tour.guide import Guide
from hodman_features.builder.run.walk.tour.tour import Tour
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Vec3

BAND = 3
# A click that came to nothing this often is left until the builder asks for it.
_FREE_TRIES = 2
# From further than this outside the site, the bot first walks to it like anyone else.
_FAR = 24
# With work further off than this, the bot is done where it is.
_ELSEWHERE = 14
_FAR_BELOW = 3
# From so high the bot does not come down for a click that a later pass will try again.
_HIGH_UP = 16
_ROUNDS = 3
_RESHAPED = ("_stairs", "_fence", "_wall", "_pane", "_bars")
_REACTION_TICKS = 6
_OVERGROWN = "I put no scaffolding in the snow or plants round the site. Clear a patch for it."
_IN_THE_PIT = "I stay in the pit, as climbing out would lose scaffolding. My next job takes me out."


class OnFoot:
    band = BAND

    def __init__(self, place: Workplace) -> None:
        self._place, self._me = place, place.bot.me
        self.surroundings = Surroundings(place)
        self.guide: Guide | None = None
        self._navigator = Navigator(self.surroundings)
        doorways = Doorways(self.surroundings, self._navigator)
        digger = ScaffoldDigger(self.surroundings, self._navigator, doorways)
        self._drops = DugScaffolding(self.surroundings, doorways)
        self._remover = ScaffoldRemover(self.surroundings, self._navigator, digger, self._drops)
        self._exposure = Exposure(self.surroundings, self._navigator, self._remover, self._drops)
        self._pits = Pits(self.surroundings, self._navigator)
        self._work = place.bot.runtime.work
        self._walk: Fiber[None] | None = None
        self._tries: Counter[BlockPos] = Counter()
        # Scaffolding that is not worth another journey.
        self._left_standing: set[BlockPos] = set()
        self._ahead: Route | None = None
        self._chosen: BlockPos | None = None
        # The cell that the way out starts in, the room that it needs and its floors.
        self._start: BlockPos | None = None
        self._room: frozenset[BlockPos] = frozenset()
        self._floors: frozenset[BlockPos] = frozenset()
        self._to_be_dug: frozenset[BlockPos] = frozenset()
        # The cell that a stroll is leaving. The way out leads through it.
        self._passing: BlockPos | None = None

    @property
    def travelling(self) -> bool:
        return self.guide.is_walking if self.guide else self._walk is not None and not self._walk.done

    @property
    def keep_clear(self) -> Collection[BlockPos]:
        self._keep_way_out()
        journey = self._place.body.legs.journey
        ahead = journey.cells_ahead.union(self._reshapers()) if journey else ()
        feet = self._me.position
        # A tour leans out from a slab to lay the next one, which the feet are in the cell of.
        lowest = feet.y - 1e-3 if self.guide and self._me.on_ground else -math.inf
        return self._room.union((cell for cell in body_cells(feet) if cell.y >= lowest), ahead)

    @property
    def footing(self) -> Collection[BlockPos]:
        return self._floors.union(self._floors_in_use())

    @property
    def spare_footing(self) -> Collection[BlockPos]:
        depth = self.surroundings.ground_y - self._me.position.block.y
        if not (self._to_be_dug and self._navigator.stock.can_climb(depth)):
            return ()
        return self._to_be_dug.difference(self._floors_in_use())

    def _floors_in_use(self) -> set[BlockPos]:
        return self.surroundings.underfoot.union(
            self._ahead.floors if self._ahead and self.travelling else ()
        )

    def holds_back(self, plan: Plan) -> bool:
        flood = self.surroundings.perils.flood(plan)
        # The stance and the way out were chosen with only one pour in mind.
        is_unforeseen = plan.position != self._chosen and not self._room.isdisjoint(flood)
        if flood and (self.guide or self.travelling or is_unforeseen):
            return True
        return (
            self._place.body.legs.is_passing_through(plan.position)
            or self._navigator.stock.would_spend_way_out(plan)
            or self._exposure.holds_back(plan, self._floors)
        )

    def is_a_hole(self, cell: BlockPos) -> bool:
        return self.surroundings.will_be_shut_in(self.surroundings.landing(cell))

    def look_again(self) -> None:
        self.end_tour()
        self._forget_way_out()

    async def approach(self, request: StopRequest) -> tuple[BlockPos, Plan] | None:
        if await self._can_stay_up(request.plan.position):
            return None
        await self._halt()
        await self._navigator.stock.keep_for_way_out(request.plan)
        await self._come_to_site(request.plan.position)
        await self._clear_up_behind()
        if math.dist(request.plan.position, self._me.position) > _ELSEWHERE:
            await self._remover.tidy_aloft()
        if request.plan.position.y < self._me.position.y - _FAR_BELOW:
            await self._remover.tidy_before_coming_down(request.plan.position)
        await self._exposure.forestall(request.plan)
        others = [
            plan
            for plan in request.ready
            if self._tries[plan.position] < _FREE_TRIES and not self._exposure.holds_back(plan, self._floors)
        ]
        later = [BlockPos(*row) for row in request.upcoming.tolist()]
        # A click out of turn is not among the ready ones. Were it put off, they would build it in.
        is_out_of_turn = all(plan.position != request.plan.position for plan in request.ready)
        insists = is_out_of_turn or bool(request.failed) or not others
        work = Work(request.plan, insists, others, later, may_wait=not request.insists)
        found = await self._navigator.get_near(work, request.failed)
        if found is None and await self._leave_the_dead_end(insists=request.insists):
            found = await self._navigator.get_near(work, request.failed)
        if found is None and request.insists and await self._remover.take_down_round(request.plan.position):
            found = await self._navigator.get_near(work, request.failed)
        if found is None:
            return None
        stance, rest = found
        self._remover.note_work()
        self._chosen = stance.plan.position
        self._tries[self._chosen] += 1
        self._ahead = Route(tuple(rest))
        self._note_way_out(stance.feet.block, body_cells(stance.feet), stance.plan.cells)
        self._walk = self._place.body.scope.spawn(self._take_up(stance, rest))
        return stance.route.end.block, stance.plan

    async def go_on_tour(self, plan: Callable[[], Awaitable[Tour | None]]) -> bool:
        """False if there is none from here that ends with a way out."""
        await self._halt()
        await self._clear_up_behind()
        if self._remover.has_left_some_indoors() or (tour := await self._navigator.choose_tour(plan)) is None:
            return False
        self._remover.note_work()
        end, coming = tour.stops[-1].spot, tour.changes()
        self.guide, self._ahead, self._chosen = Guide(self.surroundings, tour), None, None
        self._note_way_out(end.feet.offset(0, 1e-3, 0).block, (), coming)
        self._floors |= {stop.spot.floor for stop in tour.stops}.difference(coming)
        return True

    def end_tour(self) -> None:
        """Where the legs are going, unless that is its last stop, the way out has to be found again."""
        if self.guide is not None:
            if not self.guide.tour.went_as_planned:
                self._forget_way_out()
            self._walk = self._place.body.scope.spawn(self.guide.finish())
            self.guide = None

    async def climb_to(self, cells: Collection[BlockPos], *, thrifty: bool = False) -> bool:
        await self._halt()
        return bool(cells) and await self._navigator.climb_to(cells, thrifty=thrifty)

    async def dig_down_beside(self, point: Vec3) -> bool:
        await self._halt()
        return await dig_down_beside(point, self.surroundings, self._navigator)

    async def fetch_drops(self) -> Collection[UUID]:
        if self._drops.lying() and not self._navigator.stock.is_fetching:
            await self._halt()
            await self._remover.tidy_aloft()
            await self._remover.fetch_drops()
        return self._drops.given_up

    async def walk_to(self, goal: Goal) -> bool:
        """Over what stands, however far round that leads."""
        await self._halt()
        try:
            await self._place.body.legs.go(goal, "the work")
        except NoPath:
            return False
        await self._work(self._navigator.look_for_way_out())
        return True

    def stroll_to(self, cell: BlockPos) -> bool:
        """Take one step, level or down, during which the hands carry on. False if no way out is known."""
        self._keep_way_out()
        here, way_out = self._me.position.block, self._navigator.way_out
        if way_out is None or here not in (step.cell for step in way_out.steps[:2]):
            return False
        steps = way_out.steps
        walked = list(takewhile(lambda step: step.move is Move.WALK, steps))
        on_the_way = next((number for number, step in enumerate(walked) if step.cell == cell), None)
        if on_the_way is None:
            steps = (Step(Move.WALK, cell.floor_centre), *steps[steps[0].cell != here :])
        self._navigator.way_out, self._passing = Route(steps[on_the_way:], way_out.cost), here
        self._note_way_out(cell, (), ())
        if cell.y < here.y:
            self._place.body.legs.follow(Path((cell.floor_centre,), flying=False))
        else:
            self._place.body.legs.shuffle_to(cell.floor_centre)
        return True

    async def step_out(self) -> None:
        await self._halt()
        if not self._navigator.stock.is_fetching:
            await self._remover.take_down_indoors()
            await self._remover.tidy_aloft()
            await self._remover.fetch_drops_aloft()
        await self._navigator.step_out()

    async def leave(self) -> bool:
        await self._halt()
        surroundings, is_out = self.surroundings, await self._tidy_and_get_out()
        while far_off := surroundings.scaffold_out_of_view - self._left_standing:
            self._left_standing.add(nearest := min(far_off, key=partial(math.dist, self._me.position)))
            if not await bring_into_view(self._place, nearest):
                break
            is_out = await self._tidy_and_get_out()
        self._remover.forget_what_never_stood()
        parked, remarks = self._place.state.order.parked, self._place.state.remarks
        remarks.discard(_OVERGROWN)
        if any(why.reason is Reason.UNREACHABLE for why in parked.values()) and surroundings.is_overgrown():
            remarks.add(_OVERGROWN)
        return is_out

    async def _tidy_and_get_out(self) -> bool:
        """As far as the site is in view. Getting out may take scaffolding of its own."""
        surroundings, is_out = self.surroundings, False
        for _ in range(_ROUNDS):
            if before := surroundings.scaffold:
                with self._place.body.step("taking the scaffolding down"):
                    await self._come_to_site(min(before))
                    await self._take_down_all()
            is_out = not await self._stays_in_the_pit() and await self._pits.climb_out()
            if surroundings.scaffold <= before:
                break
        self._left_standing |= surroundings.scaffold
        return is_out

    async def _clear_up_behind(self) -> None:
        await self._remover.take_down_indoors()
        await self._drops.gather()
        if self._drops.are_piling_up():
            await self.fetch_drops()

    async def _leave_the_dead_end(self, *, insists: bool) -> bool:
        """Only a way out may put scaffolding where the build wants a block.

        A post's hole is all that, and so is the way from a perch between walls that are yet to go up.
        """
        before = self.surroundings.scaffold
        is_cheap = insists or self._me.position.y < self.surroundings.ground_y + _HIGH_UP
        is_stuck = self._navigator.is_down_a_hole() or (is_cheap and self._navigator.is_on_a_perch())
        if not (is_stuck and await self._navigator.step_out()):
            return False
        await self._remover.take_down(self.surroundings.scaffold - before)
        return True

    async def _take_down_all(self) -> None:
        pit, here = await self._work(self._pits.with_scaffolding()), self._me.position.block
        # To get at scaffolding outside its pit, the bot will have to put some up in there.
        if not pit and here.y < self.surroundings.ground_y:
            pit = await self._work(self._pits.at(here))
        # What stands on a ledge of the pit is the way down into it.
        sunken = {cell for cell in self.surroundings.scaffold if cell.y < self.surroundings.ground_y - 1}
        await self._remover.take_down_all(but_over=pit | sunken if pit else ())
        if pit:
            with self._pits.as_the_way_out(pit):
                await self._remover.take_down_all()
                await self._navigator.step_out()
                await self._place.bot.sleep(1)
                await self._drops.pick_up()

    async def _stays_in_the_pit(self) -> bool:
        """No way out of a pit keeps the lowest block of its scaffolding, so none is taken without need."""
        surroundings, remarks, here = self.surroundings, self._place.state.remarks, self._me.position.block
        remarks.discard(_IN_THE_PIT)
        if here.y >= surroundings.ground_y:
            return False
        await self._work(surroundings.finished.explore())
        if stays := self._pits.is_the_sites(await self._work(self._pits.at(here))):
            remarks.add(_IN_THE_PIT)
        return stays

    def _reshapers(self) -> Iterator[BlockPos]:
        """Where a new block would reshape a stair, a fence or a pane that the body is about to touch."""
        me, world = self._me, self.surroundings.world
        soon = me.position.offset(_REACTION_TICKS * me.velocity.x, -0.5, _REACTION_TICKS * me.velocity.z)
        for cell in {*body_cells(me.position), *body_cells(soon)}:
            if (block := world.block_at(cell)) and block.name.endswith(_RESHAPED):
                yield from map(cell.step, HORIZONTAL_FACES)

    async def _can_stay_up(self, cell: BlockPos) -> bool:
        """A temporary block that is out of reach is not worth a trip. It goes with the scaffolding."""
        state, world = self._place.state, self.surroundings.world
        # To dig a bridge from under its feet the bot would lay another, and so on for ever.
        is_bridge = cell in self.surroundings.scaffold and not world.state_id(*cell.offset(0, -1, 0))
        if is_bridge and state.order.clearing:
            return True
        is_standing_prop = cell in state.props and state.guard.is_scaffold(world, cell)
        if not is_standing_prop or state.blueprint.is_to_place(cell):
            return False
        await self._place.bot.runtime.work(self.surroundings.finished.explore())
        return not self.surroundings.will_be_shut_in(cell)

    async def _halt(self) -> None:
        hands = self._place.body.hands
        hands.offer([])
        self.end_tour()
        await self._place.bot.runtime.until(lambda: not (hands.in_flight or self.travelling), 30.0)
        self._start = None

    async def _come_to_site(self, target: BlockPos) -> None:
        here = self._me.position.block
        if here not in self.surroundings.site.grown(_FAR) and math.dist(here[::2], target[::2]) > _FAR:
            await self._navigator.step_out()
            with contextlib.suppress(NoPath):
                await self._place.body.legs.go(Inside(self.surroundings.site.grown(_FAR // 2)), "the site")

    async def _take_up(self, stance: Stance, walk: Sequence[Step]) -> None:
        if not await self._navigator.follower.walk(walk, stance.feet):
            self._start = None

    def _forget_way_out(self) -> None:
        self._start = self._navigator.way_out = None
        self._to_be_dug = frozenset()

    def _keep_way_out(self) -> None:
        """Look again if the bot is not where it meant to be."""
        here = self._me.position.offset(0, 1e-3, 0).block
        if not all(self.surroundings.world.state_id(*cell) for cell in self._to_be_dug):
            self._forget_way_out()
        if here != self._passing or self._start is None:
            self._passing = None
        is_as_meant = self.guide is not None or self.travelling or here in (self._start, self._passing)
        if not is_as_meant and (self._me.on_ground or self._start is None):
            for _ in self._navigator.look_for_way_out():
                pass
            self._note_way_out(here, (), ())

    def _note_way_out(
        self, start: BlockPos, stance: Collection[BlockPos], coming: Collection[BlockPos]
    ) -> None:
        way_out = self._navigator.way_out
        self._start = start
        # The way out allows for the coming block, and may lead over it if that is a slab.
        needed = self.surroundings.needs_clear(way_out).difference(coming) if way_out else set()
        self._room = frozenset(needed.union(stance))
        if self._remover.has_left_some_indoors():
            self._room |= self._navigator.way_back
        self._floors = frozenset(way_out.floors if way_out else ()).difference(coming)
        order, is_shared = self._place.state.order, not self._place.claims.is_alone
        self._to_be_dug = frozenset(
            filter(order.has_task, self._floors if order.clearing and is_shared else ())
        )
