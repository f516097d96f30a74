"""The state that a click gives each family of blocks, before its neighbours shape it."""

import math
import re
from collections.abc import Callable, Iterable

from hodman_features.practice.rules.blocks.click import Click
from hodman_features.practice.rules.blocks.joins import joined
from hodman_features.practice.rules.blocks.support import (
    holds_bar,
    holds_growth,
    holds_spike,
    holds_vine,
    stalk_direction,
    survives,
)
from hodman_features.practice.state.kinds import Kind, counter_of, facing, flag, is_set, kind_of, other_half
from hodman_features.practice.state.log import Refused
from hodman_features.practice.state.shapes import has_full_face
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.registry import Trait

Rule = Callable[[Click], BlockState | None]

_WALL_FORM = re.compile(r"(torch|hanging_sign|sign|banner|skull|head|fan)$")


def placed_state(click: Click) -> BlockState:
    """What an aimed click puts in its cell."""
    world, position = click.world, click.position
    state = _state_for(click)
    if state is None or not survives(world, position, state):
        raise Refused("support")
    if state.get("waterlogged"):
        wet = world.is_water_source(position) and state.get("type") != "double"
        state = state.with_properties(waterlogged=flag(wet))
    if (towards := other_half(state)) is not None and not click.can_fill(position.step(towards)):
        raise Refused("occupied")
    return joined(world, position, state, sneaking=click.sneaking)


def second_half(click: Click, state: BlockState) -> list[tuple[BlockPos, BlockState]]:
    """The other cell of a door, bed or tall plant, if this is one."""
    if other_half(state) is None:
        return []
    if state.get("part"):
        return [(click.position.step(facing(state)), state.with_properties(part="head"))]
    above, upper = click.position.step(Face.UP), state.with_properties(half="upper")
    if upper.get("waterlogged"):
        upper = upper.with_properties(waterlogged=flag(click.world.has(above, Trait.WATER)))
    return [(above, upper)]


def _state_for(click: Click) -> BlockState | None:
    kind = kind_of(click.block.name)
    if click.existing.name == click.block.name and (counter := counter_of(click.existing)):
        return click.existing.with_properties(**{counter: str(int(click.existing[counter]) + 1)})
    if kind in _RULES:
        return _RULES[kind](click)
    return click.block.with_properties(axis=click.face.axis) if click.block.get("axis") else click.block


def _first_held(click: Click, states: Iterable[BlockState | None]) -> BlockState | None:
    return next((state for state in states if state and survives(click.world, click.position, state)), None)


def _turned(direction: Callable[[Click], Face]) -> Rule:
    return lambda click: click.block.with_properties(facing=direction(click).label)


def _half(click: Click) -> str:
    top = click.is_upper if click.face.is_horizontal else click.face is Face.DOWN
    return "top" if top else "bottom"


def _rotation(yaw: float) -> str:
    return str(math.floor(yaw / 22.5 + 0.5) & 15)


def _slab(click: Click) -> BlockState:
    return click.block.with_properties(
        type="double" if click.existing.name == click.block.name else _half(click)
    )


def _trapdoor(click: Click) -> BlockState:
    if click.face.is_horizontal and not click.replaces_clicked:
        return click.block.with_properties(facing=click.face.label, half=_half(click))
    half = "bottom" if click.face is Face.UP else "top"
    return click.block.with_properties(facing=click.heading.opposite.label, half=half)


def _door(click: Click) -> BlockState:
    def weight(side: Face) -> int:
        cell = click.position.step(side)
        return click.world.has(cell, Trait.FULL_CUBE) + click.world.has(cell.step(Face.UP), Trait.FULL_CUBE)

    def door(side: Face) -> bool:
        return kind_of(click.beside(side).name) is Kind.DOOR and click.beside(side)["half"] == "lower"

    left, right = click.heading.counterclockwise, click.heading.clockwise
    balance = weight(right) - weight(left)
    if balance > 0 or (door(left) and not door(right)):
        on_right = True
    elif balance < 0 or (door(right) and not door(left)):
        on_right = False
    else:
        centre = click.position.centre
        on_right = (click.point.x - centre.x) * right.vector.x + (
            click.point.z - centre.z
        ) * right.vector.z > 0
    return click.block.with_properties(facing=click.heading.label, hinge="right" if on_right else "left")


def _chest(click: Click) -> BlockState:
    def partner_facing(side: Face) -> Face | None:
        other = click.beside(side)
        alike = other.name == click.block.name or all("copper_chest" in s.name for s in (other, click.block))
        return facing(other) if alike and other["type"] == "single" else None

    front, partner = click.heading.opposite, None
    if not click.sneaking:
        sides = (front.clockwise, front.counterclockwise)
        partner = next((side for side in sides if partner_facing(side) is front), None)
    elif click.face.is_horizontal:
        theirs = partner_facing(click.face.opposite)
        if theirs is not None and theirs.axis != click.face.axis:
            front, partner = theirs, click.face.opposite
    half = "single" if partner is None else "left" if partner is front.clockwise else "right"
    return click.block.with_properties(facing=front.label, type=half)


def _campfire(click: Click) -> BlockState:
    lit = not click.world.is_water_source(click.position)
    return click.block.with_properties(facing=click.heading.label, lit=flag(lit))


def _crafter(click: Click) -> BlockState:
    front = click.sight_order[0].opposite
    top = {Face.UP: click.heading, Face.DOWN: click.heading.opposite}.get(front, Face.UP)
    return click.block.with_properties(orientation=f"{front.label}_{top.label}")


def _mounted(click: Click) -> BlockState | None:
    def towards(way: Face) -> BlockState:
        if way.is_horizontal:
            return click.block.with_properties(face="wall", facing=way.opposite.label)
        face = "ceiling" if way is Face.UP else "floor"
        return click.block.with_properties(face=face, facing=click.heading.label)

    return _first_held(click, map(towards, click.attach_order))


def _against_wall(click: Click, block: BlockState) -> BlockState | None:
    for way in click.attach_order:
        if not way.is_horizontal:
            continue
        state = block.with_properties(facing=way.opposite.label)
        match kind_of(block.name):
            case Kind.WALL_SKULL:
                held = not click.can_fill(click.position.step(way))
            case Kind.WALL_HANGING_SIGN:
                held = way.axis != click.face.axis and holds_bar(click.world, click.position, state)
            case _:
                held = survives(click.world, click.position, state)
        if held:
            return state
    return None


def _ladder(click: Click) -> BlockState | None:
    clicked = click.beside(click.face.opposite)
    if not click.replaces_clicked and clicked.name == "ladder" and facing(clicked) is click.face:
        return None
    return _against_wall(click, click.block)


def _upright_or_wall(upright: Rule, rests: Face = Face.DOWN) -> Rule:
    """For the items that place either of two blocks."""

    def rule(click: Click) -> BlockState | None:
        wall_name = _WALL_FORM.sub(r"wall_\1", click.block.name)
        if wall_name == click.block.name:
            return upright(click)
        wall = _against_wall(click, click.world.default(wall_name))
        ways = (way for way in click.attach_order if way is not rests.opposite)
        return _first_held(click, (upright(click) if way is rests else wall for way in ways))

    return rule


def _hanging_sign(click: Click) -> BlockState:
    above = click.beside(Face.UP)
    attached = click.sneaking or not has_full_face(click.world, click.position.step(Face.UP), Face.DOWN)
    if not click.sneaking and kind_of(above.name) is Kind.WALL_HANGING_SIGN:
        attached = facing(above).axis != click.heading.axis
    elif not click.sneaking and kind_of(above.name) is Kind.HANGING_SIGN:
        quarter, rest = divmod(int(above["rotation"]), 4)
        attached = bool(rest) or HORIZONTAL_FACES[quarter].axis != click.heading.axis
    yaw = click.look.yaw if attached else HORIZONTAL_FACES.index(click.heading) * 90
    return click.block.with_properties(attached=flag(attached), rotation=_rotation(yaw + 180))


def _lantern(click: Click) -> BlockState | None:
    ways = (way for way in click.attach_order if not way.is_horizontal)
    return _first_held(click, (click.block.with_properties(hanging=flag(way is Face.UP)) for way in ways))


def _bell(click: Click) -> BlockState | None:
    world, position, face = click.world, click.position, click.face
    if not face.is_horizontal:
        attachment = "floor" if face is Face.UP else "ceiling"
        return click.block.with_properties(attachment=attachment, facing=click.heading.label)
    wall = (
        "double_wall"
        if world.offers(position, face) and world.offers(position, face.opposite)
        else "single_wall"
    )
    fallback = "floor" if world.offers(position, Face.DOWN) else "ceiling"
    turned = click.block.with_properties(facing=face.opposite.label)
    return _first_held(click, (turned.with_properties(attachment=way) for way in (wall, fallback)))


def _end_rod(click: Click) -> Face:
    clicked = click.beside(click.face.opposite)
    return click.face.opposite if clicked.name == "end_rod" and facing(clicked) is click.face else click.face


def _dripstone(click: Click) -> BlockState | None:
    looking = Face.UP if click.look.pitch < 0 else Face.DOWN
    for tip in (looking.opposite, looking):
        if holds_spike(click.world, click.position, click.block.name, tip):
            return click.block.with_properties(vertical_direction=tip.label)
    return None


def _cocoa(click: Click) -> BlockState | None:
    ways = (way for way in click.attach_order if way.is_horizontal)
    return _first_held(click, (click.block.with_properties(facing=way.label) for way in ways))


def _growth(click: Click) -> BlockState | None:
    holds = holds_vine if click.block.name == "vine" else holds_growth
    state = click.existing if click.existing.name == click.block.name else click.block
    for way in click.attach_order:
        if not is_set(state, way.label) and holds(click.world, click.position, way):
            return state.with_properties(**{way.label: "true"})
    return None


def _submerged(click: Click) -> BlockState | None:
    return click.block if click.world.is_water_source(click.position) else None


def _stalk(click: Click) -> BlockState | None:
    if click.block.name == "kelp" and _submerged(click) is None:
        return None
    tip = click.block.name.removesuffix("_plant")
    continued = click.beside(stalk_direction(tip)).name.removesuffix("_plant") == tip
    return click.world.default(f"{tip}_plant" if continued else tip)


def _bamboo(click: Click) -> BlockState | None:
    if click.world.has(click.position, Trait.WATER | Trait.LAVA):
        return None
    for other in (click.beside(Face.DOWN), click.beside(Face.UP)):
        if kind_of(other.name) is Kind.BAMBOO:
            return click.world.default("bamboo").with_properties(age=other.get("age") or "0")
    return click.world.default("bamboo_sapling")


def _big_dripleaf(click: Click) -> Face:
    below = click.beside(Face.DOWN)
    return facing(below) if kind_of(below.name) is Kind.BIG_DRIPLEAF else click.heading.opposite


def _tilled(click: Click) -> BlockState:
    return click.block if survives(click.world, click.position, click.block) else click.world.default("dirt")


def _wire(click: Click) -> BlockState:
    return click.block.with_properties(**{side.label: "side" for side in HORIZONTAL_FACES})


_facing_player = _turned(lambda click: click.heading.opposite)
_facing_away = _turned(lambda click: click.heading)
_facing_eyes = _turned(lambda click: click.sight_order[0].opposite)
_along_face = _turned(lambda click: click.face)
_signpost = _upright_or_wall(
    lambda click: click.block.with_properties(rotation=_rotation(click.look.yaw + 180))
)

_RULES: dict[Kind, Rule] = {
    Kind.STAIRS: lambda click: click.block.with_properties(facing=click.heading.label, half=_half(click)),
    Kind.SLAB: _slab,
    Kind.TRAPDOOR: _trapdoor,
    Kind.DOOR: _door,
    Kind.GATE: _facing_away,
    Kind.BED: _facing_away,
    Kind.FACES_AWAY: _facing_away,
    Kind.CHEST: _chest,
    Kind.FACES_PLAYER: _facing_player,
    Kind.REPEATER: _facing_player,
    Kind.COMPARATOR: _facing_player,
    Kind.PETALS: _facing_player,
    Kind.SMALL_DRIPLEAF: _facing_player,
    Kind.BIG_DRIPLEAF: _turned(_big_dripleaf),
    Kind.CAMPFIRE: _campfire,
    Kind.ANVIL: _turned(lambda click: click.heading.clockwise),
    Kind.PISTON: _facing_eyes,
    Kind.SIX_WAY: _facing_eyes,
    Kind.OBSERVER: _turned(lambda click: click.sight_order[0]),
    Kind.CRAFTER: _crafter,
    Kind.HOPPER: _turned(lambda click: click.face.opposite if click.face.is_horizontal else Face.DOWN),
    Kind.WIRE: _wire,
    Kind.LEVER: _mounted,
    Kind.BUTTON: _mounted,
    Kind.GRINDSTONE: _mounted,
    Kind.TORCH: _upright_or_wall(lambda click: click.block),
    Kind.CORAL: _upright_or_wall(lambda click: click.block),
    Kind.LADDER: _ladder,
    Kind.HOOK: lambda click: _against_wall(click, click.block),
    Kind.SIGN: _signpost,
    Kind.BANNER: _signpost,
    Kind.HANGING_SIGN: _upright_or_wall(_hanging_sign, Face.UP),
    Kind.SKULL: _upright_or_wall(
        lambda click: click.block.with_properties(rotation=_rotation(click.look.yaw))
    ),
    Kind.RAIL: lambda click: click.block.with_properties(
        shape="east_west" if click.heading.axis == "x" else "north_south"
    ),
    Kind.LANTERN: _lantern,
    Kind.BELL: _bell,
    Kind.END_ROD: _turned(_end_rod),
    Kind.ALONG_FACE: _along_face,
    Kind.SHULKER_BOX: _along_face,
    Kind.AMETHYST: _along_face,
    Kind.DRIPSTONE: _dripstone,
    Kind.COCOA: _cocoa,
    Kind.VINE: _growth,
    Kind.MULTIFACE: _growth,
    Kind.SEAGRASS: _submerged,
    Kind.STALK: _stalk,
    Kind.BAMBOO: _bamboo,
    Kind.PROPAGULE: lambda click: click.block.with_properties(age="4"),
    Kind.TILLED: _tilled,
    Kind.LEAVES: lambda click: click.block.with_properties(persistent="true"),
}
