"""Running water that could sweep a body under a roof, where it cannot climb out."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from hodman.paths.goals import Mask
from hodman.paths.graph import Graph
from hodman.paths.grid import shifted
from hodman.paths.profiles import WATER
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import Registry

_LONGEST_RUN = 7


def culverts(graph: Graph, registry: Registry, state_ids: NDArray[np.uint16]) -> list[BlockPos]:
    """The cells of each stream that has too little room over it, somewhere, for a jump on to the bank."""
    state_ids = state_ids.reshape(-1)
    waters = np.unique(state_ids[graph.flagged(WATER)]).tolist()
    running = np.isin(state_ids, [each for each in waters if _runs(registry, each)])
    if not running.any():
        return []
    solid = graph.top > 0
    swept: Mask = running & (shifted(solid, graph.layer) | shifted(solid, 2 * graph.layer))
    for _ in range(_LONGEST_RUN):
        for offset in (1, -1, graph.row, -graph.row):
            swept |= running & shifted(swept, offset)
    return [graph.cell(index) for index in np.flatnonzero(swept).tolist()]


def _runs(registry: Registry, state_id: int) -> bool:
    state = registry.state(state_id)
    return state.name == "water" and state["level"] != "0"
