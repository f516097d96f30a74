"""All that the parts of the builder work with while they hold the body."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from hodman import Body, Bot, Ledger
from hodman_features.builder.access import Access
from hodman_features.builder.board import Board
from hodman_features.builder.options import BuildOptions
from hodman_features.builder.share import Share
from hodman_features.builder.site import Site
from hodman_features.builder.supply import Supply


@dataclass(slots=True, eq=False)
class Workplace:
    bot: Bot
    body: Body
    board: Board
    supply: Supply
    share: Share
    # For `status`, such as "fetching oak_planks". Whoever sets it clears it.
    doing: str = ""
    # Why the job stands still, such as "my chests are full". While it is set, the phase is WAITING.
    waiting: str = ""
    # To be awaited before the legs are used directly.
    climb_down: Callable[[], Awaitable[None]] = field(init=False)
    access: Access = field(init=False)

    @property
    def site(self) -> Site:
        return self.board.site

    @property
    def options(self) -> BuildOptions:
        return self.board.options

    @property
    def ledger(self) -> Ledger:
        return self.board.ledger
