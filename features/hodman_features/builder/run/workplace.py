"""All that the parts of the builder work with while they hold the body."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from hodman import BlockState, Body, Bot, ItemStack, Ledger
from hodman_features.builder.model.options import BuildOptions
from hodman_features.builder.model.site import Site
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.run.access import Access
from hodman_features.builder.run.claims import Claims


@dataclass(slots=True, eq=False)
class Workplace:
    bot: Bot
    body: Body
    state: BuildState
    supply: Supply
    claims: Claims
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

    async def fetch(self, needs: Sequence[tuple[str, int]]) -> frozenset[str]:
        """`Supply.restock`, allowing for what the rest of a crew carries."""
        return await self.claims.share.fetch(self.body, needs, partial(self.supply.restock, self))

    def shortfall(self, bill: Mapping[str, int]) -> Mapping[str, int]:
        return Counter(self.supply.shortfall(self, bill)) - self.claims.share.with_the_others()


class Supply(Protocol):
    """Outlives the lease, so each call is given the workplace. The hands are idle during each of them."""

    def scaffold(self, place: Workplace) -> BlockState | None:
        """What to make temporary blocks of: a plain cube that the bot carries or can fetch."""

    def needs_trip(self, place: Workplace) -> bool:
        """Asked every tick: whether to break off for `restock`, as for a full inventory, food or a tool."""

    async def restock(self, place: Workplace, needs: Sequence[tuple[str, int]]) -> frozenset[str]:
        """Fetch or craft as much of `needs` as fits. The first is needed at once, the rest in that order.

        `needs` is all that is left to build, as items and counts, whatever the bot already carries.
        An item may come up more than once. The answer is the items in it of which none can be had now: the
        builder does without those, and asks again when it has nothing else to do.
        """

    def shortfall(self, place: Workplace, bill: Mapping[str, int]) -> Mapping[str, int]:
        """How much of `bill` can be neither found nor made, from memory."""

    def obtainable(self, bot: Bot, bill: Counter[str]) -> Counter[str]:
        """How much of `bill` can be found or made in survival, from memory. It needs no job."""

    def remarks(self, place: Workplace) -> Sequence[str]:
        """Sentences on why something cannot be had, such as "I can't get to the chest at 3 64 1."."""

    async def make_room_for(self, place: Workplace, stacks: Sequence[ItemStack]) -> bool:
        """Whether storage would take all of these. If so, the bot now has a slot free to carry some in."""

    async def put_away(self, place: Workplace, stacks: Sequence[ItemStack]) -> None:
        """Store these, which the bot carries, however special they are."""

    async def finish(self, place: Workplace) -> None:
        """The job is over: store what is left."""
