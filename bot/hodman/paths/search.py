"""A* over a graph of cells."""

from __future__ import annotations

from collections.abc import Generator, Mapping
from heapq import heappop, heappush
from typing import NamedTuple

from hodman.paths.goals import Mask
from hodman.paths.graph import Graph
from hodman_protocol.geometry import Box

_NODES_A_SLICE = 200
# Overrating the distance breaks the many ties of open ground, for a path a tenth longer at worst.
_GREED = 1.1


class Found(NamedTuple):
    # To the goal, or else to the cell that came nearest.
    indices: list[int]
    reached: bool
    # The cost of every cell that was seen.
    costs: Mapping[int, float]
    expanded: int


def search(
    graph: Graph, starts: Mapping[int, float], goal: Mask, bounds: Box | None, max_nodes: int
) -> Generator[None, None, Found]:
    is_goal, bits, tolls, is_door = goal.data, graph.move_bits.data, graph.tolls.data, graph.doors.data
    moves, row, layer = graph.moves, graph.row, graph.layer
    xs, ys, zs = _distances(graph, bounds)
    saving = graph.least_costs[1] / graph.least_costs[0] - 1
    costs = dict(starts)
    parents: dict[int, int] = {}
    heap = sorted((cost, 1e9, index) for index, cost in starts.items())
    done: set[int] = set()
    nearest, least = heap[0][2], 1e9
    while heap and len(done) < max_nodes:
        _, left, index = heappop(heap)
        if index in done:
            continue
        if is_goal[index]:
            return Found(trace(parents, index), True, costs, len(done))
        done.add(index)
        if left < least:
            nearest, least = index, left
        if not len(done) % _NODES_A_SLICE:
            yield
        here, options = costs[index], moves[bits[index]]
        if is_door[index] and index in parents:
            options = straight_on(graph, options, index - parents[index])
        for offset, price in options:
            near = index + offset
            cost = here + price + tolls[near]
            if cost < costs.get(near, 1e9) and near not in done:
                costs[near], parents[near] = cost, index
                x, z = xs[near % row], zs[near % layer // row]
                left = ys[near // layer] + (x + z * saving if x > z else z + x * saving)
                heappush(heap, (cost + left, left, near))
    return Found(trace(parents, nearest), False, costs, len(done))


def straight_on(
    graph: Graph, moves: tuple[tuple[int, float], ...], came: int
) -> tuple[tuple[int, float], ...]:
    """A door's leaf closes one side or another, so nobody turns in a doorway."""
    return tuple(move for move in moves if (move[0] - came) % graph.layer == 0)


def trace(parents: Mapping[int, int], index: int) -> list[int]:
    indices = [index]
    while indices[-1] in parents:
        indices.append(parents[indices[-1]])
    return indices[::-1]


def _distances(graph: Graph, bounds: Box | None) -> tuple[list[float], list[float], list[float]]:
    """The least cost of getting into the bounds, along each axis."""
    sideways, _, up, down = graph.least_costs
    box, bounds = graph.box, bounds or graph.box

    def along(axis: int, forward: float, back: float) -> list[float]:
        low, high = bounds.low[axis], bounds.high[axis]
        places = range(box.low[axis], box.high[axis] + 1)
        return [_GREED * max((low - place) * forward, (place - high) * back, 0) for place in places]

    return along(0, sideways, sideways), along(1, up, down), along(2, sideways, sideways)
