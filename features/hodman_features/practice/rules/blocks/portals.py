"""Nether portals form and break. They take nobody anywhere."""

from hodman_features.practice.state.level import Level
from hodman_features.practice.state.world import World
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos, Box, Face

_LONGEST_SIDE = 21
_HOLLOW = ("air", "fire", "nether_portal")


def kindle(level: Level, position: BlockPos) -> bool:
    """A flame in a whole frame fills it."""
    for along in (Face.EAST, Face.SOUTH) if level.world.dimension.kind != "the_end" else ():
        if opening := _opening(level.world, position, along):
            level.set_together(
                [(cell, BlockState("nether_portal", {"axis": along.axis})) for cell in opening]
            )
            return True
    return False


def check(level: Level, position: BlockPos, state: BlockState, changed: Face) -> None:
    is_in_plane = changed.axis in ("y", state["axis"])
    if is_in_plane and level.world.block_at(position.step(changed)).name not in ("obsidian", "nether_portal"):
        level.set(position, AIR)


def _opening(world: World, inside: BlockPos, along: Face) -> Box | None:
    def furthest(cell: BlockPos, way: Face) -> BlockPos:
        for _ in range(_LONGEST_SIDE):
            cell = cell.step(way) if world.block_at(cell.step(way)).name in _HOLLOW else cell
        return cell

    low = furthest(furthest(inside, Face.DOWN), along.opposite)
    box = Box(low, furthest(furthest(low, along), Face.UP))
    width, height = max(box.size[::2]), box.size[1]
    if not (2 <= width <= _LONGEST_SIDE and 3 <= height <= _LONGEST_SIDE):
        return None
    rim = (cell.step(way) for cell in box for way in (along, along.opposite, Face.UP, Face.DOWN))
    is_framed = all(cell in box or world.block_at(cell).name == "obsidian" for cell in rim)
    return box if is_framed and all(world.block_at(cell).name in _HOLLOW for cell in box) else None
