"""A verification, cut into layers for the page to draw."""

from __future__ import annotations

import numpy as np

from hodman_features.builder import Problem, Survey, Verification
from hodman_features.schematics import OUTSIDE
from hodman_protocol.blocks import AIR
from hodman_protocol.registry import Registry

KINDS = ("missing", "wrong", "extra", "left out")

_MOST_LISTED = 50
# For what a map looks through, such as glass and torches.
_PALE = "#a9cfe6"


class Standing:
    """`revision` is the world's, from when the survey began."""

    def __init__(self, survey: Survey, found: Verification, revision: int) -> None:
        self._survey, self._found, self._revision = survey, found, revision
        self._groups = (found.missing, found.wrong, found.extra, found.left_out)
        self._cells = [group.positions() - survey.site.origin for group in self._groups]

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


def _exception(kind: str, problem: Problem) -> dict[str, object]:
    why = f"{problem.reason} {problem.detail}".rstrip()
    return {"kind": kind, "block": problem.block.name, "at": problem.at, "why": why}
