"""Gets a body out of a spot that no path starts from, such as a cauldron, a fire or a gap beside a post."""

from __future__ import annotations

import math
from collections.abc import Generator

from hodman.paths.checks import can_stay, is_over_farmland
from hodman.paths.path import body_cells
from hodman.paths.profiles import HARMFUL, profiles_for
from hodman.physics import Keys, Motion, Stats, step
from hodman.world import BlockView
from hodman_protocol.geometry import Vec3

_HEADINGS = [
    (math.cos(turn * math.pi / 4), math.sin(turn * math.pi / 4)) for turn in (0, 2, 4, 6, 1, 3, 5, 7)
]
_LONGEST_TICKS = 40
_SAFE_FALL = 1.7


def is_on_the_grid(view: BlockView, feet: Vec3) -> bool:
    """Whether the body overlaps a cell that paths go through, at about its level."""
    profile_of = profiles_for(view.registry).of
    for cell in {*body_cells(feet.offset(0, -0.5, 0)), *body_cells(feet)}:
        floor = max(
            profile_of(view.state_id(*cell)).top, profile_of(view.state_id(*cell.offset(0, -1, 0))).top - 16
        )
        point = cell.floor_centre.offset(0, floor / 16, 0)
        if floor < 16 and abs(point.y - feet.y) <= 0.6 and can_stay(view, point):
            return True
    return False


def wriggle(view: BlockView, start: Motion, stats: Stats) -> Generator[None, None, list[Keys]]:
    """The keys for each tick of the quickest way out in one direction, found by trying. Empty if none."""
    best: list[Keys] = []
    # The way out of a fire may lie through more of it.
    borne = _harms(view, start.position)
    for jump in (False, True):
        for x, z in _HEADINGS:
            keys, motion = Keys(x, z, jump), start
            for ticks in range(1, len(best) or _LONGEST_TICKS):
                motion = step(view, motion, keys, stats)
                feet = motion.position
                if feet.y < start.position.y - _SAFE_FALL or _harms(view, feet) - borne:
                    break
                if jump and motion.on_ground and is_over_farmland(view, feet):
                    break
                if motion.on_ground and is_on_the_grid(view, feet):
                    best = [keys] * ticks
                    break
            yield
    return best


def _harms(view: BlockView, feet: Vec3) -> set[str]:
    registry, cells = view.registry, {*body_cells(feet), *body_cells(feet.offset(0, -0.1, 0))}
    state_ids = {view.state_id(*cell) for cell in cells}
    return {registry.state(each).name for each in state_ids if each < registry.state_count} & HARMFUL
