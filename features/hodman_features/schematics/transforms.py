"""Quarter turns and mirrors, of a state and of a whole schematic."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial

import numpy as np

from hodman_features.schematics.furnishings import Figure
from hodman_features.schematics.schematic import Schematic
from hodman_protocol.blocks import BlockState
from hodman_protocol.errors import UsageError
from hodman_protocol.geometry import Face, Vec3

_CLOCKWISE = ("north", "east", "south", "west")
_SWAPPED = {None: (), "x": ("east", "west"), "z": ("north", "south")}
# Their values are made of directions and hands: `ascending_east`, `inner_left`, `north_up`.
_WORDED = frozenset({"facing", "shape", "orientation", "hinge", "type", "side_chain"})
_RAIL_SPELLINGS = {
    "south_north": "north_south",
    "west_east": "east_west",
    **{f"{x}_{z}": f"{z}_{x}" for x in ("east", "west") for z in ("north", "south")},
}


def transform(schematic: Schematic, *, rotation: int = 0, mirror: str | None = None) -> Schematic:
    """Mirror, then turn clockwise as seen from above. Mirror "x" swaps east and west.

    Call `adapt` first: a property that a file leaves out cannot be turned until it has its default.
    """
    turns = _turns(rotation, mirror)
    if not turns and mirror is None:
        return schematic
    grid = schematic.grid if mirror is None else np.flip(schematic.grid, 2 if mirror == "x" else 1)
    moved = partial(_moved, schematic.size, turns, mirror)
    return replace(
        schematic,
        palette=tuple(transform_state(s, rotation=rotation, mirror=mirror) for s in schematic.palette),
        grid=np.ascontiguousarray(np.rot90(grid, -turns, axes=(1, 2))),
        signs={moved(at.centre).block: text for at, text in schematic.signs.items()},
        furnishings=schematic.furnishings.moved(moved, partial(_turned, turns, mirror)),
    )


def transform_state(state: BlockState, *, rotation: int = 0, mirror: str | None = None) -> BlockState:
    turns = _turns(rotation, mirror)
    words = _word_changes(turns, mirror)
    properties = {}
    for key, value in state.properties.items():
        if key in _WORDED:
            value = "_".join(words.get(word, word) for word in value.split("_"))
            value = _RAIL_SPELLINGS.get(value, value)
        elif key == "axis" and turns % 2:
            value = {"x": "z", "z": "x"}.get(value, value)
        elif key == "rotation" and value.isdecimal() and len(value) <= 2:
            # Sixteenths of a turn, clockwise from south.
            mirrored = {None: int(value), "x": -int(value), "z": 8 - int(value)}[mirror]
            value = str((mirrored + 4 * turns) % 16)
        properties[words[key] if key in _CLOCKWISE else key] = value
    return BlockState(state.name, properties)


def _turns(rotation: int, mirror: str | None) -> int:
    if rotation % 90:
        raise UsageError(f"A build turns by 90, 180 or 270 degrees, not by {rotation}.")
    if mirror not in _SWAPPED:
        raise UsageError(f"A build is mirrored in x or z, not in {mirror!r}.")
    return rotation // 90 % 4


@cache
def _word_changes(turns: int, mirror: str | None) -> Mapping[str, str]:
    swaps = dict(zip(_SWAPPED[mirror], reversed(_SWAPPED[mirror]), strict=True))
    words = {side: _CLOCKWISE[(_CLOCKWISE.index(swaps.get(side, side)) + turns) % 4] for side in _CLOCKWISE}
    return words | ({"left": "right", "right": "left"} if mirror else {})


def _moved(size: tuple[int, int, int], turns: int, mirror: str | None, at: Vec3) -> Vec3:
    width, _, length = size
    x = width - at.x if mirror == "x" else at.x
    z = length - at.z if mirror == "z" else at.z
    for _ in range(turns):
        x, z, width, length = length - z, x, length, width
    return Vec3(x, at.y, z)


def _turned(turns: int, mirror: str | None, figure: Figure) -> Figure:
    """A frame's item keeps its turn, as in the game: a comparator may be reading it."""
    if (facing := figure.facing) is not None:
        return replace(
            figure, facing=Face.named(_word_changes(turns, mirror).get(facing.label, facing.label))
        )
    mirrored = {None: figure.yaw, "x": -figure.yaw, "z": 180 - figure.yaw}[mirror]
    return replace(figure, yaw=(mirrored + 90 * turns) % 360)
