"""All the pieces of one job, kept up to date with what the bot sees."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from uuid import UUID

from hodman import Ledger
from hodman.world import BlockView, Entity, World
from hodman_features.builder.model.furnishing.chores import Chore, Furnished, Tally
from hodman_features.builder.model.furnishing.flow import Flow
from hodman_features.builder.model.furnishing.logbook import Logbook
from hodman_features.builder.model.furnishing.marks import Bench, bench_for
from hodman_features.builder.model.furnishing.pieces import (
    FIRING,
    Banner,
    Compost,
    Dye,
    Fixture,
    Piece,
    Portal,
    Store,
)
from hodman_features.builder.model.site import Site
from hodman_features.schematics import Contents, Figure, Filling, Fitting, Ink, describe_item, is_common
from hodman_protocol.adapters.synced import paintings_of
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import FACES, BlockPos, Face, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Registry
from hodman_protocol.wording import counted

# Paper shows frames and stands no further off than 32.
SHOWN_WITHIN = 28
# A mob that has been brought does not keep still.
_BROUGHT_WITHIN = 3.0


class Furnishing:
    def __init__(self, site: Site, filling: Filling, registry: Registry, ledger: Ledger) -> None:
        self._site, self._registry = site, registry
        self.logbook = Logbook(ledger)
        fitting = Fitting.of(site.schematic, registry, filling)
        origin, self._overfull = site.origin, fitting.overfull
        self.fixtures = [
            Fixture(figure.cell, figure.kind, figure, is_default=_is_default(figure, registry))
            for figure in map(self._in_world, fitting.figures)
            if self._is_in_scope(figure)
        ]
        self._others = {
            (figure, number): why
            for number, (each, why) in enumerate(fitting.for_the_owner)
            if self._is_in_scope(figure := self._in_world(each))
        }
        self._brought: set[tuple[Figure, int]] = set()
        self.stores = [
            Store(cell, name, self._without_skipped(held), is_counted=at not in fitting.backing)
            for at, held in fitting.contents.items()
            if (name := self._name_at(cell := origin.offset(*at)))
        ]
        self.stores += [
            Store(each.cell, each.name, self._without_skipped(Contents(each.figure.slots)), each)
            for each in self.fixtures
            if each.is_vehicle and each.figure.slots
        ]
        self.touches = list(self._touches(fitting))
        self.pieces: list[Piece] = [*self.fixtures, *self.stores, *self.touches]
        # Carts may share a rail.
        self._stores_at: dict[BlockPos, list[Store]] = {}
        for store in self.stores:
            self._stores_at.setdefault(store.cell, []).append(store)
        # The items that patterned banners are placed from.
        self.banners = {
            cell: item for at, item in fitting.banners.items() if self._name_at(cell := origin.offset(*at))
        }
        # The cells whose patterned banner the bot carries, and which therefore take no plain one.
        self.banners_in_hand: list[BlockPos] = []
        # Those that could not be used, and are not walked to again.
        self.idle_benches: set[Bench] = set()
        self._carts = {each.cell: each.name for each in self.fixtures if each.figure.is_cart}
        # Early pieces beside which something has changed, and those that a bot is seeing to.
        self.stirred: dict[Piece, None] = {}
        # The cells of those that wait for the rest of their layer, so that one trip serves them all.
        self.gathered: set[BlockPos] = set()
        self.taken: set[Piece] = set()
        # Plain blocks that are left out until the pieces behind them are in.
        self.gaps: set[BlockPos] = set()
        # When a part of the machine last moved by itself, and when each dropper or dispenser last fired.
        self.stirred_at = -math.inf
        self.fired_at: dict[BlockPos, float] = {}
        # Whether a container that was placed full has been seen to be so.
        self.items_carry_contents = False
        self.early_cells: set[BlockPos] = set()
        # The entities that an undo could not take down.
        self.still_up: list[Chore] = []
        # Whether the blocks stand, as far as they are going to.
        self.is_built = False
        self.knows_what_is_buried = False
        self._watchers: dict[BlockPos, list[Piece]] = {}
        for cell in self.logbook.filled() & self._stores_at.keys() if self.stores else ():
            self._stores_at[cell][0].is_logged = len(self._stores_at[cell]) == 1

    def store_at(self, cell: BlockPos) -> Store | None:
        """A block's, or the first cart's."""
        return next(iter(self.stores_at(cell)), None)

    def stores_at(self, cell: BlockPos) -> Sequence[Store]:
        return self._stores_at.get(cell, ())

    def flow(self, world: BlockView) -> Flow:
        return Flow(self._site, world, self._stores_at, self._carts)

    def note_placing(self, now: float, cell: BlockPos, items: Sequence[ItemStack]) -> None:
        if items and items[0].contents and (store := self.store_at(cell)):
            store.came_full = True
            self.logbook.note_contents(now, cell, items[0].contents, is_right=False)

    def hasten(self, piece: Piece, watched: list[BlockPos]) -> None:
        """It is to be seen to as soon as it can be, which only a change at these cells can bring about."""
        piece.is_early, self.stirred[piece] = True, None
        self.early_cells.add(piece.cell)
        for cell in watched:
            self._watchers.setdefault(cell, []).append(piece)

    def stir(self, cell: BlockPos) -> None:
        self.stirred |= dict.fromkeys(self._watchers.get(cell, ()))

    def block_changed(self, world: World, cell: BlockPos, before: int, now: float) -> None:
        if not self.pieces:
            return
        self.stir(cell)
        block, store = world.block_at(cell) or AIR, self.store_at(cell)
        if before < world.registry.state_count and world.registry.state(before).name == block.name:
            self.stirred_at = now
            self.fired_at |= {cell: now} if store and block.get("triggered") == "true" else {}
        if store and not store.vehicle and block.name != store.name:
            self._doubt(world, cell, now)
        elif block.name in FIRING and block["triggered"] == "true" and store and any(store.known.slots):
            for each in () if self.flow(world).is_stopped(store) else (cell, cell.step(_front(block))):
                self._doubt(world, each, now)
        elif block.name in ("hopper", "activator_rail") or self._site.block_at(cell) is None:
            flow = self.flow(world)
            for near in (cell, *map(cell.step, FACES)):
                if (store := self.store_at(near)) and store.seen and flow.why_not_staying(store):
                    self._doubt(world, near, now)

    def look(self, world: World, eye: Vec3) -> None:
        """Note all that can be told from here without a click."""
        for piece in self.pieces:
            piece.look(world)
        self.find_entities(world, eye)

    def find_entities(self, world: World, eye: Vec3, first: Fixture | None = None) -> None:
        """Of fixtures at one place, `first` gets the entity that is new."""
        if not (self.fixtures or self._others):
            return
        box = self._site.box.grown(1)
        spare = {each.uuid: each for each in world.entities.values() if each.position.block in box}
        unmatched = []
        for fixture in self.fixtures:
            if fixture.uuid in spare:
                fixture.entity = spare.pop(fixture.uuid)
            elif fixture.entity is None or _is_shown(world, eye, fixture.entity.position):
                fixture.entity = None
                unmatched.append(fixture)
        # A vehicle may have rolled on since an earlier run placed it.
        logged = {each.uuid: each.cell for each in self.logbook.put_up()} if unmatched and spare else {}
        for fixture in sorted(unmatched, key=lambda each: each is not first):
            for each in spare.values():
                is_placed = fixture.is_vehicle and logged.get(each.uuid.hex) == fixture.cell
                if fixture.is_kind_of(each) and (is_placed or fixture.is_at_place_of(each)):
                    fixture.entity, fixture.uuid = spare.pop(each.uuid), each.uuid
                    break
        for key in self._others:
            if _is_shown(world, eye, key[0].position):
                (self._brought.add if _take_near(spare, key[0]) else self._brought.discard)(key)

    def bill(self) -> Counter[str]:
        """The ordinary items that are still to go in."""
        bill: Counter[str] = Counter()
        for stack in (stack for each in self.pieces if not each.is_right for stack in each.needs()):
            if is_common(stack) and stack.name in self._registry.items:
                bill[stack.name] += stack.count
        return bill

    def special(self, *, can_be_made: bool) -> Counter[str]:
        """The others, as an owner would be asked for them."""
        counts: Counter[str] = Counter()
        for piece in (each for each in self.pieces if not each.is_right):
            banner = self.banners.get(piece.cell)
            for stack in [banner] if banner and isinstance(piece, Banner) else piece.needs():
                if not is_common(stack) and bool(bench_for(stack)) == can_be_made:
                    counts[describe_item(stack)] += stack.count
        return counts

    def report(self) -> Furnished:
        counted_stores = [each for each in self.stores if each.is_counted]
        slots = sum(stack is not None for each in counted_stores for stack in each.wanted.slots)
        undone = (each for each in self.pieces if not each.is_right)
        return Furnished(
            Tally(slots, sum(each.slots_right for each in counted_stores)),
            Tally(len(self.fixtures), sum(each.is_right for each in self.fixtures)),
            tuple(Chore(each.cell, each.name, each.why or _why_usually(each)) for each in undone)
            + tuple(self.still_up),
            tuple(
                Chore(key[0].cell, key[0].kind, why)
                for key, why in self._others.items()
                if key not in self._brought
            ),
        )

    def notes(self) -> Iterator[str]:
        odd = [each.figure for each in self.fixtures if each.figure.oddities]
        if words := sorted({word for figure in odd for word in figure.oddities}):
            count = counted(len(odd), "frame or stand is", "frames or stands are")
            yield f"In the file {count} {' or '.join(words)}, which takes commands."
        if self._overfull:
            count = counted(self._overfull, "slot holds", "slots hold")
            yield f"In the file {count} more than a stack, which takes a mod. One full stack goes there."

    def _doubt(self, world: World, cell: BlockPos, now: float) -> None:
        """Items may have left it, and those that waited behind them may have followed."""
        waiting, flow = list(self.stores_at(cell)), self.flow(world)
        while waiting:
            store = waiting.pop()
            if store.seen or store.is_logged or (store.came_full and store.tries):
                store.seen, store.is_logged, store.came_full = None, False, False
                store.why = "the machine has run since I filled it. Look inside"
                self.logbook.note_contents(now, store.cell, store.wanted.slots, is_right=False)
                self.stirred |= {store: None} if store.is_early else {}
                waiting += (each for feeder in flow.fed_by(store.cell) for each in self.stores_at(feeder))

    def _in_world(self, figure: Figure) -> Figure:
        return replace(figure, position=figure.position.offset(*self._site.origin))

    def _is_in_scope(self, figure: Figure) -> bool:
        """It goes with the part and the layers of its block. A structure file leaves its air out."""
        site, cell = self._site, figure.cell
        wall = cell.step((figure.facing or Face.UP).opposite) if figure.facing else cell
        own = wall if wall in site.box else cell
        is_whole = site.part is None and site.layers is None
        return figure.kind not in site.skipped and (is_whole or site.block_at(own) is not None)

    def _name_at(self, cell: BlockPos) -> str:
        """Of a block that the job builds as the file has it."""
        block = self._site.block_at(cell)
        is_kept = block and block.name in self._registry.blocks and block.name not in self._site.skipped
        filed = self._site.schematic.block_at(cell.offset(*(-part for part in self._site.origin)))
        return block.name if block and is_kept and _sort_of(block) == _sort_of(filed or AIR) else ""

    def _without_skipped(self, held: Contents) -> Contents:
        skipped = self._site.skipped
        return held._replace(
            slots=tuple(None if each and each.name in skipped else each for each in held.slots)
        )

    def _touches(self, fitting: Fitting) -> Iterator[Piece]:
        origin = self._site.origin
        for at, sides in fitting.inks.items():
            if name := self._name_at(cell := origin.offset(*at)):
                yield from (Dye(cell, name, side == 0, ink) for side, ink in enumerate(sides) if ink != Ink())
        for at, level in fitting.composters.items():
            if name := self._name_at(cell := origin.offset(*at)):
                yield Compost(cell, name, level)
        for at, layers in fitting.patterns.items():
            if name := self._name_at(cell := origin.offset(*at)):
                yield Banner(cell, name, layers)
        schematic = self._site.schematic
        indices = (index for index, state in enumerate(schematic.palette) if state.name == "nether_portal")
        left = {
            cell
            for index in indices
            for at in schematic.cells_of(index)
            if self._name_at(cell := origin.offset(*at))
        }
        while left:
            cells = [min(left, key=lambda cell: (cell.y, cell))]
            left.remove(cells[0])
            for cell in cells:
                cells += (joined := left.intersection(map(cell.step, FACES)))
                left -= joined
            yield Portal(cells[0], "nether_portal", frozenset(cells))


def _is_default(figure: Figure, registry: Registry) -> bool:
    return bool(figure.picture) and figure.picture == next(iter(paintings_of(registry.version)))


def _sort_of(block: BlockState) -> str:
    """A replacement of the same sort, such as another wood's sign, keeps what the block held."""
    return block.name.rpartition("_")[2].replace("barrel", "chest")


def _front(block: BlockState) -> Face:
    return Face.named(block.get("facing") or block["orientation"].partition("_")[0])


def _is_shown(world: World, eye: Vec3, position: Vec3) -> bool:
    return world.is_loaded(position.block) and eye.distance_to(position) < SHOWN_WITHIN


def _take_near(spare: dict[UUID, Entity], figure: Figure) -> bool:
    for key, each in spare.items():
        is_kind = each.kind == figure.kind or (figure.is_boat and each.kind.endswith("boat"))
        if is_kind and each.position.distance_to(figure.position) < _BROUGHT_WITHIN:
            del spare[key]
            return True
    return False


def _why_usually(piece: Piece) -> str:
    if isinstance(piece, Store):
        if piece.seen is None:
            return "not looked into"
        return "it holds something else" if any(piece.seen.slots) else "it is empty"
    if isinstance(piece, Banner):
        return "it lacks its pattern. Make that at a loom"
    if isinstance(piece, Fixture):
        return "missing" if piece.entity is None else "it is not as the file has it"
    return "not done"
