"""Placement rules, written forwards: each says what a click produces, or None if it places nothing.

A rule gets the name of the block that its item stands for. It returns only the properties that the
click decides, so shapes, connections and power, which the server derives, are left out.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from hodman.placement.clicks import Click, Scene
from hodman.placement.support import covers_face, is_supported
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import HORIZONTAL_FACES, Face
from hodman_protocol.registry import Trait

Rule: TypeAlias = Callable[[str, Click, Scene], BlockState | None]

_WALL_SUFFIXES = ("hanging_sign", "sign", "banner", "torch", "skull", "head", "fan")


def plain(name: str, click: Click, scene: Scene) -> BlockState:
    return BlockState(name)


def pillar(name: str, click: Click, scene: Scene) -> BlockState:
    return BlockState(name, {"axis": click.face.axis})


def stairs(name: str, click: Click, scene: Scene) -> BlockState:
    return _facing(name, click.heading, half=_half(click))


def slab(name: str, click: Click, scene: Scene) -> BlockState:
    return BlockState(name, {"type": _half(click)})


def trapdoor(name: str, click: Click, scene: Scene) -> BlockState:
    if click.face.is_horizontal and not click.replacing:
        return _facing(name, click.face, half=_half(click))
    return _facing(name, click.heading.opposite, half="bottom" if click.face is Face.UP else "top")


def door(name: str, click: Click, scene: Scene) -> BlockState:
    return _facing(
        name, click.heading, half="lower", hinge="right" if _hinges_right(click, scene) else "left"
    )


def bed(name: str, click: Click, scene: Scene) -> BlockState:
    return _facing(name, click.heading, part="foot")


def chest(name: str, click: Click, scene: Scene) -> BlockState:
    facing = click.heading.opposite
    if click.sneaking:
        towards = click.face.opposite
        partner = single_chest_facing(name, scene, towards) if towards.is_horizontal else None
        if partner is not None and partner.axis != towards.axis:
            return _facing(name, partner, type="left" if partner.clockwise is towards else "right")
    else:
        for side, half in ((facing.clockwise, "left"), (facing.counterclockwise, "right")):
            if single_chest_facing(name, scene, side) is facing:
                return _facing(name, facing, type=half)
    return _facing(name, facing, type="single")


def single_chest_facing(name: str, scene: Scene, side: Face) -> Face | None:
    """Which way the neighbour faces, if it is a single chest that this kind joins."""
    other = scene.at(side)
    joins = other.name == name or (name.endswith("copper_chest") and other.name.endswith("copper_chest"))
    return Face.named(other["facing"]) if joins and other["type"] == "single" else None


def faces_player(name: str, click: Click, scene: Scene) -> BlockState:
    return _facing(name, click.heading.opposite)


def faces_away(name: str, click: Click, scene: Scene) -> BlockState:
    return _facing(name, click.heading)


def anvil(name: str, click: Click, scene: Scene) -> BlockState:
    return _facing(name, click.heading.clockwise)


def piston(name: str, click: Click, scene: Scene) -> BlockState:
    return _facing(name, click.sight.opposite)


def observer(name: str, click: Click, scene: Scene) -> BlockState:
    return _facing(name, click.sight)


def crafter(name: str, click: Click, scene: Scene) -> BlockState:
    front = click.sight.opposite
    top = {Face.UP: click.heading, Face.DOWN: click.heading.opposite}.get(front, Face.UP)
    return BlockState(name, {"orientation": f"{front.label}_{top.label}"})


def hopper(name: str, click: Click, scene: Scene) -> BlockState:
    return _facing(name, click.face.opposite if click.face.is_horizontal else Face.DOWN)


def faces_out(name: str, click: Click, scene: Scene) -> BlockState:
    return _facing(name, click.face)


def end_rod(name: str, click: Click, scene: Scene) -> BlockState:
    on_a_tip = scene.at(click.face.opposite) == _facing(name, click.face)
    return _facing(name, click.face.opposite if on_a_tip else click.face)


def big_dripleaf(name: str, click: Click, scene: Scene) -> BlockState:
    below = scene.at(Face.DOWN)
    return _facing(
        name, Face.named(below["facing"]) if below.name.startswith(name) else click.heading.opposite
    )


def switch(name: str, click: Click, scene: Scene) -> BlockState | None:
    def towards(side: Face) -> BlockState:
        if side.is_horizontal:
            return _facing(name, side.opposite, face="wall")
        return _facing(name, click.heading, face="floor" if side is Face.DOWN else "ceiling")

    return _first_supported(scene, [towards(side) for side in click.attach_order])


def ladder(name: str, click: Click, scene: Scene) -> BlockState | None:
    clicked = scene.at(click.face.opposite)
    if (
        name == "ladder"
        and clicked.name == name
        and clicked["facing"] == click.face.label
        and not click.replacing
    ):
        return None
    return _on_a_wall(name, click, scene)


def cocoa(name: str, click: Click, scene: Scene) -> BlockState | None:
    return _first_supported(scene, [_facing(name, side) for side in click.attach_order if side.is_horizontal])


def torch(name: str, click: Click, scene: Scene) -> BlockState | None:
    return _standing_or_wall(click, scene, BlockState(name), _on_a_wall(wall_variant(name), click, scene))


def sign(name: str, click: Click, scene: Scene) -> BlockState | None:
    standing = BlockState(name, {"rotation": click.rotation(180)})
    return _standing_or_wall(click, scene, standing, _on_a_wall(wall_variant(name), click, scene))


def skull(name: str, click: Click, scene: Scene) -> BlockState | None:
    free = Trait.AIR | Trait.REPLACEABLE
    walls = [side for side in click.attach_order if side.is_horizontal and not scene.has(side, free)]
    on_wall = _facing(wall_variant(name), walls[0].opposite) if walls else None
    return _standing_or_wall(click, scene, BlockState(name, {"rotation": click.rotation()}), on_wall)


def hanging_sign(name: str, click: Click, scene: Scene) -> BlockState | None:
    across = [side for side in click.attach_order if side.is_horizontal and side.axis != click.face.axis]
    on_bar = _first_supported(scene, [_facing(wall_variant(name), side.opposite) for side in across])
    return _standing_or_wall(click, scene, _under_ceiling(name, click, scene), on_bar, rests=Face.UP)


def lantern(name: str, click: Click, scene: Scene) -> BlockState | None:
    vertical = [side for side in click.attach_order if not side.is_horizontal]
    return _first_supported(
        scene, [BlockState(name, {"hanging": _word(side is Face.UP)}) for side in vertical]
    )


def bell(name: str, click: Click, scene: Scene) -> BlockState | None:
    face = click.face
    if not face.is_horizontal:
        attachment = "floor" if face is Face.UP else "ceiling"
        return _first_supported(scene, [_facing(name, click.heading, attachment=attachment)])
    between = "double_wall" if scene.is_sturdy(face) and scene.is_sturdy(face.opposite) else "single_wall"
    fallback = "floor" if scene.is_sturdy(Face.DOWN) else "ceiling"
    return _first_supported(
        scene, [_facing(name, face.opposite, attachment=way) for way in (between, fallback)]
    )


def spike(name: str, click: Click, scene: Scene) -> BlockState | None:
    tips = ("down", "up") if click.look.pitch < 0 else ("up", "down")
    return _first_supported(scene, [BlockState(name, {"vertical_direction": tip}) for tip in tips])


def multiface(name: str, click: Click, scene: Scene) -> BlockState | None:
    """Gives only the face that this click adds."""
    here, above = scene.here, scene.at(Face.UP)
    for side in click.attach_order:
        if (name == "vine" and side is Face.DOWN) or (here.name == name and here[side.label] == "true"):
            continue
        trails = name == above.name == "vine" and side.is_horizontal and above[side.label] == "true"
        if trails or covers_face(scene, side):
            return BlockState(name, {side.label: "true"})
    return None


def wall_variant(name: str) -> str:
    suffix = next(suffix for suffix in _WALL_SUFFIXES if name.endswith(suffix))
    return f"{name.removesuffix(suffix)}wall_{suffix}"


def _facing(name: str, facing: Face, **others: str) -> BlockState:
    return BlockState(name, {"facing": facing.label, **others})


def _word(value: bool) -> str:
    return "true" if value else "false"


def _half(click: Click) -> str:
    return "top" if click.face is Face.DOWN or (click.face.is_horizontal and click.upper) else "bottom"


def _hinges_right(click: Click, scene: Scene) -> bool:
    right, above = click.heading.clockwise, scene.moved(Face.UP)

    def full_blocks(side: Face) -> int:
        return scene.has(side, Trait.FULL_CUBE) + above.has(side, Trait.FULL_CUBE)

    def is_door(side: Face) -> bool:
        return scene.at(side).name.endswith("_door") and scene.at(side)["half"] == "lower"

    weight = full_blocks(right) - full_blocks(right.opposite)
    doors = is_door(right.opposite) - is_door(right)
    if weight > 0 or doors > 0:
        return True
    if weight < 0 or doors < 0:
        return False
    return (click.cursor.x - 0.5) * right.vector.x + (click.cursor.z - 0.5) * right.vector.z > 0


def _under_ceiling(name: str, click: Click, scene: Scene) -> BlockState:
    above = scene.at(Face.UP)
    attached = click.sneaking or not covers_face(scene, Face.UP)
    if above.name.endswith("_hanging_sign") and not click.sneaking:
        axis = (
            Face.named(above["facing"]).axis if "facing" in above.properties else _axis_of(above["rotation"])
        )
        attached = attached and axis != click.heading.axis
    rotation = click.rotation(180) if attached else str(4 * HORIZONTAL_FACES.index(click.heading.opposite))
    return BlockState(name, {"attached": _word(attached), "rotation": rotation})


def _axis_of(rotation: str) -> str | None:
    return {"0": "z", "8": "z", "4": "x", "12": "x"}.get(rotation)


def _first_supported(scene: Scene, states: list[BlockState]) -> BlockState | None:
    return next((state for state in states if is_supported(scene, state)), None)


def _on_a_wall(name: str, click: Click, scene: Scene) -> BlockState | None:
    return _first_supported(
        scene, [_facing(name, side.opposite) for side in click.attach_order if side.is_horizontal]
    )


def _standing_or_wall(
    click: Click, scene: Scene, standing: BlockState, on_wall: BlockState | None, rests: Face = Face.DOWN
) -> BlockState | None:
    for side in click.attach_order:
        if side is rests and is_supported(scene, standing):
            return standing
        if side.is_horizontal and on_wall:
            return on_wall
    return None
