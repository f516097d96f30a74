"""Rails, whose shape comes from the rails that were laid before them."""

from __future__ import annotations

from hodman.placement.clicks import Click, Scene
from hodman.placement.signals import power_at
from hodman.world.views import Overlay
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face

STRAIGHT = {"z": "north_south", "x": "east_west"}
# Where several curves are possible, an unpowered rail takes the first of these, and a powered one the last.
_CURVES = ("south_east", "south_west", "north_east", "north_west")


def rail(name: str, click: Click, scene: Scene) -> BlockState:
    return BlockState(name, {"shape": _shape_as_laid(name, click.heading.axis, scene)})


def shapes_as_laid(name: str, scene: Scene) -> list[str]:
    """Those that a click can give, whichever way the player faces."""
    return list(dict.fromkeys(_shape_as_laid(name, axis, scene) for axis in STRAIGHT))


def _shape_as_laid(name: str, heading: str, scene: Scene) -> str:
    joinable = _joinable_sides(scene)
    axes = {side.axis for side in joinable}
    if name == "rail" and len(axes) == 2:
        curves = [curve for curve in _CURVES if ends_of(curve) <= joinable]
        return curves[-1 if power_at(scene.view, scene.position) else 0]
    shape = STRAIGHT[next(iter(axes)) if len(axes) == 1 else heading]
    return _raised(shape, scene) if joinable else shape


def _raised(shape: str, scene: Scene) -> str:
    """A straight rail rises towards one a block higher."""
    above = scene.moved(Face.UP)
    for side in (Face.SOUTH, Face.NORTH, Face.WEST, Face.EAST):
        if side in ends_of(shape) and is_rail(above.at(side)):
            return f"ascending_{side.label}"
    return shape


def shapes_on_the_way(wanted: str, scene: Scene) -> list[str]:
    """The wanted shape, and the straight ones that later neighbours will bend or raise into it."""
    ends, joinable = ends_of(wanted), _joinable_sides(scene)
    if ends <= joinable:
        return [wanted]
    straight = [shape for shape in STRAIGHT.values() if ends_of(shape) & ends]
    return [wanted, *(shape for shape in straight if ends_of(shape) & joinable <= ends)]


def bent_by(new: BlockState, scene: Scene) -> dict[BlockPos, BlockState]:
    """The rails that would turn, rise or lie flat to meet it. They do so before an item can set its shape."""
    as_laid, joinable, bent = shapes_as_laid(new.name, scene), _joinable_sides(scene), {}
    for shape in [new["shape"]] if new["shape"] in as_laid else as_laid:
        view = Overlay(
            scene.view, {scene.position: scene.registry.state_id(new.with_properties(shape=shape))}
        )
        for side in sorted(ends_of(shape) & joinable):
            near = _rail_towards(Scene(view, scene.position), side)
            if near and (joined := _shape_once_joined(near, side.opposite)) != near.here["shape"]:
                bent[near.position] = near.here.with_properties(shape=joined)
    return bent


def _shape_once_joined(scene: Scene, side: Face) -> str:
    """It forgets an end that leads nowhere."""
    ends = _joined_ends(scene) | {side}
    curves = (curve for curve in _CURVES if scene.here.name == "rail" and ends_of(curve) == ends)
    return next(curves, None) or _raised(STRAIGHT[min(end.axis for end in ends)], scene)


def ends_of(shape: str) -> set[Face]:
    first, second = shape.split("_")
    end = Face.named(second)
    return {end, end.opposite if first == "ascending" else Face.named(first)}


def is_rail(state: BlockState) -> bool:
    return state.name.endswith("rail")


def _rail_towards(scene: Scene, side: Face) -> Scene | None:
    level = scene.moved(side)
    return next(
        (near for near in (level, level.moved(Face.UP), level.moved(Face.DOWN)) if is_rail(near.here)), None
    )


def rails_beside(scene: Scene) -> list[BlockPos]:
    return [near.position for side in HORIZONTAL_FACES if (near := _rail_towards(scene, side))]


def _joinable_sides(scene: Scene) -> set[Face]:
    """Where there is a rail that has a free end, or already leads to this column."""
    ends = {side: _joined_ends(near) for side in HORIZONTAL_FACES if (near := _rail_towards(scene, side))}
    return {side for side, joined in ends.items() if len(joined - {side.opposite}) < 2}


def _joined_ends(scene: Scene) -> set[Face]:
    return {
        end
        for end in ends_of(scene.here["shape"])
        if (near := _rail_towards(scene, end)) and end.opposite in ends_of(near.here["shape"])
    }
