"""What stands in the way of a job, and how much of it clearing would break."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman.foresight import Fate, Foresight, Peril, is_lively, peril_of
from hodman.world import BlockMap, BlockView, World, has_trait
from hodman_features.builder.model.blueprint import AIR_ID
from hodman_features.builder.model.options import Obstacles
from hodman_features.builder.model.problems import Kind, Problem, Problems, Reason, Why
from hodman_features.builder.model.sifting import Mask, StateTest, beside, gather, mask_of, pieces, singles
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import LastSeen, Status
from hodman_features.builder.model.turns import spread
from hodman_features.builder.plan.harm import Harm
from hodman_features.builder.plan.safe_way import Careful, Plug, SafeWay
from hodman_features.schematics import OUTSIDE
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, BlockPos, Box, Face
from hodman_protocol.registry import Trait

BURIED = Why(Reason.BURIED, "it is shut in by ground outside the site. Dig a way to it")
_SEALED = Why(Reason.BURIED, "it is shut in by blocks whose drops it would burn. Open it from above")
_LARGEST_POCKET = 24
_DESTROYS = (Fate.POPPED, Fate.DECAYED, Fate.FALLEN)
# These take a drop from a block that they only touch at a corner, and a hopper from two above.
_GREEDY = (Peril.HOPPER, Peril.CACTUS, Peril.LAVA, Peril.FIRE)


class Clearing(NamedTuple):
    # Blocks in cells where the schematic wants another.
    in_the_way: Problems
    # What clearing would break and what it would leave. Both are empty in the other modes.
    to_break: BlockMap
    spared: Problems
    # The blocks that would break or decay with those, outside the job, by name.
    side_effects: Mapping[str, int]
    # The world once that is done.
    cleared: BlockView


def plan_clearing(
    state: BuildState, world: World, *, by_hand: bool, by_command: bool
) -> Generator[None, None, Clearing]:
    site, survey, view = state.site, state.survey, LastSeen(state.survey, world)
    scaffold = yield from mask_of(
        site, (at for at in state.ledger.scaffold if state.guard.is_scaffold(view, at))
    )
    in_the_way, broken, palette = (
        Problems(),
        np.full(site.grid.shape, OUTSIDE, np.uint16),
        dict[BlockState, int](),
    )

    def kind_of(found: int) -> Kind:
        return Kind(view.block_of(found), Reason.IN_THE_WAY)

    for box in pieces(site):
        where = site.slices_of(box)
        wrong = (survey.status[where] == int(Status.WRONG)) & ~scaffold[where]
        yield from gather(in_the_way, wrong, box.low, survey.found[where].copy(), kind_of)
    rehearsal = _Rehearsal(state, world, by_hand)
    if state.options.obstacles is Obstacles.CLEAR:
        yield from rehearsal.run(scaffold)
        if not by_command:
            yield from rehearsal.spare_the_buried()
    for box in pieces(site):
        where = site.slices_of(box)
        if (goes := rehearsal.gone[where]).any():
            ids, which = np.unique(survey.found[where][goes], return_inverse=True)
            numbers = [palette.setdefault(view.block_of(each), len(palette)) for each in ids.tolist()]
            broken[where][goes] = np.array(numbers, np.uint16)[which]
            yield
    spared = Problems(sorted(rehearsal.spared.values(), key=lambda each: (each.at.y, each.at.z, each.at.x)))
    side_effects = Counter(rehearsal.side_effects.values())
    return Clearing(in_the_way, BlockMap(site.origin, broken, list(palette)), spared, side_effects, rehearsal)


class _Rehearsal:
    """Clears the site from the top, in thought. It is a view of the world as far as it has got."""

    def __init__(self, build_state: BuildState, world: World, by_hand: bool) -> None:
        self.registry = registry = world.registry
        self.gone = np.zeros(build_state.site.grid.shape, np.bool_)
        self.spared: dict[BlockPos, Problem] = {}
        self.side_effects: dict[BlockPos, str] = {}
        self._state, self._site, self._view = (
            build_state,
            build_state.site,
            LastSeen(build_state.survey, world),
        )
        self._by_hand = by_hand
        self._changes: dict[tuple[int, int, int], int] = {}
        self._sight = Foresight(world, self)
        harm = Harm(build_state, self._sight, is_clearing=True, staying=self.spared)
        self._way = SafeWay(harm, by_hand=by_hand)
        book, ids = build_state.blueprint.book, build_state.blueprint.ids
        self._is_lively = StateTest(partial(is_lively, registry))
        self._takes_at_once = StateTest(lambda state: by_hand and peril_of(registry, state) in _GREEDY)
        self._is_open = StateTest(
            lambda state: state >= registry.state_count or not registry.traits[state] & Trait.FULL_CUBE
        )
        self._is_plain = StateTest(build_state.guard.is_plain)
        self._falls = StateTest(
            lambda state: state < registry.state_count and registry.traits[state] & Trait.GRAVITY
        )
        self._will_be_held_up = StateTest(
            lambda index: index < len(ids) and book.supports(BlockPos(0, 0, 0), ids[index] or AIR_ID)
        )

    def state_id(self, x: int, y: int, z: int) -> int:
        if (changed := self._changes.get((x, y, z))) is not None:
            return changed
        is_gone = (cell := BlockPos(x, y, z)) in self._site.box and self.gone.item(self._site.cell_of(cell))
        return AIR_ID if is_gone else self._view.state_id(x, y, z)

    def run(self, scaffold: Mask) -> Generator[None, None, None]:
        site, state = self._site, self._state
        watched = yield from mask_of(site, (*state.options.protected, *self._sight.hangings))
        yield from self._work_from_the_water()
        for box in _layers_from_the_top(state):
            where = site.slices_of(box)
            status = state.survey.status[where]
            goes = ((status == int(Status.WRONG)) | (status == int(Status.EXTRA))) & ~scaffold[where]
            goes &= ~self.gone[where]
            if not goes.any():
                continue
            doubtful = goes & (self._doubts(box) | watched[where])
            self.gone[where] |= goes & ~doubtful
            for cell in singles(doubtful, box.low):
                if cell is None:
                    yield
                elif why := self._dig(cell):
                    self.spared[cell] = Problem(cell, self._view.block_at(cell), *why)
                else:
                    self.gone[site.cell_of(cell)] = True
            yield

    def _work_from_the_water(self) -> Generator[None, None, None]:
        """That comes first, and leaves walls with nothing wet behind them."""
        waters = self._state.waters
        self.gone |= yield from mask_of(
            self._site, (*waters.digs, *waters.fill, *waters.leaky, *waters.seals)
        )
        stone = self.registry.blocks["stone"].state_ids[0]
        self._changes.update(dict.fromkeys((*waters.blocks, *waters.seals), stone))
        for cell in (*waters.blocks, *waters.fill, *waters.seals):
            plant = self._view.block_at(cell)
            if plant.name == "tall_seagrass":
                other = cell.offset(0, 1 if plant["half"] == "lower" else -1, 0)
                if self._site.block_at(other) is None:
                    self.side_effects[other] = plant.name

    def spare_the_buried(self) -> Generator[None, None, None]:
        """Clearing breaks nothing outside the site, so it cannot begin on what is shut in all round."""
        site, grown = self._site, self._site.box.grown(1)
        if not self.gone.any():
            return
        is_open = np.zeros(np.add(self.gone.shape, 2), np.bool_)
        for y in range(len(is_open)):
            low, high = (corner._replace(y=grown.low.y + y) for corner in (grown.low, grown.high))
            is_open[y] = self._is_open(self._view.read(Box(low, high)))
            if y % 8 == 7:
                yield
        reached, inner = is_open.copy(), np.s_[1:-1, 1:-1, 1:-1]
        reached[inner], is_open = False, is_open[inner] | self.gone
        if np.count_nonzero(reached) < _LARGEST_POCKET:
            for y, z, x in np.argwhere(reached).tolist():
                reached[y, z, x] = not self._is_a_pocket(grown.low.offset(x, y, z))
                yield
        # Most sites are open to the sky, and a shaft is followed to its foot in one go.
        reached[inner] = np.logical_and.accumulate(is_open[::-1])[::-1] & reached[-1, 1:-1, 1:-1]
        while (more := beside(reached) & is_open & ~reached[inner]).any() and (
            self.gone & ~reached[inner]
        ).any():
            reached[inner] |= more
            yield
        for cell in singles(self.gone & ~reached[inner], site.origin):
            if cell is None:
                yield
            else:
                self.gone[site.cell_of(cell)] = False
                self._changes.pop(cell, None)
                self.spared[cell] = Problem(cell, self._view.block_at(cell), *BURIED)

    def _is_a_pocket(self, start: BlockPos) -> bool:
        """Whether the space beside the site is sealed in the ground, and so no way to it."""
        space = _spread_from(
            start,
            lambda cell: cell not in self._site.box and not has_trait(self._view, cell, Trait.FULL_CUBE),
        )
        return len(space) < _LARGEST_POCKET

    def _is_sealed_lava(self, start: BlockPos) -> bool:
        """By hand nothing beside lava is dug, so that can be filled only through a gap."""
        if not (self._by_hand and has_trait(self, start, Trait.LAVA)):
            return False
        pool = _spread_from(start, lambda cell: has_trait(self, cell, Trait.LAVA))
        round_it = (cell.step(face) for cell in pool for face in FACES if face is not Face.DOWN)
        return all(has_trait(self, cell, Trait.FULL_CUBE | Trait.LAVA) for cell in round_it)

    def _dig(self, cell: BlockPos) -> Why | None:
        if why := self._state.guard.why_not_cleared(self._view, cell):
            return why
        if self._is_sealed_lava(cell):
            return _SEALED
        way, forecast = self._way.to_dig(cell)
        if isinstance(way, Why):
            return way
        if isinstance(way, Plug):
            # It is filled in any case, and the plug stays if it holds more back.
            self._changes[cell] = self.registry.blocks["stone"].state_ids[0]
            if not isinstance(self._way.to_dig(cell)[0], Why):
                self._changes[cell] = AIR_ID
        elif way is None or isinstance(way, Careful):
            for fate, at, name, _, _ in forecast:
                if fate in _DESTROYS and self._state.survey.status_at(at) not in (Status.WRONG, Status.EXTRA):
                    self.side_effects[at] = name
            self._changes.update(forecast.changes)  # type: ignore[arg-type]
            # A plug for which the schematic has no use is dug again.
            for plug in way.plugs if way else ():
                if plug.block is None:
                    self._changes[plug.cell] = AIR_ID
        return None

    def _doubts(self, layer: Box) -> Mask:
        """The cells that must be asked about one by one. All others can simply be dug."""
        site, grown = self._site, layer.grown(1)
        deeper = self._view.read(Box(grown.low.offset(0, -1, 0), grown.high))
        around, is_free = deeper[1:], self._state.blueprint.book.free.take(deeper[:-1])
        y, columns = layer.low.y - site.origin.y, site.slices_of(layer)[1:]
        above: NDArray[np.uint16] = around[2, 1:-1, 1:-1]
        if is_covered := y + 1 < site.box.size[1]:
            above[self.gone[y + 1, *columns]] = AIR_ID
        # Sand matters only to the block that it lies on, unless it hangs in the air.
        reacts = self._is_lively(around) & (is_free | ~self._falls(around))
        inner = np.s_[1:-1, 1:-1, 1:-1]
        doubtful = ~self._is_plain(around[inner]) | reacts[inner] | beside(reacts) | self._falls(above)
        doubtful |= spread(np.logical_or.reduce(self._takes_at_once(deeper)))[1:-1, 1:-1]
        # Between a roof and a floor that both stay, the drop may be out of everybody's reach.
        is_low = ~self._is_open(above) & ~self._is_open(around[0, 1:-1, 1:-1])
        if y:
            is_low &= ~np.isin(self._state.survey.status[y - 1, *columns], (Status.WRONG, Status.EXTRA))
        doubtful |= is_low & self._by_hand
        if is_covered:
            doubtful |= self._will_be_held_up(site.grid[y + 1, *columns])
        return doubtful | (self._state.options.only is not None)


def _layers_from_the_top(state: BuildState) -> Iterator[Box]:
    for box in reversed(list(pieces(state.site))):
        for y in range(box.high.y, box.low.y - 1, -1):
            yield Box(box.low._replace(y=y), box.high._replace(y=y))


def _spread_from(start: BlockPos, is_part: Callable[[BlockPos], bool]) -> list[BlockPos]:
    """The cells that hang together with it, up to a few more than a pocket has."""
    cells = [start]
    for cell in cells:
        if len(cells) < _LARGEST_POCKET:
            cells += [near for near in map(cell.step, FACES) if near not in cells and is_part(near)]
    return cells
