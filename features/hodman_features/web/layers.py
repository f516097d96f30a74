"""A verification, cut into layers for the page to draw."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hodman import BlockPos
from hodman_features.builder import Problem, Problems, Survey, Verification
from hodman_features.schematics import OUTSIDE
from hodman_protocol.blocks import AIR
from hodman_protocol.registry import Registry

KINDS = ("missing", "wrong", "extra", "left out", "to do")

_MOST_LISTED = 50
# For what a map looks through, such as glass and torches.
_PALE = "#a9cfe6"


class Standing:
    """`revision` is the world's, from when the survey began."""

    def __init__(self, survey: Survey, found: Verification, revision: int) -> None:
        self._survey, self._found, self._revision = survey, found, revision
        blocks = (found.missing, found.wrong, found.extra, found.left_out)
        chores = [chore for chore in found.furnished.chores if chore.at in survey.site.box]
        self._groups: list[Sequence[Problem] | Sequence[tuple[BlockPos, str, str]]] = [*blocks, chores]
        places = np.array([chore.at for chore in chores], np.int32).reshape(-1, 3)
        self._cells = [each - survey.site.origin for each in (*map(Problems.positions, blocks), places)]

    def layer(self, number: int) -> dict[str, object]:
        """Counted from 1. Grids go row by row from the north-west, and a mark counts into KINDS from 1."""
        site, registry = self._survey.site, self._survey.blueprint.registry
        width, height, length = site.box.size
        y = min(max(number, 1), height) - 1
        marks, exceptions = np.zeros((length, width), np.uint8), []
        for mark, (kind, group, cells) in enumerate(zip(KINDS, self._groups, self._cells, strict=True), 1):
            rows = np.flatnonzero(cells[:, 1] == y)
            marks[cells[rows, 2], cells[rows, 0]] = mark
            exceptions += [_exception(kind, group[row]) for row in rows[:_MOST_LISTED].tolist()]
        ids, found = np.unique(self._survey.found[y].ravel(), return_inverse=True)
        indices, wanted = np.unique(site.grid[y].ravel(), return_inverse=True)
        return {
            "revision": self._revision,
            "size": site.box.size,
            "origin": site.origin,
            "layer": y + 1,
            "correct": self._found.correct,
            "total": self._found.total,
            "kinds": KINDS,
            "counts": [len(group) for group in self._groups],
            "byLayer": np.bincount(np.concatenate(self._cells)[:, 1], minlength=height).tolist(),
            "palette": [_look_of(state_id, registry) for state_id in ids.tolist()],
            "found": found.tolist(),
            "wantedPalette": [(AIR if i == OUTSIDE else site.palette[i]).name for i in indices.tolist()],
            "wanted": wanted.tolist(),
            "marks": marks.ravel().tolist(),
            "exceptions": exceptions,
        }


def colour_of(state_id: int, registry: Registry) -> str:
    colour = registry.map_colours[state_id]
    return f"#{registry.map_palette[colour]:06x}" if colour else _PALE


def _look_of(state_id: int, registry: Registry) -> tuple[str, str | None]:
    if state_id >= registry.state_count:
        return "out of view", None
    state = registry.state(state_id)
    return (AIR.name, None) if state.is_air else (state.name, colour_of(state_id, registry))


def _exception(kind: str, entry: Problem | tuple[BlockPos, str, str]) -> dict[str, object]:
    if isinstance(entry, Problem):
        entry = entry.at, entry.block.name, f"{entry.reason} {entry.detail}".rstrip()
    at, what, why = entry
    return {"kind": kind, "what": what, "at": at, "why": why}
