"""One bot's share of a job's materials, and what it may count on the others for."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Set
from typing import Any, Generic, Protocol, TypeVar

from hodman import Body
from hodman.placement import Plan
from hodman_features.builder import Needs, Share, bill_in
from hodman_features.crew.state import Call, CrewState, Standing
from hodman_protocol.geometry import Box

# How long the others wait for what a bot has taken away. To build on without it would wall its cells in.
_AWAY_SECONDS, _JOINING_SECONDS = 120.0, 30.0
_SMALLEST_PORTION = 8


class _Carrier(Standing, Protocol):
    trouble: str
    seen_working: float
    is_expected_to_join: bool

    @property
    def share(self) -> CrewShare[Any]: ...

    @property
    def is_starting(self) -> bool: ...

    @property
    def plot(self) -> Box | None: ...

    def leave_for_a_trip(self) -> None: ...


_Member = TypeVar("_Member", bound=_Carrier)


class CrewShare(Share, Generic[_Member]):
    def __init__(self, state: CrewState[_Member], member: _Member) -> None:
        # The job's materials that it carried when it was last here.
        self.load: Counter[str] = Counter()
        # What it went for in vain.
        self.cannot_get: frozenset[str] = frozenset()
        self.is_fetching = False
        self._state, self._member, self._began = state, member, state.now()
        self._dropped, self._died_at = Counter[str](), -math.inf
        # What the trip is for, which may be for a cell beside its plot.
        self._urgent: set[str] = set()

    @property
    def away(self) -> Counter[str]:
        """What it has lately taken off the site, and is expected to bring back."""
        member, now = self._member, self._state.now()
        is_new = member.is_starting and now - self._began < _JOINING_SECONDS
        is_due_back = is_new or now - member.seen_working < _AWAY_SECONDS
        is_gone = member.trouble or member.bot.is_stopped or self._state.call is Call.DISMISS
        return self.load if is_due_back and not (member.is_active or is_gone) else Counter()

    @property
    def at_its_grave(self) -> Counter[str]:
        state = self._state
        is_sought = state.now() - self._died_at < _AWAY_SECONDS and state.call is not Call.DISMISS
        return self._dropped if is_sought else Counter()

    def note_death(self) -> None:
        self._dropped, self._died_at = self.load + self.at_its_grave, self._state.now()
        self.load = Counter()

    def note_load(self, load: Counter[str]) -> None:
        self._dropped -= load - self.load
        self.load = load

    def with_the_others(self) -> Counter[str]:
        held = sum((each.share.at_its_grave for each in self._state.members), Counter[str]())
        for mate in self._state.mates_of(self._member):
            held += mate.bot.inventory.plain_counts()
        return sum((each.share.away for each in self._state.members if each is not self._member), held)

    def leaves(self, plan: Plan) -> bool:
        names = {item.name for item in plan.items}
        return bool(names) and names <= self.cannot_get and bool(self._with_a_mate(names))

    def portion(self, bill: Mapping[str, int]) -> Counter[str]:
        """What its plot takes, and a share of what is in nobody's."""
        state, own, shared = self._state, Counter[str](), Counter(bill)
        if self._member.plot:
            bills = {each: bill_in(state.build_state, plot) for each, plot in state.plots.items()}
            own, shared = bills[self._member], shared - sum(bills.values(), Counter[str]())
            own |= Counter(
                {item: min(bill.get(item, 0), _SMALLEST_PORTION) for item in self._urgent - own.keys()}
            )
        hands = sum(each.is_counted_on and not state.is_spare(each) for each in state.members)
        hands = 1 if state.call is Call.DISMISS else max(hands, 1)
        return own + Counter(
            {item: min(count, max(-(-count // hands), _SMALLEST_PORTION)) for item, count in shared.items()}
        )

    async def fetch(
        self, body: Body, needs: Needs, trip: Callable[[Needs], Awaitable[frozenset[str]]]
    ) -> frozenset[str]:
        member = self._member
        member.leave_for_a_trip()
        self.is_fetching, self._urgent = True, {item for item, _ in needs[:1]}
        try:
            # After a restart, what the others carry is known only once they have joined.
            with body.step("waiting for the rest of the crew to join"):
                await member.bot.runtime.until(self._have_all_joined, _JOINING_SECONDS)
            lacking = await trip(needs)
        finally:
            self.is_fetching = False
        self.cannot_get = self.cannot_get - {item for item, _ in needs} | lacking
        return lacking - self._with_a_mate(lacking)

    def _with_a_mate(self, items: Set[str]) -> set[str]:
        """Those that one holds, or may be fetching."""
        mates = (each.share for each in self._state.mates_of(self._member))
        coming = (items - mate.cannot_get for mate in mates if mate.is_fetching)
        return (self.with_the_others().keys() & items).union(*coming)

    def _have_all_joined(self) -> bool:
        is_late = self._state.now() - self._began > _JOINING_SECONDS
        return is_late or not any(each.is_expected_to_join for each in self._state.members)
