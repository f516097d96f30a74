"""How several bots divide one job."""

from collections.abc import Collection
from typing import Protocol

from hodman_features.builder.agenda import Tile
from hodman_protocol.geometry import BlockPos


class Share(Protocol):
    """One bot's part in a job. The order of work needs no more than this, as each cell waits for those below it."""

    def is_free(self, tile: Tile) -> bool:
        """Whether no other bot holds the tile."""

    def take(self, tile: Tile | None) -> None:
        """Hold this tile in place of the last one."""

    def keep_clear(self, mine: Collection[BlockPos]) -> Collection[BlockPos]:
        """Told every tick which cells this bot needs free. Answers with all that it must not fill."""

    def may_remove(self, scaffold: BlockPos) -> bool:
        """Whether no other bot is using this temporary block."""


class Alone:
    def is_free(self, tile: Tile) -> bool:
        return True

    def take(self, tile: Tile | None) -> None:
        return

    def keep_clear(self, mine: Collection[BlockPos]) -> Collection[BlockPos]:
        return mine

    def may_remove(self, scaffold: BlockPos) -> bool:
        return True
