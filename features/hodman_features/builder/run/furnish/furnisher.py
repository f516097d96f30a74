"""Decides when each piece goes in.

What can be got at from outside waits until all the blocks stand, so the machine is empty while it is built.
What will be buried goes in as soon as it would stay.
"""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable, Iterator
from itertools import islice

from hodman import ItemStack, LeaseLost, NoPath
from hodman.tasks import Purpose
from hodman.world import Entity, state_in
from hodman_features.builder.model.furnishing.pieces import FIRING, Fixture, Piece, Portal, Store
from hodman_features.builder.plan.burial import GAP, find_buried, has_a_lid
from hodman_features.builder.plan.readiness import why_not_yet
from hodman_features.builder.run.furnish import figures, filling, removing, touches
from hodman_features.builder.run.furnish.fetching import fetch_banners
from hodman_features.builder.run.furnish.quieting import Lifting, Quieting
from hodman_features.builder.run.furnish.reaching import OUT_OF_REACH, Hindered, Rebuffed, entity_reach
from hodman_features.builder.run.travel import bring_into_view
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import Box, Face

_MOST_TRIES = 3
_FORESEEN = 24
# For a comparator's signal to run through its circuit, and lock or free what it does.
_SETTLE_TICKS = 10
_ECHO_TICKS, _QUIET_SECONDS, _NOISY_SECONDS = 2, 0.6, 5.0
_THROW = 6.0
# In choosing the next piece, a layer higher or lower counts as this many blocks.
_CLIMB = 2.0


class Furnisher:
    def __init__(
        self, place: Workplace, rest: Callable[[], Awaitable[None]], fence: figures.Fencing, lift: Lifting
    ) -> None:
        self._place, self._rest, self._fence = place, rest, fence
        self._state, self._furnishing = place.state, place.state.furnishing
        self._world, self._me, self._runtime = place.bot.world, place.bot.me, place.bot.runtime
        self._quieting = Quieting(place, lift)
        if self._furnishing.stores:
            place.body.scope.enter(place.bot.context.drops.claiming(self._was_fired))

    async def begin(self) -> None:
        """Before each pass over the blocks."""
        if self._state.purpose is Purpose.UNDO:
            await removing.take_down(self._place)
        await self._survey()
        await fetch_banners(self._place)

    async def tend(self) -> bool:
        """Between turns of building: see to what is about to be built in. True if that took the body."""
        furnishing = self._furnishing
        waiting, furnishing.gathered = furnishing.gathered, set()
        if not furnishing.stirred and furnishing.early_cells.isdisjoint(self._state.clicked):
            return False
        coming = furnishing.early_cells.intersection(self._place.body.hands.in_flight)
        furnishing.stirred = {
            each: None
            for each in furnishing.stirred
            if (each.cell in waiting and self._can_wait(each)) or self._is_due(each)
        }
        if self._state.order.clearing or not (coming or furnishing.stirred):
            return False
        if not self._me.is_creative and all(map(self._can_wait, furnishing.stirred)):
            furnishing.gathered = coming.union(piece.cell for piece in furnishing.stirred)
            return False
        await self._rest()
        while furnishing.stirred and not self._state.stopped:
            piece = min(furnishing.stirred, key=self._rank)
            del furnishing.stirred[piece]
            if self._is_due(piece):
                await self._see_to(piece)
        return True

    def note_built(self) -> None:
        """The blocks stand, which earns each piece another try."""
        self._furnishing.is_built = True
        for each in self._furnishing.pieces:
            each.tries = min(each.tries, _MOST_TRIES - 1)

    async def finish(self) -> bool:
        """Once the blocks stand: all that is left. True if there are then gaps to close."""
        furnishing = self._furnishing
        await self._survey()
        left = {each: None for each in furnishing.pieces if not each.is_right}
        has_settled, self._quieting.has_lifted = True, False
        await self._runtime.work(
            self._quieting.work_out_an_order(each for each in left if isinstance(each, Store))
        )
        while not self._state.stopped:
            if piece := next(filter(self._is_due, sorted(left, key=self._rank)), None):
                await self._see_to(piece)
                has_settled = False
                if piece.is_right or piece.tries >= _MOST_TRIES:
                    del left[piece]
            elif has_settled:
                break
            else:
                await self._runtime.ticks(_SETTLE_TICKS)
                left, has_settled = {each: None for each in furnishing.pieces if not each.is_right}, True
        for store in furnishing.stores:
            if store.came_full and store.seen is None and furnishing.items_carry_contents:
                store.seen = store.wanted
                furnishing.logbook.note_contents(
                    self._runtime.now, store.cell, store.wanted.slots, is_right=True
                )
        furnishing.look(self._world, self._me.eye)
        gaps, furnishing.gaps = furnishing.gaps, set()
        for cell in gaps:
            self._state.order.park(self._world, cell, GAP, sleep=True)
        return bool(gaps) or self._quieting.has_lifted

    async def inspect(self) -> None:
        """Look into what can be got at without building or breaking anything."""
        await self._survey()
        # A click on any other block might throw a lever.
        left = [
            each
            for each in self._furnishing.stores
            if each.vehicle or state_in(self._world, each.cell).name == each.name
            if each.name != "lectern"
            or (state_in(self._world, each.cell)["has_book"] == "true" and each.wanted.page)
        ]
        while left:
            left.remove(store := min(left, key=self._rank))
            try:
                if store.is_buried:
                    raise Hindered(OUT_OF_REACH)
                await filling.look_into(self._place, store, may_climb=False)
            except Hindered as hindrance:
                self._leave(
                    store, f"{hindrance} to look inside" if str(hindrance) == OUT_OF_REACH else str(hindrance)
                )
        self._place.body.windows.close()
        self._furnishing.look(self._world, self._me.eye)

    async def _survey(self) -> None:
        furnishing, me = self._furnishing, self._me
        furnishing.look(self._world, me.eye)
        if furnishing.pieces and not furnishing.knows_what_is_buried:
            await self._runtime.work(find_buried(self._state, self._world, me.reach, entity_reach(me)))

    def _is_due(self, piece: Piece) -> bool:
        if piece.is_right or piece.tries >= _MOST_TRIES or piece in self._furnishing.taken:
            return False
        if isinstance(piece, Store) and piece.is_logged and piece.is_buried:
            self._leave(piece, "")
            return False
        if why := why_not_yet(self._state, self._world, piece, is_creative=self._me.is_creative):
            piece.why = piece.why if piece.tries else why
        return not why

    def _can_wait(self, piece: Piece) -> bool:
        """Whether it is open above, and its layer is still being built round it."""
        order, cell = self._state.order, piece.cell
        is_seen_from_above = isinstance(piece, Store) or (isinstance(piece, Fixture) and piece.figure.is_cart)
        if not is_seen_from_above or not state_in(self._world, cell.step(Face.UP)).is_air:
            return False
        # Its lid may be placed out of turn, for the sake of a neighbour.
        if piece.is_buried and has_a_lid(piece):
            return False
        tile = order.box_of(order.tile_of(cell))
        so_far = Box(tile.low, tile.high._replace(y=cell.y)).overlap(self._state.site.box)
        return so_far is not None and bool(order.work_by_column(so_far).any())

    def _rank(self, piece: Piece) -> tuple[int, float]:
        """A comparator that reads another container may fire a dispenser, and a portal is in the way."""
        x, y, z = (abs(a - b) for a, b in zip(piece.cell.centre, self._me.eye, strict=True))
        turn = 3 * isinstance(piece, Portal)
        if isinstance(piece, Store) and piece.name in FIRING:
            turn = 1 + self._quieting.would_be_fired(piece)
        return turn, x + _CLIMB * y + z

    async def _see_to(self, piece: Piece) -> None:
        place, furnishing = self._place, self._furnishing
        piece.tries += 1
        furnishing.taken.add(piece)
        try:
            with place.body.step(f"furnishing the {piece.name} at {piece.cell}"):
                if not self._world.is_loaded(piece.cell):
                    await bring_into_view(place, piece.cell)
                piece.look(self._world)
                if isinstance(piece, Store):
                    echo = await self._quieting.prepare(piece)
                    await self._let_settle(piece)
                    await filling.fill(place, piece, self._later(piece))
                    await self._runtime.ticks(echo)
                elif isinstance(piece, Fixture):
                    await figures.put_up(place, piece, self._later(piece), self._fence)
                else:
                    await touches.apply(place, piece, self._later(piece))
            piece.why = ""
        except Hindered as hindrance:
            piece.tries = piece.tries if isinstance(hindrance, Rebuffed) else _MOST_TRIES
            is_buried_unloaded = str(hindrance) == OUT_OF_REACH and piece.why and piece.is_buried
            self._leave(piece, piece.why if is_buried_unloaded else str(hindrance))
        except NoPath:
            self._leave(piece, OUT_OF_REACH)
        except LeaseLost:
            piece.tries -= 1
            raise
        finally:
            furnishing.taken.discard(piece)
        place.body.windows.close()
        furnishing.stir(piece.cell)

    async def _let_settle(self, store: Store) -> None:
        """What was filled last may still be sending a pulse this way."""
        furnishing, runtime, began = self._furnishing, self._runtime, self._runtime.now
        if store.name in FIRING and furnishing.is_built:
            await runtime.ticks(_ECHO_TICKS)
            await runtime.until(lambda: runtime.now - furnishing.stirred_at > _QUIET_SECONDS, _NOISY_SECONDS)
            is_running = runtime.now - furnishing.stirred_at <= _QUIET_SECONDS
            if is_running and furnishing.fired_at.get(store.cell, -math.inf) > began:
                raise Hindered("it keeps firing")

    def _was_fired(self, drop: Entity, seen_at: float) -> bool:
        """What a dropper throws out of the job's own filling is the job's to pick up."""
        return any(
            0 <= seen_at - time < _QUIET_SECONDS and drop.position.distance_to(cell.centre) < _THROW
            for cell, time in self._furnishing.fired_at.items()
        )

    def _leave(self, piece: Piece, why: str) -> None:
        if isinstance(piece, Store) and piece.is_logged and piece.seen is None:
            # As for a block that anti-xray hides, the job believes its own log.
            piece.seen = piece.wanted
        piece.why = why

    def _later(self, now: Piece) -> list[ItemStack]:
        """What the pieces round this one will take."""
        if self._me.is_creative:
            return []
        others = (each for each in self._furnishing.pieces if each is not now and not each.is_right)
        alike = (each for each in others if each.tries < _MOST_TRIES and each.is_early == now.is_early)
        nearest: Iterator[Piece] = islice(sorted(alike, key=self._rank), _FORESEEN)
        return [stack for each in nearest for stack in each.needs()]
