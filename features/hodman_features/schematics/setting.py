"""A picture of a build in its surroundings."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from hodman_features.schematics.picture import FULL_SIZE, render
from hodman_features.schematics.schematic import OUTSIDE, Schematic
from hodman_protocol.geometry import Box
from hodman_protocol.registry import Trait

if TYPE_CHECKING:
    from PIL.Image import Image

    from hodman_protocol.registry import Registry

_AROUND, _BELOW, _ABOVE = 10, 16, 16
_LAYERS_OF_ROCK = 2


def surroundings_of(box: Box) -> Box:
    return Box(box.low.offset(-_AROUND, -_BELOW, -_AROUND), box.high.offset(_AROUND, _ABOVE, _AROUND))


def from_state_ids(ids: NDArray[np.uint16], registry: Registry) -> Schematic:
    present = np.unique(ids)
    palette = [registry.state(state_id) for state_id in present.tolist()]
    return Schematic.from_grid(
        palette, np.searchsorted(present, ids), data_version=registry.version.data_version
    )


def render_in_place(
    ids: NDArray[np.uint16],
    box: Box,
    registry: Registry,
    *,
    planned: Schematic | None = None,
    size: int = FULL_SIZE,
    transparent: bool = False,
) -> Image:
    """`ids` are the world's states in `surroundings_of(box)`. An adapted `planned` is drawn as if it stood.

    Whatever would hide the build from the viewer is drawn faintly.
    """
    inside = surroundings_of(box).slices_of(box)
    is_unknown = (ids >= registry.state_count) | np.isin(ids, registry.blocks["barrier"].state_ids)
    ids = np.where(is_unknown, 0, ids).astype(np.uint16)
    if planned is not None:
        table = np.zeros(OUTSIDE + 1, np.uint16)
        known = (registry.complete(state) for state in planned.palette)
        table[: len(planned.palette)] = [registry.state_id(state) if state else 0 for state in known]
        ids[inside] = np.where(planned.grid == OUTSIDE, ids[inside], table[planned.grid])
    traits = registry.traits[ids]
    is_built = np.zeros(ids.shape, np.bool_)
    is_built[inside] = traits[inside] & Trait.AIR.value == 0
    faint = _in_front_of(is_built)
    faint[inside] = False
    # The ground round its foot is what the picture is for.
    faint[: _BELOW + 2] = False
    # Unknown ground is open all the way down, and says nothing of where the surface is.
    traits[is_unknown] = Trait.FULL_CUBE.value
    is_open = np.logical_and.accumulate(traits[::-1] & Trait.FULL_CUBE.value == 0)[::-1].any(axis=(1, 2))
    bottom = max(min(int(is_open.argmax()), _BELOW) - _LAYERS_OF_ROCK, 0)
    scene = from_state_ids(ids[bottom:], registry)
    return render(scene, registry, size=size, transparent=transparent, faint=faint[bottom:])


def _in_front_of(cells: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The viewer looks down the diagonal on which x, y and z all fall."""
    hiding = np.zeros(cells.shape, np.bool_)
    for y in range(1, len(cells)):
        hiding[y, 1:, 1:] = (hiding[y - 1] | cells[y - 1])[:-1, :-1]
    return hiding
