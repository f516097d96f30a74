"""Judging a site by arrays gives what asking about every cell would."""

from random import Random

import numpy as np
import pytest

from hodman_features.builder.model import sifting
from hodman_features.builder.model.options import Obstacles
from hodman_features.builder.model.survey import Status
from hodman_features.builder.plan import clearing
from hodman_features.practice import Rules
from hodman_protocol.geometry import BlockPos
from tests.support.works import ORIGIN, Works, solid

THERE = (
    ["stone"] * 30 + ["air"] * 6 + ["sand", "torch", "chest", "bedrock", "red_carpet", "ladder[facing=east]"]
)
WANTED = ["bricks"] * 4 + ["air"] * 4 + ["white_carpet"]


@pytest.mark.parametrize("seed", range(3))
def test_clearing_spares_the_same_cells(seed, monkeypatch):
    monkeypatch.setattr(sifting, "_CELLS_A_PIECE", 20)
    random = Random(seed)
    design = {cell: random.choice(WANTED) for cell in solid((6, 5, 7))}
    there = {cell: random.choice(THERE) for cell in solid((8, 6, 9), low=(-1, 0, -1))}
    works = Works(design, there=there, rules=Rules(view_distance=2))
    job = works.job(obstacles=Obstacles.CLEAR, protected=frozenset([ORIGIN]))
    check = works.run(job.check())

    monkeypatch.setattr(clearing._Rehearsal, "_doubts", lambda _self, _layer: np.True_)
    one_by_one = works.run(job.check())

    assert check.spared and [each.at for each in check.spared] == [each.at for each in one_by_one.spared]
    assert dict(check.to_break) == dict(one_by_one.to_break)
    obstacles = job.state.survey.cells(Status.WRONG, Status.EXTRA)
    assert {*check.to_break, *(each.at for each in check.spared)} == set(obstacles)


def test_verify_lists_cells_from_the_bottom_up_across_slices(monkeypatch):
    monkeypatch.setattr(sifting, "_CELLS_A_PIECE", 4)
    works = Works(solid((3, 2, 3), "bricks"), there={(1, 0, 1): "bricks", (2, 1, 0): "dirt"})
    found = works.run(works.job().verify())

    missing = [(x, y, z) for y in range(2) for z in range(3) for x in range(3)]
    missing = [BlockPos(*cell) for cell in missing if cell not in ((1, 0, 1), (2, 1, 0))]
    assert [works.relative(each.at) for each in found.missing] == missing
    assert [works.relative(each.at) for each in (*found.missing[2:5], found.missing[-1])] == [
        *missing[2:5],
        missing[-1],
    ]
    assert found.summary() == "1/18 verified. Missing: 16 bricks. Wrong: 1 bricks."
