"""A comparator reads what is filled, so filling a container can set the machine going."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Generator, Iterable

from hodman.foresight import Fate, Forecast, Foresight
from hodman.tasks import halves
from hodman_features.builder.model.furnishing.pieces import FIRING, Store
from hodman_features.builder.plan.breakers import find_breakers, may_need_breakers
from hodman_features.builder.plan.dormancy import ticks_of_signals
from hodman_features.builder.plan.readings import Readings
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos

# Digs these blocks of the job, which the build order then has to place again.
Lifting = Callable[[list[BlockPos]], Awaitable[None]]


class Quieting:
    def __init__(self, place: Workplace, lift: Lifting) -> None:
        # Whether any block has come out.
        self.has_lifted = False
        self._state, self._world, self._runtime, self._lift = (
            place.state,
            place.bot.world,
            place.bot.runtime,
            lift,
        )
        self._readings = Readings(self._state, self._world)
        # By dropper or dispenser: the others whose filling fires it.
        self._fired_by: dict[BlockPos, list[Store]] = {}

    def work_out_an_order(self, stores: Iterable[Store]) -> Generator[None, None, None]:
        self._fired_by.clear()
        for store in (each for each in stores if each.name in FIRING):
            effects = self._filling(store, self._sight())
            yield from effects.work_out()
            for cell in {each.at for each in effects if each.fate is Fate.POWERED and each.at != store.cell}:
                self._fired_by.setdefault(cell, []).append(store)
            yield

    def would_be_fired(self, store: Store) -> bool:
        """By the filling of one that is still to be tried."""
        return any(not (each.tries or each.is_right) for each in self._fired_by.get(store.cell, ()))

    async def prepare(self, store: Store) -> int:
        """Break the circuit where that is needed and possible. Gives how long a signal will then run."""
        if store.vehicle or not self._state.has_moving_parts:
            return 0
        sight = self._sight()
        forecast = await self._foresee(store)
        if may_need_breakers(self._state, sight, forecast):
            search = find_breakers(self._state, sight, lambda each: self._filling(store, each))
            if cells := (await self._runtime.work(search)).out:
                self.has_lifted = True
                self._state.lifts.update(cells)
                await self._lift(cells)
                forecast = await self._foresee(store)
        return ticks_of_signals(self._state, forecast)

    async def _foresee(self, store: Store) -> Forecast:
        forecast = self._filling(store, self._sight())
        await self._runtime.work(forecast.work_out())
        return forecast

    def _sight(self) -> Foresight:
        return Foresight(self._world, readings=self._readings)

    def _filling(self, store: Store, sight: Foresight) -> Forecast:
        return sight.fill(
            halves(self._world, store.cell), self._readings(self._world, store.cell, store) or 0
        )
