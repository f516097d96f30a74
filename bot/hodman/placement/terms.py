"""The answers that placement gives."""

from enum import Enum, IntEnum, auto


class Match(Enum):
    """How the block in a cell stands to the one that is wanted there."""

    RIGHT = auto()
    # The cell is free.
    MISSING = auto()
    # Further clicks get there: a second slab, a repeater's delay, a bucket.
    ADJUSTABLE = auto()
    # The right block, which a neighbour still to come will shape: half a double chest, a rail.
    UNSETTLED = auto()
    WRONG = auto()


class Stage(IntEnum):
    """When a block is best placed."""

    ORDINARY = 0
    LATE = 1
    POWER = 2
    FLUID = 3


class Hindrance(Enum):
    """Why there is no click to make at a cell."""

    DONE = "already right"
    UNLOADED = "not loaded"
    OUT_OF_WORLD = "outside the height of the world"
    OCCUPIED = "another block is in the way"
    NO_ROOM = "no room for its other half"
    COVERED = "it needs air above it"
    UNSUPPORTED = "unsupported"
    NO_FACE = "nothing to place it against"
    NOTHING_THERE = "there is nothing to click"
    NEIGHBOURS = "its neighbours would turn it another way"
    CAUSED = "another block causes it"
    NO_ITEM = "no item"
    NO_CLICK = "no click gives this state"
    OPERATOR_ONLY = "only an operator can place it"
    EVAPORATES = "water evaporates here"
    UNBREAKABLE = "unbreakable"
