"""A supply that allows for what the rest of the crew carries."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from hodman import BlockState, Bot, ItemStack
from hodman_features.builder import Supply, Workplace
from hodman_features.crew.member import Member
from hodman_features.crew.state import CrewState


class SharedMaterials:
    """An item that one bot cannot get is lacking only if no other has it. Until then its cells are theirs."""

    def __init__(self, state: CrewState[Member], member: Member, own: Supply) -> None:
        self._state, self._member, self._own = state, member, own

    def scaffold(self, place: Workplace) -> BlockState | None:
        return self._own.scaffold(place)

    def needs_trip(self, place: Workplace) -> bool:
        return self._own.needs_trip(place)

    async def restock(self, place: Workplace, needs: Sequence[tuple[str, int]]) -> frozenset[str]:
        member = self._member
        member.take(None)
        member.is_fetching = True
        try:
            lacking = await self._own.restock(place, needs)
        finally:
            member.is_fetching, member.idle_since = False, None
        asked = {item for item, _ in needs}
        member.cannot_get = member.cannot_get - asked | lacking
        return frozenset(item for item in lacking if not member.is_with_a_mate(item))

    def shortfall(self, place: Workplace, bill: Mapping[str, int]) -> Mapping[str, int]:
        mates = [mate.bot.inventory for mate in self._state.mates_of(self._member)]
        short = {
            item: count - sum(inventory.count(item) for inventory in mates)
            for item, count in self._own.shortfall(place, bill).items()
        }
        return {item: count for item, count in short.items() if count > 0}

    def obtainable(self, bot: Bot, bill: Counter[str]) -> Counter[str]:
        return self._own.obtainable(bot, bill)

    def remarks(self, place: Workplace) -> Sequence[str]:
        return self._own.remarks(place)

    async def make_room_for(self, place: Workplace, stacks: Sequence[ItemStack]) -> bool:
        return await self._own.make_room_for(place, stacks)

    async def put_away(self, place: Workplace, stacks: Sequence[ItemStack]) -> None:
        await self._own.put_away(place, stacks)

    async def finish(self, place: Workplace) -> None:
        await self._own.finish(place)
