"""Everywhere nearby that a body can get to, under water too, for a caller that weighs places itself."""

from __future__ import annotations

from collections.abc import Generator, Mapping

import numpy as np

from hodman.paths.diving import DivingTerrain
from hodman.paths.flight import FlightGraph
from hodman.paths.goals import Mask
from hodman.paths.grid import Blocks, read_for_body, shifted
from hodman.paths.path import Path
from hodman.paths.planner import entries
from hodman.paths.profiles import WATER
from hodman.paths.search import search
from hodman_protocol.geometry import Box, Vec3

_MOST_NODES = 30_000


class Roam:
    """Places are indices of `graph`. It holds while the world stays as it is."""

    def __init__(self, world: Blocks, box: Box, feet: Vec3, *, flying: bool) -> None:
        kind = FlightGraph if flying else DivingTerrain
        self.graph = kind(world.registry, box, read_for_body(world, box, feet.block))
        self._feet = feet

    def connect(self) -> Generator[None, None, None]:
        graph = self.graph
        yield from graph.connect()
        self._starts = entries(graph, self._feet)
        self.stays: Mask = graph.stays if isinstance(graph, DivingTerrain) else graph.fits
        self.firm: Mask = graph.firm if isinstance(graph, DivingTerrain) else graph.fits
        self.has_air: Mask = self.stays & ~shifted(graph.flagged(WATER), graph.layer)

    def explore(self, towards: Box, max_nodes: int) -> Generator[None, None, Mapping[int, float]]:
        """The ticks to each place that is found, those in and on the way to the box first."""
        if not self._starts:
            return {}
        nowhere = np.zeros(self.graph.size, np.bool_)
        return (yield from search(self.graph, self._starts, nowhere, towards, max_nodes)).costs

    def way_to(self, place: int) -> Generator[None, None, Path | None]:
        goal, cell = np.zeros(self.graph.size, np.bool_), self.graph.cell(place)
        goal[place] = True
        found = yield from search(self.graph, self._starts, goal, Box(cell, cell), _MOST_NODES)
        return self._path(found.indices) if found.reached else None

    def way_to_air(self, place: int) -> Generator[None, None, Path | None]:
        graph, shaft = self.graph, [place]
        while not self.has_air[shaft[-1]] and graph.layer in dict(graph.moves[graph.move_bits[shaft[-1]]]):
            shaft.append(shaft[-1] + graph.layer)
        if self.has_air[shaft[-1]]:
            return self._path(shaft)
        found = yield from search(graph, {place: 0.0}, self.has_air, None, _MOST_NODES)
        return self._path(found.indices) if found.reached else None

    def _path(self, places: list[int]) -> Path:
        return Path(tuple(map(self.graph.point, places)), flying=self.graph.flying)
