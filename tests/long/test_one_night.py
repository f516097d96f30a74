"""A levelled yard, a house with a cellar, a field and a sorter, out of raw materials, with mishaps."""

import pytest

from tests.support.one_night import OneNight


@pytest.mark.parametrize(("seed", "crew"), [(8, 1), (10, 1), (12, 1), (6, 3)])
def test_by_morning_every_job_is_done(seed, crew, tmp_path):
    night = OneNight(seed, tmp_path / "diary.txt", crew=crew)
    night.give_orders()

    night.sleep_through()

    assert night.faults() == {}
    assert night.blows
