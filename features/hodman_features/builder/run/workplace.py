"""All that the parts of the builder work with while they hold the body."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from hodman import Body, Bot, Ledger
from hodman_features.builder.model.options import BuildOptions
from hodman_features.builder.model.site import Site
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.run.access import Access
from hodman_features.builder.run.claims import Claims
from hodman_features.builder.run.supply import Supply


@dataclass(slots=True, eq=False)
class Workplace:
    bot: Bot
    body: Body
    state: BuildState
    supply: Supply
    claims: Claims
    # For `status`, such as "fetching oak_planks". Whoever sets it clears it.
    doing: str = ""
    # Why the job stands still, such as "my chests are full". While it is set, the phase is WAITING.
    waiting: str = ""
    # To be awaited before the legs are used directly.
    climb_down: Callable[[], Awaitable[None]] = field(init=False)
    access: Access = field(init=False)

    @property
    def site(self) -> Site:
        return self.state.site

    @property
    def options(self) -> BuildOptions:
        return self.state.options

    @property
    def ledger(self) -> Ledger:
        return self.state.ledger
