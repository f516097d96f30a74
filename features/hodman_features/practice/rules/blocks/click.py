"""A click with a block in hand, and the cell that it would fill."""

import math
from dataclasses import dataclass, replace

from hodman_features.practice.rules.blocks.support import scaffolding_distance
from hodman_features.practice.state.kinds import Kind, counter_of, kind_of
from hodman_features.practice.state.log import Refused
from hodman_features.practice.state.world import World
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, BlockPos, Face, Look, Vec3
from hodman_protocol.registry import Trait


@dataclass(frozen=True, slots=True)
class Click:
    """`position` starts as the clicked cell, and is the cell to fill once `aimed` has run."""

    world: World
    block: BlockState
    position: BlockPos
    face: Face
    point: Vec3
    look: Look
    head_yaw: float
    sneaking: bool = False
    inside: bool = False
    replaces_clicked: bool = True

    @property
    def heading(self) -> Face:
        return self.look.horizontal

    @property
    def is_upper(self) -> bool:
        return self.point.y - self.position.y > 0.5

    @property
    def existing(self) -> BlockState:
        return self.world.block_at(self.position)

    def beside(self, face: Face) -> BlockState:
        return self.world.block_at(self.position.step(face))

    @property
    def sight_order(self) -> list[Face]:
        """The six directions, nearest to the line of sight first. They follow the head, which may lag."""
        x, y, z = Look(self.head_yaw, self.look.pitch).direction
        yaw = math.radians(self.head_yaw)
        sideways = [(abs(z), Face.SOUTH if math.cos(yaw) > 0 else Face.NORTH)]
        across = (abs(x), Face.EAST if math.sin(yaw) < 0 else Face.WEST)
        sideways.insert(0 if abs(math.sin(yaw)) > abs(math.cos(yaw)) else 1, across)
        pulls = [sideways[0], (abs(y), Face.UP if y > 0 else Face.DOWN), sideways[1]]
        # Rounding makes ties of what the game's sine table cannot tell apart.
        nearest = [face for _, face in sorted(pulls, key=lambda pull: -round(pull[0], 6))]
        return nearest + [face.opposite for face in reversed(nearest)]

    @property
    def attach_order(self) -> list[Face]:
        order = self.sight_order
        if not self.replaces_clicked:
            order.remove(self.face.opposite)
            order.insert(0, self.face.opposite)
        return order

    def can_fill(self, position: BlockPos) -> bool:
        world = self.world
        if not world.spans(position):
            return False
        state = world.block_at(position)
        if state.name == self.block.name:
            return self._adds_to(state)
        if state.name == "snow":
            return state["layers"] == "1"
        return world.has(position, Trait.REPLACEABLE | Trait.AIR)

    def aimed(self) -> "Click":
        click = self
        if not self.can_fill(self.position):
            click = replace(self, position=self.position.step(self.face), replaces_clicked=False)
            if not self.world.spans(click.position):
                raise Refused("height")
            if not click.can_fill(click.position):
                raise Refused("occupied")
        return click._along_scaffolding() if self.block.name == "scaffolding" else click

    def _adds_to(self, state: BlockState) -> bool:
        kind = kind_of(state.name)
        if kind is Kind.SLAB:
            if state["type"] == "double" or not self.replaces_clicked:
                return state["type"] != "double"
            on_top = self.is_upper if self.face.is_horizontal else self.face is Face.UP
            return on_top == (state["type"] == "bottom")
        if kind is Kind.SNOW:
            return state["layers"] != "8" and (self.face is Face.UP or not self.replaces_clicked)
        if kind in (Kind.VINE, Kind.MULTIFACE):
            return any(state.get(face.label) == "false" for face in FACES)
        if counter := counter_of(state):
            return not self.sneaking and state[counter] != "4"
        return kind is Kind.SCAFFOLDING

    def _along_scaffolding(self) -> "Click":
        if self.existing.name != "scaffolding":
            if scaffolding_distance(self.world, self.position) == 7:
                raise Refused("support")
            return self
        if self.sneaking:
            way = self.face.opposite if self.inside else self.face
        else:
            way = self.heading if self.face is Face.UP else Face.UP
        for distance in range(1, 8 if way.is_horizontal else self.world.dimension.height):
            cell = self.position.step(way, distance)
            if self.world.block_at(cell).name != "scaffolding":
                if self.can_fill(cell):
                    return replace(self, position=cell, face=way)
                break
        raise Refused("occupied")
