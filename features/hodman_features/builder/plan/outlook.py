"""The clicks that furnish a build."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable
from dataclasses import dataclass

from hodman.placement import (
    ANY_LOOK,
    LEVEL,
    Aim,
    Bounds,
    Gesture,
    Looks,
    Plan,
    Target,
    Viewpoint,
    outline_at,
    patches_of,
    rulebook_for,
)
from hodman.world import UNKNOWN, BlockView
from hodman_features.builder.model.furnishing.pieces import Dye, Fixture, Piece, Portal, Store
from hodman_features.schematics import Figure
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Face, Look
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Trait

_FRAME_RIM, _BOARD = 1 / 8, 1 / 16
_STAND, _CART, _BOAT = (0.5, 1.975), (0.98, 0.7), (1.375, 0.5625)
_BOAT_SLACK, _WATER_LEVEL = 0.03, 8 / 9


@dataclass(slots=True, eq=False)
class EntityClick(Plan):
    """A player reaches less far for an entity than for a block."""

    reach: float = math.inf

    def could(self, viewpoint: Viewpoint) -> bool:
        return Plan.could(self, viewpoint._replace(reach=min(viewpoint.reach, self.reach)))

    def aim(
        self, view: BlockView, viewpoint: Viewpoint, changing: Container[tuple[int, int, int]] = ()
    ) -> Aim | None:
        return Plan.aim(self, view, viewpoint._replace(reach=min(viewpoint.reach, self.reach)), changing)


def click_on_block(
    view: BlockView,
    cell: BlockPos,
    item: ItemStack | None = None,
    faces: Iterable[Face] = FACES,
    looks: Looks = ANY_LOOK,
    *,
    is_for_the_block: bool = True,
) -> Plan:
    """Unless it `is_for_the_block`, a sneak keeps that from opening or taking the item."""
    state = view.state_id(*cell)
    shape = () if state == UNKNOWN else outline_at(view.registry, state, cell.x, cell.z)
    sneak = False if is_for_the_block else bool(shape and rulebook_for(view.registry).reacts(state)) or None
    targets = [
        Target(cell, face, patch, looks, sneak) for face in faces for patch in patches_of(shape, cell, face)
    ]
    return Plan(cell, Gesture.USE, (item,) if item else (), {cell: state}, targets)


def click_on_entity(view: BlockView, figure: Figure, reach: float, *, sneak: bool = False) -> Plan:
    cell, box = figure.cell, bounds_of(figure)
    x0, y0, z0, x1, y1, z1 = (part - cell[axis % 3] for axis, part in enumerate(box))
    faces = FACES if figure.facing is None else (figure.facing,)
    shape = ((x0, y0, z0, x1, min(y1, 2.0), z1),)
    targets = [
        Target(cell, face, patch, sneak=sneak) for face in faces for patch in patches_of(shape, cell, face)
    ]
    return EntityClick(cell, Gesture.USE, (), {cell: view.state_id(*cell)}, targets, reach=reach)


def click_to_put_up(view: BlockView, figure: Figure, item: ItemStack) -> Plan:
    cell = figure.cell
    if figure.facing is not None:
        return click_on_block(
            view, cell.step(figure.facing.opposite), item, [figure.facing], is_for_the_block=False
        )
    if figure.is_cart:
        return click_on_block(view, cell, item, is_for_the_block=False)
    floor = floor_of(view, figure)
    if figure.is_boat:
        state = view.state_id(*floor)
        top = (
            max((box[4] for box in view.registry.outline(state)), default=_WATER_LEVEL)
            if state != UNKNOWN
            else 1
        )
        x, y, z = figure.position._replace(y=floor.y + top)
        patch = x - _BOAT_SLACK, y, z - _BOAT_SLACK, x + _BOAT_SLACK, y, z + _BOAT_SLACK
        target = Target(floor, Face.UP, patch, Looks.heading((Look(figure.yaw, 0).horizontal,)), sneak=False)
        plan = Plan(floor, Gesture.CAST, (item,), {floor: state}, [target])
    else:
        # It turns to face whoever puts it up.
        looks = Looks(8, frozenset({round(figure.yaw / 45 + 4) % 8}))
        plan = click_on_block(view, floor, item, [Face.UP], looks, is_for_the_block=False)
    plan.room = [bounds_of(figure)]
    return plan


def click_for(view: BlockView, piece: Piece, item: ItemStack | None, entity_reach: float) -> Plan:
    """The one that a piece needs once it stands."""
    if isinstance(piece, Store) and piece.vehicle:
        piece = piece.vehicle
    if isinstance(piece, Fixture):
        return click_on_entity(view, piece.figure, entity_reach, sneak=piece.figure.is_boat)
    if isinstance(piece, Portal):
        plan = click_on_block(view, piece.cell.step(Face.DOWN), item, [Face.UP], is_for_the_block=False)
        sills = (cell.step(Face.DOWN) for cell in sorted(piece.cells) if cell.y == piece.cell.y)
        plan.targets = [
            each for sill in sills for each in click_on_block(view, sill, item, [Face.UP]).targets
        ]
        plan.room = [(*cell, *cell.offset(1, 1, 1)) for cell in piece.cells]
        return plan
    return click_on_block(
        view, piece.cell, item, looks=_looks_at(view, piece) if isinstance(piece, Dye) else ANY_LOOK
    )


def floor_of(view: BlockView, figure: Figure) -> BlockPos:
    state, traits = view.state_id(*figure.cell), view.registry.traits
    bears = state != UNKNOWN and (
        not traits[state] & Trait.NO_COLLISION or (figure.is_boat and traits[state] & Trait.WATER)
    )
    return figure.cell if bears else figure.cell.step(Face.DOWN)


def bounds_of(figure: Figure) -> Bounds:
    if figure.facing is not None:
        spans = {0: (_FRAME_RIM, 1 - _FRAME_RIM), 1: (0, _BOARD), -1: (1 - _BOARD, 1)}
        (x0, x1), (y0, y1), (z0, z1) = (spans[way] for way in figure.facing.vector)
        return (
            *figure.cell.floor_centre.offset(x0 - 0.5, y0, z0 - 0.5),
            *figure.cell.floor_centre.offset(x1 - 0.5, y1, z1 - 0.5),
        )
    width, height = _CART if figure.is_cart else _BOAT if figure.is_boat else _STAND
    x, y, z = figure.position if figure.is_boat else figure.cell.floor_centre._replace(y=figure.position.y)
    return x - width / 2, y, z - width / 2, x + width / 2, y + height, z + width / 2


def _looks_at(view: BlockView, dye: Dye) -> Looks:
    """A dye goes on the side of the sign that the player is on."""
    sign = view.registry.state(view.state_id(*dye.cell))
    facing = sign.get("facing")
    front = 4 * HORIZONTAL_FACES.index(Face.named(facing)) if facing else int(sign.get("rotation") or 0)
    return Looks(
        16, frozenset((front + 8 * dye.is_front + aside) % 16 for aside in (-1, 0, 1)), frozenset({LEVEL})
    )
