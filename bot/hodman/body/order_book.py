"""The orders that the hands hold: those on offer from a builder, and single ones that are awaited."""

from __future__ import annotations

from collections.abc import Container, Iterable
from dataclasses import dataclass

from hodman.body.orders import Order, Outcome, Result
from hodman.runtime import Runtime
from hodman_protocol.geometry import BlockPos

_ERRAND_TICKS = 12


@dataclass(slots=True, eq=False)
class Errand:
    """An order that comes before those on offer. It lapses if it cannot be worked on for a moment."""

    order: Order
    deadline: int
    result: Result | None = None


class OrderBook:
    def __init__(self, runtime: Runtime) -> None:
        self.offered: dict[BlockPos, Order] = {}
        self.errands: list[Errand] = []
        self._runtime = runtime
        self._results: list[Result] = []

    def clear(self) -> None:
        self.offered, self.errands, self._results = {}, [], []

    def offer(self, orders: Iterable[Order]) -> None:
        self.offered = {order.position: order for order in orders}

    def is_offered(self, order: Order) -> bool:
        return self.offered.get(order.position) == order

    def is_wanted(self, order: Order) -> bool:
        return self.is_offered(order) or any(errand.order == order for errand in self.errands)

    def add_errand(self, order: Order) -> Errand:
        self.errands.append(errand := Errand(order, self._runtime.tick + _ERRAND_TICKS))
        return errand

    def drop_errand(self, errand: Errand) -> None:
        self.errands = [other for other in self.errands if other is not errand]

    def keep_alive(self, order: Order) -> None:
        for errand in self.errands:
            if errand.order == order:
                errand.deadline = self._runtime.tick + _ERRAND_TICKS

    def drop_lapsed(self, in_flight: Container[BlockPos]) -> None:
        tick = self._runtime.tick
        self.errands = [
            each for each in self.errands if tick <= each.deadline or each.order.position in in_flight
        ]

    def report(self, result: Result, *, was_offered: bool = False) -> None:
        order = result.order
        if was_offered or self.is_offered(order):
            self._results.append(result)
        if result.outcome is Outcome.PROGRESSED:
            self.keep_alive(order)
            return
        if self.is_offered(order):
            del self.offered[order.position]
        for errand in self.errands:
            if errand.order == order:
                errand.result = result
                self.drop_errand(errand)

    def take_results(self) -> list[Result]:
        results, self._results = self._results, []
        return results
