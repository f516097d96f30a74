"""Seeded tests, from where the default run stops."""

import pytest

from tests.features.builder.run.fly import test_flying
from tests.features.jobs import test_lasting, test_scenarios


@pytest.mark.parametrize("seed", range(6, 20))
def test_a_job_killed_at_any_moment(seed):
    test_lasting.test_a_job_killed_at_any_moment_finishes_with_no_correct_block_broken(seed)


@pytest.mark.parametrize("seed", range(3, 10))
def test_thirteen_fussy_blocks(seed):
    test_scenarios.test_thirteen_fussy_blocks_are_right_first_time_in_every_lagging_run(seed)


@pytest.mark.parametrize("seed", range(2, 6))
def test_a_flyers_chart(seed):
    test_flying.test_a_chart_agrees_with_real_aims(seed)
