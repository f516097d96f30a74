"""A levelled yard, a house with a cellar and a field, out of raw materials, with monsters and mishaps."""

import pytest

from tests.support.one_night import OneNight


@pytest.mark.parametrize("seed", range(1, 5))
def test_by_morning_every_job_is_done(seed):
    night = OneNight(seed, side=7)
    night.give_orders()

    night.sleep_through(hours=8)

    assert night.blows and night.faults() == {}
