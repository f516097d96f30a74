"""How a block can be dug without harm: what has to go first, what to plug, and where to stand."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

from hodman.foresight import Effect, Fate, Forecast, Loss, Peril, fluid_in, fluid_of, other_half, sources_of
from hodman.world import has_trait, state_in
from hodman_features.builder.model.draining import is_watertight
from hodman_features.builder.model.problems import Why
from hodman_features.builder.plan.harm import Harm, why_unsafe
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.registry import Trait

# What a fluid does in this time cannot be prevented by a plug that follows the dig.
_PLUG_TICKS = 8
_MOST_PLUGS, _DEEPEST_PLUG = 3, 3
_PASSING = (Fate.FLOODED, Fate.MELTED, Fate.DRIED, Fate.PULSED)
_WAYS_IN = (Face.UP, *HORIZONTAL_FACES)
_FIERY = (Fate.BURNT, Fate.KINDLED)
# Where the feet can be of one who picks up what lies in a cell, that cell first.
_AT_HAND = tuple(itertools.product((0, -1, 1), (0, -1, -2), (0, -1, 1)))


class First(NamedTuple):
    """That cell is to be seen to before this one."""

    cell: BlockPos


class Plug(NamedTuple):
    """A block in place of a fluid. Without a state id, any plain one will do."""

    cell: BlockPos
    block: int | None


class Careful(NamedTuple):
    """Dig from where the plugs can go in at once, and the drop can be caught before it is lost."""

    plugs: tuple[Plug, ...]
    losses: tuple[Loss, ...]


class Ebbing(NamedTuple):
    """A fluid whose source is gone has yet to run dry."""

    why: Why


# None means that it can simply be dug.
Way: TypeAlias = First | Plug | Careful | Ebbing | Why | None


class SafeWay:
    """`failed` has the cells that could not be cleared or plugged beforehand, and why."""

    def __init__(
        self,
        harm: Harm,
        *,
        by_hand: bool,
        has_bucket: Callable[[], bool] = bool,
        failed: Mapping[BlockPos, Why] = {},
    ) -> None:
        self._harm, self._sight, self._view = harm, harm.sight, harm.view
        self._state, self._blueprint = harm.state, harm.state.blueprint
        self._by_hand, self._has_bucket, self._failed = by_hand, has_bucket, failed

    def to_dig(self, cell: BlockPos) -> tuple[Way, Forecast]:
        """With what is then left of the cell, and all that follows from that."""
        forecast = self._sight.dig(cell, by_hand=self._by_hand)
        if self._is_open_source(cell):
            return self._to_drain(cell, forecast), forecast
        if (first := self._resting_on(cell, forecast)) is not None:
            return first, forecast
        if self._drops(cell) and self._is_in_a_crawlway(cell) and cell not in self._state.options.allowed:
            return why_unsafe(cell, Loss(Peril.HOLE, cell, (0, 0))), forecast
        way, outcome = self._to_keep_dry(cell, forecast)
        is_refused = isinstance(way, Why) and self._state.options.allowed
        if is_refused and self._harm.of(forecast, digging=True) is None:
            way, outcome = Careful((), ()), forecast
        return self._to_keep_the_drop(cell, way.plugs) if isinstance(way, Careful) else way, outcome

    def _to_drain(self, cell: BlockPos, emptied: Forecast) -> Way:
        """From the bottom, which cannot be got at afterwards. What the job poured goes back in a bucket."""
        if self._has_bucket() and all(effect.fate is Fate.DRIED for effect in emptied):
            return None
        lowest = cell
        while cell.y - lowest.y < _DEEPEST_PLUG and self._can_plug(below := lowest.step(Face.DOWN)):
            if below in self._failed:
                break
            lowest = below
        return self._failed.get(lowest) or self._filling_for(lowest)

    def _resting_on(self, cell: BlockPos, forecast: Forecast) -> Way:
        """Sand is taken from the top, a torch before its wall, and a piston before its power."""
        side = other_half(state_in(self._view, cell))
        for effect in forecast:
            if effect.fate is Fate.FLOODED:
                break
            moves_a_load = effect.fate is Fate.PUSHED and effect.name != "piston_head"
            if moves_a_load and self._harm.goes(effect.by) and effect.by not in self._failed:
                return First(effect.by)
            is_other_half = side is not None and effect.at == cell.step(side)
            if effect.fate in (Fate.FALLEN, Fate.POPPED) and not is_other_half and self._harm.goes(effect.at):
                if effect.at not in self._failed:
                    return First(effect.at)
                if effect.fate is Fate.FALLEN:
                    return why_unsafe(cell, effect)
        return None

    def _to_keep_dry(self, cell: BlockPos, dug: Forecast) -> tuple[Way, Forecast]:
        plugs: dict[BlockPos, Plug] = {}
        forecast = dug
        if fluid_of(self._view.registry, dug.act[cell]) and self._state.survey.is_to_drain(cell):
            plugs[cell] = self._plug_for(cell)
            forecast = self._with(dug, plugs)
        while (harm := self._harm.of(forecast, digging=True, allowing=False)) is not None:
            inlet = next((each.by for each in forecast if each.fate is Fate.FLOODED), None)
            is_leak = harm.fate is Fate.FLOODED or (inlet is not None and harm.tick > 2)
            if inlet is None or not is_leak or len(plugs) == _MOST_PLUGS:
                return why_unsafe(cell, harm), dug
            stop = self._to_stop(inlet, cell, harm)
            if not isinstance(stop, Careful):
                return stop, dug
            if stop.plugs[0].cell in plugs:
                return why_unsafe(cell, harm), dug
            plugs[stop.plugs[0].cell] = stop.plugs[0]
            forecast = self._with(dug, plugs)
        if plugs and (harm := self._harm_before_the_plugs(dug)):
            return why_unsafe(cell, harm), dug
        return Careful(tuple(plugs.values()), ()), forecast

    def _to_stop(self, inlet: BlockPos, cell: BlockPos, harm: Effect) -> Way:
        """For the fluid that would come from `inlet`: a step beforehand, or one plug after the dig."""
        if inlet != cell and (way := self._to_remove(inlet, cell, harm)) is not None:
            return way
        if is_watertight(self._blueprint, cell):
            return Careful((self._plug_for(cell),), ())
        return why_unsafe(cell, harm)

    def _to_remove(self, wet: BlockPos, cell: BlockPos, harm: Effect | Loss) -> Way:
        """How the fluid in another cell can be got rid of, if it can."""
        if self._can_plug(wet):
            if wet not in self._failed and self._is_exposed(wet):
                return First(wet) if self._harm.goes(wet) else self._filling_for(wet)
            touches = sum(abs(a - b) for a, b in zip(wet, cell, strict=True)) == 1
            return Careful((self._filling_for(wet),), ()) if touches else None
        if self._harm.goes(wet):
            return None if wet in self._failed else First(wet)
        fluid = fluid_in(self._view, wet)
        if fluid is None or fluid.is_source:
            return None
        sources = sources_of(self._view, wet)
        if not sources:
            return Ebbing(why_unsafe(cell, harm))
        return self._to_remove(sources[0], cell, harm) if all(map(self._can_plug, sources)) else None

    def _drops(self, cell: BlockPos) -> bool:
        # Scaffolding has to come down, wherever it had to go.
        is_kept = self._by_hand and cell not in self._state.props
        return is_kept and bool(self._view.registry.block_of(self._view.state_id(*cell)).drops)

    def _to_keep_the_drop(self, cell: BlockPos, plugs: tuple[Plug, ...]) -> Way:
        losses = self._sight.losses(cell) if self._drops(cell) else []
        for loss in list(losses):
            if (
                (lid := loss.at.step(Face.UP)) != cell
                and loss.peril is Peril.HOPPER
                and self._is_a_lid_to_come(lid)
            ):
                return First(lid)
            is_below = loss.aside == (0, 0) and loss.at.y < cell.y
            way = self._to_remove(loss.at, cell, loss) if loss.peril is not Peril.VOID else None
            if isinstance(way, Careful) and is_below:
                plugs = tuple(dict.fromkeys((*way.plugs, *plugs)))
                losses.remove(loss)
            elif way is not None and not isinstance(way, Careful):
                return way
            elif is_below and is_watertight(self._blueprint, cell):
                plugs = tuple(dict.fromkeys((*plugs, self._plug_for(cell))))
                losses.remove(loss)
        if certain := [loss for loss in losses if self._cannot_be_forestalled(loss, cell)]:
            if cell not in self._state.options.allowed:
                return why_unsafe(cell, certain[0])
            losses = []
        return Careful(plugs, tuple(losses)) if plugs or losses else None

    def _is_a_lid_to_come(self, cell: BlockPos) -> bool:
        if self._harm.is_clearing or cell in self._failed or not self._state.order.is_awaited(cell):
            return False
        return bool(self._view.registry.traits.item(self._blueprint.wanted(cell) or 0) & Trait.FULL_CUBE)

    def _cannot_be_forestalled(self, loss: Loss, cell: BlockPos) -> bool:
        """A hopper is placed against the block beside it, so with the job's own that chance is taken."""
        is_a_risk = loss.could_hop_in(cell) and not self._harm.is_ours(loss.at)
        return loss.is_at_once(cell) or (is_a_risk and cell not in self._state.ledger.scaffold)

    def _harm_before_the_plugs(self, dug: Forecast) -> Effect | None:
        for effect in dug:
            if effect.tick > _PLUG_TICKS:
                break
            if effect.fate not in _PASSING and not self._harm.may_lose(effect.at):
                return effect
        return None

    def _with(self, dug: Forecast, plugs: Mapping[BlockPos, Plug]) -> Forecast:
        plain = self._view.registry.blocks["stone"].state_ids[0]
        return self._sight.place({**dug.act, **{cell: plug.block or plain for cell, plug in plugs.items()}})

    def _plug_for(self, cell: BlockPos) -> Plug:
        return Plug(cell, self._blueprint.wanted(cell) if is_watertight(self._blueprint, cell) else None)

    def _filling_for(self, wet: BlockPos) -> Plug:
        """Planks are no plug for a pool of lava."""
        plug = self._plug_for(wet)
        if plug.block is None or state_in(self._view, wet).name != "lava":
            return plug
        burns = any(each.fate in _FIERY for each in self._sight.place({wet: plug.block}))
        return Plug(wet, None) if burns else plug

    def _is_in_a_crawlway(self, cell: BlockPos) -> bool:
        """Whether clearing leaves no room for a body near enough to pick up what lies there."""

        def is_room(at: BlockPos) -> bool:
            if at == cell:
                return True
            if not has_trait(self._view, at, Trait.FULL_CUBE):
                # A stream in the way of a wall is plugged before anything under it is dug.
                fluid = fluid_in(self._view, at)
                return not (fluid and not fluid.is_source and is_watertight(self._blueprint, at))
            return self._harm.goes(at) and self._view.state_id(*at) != self._blueprint.wanted(at)

        def fits(feet: BlockPos) -> bool:
            return is_room(feet) and is_room(feet.step(Face.UP))

        return self._harm.is_clearing and not any(
            fits(feet := cell.offset(*offset)) and any(map(fits, map(feet.step, _WAYS_IN)))
            for offset in _AT_HAND
        )

    def _can_plug(self, cell: BlockPos) -> bool:
        if not self._harm.is_clearing or state_in(self._view, cell).name not in ("water", "lava"):
            return False
        return is_watertight(self._blueprint, cell) or (self._is_open_source(cell) and self._harm.goes(cell))

    def _is_open_source(self, cell: BlockPos) -> bool:
        state = state_in(self._view, cell)
        return state.name in ("water", "lava") and state["level"] == "0"

    def _is_exposed(self, cell: BlockPos) -> bool:
        around = map(cell.step, (Face.UP, *HORIZONTAL_FACES))
        return any(
            has_trait(self._view, near, Trait.NO_COLLISION)
            and (near.y > cell.y or not self._is_open_source(near))
            for near in around
        )
