"""One bot's part in a shared job."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Collection, Container, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

from hodman import Bot, NoPath
from hodman.paths import Outside, body_cells
from hodman.placement import Plan
from hodman_features.builder import Claims, Reason, Teamwork, Tile, Why, Worker
from hodman_features.crew.share import CrewShare
from hodman_features.crew.state import Call, CrewState
from hodman_protocol.geometry import FACES, BlockPos, Box

# The others see a body where it was a moment ago.
_TRAIL_TICKS = 6
# A meal or a short command does not make a bot absent.
_BREAK_SECONDS = 10.0
_IDLE_TICKS_TO_LET_GO, _IDLE_TICKS_TO_DOZE, _DOZE_TICKS = 3, 8, 3
# As long as it may take to look through every tile.
_LOOK_TICKS = 12
# With nothing to do in its plot, a walker helps elsewhere for a while. Not soon, as it spends its own
# plot's materials there, and those that the other saves can only get to it by way of the chests.
_IDLE_TICKS_TO_ROAM, _ROAMING_SECONDS = 300, 10.0
_ASKED_SECONDS = 1.0
_CLIMBING_OUT_SECONDS, _PILLAR_DEPTH = 30.0, 4
_WELL_CLEAR = 3
_RELIEF_TICKS = 10
_HALT_SECONDS, _PACKING_SECONDS = 30.0, 1800.0


@dataclass(frozen=True, slots=True)
class _Filling:
    state: CrewState[Member]
    asker: Member

    def __contains__(self, cell: Any) -> bool:
        state, asker = self.state, self.asker
        return state.sent.is_any_taken((cell,), asker, state.now()) and not asker.bot.world.state_id(*cell)


class Member(Claims, Teamwork):
    is_alone = False

    def __init__(self, state: CrewState[Member], bot: Bot) -> None:
        self.bot = bot
        # Whether it is known to be in the job's world.
        self.is_vouched = False
        # Why it takes no part although it is there.
        self.trouble = ""
        # Until then the place where it dropped out is kept for it.
        self.expected_until = self.seen_working = -math.inf
        self.is_expected_to_join = False
        self.has_packed = self.is_mid_chain = False
        # It counts as packed only because it was away when the crew was dismissed.
        self.was_excused = False
        self.grave: BlockPos | None = None
        # It could not put its materials into a chest, so it has to place them itself.
        self.has_own_materials = False
        self.idle_since: int | None = None
        self._idle_at = 0
        self._has_chains = False
        self._state, self._build_state = state, state.build_state
        self.share: CrewShare[Member] = CrewShare(state, self)
        self._tile: Tile | None = None
        self._roams_until = -math.inf
        self._way: frozenset[BlockPos] = frozenset()
        self._floors: frozenset[BlockPos] = frozenset()
        self._trail: deque[list[BlockPos]] = deque(maxlen=_TRAIL_TICKS)
        self._asked_to_move = -math.inf
        # Cells in the way of which is a bot that will not move.
        self._blocked: dict[BlockPos, Why] = {}
        self._is_way_cut = False
        self._cuts: set[BlockPos] = set()

    @property
    def is_here(self) -> bool:
        return self.is_vouched and self.bot.me.in_world and not self.bot.is_stopped

    @property
    def is_expected(self) -> bool:
        return not (self.is_here or self.bot.is_stopped) and self._state.now() < self.expected_until

    @property
    def is_active(self) -> bool:
        return self.is_here and not self.trouble and self._state.now() - self.seen_working < _BREAK_SECONDS

    @property
    def is_starting(self) -> bool:
        return self.is_here and not self.trouble and self.seen_working == -math.inf

    @property
    def is_counted_on(self) -> bool:
        return self.is_active or self.is_expected or self.is_expected_to_join or self.is_starting

    @property
    def plot(self) -> Box | None:
        state = self._state
        is_kept = state.call is Call.WORK and state.now() >= self._roams_until
        return state.busy_plot_of(self) if is_kept else None

    @property
    def keeps_scaffold(self) -> bool:
        state = self._state
        if self is not state.foreman and (self.trouble or self.has_packed):
            return False
        return self.is_here or self.is_expected

    @property
    def is_wanted(self) -> bool:
        return self._state.call is Call.WORK and not self._state.is_spare(self)

    @property
    def is_idle(self) -> bool:
        """A walker's search and climb take many ticks with no click in hand, but that is not idling."""
        return (
            self.idle_since is not None and self.bot.runtime.tick - self._idle_at <= _DOZE_TICKS + _LOOK_TICKS
        )

    def note_body(self) -> None:
        """Called every tick, whatever the bot is doing."""
        feet = self.bot.me.position
        self._trail.append(body_cells(feet))
        self._hold_room()
        under = feet.offset(0, -0.01, 0)
        stood_on = () if self.bot.me.flying else (cell for cell in body_cells(under) if cell.y <= under.y)
        self._state.floors.hold(self, self._floors.union(stood_on))

    def note_shut_in(self) -> None:
        self.trouble = f"shut in at {self.bot.me.position.block}"

    def give_up_place(self) -> None:
        self._way = self._floors = frozenset()
        self._trail.clear()
        self._state.rooms.hold(self, self._way)
        self._state.planned.hold(self, frozenset())
        self._state.floors.hold(self, self._floors)
        self._state.beside_props.hold(self, frozenset())

    def is_free(self, tile: Tile) -> bool:
        state, plot = self._state, self.plot
        if plot and not plot.overlap(self._build_state.order.box_of(tile)):
            return False
        return (state.call is Call.WORK or self is state.foreman) and state.tiles.get(tile, self) is self

    def is_open(self, cell: BlockPos, tile: Tile) -> bool:
        state, plot = self._state, self.plot
        if (plot and cell not in plot) or (cell in state.planned and state.planned.others_at(cell, self)):
            return False
        return (state.call is Call.WORK or self is state.foreman) and state.tiles.get(tile, self) is self

    def take(self, tile: Tile | None) -> None:
        """A walker's tour crosses many tiles, so it holds its cells instead."""
        tiles = self._state.tiles
        if tile is None:
            self._state.planned.hold(self, frozenset())
        elif not self.bot.me.may_fly:
            return
        if self._tile is not None:
            del tiles[self._tile]
        self._tile = tile if tile is not None and tiles.setdefault(tile, self) is self else None

    def leave_for_a_trip(self) -> None:
        self.take(None)
        self.idle_since = None

    def keep_clear(self, mine: Collection[BlockPos]) -> Collection[BlockPos]:
        way = frozenset(mine)
        self._look_for_cuts(way - self._way)
        self._way = way
        self._hold_room()
        return self._state.rooms

    def allows(self, position: BlockPos, plan: Plan | None) -> bool:
        state, now = self._state, self._state.now()
        if plan is None:
            return not state.clicks.is_any_taken((position, *map(position.step, FACES)), self, now)
        if state.clicks.is_any_taken(plan.cells, self, now):
            return False
        if not self._has_chains and plan.room and state.beside_props.others_at(position, self):
            return False
        if plan.room and self._caps_a_mates_pillar(position):
            return False
        if reach := plan.reads_neighbours:
            x, y, z = (range(axis - reach, axis + reach + 1) for axis in position)
            if state.clicks.is_any_taken(product(x, y, z), self, now):
                return False
        in_the_way: list[Member] = []
        for cell in plan.cells:
            if cell in state.floors:
                in_the_way += state.floors.others_at(cell, self)
            if plan.room and cell in state.rooms:
                in_the_way += state.rooms.others_at(cell, self)
        for mate in in_the_way:
            mate._asked_to_move = now
            if mate.trouble or (state.call is Call.DISMISS and not mate._has_to_pack):
                self._blocked[position] = Why(Reason.BLOCKED, f"by {mate.bot.me.name}")
        return not in_the_way

    def _caps_a_mates_pillar(self, position: BlockPos) -> bool:
        """Whoever has just climbed out through a gap needs it a little longer, to dig the pillar."""
        state = self._state
        for depth in range(1, _PILLAR_DEPTH + 1) if state.laid_at else ():
            below = position.offset(0, -depth, 0)
            is_fresh = state.now() - state.laid_at.get(below, -math.inf) < _CLIMBING_OUT_SECONDS
            if is_fresh and self.bot.world.state_id(*below) and state.owner_of(below) not in (None, self.bot):
                return True
        return False

    def claim(self, cells: Iterable[BlockPos]) -> None:
        self._state.clicks.claim(self, cells, self._state.now())

    def clicking(self, cells: Iterable[BlockPos]) -> None:
        self._state.sent.claim(self, cells, self._state.now())

    def others_filling(self) -> Container[tuple[int, int, int]]:
        return _Filling(self._state, self)

    def gleans(self, drop: BlockPos) -> bool:
        return self._state.gleaner_of(drop, self) is self

    def rig(self, scaffold: BlockPos) -> None:
        self._state.laid_at[scaffold] = self._state.now()
        self._state.scaffold_owners[scaffold] = self.bot
        self.claim((scaffold,))
        for mate in self._state.rooms.others_at(scaffold, self):
            mate._is_way_cut = True

    def may_remove(self, scaffold: BlockPos) -> bool:
        state = self._state
        return state.owner_of(scaffold) in (None, self.bot) and not state.floors.others_at(scaffold, self)

    def others_scaffold(self) -> set[BlockPos]:
        state = self._state
        standing = self._build_state.ledger.scaffold.keys() - self._build_state.props
        return {cell for cell in standing if state.owner_of(cell) not in (None, self.bot)}

    def others_room(self) -> set[BlockPos]:
        return self._state.rooms.of_others(self)

    async def tend(self, worker: Worker) -> bool:
        state, in_flight = self._state, worker.body.hands.in_flight
        self.claim(in_flight)
        self._floors = frozenset(worker.access.footing).difference(worker.access.spare_footing)
        if not self.bot.me.may_fly:
            state.planned.hold(self, frozenset(worker.steering.cells_planned()))
        self._has_chains = bool(worker.prerequisites.active)
        self.is_mid_chain = bool(self._has_chains or in_flight)
        props = self._build_state.props & worker.prerequisites.cells()
        state.beside_props.hold(self, frozenset(prop.step(face) for prop in props for face in FACES))
        while self._blocked:
            worker.prerequisites.give_up(*self._blocked.popitem())
        if self._is_way_cut:
            self._is_way_cut = False
            worker.access.look_again()
        if self is state.foreman:
            state.is_patient = worker.prerequisites.patient
        elif state.call is Call.DISMISS or (not self.is_mid_chain and not self.is_wanted):
            return False
        worker.prerequisites.patient = state.is_patient
        if worker.next_order or in_flight or worker.access.travelling:
            self.idle_since = None
        else:
            await self.stand_by(worker)
        return True

    async def stand_by(self, worker: Worker) -> None:
        """With nothing to do, hold no tile, and get out of the way of whoever has."""
        runtime = self.bot.runtime
        since = self.idle_since if self.idle_since is not None and self.is_idle else runtime.tick
        self.idle_since, self._idle_at, idle = since, runtime.tick, runtime.tick - since
        if idle >= _IDLE_TICKS_TO_LET_GO:
            self.take(None)
        if idle >= _IDLE_TICKS_TO_ROAM and self.plot:
            self._roams_until = self._state.now() + _ROAMING_SECONDS
        patience = worker.steering.idle_ticks_to_make_way
        if self._state.plots and not self._state.busy_plot_of(self):
            patience = _IDLE_TICKS_TO_DOZE
        if idle >= patience and self._is_asked_to_move:
            await self.step_aside(worker)
        elif idle >= _IDLE_TICKS_TO_DOZE:
            await runtime.ticks(_DOZE_TICKS)

    async def step_aside(self, worker: Worker) -> bool:
        """False if the bot is shut in."""
        site, before = self._build_state.site.box, self.bot.me.position.block
        await worker.rest()
        is_out = await worker.access.leave()
        if is_out and self.bot.me.position.block == before and self._is_asked_to_move:
            with suppress(NoPath):
                await worker.body.legs.go(Outside(site.grown(_WELL_CLEAR)), "a place out of the way")
        self.give_up_place()
        self.note_body()
        self.idle_since, self._asked_to_move = None, -math.inf
        return is_out

    def call_in(self) -> None:
        self._state.call = Call.HALT

    def go_on(self) -> None:
        if self._state.call is Call.HALT:
            self._state.call = Call.WORK
            self._state.divide_site()

    async def halt(self) -> None:
        state = self._state
        if state.call is Call.WORK:
            state.call = Call.HALT
            await self.bot.runtime.until(
                lambda: not any(each.is_active and each.is_mid_chain for each in state.helpers), _HALT_SECONDS
            )

    async def dismiss(self, worker: Worker) -> bool:
        state = self._state
        state.call = Call.DISMISS
        if not await self.step_aside(worker) and any(each.is_active for each in state.helpers):
            # Another bot is made foreman meanwhile.
            self.note_shut_in()
            await self.bot.runtime.ticks(_RELIEF_TICKS)
            self.trouble = ""
        with worker.body.step("waiting for the crew to pack up"):
            await self.bot.runtime.until(
                lambda: not any(each._has_to_pack for each in state.helpers), _PACKING_SECONDS
            )
        for each in state.helpers:
            if not (each.has_packed or each.is_active):
                each.has_packed = each.was_excused = True
        return True

    @property
    def _is_asked_to_move(self) -> bool:
        return self._state.now() - self._asked_to_move < _ASKED_SECONDS

    @property
    def _has_to_pack(self) -> bool:
        is_awaited = self.is_expected and not self.bot.me.is_creative
        return not self.has_packed and (self.is_active or is_awaited)

    def _hold_room(self) -> None:
        self._state.rooms.hold(self, self._way.union(*self._trail))

    def _look_for_cuts(self, cells: Collection[BlockPos]) -> None:
        """A way out takes some ticks to find, in which another bot may have built across it."""
        free, world = self._build_state.blueprint.book.free, self.bot.world
        for cell in self._state.clicks.lately_of_others(cells, self):
            if cell not in self._cuts and (
                cell in self._build_state.clicked or not free[world.state_id(*cell)]
            ):
                self._cuts.add(cell)
                self._is_way_cut = True
