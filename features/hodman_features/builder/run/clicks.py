"""The next click at each cell, remembered until something beside it changes."""

from __future__ import annotations

from collections.abc import Container, Generator, Iterable, Iterator, Mapping, Sequence

from hodman.body import Order
from hodman.placement import Hindrance, Plan
from hodman_features.builder.model.order import Band
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.plan.breakers import Need
from hodman_features.builder.plan.coral import must_wait, water_to_come
from hodman_features.builder.plan.overhangs import further_in
from hodman_features.builder.plan.rail_order import way_to_lay
from hodman_features.builder.plan.readiness import full_item
from hodman_features.builder.plan.safe_way import Careful, Ebbing, First, Plug
from hodman_features.builder.plan.shafts import Shafts
from hodman_features.builder.plan.sheets import Sheet, columns_of_a_sloping_sheet
from hodman_features.builder.run.caution import Caution, Doubt
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos, Box, Face, Vec3

_CELLS_A_SLICE = 12
_MOST_REMEMBERED = 4096
# A cell and those that touch it.
_AROUND = ((0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1))

Click = tuple[Order, Plan]
Answer = Plan | Hindrance | Why | First | Plug | Careful | Ebbing | Doubt | Need


class Clicks:
    def __init__(self, place: Workplace, layers: int) -> None:
        self.caution = Caution(place)
        self.layers = layers
        self._claims = place.claims
        self._state = place.state
        self._world = place.bot.world
        self._hands = place.body.hands
        self._items = place.body.items
        self._me = place.bot.me
        columns = None if self._me.may_fly else columns_of_a_sloping_sheet(place.state.blueprint)
        self.sheet = Sheet(place.state, columns) if columns else None
        self.shafts = Shafts(place.state, self._world, are_needed=not self._me.is_creative)
        self._known: dict[tuple[int, int, int], tuple[Order, Answer]] = {}
        self._safe_now: dict[Order, bool] = {}
        self._circumstances: object = None
        # The cells that nothing would get the bot to, with how many cells were right then.
        self._in_vain: dict[BlockPos, int] = {}

    def forget(self, changed: BlockPos) -> None:
        x, y, z = changed
        for dx, dy, dz in _AROUND:
            self._known.pop((x + dx, y + dy, z + dz), None)
        for cell in self.shafts.cells(changed):
            self._known.pop(cell, None)

    def forget_all(self) -> None:
        self._known.clear()
        self._in_vain.clear()
        self.caution.unbreakable.clear()

    def stamp(self, order: Order) -> bool:
        """Let the creative item set the state, if that is possible and has not been tried."""
        state, position = self._state, order.position
        if order.wanted is None or position in state.stamped or not self._me.is_creative:
            return False
        if position in state.ledger.scaffold or not state.blueprint.wants_block(position):
            return False
        state.stamped.add(position)
        self.forget(position)
        return True

    def note_out_of_reach(self, cell: BlockPos) -> None:
        """It is not searched for again until more is built, whatever temporary blocks come and go."""
        self._in_vain[cell] = self._state.survey.correct
        self._known.pop(cell, None)

    def at(self, cell: tuple[int, int, int]) -> tuple[Order, Answer]:
        """What the build order wants done at a cell of the site, and how."""
        known = self._known.get(cell)
        if known is None:
            if len(self._known) > _MOST_REMEMBERED:
                self._known.clear()
            order = self.order(BlockPos(*cell))
            is_dry = order.wanted and water_to_come(self._state, self._world, order.position, order.wanted)
            is_early = self._would_see_a_change(order) or is_dry
            known = order, Hindrance.NEIGHBOURS if is_early else self.plan(order)
            if known[1] is not Need.TIME:
                self._known[cell] = known
        return known

    def must_wait(self, cell: tuple[int, int, int]) -> bool:
        """Whether `at` has no answer in this tick. A pond takes a forecast for each of its cells."""
        return cell not in self._known and (self.caution.is_tired or self.at(cell)[1] is Need.TIME)

    def work_out(self, cells: Iterable[Sequence[int]]) -> Generator[None, None, None]:
        """In slices, so that `sort_out` then finds them known."""
        new = ((x, y, z) for x, y, z in cells if (x, y, z) not in self._known)
        for count, cell in enumerate(new, 1):
            if not self.caution.is_tired:
                self.at(cell)
            if not count % _CELLS_A_SLICE:
                yield

    def band(self, area: Box) -> Band:
        state = self._state
        under_way = self._hands.in_flight
        # Those of this very tick are not in the job's state yet.
        sent = under_way.keys() - state.clicked
        begun = (cell for cell in sent if state.is_half_made(cell, under_way[cell]))
        band = state.order.band(area, self.layers, state.clicked | sent, state.holding_back.union(begun))
        return self.sheet.with_edge(band, self._me.position.block, area) if self.sheet else band

    def sort_out(
        self, cells: Iterable[Sequence[int]], but: Container[BlockPos]
    ) -> tuple[list[Click], list[Order]]:
        """Of the cells that are this bot's to do: those that have a click, and those that have none yet."""
        stuck: list[Order] = []
        return list(self.one_by_one(cells, but, stuck)), stuck

    def one_by_one(
        self, cells: Iterable[Sequence[int]], but: Container[BlockPos], stuck: list[Order]
    ) -> Iterator[Click]:
        """As `sort_out`, for a caller that needs only the first few."""
        tile_of = self._state.order.tile_of
        for x, y, z in cells:
            if (cell := BlockPos(x, y, z)) in but or not self._claims.is_open(cell, tile_of(cell)):
                continue
            if self.must_wait((x, y, z)):
                continue
            order, answer = self.at((x, y, z))
            if not self.is_allowed(order, answer):
                continue
            if isinstance(answer, Plan):
                yield order, answer
            else:
                stuck.append(order)

    def order(self, position: BlockPos) -> Order:
        state = self._state
        wanted = state.order.goal(self._world, position)
        sign = state.site.sign_at(position) if wanted is not None and state.site.schematic.signs else None
        item = state.furnishing.banners.get(position)
        if state.furnishing.early_cells and self._me.is_creative:
            item = item or full_item(state, self._world, position)
        return Order(position, wanted, sign, position in state.stamped, item=item)

    def plan(self, order: Order, failed: Mapping[BlockPos, Why] = {}) -> Answer:
        """`failed` has the cells that could not be cleared or plugged for the sake of this one."""
        state, position = self._state, order.position
        if why := state.why_worn_out(self._world, position, digging=order.wanted is None):
            return why
        if order.wanted is None:
            return self._plan_dig(order, failed)
        if self._in_vain.get(position) == state.survey.correct and position not in state.ledger.scaffold:
            return Why(Reason.UNREACHABLE)
        # What rests on a temporary block would fall or pop off when that goes.
        if (
            state.ledger.scaffold
            and position not in state.props
            and any(
                cell in state.ledger.scaffold
                for cell in state.blueprint.book.supports(position, order.wanted)
            )
        ):
            return Hindrance.UNSUPPORTED
        plan = self._hands.plan_for(order)
        if position not in state.ledger.scaffold and (
            way := self.shafts.way_to_place(position, plan, failed)
        ):
            return way
        if plan is Hindrance.NO_FACE:
            return self._why_not_poured(position, order.wanted) or plan
        if not isinstance(plan, Plan):
            return plan
        if plan.room and not state.order.clearing and position not in state.ledger.scaffold:
            inner = further_in(state, self._world, position)
            if inner is not None and inner not in failed:
                return First(inner)
        rail = None if position in state.ledger.scaffold else way_to_lay(state, self._world, plan, failed)
        return rail or self.caution.way_to_place(plan, failed) or plan

    def _why_not_poured(self, position: BlockPos, wanted: int) -> Why | Need | None:
        """Known beforehand, it spares putting up a block to pour against and digging it again."""
        registry = self._world.registry
        if self._state.blueprint.book.needs_water(wanted):
            wanted = registry.state_id(registry.blocks["water"].default)
        is_pour = registry.block_of(wanted).name in ("water", "lava")
        return self.caution.why_not_poured(position, wanted) if is_pour else None

    def _plan_dig(self, order: Order, failed: Mapping[BlockPos, Why]) -> Answer:
        why = self._state.guard.why_not_cleared(self._world, order.position)
        if why is None:
            return self.caution.way_to_dig(order.position, failed) or self._hands.plan_for(order)
        # Nobody is asked to agree to a dig that is unsafe, and that is then the better reason.
        way = self.caution.way_to_dig(order.position, failed) if why.reason is Reason.IN_THE_WAY else None
        return way if isinstance(way, Why) else why

    def is_safe_now(self, order: Order, plan: Plan, feet: Vec3) -> bool:
        """What was worked out earlier may rest on blocks that have changed since, further off."""
        if not self.caution.is_touchy(order.position):
            return True
        circumstances = self._world.revision, len(self._hands.in_flight), feet.block
        if circumstances != self._circumstances:
            self._circumstances = circumstances
            self._safe_now.clear()
        if order not in self._safe_now:
            self._safe_now[order] = self.caution.is_safe_now(order, plan, feet)
            if not self._safe_now[order]:
                self._known.pop(order.position, None)
                if self.caution.is_pondering(order.position):
                    return self._safe_now.pop(order)
        return self._safe_now[order]

    def is_allowed(self, order: Order, answer: Answer) -> bool:
        """Whether the other bots let this one see to the cell now."""
        if not isinstance(answer, Plan):
            return self._claims.allows(order.position, None)
        is_left = self._claims.share.leaves(answer) and not self.has_items(answer)
        return not is_left and self._claims.allows(order.position, answer)

    def awaits_water(self, order: Order) -> bool:
        """Live coral goes after the water beside it, where it can."""
        return bool(order.wanted) and must_wait(self._state, self._world, order.position, order.wanted or 0)

    def _would_see_a_change(self, order: Order) -> bool:
        """An observer pulses when the cell before it is filled, so that cell goes first if it can."""
        state = self._world.registry.state(order.wanted) if order.wanted else None
        if state is None or state.name != "observer" or state["facing"] == "up":
            return False
        return self._state.order.has_task(order.position.step(Face.named(state["facing"])))

    def has_items(self, plan: Plan) -> bool:
        return not plan.items or any(map(self._items.can_hold, plan.items))
