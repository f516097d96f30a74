"""Entities as files hold them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from nbtlib import Byte, Float

from hodman_features.schematics.furnishings import FRAMES, WORN, Figure, Slots, hung, trimmed
from hodman_features.schematics.layout import Compound, optional
from hodman_features.schematics.stacks import StackReader, name_in, write_slots, write_stack
from hodman_protocol.adapters.synced import paintings_of
from hodman_protocol.blocks import qualified_name
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, Face, Look, Vec3
from hodman_protocol.versions import NEWEST

_BOATS_BY_WOOD, _EQUIPMENT_FROM = 4080, 4325
_RENAMED = {
    "minecart_rideable": "minecart",
    **{f"minecart_{kind}": f"{kind}_minecart" for kind in ("chest", "hopper", "furnace", "tnt")},
}
# They were only passing when the build was saved.
_STRAYS = re.compile(
    r"|item|bat|player|tnt|egg|snowball|potion|trident|falling_block|marker|ender_pearl|eye_of_ender|"
    r".*(_orb|arrow|fireball|_rocket|_bobber|_cloud|_bolt|_bullet|_skull|_spit|_charge|_potion|_bottle|_fangs)"
)
_FLAGS = {"Invisible": "invisible", "Fixed": "fixed", "Small": "small", "ShowArms": "with arms"}
# The game tilts a new stand's head and body by up to this, and its limbs rest within it.
_RESTING_DEGREES = 16
_NUDGE = 1e-3


def read_figures(
    entity: Compound, position: Vec3, stacks: StackReader, *, is_legacy: bool
) -> Iterator[Figure]:
    """It and those that ride it. `position` is where the file has it, from the build's corner."""
    waiting = [entity]
    while waiting:
        each = waiting.pop()
        waiting += [rider for rider in optional(each, "Passengers", list[Any]()) if isinstance(rider, dict)]
        kind = _snake_case(name_in(each, "id") or name_in(each, "Id"))
        if not _STRAYS.fullmatch(kind):
            yield _read(_RENAMED.get(kind, kind), each, position, stacks, is_legacy)


def _read(kind: str, entity: Compound, position: Vec3, stacks: StackReader, is_legacy: bool) -> Figure:
    oddities = tuple(word for key, word in _FLAGS.items() if optional(entity, key, 0))
    number = optional(entity, "facing", optional(entity, "Facing", -1))
    if kind == "painting":
        return _painting(entity, position, HORIZONTAL_FACES[number & 3])
    if kind in FRAMES:
        facing = HORIZONTAL_FACES[number & 3] if is_legacy else FACES[number % 6]
        item = stacks.stack(entity.get("Item"))
        return replace(
            hung(kind, position.block, _against_its_wall(position) if number < 0 else facing),
            slots=(item.with_count(1),) if item else (),
            turn=optional(entity, "ItemRotation", 0) & 7 if item else 0,
            oddities=oddities,
        )
    if kind in ("boat", "chest_boat"):
        wood = name_in(entity, "Type") or "oak"
        kind = f"{wood}_{kind.replace('boat', 'raft') if wood == 'bamboo' else kind}"
    # On the line between two cells, a mirror would move it into the other.
    position = position.offset(*(_NUDGE * (part % 1 == 0) for part in position))._replace(y=position.y)
    yaw = next(iter(optional(entity, "Rotation", list[Any]())), 0.0)
    figure = Figure(kind, position, yaw % 360 if isinstance(yaw, float) and math.isfinite(yaw) else 0.0)
    if kind == "armor_stand":
        posed = ("posed",) if _is_posed(optional(entity, "Pose", {})) else ()
        return replace(figure, slots=_worn(entity, stacks), oddities=oddities + posed)
    return replace(figure, slots=stacks.slots(optional(entity, "Items", []))) if figure.has_item else figure


def _painting(entity: Compound, position: Vec3, facing: Face) -> Figure:
    picture = _snake_case(name_in(entity, "variant") or name_in(entity, "Motive"))
    # WorldEdit gives the corner of its own cell, and the game its middle.
    is_corner = all(part == math.floor(part) for part in position)
    cell = position.block if is_corner else Figure("painting", position, facing=facing).cell
    return replace(hung("painting", cell, facing, paintings_of(NEWEST).get(picture, (1, 1))), picture=picture)


def _against_its_wall(position: Vec3) -> Face:
    """Some converters keep only a frame's position, which lies flat against its block."""
    offset = [middle - part for middle, part in zip(position.block.centre, position, strict=True)]
    return max(FACES, key=lambda face: math.fsum(a * b for a, b in zip(face.vector, offset, strict=True)))


def _worn(stand: Compound, stacks: StackReader) -> Slots:
    hands, armour = ([*optional(stand, key, list[Any]()), *[None] * 4] for key in ("HandItems", "ArmorItems"))
    named: Compound = optional(stand, "equipment", {})
    items = (named.get(slot, old) for slot, old in zip(WORN, (*hands[:2], *armour[:4]), strict=True))
    return trimmed(stack and stack.with_count(1) for stack in map(stacks.stack, items))


def _is_posed(pose: Compound) -> bool:
    angles = (angle for limb in pose.values() if isinstance(limb, list) for angle in limb)
    return any(
        isinstance(angle, float) and abs((angle + 180) % 360 - 180) > _RESTING_DEGREES for angle in angles
    )


def _snake_case(name: str) -> str:
    """Before 1.11, and for pictures before 1.13, names were spelt as `ItemFrame` is."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def write_figure(figure: Figure, data_version: int) -> dict[str, Any]:
    kind, position, look = figure.kind, figure.position, Look(figure.yaw, 0.0)
    data: dict[str, Any] = {}
    if figure.facing is not None:
        look = Look.towards(position, position.offset(*figure.facing.vector))
        position = position.offset(*(-part * 15 / 32 for part in figure.facing.vector))
        data = dict(zip(("TileX", "TileY", "TileZ"), figure.cell, strict=True))
        if kind == "painting":
            data["facing"] = Byte(HORIZONTAL_FACES.index(figure.facing))
            data["variant"] = qualified_name(figure.picture)
        else:
            data |= {"Facing": Byte(figure.facing), "ItemRotation": Byte(figure.turn)}
            if item := next(iter(figure.slots), None):
                data["Item"] = write_stack(item, data_version)
    elif kind == "armor_stand":
        worn = [write_stack(each, data_version) if each else {} for each in (*figure.slots, *[None] * 6)[:6]]
        if data_version >= _EQUIPMENT_FROM:
            data = {"equipment": {slot: item for slot, item in zip(WORN, worn, strict=True) if item}}
        else:
            data = {"HandItems": worn[:2], "ArmorItems": worn[2:]}
    elif figure.slots:
        data = {"Items": write_slots(figure.slots, data_version)}
    if figure.is_boat and data_version < _BOATS_BY_WOOD:
        data["Type"] = kind.rpartition("_")[0].removesuffix("_chest")
        kind = "chest_boat" if "_chest_" in kind else "boat"
    flags = {key: Byte(1) for key, word in _FLAGS.items() if word in figure.oddities}
    rotation = [Float(angle) for angle in look]
    return {
        "id": qualified_name(kind),
        "Pos": list(map(float, position)),
        "Rotation": rotation,
        **data,
        **flags,
    }
