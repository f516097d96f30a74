"""What a placement rule may know: the click, and the blocks around the cell."""

from __future__ import annotations

import math
from enum import Flag, auto
from typing import NamedTuple

from hodman.world.views import UNKNOWN, BlockView
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, BlockPos, Face, Look, Vec3
from hodman_protocol.registry import Support, Trait

ALWAYS_IN_WATER = frozenset({"kelp", "kelp_plant", "seagrass", "tall_seagrass", "bubble_column"})
_UNLOADED = BlockState("void_air")


class Sense(Flag):
    """The parts of a click that a rule reads. The solver varies only these."""

    NOTHING = 0
    HEADING = auto()
    ROTATION = auto()
    # The six-way look, which lags behind a turn.
    SIGHT = auto()
    CURSOR = auto()
    SNEAK = auto()
    NEIGHBOURS = auto()
    # The block hangs on what is clicked, or goes by the six-way look if the click replaces a block.
    ATTACHMENT = auto()


class Click(NamedTuple):
    """A right click with a block in hand. The cursor is relative to the cell that the block goes into."""

    face: Face
    cursor: Vec3
    look: Look
    # The server copies this from the yaw a tick late.
    head_yaw: float
    sneaking: bool = False
    # The clicked block is the one that gets replaced, as grass is.
    replacing: bool = False

    @property
    def heading(self) -> Face:
        return self.look.horizontal

    @property
    def upper(self) -> bool:
        return self.cursor.y > 0.5

    @property
    def sight(self) -> Face:
        return self._nearest_first()[0]

    @property
    def attach_order(self) -> list[Face]:
        """The directions in which the server looks for something to hang the block on."""
        order = self._nearest_first()
        if not self.replacing:
            order.remove(self.face.opposite)
            order.insert(0, self.face.opposite)
        return order

    def rotation(self, turn: float = 0.0) -> str:
        return str(math.floor((self.look.yaw + turn) / 22.5 + 0.5) & 15)

    def _nearest_first(self) -> list[Face]:
        x, y, z = Look(self.head_yaw, self.look.pitch).direction
        along = (-y, y, -z, z, -x, x)
        return sorted(FACES, key=lambda face: -along[face])


class Scene:
    """The surroundings of one cell."""

    __slots__ = ("position", "registry", "view")

    def __init__(self, view: BlockView, position: BlockPos) -> None:
        self.view = view
        self.position = position
        self.registry = view.registry

    def moved(self, side: Face) -> Scene:
        return Scene(self.view, self.position.step(side))

    @property
    def here(self) -> BlockState:
        return self._state(self.view.state_id(*self.position))

    def state_id(self, side: Face) -> int:
        x, y, z = self.position
        dx, dy, dz = side.vector
        return self.view.state_id(x + dx, y + dy, z + dz)

    def at(self, side: Face) -> BlockState:
        return self._state(self.state_id(side))

    def has(self, side: Face, trait: Trait) -> bool:
        state_id = self.state_id(side)
        return state_id != UNKNOWN and bool(int(self.registry.traits[state_id]) & trait.value)

    def is_sturdy(self, side: Face, support: Support = "full") -> bool:
        """Whether the neighbour on that side turns a sturdy face to this cell."""
        state_id = self.state_id(side)
        return state_id != UNKNOWN and self.registry.is_sturdy(state_id, side.opposite, support)

    def _state(self, state_id: int) -> BlockState:
        return _UNLOADED if state_id == UNKNOWN else self.registry.state(state_id)


def is_water_source(state: BlockState) -> bool:
    """Whether the cell holds still water, with or without a block in it."""
    if state.name == "water":
        return state["level"] == "0"
    return state.get("waterlogged") == "true" or state.name in ALWAYS_IN_WATER
