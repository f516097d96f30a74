from collections import Counter

import numpy as np
import pytest

from hodman_features.crew.plots import divide, hand_out
from hodman_protocol.geometry import BlockPos, Box, Vec3
from tests.support.crews import CrewWorks

SITE = Box.sized(BlockPos(-7, 64, 12), (40, 3, 30))


@pytest.mark.parametrize("count", [1, 2, 3, 4, 7])
def test_plots_cover_the_site_once_with_about_equal_work(count):
    work = np.random.default_rng(count).integers(0, 4, (30, 40))
    work[:, :15] = 0

    plots = divide(SITE, work, count)

    assert Counter(cell for plot in plots for cell in plot) == Counter(iter(SITE))
    shares = [work[SITE.slices_of(plot)[1:]].sum() for plot in plots]
    assert shares == pytest.approx([work.sum() / count] * count, rel=0.15)


def test_one_column_of_work_is_one_plot_for_the_first_walker():
    work = np.zeros((30, 40), np.intp)
    work[4, 9] = 300
    places = {"first": Vec3(90, 64, 0), "second": Vec3(0, 64, 20)}
    assert hand_out(divide(SITE, work, 2), places) == {"first": SITE}


@pytest.mark.slow
def test_each_walker_fetches_the_blocks_of_its_own_half_in_one_trip():
    floor = {(x, 0, z): "oak_planks" if x < 10 else "stone" for x in range(20) for z in range(8)}
    works = CrewWorks(floor, 2, survival=True).start(wait=0)

    works.assert_exact()

    kinds = Counter((entry.player, entry.block.name) for entry in works.server.log.placements)
    assert sorted(kinds.values()) == [80, 80]
