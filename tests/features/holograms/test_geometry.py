import itertools

import numpy as np
import pytest

from hodman import BlockPos, BlockState
from hodman_features.builder.model.site import Site
from hodman_features.holograms.geometry import Detail, figure_of, marks
from hodman_features.schematics import Schematic
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST
from tests.support.talk import schematic_of

ORIGIN = BlockPos(-10, 64, 20)


def figure(schematic, budget, **options):
    detail, points = figure_of(Site(schematic, ORIGIN), registry_for(NEWEST), budget, **options)
    return detail, points - ORIGIN


def of_mask(mask):
    return Schematic.from_grid([BlockState("air"), BlockState("stone")], mask.astype(np.uint16))


@pytest.mark.parametrize(("block", "heights"), [("stone", (0, 1)), ("stone_slab[type=top]", (0.5, 1))])
def test_a_block_is_outlined_by_its_own_shape(block, heights):
    detail, points = figure(schematic_of({(0, 0, 0): block}), 1000)

    assert detail is Detail.BLOCKS
    assert set(itertools.product((0, 1), heights, (0, 1))) <= set(map(tuple, points.tolist()))
    assert (points[:, 1].min(), points[:, 1].max()) == heights


def test_a_hollow_building_too_big_for_that_is_its_outer_edges():
    mask = np.ones((20, 30, 40), bool)
    mask[:-1, 1:-1, 1:-1] = False
    mask[:10, 15] = True

    detail, points = figure(of_mask(mask), 2000)

    assert detail is Detail.SILHOUETTE
    faces_touched = ((points == 0) | (points == (40, 20, 30))).sum(axis=1)
    assert faces_touched.min() == 2 and len(points) > 300


def test_what_no_silhouette_fits_is_drawn_from_the_bottom_with_its_corners():
    mask = np.zeros((24, 24, 24), bool)
    mask[::2, ::2, ::2] = mask[-1, -1, -1] = True

    detail, points = figure(of_mask(mask), 500)

    assert detail is Detail.LOWER_PART
    assert (points[:, 1] > 2).sum() == 4


@pytest.mark.parametrize("seed", range(12))
def test_any_shape_keeps_to_its_budget_and_its_box(seed):
    rng = np.random.default_rng(seed)
    mask = rng.random(rng.integers(1, 70, 3)) < rng.choice([0.002, 0.1, 0.9])
    mask.flat[0], budget = True, int(rng.choice([8, 60, 300, 5000]))

    _, points = figure(of_mask(mask), budget)

    assert 0 < len(points) <= budget
    assert points.min() >= 0 and (points.max(axis=0) <= of_mask(mask).size).all()
    assert 0 < len(marks(mask, ORIGIN, budget)) <= budget
