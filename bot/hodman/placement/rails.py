"""Rails, whose shape comes from the rails that were laid before them."""

from __future__ import annotations

from hodman.placement.clicks import Click, Scene
from hodman.placement.signals import power_at
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face

_STRAIGHT = {"z": "north_south", "x": "east_west"}
# Where several curves are possible, an unpowered rail takes the first of these, and a powered one the last.
_CURVES = ("south_east", "south_west", "north_east", "north_west")


def rail(name: str, click: Click, scene: Scene) -> BlockState:
    return BlockState(name, {"shape": _shape_as_laid(name, click.heading.axis, scene)})


def _shape_as_laid(name: str, heading: str, scene: Scene) -> str:
    joinable = _joinable_sides(scene)
    axes = {side.axis for side in joinable}
    if name == "rail" and len(axes) == 2:
        curves = [curve for curve in _CURVES if ends_of(curve) <= joinable]
        return curves[-1 if power_at(scene.view, scene.position) else 0]
    shape = _STRAIGHT[next(iter(axes)) if len(axes) == 1 else heading]
    above = scene.moved(Face.UP)
    for side in (Face.SOUTH, Face.NORTH, Face.WEST, Face.EAST):
        if joinable and side in ends_of(shape) and _is_rail(above.at(side)):
            return f"ascending_{side.label}"
    return shape


def shapes_on_the_way(wanted: str, scene: Scene) -> list[str]:
    """The wanted shape, and the straight ones that later neighbours will bend or raise into it."""
    ends, joinable = ends_of(wanted), _joinable_sides(scene)
    if ends <= joinable:
        return [wanted]
    straight = [shape for shape in _STRAIGHT.values() if ends_of(shape) & ends]
    return [wanted, *(shape for shape in straight if ends_of(shape) & joinable <= ends)]


def bent_by(new: BlockState, scene: Scene) -> list[BlockPos]:
    """The rails that would turn or rise to meet it. They do so before an item can set its shape."""
    as_laid = [_shape_as_laid(new.name, axis, scene) for axis in _STRAIGHT]
    shapes = [new["shape"]] if new["shape"] in as_laid else as_laid
    bent = []
    for side in sorted({end for shape in shapes for end in ends_of(shape)} & _joinable_sides(scene)):
        near = _rail_towards(scene, side)
        if near is not None:
            theirs, is_below = near.here["shape"], near.position.y < scene.position.y
            if side.opposite not in ends_of(theirs) or is_below != (
                theirs == f"ascending_{side.opposite.label}"
            ):
                bent.append(near.position)
    return bent


def ends_of(shape: str) -> set[Face]:
    first, second = shape.split("_")
    end = Face.named(second)
    return {end, end.opposite if first == "ascending" else Face.named(first)}


def _is_rail(state: BlockState) -> bool:
    return state.name.endswith("rail")


def _rail_towards(scene: Scene, side: Face) -> Scene | None:
    level = scene.moved(side)
    return next(
        (near for near in (level, level.moved(Face.UP), level.moved(Face.DOWN)) if _is_rail(near.here)), None
    )


def _joinable_sides(scene: Scene) -> set[Face]:
    """Where there is a rail that still has a free end."""
    return {
        side for side in HORIZONTAL_FACES if (near := _rail_towards(scene, side)) and _joined_ends(near) < 2
    }


def _joined_ends(scene: Scene) -> int:
    return sum(
        bool((near := _rail_towards(scene, end)) and end.opposite in ends_of(near.here["shape"]))
        for end in ends_of(scene.here["shape"])
    )
