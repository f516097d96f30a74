"""What is published when a multiblock forms or breaks, and the controller that hears the same."""

from dataclasses import dataclass

from hodman import BlockChange, BlockPos, Box, Event
from hodman_features.multiblock.manager import Instance
from hodman_features.multiblock.matches import Lack
from hodman_features.multiblock.orientation import Orientation


@dataclass(frozen=True, slots=True)
class MultiblockChanged(Event):
    """`position` is the controller, or else the origin. `watchers` are the players who asked to be told.

    `changes` are the blocks that did it. There are none if it happened while the bot was away.
    """

    name: str
    dimension: str
    position: BlockPos
    box: Box
    orientation: Orientation
    watchers: tuple[str, ...] = ()
    changes: tuple[BlockChange, ...] = ()
    lacking: tuple[Lack, ...] = ()


@dataclass(frozen=True, slots=True)
class MultiblockFormed(MultiblockChanged):
    """It was completed, or was found complete for the first time."""


@dataclass(frozen=True, slots=True)
class MultiblockBroken(MultiblockChanged):
    """A loaded part of a formed multiblock is wrong."""


class Controller:
    """Give one to `Multiblocks.add_controller`. Each method is called once a change."""

    def on_formed(self, instance: Instance) -> None:
        pass

    def on_unformed(self, instance: Instance) -> None:
        pass
