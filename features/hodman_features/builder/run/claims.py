"""How several bots divide one job."""

from __future__ import annotations

from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Container, Iterable, Mapping, Sequence

from hodman import Body
from hodman.placement import Plan
from hodman_features.builder.model.order import Tile
from hodman_protocol.geometry import BlockPos, Box

Needs = Sequence[tuple[str, int]]


class Share:
    """Which of the materials are this bot's. Alone it has them all, and a crew overrides the answers."""

    def leaves(self, plan: Plan) -> bool:
        """Whether this bot cannot get the click's item, and another has it."""
        return False

    def portion(self, bill: Mapping[str, int]) -> Counter[str]:
        """The most of what is left to build that this bot may fetch."""
        return Counter(bill)

    async def fetch(
        self, body: Body, needs: Needs, trip: Callable[[Needs], Awaitable[frozenset[str]]]
    ) -> frozenset[str]:
        """Make the trip. Of the items that it did not bring, gives those that no other bot has either."""
        return await trip(needs)

    def with_the_others(self) -> Counter[str]:
        """What they carry, also if they are only called away. It need not be made again."""
        return Counter()


class Claims:
    """Which tiles, cells and drops are this bot's. Alone it has them all, and a crew overrides the answers.

    The order of work needs no care here, as each cell waits for those below it.
    """

    is_alone = True
    share = Share()

    def is_free(self, tile: Tile) -> bool:
        """Whether no other bot holds the tile."""
        return True

    @property
    def plot(self) -> Box | None:
        """The part of the site that this bot keeps to, if any."""
        return None

    def is_open(self, cell: BlockPos, tile: Tile) -> bool:
        """Whether this bot may plan to see to the cell, which is in that tile."""
        return True

    def take(self, tile: Tile | None) -> None:
        """Hold this tile in place of the last one."""

    def keep_clear(self, mine: Collection[BlockPos]) -> Collection[BlockPos]:
        """Told every tick which cells this bot needs free. Answers with all that it must not fill."""
        return mine

    def allows(self, position: BlockPos, plan: Plan | None) -> bool:
        """Whether no other bot is in the click's way or about to make it. With no plan: none is beside it."""
        return True

    def claim(self, cells: Iterable[BlockPos]) -> None:
        """This bot is about to click there."""

    def clicking(self, cells: Iterable[BlockPos]) -> None:
        """This bot's click there goes now."""

    def others_filling(self) -> Container[tuple[int, int, int]]:
        """Cells that the others have clicked, where this bot has not seen the block yet."""
        return ()

    def gleans(self, drop: BlockPos) -> bool:
        """Whether an item that lies there is for this bot to pick up."""
        return True

    def rig(self, scaffold: BlockPos) -> None:
        """This bot is about to put scaffolding there."""

    def may_remove(self, scaffold: BlockPos) -> bool:
        """Whether no other bot is using this temporary block."""
        return True

    def others_scaffold(self) -> set[BlockPos]:
        """Not to be relied on, as it may be taken down at any time."""
        return set()

    def others_room(self) -> set[BlockPos]:
        """The other bots' bodies and ways out."""
        return set()
