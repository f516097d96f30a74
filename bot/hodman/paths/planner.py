"""Finds a path in the world, reading a wider and wider box until there is one."""

from __future__ import annotations

import math
from collections.abc import Collection, Generator

import numpy as np

from hodman.paths.currents import culverts
from hodman.paths.diving import DivingTerrain
from hodman.paths.flight import FlightGraph
from hodman.paths.goals import Goal, Mask
from hodman.paths.graph import Graph
from hodman.paths.grid import Blocks, read_for_body
from hodman.paths.path import Path, body_cells
from hodman.paths.profiles import SIDES, WATER
from hodman.paths.search import Found, search
from hodman.paths.smoothing import straightened
from hodman.paths.terrain import JUMP_HEIGHT, STEP_HEIGHT, Terrain
from hodman.world import UNKNOWN
from hodman_protocol.geometry import BlockPos, Box, Vec3

MAX_NODES = 100_000
# Sideways and vertical margins round the start and the goal.
_MARGINS = ((8, 5), (20, 10), (56, 20))
_HILLS = 7
# A longer trip is planned a stretch at a time.
_STRETCH, _CLIMB = 128, 64
# A path that stops short is worth following if it gains this many blocks.
_WORTHWHILE = 4
# When the budget runs out on a goal nearer than this, it is most likely walled in.
_FAR = 48
# A swimmer rises this far over the bottom of the water's top cell.
_BOBBING = 1.6


def plan_path(
    world: Blocks,
    start: Vec3,
    goal: Goal,
    *,
    flying: bool,
    avoid: Collection[BlockPos] = (),
    max_nodes: int = MAX_NODES,
    reversible: bool = False,
    over_boats: bool = False,
    dives: bool = False,
) -> Generator[None, None, Path | None]:
    """A path that breaks and builds nothing, and keeps the body out of the cells in `avoid`.

    If the goal is far off or in unloaded chunks, the path goes towards it and is not `complete`.
    A `reversible` path takes no drop that cannot be jumped back up, and no stream that runs under a roof.
    With `over_boats` it does not go round them, and counts on the body stepping up. One that `dives` may
    lead and end anywhere under water.
    """
    bounds, kind = goal.bounds, FlightGraph if flying else DivingTerrain if dives else Terrain
    core = _core(start.block, bounds)
    # The further the trip, the higher the hills on the way may be.
    hills = min(_HILLS, (core.size[0] + core.size[2]) // 24)
    for sideways, vertical in _MARGINS:
        vertical += hills
        box = Box(
            core.low.offset(-sideways, -vertical, -sideways), core.high.offset(sideways, vertical, sideways)
        )
        state_ids = read_for_body(world, box, start.block, least_height=STEP_HEIGHT / 16 if over_boats else 0)
        graph = kind(world.registry, box, state_ids)
        graph.forbid(avoid)
        if reversible and isinstance(graph, Terrain):
            graph.longest_drop = JUMP_HEIGHT
            if start.block not in (swept := culverts(graph, world.registry, state_ids)):
                graph.forbid(swept)
        yield
        yield from graph.connect()
        mask = goal.mask(box).reshape(-1)
        if isinstance(graph, Terrain):
            mask &= graph.stays
        is_beyond = bounds is not None and _is_beyond(world, box, bounds)
        starts = entries(graph, start)
        if not starts or (bounds and not is_beyond and _holds(box, bounds) and not (mask & graph.fits).any()):
            return None
        if bounds and is_beyond:
            mask |= _frontier(graph, bounds)
        found = yield from search(graph, starts, mask, bounds, max_nodes)
        max_nodes -= found.expanded
        end = graph.cell(found.indices[-1])
        if found.reached and (not is_beyond or goal.mask(Box(end, end)).any()):
            return _path(graph, found, complete=True)
        may_go_on = is_beyond or (max_nodes <= 0 and math.dist(core.low, core.high) > _FAR)
        if bounds and may_go_on and _gap(start.block, bounds) - _gap(end, bounds) >= _WORTHWHILE:
            return _path(graph, found, complete=False)
        if max_nodes <= 0 or not _touches_rim(graph, found):
            break
    return None


def entries(graph: Graph, feet: Vec3) -> dict[int, float]:
    """The cells that a body can shuffle into the middle of from where it is, with their costs.

    Where it has no business to be, as in a fire or inside a block, those are the cells beside it.
    """
    here = feet.offset(0, 1e-4, 0).block
    touched = sorted({(cell.x, cell.z) for cell in body_cells(feet)})
    beside = [(here.x + dx, here.z + dz) for dx, dz in SIDES]
    fitting = _fitting(graph, feet, touched, 0.6) or _fitting(graph, feet, beside, JUMP_HEIGHT / 16)
    return {index: 2 * graph.least_costs[0] * math.dist(feet, graph.point(index)) for index in fitting}


def _fitting(graph: Graph, feet: Vec3, columns: list[tuple[int, int]], climb: float) -> list[int]:
    level = math.floor(feet.y + 1e-4)
    cells = [BlockPos(x, level + dy, z) for x, z in columns for dy in (0, 1, -1)]
    fitting = [index for index in map(graph.index, cells) if graph.fits[index]]
    if not isinstance(graph, Terrain):
        return fitting
    rises = {index: graph.point(index).y - feet.y for index in fitting}
    level_with = [index for index, rise in rises.items() if abs(rise) <= 0.6]
    lowest = {index: -_BOBBING if graph.flags[index] & WATER else -1.01 for index in fitting}
    held = [index for index, rise in rises.items() if graph.stays[index] and lowest[index] <= rise <= climb]
    # Under water no cell counts as a place to stay.
    own = [
        each for each in fitting if graph.cell(each) == feet.block._replace(y=level) and graph.move_bits[each]
    ]
    return [index for index in held if index in level_with] or held or own


def _core(start: BlockPos, bounds: Box | None) -> Box:
    if bounds is None:
        return Box(start, start)
    around = Box(start.offset(-_STRETCH, -_CLIMB, -_STRETCH), start.offset(_STRETCH, _CLIMB, _STRETCH))
    return Box.between(start, _clamped(_clamped(start, bounds), around))


def _clamped(cell: BlockPos, box: Box) -> BlockPos:
    return BlockPos(*map(min, map(max, cell, box.low), box.high))


def _gap(cell: BlockPos, box: Box) -> float:
    return math.dist(cell, _clamped(cell, box))


def _holds(box: Box, part: Box) -> bool:
    inner = box.grown(-3)
    return part.low in inner and part.high in inner


def _is_beyond(world: Blocks, box: Box, bounds: Box) -> bool:
    """Whether the goal is out of the box or not loaded."""
    part = box.grown(-3).overlap(bounds)
    return part is None or world.state_id(*part.low) == UNKNOWN or world.state_id(*part.high) == UNKNOWN


def _frontier(graph: Graph, bounds: Box) -> Mask:
    """The cells beside unloaded chunks or the rim that are about as near to the goal as any."""
    low, high = graph.box.low, graph.box.high
    z, x = np.ogrid[low.z : high.z + 1, low.x : high.x + 1]
    gap = np.hypot(x - np.clip(x, bounds.low.x, bounds.high.x), z - np.clip(z, bounds.low.z, bounds.high.z))
    loaded = graph.fits.reshape(graph.shape).any(axis=0)
    near = gap <= gap[loaded].min() + 2
    if gap[loaded].min() == 0:
        # It is straight above or below.
        near[:] = False
    places = graph.firm if isinstance(graph, Terrain) else graph.fits
    frontier: Mask = (places.reshape(graph.shape) & near).reshape(-1)
    return frontier


def _touches_rim(graph: Graph, found: Found) -> bool:
    y, z, x = np.unravel_index(np.fromiter(found.costs, np.intp), graph.shape)
    height, depth, width = graph.shape
    at_side = min(x.min(), z.min()) <= 1 or x.max() >= width - 2 or z.max() >= depth - 2
    return bool(at_side or y.min() <= 3 or y.max() >= height - 5)


def _path(graph: Graph, found: Found, *, complete: bool) -> Path:
    if isinstance(graph, FlightGraph):
        cells = straightened(graph, graph.roomy, [graph.cell(index) for index in found.indices])
        return Path(Path.flight(cells).points, flying=True, complete=complete)
    return Path(tuple(map(graph.point, found.indices)), flying=False, complete=complete)
