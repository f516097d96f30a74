"""Where the bot has to be for a click, how it gets there, and how it gets out again."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from hodman.placement import Plan
from hodman_protocol.geometry import BlockPos, Vec3


@dataclass(frozen=True, slots=True)
class StopRequest:
    """One click that must become possible, and the work nearby by which stances are judged."""

    plan: Plan
    # Clicks nearby that could be made now, the nearest to `plan` first.
    ready: Sequence[Plan]
    # Rows of x, y, z: the unfinished cells nearby in the layers being built, `ready` among them.
    upcoming: NDArray[np.intp]
    # Feet cells from which this click was tried in vain.
    failed: Collection[BlockPos]
    # Unless it does, the click may be turned down for being dear, as a later pass will come back to it.
    insists: bool


class Access(Protocol):
    """Made for one lease. Whatever it builds goes into the ledger first, and is taken down again by it.

    The builder goes on offering clicks to the hands while the bot travels, and the last offer stands while
    one of these coroutines runs: call `hands.offer([])` before using the hands.
    """

    @property
    def band(self) -> int:
        """How many layers are built at a time."""

    @property
    def footing(self) -> Collection[BlockPos]:
        """The cells that bear the bot and its way out, which no click may change."""

    @property
    def spare_footing(self) -> Collection[BlockPos]:
        """Those that a mate may dig all the same, as the bot could make itself another way out."""

    @property
    def travelling(self) -> bool:
        """Whether the bot is still on its way to the last stance."""

    @property
    def keep_clear(self) -> Collection[BlockPos]:
        """Read every tick: the cells of the way there and of a way out, where no block may go."""

    def holds_back(self, plan: Plan) -> bool:
        """Whether the click must wait for `approach`, as it would cost drops or wash the bot away."""

    def is_a_hole(self, cell: BlockPos) -> bool:
        """Whether a drop there would be hard to get back, once the build is done."""

    def look_again(self) -> None:
        """Another bot has built across the way out."""

    async def approach(self, request: StopRequest) -> tuple[BlockPos, Plan] | None:
        """Set out for a feet cell from which a plan's `aim` holds, and give both. None if there is none.

        It may be called in mid-journey. The click must not cut the way out from that stance, nor, if it is a
        dig, take the floor away. It may return before the bot arrives.
        """

    async def climb_to(self, cells: Collection[BlockPos], *, thrifty: bool = False) -> bool:
        """Stand in one of these cells, on scaffolding if need be. False if it cannot, or has no need to.

        A `thrifty` climb is for dug scaffolding, and is not made if it would drop as much as lies there.
        """

    async def dig_down_beside(self, point: Vec3) -> bool:
        """While clearing: dig a block out of its turn, to stand where a drop can be picked up."""

    async def fetch_drops(self) -> Collection[UUID]:
        """Go round for the dug scaffolding, wherever it fell. Gives the drops that there is no way to."""

    async def step_out(self) -> None:
        """Get to where the legs can find their own way, as down from a pillar."""

    async def leave(self) -> bool:
        """Go outside the site, or give False. A walker first takes all scaffolding down."""
