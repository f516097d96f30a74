"""Asks what a dig, a placement, a pour or a use would cause."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hodman.foresight import circuits, fire, fluids, holding, light, reshaping
from hodman.foresight.drops import Landings, Loss, Peril, losses_from, peril_of
from hodman.foresight.effects import Fate
from hodman.foresight.forecast import Forecast
from hodman.foresight.gauges import Readings, nothing_known
from hodman.foresight.hangings import cells_to_spare
from hodman.foresight.memory import Memory
from hodman.foresight.premises import Premises
from hodman.foresight.ripple import AIR_ID, Laws, Ripple, Rule
from hodman.placement import rails
from hodman.placement.clicks import Scene
from hodman.world import UNKNOWN, BlockView, Overlay, World, cells_where
from hodman.world.views import has_trait, state_in
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Box, Face
from hodman_protocol.registry import Registry, Trait

# Two sources make a third, and one more allows for the block that is placed against the scaffolding.
OPEN_WATER = 3

_STORES = (
    *("chest", "barrel", "shulker_box", "furnace", "smoker", "brewing_stand", "hopper", "dispenser"),
    *("dropper", "crafter", "jukebox", "decorated_pot", "chiseled_bookshelf", "_shelf"),
)
_Test: TypeAlias = Callable[[Registry, int], object]


class Foresight:
    """For a world as it is now, or as `view` shows it. What hangs on walls is read only once."""

    def __init__(
        self,
        world: World,
        view: BlockView | None = None,
        readings: Readings = nothing_known,
        memory: Memory | None = None,
    ) -> None:
        self.view, self._readings, self._memory = view or world, readings, memory
        self._world, self._registry = world, world.registry
        self._landings, self._landed_at = Landings(), world.revision
        self._is_hot = world.dimension.evaporates_water

    def after(self, changes: Mapping[BlockPos, int]) -> Foresight:
        return Foresight(self._world, Overlay(self.view, changes), self._readings, self._memory)

    def dig(self, cell: BlockPos, *, by_hand: bool = True) -> Forecast:
        """`by_hand` is false in creative and for a command, where ice leaves no water."""
        view = self.view
        melts = (
            by_hand
            and not self._is_hot
            and state_in(view, cell).name in light.ICE
            and has_trait(view, cell.step(Face.DOWN), Trait.SOLID | Trait.WATER | Trait.LAVA)
        )
        is_wet = has_trait(view, cell, Trait.WATER) and state_in(view, cell).name != "water"
        ripple = self._ripple()
        if melts:
            ripple.tell(Fate.MELTED, cell, "water")
        act = {cell: ripple.id_of("water") if melts or is_wet else AIR_ID}
        self._start(ripple, act)
        return self._forecast(ripple, act)

    def place(self, cells: Mapping[BlockPos, int], *, primed: Collection[BlockPos] = ()) -> Forecast:
        """Blocks or fluids put into cells, or any other click that leaves these states there.

        `primed` are pistons that are meant to have power and not to know it, and get no later update.
        """
        ripple = self._ripple()
        ripple.primed = frozenset(primed)
        self._start(ripple, cells)
        for cell, state_id in cells.items():
            state = self._registry.state(state_id)
            if light.brightness(self._registry, state_id) and self._near(cell, light.RANGE, light.is_ice):
                light.shine(ripple, cell)
            if state.name in fire.FLAMES:
                fire.kindle(ripple, cell)
            elif state.name in light.ICE:
                for lamp in self._near(cell, light.RANGE, light.brightness):
                    light.shine(ripple, lamp, only=cell)
            elif fire.is_flammable(self._registry, state_id) or fire.is_kindling(self._registry, state_id):
                for flame in self._near(cell, fire.RANGE, fire.is_flame):
                    fire.kindle(ripple, flame, only=cell)
            elif state.name == "hopper":
                above = cell.step(Face.UP)
                if (store := ripple.at(above).name) != "ender_chest" and store.endswith(_STORES):
                    ripple.tell(Fate.EMPTIED, above, store, cell)
            elif rails.is_rail(state):
                for bent in rails.bent_by(state, Scene(self.view, cell)):
                    ripple.tell(Fate.BENT, bent, ripple.at(bent).name, cell)
                    ripple.show_a_change(bent)
        return self._forecast(ripple, cells)

    def use(self, cell: BlockPos) -> Forecast:
        state = state_in(self.view, cell)
        key = "powered" if state.name == "lever" or state.name.endswith("_button") else "open"
        if key in state.properties:
            state = state.with_properties(**{key: "false" if state[key] == "true" else "true"})
        ripple = self._ripple()
        if state.name == "trapped_chest":
            # Open, it gives power as a lever on the floor does.
            state = BlockState("lever", {"face": "floor", "powered": "true"})
        explodes = self._world.dimension.kind in ("the_nether", "the_end") and state.name.endswith("_bed")
        is_charged = state.name == "respawn_anchor" and state["charges"] != "0"
        if explodes or (is_charged and not self._is_hot):
            ripple.tell(Fate.EXPLODED, cell, state.name)
        self._start(ripple, act := {cell: self._registry.state_id(state)})
        return self._forecast(ripple, act)

    def fill(self, halves: Sequence[BlockPos], reading: int) -> Forecast:
        """Items put into a container, after which a comparator reads so much in it."""
        ripple = self._ripple()
        ripple.readings = lambda view, cell: reading if cell in halves else ripple.before.reading(view, cell)
        for cell in halves:
            circuits.wake_readers(ripple, cell)
        return Forecast(ripple, {cell: self.view.state_id(*cell) for cell in halves}, lambda: self.hangings)

    def losses(self, cell: BlockPos) -> list[Loss]:
        """What could take the drop of the block there, unless somebody caught it."""
        return list(self._losses(cell))

    def losses_once_dug(self, cell: BlockPos) -> list[Loss]:
        """The same, with the water that would run into the gap."""
        is_by_water = any(has_trait(self.view, cell.step(face), Trait.WATER) for face in Face)
        return (self.after(self.dig(cell).changes) if is_by_water else self).losses(cell)

    def why_no_scaffold(self, cell: BlockPos, block: int, *, drops: bool = True) -> str | None:
        """What would stop a temporary block there from being had back without a trace, after "it would"."""
        fluid = fluids.fluid_in(self.view, cell)
        if fluid is not None and not (fluid.name == "water" and self.is_open_fluid(cell)):
            return f"take the place of the {fluid.name} at {cell}"
        if effect := next(iter(self.place({cell: block})), None):
            return str(effect)
        loss = next(self._losses(cell), None) if drops else None
        return str(loss) if loss else None

    def is_open_fluid(self, cell: BlockPos) -> bool:
        """Whether it is a source with so many more round it that they would close over a block that left."""
        source = state_in(self.view, cell)
        beside = sum(state_in(self.view, cell.step(face)) == source for face in HORIZONTAL_FACES)
        return source.name in ("water", "lava") and source["level"] == "0" and beside >= OPEN_WATER

    @cached_property
    def hangings(self) -> Mapping[BlockPos, str]:
        return cells_to_spare(self._world)

    @cached_property
    def swept(self) -> Mapping[BlockPos, BlockPos]:
        """The cells from which a hopper minecart takes drops, each with the cart's."""
        carts = (
            each.position.block for each in self._world.entities.values() if each.kind == "hopper_minecart"
        )
        return {cell: cart for cart in carts for cell in Box(cart.offset(-1, 0, -1), cart.offset(1, 0, 1))}

    @cached_property
    def _with_carts(self) -> BlockView:
        hopper = self._registry.blocks["hopper"].state_ids[0]
        open_cells = [cell for cell in self.swept if not has_trait(self.view, cell, Trait.FULL_CUBE)]
        return Overlay(self.view, dict.fromkeys(open_cells, hopper)) if open_cells else self.view

    def _losses(self, cell: BlockPos) -> Iterator[Loss]:
        # Only the world says when it has changed.
        if self._landed_at != self._world.revision or self.view is not self._world:
            self._landings, self._landed_at = Landings(), self._world.revision
        if cart := self.swept.get(cell):
            # It takes the drop as soon as a hopper under it would.
            yield Loss(Peril.HOPPER, cart.step(Face.DOWN), (0, 0))
        for loss in losses_from(self._with_carts, cell, self._world.min_y, self._landings):
            yield loss._replace(at=self.swept.get(loss.at, loss.at))

    def _ripple(self) -> Ripple:
        laws = _laws(self._registry, self._is_hot)
        return Ripple(Premises(self.view, self._readings), laws, is_hot=self._is_hot, min_y=self._world.min_y)

    def _start(self, ripple: Ripple, act: Mapping[BlockPos, int]) -> None:
        for cell, state_id in act.items():
            was_source, was_wet = ripple.has(cell, Trait.SIGNAL_SOURCE), ripple.has(cell, Trait.WATER)
            if (kind := self.hangings.get(cell)) and self._knocks_down(ripple.state_id(*cell), state_id):
                ripple.tell(Fate.KNOCKED_DOWN, cell, kind)
            ripple.put(cell, state_id)
            reshaping.show_round(ripple, cell)
            if was_source or ripple.has(cell, Trait.SIGNAL_SOURCE):
                circuits.wake_beyond(ripple, cell)
            elif ripple.has(cell, Trait.BLOCK_ENTITY):
                circuits.wake_readers(ripple, cell)
            if was_wet:
                holding.wake_the_bank(ripple, cell)

    def _forecast(self, ripple: Ripple, act: Mapping[BlockPos, int]) -> Forecast:
        return Forecast(self._memory.recall(ripple) if self._memory else ripple, act, lambda: self.hangings)

    def _knocks_down(self, before: int, after: int) -> bool:
        """A frame falls when its wall goes, or when something solid comes into its own cell."""
        collision = self._registry.collision
        return before != UNKNOWN and bool(collision(before)) != bool(collision(after))

    def _near(self, cell: BlockPos, radius: int, test: _Test) -> list[BlockPos]:
        """Such blocks as are in the world itself, and still in the view."""
        area, passes = Box(cell, cell).grown(radius), _table(self._registry, test)
        if not (found := passes.take(self._world.read(area))).any():
            return []
        return [each for each in cells_where(found, area.low) if passes[self.view.state_id(*each)]]


def is_lively(registry: Registry, state_id: int) -> bool:
    """Whether the block can react to a change beside it, melt, or take a drop.

    An act has no effect unless such a block, or a hanging entity, is in its cell or one that touches it.
    The exceptions are a fire or a light a few blocks off, a rail on a slope, and a drop that falls further.
    """
    return state_id < registry.state_count and bool(
        _laws(registry, False)(state_id)
        or peril_of(registry, state_id)
        or light.is_ice(registry, state_id)
        or registry.traits.item(state_id) & Trait.SIGNAL_SOURCE
    )


@functools.cache
def _table(registry: Registry, test: _Test) -> NDArray[np.bool_]:
    table = np.zeros(UNKNOWN + 1, np.bool_)
    for block in registry.blocks.values():
        if test(registry, block.state_ids[0]) or test(registry, block.state_ids[-1]):
            table[block.state_ids] = [bool(test(registry, each)) for each in block.state_ids]
    return table


@functools.cache
def _laws(registry: Registry, is_hot: bool) -> Laws:
    @functools.cache
    def rules_for(state_id: int) -> tuple[Rule, ...]:
        if state_id >= registry.state_count:
            return ()
        return (
            *holding.rules_for(registry, state_id),
            *fluids.rules_for(registry, state_id, is_hot=is_hot),
            *circuits.rules_for(registry, state_id),
        )

    return rules_for
